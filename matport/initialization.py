"""A starting mixture for EM: a port of MMPM/Initialization.m, by Yuanfei Huang.

MATLAB's `kmeans` and `randperm` cannot be replayed, so the draws are this package's own.
`model_from_draws` is everything that follows from them.

Omitted:
    m:9   a progress message
    m:12  a transpose; X stays d x N
"""

import numpy as np
from numpy.typing import ArrayLike

from matport.kmeanspp import kmeanspp
from matport.runtime import matlab
from matport.runtime.blocks import Blocks
from matport.runtime.checks_mmpm import InitConf, check_initialization, require_first_covariance
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats, Ints, Model, StructLike


def initialization(  # m:4
    X: ArrayLike, K: int, conf: StructLike, *, seed: int | None = None
) -> Model:
    """K components for the columns of X (d x N).

    `conf.Initialization` is 'Random' or 'KMeans'. `conf.FLAG` is 'SMM', or 'GMM' for no `df`.
    """
    X, K, settings, seed = check_initialization(X, K, conf, seed)
    if settings.Initialization == "KMeans":  # m:11
        # kmeanspp expands its squared distances, which only centred data survive.
        draws, _ = kmeanspp(X - X.mean(axis=1, keepdims=True), K, seed=seed)  # m:13
    else:
        draws = matlab.randperm(X.shape[1], K, matlab.rng(seed))  # m:29
    with Blocks(X.shape[1], len(X)):
        return model_from_draws(X, K, settings, draws)


def model_from_draws(X: Floats, K: int, conf: InitConf, draws: Ints) -> Model:
    """`draws` is kmeans's `idx`, a cluster for each point, or randperm's `index` of K points."""
    d, N = X.shape  # m:10
    if conf.Initialization == "KMeans":  # m:11
        model = Model(np.zeros(K), np.zeros((d, K)), np.zeros((d, d, K)))  # m:15
        for k in range(K):  # m:16
            X_k = X.compress(draws == k + 1, axis=1)  # m:17
            if not X_k.size:
                raise MatportError(f"X has fewer than K = {K} distinct points; use a smaller K")
            model.means[:, k] = X_k.mean(axis=1)  # m:14
            model.weights[k] = X_k.shape[1] / N  # m:18
            cov_k = matlab.cov(X_k)  # m:19
            _, p = matlab.chol((cov_k + np.eye(d) * matlab.eps)[None])  # m:19-20
            # The test had the eps and the stored matrix has not, so that may still be singular.
            if not p[0]:  # m:21
                require_first_covariance(cov_k, k, d)
                model.covs[:, :, k] = cov_k  # m:22
            else:
                model.covs[:, :, k] = matlab.cov(X)  # m:24
    elif conf.Initialization == "Random":  # m:27
        dataCov = matlab.cov(X)  # m:28
        model = Model(
            weights=np.full(K, 1 / K),  # m:30
            means=X[:, draws - 1],  # m:31
            covs=np.repeat(dataCov[:, :, None], K, axis=2),  # m:32
        )
    if conf.FLAG == "SMM":  # m:34
        model.df = np.ones(K) * d  # m:35
    return model
