"""Turn what `watch` reports into steps, each with its line, its place in the loops and a copy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from matport.tracing.copies import Copier, Subscripts, copied, read_target
from matport.tracing.limits import Budget
from matport.tracing.tags import Tag
from matport.tracing.watch import Event, PortSource

COUNTED_AS_IN_MATLAB = ("iter", "numClust")
"""The loop indices that have the original's values. All others are positions, counted from 0."""


@dataclass(frozen=True, eq=False, slots=True)
class Step:
    """One variable, just after a statement has assigned it or a part of it."""

    fn: str
    """The original's name, such as "SMM_EM" or its helper "logstudentpdf"."""
    line: int
    """The line in that original."""
    name: str
    """The variable, with its fields if it is in a struct: "R" or "model_out.llh"."""
    value: Any
    """A copy of the whole variable."""
    subscripts: Subscripts
    """The part that was assigned, as in MATLAB: (":", 2) for `R(:, 2)`, and () for the whole."""
    iteration: int | None
    """The pass of the traced port's main loop (`iter` in EM), or None outside that loop."""
    indices: Mapping[str, int]
    """The indices of the `for` loops around the statement, with MATLAB's values."""


class Stop(NamedTuple):
    """One run of a tagged statement, with its steps. The head of a block has none."""

    port: PortSource
    tag: Tag
    line: int
    depth: int
    entered: bool
    iteration: int | None
    indices: Mapping[str, int]
    steps: list[Step]


@dataclass
class _Call:
    """A running port: the loops that it is in, their indices, and how its latest `if` went."""

    copier: Copier = field(default_factory=Copier)
    loops: list[Tag] = field(default_factory=list)
    indices: dict[str, int] = field(default_factory=dict)
    took_the_if: bool = True


class Recorder:
    """A listener for `watch`."""

    def __init__(self) -> None:
        self.stops: list[Stop] = []
        self.data: Any = None
        """The traced port's points, if it has any, as its argument check left them."""
        self._budget = Budget()
        self._calls: list[_Call] = []
        self._passes = 0
        self._iteration: int | None = None

    def __call__(self, event: Event) -> None:
        port, tag, names, depth, entered = event
        if not self.stops:
            self.data = copied(names.get("X", names.get("vectors")))
        if tag.kind == "function" and not tag.assigns:
            self._calls[depth:] = [_Call()]
        call = self._calls[depth]
        _follow_loops(call, event)
        if depth == 0 and tag is main_loop(port):
            self._begin_iteration(call, event)
        elif depth == 0 and main_loop(port) not in call.loops:
            self._iteration = None
        if tag.kind == "for" and not entered:
            return
        if tag.kind == "if":
            call.took_the_if = entered

        line, steps = _line(tag, call), []
        for target in map(read_target, tag.targets if tag.assigns else []):
            value, subscripts = call.copier.copy(target, names)
            self._budget.spend(value)
            steps.append(
                Step(port.fn, line, target.name, value, subscripts, self._iteration, call.indices)
            )
        stop = Stop(port, tag, line, depth, entered, self._iteration, call.indices, steps)
        self.stops.append(stop)

    def _begin_iteration(self, call: _Call, event: Event) -> None:
        if not event.entered:
            self._iteration = None
            return
        conf = event.names.get("conf")
        if getattr(conf, "tol", None) == 0:  # then EM cannot stop early
            self._budget.foresee(self._passes, event.names["conf"].iter_em - 1)
        self._passes += 1
        has_index = event.tag.kind == "for"
        self._iteration = call.indices[event.tag.targets[0]] if has_index else self._passes


@cache
def main_loop(port: PortSource) -> Tag | None:
    """The loop whose passes count as iterations: the one with the most lines."""
    loops = [tag for tag in port.tag_at.values() if tag.kind in ("for", "while")]
    return max(loops, key=lambda loop: len(loop.body), default=None)


def _follow_loops(call: _Call, event: Event) -> None:
    """Leave the loops that do not hold this statement, and enter it if it begins a pass."""
    tag = event.tag
    loops = [loop for loop in call.loops if tag.line in loop.body]
    begins_a_pass = tag.kind in ("for", "while") and event.entered
    if len(loops) == len(call.loops) and not begins_a_pass:
        return
    # This must be a new dict, because earlier steps hold the old one.
    call.indices = {name: call.indices[name] for loop in loops for name in loop.targets}
    if begins_a_pass:
        loops.append(tag)
        for name in tag.targets:
            first = 0 if name in COUNTED_AS_IN_MATLAB else 1
            call.indices[name] = int(event.names[name]) + first
    call.loops = loops


def _line(tag: Tag, call: _Call) -> int:
    """The line of the original that has run, where a tag cites several."""
    first, last = tag.cites[0], tag.cites[-1]
    is_one_span = last - first < len(tag.cites)
    if is_one_span:  # m:99-100 is a loop's head and its one assignment
        return last
    return first if call.took_the_if else last  # m:105,127 is in both branches of an `if`
