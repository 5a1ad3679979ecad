"""EM for a mixture of Student-t distributions: a port of MMPM/SMM_EM.m, by Yuanfei Huang.

Inside, the component comes first: R, U and Temp are K x N, means is K x d and covs is K x d x d.
Statements that touch all N points run on one block `n` of them at a time, and `blocks.sum` adds up
what they return.

Omitted:
    m:8      fzero's display option; nothing prints
    m:21,75  the start and end of the progress line
    m:64     `clear`
"""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from matport.logstudentpdf import StudentDensity
from matport.logsumexp import logsumexp_terms
from matport.runtime import matlab, products
from matport.runtime.blocks import Blocks, columns, component_groups
from matport.runtime.checks_mmpm import check_em
from matport.runtime.em import report, require_alive
from matport.runtime.structs import Bools, EMStep, Floats, Model, StructLike, StudentModelOut

logger = logging.getLogger(__name__)


def smm_em(  # m:4
    X: ArrayLike,
    model_in: StructLike,
    conf: StructLike,
    *,
    callback: Callable[[EMStep], object] | None = None,
) -> StudentModelOut:
    """Fit the mixture `model_in` (weights, means, covs, df) to the columns of X (d x N).

    EM makes at most `conf.iter_em - 1` steps. It stops sooner once the log-likelihood changes by
    less than the fraction `conf.tol`. `callback` receives an `EMStep` after each step.
    """
    X, model, (iter_em, tol) = check_em(X, model_in, conf, student=True)
    llh = [-np.inf]  # m:9

    weights = model.weights  # m:11
    means = model.means.T  # m:12
    covs = model.covs.transpose(2, 0, 1).copy()  # m:13
    df = np.asarray(model.df)  # m:14

    K = len(weights)  # m:16
    d, N = X.shape  # m:17
    Temp = np.empty((K, N))  # the only N-sized array; R and U exist one block at a time
    # R and U start as zeros, so at first every point's largest entry is in cluster 1.
    won = wonU = np.arange(K) == 0  # m:18-19

    with Blocks(N, max(K, d), spare=d + K / 2) as blocks:
        for iter in range(2, iter_em + 1):  # m:23
            # Empty-cluster pruning. The E-step then rewrites all K columns of R and U, so nothing
            # is removed for good: only the callback can see what was kept.
            kept, keptU = won, wonU  # m:26,28
            logger.debug("iteration %d", iter)  # m:29

            density = StudentDensity(df, means, covs)  # m:33
            sums = blocks.sum(e_step, X, density, weights, Temp, callback is not None)  # m:32-33
            Tk, Nk, XTemp, Tk_1, sumT, won, wonU = sums
            require_alive(np.minimum(Tk, Nk), iter)

            df_old = df  # m:43
            weights = Nk / N  # m:48
            means = XTemp * (1 / Tk)[:, None]  # m:49

            (XoXo,) = blocks.sum(scatter, X, means, Temp)  # m:53-57
            newcovs = XoXo / Nk[:, None, None] + np.eye(d) * matlab.eps  # m:57
            # The chol test. A covariance that fails keeps its old value; its mean and df move on.
            _, p = matlab.chol(newcovs)  # m:58
            np.copyto(covs, newcovs, where=~p[:, None, None])  # m:59-60
            terms = zip((1 + Tk_1 / Nk).tolist(), (df_old + d).tolist(), strict=True)  # m:62
            df = np.array([solve_df(*component) for component in terms])  # m:63

            llh.append(sumT / N)  # m:68,71
            converged = abs(llh[-1] - llh[-2]) < tol * abs(llh[-1])  # m:72
            if callback is not None:
                now = Model(weights, means.T, covs.transpose(1, 2, 0), df)
                callback(report(iter, llh[-1], now, Nk, kept, keptU, p, converged))
            if converged:  # m:72
                break  # m:72

    return StudentModelOut(np.array(llh), weights, means.T, covs.transpose(1, 2, 0), df)  # m:76-79


def e_step(
    n: slice, X: Floats, density: StudentDensity, weights: Floats, Temp: Floats, prune: bool
) -> tuple[Any, ...]:
    """Fill one block of Temp, and return that block's share of the M-step's sums."""
    X, df, d = columns(X, n), density.freedom, len(X)
    R, U, T, logTerm = expectations(X, density, weights)
    won, wonU = (winners(R), winners(U)) if prune else (False, False)  # m:25,27

    Temp[:, n] = RU = np.multiply(R, U, out=U)  # m:44
    Tk = RU.sum(axis=1)  # m:45
    Nk = R.sum(axis=1)  # m:46
    XTemp = products.over_points(RU, X)  # m:49
    # log(U) = log(1 + d/df) - log(1 + Var/df), and the density has already taken the second.
    Tk_1 = Nk * np.log1p(d / df[:, 0]) - np.vecdot(R, logTerm) - Tk  # m:50-51
    return Tk, Nk, XTemp, Tk_1, T.sum(), won, wonU  # m:68


def expectations(
    X: Floats, density: StudentDensity, weights: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """The memberships R, the weights U that discount outliers, and each point's log-density T."""
    R, Var, logTerm = density(X)  # m:33
    N1 = density.freedom + len(X)  # m:34
    N2 = np.add(density.freedom, Var, out=Var)  # m:35
    U = np.divide(N1, N2, out=N2)  # m:36
    R, T = responsibilities(R, weights)
    return R, U, T, logTerm


def responsibilities(R: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Bayes' rule on the log-densities R, which are overwritten."""
    R += np.log(weights)[:, None]  # m:38
    T, total = logsumexp_terms(R)  # m:39
    R /= total  # m:40
    return R, T


def winners(R: Floats) -> Bools:
    """Which clusters have the largest entry of some point: `unique(label)` as a mask."""
    label = matlab.argmax(R)  # m:25,27
    return np.bincount(label, minlength=len(R) + 1)[1:] > 0  # m:26,28


def scatter(n: slice, X: Floats, means: Floats, Temp: Floats) -> tuple[Floats]:
    """One block's share of Xo * Xo' for every component."""
    X, (K, d) = columns(X, n), means.shape
    XoXo = np.empty((K, d, d))
    r = np.sqrt(Temp[:, n])  # m:53
    for k in component_groups(K, X):  # m:54
        Xo = X - means[k, :, None]  # m:55
        Xo *= r[k, None]  # m:56
        products.gram(Xo, out=XoXo[k])  # m:57
    return (XoXo,)


def solve_df(mean_term: float, df_old_plus_d: float) -> float:
    """The root of fun_f, given its terms 1 + Tk_1/Nk and df_old + d.

    fun_f(f) = 0 says log(f/2) - psi(f/2) = c. The left side falls steadily and lies between 1/f and
    2/f, which brackets the one root, and its reciprocal is nearly a straight line.
    """
    # log(U) - U is at most -1, so only rounding can make the first term positive.
    c = matlab.log_minus_psi(df_old_plus_d / 2) - min(mean_term, 0.0)  # m:62
    return matlab.fzero(lambda f: 1 / matlab.log_minus_psi(f / 2) - 1 / c, 1 / c, 2 / c)  # m:62-63
