"""Find the statement that is to blame for a copy's wrong outputs.

The first value that differs from the port's need not be the one. A harmless rewrite has other
values on the way, and then arrives at the right ones. So this follows the run with a list of the
variables that are wrong, each with its cause. A statement that gets a wrong value from wrong
variables inherits their cause, and one that gets it from right variables is a new cause. A right
value clears its variable. The answer is the earliest cause that is left in the outputs.
"""

from functools import cache

import numpy as np

from matport.regression.audit.cause import ADDED, CHANGED, ERROR, LOOP, MISSING, Cause, earliest
from matport.regression.audit.decisions import statement_before, wrong_turn
from matport.regression.audit.doubts import Doubt, Doubts
from matport.regression.audit.latest import Latest
from matport.regression.audit.outcomes import undefined_name
from matport.regression.audit.story import Story
from matport.regression.cases import PORTS
from matport.tracing.mblocks import CONDITIONS, Site, signature
from matport.tracing.mfile import root
from matport.tracing.port_steps import NO_SUCH_PART, mismatch
from matport.tracing.records import Note, Record

CUT_SHORT = "matport:cutShort"
"""The error with which matport_note.m ends a very long run."""


def locate(story: Story) -> Cause | None:
    """The departure that made the outputs wrong, or made the copy stop. None if none was seen."""
    return _Follower(story).blame()


class _Follower:
    """Goes through the copy's notes in order, and keeps the doubts up to date."""

    def __init__(self, story: Story) -> None:
        self.story, self.doubts = story, Doubts(story.main)
        self.latest = Latest(story)
        self.merged: Cause | None = None
        """A missing statement that would have changed no number. It may have been a transpose."""
        self.last_paired = -1
        """The time of the latest assignment so far that was paired with a step."""
        self.wrong_turn = cache(self._wrong_turn)

    def blame(self) -> Cause | None:
        story = self.story
        stopped = story.case.error is not None
        final_pair = max(story.pairs, default=-1)
        for time in range(-1, len(story.notes)):
            if time >= 0:
                self._follow(time, story.notes[time])
            # A copy that stopped with an error missed all the port's later steps for that reason.
            if not (stopped and time == final_pair):
                for step in story.missed.get(time, []):
                    self._miss(time, step)
            if time in story.half_filled:
                self._miss_passes(time)

        if story.case.error_id == CUT_SHORT:
            return self.doubts.earliest()
        if stopped:
            return self._why_stopped()
        outputs = signature(story.main.statement).outputs[: len(PORTS[story.case.fn].outputs)]
        return self.doubts.cause_of(story.main, outputs) or self.merged

    def _follow(self, time: int, note: Note) -> None:
        self.doubts.reach(note)
        site, record = note.site, note.assignment
        if record is None:
            return
        variable = site.function, root(record.name)
        inherited = earliest(self.doubts.read_by(site), self.doubts.returned)
        found = self.story.pairs.get(time)
        if found is None:
            cause = inherited or self._added(time, site, record)
        elif found.agrees:
            # An assignment to no entries agrees with anything.
            cause = None if record.values or record.places is None else inherited
        else:
            cause = inherited or self._changed(time, note)
        self.doubts.assign(site.function, record, cause)
        self.latest.time[variable] = time
        if found and found.step is not None:
            counterpart = self.story.counterpart(note)
            value = self.story.run.steps[found.step].value
            self.latest.in_port[variable] = value, counterpart and counterpart.line
            self.last_paired = time

    def _changed(self, time: int, note: Note) -> Cause:
        """A statement with a counterpart has gone wrong, though all that it reads is right."""
        story = self.story
        step, wrong = story.pairs[time]
        out_of_step = step is None or self._skips_steps(step)
        if out_of_step and (turn := self.wrong_turn(self.last_paired)):
            return turn
        counterpart = story.counterpart(note)
        assert counterpart and note.record
        # The passes of such a line were stacked, so another size means another number of passes.
        loops = note.site.loops
        if loops and counterpart.line in story.run.at_once and wrong and wrong.in_size:
            return Cause(time, LOOP, loops[-1], story.line_of_unpaired(loops[-1]))
        if step is not None and wrong and (cause := self.latest.overlooked(note.site, step, wrong)):
            return cause
        time = self._first_computed(time)
        site, record = story.notes[time].site, story.notes[time].record or note.record
        wrong = wrong or NO_SUCH_PART
        return Cause(time, CHANGED, site, counterpart.line, record.name, wrong)

    def _skips_steps(self, step: int) -> bool:
        """Whether the port made other assignments first, which the copy has and never made."""
        story = self.story
        between = range(story.step_after(self.last_paired), step)
        return any(story.run.steps[other].name and story.site_for(other) for other in between)

    def _first_computed(self, time: int) -> int:
        """When the values that are assigned at `time` were first computed.

        That is earlier than `time` if the statement only takes the result of a user's function.
        """
        notes = self.story.notes
        site, _, record = notes[time]
        assert record
        start = time  # go back to the note that the statement was about to run
        while notes[start].site is not site or notes[start].record:
            start -= 1
        for earlier in range(start, time):
            inner = notes[earlier].assignment
            if inner is None or notes[earlier].site is site:
                continue
            if np.array_equal(inner.values, record.values, equal_nan=True):
                return earlier
        return time

    def _added(self, time: int, site: Site, record: Record) -> Cause | None:
        """A statement without a counterpart is a cause if it spoils a variable of the port's."""
        name = root(record.name)
        variable = site.function, name
        if variable not in self.latest.in_port or (site, name) in self.story.counterparts:
            return None
        value, line = self.latest.in_port[variable]
        wrong = mismatch(record, value, self.story.rtol)
        if wrong is None or wrong is NO_SUCH_PART:
            return None
        time = self._first_computed(time)
        return Cause(time, ADDED, self.story.notes[time].site, line, record.name, wrong)

    def _miss(self, time: int, step: int) -> None:
        """The port has made an assignment that the copy did not."""
        story = self.story
        tag = story.run.steps[step].tag
        line = tag.cites[0]
        _, name = variable = story.name_in_copy(step)
        cause = self.wrong_turn(time) if story.site_for(step) else None
        cause = cause or Cause(time + 1, MISSING, statement_before(story, line), line, name)
        target = tag.targets[0].partition("[")[0]  # such as `model_out.df`
        part = name + target.removeprefix(root(target))
        if cause.kind == MISSING and not story.case.error and self.latest.holds(variable, step):
            self.merged = self.merged or cause
        else:
            self.doubts.add(variable, Doubt(cause, part, whole=tag.whole))

    def _miss_passes(self, time: int) -> None:
        """A loop has filled only part of an array that the port assigns at once."""
        site, _, record = self.story.notes[time]
        assert record
        loop = self.story.half_filled[time]
        line = self.story.line_of_unpaired(loop)
        cause = self.doubts.read_by(loop) or Cause(time, LOOP, loop, line)
        self.doubts.add((site.function, root(record.name)), Doubt(cause, record.name, whole=False))

    def _wrong_turn(self, time: int) -> Cause | None:
        """A decision that differs because it reads a wrong variable has that variable's cause."""
        turn = wrong_turn(self.story, time)
        if turn and turn.kind != MISSING:
            return self.doubts.read_by(turn.site) or turn
        return turn

    def _why_stopped(self) -> Cause | None:
        """The copy has raised an error where the port goes on."""
        story = self.story
        if not story.notes:
            return None
        time, site = len(story.notes) - 1, story.notes[-1].site
        for step in story.missed.get(self.last_paired, []):
            if story.site_for(step):
                break
            self._miss(self.last_paired, step)
        guards = [head for head in site.within[-1:] if head.word in CONDITIONS]
        # The statement may also have failed on its target's size, or on an output that is not set.
        names = [*map(root, site.statement.targets), undefined_name(story.case) or ""]
        inherited = earliest(*map(self.doubts.read_by, [site, *guards]))
        turn = self.wrong_turn(self.last_paired)
        lines = [other.line for (at, _), other in story.counterparts.items() if at is site]
        variable = next(map(root, site.statement.targets), None)
        found = inherited or turn or self.doubts.cause_of(site.function, names)
        return found or Cause(time, ERROR, site, min(lines, default=None), variable)
