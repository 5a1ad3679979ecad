"""k-means from a k-means++ start: a port of MBHC-FMM/kmeanspp.m, by Laurent Sorber.

The loop index i counts from 0.
"""

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.runtime.calls import port
from matport.runtime.checks.starts import check_kmeanspp
from matport.runtime.endless import LoopGuard
from matport.runtime.structs import Floats, Ints


@port
def kmeanspp(  # m:1
    X: ArrayLike, k: int, *, seed: int | None = None, max_iter: int | None = None
) -> tuple[Ints, Floats]:
    """Cluster N points in d dimensions.

    Args:
        X: d x N, one point in each column.
        k: the number of clusters.
        seed: as in `rng(seed)`.
        max_iter: a limit on the k-means steps. The original has none.

    Returns:
        `L` (N), each point's cluster from 1, and `C` (d x k), the centres. If X has fewer than k
        distinct points, `L` has fewer clusters and `C` ends with copies of the first point.
    """
    X, k, seed, max_iter = check_kmeanspp(X, k, seed, max_iter)
    rand = matlab.rng(seed).random_sample
    guard = LoopGuard(k, max_iter)  # raises where the original would loop for ever
    L = np.empty(0, np.int64)  # m:18
    L1 = np.array(0)  # m:19
    C = np.empty((0, 0))  # m:20

    # The search starts again whenever it has lost a cluster.
    while len(matlab.unique(L)) != k:  # m:22
        guard.start()
        C = X[:, [matlab.round(rand() * (X.shape[1] - 1))]]  # m:25
        L = np.ones(X.shape[1], np.int64)  # m:26
        for i in range(1, k):  # m:27
            D = X - C.take(L - 1, axis=1)  # m:28
            # A centre is drawn in proportion to distance; textbook k-means++ uses its square.
            D = np.cumsum(matlab.sqrt(matlab.dot(D, D)))  # m:29
            if D[-1] == 0:  # m:30
                C = np.column_stack([C, X[:, [0] * (k - i)]])  # m:30
                return L, C  # m:30
            C = np.column_stack([C, X[:, matlab.find(rand() < D / D[-1])[0] - 1]])  # m:31
            # The largest 2c'x - c'c belongs to the smallest |x - c|^2.
            _, L = matlab.max(  # m:32
                matlab.bsxfun(np.subtract, 2 * matlab.mtimes(C.T, X), matlab.dot(C, C)[:, None])
            )

        # The guard says no after `max_iter` steps, and raises if the centres go round in a cycle.
        while (L != L1).any() and guard.allows_step(C):  # m:36
            L1 = L  # m:37

            # An empty cluster's centre is 0/0, which wins no point. parfor runs its body here and
            # now, on threads.
            @matlab.parfor(k, size=len(L))  # m:38
            def _(i: int) -> None:
                l = L == i + 1  # noqa: E741  # m:38
                C[:, i] = X.compress(l, axis=1).sum(axis=1) / np.count_nonzero(l)  # m:38

            _, L = matlab.max(  # m:39
                matlab.bsxfun(np.subtract, 2 * matlab.mtimes(C.T, X), matlab.dot(C, C)[:, None])
            )
    return L, C
