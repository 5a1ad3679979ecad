"""EM for a von Mises-Fisher mixture: a port of MBHC-FMM/bd_vmfmm.m, by Md Abul Hasnat.

Inside, the directions X are 3 x N and probTerm is k x N.

The E-step's alpha * exp(-divergence) is alpha * exp(theta . x - log normalizer), which is the
ClassCondLiklihood of the iteration before. So one sweep over the points gives both an iteration's
log-likelihood and the next one's E-step.

Omitted:
    m:25,27-28  other names for k and the size of `vectors`
    m:40,59,61  a copy of the loop index
"""

import logging
from collections.abc import Callable
from copy import deepcopy

import numpy as np
from numpy.typing import ArrayLike

from matport.get_hc_ic_bd import from_expectation
from matport.ic_values import ClassLikelihood
from matport.kmeanspp import cluster_sums, kmeanspp
from matport.runtime import matlab, products
from matport.runtime.blocks import Blocks
from matport.runtime.checks_mbhc import check_bd_vmfmm, require_start_clusters
from matport.runtime.structs import Floats, Ints, Params, VMFStep
from matport.runtime.vmf import Arithmetic, kappa_limit

logger = logging.getLogger(__name__)

MAX_ITERATIONS = 200  # m:35


def bd_vmfmm(  # m:1
    vectors: ArrayLike,
    k: int,
    clust: ArrayLike | None = None,
    *,
    seed: int | None = None,
    literal: bool = False,
    callback: Callable[[VMFStep], object] | None = None,
) -> Params:
    """Fit k components to the directions `vectors` (N x 3).

    EM starts from the 1-based labels `clust`, or else from `kmeanspp` with `seed`. `callback`
    receives a `VMFStep` after each of at most 199 steps.
    """
    X, k, clust = check_bd_vmfmm(vectors, k, clust, literal)
    N = X.shape[1]  # m:26
    if clust is None:  # m:30
        clust, _ = kmeanspp(X, k, seed=seed)  # m:31

    with Arithmetic(literal, kappa_limit(X)) as arithmetic, Blocks(N, max(k, 3)) as blocks:
        sufStat, count = blocks.sum(cluster_sums, X, clust.clip(max=k + 1), k)  # m:41-42,47-48,50
        require_start_clusters(count)
        alpha = count / N  # m:44
        # MATLAB's sum adds up the coordinates of a lone point, and `length` is never below 3.
        sufStat = np.where(count == 1, sufStat.sum(axis=0), sufStat)  # m:50
        eta = (sufStat / np.maximum(count, 3)).T  # m:52
        eta, theta_cl, source = from_expectation(eta, arithmetic)  # m:53-54,57-58

        logLikelihoodNew = 100.0  # m:64
        logLikelihoodOld = 0.0  # m:65
        logLikelihoodThreshold = 0.001  # m:66
        iterations = 1  # m:68
        diffLLH = abs(logLikelihoodOld - logLikelihoodNew)  # m:69

        X1 = products.with_ones(X)
        likelihood = ClassLikelihood(source, alpha, arithmetic)  # m:74,76-78
        sumProbTerm, sumVectors, _ = blocks.sum(sweep, X1, likelihood)

        while iterations < MAX_ITERATIONS and diffLLH > logLikelihoodThreshold:  # m:70
            logLikelihoodOld = logLikelihoodNew  # m:71
            e_step_likelihood = likelihood

            alpha = sumProbTerm / N  # m:96
            eta = arithmetic.mean(sumVectors, sumProbTerm, previous=eta)  # m:99-100
            eta, theta_cl, source = from_expectation(eta, arithmetic)  # m:104-105,108-109,111-112

            likelihood = ClassLikelihood(source, alpha, arithmetic)  # m:116-117
            sumProbTerm, sumVectors, logLikelihoodNew = blocks.sum(sweep, X1, likelihood)
            diffLLH = abs(logLikelihoodOld - logLikelihoodNew)  # m:124

            logger.debug("iteration %d: LLH %g", iterations, -logLikelihoodNew)  # m:126
            if callback is not None:
                converged = bool(diffLLH <= logLikelihoodThreshold)
                step = VMFStep(iterations, float(logLikelihoodNew), alpha, source, converged)
                callback(deepcopy(step))
            iterations = iterations + 1  # m:128

        # The labels and memberships returned are those of the last E-step, before the last M-step.
        probTerm = np.empty((k, N))
        blocks.fill(lambda n: memberships(X1[:, n], e_step_likelihood), probTerm, clust)

    return Params(
        expectation=eta,  # m:132
        natural=theta_cl,  # m:133
        source=source,  # m:134-135
        weight=alpha,  # m:136
        label=clust,  # m:137
        cp=probTerm.T,  # m:138
    )


def sweep(n: slice, X1: Floats, likelihood: ClassLikelihood) -> tuple[Floats, Floats, float]:
    """One block's share of the M-step's sums and of the log-likelihood."""
    X1 = X1[:, n]
    probTerm = likelihood(X1)  # m:80-81,84-86
    total, logMixtureLikelihood = likelihood.mixture(probTerm, X1)  # m:118,120-122
    # Dividing x, y, z and 1 by the total is less work than dividing k rows of probTerm.
    sums = products.over_points(probTerm, X1 / total)  # m:89,93,100
    # X1's last row is ones, so the last column of sums is sum(probTerm).
    return sums[:, 3], sums[:, :3], logMixtureLikelihood.sum()  # m:123


def memberships(X1: Floats, likelihood: ClassLikelihood) -> tuple[Floats, Ints]:
    """probTerm and clust."""
    probTerm = likelihood(X1)  # m:80-81,84-86
    probTerm /= likelihood.mixture(probTerm, X1)[0]  # m:89
    return probTerm, matlab.argmax(probTerm)  # m:90
