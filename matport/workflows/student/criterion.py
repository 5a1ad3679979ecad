"""The Bayesian information criterion, by which k is chosen."""

import math


def parameters(K: int, d: int) -> int:
    """Each of K components has a weight, a mean, a covariance and a df. The weights sum to 1."""
    return K * (1 + d + d * (d + 1) // 2 + 1) - 1


def bic(total_llh: float, N: int, K: int, d: int) -> float:
    """BIC, from the log-likelihood of all N points. Lower is better."""
    return -2 * total_llh + parameters(K, d) * math.log(N)
