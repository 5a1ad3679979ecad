"""A starting mixture for EM: a port of MMPM/Initialization.m, by Yuanfei Huang.

Omitted:
    m:9  a progress message
"""

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.kmeanspp import kmeanspp
from matport.matlab import eps
from matport.runtime.calls import port
from matport.runtime.checks.starts import check_initialization, require_kmeans_clusters
from matport.runtime.structs import Model, StructLike, blank


@port
def initialization(  # m:4
    X: ArrayLike, K: int, conf: StructLike, *, seed: int | None = None
) -> Model:
    """Choose K components for N points in d dimensions.

    Args:
        X: d x N, one point in each column.
        K: the number of components.
        conf: `Initialization` is 'Random' or 'KMeans'. `FLAG` is 'SMM', or 'GMM' for no `df`.
        seed: as in `rng(seed)`. 'Random' then draws the points that MATLAB draws.

    Returns:
        `model`, with `weights` (K), `means` (d x K), `covs` (d x d x K) and `df` (K).
    """
    X, K, conf, seed = check_initialization(X, K, conf, seed)
    model = blank(Model)  # an empty struct
    d, N = X.shape  # m:10
    if conf.Initialization == "KMeans":  # m:11
        X = X.T  # m:12
        # MATLAB's own kmeans cannot be replayed, so kmeanspp searches the centred points, for at
        # most MATLAB's 100 steps.
        idx, means = matlab.kmeans(X, K, seed, using=kmeanspp)  # m:13
        require_kmeans_clusters(idx, K, d)  # none may be empty, nor the first a lone point
        model.means = means.T  # m:14
        model.weights = np.zeros(K)  # m:15
        model.covs = matlab.empty(d, d, K)
        for k in range(K):  # m:16
            idx_k = matlab.find(idx == k + 1)  # m:17
            model.weights[k] = len(idx_k) / N  # m:18
            newcov = matlab.cov(X[idx_k - 1]) + np.eye(d) * eps  # m:19
            _, p = matlab.chol(newcov)  # m:20
            # The test had the eps and the stored matrix has not, so that may still be singular.
            if p == 0:  # m:21
                model.covs[:, :, k] = matlab.cov(X[idx_k - 1])  # m:22
            else:
                model.covs[:, :, k] = matlab.cov(X)  # m:24
    elif conf.Initialization == "Random":  # m:27
        dataCov = matlab.cov(X.T)  # m:28
        index = matlab.randperm(matlab.rng(seed), N, K)  # m:29
        model.weights = 1 / K + np.zeros(K)  # m:30
        model.means = X[:, index - 1]  # m:31
        model.covs = np.repeat(dataCov[:, :, None], K, axis=2)  # m:32
    if conf.FLAG == "SMM":  # m:34
        model.df = np.ones(K) * d  # m:35
    return model
