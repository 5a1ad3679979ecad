"""The multivariate Student-t log-density: a port of MMPM/ToolKit/logstudentpdf.m.

The original takes one component. The classes here take K at once (means K x d, covs K x d x d) and
do what does not depend on X once, so that EM can call them on block after block of points.
"""

import numpy as np
from numpy.typing import ArrayLike

from matport.runtime import matlab, products
from matport.runtime.blocks import Blocks, columns, component_groups
from matport.runtime.checks_mmpm import check_logstudentpdf, require_positive_definite
from matport.runtime.structs import Floats


def logstudentpdf(  # m:1
    X: ArrayLike, freedom: ArrayLike, means: ArrayLike, covs: ArrayLike
) -> tuple[Floats, Floats]:
    """The log-density `Y` and squared Mahalanobis distance `var` of each column of X (d x N)."""
    X, freedom, means, covs = check_logstudentpdf(X, freedom, means, covs)
    d, N = X.shape
    Y, var = np.empty(N), np.empty(N)
    with Blocks(N, d) as blocks:
        density = StudentDensity(freedom, means, covs)
        blocks.fill(lambda n: density(columns(X, n)), Y, var)
    return Y, var


class Mahalanobis:
    """`var`, K x n. loggausspdf.m has the same passage."""

    def __init__(self, means: Floats, covs: Floats) -> None:
        self.means = means[:, :, None]
        U, p = matlab.chol(covs)  # m:6,12
        require_positive_definite(p)  # m:7,10
        # U' \ X becomes a matrix product.
        self.inverse: np.ndarray = np.linalg.inv(U).mT  # m:13
        self.sumLogDiagU = np.log(U.diagonal(axis1=1, axis2=2)).sum(axis=1)  # m:19

    def __call__(self, X: Floats) -> Floats:
        var = np.empty((len(self.means), X.shape[1]))
        for k in component_groups(len(var), X):
            # Centring first keeps the digits of data that lie far from the origin.
            Q = products.lower_times(self.inverse[k], X - self.means[k])  # m:5,13
            np.einsum("kdn,kdn->kn", Q, Q, out=var[k])  # m:14-15
            del Q  # or it would stay in memory while the next one is made
        return var


class StudentDensity:
    """`Y`, `var` and log(1 + var / freedom), which EM reuses. Each is K x n."""

    def __init__(self, freedom: Floats, means: Floats, covs: Floats) -> None:
        d = means.shape[1]  # m:4
        self.distance = Mahalanobis(means, covs)
        self.freedom = freedom[:, None]
        self.power = -((self.freedom + d) / 2)  # m:16
        N1 = matlab.gammaln((freedom + d) / 2) - matlab.gammaln(freedom / 2)  # m:17
        N2 = -(d / 2) * np.log(np.pi * freedom)  # m:18
        N3 = -self.distance.sumLogDiagU  # m:19
        self.N123 = (N1 + N2 + N3)[:, None]  # m:20

    def __call__(self, X: Floats) -> tuple[Floats, Floats, Floats]:
        var = self.distance(X)  # m:14
        logTerm = var / self.freedom + 1  # m:16
        np.log(logTerm, out=logTerm)  # m:16
        Y = self.power * logTerm  # m:16
        Y += self.N123  # m:20
        return Y, var, logTerm
