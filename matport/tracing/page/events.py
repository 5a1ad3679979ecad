"""Find the moments in a trace that a student should not miss, and put them into words."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from matport.tracing.recorder import Step, Stop

EM = ("SMM_EM", "GMM_EM")
Steps = list[tuple[int, Step]]
"""Steps, each with the position of its stop."""


class Event(NamedTuple):
    title: str
    """Its entry in the page's list of events. One that happens in every run has none."""
    text: str


def events(stops: list[Stop]) -> dict[int, Event]:
    """The events, by the position of their stop."""
    fn, steps = stops[0].port.fn, own_steps(stops)
    if fn in EM:
        return dict([*_prunings(steps), *_rejections(steps)])
    return dict(_merges(steps)) if fn == "get_HC_IC_BD" else {}


def own_steps(stops: list[Stop]) -> Steps:
    """The traced port's steps without its helpers'."""
    return [(i, step) for i, stop in enumerate(stops) if stop.depth == 0 for step in stop.steps]


def groups(T: Any) -> list[tuple[int, ...]]:
    """The components, from 1, in each group of `cluster`'s result, in the original's order."""
    members: dict[int, list[int]] = {}
    for component, group in enumerate(T.tolist(), 1):
        members.setdefault(group, []).append(component)
    return [tuple(group) for group in members.values()]


def _prunings(steps: Steps) -> Iterator[tuple[int, Event]]:
    K, width, winners = 0, 0, set[int]()
    for position, step in steps:
        if step.name == "K":
            K = width = step.value
        elif step.name == "label":
            winners = set(step.value.tolist())
        elif step.name == "R" and step.value.shape[1] != width:
            lost = _counted("column", [k for k in range(1, K + 1) if k not in winners])
            width = step.value.shape[1]
            yield position, _regained(step, K, lost) if width == K else _pruned(step, lost)


def _pruned(step: Step, lost: str) -> Event:
    if step.iteration == 2:
        text = "R is still all zeros, so every point's label is 1 and only column 1 is kept."
        return Event("", text)
    return Event(
        f"iter {step.iteration}: R loses {lost}",
        f"R loses {lost}: no point has its largest membership there. "
        "Step on to the E-step and watch the size of R.",
    )


def _regained(step: Step, K: int, lost: str) -> Event:
    return Event(
        "" if step.iteration == 2 else f"iter {step.iteration}: R regains {lost}",
        f"R has {K} columns again. The E-step assigns all K of them, and MATLAB widens a matrix "
        "to hold a new column. So the pruning has removed no cluster.",
    )


def _rejections(steps: Steps) -> Iterator[tuple[int, Event]]:
    for position, step in steps:
        if step.name == "p" and step.value != 0:
            k = step.indices["k"]
            text = (
                f"chol rejects the new covariance of component {k}: p is not 0, so it is not "
                "positive definite. The component keeps its old covariance."
            )
            yield position, Event(f"iter {step.iteration}: chol rejects covariance {k}", text)


def _merges(steps: Steps) -> Iterator[tuple[int, Event]]:
    before: list[tuple[int, ...]] = []
    for position, step in steps:
        if step.name == "T":
            now = groups(step.value)
            if pair := [group for group in before if group not in now]:
                parts = " and ".join(f"{{{', '.join(map(str, group))}}}" for group in pair)
                text = (
                    f"{parts} merge, so these components now share a number in T. "
                    "Step on to see their means averaged in Up_eta."
                )
                yield position, Event(f"level {len(now)}: {parts} merge", text)
            before = now


def _counted(noun: str, numbers: Iterable[int]) -> str:
    """Such as "column 2" or "columns 2, 3"."""
    words = list(map(str, numbers))
    return f"{noun} {words[0]}" if len(words) == 1 else f"{noun}s {', '.join(words)}"
