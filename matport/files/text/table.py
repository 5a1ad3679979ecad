"""Read a text file's table: find its layout, choose its columns, and convert its cells."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from matport.files.columns import Table, listing, pick_columns
from matport.files.loaders import OCTAVE_ADVICE
from matport.files.text import numbers
from matport.files.text.cells import MANY
from matport.files.text.layout import Layout, find_layout
from matport.files.text.totals import summary_lines
from matport.runtime.errors import MatportError

UNNAMED = re.compile(r"|Unnamed: [\d.]+|\.\.\.\d+")
"""What pandas and R call a column of row names."""


def read_table(
    path: Path,
    columns: Sequence[str] | None = None,
    *,
    fitted: Sequence[str] | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip: int = 0,
    holes: bool = False,
) -> Table:
    """The columns that `pick_columns` chooses, or else all but the row names.

    With `holes`, NaN passes, and so does a row that has none of the chosen values. The other
    arguments are the command's options, which settle what is ambiguous.
    """
    lines = _lines(path)
    lines[:skip] = [""] * min(skip, len(lines))
    try:
        layout = find_layout(lines, columns or fitted or [], delimiter, decimal, header)
        names = None
        if layout.names:
            names = [""] * (layout.width - len(layout.names)) + layout.names
        chosen = pick_columns(columns, fitted, names, layout.width)
        picked = chosen or _without_row_names(layout, names)

        comma = decimal == "comma" if decimal else numbers.has_decimal_commas(lines, layout, picked)
        values = numbers.all_at_once(lines, layout, picked, comma)
        if values is None or (np.isinf(values) if holes else ~np.isfinite(values)).any():
            cells = numbers.cell_by_cell(lines, layout, names, picked, comma, holes)
            values = np.fromiter(cells, float).reshape(-1, len(picked))
        totals = summary_lines(values, lines, layout, picked)
    except (MatportError, csv.Error) as error:
        raise MatportError(f"{path}: {error}") from None

    notes = []
    if comma:
        notes.append("decimal commas")
    if not chosen and picked[0] > 0:
        notes.append("left out the row names")
    if layout.skipped:
        notes.append(f"skipped {_line_numbers(layout.skipped)}")
    if totals:
        notes.append(f"left out the totals in {_line_numbers(list(totals.values()))}")
        values = np.delete(values, list(totals), axis=0)
    return Table(values, [names[i] for i in picked] if names else None, notes=notes)


def _lines(path: Path) -> list[str]:
    text = path.read_text("utf-8-sig", errors="replace").replace("\N{MINUS SIGN}", "-")
    if "\0" in text:
        raise MatportError(f"{path} is not UTF-8 text; save it as CSV UTF-8, .mat or .npy")
    if re.search(r"^# name: .*\n# type: ", text[:1000], re.MULTILINE):
        raise MatportError(f"{path} is in Octave's text format; {OCTAVE_ADVICE}")
    return text.removesuffix("\n").split("\n")


def _without_row_names(layout: Layout, names: list[str] | None) -> list[int]:
    """All columns but one that the header marks as row names. Raises if another may be that."""
    width = layout.width
    unnamed = [i for i, name in enumerate(names or []) if UNNAMED.fullmatch(name)]
    first_column = [row.cells[0] for row in layout.head]
    has_decimals = re.search(r"\d[.,]\d", first_column[0])
    if unnamed == [0] and len(layout.names) == width > 1 and not has_decimals:
        return list(range(1, width))

    if unnamed:
        doubt = f"column {unnamed[0] + 1} has no name"
    elif width > 1 and _counts_the_rows(first_column):
        doubt = "column 1 counts the rows"
    else:
        return list(range(width))
    raise MatportError(
        f"{doubt} and may not be data; choose with --columns (1-{width} reads them all)"
    )


def _counts_the_rows(cells: list[str]) -> bool:
    counting = [str(n) for n in range(len(cells) + 1)]
    return len(cells) >= MANY and cells in (counting[:-1], counting[1:])


def _line_numbers(numbers: list[int]) -> str:
    """Rising numbers as "line 3" or "lines 1-2, 40"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    spans = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return f"{'lines' if len(numbers) > 1 else 'line'} {listing(spans)}"
