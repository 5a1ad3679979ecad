"""Let a statement reuse the memory of the one before, as it does in MATLAB."""

import ctypes
import sys
from functools import cache


@cache
def keep_freed_arrays() -> None:
    """Stop glibc from handing each large temporary back to the system and faulting it in again.

    It does so until it has seen a larger block freed, up to 32 MiB: see M_MMAP_THRESHOLD in
    mallopt(3). This block is never touched, and does no more than any freed array of its size.
    """
    if sys.platform == "linux":
        libc = ctypes.CDLL(None)
        libc.malloc.restype = ctypes.c_void_p
        libc.free(ctypes.c_void_p(libc.malloc(ctypes.c_size_t(33_000_000))))
