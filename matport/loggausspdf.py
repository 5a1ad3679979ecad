"""The multivariate Gaussian log-density: a port of MMPM/ToolKit/loggausspdf.m."""

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.runtime.calls import port
from matport.runtime.checks.densities import check_loggausspdf
from matport.runtime.checks.mmpm import not_positive_definite
from matport.runtime.structs import Floats


@port
def loggausspdf(X: ArrayLike, means: ArrayLike, covs: ArrayLike) -> tuple[Floats, Floats]:  # m:1
    """The log-density of one Gaussian at N points in d dimensions.

    Args:
        X: d x N, one point in each column.
        means: the centre (d), or a centre for each point (d x N).
        covs: the d x d covariance, of which only the upper triangle is read.

    Returns:
        `y` (N), the log-densities, and `var` (N), the squared Mahalanobis distances.
    """
    X, means, covs = check_loggausspdf(X, means, covs)
    d = len(X)  # m:2
    X = matlab.bsxfun(np.subtract, X, means.reshape(d, -1))  # m:3
    temp, p = matlab.chol(covs)  # m:12
    if p != 0:  # m:13
        raise not_positive_definite()  # m:16
    U = temp  # m:18

    # covs = U'U, so a column of Q has the squared length x' inv(covs) x.
    Q = matlab.mldivide(U.T, X)  # m:20
    var = matlab.dot(Q, Q)  # m:21
    del X, Q
    var = var.T  # m:22
    c = d * np.log(2 * np.pi) + 2 * np.log(U.diagonal()).sum()  # m:23
    y = -(c + var) / 2  # m:24
    return y, var
