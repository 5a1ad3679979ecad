"""Functions that go element by element."""

from collections.abc import Callable
from typing import Any

import numpy as np

from matport.matlab.arrays import Array
from matport.parallel.threads import GRAIN, in_pieces


def _threaded(function: np.ufunc, cost: int) -> Callable[[Array], Array]:
    """The same function on threads. It takes as long as `cost` additions for each value."""

    def apply(x: Array) -> Array:
        contiguous = x.flags.forc  # in either Fortran's order or C's
        if cost * x.size < 2 * GRAIN or not contiguous:
            return function(x)
        result = np.empty_like(x)
        source, target = x.ravel("K"), result.ravel("K")
        in_pieces(lambda n: function(source[n], out=target[n]), x.size, cost * x.size)
        return result

    return apply


exp = _threaded(np.exp, cost=4)
log = _threaded(np.log, cost=4)
log2 = _threaded(np.log2, cost=4)
sqrt = _threaded(np.sqrt, cost=2)


def bsxfun(function: np.ufunc, A: Any, B: Any) -> Array:
    """`bsxfun(function, A, B)`, with numpy's broadcasting: a 1-D array is a row."""
    if A.size < 2 * GRAIN and B.size < 2 * GRAIN and A.ndim < 3:
        return function(A, B)
    larger = A if A.size >= B.size else B
    shape = np.broadcast_shapes(A.shape, B.shape)
    result = np.empty(shape, order="F" if larger.flags.f_contiguous else "C")
    axis = shape.index(max(shape)) - len(shape)  # the longest, counted from the back

    def piece(array: Array, n: slice) -> Array:
        """The part n of that axis, or all of an array that is broadcast along it."""
        if array.ndim < -axis or array.shape[axis] == 1:
            return array
        return array[(..., n) + (slice(None),) * (-axis - 1)]

    in_pieces(
        lambda n: function(piece(A, n), piece(B, n), out=piece(result, n)), shape[axis], result.size
    )
    return result
