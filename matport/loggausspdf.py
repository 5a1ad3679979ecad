"""The multivariate Gaussian log-density: a port of MMPM/ToolKit/loggausspdf.m."""

import numpy as np
from numpy.typing import ArrayLike

from matport.logstudentpdf import Mahalanobis
from matport.runtime.blocks import Blocks, columns
from matport.runtime.checks_mmpm import check_loggausspdf
from matport.runtime.structs import Floats


def loggausspdf(X: ArrayLike, means: ArrayLike, covs: ArrayLike) -> tuple[Floats, Floats]:  # m:1
    """The log-density `y` and squared Mahalanobis distance `var` of each column of X (d x N)."""
    X, means, covs = check_loggausspdf(X, means, covs)
    d, N = X.shape
    y, var = np.empty(N), np.empty(N)
    with Blocks(N, d) as blocks:
        density = GaussianDensity(means, covs)
        blocks.fill(lambda n: density(columns(X, n)), y, var)
    return y, var


class GaussianDensity:
    """`y` and `var` of K components at once (means K x d, covs K x d x d). Each is K x n."""

    def __init__(self, means: Floats, covs: Floats) -> None:
        d = means.shape[1]  # m:2
        self.distance = Mahalanobis(means, covs)  # m:12-13,16,18
        self.c = d * np.log(2 * np.pi) + 2 * self.distance.sumLogDiagU[:, None]  # m:23

    def __call__(self, X: Floats) -> tuple[Floats, Floats]:
        var = self.distance(X)  # m:3,20-22
        y = (self.c + var) * -0.5  # m:24
        return y, var
