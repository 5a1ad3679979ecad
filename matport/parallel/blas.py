"""Hold BLAS to one thread, and give it back as it was.

BLAS's own threads change the last bits of a result, and collapse on a busy machine. OpenBLAS has
one limit for the whole process, which overlapping calls must share. MKL, and OpenBLAS built on
OpenMP, have one for each thread.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_holders = 0
_allowed: dict[Any, int] = {}
"""What each process-wide limit was before it was lowered."""


@cache
def _libraries() -> tuple[list[Any], list[Any]]:
    """Those with a process-wide limit, and those with one for each thread."""
    import scipy.linalg  # noqa: F401  (it loads a second BLAS)
    from threadpoolctl import ThreadpoolController

    found = ThreadpoolController().select(user_api="blas").lib_controllers
    own = [
        library
        for library in found
        if library.internal_api == "mkl"
        or (library.internal_api == "openblas" and library.threading_layer == "openmp")
    ]
    return [library for library in found if library not in own], own


def _set(library: Any, threads: int) -> None:
    # threadpoolctl's public setter gives OpenBLAS to the first thread that calls it and ignores all
    # others. That claim is left to the user's own `threadpool_limits`.
    getattr(library, "_real_set_num_threads", library.set_num_threads)(threads)


def limit_this_thread() -> dict[Any, int]:
    """Lower the limits that belong to the calling thread, and return what they were."""
    before = {library: library.num_threads for library in _libraries()[1]}
    for library in before:
        _set(library, 1)
    return before


@contextmanager
def one_thread() -> Iterator[int]:
    """Yield the number of threads that the user allows BLAS."""
    global _holders
    shared, own = _libraries()[0], {}
    with _lock:
        _holders += 1
    try:
        with _lock:
            for library in shared:
                if (threads := library.num_threads) > 1:
                    _allowed[library] = threads
                    _set(library, 1)
            allowed = [_allowed.get(library, 1) for library in shared]
        own = limit_this_thread()
        yield min([*allowed, *own.values()], default=os.cpu_count() or 1)
    finally:
        for library, threads in own.items():
            _set(library, threads)
        with _lock:
            _holders -= 1
            while _allowed and not _holders:
                library, threads = _allowed.popitem()
                if library.num_threads == 1:  # otherwise the user has set a newer limit
                    _set(library, threads)
