"""Making, indexing and resizing arrays."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from matport.matlab.scalars import eps

Array = NDArray[Any]


def zeros(*size: int) -> Array:
    """`zeros(m, n)`."""
    return np.zeros(size, order="F")


def empty(*size: int) -> Array:
    """Room for a variable that MATLAB grows as a loop assigns to it."""
    return np.empty(size, order="F")


def grow(A: Array, width: int) -> Array:
    """What assigning to column `width` does to a narrower A: it adds columns of zeros."""
    if A.shape[1] >= width:
        return A
    grown = np.zeros((len(A), width), A.dtype, order="F")
    grown[:, : A.shape[1]] = A
    return grown


def columns(A: Array, numbers: Array) -> Array:
    """`A(:, numbers)` for increasing numbers. If that is all of A, it is A itself."""
    return A if len(numbers) == A.shape[1] else A.T[numbers - 1].T


def length(A: Array) -> int:
    """`length(A)`: the longest side, which is not always the number of rows."""
    return max(A.shape) if A.size else 0


def find(mask: Array) -> Array:
    """`find(mask)`: the numbers of the true entries, counted from 1 down the columns."""
    return mask.ravel(order="F").nonzero()[0] + 1


def unique(labels: Array) -> Array:
    """`unique(labels)` of cluster numbers, by counting instead of sorting."""
    return np.bincount(labels).nonzero()[0]


def colon(start: float, step: float, stop: float) -> Array:
    """`start:step:stop`. It reaches `stop` despite rounding, where `arange` often does not."""
    if step == 0:
        return np.empty(0, np.int64)
    slack = 2 * eps * max(abs(start), abs(stop)) / abs(step)
    return start + np.arange(math.floor((stop - start) / step + slack) + 1) * step
