"""Functions that sort each column."""

import numpy as np

from matport.matlab.arrays import Array
from matport.parallel.threads import in_pieces


def sort_index(A: Array) -> Array:
    """`[~, idx] = sort(A, 1)`: the 1-based rows from least to greatest, and equals in order."""
    idx = np.empty(A.shape[::-1], np.int64)

    def sort(n: slice) -> None:
        columns = np.ascontiguousarray(A[:, n].T)
        order = columns.argsort()
        # numpy's fast sort does not keep equals in order, so columns with any are sorted again.
        tied = (np.diff(np.take_along_axis(columns, order, 1)) == 0).any(axis=1)
        order[tied] = columns[tied].argsort(kind="stable")
        np.add(order, 1, out=idx[n])

    in_pieces(sort, len(idx), 4 * A.size)
    return idx.T


def median(A: Array) -> Array:
    """`median(A, 1)`. On short columns, sorting is several times faster than numpy's selection."""
    columns = A.T.copy()
    columns.sort()
    return (columns[:, (len(A) - 1) // 2] + columns[:, len(A) // 2]) / 2
