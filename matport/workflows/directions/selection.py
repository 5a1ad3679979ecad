"""Choose the level of a hierarchy of directions."""

from collections.abc import Sequence

import numpy as np

from matport import matlab, wplr
from matport.runtime.structs import Floats, Param

EVIDENCE = 10
"""How far each further cluster must lower the criterion: more than a chance split does."""
FEW = 20
"""Among many points, up to this many can lie close together by chance."""
SEPARATED = 0.2
"""Clusters whose memberships have less entropy than this, in bits per point, are clearly apart."""
SLIGHT = 0.2
"""After a true knee, the criterion falls by less than this share of its fall per step before."""


def authors(scores: Floats, wt: Floats) -> tuple[int, str]:
    """WPLR's knee, wherever it is defined."""
    if len(scores) < 3 or not np.isfinite(scores).all():
        return matlab.min(scores)[1], "minimum"
    return wplr(np.arange(1, len(scores) + 1), scores, wt)[0], "WPLR"


def guarded(scores: Floats, mixtures: Sequence[Param], N: int) -> Floats:
    """The criterion with a charge for each cluster, or Inf if one is a chance knot of points."""
    charged = scores + EVIDENCE * np.array([len(mixture.weight) for mixture in mixtures])
    return np.where([_has_knot(mixture, N) for mixture in mixtures], np.inf, charged)


def _has_knot(mixture: Param, N: int) -> bool:
    """One or two points can have any concentration, and so can a few inside a broader cluster."""
    sizes, kappa = mixture.weight * N, mixture.kappa
    # A cluster has 99.9% of its points where kappa * (1 - cosine) is below 7.
    inside = (kappa * (1 - mixture.mu @ mixture.mu.T) < 7) & (kappa[:, None] > kappa)
    return len(sizes) > 1 and bool(np.any((sizes < 2.5) | ((sizes < FEW) & inside.any(axis=1))))


def best(scores: Floats, lowest: int, entropy: Floats, wt: Floats) -> tuple[int, str]:
    """The level `lowest`, unless it only marks the end of a long, slow fall: then the knee.

    Such a fall means that the data are no mixture of these distributions, as with curved surfaces.
    `entropy` is per point, by level.
    """
    if lowest < max(0.7 * len(scores), 4) or entropy[lowest - 1] < SEPARATED:
        return lowest, "minimum"
    knee, _ = authors(scores, wt)
    before, after = scores[0] - scores[knee - 1], scores[knee - 1] - scores[lowest - 1]
    if knee < lowest and after / (lowest - knee) < SLIGHT * before / (knee - 1):
        return knee, "WPLR"
    return lowest, "minimum"
