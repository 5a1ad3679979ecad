"""The Statistics Toolbox's clustering functions."""

from collections.abc import Callable

import numpy as np

from matport.matlab import reductions
from matport.matlab.arrays import Array
from matport.matlab.linalg import mtimes
from matport.matlab.random import recorded

KMEANS_ITERATIONS = 100
"""MATLAB's default `MaxIter`."""


def linkage(distances: Array, method: str) -> Array:
    """`linkage(distances, method)`: rows of [node, node, height], with nodes counted from 1.

    One leaf gives no rows, where MATLAB stops. A distance that is not finite counts as the largest.
    """
    if not len(distances):
        return np.empty((0, 3))
    from scipy.cluster import hierarchy

    Z = hierarchy.linkage(np.where(np.isfinite(distances), distances, 1e300), method)
    return Z[:, :3] + [1, 1, 0]


def cluster(Z: Array, maxclust: int) -> Array:
    """`cluster(Z, 'maxclust', k)`: exactly k groups, each named by its node in the tree.

    scipy's `fcluster` refuses the slightly negative heights of near-duplicate components.
    """
    leaves = len(Z) + 1
    group = list(range(2 * leaves))  # at first each node, counted from 1, is its own group
    # Merge m makes node leaves + m. From the last merge that is kept down to the first, a node
    # hands its group to its two children.
    for merge in range(leaves - maxclust, 0, -1):
        left, right, _ = Z[merge - 1].tolist()
        group[int(left)] = group[int(right)] = group[leaves + merge]
    return np.array(group[1 : leaves + 1])


def nearest(C: Array, X: Array) -> Array:
    """`knnsearch(C', X')`: the 1-based column of C that is nearest to each column of X."""
    scores = mtimes(2 * C.T, X)  # the largest 2c'x - c'c belongs to the smallest |x - c|^2
    scores -= reductions.dot(C, C)[:, None]
    return reductions.max(scores)[1]


def kmeans(
    X: Array, K: int, seed: int | None, using: Callable[..., tuple[Array, Array]]
) -> tuple[Array, Array]:
    """`[idx, means] = kmeans(X, K)` on the rows of X. An empty cluster's mean is NaN.

    MATLAB's draws cannot be replayed, so the search is left to `using`, which is `kmeanspp`.
    """
    if answer := recorded.get():
        return answer("kmeans", X, K)
    # kmeanspp computes |x - c|^2 from x'c and c'c, which loses its digits far from the origin.
    centred = np.ascontiguousarray((X - X.mean(axis=0)).T)
    idx, _ = using(centred, K, seed=seed, max_iter=KMEANS_ITERATIONS)
    return idx, cluster_means(X, idx, K)


def cluster_means(X: Array, idx: Array, K: int) -> Array:
    """K x d: the mean of the rows of X in each cluster. `idx` has each row's cluster, from 1."""
    sums = np.column_stack([np.bincount(idx - 1, column, K) for column in X.T])
    return sums / np.bincount(idx - 1, minlength=K)[:, None]
