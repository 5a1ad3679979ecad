"""Information criteria: a port of MBHC-FMM/getICvalues_phi_beta_vmfmm.m, by Md Abul Hasnat.

The original is cut into its passages because `get_hc_ic_bd` runs each at a different rate. Inside,
X is 3 x N and the likelihoods and memberships are k x N.
"""

from math import log

import numpy as np
from numpy.typing import ArrayLike

from matport.runtime.blocks import Blocks
from matport.runtime.checks_mbhc import check_ic_values
from matport.runtime.products import with_ones
from matport.runtime.structs import Floats, Ints, Source, StructLike, ValIC
from matport.runtime.vmf import Arithmetic


def ic_values(  # m:1
    X: ArrayLike, param: StructLike, labels: ArrayLike, cp: ArrayLike, *, literal: bool = False
) -> ValIC:
    """Score the mixture `param` (mu, kappa, weight) on the directions X (N x 3).

    `labels` are N cluster numbers from 1, and `cp` holds the N x k memberships.
    """
    X, source, alpha, labels, cp = check_ic_values(X, param, labels, cp, literal)  # m:40-42
    N = X.shape[1]  # m:23
    k = len(alpha)  # m:44

    with Arithmetic(literal) as arithmetic, Blocks(N, max(k, 3)) as blocks:
        likelihood = ClassLikelihood(source, alpha, arithmetic)

        def point_sums(n: slice) -> tuple[float, float]:
            X1 = with_ones(X[:, n])
            _, logTotal = likelihood.mixture(likelihood(X1), X1)  # m:60-61
            return logTotal.sum(), sum_log_cp(labels[n], cp[n].T)  # m:61

        llh, sumLCPOp = blocks.sum(point_sums)
    return scores(N, k, float(llh), float(sumLCPOp))


class ClassLikelihood:
    """Each component's weight times its density, at directions X1 = `with_ones(X)`."""

    def __init__(self, source: Source, alpha: Floats, arithmetic: Arithmetic) -> None:
        logWeight = np.log(alpha)  # m:53
        logNormTerm = -arithmetic.log_normalizer(source.kappa)  # m:54
        kappa_mu = source.kappa[:, None] * source.mu  # m:55
        self.coefficients = np.column_stack([kappa_mu, logWeight + logNormTerm])  # m:57
        self.base_two = self.coefficients / log(2)  # numpy's exp2 is quicker than its exp
        self.arithmetic = arithmetic

    def __call__(self, X1: Floats) -> Floats:
        log2ClassCondLiklihood = self.base_two @ X1  # m:55,57
        return np.exp2(log2ClassCondLiklihood, out=log2ClassCondLiklihood)  # m:60

    def mixture(
        self, ClassCondLiklihood: Floats, X1: Floats, rows: Ints | slice = slice(None)
    ) -> tuple[Floats, Floats]:
        """Each point's likelihood, and its logarithm, from the terms of the components `rows`."""
        return self.arithmetic.total(ClassCondLiklihood, self.coefficients[rows], X1)  # m:61


def sum_log_cp(labels: Ints, cp: Floats) -> float:
    """The summed log membership of each point in its own cluster. Labels above k count for none."""
    tindxs = np.flatnonzero(labels <= len(cp))  # m:67-68
    own = cp[labels[tindxs] - 1, tindxs]  # m:69
    lcp = np.log(own + 0.00001)  # m:63-64
    return lcp.sum()  # m:66,69


def scores(N: int, k: int, llh: float, sumLCPOp: float) -> ValIC:
    """Each criterion is -2 llh plus a price per parameter of N^beta * log(log(N))."""
    beta_aic = (log(3) - log(log(log(N)))) / log(N)  # m:26
    beta_bic = (log(log(N)) - log(log(log(N)))) / log(N)  # m:27
    beta_min = log(log(N)) / log(N)  # m:28
    beta_max = 1 - beta_min  # m:29
    # MATLAB's colon always reaches beta_max here; numpy's arange often stops one short.
    steps = beta_min + np.arange(21) * ((beta_max - beta_min) / 20)  # m:30
    beta_range = np.concatenate([[0, beta_aic, beta_bic], steps])  # m:30

    # The first price comes to 3, not Akaike's 2, and the second to log(N).
    C_phi_beta_k_aic = N**beta_aic * log(log(N))  # m:33
    C_phi_beta_k_bic = N**beta_bic * log(log(N))  # m:34
    C_phi_beta_k_beta_min = N**beta_min * log(log(N))  # m:35
    C_phi_beta_k_beta_max = N**beta_max * log(log(N))  # m:36
    C_phi_beta_k_beta_range = N**beta_range * log(log(N))  # m:37

    p = 3  # m:45
    # 5k - 1: a unit vector is counted as three parameters.
    P_k = k * (p + 1) + k - 1  # m:48

    return ValIC(
        BIC=-2 * llh + C_phi_beta_k_bic * P_k,  # m:73
        AIC=-2 * llh + C_phi_beta_k_aic * P_k,  # m:74
        ICL=-2 * llh + log(N) * P_k - 2 * sumLCPOp,  # m:75
        EME=sumLCPOp,  # m:76
        LLHT=-2 * llh,  # m:77
        COMT=log(N) * P_k,  # m:78
        beta_min=-2 * llh + C_phi_beta_k_beta_min * P_k,  # m:79
        beta_max=-2 * llh + C_phi_beta_k_beta_max * P_k,  # m:80
        beta_range=-2 * llh + C_phi_beta_k_beta_range * P_k,  # m:81
        beta_range_actVal=beta_range,  # m:82
        llh=llh,  # m:83
    )
