"""Pair an original's records with a port's steps, and compare each pair.

The two mostly come in the same order. They need not: a port writes a passage of both branches once,
and may do all the passes of a loop in one statement.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

from matport.tracing.mfile import root
from matport.tracing.port_steps import Mismatch, PortRun, has_room, largest, mismatch
from matport.tracing.records import Entry, Record

Key = tuple[int, str]
"""A line of the original, and a variable that it assigns."""

NEAREST = 40
"""How many of a line's unpaired steps to try on either side, where the next one will not do."""


class Pair(NamedTuple):
    step: int | None
    """The position of a record's step among the port's, or None if the port has none left."""
    mismatch: Mismatch | None

    @property
    def agrees(self) -> bool:
        return self.step is not None and self.mismatch is None


def merged_passes(records: dict[int, Record], lines: Container[int]) -> dict[int, Record]:
    """Merge all the records of each of these lines into one, under the key of the line's last pass.

    If the passes assign parts of a variable, the merged record holds what they leave there. If each
    pass replaces the variable, it holds all their values, stacked along a new last axis.
    """
    passes: dict[int, dict[int, Record]] = defaultdict(dict)
    merged = {}
    for key, record in records.items():
        if record.line in lines:
            passes[record.line][key] = record
        else:
            merged[key] = record
    for of_line in passes.values():
        key, each = max(of_line), list(of_line.values())
        if each[-1].places:
            final: dict[int, float] = {}
            for record in each:
                final.update(zip(record.places or [], record.values, strict=False))
            merged[key] = each[-1]._replace(places=list(final), values=list(final.values()))
        else:
            stack = [x for record in each for x in record.values]
            merged[key] = each[-1]._replace(size=[*each[-1].size, len(each)], values=stack)
    return dict(sorted(merged.items()))


def pair(
    records: Sequence[Record], run: PortRun, rtol: float, starts: Container[int] = ()
) -> list[Pair]:
    """Give each record the step of its own line and variable that is due.

    Args:
        records: the assignments, with the original's lines and names.
        run: the port's run on the same call.
        rtol: the error to allow, as a share of the largest value that a line assigns. A residual
            is known no better than that.
        starts: the positions of the records that start a pass of a loop. Each may take a later
            step that it agrees with, since an edited loop may skip passes or run backward.
    """
    scale: dict[Key, float] = defaultdict(float)
    for record in records:
        key = record.line, record.name
        scale[key] = max(scale[key], largest(record))

    pairing = _Pairing(run, rtol)
    return [
        pairing.add(record, scale[record.line, record.name], position in starts)
        for position, record in enumerate(records)
    ]


class _Pairing:
    """The port's steps that are still to be paired."""

    def __init__(self, run: PortRun, rtol: float) -> None:
        self.steps, self.exceptions, self.rtol = run.steps, run.exceptions, rtol
        self.unpaired: dict[Key, list[int]] = defaultdict(list)
        """The positions of each line's steps, for each of its variables."""
        for position, step in enumerate(run.steps):
            for line in step.tag.cites:
                self.unpaired[line, step.name].append(position)
        self.here = 0
        """The position of the last step that agreed with its record."""
        self.latest: dict[Key, int] = {}
        """The position of the step that each line and variable was last paired with."""
        self.filling: dict[Key, tuple[int, set[Entry]]] = {}
        """A step that assigned a whole array, and the entries that a loop has filled since."""

    def add(self, record: Record, scale: float, starts_a_pass: bool) -> Pair:
        key = record.line, root(record.name)
        exception = self.exceptions.get(record.line, "")

        def compared(position: int) -> Pair:
            value = self.steps[position].value
            return Pair(position, mismatch(record, value, self.rtol, scale, exception))

        if record.places and key in self.filling:
            position, filled = self.filling[key]
            entries = record.entries()
            if filled.isdisjoint(entries) and has_room(self.steps[position].value, record):
                filled.update(entries)
                return compared(position)

        # One whole number, such as a count, could agree with a later step by chance.
        is_count = record.places is None and len(record.values) == 1 and record.values[0] % 1 == 0
        looks_ahead = (starts_a_pass and not is_count) or self._is_vectorised(record, key)
        candidates = self._candidates(key, looks_ahead)
        found = next((other for other in map(compared, candidates) if other.agrees), None)
        if found is None:
            # A record that is wrong goes with the step that is due, not one that was left out.
            due = [position for position in candidates if position > self.latest.get(key, -1)]
            found = compared(due[0]) if due else Pair(None, None)
        if found.step is None:
            return found
        self._take(found.step, record, key)
        if found.agrees:
            self.here = found.step
        return found

    def _is_vectorised(self, record: Record, key: Key) -> bool:
        """Whether the record is of a whole array that the port fills in a loop."""
        waiting = self.unpaired[key]
        return record.places is None and bool(waiting) and not self.steps[waiting[0]].tag.whole

    def _candidates(self, key: Key, looks_ahead: bool) -> list[int]:
        """The steps to try, the likeliest first: the next one, and those that were passed over."""
        waiting = self.unpaired[key]
        split = bisect_left(waiting, self.here)
        behind = waiting[max(split - NEAREST, 0) : split]
        ahead = waiting[split : split + (NEAREST if looks_ahead else 1)]
        if behind and ahead and ahead[0] - self.here <= self.here - behind[-1]:
            return ahead + behind
        return behind + ahead

    def _take(self, position: int, record: Record, key: Key) -> None:
        step, self.latest[key] = self.steps[position], position
        for line in step.tag.cites:
            self.unpaired[line, step.name].remove(position)
        if step.tag.whole and record.places:
            self.filling[key] = position, record.entries()
