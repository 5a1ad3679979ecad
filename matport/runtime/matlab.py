"""MATLAB's built-ins, only where numpy's or scipy's meaning differs.

The ports keep one column per point, so `max` and `min` here always run down the columns.
"""

import math
from collections.abc import Callable

import numpy as np

from matport.runtime.structs import Bools, Floats, Ints

eps = float(np.finfo(float).eps)
realmin = float(np.finfo(float).tiny)


def argmax(A: Floats) -> Ints:
    """`[~, i] = max(A, [], 1)`: 1-based, the first of equals, NaN skipped, and 1 if all are NaN."""
    return _first(np.fmax.reduce(A, axis=0) == A)


def argmin(A: Floats) -> Ints:
    """`[~, i] = min(A, [], 1)`, by the rules of `argmax`."""
    return _first(np.fmin.reduce(A, axis=0) == A)


def _first(found: Bools) -> Ints:
    # Ranking the rows is several times faster than numpy's argmax down short columns.
    rows = len(found)
    rank = np.arange(rows, 0, -1, dtype=np.min_scalar_type(rows))
    best = (found.view(np.uint8) * rank[:, None]).max(axis=0)
    best[best == 0] = rows
    return np.subtract(rows + 1, best, dtype=np.int64)


def find(mask: Bools) -> tuple[int, ...]:
    """The 1-based numbers of the true entries."""
    return tuple((np.flatnonzero(mask) + 1).tolist())


def round(x: float) -> int:
    """Halves go away from zero; Python's go to the even neighbour."""
    fraction, whole = math.modf(x)
    return int(whole) + int(2 * fraction)


def chol(A: Floats) -> tuple[Floats, Bools]:
    """`[U, p] = chol(A)` for a stack of matrices: only upper triangles are read.

    `p` is true where a matrix is not positive definite, and that `U` is NaN. OpenBLAS factors NaN
    without complaint, so a factor that is not finite fails here too.
    """
    try:
        U = np.linalg.cholesky(A, upper=True).astype(float, copy=False)
    except np.linalg.LinAlgError:
        if len(A) == 1:
            U = np.full(A.shape, np.nan)
        else:
            U = np.concatenate([chol(half)[0] for half in np.array_split(A, 2)])
    return U, ~np.isfinite(U.trace(axis1=1, axis2=2))


def cov(X: Floats) -> Floats:
    """`cov(X')`, always 2-D. MATLAB takes a single point for a sample of its own coordinates."""
    if X.shape[1] == 1:
        X = X.T
    Xo = X - X.mean(axis=1, keepdims=True)
    return Xo @ Xo.T / max(X.shape[1] - 1, 1)


def gammaln(x: Floats) -> Floats:
    """log(gamma(x)) of a few positive numbers, without the cost of importing scipy.special."""
    return np.array([math.lgamma(value) for value in x.tolist()])


def log_minus_psi(x: float) -> float:
    """`log(x) - psi(x)` for x > 0. It tends to 1/(2x), which subtracting the two would lose."""
    shift = 0.0
    if x < 10:
        steps = 10 - int(x)
        shift = math.log(x / (x + steps))
        for _ in range(steps):  # psi(x) = psi(x + 1) - 1/x
            shift += 1 / x
            x += 1
    y = 1 / (x * x)
    series = 1 / 120 - y * (1 / 252 - y * (1 / 240 - y * (1 / 132 - y * (691 / 32760 - y / 12))))
    return shift + 0.5 / x + y * (1 / 12 - y * series)


def fzero(fun: Callable[[float], float], low: float, high: float) -> float:
    """The root between 0 < low < high of a nearly linear function, by secants kept inside them."""
    a, b, fa, fb = low, high, fun(low), fun(high)
    while abs(fb - fa) > 0:
        a, b = b, min(max(b - (b - a) * (fb / (fb - fa)), low), high)
        # Secants converge faster than linearly: after a step this small, only rounding is left.
        if abs(b - a) < 1e-11 * b:
            break
        fa, fb = fb, fun(b)
    return b


def linear_fit(x: Floats, y: Floats) -> Floats:
    """`polyval(polyfit(x, y, 1), x)`."""
    x = x - x.sum() / len(x)
    level = y.sum() / len(y)
    return level + x * (x @ (y - level) / (x @ x))


def linkage(distances: Floats) -> Floats:
    """`linkage(distances, 'average')`: rows of [node, node, height], with nodes counted from 1.

    One leaf gives no rows, where MATLAB stops. A distance that is not finite counts as the largest.
    """
    if not len(distances):
        return np.empty((0, 3))
    from scipy.cluster import hierarchy

    Z = hierarchy.linkage(np.where(np.isfinite(distances), distances, 1e300), "average")
    return Z[:, :3] + [1, 1, 0]


def cluster(Z: Floats, maxclust: int) -> Ints:
    """`cluster(Z, 'maxclust', k)`: exactly k groups, each named by its node in the tree.

    scipy's `fcluster` refuses the slightly negative heights of near-duplicate components.
    """
    leaves = len(Z) + 1
    node = list(range(2 * leaves))
    for merge, (left, right, _) in reversed(list(enumerate(Z[: leaves - maxclust].tolist(), 1))):
        node[int(left)] = node[int(right)] = node[leaves + merge]
    return np.array(node[1 : leaves + 1])


def rng(seed: int | None) -> "np.random.RandomState":
    """The uniform stream of `rng(seed)`, where 0 stands for the Mersenne Twister's own default."""
    return np.random.RandomState(5489 if seed == 0 else seed)


def randperm(n: int, k: int, stream: "np.random.RandomState") -> Ints:
    """k different numbers from 1 to n. MATLAB's own draws are not documented, and differ."""
    chosen: dict[int, None] = {}
    while len(chosen) < k:
        chosen[1 + int(stream.random_sample() * n)] = None
    return np.array(list(chosen))
