"""Constants, and functions of one number."""

import math
import sys
from collections.abc import Callable

eps = sys.float_info.epsilon
realmin = sys.float_info.min

FIRST_STEP, LONGEST_STEP = 1.05, 1e3
"""The first and the largest factor by which `fzero` widens its search. Each step squares it."""


def round(x: float) -> int:
    """`round(x)`. Halves go away from zero; Python's go to the even neighbour."""
    fraction, whole = math.modf(x)
    return int(whole) + int(2 * fraction)


def divide(a: float, b: float) -> float:
    """`a / b`: Inf or NaN where b is 0, at which Python raises."""
    return a / b if b else a * math.copysign(math.inf, b)


def fzero(fun: Callable[[float], float], x0: float) -> float:
    """`fzero(fun, x0)` for a falling function of a positive number, to the last few bits.

    The search for a change of sign widens from x0, and scipy's Brent method closes in. It works on
    1/x, in which SMM_EM's equation is nearly a straight line. Where rounding leaves no change of
    sign to find, x0 is as good a root as any.
    """
    import scipy.optimize

    known: dict[float, float] = {}

    def at(t: float) -> float:
        """`fun` at 1/t. Brent's method asks again for the ends that the search has found."""
        if t not in known:
            known[t] = float(fun(1 / t))
        return known[t]

    near = 1 / float(x0)
    sign = math.copysign(1, at(near))
    factor = FIRST_STEP**-sign  # where fun is positive, the root is at a larger x and a smaller t
    while at(near) != 0:
        far = near * factor
        if not realmin < far < math.inf:
            break
        if at(far) * sign <= 0:
            return 1 / scipy.optimize.brentq(at, near, far, xtol=realmin, rtol=1e-14, maxiter=2000)
        near = far
        factor = min(max(factor * factor, 1 / LONGEST_STEP), LONGEST_STEP)
    return x0
