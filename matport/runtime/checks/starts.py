"""The arguments of `initialization` and `kmeanspp`, and the start clusters that EM cannot use."""

import math
import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from matport.runtime import arguments as arg
from matport.runtime.calls import outermost
from matport.runtime.errors import Failure, MatportError
from matport.runtime.memory import require_kmeans_memory, require_memory
from matport.runtime.structs import Floats, Ints, StructLike


class InitConf(NamedTuple):
    """The fields of `conf` that Initialization reads."""

    Initialization: str
    FLAG: str


def _word(value: Any, name: str, *options: str, failure: Failure | None = None) -> str:
    """One of the options, letter for letter: to the original, 'smm' is not 'SMM'."""
    option = arg.choice(value, name, *options, failure=failure)
    if "".join(np.ravel(value)) != option:
        raise MatportError(f"{name} must be spelled {option!r}, with these capitals", failure)
    return option


def check_initialization(
    X: ArrayLike, K: int, conf: StructLike, seed: int | None
) -> tuple[Floats, int, InitConf, int | None]:
    """X as d x N with at least two points, K from 1 to N, the two settings and the seed."""
    X = arg.points(X, "X")
    d, N = X.shape
    K = arg.cluster_count(K, "K", N)
    if N < 2:
        raise MatportError(f"X must be d x N with at least 2 points, but is {d}x{N}")
    require_memory(2 * d * N + K * d * d, f"{K:,} covariances in {d:,} dimensions (X is d x N)")
    largest = max(-X.min(), X.max())
    if 2 * largest > math.sqrt(sys.float_info.max / N):  # N squared differences are added up
        raise MatportError(f"X reaches {largest:g}, so its covariance overflows; rescale it")

    settings = arg.struct(conf, "conf", "Initialization", "FLAG")
    method = _word(
        settings["Initialization"],
        "conf.Initialization",
        "KMeans",
        "Random",
        failure=Failure.UNKNOWN_METHOD,
    )
    if method == "KMeans":
        require_kmeans_memory(d, N, K)
    flag = _word(settings["FLAG"], "conf.FLAG", "SMM", "GMM")
    return X, K, InitConf(method, flag), arg.random_seed(seed)


def require_kmeans_clusters(idx: Ints, K: int, d: int) -> None:
    """Raise if one of Initialization's K clusters is empty, or the first has a single point.

    The `cov` of a single point is one number. MATLAB spreads it over a later page of `covs`, but
    as the first page it makes `covs` 1 x 1, and the next cluster's covariance does not fit.
    """
    sizes = np.bincount(idx - 1, minlength=K)
    if not sizes.all():
        raise MatportError(
            f"X has fewer than K = {K} distinct points; use a smaller K", Failure.TOO_FEW_POINTS
        )
    if sizes[0] == 1 and d > 1:
        raise MatportError(
            "k-means left one point in cluster 1; use another seed or a smaller K",
            Failure.LONE_FIRST_CLUSTER,
        )


@outermost
def check_kmeanspp(
    X: ArrayLike, k: int, seed: int | None, max_iter: int | None
) -> tuple[Floats, int, int | None, int | None]:
    """X as d x N, and the others as whole numbers."""
    X = arg.points(X, "X")
    k = arg.whole(k, "k")
    require_kmeans_memory(len(X), X.shape[1], k)
    if max_iter is not None:
        max_iter = arg.whole(max_iter, "max_iter")
    return X, k, arg.random_seed(seed), max_iter


def check_start_labels(clust: ArrayLike, k: int, N: int) -> Ints:
    """`bd_vmfmm`'s N labels. As in the original, a point labelled 0 starts in no cluster."""
    labels = arg.vector(clust, "clust", N)
    # Labels from 0 to k - 1 are Python's habit, and are refused as such below.
    if k in labels:
        labels = np.where(labels < 1, k + 1, labels)  # no cluster has that number either
    return arg.cluster_numbers(labels, "clust", N)


def require_start_clusters(clust: Ints, k: int) -> None:
    """Raise if one of `bd_vmfmm`'s k start clusters is empty, or the first has a single point.

    The original returns NaN on an empty cluster, and stops on the single point.
    """
    counts = np.bincount(clust[clust <= k] - 1, minlength=k)
    if not counts.all():
        raise MatportError(
            f"start cluster {counts.argmin() + 1} of {k} is empty: either clust leaves it out or "
            "there are fewer than k distinct directions; use a smaller k",
            Failure.EMPTY_START_CLUSTER,
        )
    if counts[0] == 1:
        raise MatportError(
            "start cluster 1 has a single point, on which the original stops; renumber clust, or "
            "use another seed or a smaller k",
            Failure.LONE_FIRST_CLUSTER,
        )
