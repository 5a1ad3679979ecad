"""What a run of an instrumented .m file did: its notes, and the assignments among them."""

import math
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from matport.tracing.mblocks import Site

HEADER = 5
"""A note starts with its statement's number and the lengths of a name, size, places and values."""

Entry = tuple[int, int, int]
"""A row, a column and a page, each from 0."""


class Record(NamedTuple):
    """One assignment."""

    line: int
    name: str
    """A variable, or a part of one such as `Clusters_Params{2}.weight`."""
    size: list[int]
    """Its size afterwards."""
    places: Sequence[int] | None
    """The entries that were assigned, counted from 1 down the columns, if not the whole."""
    values: Sequence[float]

    def entries(self) -> set[Entry]:
        """What it assigned. Unlike places, these keep their meaning when the variable grows."""
        rows, columns = self.size[:2]
        places = range(1, math.prod(self.size) + 1) if self.places is None else self.places
        return {
            ((place - 1) % rows, (place - 1) // rows % columns, (place - 1) // (rows * columns))
            for place in places
        }


class Note(NamedTuple):
    """One thing that a statement did. If not `entered` and without `record`, it is about to run."""

    site: Site
    entered: bool
    """Whether the block under it was entered."""
    record: Record | None
    """What it assigned. For a pass of a `for` loop, that is the loop's index."""

    @property
    def assignment(self) -> Record | None:
        """The record, unless it is only a loop's index."""
        return None if self.entered else self.record


def read_notes(path: Path, sites: Sequence[Site]) -> list[Note]:
    """The notes that matport_note.m wrote about these statements, which it numbers from 1."""
    data = path.read_bytes()
    numbers = np.frombuffer(data, "<f8", len(data) // 8)
    notes, position = [], 0
    while position + HEADER <= len(numbers):
        number, *lengths = map(int, numbers[position : position + HEADER])
        position += HEADER
        parts = []
        for length in lengths:  # the length of the places is negative if there are none
            parts.append(numbers[position : position + max(length, 0)])
            position += max(length, 0)
        if position > len(numbers):  # the program was stopped while it wrote this one
            break
        site, record = sites[abs(number) - 1], None
        letters, size, places = (part.astype(np.int64) for part in parts[:3])
        if len(letters):
            # A long run has millions of numbers, and an `array` takes a quarter of a list's memory.
            record = Record(
                line=site.statement.line,
                name="".join(map(chr, letters)),
                size=size.tolist(),
                places=array("q", places.tobytes()) if lengths[2] >= 0 else None,
                values=array("d", parts[3].astype(float).tobytes()),
            )
        notes.append(Note(site, entered=number < 0, record=record))
    return notes
