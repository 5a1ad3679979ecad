"""log(sum(exp(x))) without overflow: a port of MMPM/ToolKit/logsumexp.m, by Michael Chen."""

import numpy as np
from numpy.typing import ArrayLike

from matport.runtime.blocks import Blocks
from matport.runtime.checks_mmpm import check_logsumexp
from matport.runtime.structs import Floats


def logsumexp(x: ArrayLike, dim: int | None = None) -> Floats | float:  # m:1
    """Sum along the 1-based dimension `dim`: by default, the first that is longer than 1."""
    x, dim = check_logsumexp(x, dim)
    if dim is None:  # m:5
        dim = next((i for i, size in enumerate(x.shape, 1) if size != 1), 1)  # m:7-8
    terms = np.moveaxis(x, dim - 1, 0).reshape(x.shape[dim - 1], -1)
    s = np.empty(terms.shape[1])
    with Blocks(len(s), len(terms)) as blocks:
        blocks.fill(lambda n: logsumexp_terms(terms[:, n].copy()), s)
    # MATLAB keeps the summed dimension with length 1. A vector or a number needs no such axis.
    if x.ndim <= 2 or s.size == 1:
        return s.item() if s.size == 1 else s
    return s.reshape(x.shape[: dim - 1] + (1,) * (dim < x.ndim) + x.shape[dim:])


def logsumexp_terms(x: Floats) -> tuple[Floats, Floats]:
    """s for each column. x becomes the terms of `total`, so that x / total is exp(x - s)."""
    y = np.fmax.reduce(x, axis=0)  # m:12
    x -= y  # m:13
    total = np.exp(x, out=x).sum(axis=0)  # m:14
    s = y + np.log(total)  # m:14
    # Where the largest term is infinite, x - y was NaN.
    i = ~np.isfinite(y)  # m:15
    if i.any():  # m:16
        s[i] = y[i]  # m:17
    return s, total
