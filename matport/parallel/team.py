"""Run numbered passes on a pool of threads, with the calling thread as one of them."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from threading import Lock

from matport.parallel import blas


class _Passes:
    """The passes of one loop. Each thread takes the next one until none is left."""

    def __init__(self, work: Callable[[int], object], count: int) -> None:
        self._work = work
        self._waiting = iter(range(count))
        self._lock = Lock()
        self.failures: dict[int, BaseException] = {}

    def run(self) -> None:
        while True:
            with self._lock:
                i, work = next(self._waiting, None), self._work
            if i is None:
                return
            try:
                work(i)
            except BaseException as failure:
                self.failures[i] = failure
                self.stop()

    def stop(self) -> None:
        """Start no more passes, and let go of the arrays that the work refers to."""
        with self._lock:
            self._waiting, self._work = iter(()), lambda i: None


class Team:
    """The calling thread and `size - 1` helpers, which are started on first use."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._pool: ThreadPoolExecutor | None = None

    def run(self, work: Callable[[int], object], count: int) -> None:
        """Run `work(0)` to `work(count - 1)`, in any order. The earliest failure is raised.

        The caller works too, so it sees Ctrl-C soon, and never waits for a helper to wake up.
        """
        if self._pool is None:
            self._pool = ThreadPoolExecutor(self.size - 1, "matport", blas.lower_this_thread)
        passes = _Passes(work, count)
        helpers: list[Future[None]] = []
        try:
            with suppress(RuntimeError):  # Python is exiting, so the caller must work alone
                for _ in range(min(self.size, count) - 1):
                    helpers.append(self._pool.submit(copy_context().run, passes.run))
            passes.run()
        finally:
            passes.stop()
            for helper in helpers:
                if not helper.cancel():
                    helper.exception()  # waits for the pass that it has begun
        if passes.failures:
            raise passes.failures[min(passes.failures)]

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown()
