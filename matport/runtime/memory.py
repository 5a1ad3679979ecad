"""Refuse a job whose arrays cannot fit, before any of them is allocated."""

import math
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from matport.runtime.errors import MatportError


@cache
def memory_limit() -> float:
    """Bytes of physical memory, or the container's or process's limit if lower. Windows: inf."""
    if sys.platform == "win32":
        return math.inf
    import resource

    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    with suppress(OSError, ValueError):  # no container, or one whose limit is "max"
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limit for limit in limits if limit > 0)


def require_memory(doubles: int, job: str) -> None:
    """Raise unless `doubles` float64 values fit in memory."""
    if 8 * doubles > memory_limit():
        raise MatportError(
            f"{job} would need {8 * doubles / 1e9:,.1f} GB of memory and "
            f"{memory_limit() / 1e9:,.1f} GB is all there is; use fewer points or components"
        )
