"""Information criteria: a port of MBHC-FMM/getICvalues_phi_beta_vmfmm.m, by Md Abul Hasnat.

`repair` is not in the original: it recomputes in logarithms what overflows or underflows. With
`literal=True` it does nothing.
"""

from math import log

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.runtime.calls import port
from matport.runtime.checks.mbhc import check_ic_values
from matport.runtime.repair import Repair
from matport.runtime.structs import StructLike, ValIC, blank


@port
def ic_values(  # m:1
    X: ArrayLike, param: StructLike, labels: ArrayLike, cp: ArrayLike, *, literal: bool = False
) -> ValIC:
    """Score a mixture of k von Mises-Fisher components on N directions.

    Args:
        X: N x 3, one unit vector in each row.
        param: the mixture: directions `mu` (k x 3), concentrations `kappa` (k) and `weight` (k).
        labels: each point's cluster (N), from 1.
        cp: N x k, each point's memberships.
        literal: keep the original's NaN and Inf.

    Returns:
        `valIC`: the criteria, for each of which lower is better, and their parts.
    """
    X, param, labels, cp = check_ic_values(X, param, labels, cp, literal=literal)
    repair = Repair(literal)
    N = len(X)  # m:23

    # Each criterion charges N^beta * log(log(N)) for a parameter, with its own beta.
    beta_aic = (log(3) - log(log(log(N)))) / log(N)  # m:26
    beta_bic = (log(log(N)) - log(log(log(N)))) / log(N)  # m:27
    beta_min = log(log(N)) / log(N)  # m:28
    beta_max = 1 - beta_min  # m:29
    beta_range = np.concatenate(  # m:30
        [[0, beta_aic, beta_bic], matlab.colon(beta_min, (beta_max - beta_min) / 20, beta_max)]
    )

    # The first charge comes to 3, not Akaike's 2, and the second to log(N).
    C_phi_beta_k_aic = N**beta_aic * log(log(N))  # m:33
    C_phi_beta_k_bic = N**beta_bic * log(log(N))  # m:34
    C_phi_beta_k_beta_min = N**beta_min * log(log(N))  # m:35
    C_phi_beta_k_beta_max = N**beta_max * log(log(N))  # m:36
    C_phi_beta_k_beta_range = N**beta_range * log(log(N))  # m:37

    mu = param.mu  # m:40
    kappa = param.kappa  # m:41
    alpha = param.weight  # m:42

    k = len(alpha)  # m:44
    p = mu.shape[1]  # m:45

    # 5k - 1 parameters: a unit vector is counted as three.
    P_k = k * (p + 1) + k - 1  # m:48

    # A component's density is kappa / (4 pi sinh(kappa)) * exp(kappa mu'x).
    logWeight = np.log(alpha)  # m:53
    logNormTerm = np.log(kappa) - np.log(4 * np.pi * np.sinh(kappa))  # m:54
    logNormTerm = repair.sinh_overflow(logNormTerm, kappa)
    logExpTerm = matlab.bsxfun(np.multiply, kappa, matlab.mtimes(mu, X.T).T)  # m:55

    logClassCondLiklihood = matlab.bsxfun(np.add, logWeight + logNormTerm, logExpTerm)  # m:57
    del logExpTerm

    ClassCondLiklihood = matlab.exp(logClassCondLiklihood)  # m:60
    llh = matlab.sum(  # m:61
        repair.log_of_sums(matlab.log(matlab.sum(ClassCondLiklihood, 2)), logClassCondLiklihood)
    )
    del logClassCondLiklihood, ClassCondLiklihood

    cp = cp + 0.00001  # m:63
    lcp = matlab.log(cp)  # m:64

    # Each point's log-membership in its own cluster. A label above k counts for nothing.
    sumLCPOp = 0.0  # m:66
    for tnumcl in range(k):  # m:67
        tindxs = matlab.find(labels == tnumcl + 1)  # m:68
        sumLCPOp += matlab.sum(lcp[:, tnumcl][tindxs - 1])  # m:69

    valIC = blank(ValIC)
    valIC.BIC = -2 * llh + C_phi_beta_k_bic * P_k  # m:73
    valIC.AIC = -2 * llh + C_phi_beta_k_aic * P_k  # m:74
    valIC.ICL = -2 * llh + log(N) * P_k - 2 * sumLCPOp  # m:75
    valIC.EME = sumLCPOp  # m:76
    valIC.LLHT = -2 * llh  # m:77
    valIC.COMT = log(N) * P_k  # m:78
    valIC.beta_min = -2 * llh + C_phi_beta_k_beta_min * P_k  # m:79
    valIC.beta_max = -2 * llh + C_phi_beta_k_beta_max * P_k  # m:80
    valIC.beta_range = -2 * llh + C_phi_beta_k_beta_range * P_k  # m:81
    valIC.beta_range_actVal = beta_range  # m:82
    valIC.llh = llh  # m:83
    return valIC
