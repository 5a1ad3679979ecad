"""Run code, and report each tagged statement of a port as it finishes.

This is the one tracer under `trace`, `audit` and the tests. It uses `sys.settrace`, which belongs
to the calling thread. The ports know nothing of it, so an untraced call costs nothing more.
"""

import inspect
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from types import FrameType
from typing import Any, NamedTuple, TypeVar

from matport.parallel.threads import in_turn
from matport.runtime.calls import notify
from matport.tracing.tags import Tag, tags

T = TypeVar("T")
ORIGINAL = re.compile(r".*: a port of \S+/(\w+)\.m")
"""The first line of a port's docstring, which names its original."""


@dataclass(frozen=True, eq=False)
class PortSource:
    """A port's module."""

    fn: str
    """The original's name, such as "SMM_EM"."""
    text: str
    tag_at: dict[int, Tag]
    """The tag of each line that is part of a tagged statement."""


class Event(NamedTuple):
    """A tagged statement that has just run."""

    port: PortSource
    tag: Tag
    names: Mapping[str, Any]
    """The port's own variables. They change as it goes on, so copy what you keep."""
    depth: int
    """0 in the outermost port, 1 in a port that it calls, and so on."""
    entered: bool
    """For the head of a block, whether its body runs next. For an `if`, that is its condition."""


def watch(run: Callable[[], T], listener: Callable[[Event], object]) -> T:
    """Return `run()`, calling `listener` after each tagged statement of every port that it runs.

    The passes of a `parfor` run in turn. A statement that calls another port is reported after
    that port's statements, and one that raises is not reported. A port's own head is reported once
    its arguments have been checked. The head of a loop is reported before each pass and, unless it
    is a `parfor`, once more as the loop runs out. An exception from `listener` stops the run.
    """
    earlier = sys.gettrace()  # a debugger's, or a coverage tool's
    with in_turn():
        sys.settrace(_Watcher(listener).on_call)
        try:
            return run()
        finally:
            sys.settrace(earlier)


@cache
def port_source(module: str) -> PortSource | None:
    """The port in the imported module of this name, or None if it is any other module."""
    if not module.startswith("matport."):
        return None
    return read_port(inspect.getsource(sys.modules[module]))


def _port_of(frame: FrameType) -> PortSource | None:
    """The port whose code this frame runs, if any."""
    if frame.f_code.co_name.startswith("<"):  # a comprehension, a lambda or an import
        return None
    return frame.f_globals.get("__port__") or port_source(str(frame.f_globals.get("__name__")))


def read_port(text: str) -> PortSource | None:
    """The port with this source. A module made from such text can hold it as `__port__`."""
    original = ORIGINAL.match(text)
    if not original:
        return None
    return PortSource(original[1], text, {n: tag for tag in tags(text) for n in tag.statement})


class _Watcher:
    """Gives a `_Follower` to each new frame that runs a port's body or a pass of its `parfor`."""

    def __init__(self, listener: Callable[[Event], object]) -> None:
        self.listener = listener
        self.depth = -1
        self.in_callback = False

    def on_call(self, frame: FrameType, event: str, arg: object) -> Any:
        if self.in_callback:  # a port that the user's callback calls is no part of this run
            return None
        if frame.f_code is notify.__code__:
            self.in_callback = True
            return self.on_callback_event
        port = _port_of(frame)
        head = port.tag_at.get(frame.f_code.co_firstlineno) if port else None
        if (
            port is None or head is None or head.assigns
        ):  # a head that assigns is a local, like fun_f
            return None
        if not head.parfor:
            self.depth += 1
        return _Follower(self, port, head).on_event

    def on_callback_event(self, frame: FrameType, event: str, arg: object) -> Any:
        self.in_callback = event != "return"
        return self.on_callback_event


class _Follower:
    """Reports a frame's statements. One has finished when Python announces the next line."""

    def __init__(self, watcher: _Watcher, port: PortSource, head: Tag) -> None:
        self.watcher, self.port, self.head = watcher, port, head
        self.started = False
        self.running: Tag | None = None

    def on_event(self, frame: FrameType, event: str, arg: object) -> Any:
        if event == "line":
            self.reach(frame, self.port.tag_at.get(frame.f_lineno))
        elif event == "exception":
            self.running = None
        elif event == "return":
            self.reach(frame, None)
            if not self.head.parfor:
                self.watcher.depth -= 1
        return self.on_event

    def reach(self, frame: FrameType, tag: Tag | None) -> None:
        if tag is self.running or tag is self.head:  # a statement may take several lines
            return
        if self.running and not self.running.parfor:  # each pass reports a parfor's head itself
            self.report(frame, self.running, entered=frame.f_lineno in self.running.body)
        if tag and not self.started:
            self.started = True
            self.report(frame, self.head, entered=True)
        self.running = tag

    def report(self, frame: FrameType, tag: Tag, entered: bool) -> None:
        self.watcher.listener(Event(self.port, tag, frame.f_locals, self.watcher.depth, entered))
