"""Matrix products on a block of points, each in the form that numpy runs fastest.

`@` keeps the interpreter lock while it makes a small result, however long that takes, and so stalls
the other threads. `np.dot` does not.
"""

import numpy as np

from matport.runtime.structs import Floats

PANEL = 24
"""Rows of a triangular matrix to multiply at a time."""


def over_points(A: Floats, B: Floats) -> Floats:
    """A * B', where both have a column per point."""
    return np.dot(A, B.T)


def with_ones(X: Floats) -> Floats:
    """X above a row of ones, so that one product makes A * X + b as [A b] * [X; 1]."""
    return np.vstack([X, np.ones(X.shape[1])])


def gram(Xo: Floats, out: Floats) -> None:
    """Xo * Xo' for each of a stack of matrices."""
    if Xo.shape[1] <= 3:  # BLAS spends longer packing so few rows than multiplying them
        np.vecdot(Xo[:, :, None], Xo[:, None], out=out)
    else:
        for matrix, result in zip(Xo, out, strict=True):
            np.dot(matrix, matrix.T, out=result)


def lower_times(L: Floats, Xo: Floats) -> Floats:
    """L * Xo for stacks of matrices, skipping most of the zeros above L's diagonal."""
    d = L.shape[1]
    if d < 2 * PANEL:
        return L @ Xo
    Q = np.empty_like(Xo)
    for top in range(0, d, PANEL):
        end = top + PANEL
        np.matmul(L[:, top:end, :end], Xo[:, :end], out=Q[:, top:end])
    return Q
