"""log(sum(exp(x))) without overflow: a port of MMPM/ToolKit/logsumexp.m, by Michael Chen."""

import numpy as np
from numpy.typing import ArrayLike

from matport.runtime.checks_mmpm import check_logsumexp
from matport.runtime.structs import Floats


def logsumexp(x: ArrayLike, dim: int | None = None) -> Floats | float:  # m:1
    """Sum along the 1-based dimension `dim`: by default, the first that is longer than 1."""
    x, dim = check_logsumexp(x, dim)
    if dim is None:  # m:5
        dim = next((i for i, size in enumerate(x.shape, 1) if size != 1), 1)  # m:7-8
    with np.errstate(all="ignore"):
        s = logsumexp_terms(x, dim - 1)[0]
    # MATLAB keeps the summed dimension with length 1. A vector or a number needs no such axis.
    if x.ndim <= 2 or s.size == 1:
        return s.item() if s.size == 1 else s.ravel()
    return s[..., 0] if dim == x.ndim else s


def logsumexp_terms(x: Floats, axis: int) -> tuple[Floats, Floats, Floats]:
    """s, then the terms and their total: term / total is exp(x - s), which EM needs next."""
    y = np.fmax.reduce(x, axis, keepdims=True)  # m:12
    x = x - y  # m:13
    total = np.exp(x, out=x).sum(axis, keepdims=True)  # m:14
    s = y + np.log(total)  # m:14
    # Where the largest term is infinite, x - y was NaN.
    i = ~np.isfinite(y)  # m:15
    if i.any():  # m:16
        s[i] = y[i]  # m:17
    return s, x, total
