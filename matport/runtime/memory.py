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
    """Bytes of physical memory, or the job's or process's limit if lower. Windows: inf."""
    if sys.platform == "win32":
        return math.inf
    import resource

    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    limits += cgroup_limits(Path("/"))
    return min(limit for limit in limits if limit > 0)


def cgroup_limits(root: Path) -> list[int]:
    """The limits on this process's control group and on all above it, in cgroup v1 or v2."""
    limits = []
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controllers and "memory" not in controllers.split(","):
                continue
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            own = Path(path.lstrip("/"))
            for group in own, *own.parents:
                with suppress(OSError, ValueError):  # out of a container's sight, or "max"
                    file = root / "sys/fs/cgroup" / controllers / group / name
                    limits.append(int(file.read_text()))
    return limits


def require_memory(doubles: int, job: str, remedy: str = "use fewer points or components") -> None:
    """Raise unless `doubles` float64 values fit in memory."""
    if 8 * doubles > memory_limit():
        raise MatportError(
            f"{job} would need {8 * doubles / 1e9:,.1f} GB of memory and "
            f"{memory_limit() / 1e9:,.1f} GB is all there is; {remedy}"
        )


def require_kmeans_memory(d: int, N: int, k: int) -> None:
    """`kmeanspp` holds three copies of X, and two k x N arrays of distances."""
    require_memory((3 * d + 2 * k + 4) * N + d * k, f"k-means with {k:,} centres on {N:,} points")
