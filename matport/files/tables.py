"""Read a text table of numbers as people, spreadsheets and MATLAB save it."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from matport.files.layout import (
    DELIMITERS,
    MISSING,
    SAMPLE,
    Row,
    find_delimiter,
    find_heading,
    has_decimal_commas,
    is_value,
    refuse_one_column_of_decimal_commas,
    split_rows,
)
from matport.files.mat import OCTAVE_ADVICE
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats


class Table(NamedTuple):
    values: Floats
    names: list[str] | None
    notes: list[str]


def read_table(
    path: Path,
    columns: Sequence[str] | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
) -> Table:
    """The chosen columns (all by default). The other arguments settle what is left ambiguous."""
    text = path.read_text("utf-8-sig", errors="replace")
    if "\0" in text:
        raise MatportError(f"{path} is not UTF-8 text; save it as CSV UTF-8, .mat or .npy")
    if re.search(r"^# name: .*\n# type: ", text[:1000], re.MULTILINE):
        raise MatportError(f"{path} is in Octave's text format; {OCTAVE_ADVICE}")
    lines = text.replace("\N{MINUS SIGN}", "-").split("\n")
    del text
    try:
        return _parse(lines, columns, delimiter, decimal, header)
    except (MatportError, csv.Error) as error:
        raise MatportError(f"{path}: {error}") from None


def pick_columns(columns: Sequence[str], names: Sequence[str] | None, width: int) -> list[int]:
    """The positions meant by names (in any letter case), 1-based numbers or ranges such as 2-5."""
    picked: list[int] = []
    for column in map(str.strip, columns):
        named = [i for i, name in enumerate(names or []) if name == column]
        named = named or [i for i, name in enumerate(names or []) if name.lower() == column.lower()]
        span = re.fullmatch(r"(\d+)(?:[-:](\d+))?", column)
        if len(named) > 1:
            raise MatportError(f"several columns are named {column!r}; choose by number")
        if span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= width:
            picked += range(int(span[1]) - 1, int(span[2] or span[1]))
        elif named:
            picked += named
        else:
            known = f"named {', '.join(names)} and " if names else ""
            raise MatportError(f"no column {column!r}; they are {known}numbered 1 to {width}")
    if len(set(picked)) < len(picked):
        raise MatportError("--columns takes a column twice")
    return picked


def _parse(
    lines: list[str],
    columns: Sequence[str] | None,
    delimiter: str | None,
    decimal: str | None,
    header: bool | None,
) -> Table:
    mark = DELIMITERS[delimiter] if delimiter else find_delimiter(lines)
    rows = split_rows(lines, mark)
    sample = list(islice(rows, SAMPLE))
    start, width, names, notes = find_heading(sample, header, spaced=mark == " ")
    if mark == "," and not (delimiter or names) and width == 2:
        refuse_one_column_of_decimal_commas(sample, start)
    if columns is None and names and not all(names):
        raise MatportError(
            f"column {names.index('') + 1} has no name and may be row numbers; use --columns"
        )
    picked = list(range(width)) if columns is None else pick_columns(columns, names, width)
    comma = (
        decimal == "comma" if decimal else has_decimal_commas(lines, mark, sample[start][0], picked)
    )

    parts, body = [], chain(sample[start:], rows)
    while batch := list(islice(body, SAMPLE)):
        for number, cells in batch:
            if len(cells) > width and any(map(str.strip, cells[width:])):
                raise MatportError(f"line {number}, column {width + 1}: more cells than expected")
            if len(cells) < width and (mark == " " or len(cells) <= max(picked)):
                raise MatportError(f"line {number}, column {len(cells) + 1}: a value is missing")
        try:
            parts.append(_floats([cells[i] for _, cells in batch for i in picked], comma))
        except ValueError:
            raise next(_bad_cells(batch, picked, names, comma)) from None

    empty = [i for i, line in enumerate(lines, 1) if mark in line and not line.strip(mark + " ")]
    if mark != " " and (inside := [i for i in empty if sample[start][0] < i < number]):
        notes.append(f"skipped {len(inside):,} row(s) of empty cells, first line {inside[0]}")
    table = np.concatenate(parts).reshape(-1, len(picked))
    return Table(table, [names[i] for i in picked] if names else None, notes)


def _floats(cells: list[str], comma: bool) -> Floats:
    joined = "".join(cells)
    if "_" in joined or (comma and "." in joined):  # float reads 1_0, and 1.000 may be a thousand
        raise ValueError
    values = np.array([cell.replace(",", ".") for cell in cells] if comma else cells, dtype=float)
    if not np.isfinite(values).all():
        raise ValueError
    return values


def _bad_cells(
    rows: list[Row], picked: list[int], names: list[str] | None, comma: bool
) -> Iterator[MatportError]:
    for (number, cells), i in product(rows, picked):
        cell = cells[i].strip()
        try:
            _floats([cell], comma)
        except ValueError:
            if not cell or MISSING.fullmatch(cell.lower()):
                problem = "a value is missing"
            elif is_value(cell) and ("," in cell or comma):
                problem = f"{cell!r} mixes decimal marks or has a thousands separator"
            else:
                problem = f"{cell[:40]!r} is not a finite number; fix it or use --columns"
            name = f" ({names[i]})" if names else ""
            yield MatportError(f"line {number}, column {i + 1}{name}: {problem}")
