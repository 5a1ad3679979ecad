"""Each variable's latest assignment in a copy, for a second look before a statement is blamed."""

from typing import Any

from matport.regression.audit.cause import ADDED, CHANGED, Cause, earliest
from matport.regression.audit.doubts import reads
from matport.regression.audit.story import Story, Variable
from matport.regression.tolerances import RTOL
from matport.tracing.mblocks import Site, signature
from matport.tracing.mfile import names_in
from matport.tracing.port_steps import Mismatch, mismatch

FINEST_RTOL = 1e-12
"""The tightest tolerance to use. Rounding makes a port and its original differ by about this."""
SOLVER_OPTIONS = {("SMM_EM", "options"): 8}
"""Variables that a port omits because the original puts no number in them, with their lines."""


class Latest:
    """What is known of each variable, as far as a run has been followed."""

    def __init__(self, story: Story) -> None:
        self.story = story
        self.time: dict[Variable, int] = {}
        """When the copy last assigned each variable."""
        inputs = signature(story.main.statement).inputs
        self.in_port: dict[Variable, tuple[Any, int | None]] = {
            (story.main, name): (value, None)
            for name, value in zip(inputs, story.case.inputs, strict=False)
        }
        """What each variable holds in the port, and the line that put it there."""

    def holds(self, variable: Variable, step: int) -> bool:
        """Whether a variable already has a step's value, as when two statements were made one."""
        story = self.story
        record = story.notes[self.time[variable]].record if variable in self.time else None
        if record is None or record.places is not None or record.name != variable[1]:
            return False
        return mismatch(record, story.run.steps[step].value, story.rtol) is None

    def overlooked(self, site: Site, step: int, wrong: Mismatch) -> Cause | None:
        """A fault in one of the variables that a statement reads, though each had seemed right.

        A variable may have agreed with the wrong pass of the port's loop, as a running total can.
        Or it may differ by less than the tolerance, which is enough to turn a flag such as chol's.
        """
        is_flag = all(isinstance(x, float) and x.is_integer() for x in (wrong.recorded, wrong.port))
        in_double = self.story.rtol <= RTOL
        rtol = FINEST_RTOL if is_flag and in_double else self.story.rtol
        variables = {(site.function, name) for name in names_in(reads(site))} & self.time.keys()
        return earliest(*(self._wrong_before(step, variable, rtol) for variable in variables))

    def _wrong_before(self, step: int, variable: Variable, rtol: float) -> Cause | None:
        """A variable's latest assignment, if that is not what the port has just before a step."""
        story, time = self.story, self.time[variable]
        note = story.notes[time]
        site, record = note.site, note.record
        assert record
        if record.values and (line := SOLVER_OPTIONS.get((story.case.fn, variable[1]))):
            return Cause(time, CHANGED, site, line, record.name)
        _, line = self.in_port.get(variable, (None, None))
        in_port = story.latest_before(step, variable)
        if in_port is None or line not in in_port.tag.cites or line in story.run.exceptions:
            return None
        wrong = mismatch(record, in_port.value, rtol)
        if wrong is None or wrong.in_size:  # another size proves nothing here
            return None
        kind = CHANGED if story.counterpart(note) else ADDED
        return Cause(time, kind, site, line, record.name, wrong)
