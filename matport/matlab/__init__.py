"""MATLAB's built-ins, where numpy's have another meaning or use one core, and `parfor`.

Dimensions and the indices that come back are 1-based, as in MATLAB. Vectors are 1-D, and new
matrices are column-major. On large arrays the work is shared among the threads of a `session`.
"""

from typing import TYPE_CHECKING, Any

from matport.matlab.arrays import colon, columns, empty, find, grow, length, unique, zeros
from matport.matlab.clustering import cluster, cluster_means, kmeans, linkage, nearest
from matport.matlab.elementwise import bsxfun, exp, log, log2, sqrt
from matport.matlab.images import accumulate, at, conv2, without_repeats
from matport.matlab.linalg import chol, cov, eig, mldivide, mrdivide, mtimes, page_times, polyfit
from matport.matlab.random import randperm, recorded_draws, rng
from matport.matlab.reductions import dot, max, max_value, min, sum
from matport.matlab.scalars import divide, eps, fzero, realmin, round
from matport.matlab.sorting import median, sort_index
from matport.parallel.threads import parfor, session

__all__ = [
    "colon", "columns", "empty", "find", "grow", "length", "unique", "zeros",
    "cluster", "cluster_means", "kmeans", "linkage", "nearest",
    "bsxfun", "exp", "log", "log2", "sqrt",
    "accumulate", "at", "conv2", "without_repeats",
    "chol", "cov", "eig", "mldivide", "mrdivide", "mtimes", "page_times", "polyfit",
    "randperm", "recorded_draws", "rng",
    "dot", "max", "max_value", "min", "sum",
    "divide", "eps", "fzero", "realmin", "round",
    "median", "sort_index",
    "parfor", "session",
    "gammaln", "psi",
]  # fmt: skip

if TYPE_CHECKING:
    from scipy.special import gammaln, psi
else:

    def __getattr__(name: str) -> Any:
        """scipy takes longer to import than numpy does, so it waits for its first use."""
        if name not in ("gammaln", "psi"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        import scipy.special

        return globals().setdefault(name, getattr(scipy.special, name))
