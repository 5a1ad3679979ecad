"""How large a trace may be, and the earliest moments at which a larger one can be refused."""

import math
from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np

from matport.runtime.errors import MatportError

MAX_DATA = 500_000
"""The most numbers in an argument. A step or two of EM on that many would fill MAX_BYTES."""
MAX_BYTES = 250_000_000
"""The most memory for the copies. A laptop can hold a few such traces in one notebook."""
MAX_STEPS = 200_000
"""The most steps. It takes a few seconds to record that many, and so to refuse more."""


class TraceTooLarge(MatportError):
    """A trace would pass one of the limits."""

    trace = None
    """Other errors from `trace` hold the steps so far here. This one drops them to free memory."""


def require_small_data(arguments: Iterable[Any]) -> None:
    """Refuse a large array before anything runs."""
    for argument in arguments:
        if (count := _numbers_in(argument)) > MAX_DATA:
            _refuse(f"an argument has {count:,} numbers, and the limit is {MAX_DATA:,}")


class Budget:
    """Counts what a trace holds while it is recorded."""

    def __init__(self) -> None:
        self.steps = 0
        self.bytes = 0
        self._before_loop = 0, 0

    def spend(self, value: Any) -> None:
        """Count one step, and refuse if that passes a limit."""
        self.steps += 1
        self.bytes += _bytes_in(value)
        _require_within(self.steps, self.bytes)

    def foresee(self, done: int, total: float) -> None:
        """Refuse if `total` iterations, each like the `done` so far, would pass a limit."""
        if done == 0:
            self._before_loop = self.steps, self.bytes
            return
        steps, size = self._before_loop
        growth = total / done
        _require_within(steps + (self.steps - steps) * growth, size + (self.bytes - size) * growth)


def _require_within(steps: float, size: float) -> None:
    if size > MAX_BYTES:
        _refuse(f"its values would take more than the limit of {MAX_BYTES // 10**6} MB")
    if steps > MAX_STEPS:
        _refuse(f"it would have more than the limit of {MAX_STEPS:,} steps")


def _refuse(reason: str) -> NoReturn:
    raise TraceTooLarge(
        f"this call is too large to trace: {reason}. Use fewer points (a few hundred show the same "
        "things), fewer components or fewer steps (for smm_em and gmm_em, a lower iter_em)"
    )


def _numbers_in(argument: Any) -> int:
    """The size of an array, a table or nested lists, without converting it."""
    if isinstance(argument, list | tuple) and argument:
        return len(argument) * _numbers_in(argument[0])
    return math.prod(getattr(argument, "shape", ()))


def _bytes_in(value: Any) -> int:
    if isinstance(value, list):
        return sum(map(_bytes_in, value))
    return value.nbytes if isinstance(value, np.ndarray) else 8
