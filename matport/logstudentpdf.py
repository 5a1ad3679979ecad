"""The multivariate Student-t log-density: a port of MMPM/ToolKit/logstudentpdf.m."""

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.runtime.calls import port
from matport.runtime.checks.densities import check_logstudentpdf
from matport.runtime.checks.mmpm import not_positive_definite
from matport.runtime.structs import Floats


@port
def logstudentpdf(  # m:1
    X: ArrayLike, freedom: ArrayLike, means: ArrayLike, covs: ArrayLike
) -> tuple[Floats, Floats]:
    """The log-density of one Student-t distribution at N points in d dimensions.

    Args:
        X: d x N, one point in each column.
        freedom: the degrees of freedom, one positive number.
        means: the centre (d), or a centre for each point (d x N).
        covs: the d x d scale matrix, of which only the upper triangle is read.

    Returns:
        `Y` (N), the log-densities, and `var` (N), the squared Mahalanobis distances.
    """
    X, freedom, means, covs = check_logstudentpdf(X, freedom, means, covs)
    d = len(X)  # m:4
    X = matlab.bsxfun(np.subtract, X, means.reshape(d, -1))  # m:5
    temp, p = matlab.chol(covs)  # m:6
    if p != 0:  # m:7
        raise not_positive_definite()  # m:10
    U = temp  # m:12
    # covs = U'U, so a column of Q has the squared length x' inv(covs) x.
    Q = matlab.mldivide(U.T, X)  # m:13
    var = matlab.dot(Q, Q)  # m:14
    del X, Q
    var = var.T  # m:15
    # N0 is the tail, N1 and N2 are the constant, and N3 is -log(det(covs)) / 2.
    N0 = -((freedom + d) / 2) * matlab.log(1 + var / freedom)  # m:16
    N1 = matlab.gammaln((freedom + d) / 2) - matlab.gammaln(freedom / 2)  # m:17
    N2 = -(d / 2) * np.log(np.pi * freedom)  # m:18
    N3 = -np.log(U.diagonal()).sum()  # m:19
    Y = N0 + N1 + N2 + N3  # m:20
    return Y, var
