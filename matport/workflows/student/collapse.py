"""Components whose likelihood is high only because their covariance is nearly singular."""

import numpy as np

from matport import matlab
from matport.runtime.structs import GaussianModelOut, Model


def thin(model: Model | GaussianModelOut, N: float) -> tuple[int, ...]:
    """The components with no more points than dimensions, from 1."""
    return tuple(matlab.find(model.weights * N < len(model.means) + 0.5).tolist())


def flat(model: Model | GaussianModelOut) -> tuple[int, ...]:
    """Those with no spread in some direction: none beside the others', or only the eps of EM."""
    covs = model.covs.T
    floors = 1e-9 * np.median(covs.diagonal(axis1=1, axis2=2), axis=0) + 4 * matlab.eps
    floors = floors + 1e-13 * covs.diagonal(axis1=1, axis2=2)
    lowered = covs - floors[:, :, None] * np.eye(len(floors.T))
    return tuple(k for k, cov in enumerate(lowered, 1) if matlab.chol(cov)[1])
