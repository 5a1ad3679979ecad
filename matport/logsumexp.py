"""log(sum(exp(x))) without overflow: a port of MMPM/ToolKit/logsumexp.m, by Michael Chen."""

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.runtime.calls import port
from matport.runtime.checks.densities import check_logsumexp
from matport.runtime.structs import Floats, in_memory


@port
def logsumexp(x: ArrayLike, dim: int | None = None) -> Floats | float:  # m:1
    """The logarithm of a sum of exponentials.

    Args:
        x: an array of any shape.
        dim: the 1-based dimension to sum along; by default, the first that is longer than 1.

    Returns:
        `s`, in which that dimension has length 1. A vector comes back 1-D and a number as a float.
    """
    x, dim = check_logsumexp(x, dim)
    if dim is None:  # m:5
        dim = next((i for i, size in enumerate(x.shape, 1) if size != 1), None)  # m:7
        if dim is None:  # m:8
            dim = 1  # m:8

    # With the largest term taken out, no exponential is above 1.
    y = matlab.max_value(x, dim, keepdims=True)  # m:12
    x = matlab.bsxfun(np.subtract, x, y)  # m:13
    s = y + matlab.log(matlab.sum(matlab.exp(x), dim, keepdims=True))  # m:14
    # Where the largest term is infinite, x - y was NaN.
    i = matlab.find(~np.isfinite(y))  # m:15
    if len(i):  # m:16
        # i counts down the columns, which is along the rows of the transpose.
        s.T.flat[i - 1] = y.T.flat[i - 1]  # m:17
    return in_memory(s)  # a vector becomes 1-D, and one number a float
