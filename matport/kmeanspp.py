"""k-means from a k-means++ start: a port of MBHC-FMM/kmeanspp.m, by Laurent Sorber.

Omitted:
    m:18,20  empty values that let the original's loop begin
"""

import numpy as np
from numpy.typing import ArrayLike

from matport.runtime import matlab
from matport.runtime.blocks import Blocks
from matport.runtime.checks_mbhc import check_kmeanspp
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats, Ints

MAX_STARTS = 100
ENDLESS = (
    "k-means cannot tell {k} clusters apart, and the original would loop for ever: the points are "
    "near-duplicates or lie far from the origin; use a smaller k, or centre the data"
)


def kmeanspp(X: ArrayLike, k: int, *, seed: int | None = None) -> tuple[Ints, Floats]:  # m:1
    """The 1-based label `L` of each column of X (d x N), and the centres `C` (d x k)."""
    X, k, seed = check_kmeanspp(X, k, seed)
    rand = matlab.rng(seed).random_sample
    d, N = X.shape
    L1 = np.zeros(N, dtype=np.int64)  # m:19

    with Blocks(N, max(d, k // 2)) as blocks:
        for _ in range(MAX_STARTS):  # m:22
            C = np.empty((d, k))
            C[:, 0] = X[:, matlab.round(rand() * (N - 1))]  # m:25
            L = np.ones(N, dtype=np.int64)  # m:26
            for i in range(1, k):  # m:27
                D = X - C.take(L - 1, axis=1)  # m:28
                # Points are drawn in proportion to distance; textbook k-means++ uses its square.
                D = np.cumsum(np.sqrt(np.einsum("dn,dn->n", D, D)))  # m:29
                if D[-1] == 0:  # m:30
                    C[:, i:] = X[:, :1]  # m:30
                    return L, C  # m:30
                C[:, i] = X[:, np.argmax(rand() < D / D[-1])]  # m:31
                L = nearest(X, C[:, : i + 1], blocks)  # m:32

            seen = set()
            while (L != L1).any():  # m:36
                if C.tobytes() in seen:
                    raise MatportError(ENDLESS.format(k=k))
                seen.add(C.tobytes())
                L1 = L  # m:37
                # An empty cluster's centre is 0/0. It wins no point, so the search starts again.
                sums, counts = blocks.sum(cluster_sums, X, L, k)  # m:38
                C = sums / counts  # m:38
                L = nearest(X, C, blocks)  # m:39

            if np.count_nonzero(np.bincount(L)) == k:  # m:22
                return L, C
    raise MatportError(ENDLESS.format(k=k))


def nearest(X: Floats, C: Floats, blocks: Blocks) -> Ints:
    """Each point's nearest centre: the largest 2c'x - c'c has the smallest |x - c|^2."""
    L = np.empty(X.shape[1], dtype=np.int64)
    twoC, CC = 2 * C.T, (C * C).sum(axis=0)[:, None]  # m:32,39

    def closest(n: slice) -> tuple[Ints]:
        score = twoC @ X[:, n]  # m:32,39
        score -= CC  # m:32,39
        return (matlab.argmax(score),)  # m:32,39

    blocks.fill(closest, L)
    return L


def cluster_sums(n: slice, X: Floats, L: Ints, k: int) -> tuple[Floats, Floats]:
    """The sum (d x k) and the number of a block's points in each of the clusters 1 to k."""
    sums = np.array([np.bincount(L[n], row[n], k + 1)[1 : k + 1] for row in X], float)  # m:38
    return sums, np.bincount(L[n], minlength=k + 1)[1 : k + 1].astype(float)  # m:38
