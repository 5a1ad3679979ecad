"""EM for a mixture of Gaussians: a port of MMPM/GMM_EM.m, by Yuanfei Huang after Michael Chen.

The layout is that of `smm_em`, which also holds the passages that the two originals share.

Omitted:
    m:18,58  the start and end of the progress line
"""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from matport.loggausspdf import GaussianDensity
from matport.runtime import matlab, products
from matport.runtime.blocks import Blocks, columns
from matport.runtime.checks_mmpm import check_em
from matport.runtime.em import report, require_alive
from matport.runtime.structs import EMStep, Floats, GaussianModelOut, Model, StructLike
from matport.smm_em import responsibilities, scatter, winners

logger = logging.getLogger(__name__)


def gmm_em(  # m:4
    X: ArrayLike,
    model_in: StructLike,
    conf: StructLike,
    *,
    callback: Callable[[EMStep], object] | None = None,
) -> GaussianModelOut:
    """Fit the mixture `model_in` (weights, means, covs) to the columns of X, as `smm_em` does."""
    X, model, (iter_em, tol) = check_em(X, model_in, conf, student=False)
    llh = [-np.inf]  # m:9

    weights = model.weights  # m:11
    means = model.means.T  # m:12
    covs = model.covs.transpose(2, 0, 1).copy()  # m:13

    K = len(weights)  # m:15
    d, N = X.shape  # m:16
    R = np.empty((K, N))  # m:17
    won = np.arange(K) == 0  # m:17

    with Blocks(N, max(K, d), spare=d + K / 2) as blocks:
        for iter in range(2, iter_em + 1):  # m:20
            kept = won  # m:23
            logger.debug("iteration %d", iter)  # m:24

            density = GaussianDensity(means, covs)  # m:28
            sums = blocks.sum(e_step, X, density, weights, R, callback is not None)  # m:27-28
            Nk, XR, sumT, won = sums
            # The original carries a dead component's NaN on, past this test of its covariance.
            require_alive(Nk, iter)  # m:45

            weights = Nk / N  # m:36
            means = XR * (1 / Nk)[:, None]  # m:37

            (XoXo,) = blocks.sum(scatter, X, means, R)  # m:39-43
            newcovs = XoXo / Nk[:, None, None] + np.eye(d) * 1e-8  # m:43
            _, p = matlab.chol(newcovs)  # m:44
            np.copyto(covs, newcovs, where=~p[:, None, None])  # m:46-47

            llh.append(sumT / N)  # m:52,55
            converged = abs(llh[-1] - llh[-2]) < tol * abs(llh[-1])  # m:56
            if callback is not None:
                now = Model(weights, means.T, covs.transpose(1, 2, 0))
                callback(report(iter, llh[-1], now, Nk, kept, None, p, converged))
            if converged:  # m:56
                break  # m:56

    return GaussianModelOut(np.array(llh), weights, means.T, covs.transpose(1, 2, 0))  # m:59-61


def e_step(
    n: slice, X: Floats, density: GaussianDensity, weights: Floats, allR: Floats, prune: bool
) -> tuple[Any, ...]:
    """Fill one block of R, and return that block's share of the M-step's sums."""
    X = columns(X, n)
    R, _ = density(X)  # m:28
    R, T = responsibilities(R, weights)  # m:30-32
    allR[:, n] = R

    Nk = R.sum(axis=1)  # m:35
    XR = products.over_points(R, X)  # m:37
    won = winners(R) if prune else False  # m:22
    return Nk, XR, T.sum(), won  # m:52
