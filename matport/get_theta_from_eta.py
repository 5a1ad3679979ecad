"""A concentration from a mean length: a port of MBHC-FMM/getThetaFromEta.m, by Md Abul Hasnat."""

import math

from numpy.typing import ArrayLike

from matport import matlab
from matport.runtime.calls import port
from matport.runtime.checks.mbhc import check_get_theta_from_eta


@port
def get_theta_from_eta(D: ArrayLike) -> float:  # m:1
    """Solve coth(x) - 1/x = D by Newton's method, which stops early: up to 3e-7 from the root.

    Args:
        D: the length of a mean of unit vectors, from 0 to 1.

    Returns:
        `x`, the concentration of the 3-D von Mises-Fisher distribution with such a mean.
    """
    D = float(check_get_theta_from_eta(D))
    x = 1.0  # m:19

    diff = 100.0  # m:21
    x_v = [500000.0]  # m:22
    ii = 2  # m:23

    while diff > 0.001:  # m:25
        # math.tanh gives Octave's last bit far more often than numpy's does.
        a = math.tanh(x) ** -1  # m:26
        b = x**-1  # m:27

        # The equation's left side less its right, and the slope of that.
        fx = a - b - D  # m:29
        f1x = 1 - a**2 + b**2  # m:30

        # A slope of 0 gives Inf, as in MATLAB, and not an exception.
        x -= matlab.divide(fx, f1x)  # m:32

        x_v.append(x)  # m:34

        diff = abs(x_v[ii - 2] - x)  # m:36

        ii += 1  # m:38
    return x
