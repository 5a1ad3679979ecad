"""Weighted piecewise linear regression: a port of MBHC-FMM/wplr.m, by Md Abul Hasnat."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.runtime.calls import port
from matport.runtime.checks.mbhc import check_wplr
from matport.runtime.structs import Floats


@port
def wplr(  # m:1
    x: ArrayLike, y: ArrayLike, wt: ArrayLike | None = None
) -> tuple[int, Floats, Floats]:
    """Find the knee of a curve: the point at which two straight lines fit it best.

    Args:
        x, y: the curve's n points, at least 3.
        wt: the weights of the left and right lines' squared errors; by default 1 and 1.

    Returns:
        `cf`, the knee's position from 1, which is never 1 or n, and `line1` and `line2`, the fitted
        values of the two lines. Both include the knee.
    """
    x, y, wt = check_wplr(x, y, wt)
    unweighted = wt is None
    wt = np.empty(2) if wt is None else wt
    deg = [1, 1]  # m:15

    ss = np.full(len(x), np.inf)  # m:17
    linearFit1: list[Any] = [None] * len(x)
    linearFit2: list[Any] = [None] * len(x)

    # c counts from 0 here, and cf from 1.
    for c in range(1, len(x) - 1):  # m:19
        x1 = x[: c + 1]  # m:20
        y1 = y[: c + 1]  # m:21

        linearCoef1 = matlab.polyfit(x1, y1, deg[0])  # m:23
        linearFit1[c] = np.polyval(linearCoef1, x1)  # m:24
        err1 = np.sum((linearFit1[c] - y1) ** 2)  # m:25

        x2 = x[c:]  # m:27
        y2 = y[c:]  # m:28

        linearCoef2 = matlab.polyfit(x2, y2, deg[1])  # m:30
        linearFit2[c] = np.polyval(linearCoef2, x2)  # m:31

        err2 = np.sum((linearFit2[c] - y2) ** 2)  # m:33

        if unweighted:  # m:35
            wt[0] = 1  # m:36
            wt[1] = 1  # m:37

        ss[c] = wt[0] * err1 + wt[1] * err2  # m:40

    _, cf = matlab.min(ss)  # m:43
    line1 = linearFit1[cf - 1]  # m:44
    line2 = linearFit2[cf - 1]  # m:45
    return cf, line1, line2
