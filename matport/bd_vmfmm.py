"""EM for a von Mises-Fisher mixture: a port of MBHC-FMM/bd_vmfmm.m, by Md Abul Hasnat.

A component has three descriptions: its mean `eta`; its direction `mu` and concentration `kappa`;
and `theta` = kappa * mu. Loop indices count from 0. `repair` is not in the original: it replaces
NaN and Inf, and bounds the length of eta so that kappa stays between 3e-6 and 1e7. With
`literal=True` it does nothing. Line 100's k weighted sums are one matrix product.

Omitted:
    m:61     `clear`

At once:
    m:74     for all the components: j is the last axis of the N-sized arrays

Differs:
    m:40,59  0-based: a running position
"""

import logging
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.get_theta_from_eta import get_theta_from_eta
from matport.kmeanspp import kmeanspp
from matport.runtime.calls import port
from matport.runtime.checks.mbhc import check_bd_vmfmm
from matport.runtime.checks.starts import require_start_clusters
from matport.runtime.em import report_vmf
from matport.runtime.repair import Repair, kappa_limit
from matport.runtime.structs import Params, Source, VMFStep, blank

logger = logging.getLogger(__name__)


@port
def bd_vmfmm(  # m:1
    vectors: ArrayLike,
    k: int,
    clust: ArrayLike | None = None,
    *,
    seed: int | None = None,
    literal: bool = False,
    callback: Callable[[VMFStep], object] | None = None,
) -> Params:
    """Fit k von Mises-Fisher components to N directions.

    Args:
        vectors: N x 3, one unit vector in each row.
        k: the number of components.
        clust: each point's starting cluster (N), from 1, or 0 for none. By default `kmeanspp`
            chooses them.
        seed: for `kmeanspp`, as in `rng(seed)`.
        literal: keep the original's NaN and Inf.
        callback: receives a `VMFStep` after each of at most 199 steps.

    Returns:
        `params`: `expectation` (eta) and `natural` (theta), both k x 3; `source.kappa` (k) and
        `source.mu` (k x 3); `weight` (k); `label` (N); and the memberships `cp` (N x k).
    """
    vectors, k, clust, seed = check_bd_vmfmm(vectors, k, clust, seed, literal=literal)
    repair = Repair(literal, kappa_limit(vectors))
    desNumComp = k  # m:25
    D, V = vectors.shape  # m:26
    numOfDataSample = D  # m:27
    dim = V  # m:28

    if clust is None:  # m:30
        clust, _ = kmeanspp(vectors.T, k, seed=seed)  # m:31
    require_start_clusters(clust, k)  # none may be empty, nor the first a lone point

    MAX_ITERATIONS = 200  # m:35

    alpha, normEta, normTheta, R_norm_theta = np.empty((4, k))
    sufStat, eta, theta_cl = np.empty((3, k, dim))
    i = 0  # m:40
    for j in range(desNumComp):  # m:41
        numOfDataPointToThisCluster = len(matlab.find(clust == j + 1))  # m:42

        alpha[i] = numOfDataPointToThisCluster / numOfDataSample  # m:44

        indx = matlab.find(clust == j + 1)  # m:47
        dataClust = vectors[indx - 1]  # m:48

        # Two traps: `sum` adds up the coordinates of a lone point, and `length` is never below 3.
        sufStat[i] = matlab.sum(dataClust)  # m:50

        eta[i] = sufStat[i] / matlab.length(dataClust)  # m:52
        eta[i] = repair.bounded(eta[i])
        normEta[i] = np.sqrt(eta[i] @ eta[i])  # m:53
        normTheta[i] = get_theta_from_eta(normEta[i])  # m:54

        R_norm_theta[i] = (1 / np.tanh(normTheta[i]) - 1 / normTheta[i]) / normTheta[i]  # m:57
        theta_cl[i] = eta[i] / R_norm_theta[i]  # m:58
        i += 1  # m:59

    logLikelihoodNew = 100.0  # m:64
    logLikelihoodOld = 0.0  # m:65
    logLikelihoodThreshold = 0.001  # m:66

    update_kappa, update_mu = np.empty(k), np.empty((k, dim))
    LLH = np.empty(0)

    iterations = 1  # m:68
    diffLLH = abs(logLikelihoodOld - logLikelihoodNew)  # m:69
    while iterations < MAX_ITERATIONS and diffLLH > logLikelihoodThreshold:  # m:70
        logLikelihoodOld = logLikelihoodNew  # m:71

        # E-step. A component's density is exp(theta'x - log normalizer), or exp(-divergence).
        # The loop over j runs at once, and column j of each N x k array belongs to component j.
        Log_Normalizing_Function = np.log(4 * np.pi * np.sinh(normTheta) / normTheta)  # m:76
        Log_Normalizing_Function = repair.sinh_overflow(Log_Normalizing_Function, normTheta)
        Dual_Log_Normalizing_Function = np.vecdot(eta, theta_cl) - Log_Normalizing_Function  # m:77
        Grad_Dual_Log_Normalizing_Function = theta_cl  # m:78

        sufStat_minus_expectParam = matlab.bsxfun(np.subtract, vectors[:, :, None], eta.T)  # m:80
        # Column j is page j of the first argument times row j of the second.
        innerProdTerm = matlab.page_times(  # m:81
            sufStat_minus_expectParam, Grad_Dual_Log_Normalizing_Function
        )
        del sufStat_minus_expectParam

        divergence = -matlab.bsxfun(np.add, Dual_Log_Normalizing_Function, innerProdTerm)  # m:84
        del innerProdTerm
        expTerm = matlab.exp(-divergence)  # m:85
        probTerm = matlab.bsxfun(np.multiply, alpha, expTerm)  # m:86
        del expTerm

        # The repair rescales, in place, any row of probTerm whose sum underflows or overflows.
        total = repair.row_sums(matlab.sum(probTerm, 2), probTerm, alpha, divergence)
        probTerm /= total[:, None]  # m:89
        del divergence
        _, clust = matlab.max(probTerm, dim=2)  # m:90

        # M-step. A component's eta is the mean of the points, weighted by their memberships.
        sumProbTerm = matlab.sum(probTerm)  # m:93

        alpha = sumProbTerm / len(probTerm)  # m:96

        previous = eta  # for a component that has lost every point
        # The k weighted sums are taken at once, as one matrix product.
        eta = matlab.mtimes(vectors.T, probTerm).T / sumProbTerm[:, None]  # m:99-100
        for j in range(k):  # m:99
            eta[j] = repair.after_m_step(eta[j], sumProbTerm[j], previous[j])

            normEta[j] = np.sqrt(eta[j] @ eta[j])  # m:104
            normTheta[j] = get_theta_from_eta(normEta[j])  # m:105

            R_norm_theta[j] = (  # m:108
                1 / np.tanh(normTheta[j]) - 1 / normTheta[j]
            ) / normTheta[j]
            theta_cl[j] = eta[j] / R_norm_theta[j]  # m:109

            update_kappa[j] = normTheta[j]  # m:111
            update_mu[j] = theta_cl[j] / normTheta[j]  # m:112

        # The log-likelihood of the new parameters.
        logWeight = np.log(alpha)  # m:116
        logNormTerm = np.log(update_kappa) - np.log(4 * np.pi * np.sinh(update_kappa))  # m:117
        logNormTerm = repair.sinh_overflow(logNormTerm, update_kappa)
        logExpTerm = matlab.bsxfun(  # m:118
            np.multiply, update_kappa, matlab.mtimes(update_mu, vectors.T).T
        )

        logClassCondLiklihood = matlab.bsxfun(np.add, logWeight + logNormTerm, logExpTerm)  # m:120
        del logExpTerm
        ClassCondLiklihood = matlab.exp(logClassCondLiklihood)  # m:121
        logMixtureLikelihoodPerComponent = repair.log_of_sums(  # m:122
            matlab.log(matlab.sum(ClassCondLiklihood, 2)), logClassCondLiklihood
        )
        del logClassCondLiklihood, ClassCondLiklihood
        logLikelihoodNew = matlab.sum(logMixtureLikelihoodPerComponent)  # m:123
        diffLLH = abs(logLikelihoodOld - logLikelihoodNew)  # m:124

        LLH = np.append(LLH, -logLikelihoodNew)  # m:126
        logger.debug("iteration %d: LLH %g", iterations, LLH[-1])
        if callback:
            now = Source(update_kappa, update_mu)
            report_vmf(callback, LLH, alpha, now, converged=diffLLH <= logLikelihoodThreshold)

        iterations += 1  # m:128

    # `label` and `cp` date from the last E-step, so they precede the last M-step.
    params = blank(Params)  # an empty struct
    params.expectation = eta  # m:132
    params.natural = theta_cl  # m:133
    params.source.kappa = update_kappa  # m:134
    params.source.mu = update_mu  # m:135
    params.weight = alpha  # m:136
    params.label = np.asarray(clust)  # m:137
    params.cp = probTerm  # m:138
    return params
