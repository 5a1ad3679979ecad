"""Robust starts for EM. No one kind suits all data, so several kinds take turns."""

from collections.abc import Iterator

import numpy as np

from matport import kmeanspp, matlab
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats, Ints, Model
from matport.workflows.ward import ward

TRIM = 0.1
"""The share of the points that a robust estimate leaves out."""
DF = 4.0


def starts(Z: Floats, k: int, count: int, rng: np.random.Generator) -> Iterator[Model]:
    """Up to `count` different models for the standard data Z, each from a partition of it."""
    seen = set()
    reach = _reach(Z)
    core = np.sort(np.argsort(reach, kind="stable")[: len(reach) - int(TRIM * len(reach))])
    views = _views(Z, core, k, rng)
    for turn in range(count):
        lap, kind = divmod(turn, len(views) + 1)
        try:
            if kind < len(views):
                rows, labels = core, (_ward if lap == 1 else _kmeans)(views[kind][:, core], k, rng)
                # Each group's own metric follows long clusters, but can also lose a good partition.
                labels = labels if lap % 3 == 1 else _in_own_metric(Z[:, rows], labels, k)
            elif lap % 2:
                rows = np.arange(Z.shape[1])
                labels = _in_own_metric(Z, _kmeans(Z, k, rng), k)
            else:
                far = min(1 + lap // 2 % 3, k - 1)
                rows, labels = _with_far_groups(
                    Z, reach, core, _kmeans(views[0][:, core], k - far, rng), far
                )
        except MatportError:  # there are fewer than k distinct points in this view
            continue
        _, first, numbered = np.unique(labels, return_index=True, return_inverse=True)
        if len(first) == k and (key := first[numbered].tobytes()) not in seen:
            seen.add(key)
            yield _model(Z[:, rows], labels, k)


def _kmeans(view: Floats, k: int, rng: np.random.Generator) -> Ints:
    return kmeanspp(view, k, seed=int(rng.integers(2**32)), max_iter=8)[0] - 1


def _ward(view: Floats, k: int, rng: np.random.Generator) -> Ints:
    return ward(view.T, k, rng, sample=500)


def _reach(Z: Floats) -> Floats:
    """The distance to each point's fourth neighbour: short in any group, long for an outlier."""
    from scipy.spatial import KDTree

    return KDTree(Z.T).query(Z.T, [min(5, Z.shape[1])])[0][:, 0]


def _with_far_groups(
    Z: Floats, reach: Floats, core: Ints, labels: Ints, count: int
) -> tuple[Ints, Ints]:
    """Add small groups, which k-means passes over, at the farthest points that have neighbours."""
    everyone = np.full(Z.shape[1], -1)
    everyone[core] = labels
    centres = _centres(Z[:, core], labels, labels.max() + 1)
    distance = np.min([np.linalg.norm(Z.T - centre, axis=1) for centre in centres.T], axis=0)
    for _ in range(count):
        seed = np.argmax(distance - 2 * reach)
        to_seed = np.linalg.norm(Z.T - Z[:, seed], axis=1)
        everyone[(to_seed < distance) & (to_seed <= 3 * reach[seed])] = everyone.max() + 1
        distance = np.minimum(distance, to_seed)
    rows = np.flatnonzero(everyone >= 0)
    return rows, everyone[rows]


def _whitening(cov: Floats) -> Floats:
    """W with W cov W' = I."""
    variances, axes = np.linalg.eigh(cov)
    return (axes / np.sqrt(np.maximum(variances, 1e-12 * variances[-1] + matlab.realmin))).T


def _views(Z: Floats, core: Ints, k: int, rng: np.random.Generator) -> list[Floats]:
    """The coordinates in which k-means looks for groups."""
    Z = Z - Z[:, core].mean(axis=1, keepdims=True)
    sphered = _whitening(matlab.cov(Z[:, core].T)) @ Z
    # Groups of like size make the tails light along the axes that part them, whatever the
    # correlations (invariant coordinate selection).
    inner = sphered[:, core]
    _, axes = np.linalg.eigh((inner * matlab.dot(inner, inner)) @ inner.T)
    lightest = axes[:, : max(k - 1, 1)].T @ sphered
    unit = Z / np.maximum(Z[:, core].std(axis=1, keepdims=True), matlab.eps)
    # The same sign, column by column: this is 2 for a Gaussian and 0 for two points.
    blur = np.mean(unit[:, core] ** 4, axis=1) - np.mean(unit[:, core] ** 3, axis=1) ** 2 - 1
    return [
        unit,
        sphered,
        unit / np.maximum(blur, 0.05)[:, None],
        lightest,
        _by_close_pairs(sphered, core, k, rng),
    ]


def _by_close_pairs(view: Floats, core: Ints, k: int, rng: np.random.Generator) -> Floats:
    """The closest pairs of points lie within groups, so they show the groups' own shape.

    This parts groups that stand in a row, which any overall scaling squeezes together.
    """
    few = view[:, rng.permutation(core)[:250]]
    i, j = np.triu_indices(few.shape[1], 1)
    steps, count = few[:, i] - few[:, j], min(max(len(i) // (8 * k), 20 * len(view)), len(i))
    W = np.eye(len(view))
    for _ in range(12):
        scaled = W @ steps
        close = steps[:, np.argpartition(matlab.dot(scaled, scaled), count - 1)[:count]]
        W = _whitening(close @ close.T)
    return W @ view


def _centres(points: Floats, labels: Ints, k: int) -> Floats:
    members = labels == np.arange(k)[:, None]
    return points @ members.T / np.maximum(members.sum(axis=1), 1)


def _in_own_metric(points: Floats, labels: Ints, k: int) -> Ints:
    """Go on with k-means, measuring distance by the spread within the groups themselves."""
    for _ in range(10):
        centres = _centres(points, labels, k)
        residuals = points - centres[:, labels]
        W = _whitening(residuals @ residuals.T)
        before, labels = labels, matlab.nearest(W @ centres, W @ points) - 1
        if (labels == before).all():
            break
    return labels


def _model(points: Floats, labels: Ints, k: int) -> Model:
    """Medians, and each group's covariance without its far points, shrunk toward the pooled."""
    d = len(points)
    means, scatters, sizes = np.empty((d, k)), np.empty((d, d, k)), np.empty(k)
    for j in range(k):
        own = points[:, labels == j]
        means[:, j] = matlab.median(own.T)
        own = own - means[:, j, None]
        near = own[:, np.argsort(matlab.dot(own, own))[: own.shape[1] - int(TRIM * own.shape[1])]]
        scatters[:, :, j], sizes[j] = near @ near.T, near.shape[1]
    pooled = scatters.sum(axis=2) / sizes.sum()
    pooled += (1e-6 * pooled.diagonal() + 1e-12) * np.eye(d)
    covs = (scatters + 2 * d * pooled[:, :, None]) / (sizes + 2 * d)
    return Model(sizes / sizes.sum(), means, covs, np.full(k, DF))
