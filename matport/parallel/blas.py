"""Hold BLAS to one thread during a call, and give it back as it was.

BLAS's own threads change the last bits of a result, and slow down badly on a busy machine.
OpenBLAS has one limit for the whole process, which overlapping calls must share. MKL, BLIS and
OpenBLAS built on OpenMP have one limit for each thread.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

Library = Any
"""One of threadpoolctl's controllers."""
Limits = dict[Library, int]


class Libraries(NamedTuple):
    process_wide: list[Library]
    per_thread: list[Library]


@cache
def libraries() -> Libraries:
    """The BLAS libraries that threadpoolctl can see.

    FlexiBLAS is passed over. It only forwards to one of the others, which is seen by itself.
    """
    import scipy.linalg  # noqa: F401  (it may load a second BLAS)
    from threadpoolctl import ThreadpoolController

    found = Libraries([], [])
    for library in ThreadpoolController().lib_controllers:
        if library.internal_api == "openblas" and library.threading_layer != "openmp":
            found.process_wide.append(library)
        elif library.internal_api in ("openblas", "mkl", "blis"):
            found.per_thread.append(library)
    return found


def _set_limit(library: Library, threads: int) -> Any:
    # threadpoolctl's public setter gives OpenBLAS to the first thread that calls it and ignores all
    # others. That claim is left to the user's own `threadpool_limits`.
    return getattr(library, "_real_set_num_threads", library.set_num_threads)(threads)


class _ProcessLimits:
    """The first of any overlapping calls lowers these limits, and the last one restores them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._calls = 0
        self._before: Limits = {}

    @contextmanager
    def lowered(self) -> Iterator[Limits]:
        """Yield each library's limit as the user had it."""
        shared = libraries().process_wide
        with self._lock:
            self._calls += 1
        try:
            with self._lock:
                for library in shared:
                    if (threads := library.num_threads) > 1:
                        self._before[library] = threads
                        _set_limit(library, 1)
                limits = {library: self._before.get(library, 1) for library in shared}
            yield limits
        finally:
            with self._lock:
                self._calls -= 1
                while self._before and not self._calls:
                    library, threads = self._before.popitem()
                    if library.num_threads == 1:  # otherwise the user has set a newer limit
                        _set_limit(library, threads)


_process_limits = _ProcessLimits()


def lower_this_thread() -> Limits:
    """Lower the limits that belong to the calling thread. Returns the values that restore them."""
    restoring = {}
    for library in libraries().per_thread:
        threads = library.num_threads
        answer = _set_limit(library, 1)
        # MKL answers with the thread's own setting. That is often 0, for "use the global one".
        restoring[library] = answer if library.internal_api == "mkl" else threads
    return restoring


@contextmanager
def one_thread() -> Iterator[int | None]:
    """Yield the number of threads that the user allows BLAS, or None if BLAS does not tell."""
    limits = {library: library.num_threads for library in libraries().per_thread}
    restoring = lower_this_thread()
    try:
        with _process_limits.lowered() as shared:
            # BLIS starts with one thread, so its limit of 1 says nothing about the user's wishes.
            chosen = [
                threads
                for library, threads in (limits | shared).items()
                if threads > 1 or library.internal_api != "blis"
            ]
            yield min(chosen, default=None)
    finally:
        for library, threads in restoring.items():
            _set_limit(library, threads)
