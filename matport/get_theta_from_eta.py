"""A concentration from a mean length: a port of MBHC-FMM/getThetaFromEta.m, by Md Abul Hasnat.

Omitted:
    m:23,38  the index into x_v; only the latest value is kept
"""

import math

from numpy.typing import ArrayLike

from matport.runtime.checks_mbhc import check_get_theta_from_eta


def get_theta_from_eta(D: ArrayLike) -> float:  # m:1
    """The concentration x of a 3-D von Mises-Fisher distribution whose mean has length D."""
    return newton(check_get_theta_from_eta(D))


def newton(D: float) -> float:
    """Newton's method on coth(x) - 1/x = D. It stops early, up to 3e-7 from the root."""
    x = 1.0  # m:19
    diff = 100.0  # m:21
    x_v = 500000.0  # m:22

    while diff > 0.001:  # m:25
        # math.tanh gives Octave's last bit far more often than numpy's does.
        a = math.tanh(x) ** -1  # m:26
        b = x**-1  # m:27

        fx = a - b - D  # m:29
        f1x = 1 - a**2 + b**2  # m:30
        if f1x == 0:  # There is no root above D = 1: x runs away, and MATLAB divides by zero.
            return math.inf

        x = x - fx / f1x  # m:32
        diff = abs(x_v - x)  # m:36
        x_v = x  # m:34
    return x
