"""EM for a mixture of Gaussians: a port of MMPM/GMM_EM.m, by Yuanfei Huang after Michael Chen.

Omitted:
    m:18,58  the start and end of the progress line
"""

import logging
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.loggausspdf import loggausspdf
from matport.logsumexp import logsumexp
from matport.runtime.calls import port
from matport.runtime.checks.mmpm import check_gmm_em
from matport.runtime.em import report, require_alive
from matport.runtime.structs import EMStep, GaussianModelOut, Model, StructLike, blank

logger = logging.getLogger(__name__)


@port
def gmm_em(  # m:4
    X: ArrayLike,
    model_in: StructLike,
    conf: StructLike,
    *,
    callback: Callable[[EMStep], object] | None = None,
) -> GaussianModelOut:
    """Fit a mixture of K Gaussians to N points in d dimensions.

    Args:
        X: d x N, one point in each column.
        model_in: the start, with `weights` (K), `means` (d x K) and `covs` (d x d x K).
        conf: EM makes at most `iter_em - 1` steps, and stops sooner once the log-likelihood
            changes by less than the fraction `tol`.
        callback: receives an `EMStep` after each step.

    Returns:
        `model_out`: the fields of `model_in`, and `llh`, the log-likelihood per point by iteration.
    """
    X, model_in, conf = check_gmm_em(X, model_in, conf)  # model_in is now a copy
    model_out = blank(GaussianModelOut)  # an empty struct
    model_out.llh = np.array([-np.inf])  # m:9

    weights = model_in.weights  # m:11
    means = model_in.means  # m:12
    covs = model_in.covs  # m:13

    K = len(weights)  # m:15
    d, N = X.shape  # m:16
    R = matlab.zeros(N, K)  # m:17

    for iter in range(2, conf.iter_em + 1):  # m:20
        # Empty-cluster pruning: a column that holds no point's largest entry is dropped. R is all
        # zeros at first, so then only column 1 is kept. `kept` is for the callback.
        _, label = matlab.max(R, dim=2)  # m:22
        R = matlab.columns(R, kept := matlab.unique(label))  # m:23
        del _, label
        logger.debug("iteration %d", iter)  # m:24

        # E-step. K has not changed, and MATLAB widens a matrix when a new column is assigned, so
        # the dropped columns grow back: the pruning never removes a cluster.
        R, Var = matlab.grow(R, K), matlab.empty(N, K)

        # `for k = 1:K`: parfor runs its body here and now, on threads, with k counted from 0.
        @matlab.parfor(K, size=X.size)  # m:27
        def _(k: int) -> None:
            R[:, k], Var[:, k] = loggausspdf(X, means[:, k], covs[:, :, k])  # m:28

        del Var
        # Bayes' rule turns the log-densities into memberships. The column T has each point's
        # log-likelihood.
        R += np.log(weights)  # m:30
        T = np.reshape(logsumexp(R, 2), (N, 1))  # m:31
        R = matlab.exp(matlab.bsxfun(np.subtract, R, T))  # m:32

        # M-step. The original goes on with a dead component's NaN; the port stops.
        Nk = matlab.sum(R, 1)  # m:35
        require_alive(Nk, iter)
        weights = Nk / N  # m:36
        means = matlab.mtimes(X, R) * (1 / Nk)  # m:37

        r = matlab.sqrt(R)  # m:39
        rejected = [True] * K  # for the callback

        @matlab.parfor(K, size=X.size)  # m:40
        def _(k: int) -> None:
            Xo = matlab.bsxfun(np.subtract, X, means[:, k, None])  # m:41
            Xo *= r[:, k]  # m:42
            newcovs = matlab.mtimes(Xo, Xo.T) / Nk[k] + np.eye(d) * 1e-8  # m:43
            # The chol test. A covariance that fails keeps its old value; its mean moves on.
            _, p = matlab.chol(newcovs)  # m:44
            a2 = np.isnan(newcovs).all()  # m:45
            if p == 0 and not a2:  # m:46
                covs[:, :, k] = newcovs  # m:47
                rejected[k] = False

        # T dates from the E-step, so this scores the parameters that the iteration began with.
        llh = T.sum()  # m:52
        del r, T
        model_out.llh = np.append(model_out.llh, llh / N)  # m:55
        if callback:
            now = Model(weights, means, covs)
            report(callback, model_out.llh, conf.tol, now, Nk, rejected, kept)
        if abs(model_out.llh[-1] - model_out.llh[-2]) < conf.tol * abs(model_out.llh[-1]):  # m:56
            break

    model_out.weights = weights  # m:59
    model_out.means = means  # m:60
    model_out.covs = covs  # m:61
    return model_out
