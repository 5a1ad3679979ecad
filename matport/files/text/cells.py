"""Split lines into cells, and tell what kind of thing each cell holds."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from matport.runtime.errors import MatportError

MISSING = re.compile(r"(?i)(?-i:NA|na)|nan|#?n/a|null|none|[-?.]|#[a-z/0]+[!?]")
"""A word for a missing number, or a spreadsheet's error. `Na` is sodium, so it is not one."""
VALUE = re.compile(rf"{MISSING.pattern}|[<>]?[-+]?([.,]?\d[\d.,]*([de][-+]?\d+)?|nan|inf)")
"""A number in any notation, or a missing one."""
SAMPLE = 200
"""The number of rows from which the layout is decided."""
MANY = 5
"""The fewest rows in which a pattern is no accident."""


class Row(NamedTuple):
    line: int
    """The line on which it starts, counted from 1."""
    cells: list[str]

    @property
    def used(self) -> list[str]:
        """The cells up to the last one that is filled."""
        return self.cells[: len(shape(self.cells).rstrip("-"))]


def split_rows(lines: list[str], delimiter: str, start: int = 0) -> Iterator[Row]:
    """The rows from position `start` on. Empty lines give none."""
    rest: Iterable[str] = islice(lines, start, None)
    if delimiter == " ":
        rest = (line.replace("\t", " ").strip() for line in rest)
    reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True)
    end = start
    for cells in reader:
        top, end = end, start + reader.line_num
        # A quoted cell may run over several lines, but not over lines that are rows themselves.
        for line in lines[top + 1 : end]:
            if line.count(delimiter) >= lines[top].count(delimiter) > 0:
                raise MatportError(
                    f"line {top + 1}: a quote is not closed, and hides the next rows"
                )
        if cells:
            yield Row(top + 1, [cell.strip() for cell in cells])


def shape(cells: list[str]) -> str:
    """A letter for each cell: n for a number, t for text and - for nothing.

    So `Bob,1.5,,NA` has the shape "tn-n", and a pattern can describe a kind of row.
    """
    return "".join(map(_letter, cells))


def _letter(cell: str) -> str:
    if VALUE.fullmatch(cell):
        return "n"
    return "t" if cell else "-"


def shapes(lines: list[str], delimiter: str) -> list[str]:
    """The shape of each line, taken by itself."""
    return [shape(row.cells) for line in lines for row in split_rows([line], delimiter)]


def most_match(pattern: str | re.Pattern[str], texts: list[str]) -> bool:
    """Whether at least half of the texts match."""
    matches = sum(1 for text in texts if re.fullmatch(pattern, text))
    return bool(texts) and matches >= len(texts) / 2
