"""A command's FILE: the options that say how to read it, and the reading."""

import argparse
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress

from matport.files.columns import Table, listing
from matport.files.data import read_data
from matport.runtime.arguments import size_text
from matport.workflows.summary import counted


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of lines")
    return int(text)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading FILE").add_argument
    add("--var", metavar="NAME", help="the array in a .mat file, such as X, s.X, c{2} or a(1).X")
    add("--columns", metavar="LIST", help="names or 1-based numbers: x,y,z or 1,3-5")
    add("--transpose", action="store_true", help="FILE has a column per observation")
    add = parser.add_argument_group("only for a table that is refused as ambiguous").add_argument
    add("--delimiter", choices=["comma", "semicolon", "tab", "pipe", "space"])
    add("--decimal", choices=["point", "comma"])
    add("--header", action=argparse.BooleanOptionalAction, help="the first numbers are names")
    add("--skip", type=_count, default=0, metavar="N", help="the first N lines are titles")


def read(
    args: Namespace,
    *,
    width: int | None = None,
    columns: Sequence[str] | None = None,
    holes: bool = False,
) -> Table:
    """The values, with a row per observation or as an image, and their columns' names if any.

    `width` helps to choose among a .mat file's variables. `columns` are the names to take from a
    file that has names, unless --columns says otherwise. `holes` lets missing rows pass as NaN.
    """
    found = read_data(
        args.file,
        var=args.var,
        columns=args.columns.split(",") if args.columns else None,
        fitted=columns,
        transpose=args.transpose,
        width=width,
        holes=holes,
        delimiter=args.delimiter,
        decimal=args.decimal,
        header=args.header,
        skip=args.skip,
    )
    values, names = found.values, found.columns
    size = f"a {size_text(values.shape)} array"
    if values.ndim == 2:
        size = f"{counted(len(values), 'row')}, {counted(values.shape[1], 'column')}"
    if names:
        size += f" ({listing(names)})"
    with suppress(OSError):  # a closed pipe must not cost the fit; the next print reports it
        print("; ".join([f"read {args.file}: {size}", *found.notes]), flush=True)
    return found
