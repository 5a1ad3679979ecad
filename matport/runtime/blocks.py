"""Run N-sized statements over cache-sized blocks of points, on several threads.

The blocks depend only on the problem's shape and their sums are added in order, so no result
depends on the number of threads. BLAS is held to one thread meanwhile: its own pool is slower on
blocks this small, and collapses on a busy machine.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from concurrent.futures import Executor

TILE = 2**18
"""Values in one working array."""
SMALL_TILE = 2**16
"""The same, where memory is short. Threads gain nothing on less."""
WORKING_ARRAYS = 6
"""How many tiles a thread holds at once in EM."""
MIN_POINTS = 512
"""Below this, a block's matrix products stop being efficient."""
MAX_THREADS = 8
"""More would only queue for the interpreter lock."""

# glibc hands freed memory back to the system, and faults it in again for the next block, until it
# has seen one large array freed (mallopt(3), M_MMAP_THRESHOLD). This one is never touched.
np.empty(4_000_000)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


class _SerialBlas:
    """BLAS's thread count is global: the first call in lowers it and the last out restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._settings: list[int] = []

    @contextmanager
    def hold(self) -> Iterator[int]:
        """Yield the number of threads that the user allows BLAS."""
        with self._lock:
            if not self._users:
                self._settings = [library.num_threads for library in _blas()]
            self._users += 1
        try:
            for library in _blas():
                library.set_num_threads(1)
            yield min(self._settings, default=os.cpu_count() or 1)
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    for library, threads in zip(_blas(), self._settings, strict=True):
                        library.set_num_threads(threads)


_serial_blas = _SerialBlas()


def _configure_numpy() -> None:
    np.seterr(all="ignore")
    # numpy copies rows shorter than its buffer before broadcasting, which halves the speed.
    np.setbufsize(256)


def _split(count: int, parts: int) -> list[slice]:
    return [slice(count * i // parts, count * (i + 1) // parts) for i in range(parts)]


def columns(X: NDArray[Any], n: slice) -> NDArray[np.float64]:
    """One block of X in float64 with contiguous rows, so that X itself is never copied."""
    return np.ascontiguousarray(X[:, n], dtype=np.float64)


def component_groups(K: int, X: NDArray[Any]) -> list[slice]:
    """`for k = 1:K`, taking as many components at once as have their copies of X in one tile."""
    step = max(1, K // len(X), SMALL_TILE // X.size)
    return [slice(k, k + step) for k in range(0, K, step)]


class Blocks:
    """The blocks of N points whose working arrays have up to `rows` rows. A context manager.

    `spare` limits the working arrays of all threads together to that many values per point.
    Inside, numpy does not warn about overflow or 0/0, as MATLAB does not.
    """

    def __init__(self, N: int, rows: int, spare: float = 1e9) -> None:
        tiles = int(spare * N) // WORKING_ARRAYS
        points = max(MIN_POINTS, min(TILE, max(SMALL_TILE, tiles // 2)) // rows)
        count = -(-N // points)
        self._blocks = _split(N, count + count % 2 if count > 1 else 1)
        self._most_threads = min(MAX_THREADS, len(self._blocks), max(2, tiles // (points * rows)))
        self._helpers = 0
        self._pool: Executor | None = None

    def __enter__(self) -> "Blocks":
        with ExitStack() as stack:
            stack.enter_context(np.errstate())  # restores numpy's settings, the buffer's included
            _configure_numpy()
            self._helpers = min(stack.enter_context(_serial_blas.hold()), self._most_threads) - 1
            if self._helpers:
                from concurrent.futures import ThreadPoolExecutor

                pool = ThreadPoolExecutor(self._helpers, "matport", _configure_numpy)
                self._pool = stack.enter_context(pool)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def sum(self, statements: Callable[..., tuple[Any, ...]], *args: Any) -> list[Any]:
        """Add up, item by item, what `statements(n, *args)` returns for each block `n`."""
        if len(self._blocks) == 1:
            return list(statements(self._blocks[0], *args))
        totals: list[Any] = []
        waiting: dict[int, tuple[Any, ...]] = {}
        added = 0
        lock = threading.Lock()

        def run(index: int) -> None:
            nonlocal added
            result = statements(self._blocks[index], *args)
            with lock:
                waiting[index] = result
                while added in waiting:
                    if added:
                        for i, item in enumerate(waiting.pop(added)):
                            totals[i] += item
                    else:
                        totals.extend(waiting.pop(added))
                    added += 1

        self._each(run)
        return totals

    def fill(self, statements: Callable[[slice], tuple[Any, ...]], *outputs: NDArray[Any]) -> None:
        """Store the leading items of `statements(n)` in the outputs, whose last axis is points."""

        def run(index: int) -> None:
            n = self._blocks[index]
            for output, item in zip(outputs, statements(n), strict=False):
                output[..., n] = item

        self._each(run)

    def _each(self, run: Callable[[int], None]) -> None:
        """Share the blocks out. The calling thread works too, so it sees Ctrl-C within a block."""
        todo = deque(range(len(self._blocks)))

        def work() -> None:
            try:
                while True:
                    try:
                        index = todo.popleft()
                    except IndexError:
                        return
                    run(index)
            finally:
                todo.clear()

        helpers = [self._pool.submit(work) for _ in range(self._helpers) if self._pool]
        work()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
