"""One instrumented run of a copy, laid beside the port's run on the same call."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

import numpy as np

from matport.regression.cases import Case, replay
from matport.tracing.counterparts import Counterpart, as_original, counterparts
from matport.tracing.mblocks import LOOPS, Site
from matport.tracing.mfile import root
from matport.tracing.pairing import Pair, merged_passes, pair
from matport.tracing.port_steps import PortStep, run_port
from matport.tracing.records import Note, Record

Variable = tuple[Site | None, str]
"""The first line of one of the copy's functions, and the name of a variable in it."""


class Story:
    """The copy's notes, the port's steps, and which of them belong together."""

    def __init__(self, case: Case, sites: Sequence[Site], notes: list[Note], rtol: float) -> None:
        self.case, self.notes, self.rtol = case, notes, rtol
        self.main = sites[0]
        """The first line of the copy's function."""
        self.run = run_port(lambda: replay(case))
        self.sites = _with_helpers_in_line(sites, notes)
        self.counterparts = counterparts(self.sites, self.run.source, notes, self.run.steps)
        self.site_of = {(c.line, c.name): site for (site, _), c in self.counterparts.items()}
        """The copy's statement for each of the original's lines and variables that has one."""

        records = merged_passes(self._records(), self.run.at_once)
        starts = {i for i, time in enumerate(records) if self._starts_a_pass(time)}
        pairs = pair(list(records.values()), self.run, rtol, starts)
        self.pairs: dict[int, Pair] = dict(zip(records, pairs, strict=True))
        """For the time of each assignment that has a counterpart, how it compares."""

    def counterpart(self, note: Note) -> Counterpart | None:
        name = root(note.assignment.name) if note.assignment else ""
        return self.counterparts.get((note.site, name))

    def step_after(self, time: int) -> int:
        """The step that follows the one paired with this time, or 0 if there is no such pair."""
        step = self.pairs[time].step if time >= 0 else None
        return 0 if step is None else step + 1

    def site_for(self, step: int) -> Site | None:
        """The copy's statement that stands for a step of the port, if it has one."""
        tag, name = self.run.steps[step][:2]
        return next((self.site_of[n, name] for n in tag.cites if (n, name) in self.site_of), None)

    def name_in_copy(self, step: int) -> Variable:
        """The function that has the variable which a step assigns, and its name there."""
        name = self.run.steps[step].name
        found = [part for part, other in self.counterparts.items() if other.name == name]
        in_own_statement = [(site, own) for site, own in found if site is self.site_for(step)]
        site, name = (in_own_statement or found or [(self.main, name)])[0]
        return site.function, name

    def latest_before(self, step: int, variable: Variable) -> PortStep | None:
        """The port's last assignment before a step to what the copy calls `variable`."""
        names = {
            other.name
            for (site, name), other in self.counterparts.items()
            if (site.function, name) == variable
        }
        return next((s for s in reversed(self.run.steps[:step]) if s.name in names), None)

    @cached_property
    def missed(self) -> dict[int, list[int]]:
        """The port's assignments that the copy never made, by the last paired time before them."""
        time_of = {step: time for time, (step, _) in self.pairs.items()}
        missed, time = defaultdict(list), -1
        for position, step in enumerate(self.run.steps):
            if position in time_of:
                time = time_of[position]
            elif step.name:
                missed[time].append(position)
        return missed

    @cached_property
    def half_filled(self) -> dict[int, Site]:
        """The loops that stand for one statement of the port's and leave some of its entries out.

        Each is listed under the time of its last assignment.
        """
        at_once, times = self.run.at_once, defaultdict(list)
        for time, (step, _) in self.pairs.items():
            if step is not None and self.run.steps[step].tag.cites[0] not in at_once:
                times[step].append(time)
        found = {}
        for step, of_step in times.items():
            tag, _, value, _ = self.run.steps[step]
            records = [record for time in of_step if (record := self.notes[time].record)]
            if not (tag.whole and isinstance(value, np.ndarray) and records[0].places):
                continue
            last = of_step[-1]
            if sum(len(record.values) for record in records) < value.size:
                for loop in self._unpaired_loops(self.notes[last].site):
                    if len(self._passes(last, loop)) not in value.shape:
                        found[last] = loop
        return found

    def line_of_unpaired(self, loop: Site) -> int | None:
        """The original's line for a loop that the port lists under "At once", if it has one."""
        lines = sorted(self.run.at_once)
        depth = len(self._unpaired_loops(loop))
        return lines[depth] if depth < len(lines) else None

    def _unpaired_loops(self, site: Site) -> list[Site]:
        """The loops around a statement that have no counterpart, outermost first."""
        return [loop for loop in site.loops if (loop, "") not in self.counterparts]

    def loops_at(self, time: int, site: Site) -> list[tuple[str, float]]:
        """For each loop around a statement, the name and value of its index, or ("pass", count)."""
        loops = []
        heads = site.loops
        if site.function is not self.main:  # the loops around the call of that function count too
            callers = (n.site for n in self.notes[time::-1] if n.site.function is self.main)
            heads = [*next(callers, self.main).loops, *heads]
        for head in heads:
            passes = self._passes(time, head)
            index = passes[0].record if passes else None
            if index and len(index.values) == 1:
                value = index.values[0]
                loops.append((index.name, int(value) if value.is_integer() else value))
            elif passes:
                loops.append(("pass", len(passes)))
        return loops

    def _passes(self, time: int, loop: Site) -> list[Note]:
        """The passes that a loop has begun since it was last reached, the latest first."""
        its_own = (note for note in reversed(self.notes[: time + 1]) if note.site is loop)
        return list(takewhile(lambda note: note.entered, its_own))

    def _records(self) -> dict[int, Record]:
        """The assignments that have counterparts, by time, with the original's lines and names."""
        records = {}
        for time, note in enumerate(self.notes):
            if note.assignment and (counterpart := self.counterpart(note)):
                records[time] = as_original(note.assignment, counterpart)
        if self.case.fn == "SRFunc_MMPM_G":
            return {time: _one_column_of_means(record) for time, record in records.items()}
        return records

    def _starts_a_pass(self, time: int) -> bool:
        """Whether the assignment at this time is the first that was compared in a loop's pass."""
        for earlier in range(time - 1, -1, -1):
            note = self.notes[earlier]
            if note.entered and note.site.word in LOOPS:
                return True
            if note.assignment and self.counterpart(note):
                break
        return False


def _one_column_of_means(record: Record) -> Record:
    """SRFunc_MMPM_G.m repeats `Means_LR` for each patch, but its port keeps a single column."""
    if record.name != "Means_LR" or record.places:
        return record
    rows = record.size[0]
    return record._replace(size=[rows, 1], values=record.values[:rows])


def _with_helpers_in_line(sites: Sequence[Site], notes: Sequence[Note]) -> list[Site]:
    """The main function's statements, with each helper's inserted before the helper's first call.

    So a passage that the user moved to a new function stands where the original has it.
    """

    def innermost(site: Site) -> Site | None:
        return next((head for head in reversed(site.within) if head.word == "function"), None)

    main, caller = sites[0], sites[0]
    first_caller: dict[Site | None, Site] = {}
    for note in notes:
        if innermost(note.site) is main:
            caller = note.site
        else:
            first_caller.setdefault(innermost(note.site), caller)
    ordered = []
    for site in sites:
        if site is main or innermost(site) is main:
            for helper in first_caller:
                if first_caller[helper] is site:
                    ordered += [other for other in sites if innermost(other) is helper]
            ordered.append(site)
    return ordered
