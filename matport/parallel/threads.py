"""`parfor`, and the sharing of a built-in's work among threads.

Where a cut could change the rounding, it depends only on the sizes of the arrays. So the number of
threads changes no bit of a result.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar

import numpy as np

from matport.parallel import blas
from matport.parallel.count import MAX_THREADS, thread_count
from matport.parallel.heap import keep_freed_arrays
from matport.parallel.team import Team

GRAIN = 2**16
"""The fewest values for which a plain pass over them repays the waking of a thread."""

_ALONE = Team(1)
_team: ContextVar[Team | None] = ContextVar("team", default=None)
"""The threads that the running code may use, or None outside a session."""


def _current_team() -> Team:
    return _team.get() or _ALONE


@contextmanager
def _using(team: Team) -> Iterator[None]:
    token = _team.set(team)
    try:
        yield
    finally:
        _team.reset(token)


@contextmanager
def session() -> Iterator[None]:
    """Compute as MATLAB does: on all the threads that the user allows, and silent about 0/0.

    A session inside another is part of it.
    """
    if _team.get() is not None:
        yield
        return
    keep_freed_arrays()
    with blas.one_thread() as blas_limit, np.errstate(all="ignore"):
        # numpy copies rows shorter than its buffer before broadcasting, which halves the speed.
        np.setbufsize(256)
        with closing(Team(thread_count(blas_limit))) as team, _using(team):
            yield


@contextmanager
def in_turn() -> Iterator[None]:
    """A session in which the calling thread runs every pass and every piece itself, in order."""
    with session(), _using(_ALONE):
        yield


def allowed() -> int:
    """How many threads a session has, or would have."""
    with session():
        return _current_team().size


def share(work: Callable[[int], object], count: int) -> None:
    """Run `work(0)` to `work(count - 1)`, in any order. The earliest failure is raised."""
    team = _current_team()
    if team.size > 1 and count > 1:
        with _using(_ALONE):  # every thread is busy, so the work inside a pass is not shared again
            team.run(work, count)
    else:
        for i in range(count):
            work(i)


def in_pieces(work: Callable[[slice], object], length: int, cost: int) -> None:
    """Give each thread a slice of `length` items, which take `cost` values in all.

    This is for work whose result cannot depend on where the cuts are.
    """
    pieces = min(_current_team().size, cost // GRAIN, length // 2)
    _in_slices(work, length, max(pieces, 1))


def in_fixed_pieces(work: Callable[[slice], object], length: int, cost: int) -> None:
    """The same for work whose rounding depends on the cuts, which must not depend on the threads.

    The number of slices is a power of two, so that 2, 4 or 8 threads can share them evenly.
    """
    grains = max(cost // GRAIN, 1)
    power_of_two = 2 ** math.floor(math.log2(grains))
    _in_slices(work, length, min(power_of_two, MAX_THREADS, length))


def _in_slices(work: Callable[[slice], object], length: int, count: int) -> None:
    share(lambda i: work(slice(length * i // count, length * (i + 1) // count)), count)


def parfor(passes: int | range, size: int) -> Callable[[Callable[[int], None]], None]:
    """`parfor`, as a decorator that runs its function for each k of `range(passes)` or a range.

    `size` is the number of values in the largest array of one pass.
    """
    values = passes if isinstance(passes, range) else range(passes)

    def run(body: Callable[[int], None]) -> None:
        shared = _passes_to_share(len(values), size)
        share(lambda i: body(values[i]), shared)
        for k in values[shared:]:
            body(k)

    return run


def _passes_to_share(count: int, size: int) -> int:
    """How many of a loop's passes go to the threads. The rest then run in turn."""
    if size < GRAIN / 4:  # a pass goes over its values several times
        return 0
    threads = _current_team().size
    last_round = count % threads
    if size >= 2 * GRAIN and last_round <= threads / 2:
        # That round would leave half the threads idle. In turn, its built-ins can use them all.
        return count - last_round
    return count
