"""Functions that remove one dimension of an array."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from matport.matlab.arrays import Array
from matport.parallel.threads import GRAIN, in_fixed_pieces, in_pieces


def _reduce(function: np.ufunc, A: Array, dim: int, keepdims: bool) -> Array:
    """Reduce along the 1-based `dim`, on threads if A is a large matrix."""
    if A.size < 2 * GRAIN or A.ndim != 2:
        return function.reduce(A, dim - 1, keepdims=keepdims)
    rows = A if dim == 1 else A.T
    result = np.empty(rows.shape[1])
    in_pieces(lambda n: function.reduce(rows[:, n], 0, out=result[n]), len(result), A.size)
    return np.expand_dims(result, dim - 1) if keepdims else result


def sum(A: Array, dim: int | None = None, *, keepdims: bool = False) -> Any:
    """`sum(A, dim)`. Without `dim` it adds up the columns, but a single row along its length."""
    if dim is None:
        dim = 2 if A.ndim == 2 and len(A) == 1 else 1
    return _reduce(np.add, A, dim, keepdims)


def max_value(A: Array, dim: int, *, keepdims: bool = False) -> Array:
    """`max(A, [], dim)` with one output. NaN is skipped, where numpy's max picks it."""
    return _reduce(np.fmax, A, dim, keepdims)


@cache
def _ranks(count: int) -> tuple[Array, Array]:
    """A rank for each row, from `count` for the first down to 1, and the 1-based row of each rank.

    Rank 0 means that no row was found, and gives row 1.
    """
    rank = np.arange(count, 0, -1, dtype=np.min_scalar_type(count))
    return rank[:, None], np.r_[1, rank].astype(np.int64)


def _with_index(function: np.ufunc) -> Callable[..., tuple[Any, Any]]:
    """MATLAB's two-output `max` or `min`, from numpy's `fmax` or `fmin`."""

    def search(rows: Array, value: Any = None, index: Any = None) -> tuple[Array, Array]:
        # The first row that holds a column's extreme is the one with the highest rank. Finding it
        # this way is several times faster than numpy's argmax down short columns.
        rank, row_of_rank = _ranks(len(rows))
        value = function.reduce(rows, 0, out=value)
        holds_extreme = (value == rows).view(np.uint8)
        highest_rank = np.maximum.reduce(holds_extreme * rank, 0)
        return value, row_of_rank.take(highest_rank, out=index, mode="clip")

    def extreme(A: Array, dim: int = 1) -> tuple[Any, Any]:
        """`[value, i] = max(A, [], dim)`: the first of equals, NaN skipped, 1 if all are NaN."""
        if A.ndim == 1:
            value, index = search(A[:, None])
            return value[0], int(index[0])
        rows = A if dim == 1 else A.T
        if A.size < 2 * GRAIN:
            return search(rows)
        value, index = np.empty(rows.shape[1]), np.empty(rows.shape[1], np.int64)
        in_pieces(lambda n: search(rows[:, n], value[n], index[n]), len(value), A.size)
        return value, index

    return extreme


max = _with_index(np.fmax)
min = _with_index(np.fmin)


def dot(A: Array, B: Array) -> Array:
    """`dot(A, B, 1)`: the scalar product of each pair of columns."""
    if A.size < 2 * GRAIN:
        return np.einsum("dn,dn->n", A, B)
    result = np.empty(A.shape[1])
    in_fixed_pieces(
        lambda n: np.einsum("dn,dn->n", A[:, n], B[:, n], out=result[n]), len(result), A.size
    )
    return result
