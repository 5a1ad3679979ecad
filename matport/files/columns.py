"""Observations with their column names, and the choice among the columns."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats

NUMBER_OR_RANGE = re.compile(r"(\d{1,9})(?:[-:](\d{1,9}))?")


@dataclass(frozen=True)
class Table:
    """Observations, from a file or from memory."""

    values: Floats
    """One row for each observation. An image that was just read from a file is still H x W x 3."""
    columns: list[str] | None = None
    """The columns' names, if they are known."""
    image_shape: tuple[int, ...] | None = None
    """H and W, if the rows are an image's pixels."""
    notes: list[str] = field(default_factory=list)
    """What the reader passed over in the file."""


class ColumnNames:
    """Finds columns by name: as written if there is such a column, or else in any letter case."""

    def __init__(self, names: Sequence[str]) -> None:
        self._exact: dict[str, list[int]] = defaultdict(list)
        self._any_case: dict[str, list[int]] = defaultdict(list)
        for position, name in enumerate(names):
            self._exact[name].append(position)
            self._any_case[name.strip().lower()].append(position)

    def positions(self, name: str) -> list[int]:
        return self._exact.get(name) or self._any_case.get(name.strip().lower(), [])


def pick_columns(
    columns: Sequence[str] | None, fitted: Sequence[str] | None, names: list[str] | None, width: int
) -> list[int] | None:
    """The positions to take from a file with `width` columns, or None to take them all.

    `columns` are what the user asked for: names, 1-based numbers or ranges such as 2-5. Without
    them, a file that has `names` gives the columns that a saved fit was `fitted` on.
    """
    wanted = columns or (fitted if names else None)
    if not wanted:
        return None
    by_name = ColumnNames(names or [])
    picked: list[int] = []
    for column in map(str.strip, wanted):
        numbered = _numbered(column, width) if columns else []
        named = by_name.positions(column)
        if not numbered and len(named) > 1:
            raise MatportError(f"several columns are named {column!r}; give --columns numbers")
        if not numbered and not named:
            known = f"named {listing(names, 30)} and " if names else ""
            raise MatportError(
                f"no column {column!r}; choose with --columns from those {known}"
                f"numbered 1 to {width}"
            )
        picked += numbered or named
    if len(set(picked)) < len(picked):
        raise MatportError("--columns takes a column twice")
    return picked


def _numbered(column: str, width: int) -> list[int]:
    """The positions that `3` or `2-5` stands for, or none if the file has no such columns."""
    match = NUMBER_OR_RANGE.fullmatch(column)
    if not match:
        return []
    first, last = int(match[1]), int(match[2] or match[1])
    return list(range(first - 1, last)) if first >= 1 and last <= width else []


def listing(items: Sequence[str], most: int = 10) -> str:
    """The first few of `items`, on one line."""
    shown = ", ".join(item if item.isprintable() else repr(item) for item in items[:most])
    if len(items) > most:
        return f"{shown} and {len(items) - most:,} more"
    return shown
