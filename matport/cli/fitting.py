"""What the commands that fit or predict share."""

import argparse
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from matport.cli.output import prepare_output, prepare_plots
from matport.cli.reading import add_reading_options, read
from matport.runtime.arguments import size_text
from matport.runtime.errors import MatportError
from matport.workflows.observations import Table, table


def add_fit_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", type=int, metavar="S", help="default: a new one, which is printed")
    add_plot_option(parser)
    add_file_options(parser, ".mat for the whole fit, .csv for the labels")


def add_file_options(parser: argparse.ArgumentParser, output: str) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", type=Path, help=".mat, .npy or a text table; a row per observation")
    add("-o", "--output", type=Path, metavar="OUT", help=output)
    add("--details", action="store_true", help="add each row's memberships, and for smm its U")
    add_reading_options(parser)


def add_plot_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plot", type=Path, metavar="DIR", help="write PNG pictures to DIR")


def prepare_fit(args: Namespace, other_inputs: list[Path]) -> None:
    if args.details and not args.output:
        raise MatportError("--details adds columns to an output file; name one with -o")
    prepare_output(args.output, [args.file, *other_inputs])
    prepare_plots(args.plot)


def read_table(args: Namespace, fitted: Sequence[str] | None, directions: bool = False) -> Table:
    """FILE, with its columns in the fitted order. Other names from --columns go by position."""
    values, names = read(args, width=3 if directions else None, columns=fitted, holes=directions)
    if directions and values.shape[-1] != 3:
        raise MatportError(
            f"directions must be N x 3, but {args.file} gives {size_text(values.shape)}; "
            + ("add --transpose" if len(values) == 3 else "choose 3 columns with --columns")
        )
    order = fitted if set(names or ()) == set(fitted or ()) else None
    return table(Table(values, names), str(args.file), order, holes=directions)
