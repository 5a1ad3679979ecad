"""The partitions that the search starts from.

Ward's clustering and k-means look for round groups, so each is run in several *views*: the
same points, stretched along some axes.
A partition numbers its groups from 0 to k - 1, and gives k to the points that it leaves out.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from matport import kmeanspp, matlab
from matport.runtime.errors import MatportError
from matport.runtime.structs import Bools, Floats, Ints
from matport.workflows.student.trials import Candidate
from matport.workflows.ward import ward

TRIM = 0.1
"""The share of the points, the loneliest, that the views leave out as possible outliers."""
NEIGHBOURS = 4
"""How many of a point's nearest neighbours show how lonely it is, and the shape of its group."""
PASSES = 3
"""How often `_by_neighbours` finds the neighbours again, each time in the view that it has made."""
WARD_POINTS = 400
"""The most points in Ward's tree, whose time grows with their square."""
KMEANS_STEPS = 8
"""k-means need not finish, because the trial goes on from its partition."""
TINY = 1e-12
"""Stands in for a spread of 0, by which a view would divide."""


def _by_columns(Z: Floats) -> Floats:
    """Each column with variance 1. This suits most data."""
    Z = _centred(Z)
    return Z / np.maximum(Z.std(axis=1, keepdims=True), TINY)


def _by_two_humps(Z: Floats) -> Floats:
    """Columns with two humps are stretched, so that many columns of noise cannot hide them."""
    Z = _by_columns(Z)
    squares = Z * Z
    kurtosis, skewness = (squares * squares).mean(axis=1), (squares * Z).mean(axis=1)
    # Pearson's inequality: this is 2 for a Gaussian, and falls to 0 for two sharp humps.
    blur = kurtosis - skewness**2 - 1
    return Z / np.maximum(blur, 1 / Z.shape[1])[:, None]


def _by_neighbours(Z: Floats) -> Floats:
    """The steps between neighbours are made round, whatever the columns' correlations.

    This parts long groups that lie side by side, and groups that stand in a row.
    """
    Z = _whitening(np.atleast_2d(np.cov(Z))) @ _centred(Z)
    for _ in range(PASSES):
        _, neighbours = _neighbours(Z)
        steps = (Z[:, neighbours] - Z[:, :, None]).reshape(len(Z), -1)
        Z = _whitening(steps @ steps.T) @ Z
    return Z


VIEWS = (_by_columns, _by_two_humps, _by_neighbours)


def _ward(view: Floats, k: int, rng: np.random.Generator) -> Ints:
    return ward(view.T, k, rng, WARD_POINTS)


def _kmeans(view: Floats, k: int, rng: np.random.Generator) -> Ints:
    return kmeanspp(view, k, seed=int(rng.integers(2**32)), max_iter=KMEANS_STEPS)[0] - 1


METHODS = (_ward, _kmeans)


def first_partitions(Z: Floats, k: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Partitions of all the points, of the *core* without the loneliest, and by density."""
    yield _ward(Z, k, rng)
    distances, _ = _neighbours(Z)
    loneliness = distances[:, -1]
    core = loneliness <= np.quantile(loneliness, 1 - TRIM)
    for make_view in VIEWS:
        view = make_view(Z.compress(core, axis=1))
        for method in METHODS:
            with suppress(MatportError):  # kmeanspp gives up on points that nearly coincide
                yield _partition(method(view, k, rng), core, k)
    # No distance parts a dense group from a sparse one around it, so the sparser half is a group.
    dense = loneliness <= np.median(loneliness)
    yield _partition(_ward(Z.compress(dense, axis=1), k - 1, rng), dense, k - 1)


def later_partitions(Z: Floats, best: Candidate, rng: np.random.Generator) -> Iterator[Ints]:
    """Ward's clustering in the view that makes the best groups so far round, on average.

    That candidate's outliers may be a small group, so a second partition makes them one.
    """
    k = len(best.model.weights)
    # The harmonic mean is hardly swayed by a wide group that should have been two.
    usual = np.linalg.inv(np.linalg.inv(best.model.covs.T).T @ best.model.weights)
    core = best.groups < k
    view = _whitening(usual) @ Z.compress(core, axis=1)
    yield _partition(_ward(view, k, rng), core, k)
    if not core.all():
        yield _partition(_ward(view, k - 1, rng), core, k - 1)


def _partition(groups: Ints, core: Bools, others: int) -> Ints:
    """The groups of the core's points, and the group `others` for the rest."""
    partition = np.full(len(core), others)
    partition[core] = groups
    return partition


def _neighbours(Z: Floats) -> tuple[Floats, Ints]:
    """The distances and positions of each point's nearest neighbours, a row for each point."""
    from scipy.spatial import KDTree

    distances, positions = KDTree(Z.T).query(Z.T, min(NEIGHBOURS + 1, Z.shape[1]))
    return distances[:, 1:], positions[:, 1:]  # the nearest is the point itself


def _centred(Z: Floats) -> Floats:
    return Z - Z.mean(axis=1, keepdims=True)


def _whitening(cov: Floats) -> Floats:
    """The matrix W for which W cov W' is the identity."""
    variances, axes = np.linalg.eigh(cov)
    return (axes / np.sqrt(np.maximum(variances, TINY * variances[-1] + matlab.realmin))).T
