"""MATLAB's random numbers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from matport.matlab.arrays import Array

recorded: ContextVar[Callable[..., Any] | None] = ContextVar("recorded", default=None)
"""During a replay, the function that answers for `randperm` and `kmeans`."""


@contextmanager
def recorded_draws(answer: Callable[..., Any]) -> Iterator[None]:
    """Replay another program's draws: `randperm` and `kmeans` return `answer(name, *arguments)`."""
    token = recorded.set(answer)
    try:
        yield
    finally:
        recorded.reset(token)


def rng(seed: int | None) -> "np.random.RandomState":
    """The uniform stream of `rng(seed)`. MATLAB takes 0 as 5489, the Mersenne Twister's default."""
    return np.random.RandomState(5489 if seed == 0 else seed)


def randperm(stream: "np.random.RandomState", n: int, k: int | None = None) -> Array:
    """`randperm(stream, n, k)`: k different numbers from 1 to n, or all n of them.

    MATLAB does not document its method. These rules give every output of it that is on record.
    """
    if answer := recorded.get():
        return answer("randperm", n, k)
    rand = stream.random_sample
    if k is None:
        return np.argsort(rand(n), kind="stable") + 1
    if 4 * k < n:
        return np.array(_few_of_many(rand, n, k))
    return np.array(_most_or_all(rand, n, k))


def _few_of_many(rand: Callable[[], float], n: int, k: int) -> list[int]:
    """Fisher and Yates's shuffle, cut short: the last number left moves into each pick's place."""
    picks = []
    moved: dict[int, int] = {}  # the positions that do not hold their own number
    for left in range(n, n - k, -1):
        position = int(rand() * left)
        picks.append(moved.get(position, position + 1))
        moved[position] = moved.get(left - 1, left)
    return picks


def _most_or_all(rand: Callable[[], float], n: int, k: int) -> list[int]:
    """Pick k numbers in rising order, and put each at a random place among the earlier picks."""
    picks: list[int] = []
    candidate = 0
    for i in range(k):
        candidate += 1
        if k < n:
            candidate = _next_pick(rand(), candidate, n, wanted=k - i)
        picks.append(candidate)
        if i > 0 or k < n:  # a whole permutation spends no draw on placing its first number
            position = int(rand() * (i + 1))
            picks[position], picks[i] = picks[i], picks[position]
    return picks


def _next_pick(u: float, candidate: int, n: int, wanted: int) -> int:
    """Pass over candidates until the chance of having picked one reaches u."""
    all_missed = 1.0
    while True:
        all_missed *= 1 - wanted / (n - candidate + 1)
        if 1 - all_missed >= u:
            return candidate
        candidate += 1
