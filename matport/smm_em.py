"""EM for a mixture of Student-t distributions: a port of MMPM/SMM_EM.m, by Yuanfei Huang.

Omitted:
    m:8      fzero's display option; nothing prints
    m:21,75  the start and end of the progress line
    m:64     `clear`
"""

import logging
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.logstudentpdf import logstudentpdf
from matport.logsumexp import logsumexp
from matport.matlab import eps, realmin
from matport.runtime.calls import port
from matport.runtime.checks.mmpm import check_smm_em
from matport.runtime.em import report, require_alive
from matport.runtime.structs import EMStep, Model, StructLike, StudentModelOut, blank

logger = logging.getLogger(__name__)


@port
def smm_em(  # m:4
    X: ArrayLike,
    model_in: StructLike,
    conf: StructLike,
    *,
    callback: Callable[[EMStep], object] | None = None,
) -> StudentModelOut:
    """Fit a mixture of K Student-t distributions to N points in d dimensions.

    Args:
        X: d x N, one point in each column.
        model_in: the start, with `weights` (K), `means` (d x K), `covs` (d x d x K) and the
            degrees of freedom `df` (K).
        conf: EM makes at most `iter_em - 1` steps, and stops sooner once the log-likelihood
            changes by less than the fraction `tol`.
        callback: receives an `EMStep` after each step.

    Returns:
        `model_out`: the fields of `model_in`, and `llh`, the log-likelihood per point by iteration.
    """
    X, model_in, conf = check_smm_em(X, model_in, conf)  # model_in is now a copy
    model_out = blank(StudentModelOut)  # an empty struct
    model_out.llh = np.array([-np.inf])  # m:9

    weights = model_in.weights  # m:11
    means = model_in.means  # m:12
    covs = model_in.covs  # m:13
    df = np.array(model_in.df)  # m:14

    K = len(weights)  # m:16
    d, N = X.shape  # m:17
    R = matlab.zeros(N, K)  # m:18
    U = matlab.zeros(N, K)  # m:19

    for iter in range(2, conf.iter_em + 1):  # m:23
        # Empty-cluster pruning: a column that holds no point's largest entry is dropped. R is all
        # zeros at first, so then only column 1 is kept. `kept` is for the callback.
        _, label = matlab.max(R, dim=2)  # m:25
        R = matlab.columns(R, kept := matlab.unique(label))  # m:26
        _, labelU = matlab.max(U, dim=2)  # m:27
        U = matlab.columns(U, kept_u := matlab.unique(labelU))  # m:28
        del _, label, labelU
        logger.debug("iteration %d", iter)  # m:29

        # E-step. K has not changed, and MATLAB widens a matrix when a new column is assigned, so
        # the dropped columns grow back: the pruning never removes a cluster.
        R, U, Var = matlab.grow(R, K), matlab.grow(U, K), matlab.empty(N, K)

        # `for k = 1:K`: parfor runs its body here and now, on threads, with k counted from 0.
        @matlab.parfor(K, size=X.size)  # m:32
        def _(k: int) -> None:
            R[:, k], Var[:, k] = logstudentpdf(X, df[k], means[:, k], covs[:, :, k])  # m:33
            # U is a point's expected weight, which falls with its squared distance Var.
            N1 = df[k] + d  # m:34
            N2 = df[k] + Var[:, k]  # m:35
            U[:, k] = N1 / N2  # m:36

        del Var
        # Bayes' rule turns the log-densities into memberships. The column T has each point's
        # log-likelihood.
        R += np.log(weights)  # m:38
        T = np.reshape(logsumexp(R, 2), (N, 1))  # m:39
        R = matlab.exp(matlab.bsxfun(np.subtract, R, T))  # m:40

        # M-step. A point counts toward a cluster by its membership times its weight.
        df_old = df.copy()  # m:43
        Temp = matlab.bsxfun(np.multiply, R, U)  # m:44
        Tk = matlab.sum(Temp, 1)  # m:45
        Nk = matlab.sum(R, 1)  # m:46
        require_alive(np.minimum(Tk, Nk), iter)  # raises where a cluster would divide by 0

        weights = Nk / N  # m:48
        means = matlab.mtimes(X, Temp) * (1 / Tk)  # m:49
        Temp_1 = R * (matlab.log(U) - U)  # m:50
        Tk_1 = matlab.sum(Temp_1, 1)  # m:51
        del Temp_1

        r = matlab.sqrt(Temp)  # m:53
        del Temp
        rejected = [True] * K  # for the callback

        @matlab.parfor(K, size=X.size)  # m:54
        def _(k: int) -> None:
            Xo = matlab.bsxfun(np.subtract, X, means[:, k, None])  # m:55
            Xo *= r[:, k]  # m:56
            newcovs = matlab.mtimes(Xo, Xo.T) / Nk[k] + np.eye(d) * eps  # m:57
            # The chol test. A covariance that fails keeps its old value; its mean and df move on.
            _, p = matlab.chol(newcovs)  # m:58
            if p == 0:  # m:59
                covs[:, :, k] = newcovs  # m:60
                rejected[k] = False

            # The expected log-likelihood's slope in df, which falls steadily through one root.
            def fun_f(f: float) -> float:  # m:62
                return (
                    -matlab.psi(max(realmin, f / 2))
                    + math.log(max(realmin, f / 2))
                    + 1
                    + Tk_1[k] / Nk[k]
                    + matlab.psi((df_old[k] + d) / 2)
                    - math.log((df_old[k] + d) / 2)
                )

            df[k] = matlab.fzero(fun_f, df_old[k])  # m:63

        # T dates from the E-step, so this scores the parameters that the iteration began with.
        llh = T.sum()  # m:68
        del r, T
        model_out.llh = np.append(model_out.llh, llh / N)  # m:71
        if callback:
            now = Model(weights, means, covs, df)
            report(callback, model_out.llh, conf.tol, now, Nk, rejected, kept, kept_u)
        if abs(model_out.llh[-1] - model_out.llh[-2]) < conf.tol * abs(model_out.llh[-1]):  # m:72
            break

    model_out.weights = weights  # m:76
    model_out.means = means  # m:77
    model_out.covs = covs  # m:78
    model_out.df = df  # m:79
    return model_out
