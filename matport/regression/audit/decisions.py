"""Find the `if` or the loop that sent a copy another way than the port.

This is asked just after an assignment that both made, when their next assignments differ. Only the
conditions and loops in between can be to blame.
"""

from itertools import zip_longest
from typing import NamedTuple

from matport.regression.audit.cause import ADDED, CONDITION, LOOP, MISSING, Cause
from matport.regression.audit.story import Story
from matport.tracing.mblocks import CONDITIONS, LOOPS, Site
from matport.tracing.mfile import JUMPS
from matport.tracing.port_steps import Mismatch


class Decision(NamedTuple):
    """An `if` of the copy's that is evaluated, or a pass of one of its loops that begins."""

    site: Site
    line: int | None
    """The original's line, if it has one."""
    entered: bool
    position: float | None = None
    """For a pass of a `for`, the value of its index."""


class InCopy(NamedTuple):
    """What the copy did on its way to its next paired assignment."""

    decisions: list[Decision]
    jump: Site | None
    """The first `break`, `continue` or `return` on the way."""
    assignment: Site | None


class InPort(NamedTuple):
    """What the port did on its way to the next assignment that the copy has a statement for."""

    decisions: list[Decision]
    """Only the decisions that the copy has a statement for."""
    lacking: list[int]
    """The lines of the conditions that the copy lacks."""
    assignment: Site | None
    """The copy's statement for that assignment."""


def wrong_turn(story: Story, time: int) -> Cause | None:
    """The decision after the paired assignment at `time` that differs, if any. -1 is the start."""
    copy, port = _in_copy(story, time), _in_port(story, time)
    shared = [decision for decision in copy.decisions if decision.line]
    pairs = zip_longest(shared, port.decisions)
    # The first pair of decisions that differ: the copy's (ours) and the port's (theirs).
    ours, theirs = next((pair for pair in pairs if not _same(*pair)), (None, None))

    if ours and theirs and ours.site is theirs.site and ours.site.word in CONDITIONS:
        outcomes = Mismatch("", str(ours.entered).lower(), str(theirs.entered).lower())
        return Cause(time + 1, CONDITION, ours.site, ours.line, mismatch=outcomes)
    if story.case.error and copy.assignment is None and ours is None:
        return None  # it made the port's decisions until it stopped with an error
    if added := _added(copy, port):
        return Cause(time + 1, ADDED, added)
    if port.lacking:
        return Cause(time + 1, MISSING, statement_before(story, port.lacking[0]), port.lacking[0])

    loops = [decision for decision in (ours, theirs) if decision and decision.site.word in LOOPS]
    # If both began the same passes, the loop's index starts or moves in another way.
    loops = loops or [decision for decision in shared if decision.site.word in LOOPS]
    if not loops:
        return None
    innermost = max(loops, key=lambda decision: len(decision.site.within))
    return Cause(time + 1, LOOP, innermost.site, innermost.line)


def _same(ours: Decision | None, theirs: Decision | None) -> bool:
    if ours is None or theirs is None:
        return False
    if (ours.site, ours.line, ours.entered) != (theirs.site, theirs.line, theirs.entered):
        return False
    if ours.position is None or theirs.position is None:
        return True
    return ours.position - theirs.position in (0, 1)  # most of a port's loops count from 0


def _added(copy: InCopy, port: InPort) -> Site | None:
    """A condition or a jump that only the copy has, and that kept it from the port's assignment."""
    for site, line, entered, _ in copy.decisions:
        if line is None and site.word in CONDITIONS:
            jumps = entered and copy.jump is not None and site in copy.jump.within
            guards = port.assignment is not None and site in port.assignment.within
            if jumps or (guards and copy.assignment is not port.assignment):
                return site
    if copy.jump and copy.jump.within[-1].word not in CONDITIONS:
        return copy.jump
    return None


def statement_before(story: Story, line: int) -> Site:
    """The copy's statement for the last of the original's lines before this one."""
    earlier = [(number, name) for number, name in story.site_of if number < line]
    return story.site_of[max(earlier)] if earlier else story.main


def _in_copy(story: Story, time: int) -> InCopy:
    decisions: list[Decision] = []
    jump = None
    for later in range(time + 1, len(story.notes)):
        note = story.notes[later]
        if later in story.pairs:
            return InCopy(decisions, jump, note.site)
        counterpart = story.counterpart(note)
        line = counterpart.line if counterpart else None
        index = note.record.values[0] if note.record and note.record.values else None
        decision = Decision(note.site, line, note.entered, index)
        if note.site.word in CONDITIONS:
            if note.entered and decisions and decisions[-1].site is note.site:
                decisions.pop()  # the note that it was reached
            decisions.append(decision)
        elif note.entered:
            decisions.append(decision)
        elif note.site.word in JUMPS and note.site.function is story.main:
            jump = jump or note.site
    return InCopy(decisions, jump, None)


def _in_port(story: Story, time: int) -> InPort:
    found = InPort([], [], None)
    for position in range(story.step_after(time), len(story.run.steps)):
        tag, name, index, entered = story.run.steps[position]
        site = story.site_for(position)
        if site and name:
            return found._replace(assignment=site)
        if site and (tag.kind == "if" or entered):
            found.decisions.append(Decision(site, tag.cites[0], entered, index))
        elif tag.kind == "if":
            found.lacking.append(tag.cites[0])
    return found
