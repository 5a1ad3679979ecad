"""The threads under `parfor` and the built-ins.

Where a cut could change the rounding, it depends only on the sizes of the arrays. So the number of
threads changes no bit of a result.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import Context, ContextVar, copy_context
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

import numpy as np

from matport.parallel import blas
from matport.parallel.heap import keep_freed_arrays

MAX_THREADS = 8
"""More would only queue for the interpreter lock."""
GRAIN = 2**16
"""The fewest values for which a plain pass over them repays the waking of a thread."""


class _Team:
    """Helper threads, started on first use."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._helpers: list[Thread] = []
        self._jobs: SimpleQueue[tuple[Context, Callable[[], None], Any] | None] = SimpleQueue()

    def _serve(self) -> None:
        blas.limit_this_thread()
        while job := self._jobs.get():
            context, work, claim = job
            if claim.acquire(blocking=False):
                context.run(work)
                claim.release()
            del job, context, work  # they hold the job's arrays

    def run(self, work: Callable[[int], object], count: int) -> None:
        """The caller works too, so it sees Ctrl-C soon, and waits for no helper that slept."""
        todo, job = iter(range(count)), [work]
        failures: dict[int, BaseException] = {}

        def drain() -> None:
            while not failures and (i := next(todo, -1)) >= 0:
                try:
                    job[0](i)
                except BaseException as failure:
                    failures[i] = failure

        claims = [Lock() for _ in range(min(self.size, count) - 1)]
        while len(self._helpers) < len(claims):
            helper = Thread(target=self._serve, name="matport", daemon=True)
            helper.start()
            self._helpers.append(helper)
        token = _team.set(_ALONE)
        try:
            for claim in claims:
                self._jobs.put((copy_context(), drain, claim))
            drain()
        finally:
            _team.reset(token)
            todo = iter(())
            for claim in claims:
                claim.acquire()
            job.clear()  # an entry still in the queue must not keep the work's arrays alive
        if failures:
            raise failures[min(failures)]

    def close(self) -> None:
        for _ in self._helpers:
            self._jobs.put(None)
        for helper in self._helpers:
            helper.join()


_ALONE = _Team(1)
_team: ContextVar[_Team | None] = ContextVar("team", default=None)


@contextmanager
def session() -> Iterator[None]:
    """Compute as MATLAB does: on all the threads that BLAS is allowed, and silent about 0/0.

    A session inside another is part of it.
    """
    if _team.get() is not None:
        yield
        return
    keep_freed_arrays()
    with blas.one_thread() as threads, np.errstate(all="ignore"):
        # numpy copies rows shorter than its buffer before broadcasting, which halves the speed.
        np.setbufsize(256)
        team = _Team(min(threads, MAX_THREADS))
        token = _team.set(team)
        try:
            yield
        finally:
            _team.reset(token)
            team.close()


@contextmanager
def in_turn() -> Iterator[None]:
    """A session in which the calling thread runs every pass and every piece itself, in order."""
    with session():
        token = _team.set(_ALONE)
        try:
            yield
        finally:
            _team.reset(token)


def allowed() -> int:
    """How many threads a session has, or would have."""
    with session():
        return (_team.get() or _ALONE).size


def share(work: Callable[[int], object], count: int) -> None:
    """Run `work(0)` to `work(count - 1)`, in any order. The earliest failure is raised."""
    team = _team.get() or _ALONE
    if team.size > 1 and count > 1:
        team.run(work, count)
    else:
        for i in range(count):
            work(i)


def in_pieces(work: Callable[[slice], object], length: int, cost: int) -> None:
    """Give each thread a slice of `length` items, which take `cost` values in all.

    This is for work whose result cannot depend on where the cuts are.
    """
    _in_slices(work, length, min((_team.get() or _ALONE).size, cost // GRAIN, length // 2) or 1)


def in_fixed_pieces(work: Callable[[slice], object], length: int, cost: int) -> None:
    """The same for work that rounds by its cuts: a power of two of slices, whatever the threads."""
    count = 2 ** max((cost // GRAIN).bit_length() - 1, 0)
    _in_slices(work, length, min(count, MAX_THREADS, length))


def _in_slices(work: Callable[[slice], object], length: int, count: int) -> None:
    share(lambda i: work(slice(length * i // count, length * (i + 1) // count)), count)


def parfor(passes: int | range, size: int) -> Callable[[Callable[[int], None]], None]:
    """`parfor`, as a decorator that runs its function for each k of `range(passes)` or a range.

    `size` is the number of values in the largest array of one pass.
    """

    values = passes if isinstance(passes, range) else range(passes)

    def run(body: Callable[[int], None]) -> None:
        shared = 0
        if 4 * size >= GRAIN:
            shared, threads = len(values), (_team.get() or _ALONE).size
            # Passes that would leave most threads idle run in turn; their built-ins use them all.
            if size >= 2 * GRAIN and 2 * (shared % threads) <= threads:
                shared -= shared % threads
            share(lambda i: body(values[i]), shared)
        for k in values[shared:]:
            body(k)

    return run
