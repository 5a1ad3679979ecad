"""The sample of the standard data on which starts are compared."""

from dataclasses import dataclass

import numpy as np

from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats, Ints

SAMPLE = 1500
"""Enough points to tell starts apart, unless the mixture has many parameters."""
FAR = 5
"""A value this many standard units from all others of its column may be a code for "missing"."""


@dataclass(frozen=True)
class Sample:
    """Points in standard units, and how many of the data each one stands for."""

    Z: Floats
    weights: Floats
    tied: bool
    """Whether the data have tied values, which here have been spread out or left out."""
    far_groups: list[Floats]
    """The fill values and tiny, far groups that were left out, largest first."""


def draw_sample(Z: Floats, k: int, rng: np.random.Generator) -> Sample:
    """A sample without fill values and without ties, in which a small, far group still shows."""
    fills = fill_values(Z)
    groups = _groups(Z, fills)
    Z = Z.compress(fills == 0, axis=1)
    d, N = Z.shape
    size, weights = max(SAMPLE, 20 * k * d), np.ones(N)
    if size < N:
        outer = size // 20
        order = np.argpartition(np.einsum("dn,dn->n", Z, Z), N - outer)
        inner = rng.choice(np.sort(order[:-outer]), size - outer, replace=False)
        Z = Z.take(np.concatenate([inner, np.sort(order[-outer:])]), axis=1)
        weights = np.repeat([(N - outer) / (size - outer), 1], [size - outer, outer])
    knots = _knots(Z)
    groups += _groups(Z, knots)
    kept = _without_pile_ups(Z)
    kept = kept[knots[kept] == 0]
    Z, weights = Z.take(kept, axis=1), weights[kept]
    _require_independent(Z)
    widths = np.array([_tie_widths(column) for column in Z])
    spread = Z + widths * rng.uniform(-0.5, 0.5, Z.shape)
    return Sample(spread, weights, bool(widths.any() or groups), sorted(groups, key=np.size)[::-1])


def _groups(Z: Floats, numbers: Ints) -> list[Floats]:
    """The points that share each number but 0, if they are more than one."""
    return [Z[:, numbers == n] for n in np.flatnonzero(np.bincount(numbers) > 1) if n]


def _knots(Z: Floats) -> Ints:
    """A number for each far group whose points are too few for a covariance of their own, or 0."""
    from scipy.spatial import KDTree

    d, N = Z.shape
    knots, most = np.zeros(N, np.int64), min(2 * d + 5, N // 10)
    remote = np.flatnonzero(np.linalg.norm(Z, axis=0) > FAR / 2)
    if most > 1:
        distances, neighbours = KDTree(Z.T).query(Z.T[remote], most + 1)
        gaps = distances[:, 2:] > np.maximum(2.5 * distances[:, 1:-1], FAR)
        for point, size in zip(*np.nonzero(gaps), strict=True):
            knots[neighbours[point, : size + 2]] = point + 1
    return knots


def _without_pile_ups(Z: Floats) -> Ints:
    """The points' positions, where no point has more than five times the usual number of copies."""
    order = np.lexsort(Z)
    starts = np.flatnonzero(np.r_[True, np.diff(Z[:, order]).any(axis=0)])
    copies = np.diff(starts, append=len(order))
    rank = np.arange(len(order)) - np.repeat(starts, copies)
    return np.sort(order[rank < 5 * np.median(np.repeat(copies, copies))])


def _require_independent(Z: Floats) -> None:
    """Each point counts alike, so that no outlier can make the rest look flat."""
    Z = Z - Z[:, np.einsum("dn,dn->n", Z, Z).argmin(), None]
    Z = Z / np.maximum(np.abs(Z).max(axis=0), 1)
    variances, axes = np.linalg.eigh(Z @ Z.T)
    if len(Z) > 1 and variances[0] < 1e-14 * variances[-1]:
        involved = np.flatnonzero(np.abs(axes[:, 0]) > 1e-3) + 1
        raise MatportError(
            f"column {involved[-1]} of the data is "
            + (
                f"a linear function of {', '.join(map(str, involved[:-1]))}"
                if involved[1:].size
                else "constant but for a fill value"
            )
            + ", so no covariance is positive definite; leave it out"
        )


def fill_values(Z: Floats) -> Ints:
    """A number for each column's lowest or highest value that is far from the rest, or else 0."""
    fills = np.zeros(Z.shape[1], np.int64)
    for number, values in enumerate((sign * column for column in Z for sign in (1, -1)), 1):
        top = values == values.max()
        if values.max() - values.max(where=~top, initial=-np.inf) > FAR:
            fills[top] = number
    return fills * (np.count_nonzero(fills) < len(fills) / 2)


def _tie_widths(values: Floats) -> Floats:
    """How widely to spread each tied value, so that no component can gain by shrinking onto it.

    It is the distance to the nearer side on which half as many other points lie, and at most one
    standard unit. For rounded data that is about the rounding step.
    """
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    ordered, ends = np.sort(values), np.cumsum(counts)
    own, reach = ordered[ends - 1], (counts + 1) // 2
    below = own - ordered[np.maximum(ends - counts - reach, 0)]
    above = ordered[np.minimum(ends - 1 + reach, len(values) - 1)] - own
    nearer = np.where(below * above > 0, np.minimum(below, above), below + above)
    return np.where(counts > 1, np.minimum(nearer, 1), 0)[which]
