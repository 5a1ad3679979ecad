"""Replay Initialization's random draws, which only the program that made them could repeat."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from matport import matlab
from matport.runtime import arguments as arg
from matport.runtime.checks.starts import check_initialization
from matport.runtime.errors import Failure, MatportError
from matport.runtime.structs import Floats

ARGUMENT_RTOL = 1e-6
"""Data count as the same within this, so that a replay may round them to single or nudge them."""


class Draw(NamedTuple):
    """One call of `randperm` or `kmeans`, as matport_capture.m recorded it."""

    fn: str
    inputs: list[Any]
    outputs: list[Any]


def read_draws(cell: Any, name: str) -> tuple[Draw, ...]:
    """The draws in a case file's variable `draws`, which is called `name` in messages."""
    if not isinstance(cell, list):
        raise MatportError(f"{name} must be a cell, as matport_capture.m writes it")
    draws = []
    for entry in cell:
        found = arg.struct(entry, f"{name}: each entry", *Draw._fields)
        if not (isinstance(found["inputs"], list) and isinstance(found["outputs"], list)):
            raise MatportError(f"{name} must hold each call's inputs and outputs as cells")
        draws.append(Draw(str(found["fn"]), found["inputs"], found["outputs"]))
    return tuple(draws)


def _written_out(fn: str, inputs: Sequence[Any]) -> str:
    """A call as text, such as `kmeans(120x3 matrix, 3)`."""
    shown = []
    for value in inputs:
        if not _is_numeric(value):
            shown.append(repr(value))
        elif np.size(value) == 1:
            shown.append(f"{np.asarray(value).item():g}")
        else:
            shown.append(f"{arg.size_text(np.shape(value))} matrix")
    return f"{fn}({', '.join(shown)})"


def _is_numeric(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.number | int | float)


def _same_call(draw: Draw, fn: str, inputs: Sequence[Any]) -> bool:
    if _written_out(draw.fn, draw.inputs) != _written_out(fn, inputs):
        return False
    pairs = zip(inputs, draw.inputs, strict=True)
    return all(np.allclose(ours, theirs, ARGUMENT_RTOL, atol=0) for ours, theirs in pairs)


def _results(draw: Draw, inputs: Sequence[Any]) -> Any:
    """The recorded results in the form that `matlab.randperm` or `matlab.kmeans` returns."""
    name = f"the recorded result of {draw.fn}"
    if len(draw.outputs) < (1 if draw.fn == "randperm" else 2):
        raise _other_draws(f"the original asked {draw.fn} for fewer outputs than the port does")
    if draw.fn == "randperm":
        highest, count = inputs
    else:
        highest, count = inputs[1], len(inputs[0])
    numbers = arg.cluster_numbers(draw.outputs[0], name, count)
    if numbers.max() > highest:
        raise MatportError(f"{name} cannot be above {highest}")
    if draw.fn == "randperm":
        return numbers
    size = highest, inputs[0].shape[1]
    return numbers, arg.shaped(draw.outputs[1], name, size, "K x d", finite=False).copy()


def _other_draws(difference: str) -> MatportError:
    return MatportError(difference, Failure.OTHER_DRAWS)


@contextmanager
def as_recorded(draws: Sequence[Draw]) -> Iterator[None]:
    """Give the port the recorded results, and raise unless it makes exactly the recorded calls."""
    waiting = list(draws)

    def answer(fn: str, *inputs: Any) -> Any:
        asked = _written_out(fn, inputs)
        if not waiting:
            raise _other_draws(f"the port calls {asked}, and the original did not")
        draw = waiting.pop(0)
        if not _same_call(draw, fn, inputs):
            recorded = _written_out(draw.fn, draw.inputs)
            if recorded == asked:
                recorded = "it on other data"
            raise _other_draws(f"the port calls {asked}, and the original called {recorded}")
        return _results(draw, inputs)

    with matlab.recorded_draws(answer):
        yield
    if waiting:
        extra = _written_out(waiting[0].fn, waiting[0].inputs)
        raise _other_draws(f"the original also called {extra}, and the port does not")


@contextmanager
def as_inferred(inputs: Sequence[Any], model: Any) -> Iterator[None]:
    """For a case without `draws`: give the port the draws that lead to the recorded means."""
    X, K, _, _ = check_initialization(inputs[0], inputs[1], inputs[2], None)
    recorded = arg.struct(model, "model", "means")["means"]
    means = arg.shaped(recorded, "model.means", (len(X), K), "d x K")
    distances: Floats = np.array([np.square(X - mean[:, None]).sum(axis=0) for mean in means.T])

    def answer(fn: str, *_: Any) -> Any:
        if fn == "randperm":
            return distances.argmin(axis=1) + 1  # the point that each mean is
        idx = distances.argmin(axis=0) + 1  # the mean that each point is nearest to
        return idx, matlab.cluster_means(X.T, idx, K)

    with matlab.recorded_draws(answer):
        yield
