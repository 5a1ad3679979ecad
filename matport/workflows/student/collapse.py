"""Components whose likelihood is high only because their covariance is nearly singular."""

import numpy as np

from matport import matlab
from matport.runtime.em import thin_components
from matport.runtime.structs import GaussianModelOut, Model

FLAT = 1e-9
"""A variance below this share of the components' usual one has collapsed."""
ROUNDING = 1e-13
"""This share of a component's own variances may be no more than rounding errors."""


def thin(model: Model | GaussianModelOut, N: int) -> tuple[int, ...]:
    """The components, counted from 1, with no more of the N points than there are dimensions."""
    return thin_components(model.weights * N, len(model.means))


def flat(model: Model | GaussianModelOut) -> tuple[int, ...]:
    """The components, counted from 1, with no spread in some direction."""
    covs = model.covs.T  # K x d x d
    variances = covs.diagonal(axis1=1, axis2=2)
    # SMM_EM.m adds eps to each variance, so a few eps are no spread either.
    noise = ROUNDING * variances + 4 * matlab.eps
    floors = FLAT * np.median(variances, axis=0) + noise
    # chol fails on the lowered covariance if the variance in any direction is below the floor.
    lowered = covs - floors[:, :, None] * np.eye(len(model.means))
    return tuple(k for k, cov in enumerate(lowered, 1) if matlab.chol(cov)[1])


def collapsed(model: Model | GaussianModelOut, N: int) -> bool:
    """Whether a model of N points has a thin or a flat component."""
    return bool(thin(model, N) or flat(model))
