"""Weighted piecewise linear regression: a port of MBHC-FMM/wplr.m, by Md Abul Hasnat.

Omitted:
    m:15  the polynomials' degree, which is always 1
"""

import numpy as np
from numpy.typing import ArrayLike

from matport.runtime import matlab
from matport.runtime.checks_mbhc import check_wplr
from matport.runtime.structs import Floats


def wplr(  # m:1
    x: ArrayLike, y: ArrayLike, wt: ArrayLike | None = None
) -> tuple[int, Floats, Floats]:
    """The knee of a curve: the 1-based position `cf` at which two straight lines fit it best.

    `wt` weighs the squared errors of the left and right lines. Both lines include the knee, which
    is never the first or last point. `line1` and `line2` are their fitted values.
    """
    x, y, wt = check_wplr(x, y, wt)
    if wt is None:  # m:35
        wt = np.ones(2)  # m:36-37

    def linear_fits(c: int) -> tuple[Floats, Floats]:
        linearFit1 = matlab.linear_fit(x[:c], y[:c])  # m:20-21,23-24
        linearFit2 = matlab.linear_fit(x[c - 1 :], y[c - 1 :])  # m:27-28,30-31
        return linearFit1, linearFit2

    ss = np.full(len(x), np.inf)  # m:17
    for c in range(2, len(x)):  # m:19
        linearFit1, linearFit2 = linear_fits(c)
        err1 = ((linearFit1 - y[:c]) ** 2).sum()  # m:25
        err2 = ((linearFit2 - y[c - 1 :]) ** 2).sum()  # m:33
        ss[c - 1] = wt[0] * err1 + wt[1] * err2  # m:40

    cf = int(matlab.argmin(ss[:, None])[0])  # m:43
    line1, line2 = linear_fits(cf)  # m:44-45
    return cf, line1, line2
