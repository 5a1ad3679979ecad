"""The one rule for how many threads a call uses."""

import os

MAX_THREADS = 8
"""More would only queue for the interpreter lock."""
LIMIT_VARIABLES = ("BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OMP_NUM_THREADS")
"""Where users limit BLIS, Apple's Accelerate, and any numerical library."""


def thread_count(blas_limit: int | None) -> int:
    """The least of MAX_THREADS, the CPUs that the process may run on, and the user's limit.

    The user's limit is that of BLAS. If BLAS does not tell, it is taken from the environment.
    """
    return min(MAX_THREADS, usable_cpus(), blas_limit or _limit_in_environment() or MAX_THREADS)


def usable_cpus() -> int:
    """The CPUs that `taskset`, Slurm or a container's cpuset leaves to this process."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _limit_in_environment() -> int | None:
    """The first of LIMIT_VARIABLES that is set to a positive number."""
    for name in LIMIT_VARIABLES:
        # OpenMP takes a list, such as 4,2, whose first number is for the outermost loops.
        first = os.environ.get(name, "").partition(",")[0].strip()
        if first.isdecimal() and int(first) > 0:
            return int(first)
    return None
