"""Matrix products and factorisations, each as the BLAS call that suits its shapes."""

import math
from functools import cache
from typing import Any

import numpy as np

from matport.matlab.arrays import Array
from matport.parallel.threads import GRAIN, in_fixed_pieces, in_pieces

PANEL = 24
"""Rows of a triangular matrix to multiply at a time."""
BLOCK = 1024
"""Points to sum over at a time."""


@cache
def _lapack() -> Any:
    from scipy.linalg import lapack

    return lapack


def chol(A: Array) -> tuple[Array, int]:
    """`[U, p] = chol(A)`: only the upper triangle is read, and p is 0 if it is positive definite.

    Otherwise p is the column at which the factor failed. OpenBLAS factors NaN without complaint,
    so a factor that is not finite fails here too.
    """
    U, p = _lapack().dpotrf(A)
    if not p and not math.isfinite(sum(U.diagonal().tolist())):  # quicker than numpy on so few
        p = int(np.isfinite(U.diagonal()).argmin()) + 1
    return (U[: p - 1, : p - 1], p) if p else (U, 0)


def mldivide(L: Array, X: Array) -> Array:
    """`L \\ X` for a lower triangular L: a product with its inverse, which BLAS does faster."""
    inverse = _lapack().dtrtri(L.T)[0].T  # dtrtri inverts an upper triangle
    d, N = X.shape
    if X.size < GRAIN:
        return inverse @ X
    Q = np.empty((d, N))
    step = PANEL if d >= 2 * PANEL else d

    def solve(n: slice) -> None:
        for top in range(0, d, step):  # skipping most of the zeros above the diagonal
            end = top + step
            np.matmul(inverse[top:end, :end], X[:end, n], out=Q[top:end, n])

    in_fixed_pieces(solve, N, X.size)
    return Q


def mrdivide(A: Array, B: Array) -> Array:
    """`A / B` for a B that has passed `chol`. A nearly singular one is no error, as in MATLAB."""
    return _lapack().dposv(B, A.T)[1].T


def eig(A: Array) -> tuple[Array, Array]:
    """`[V, D] = eig(A)` for a symmetric A: the eigenvalues rise along the diagonal of D."""
    values, V = np.linalg.eigh(A, UPLO="U")
    return V, np.diag(values)


def mtimes(A: Array, B: Array) -> Array:
    """`A * B`. numpy sees for itself when B is A', and then computes half of it."""
    if A.size < GRAIN and B.size < GRAIN:
        return np.dot(A, B)
    # A large product is shared among the threads along its longest dimension.
    if B.ndim == 2 and A.shape[1] > max(len(A), B.shape[1]):
        return _summed_over_blocks(A, B)
    if B.ndim == 2 and B.shape[1] > len(A):
        wide = np.empty((len(A), B.shape[1]))
        in_fixed_pieces(
            lambda n: np.matmul(A, B[:, n], out=wide[:, n]), B.shape[1], wide.size + B.size
        )
        return wide
    tall = np.empty((len(A), *B.shape[1:]), order="F")
    in_fixed_pieces(lambda n: np.matmul(A[n], B, out=tall[n]), len(A), tall.size + A.size)
    return tall


def _summed_over_blocks(A: Array, B: Array) -> Array:
    """A product whose inner dimension is the long one, as a sum over blocks of the points.

    The blocks go to numpy as one stack. It then releases the interpreter lock, so that threads can
    work side by side, which it does not do for a single small product.
    """
    count = len(B) // BLOCK
    end = count * BLOCK
    left = A[:, :end].reshape(len(A), count, BLOCK).swapaxes(0, 1)
    right = B[:end].reshape(count, BLOCK, B.shape[1])
    products = np.empty((count, len(A), B.shape[1]))

    def multiply(n: slice) -> None:
        if len(A) <= 3:  # BLAS spends longer packing so few rows than multiplying them
            np.vecdot(left[n, :, None], right[n].mT[:, None], out=products[n])
        else:
            np.matmul(left[n], right[n], out=products[n])

    in_pieces(multiply, count, A.size + B.size)
    return products.sum(axis=0) + A[:, end:] @ B[end:]


def page_times(A: Array, B: Array) -> Array:
    """`A(:, :, j) * B(j, :)'` as column j, for every page j of A."""
    result = np.empty((len(A), len(B)), order="F")
    pages, vectors, target = A.transpose(2, 0, 1), B[:, :, None], result.T[:, :, None]
    in_pieces(lambda j: np.matmul(pages[j], vectors[j], out=target[j]), len(B), A.size)
    return result


def cov(X: Array) -> Array:
    """`cov(X)` of the rows of X, always 2-D. A single row counts as a sample of its own values."""
    if X.size == 1:
        return np.zeros((1, 1))
    return np.atleast_2d(np.cov(X if len(X) == 1 else X.T))


def polyfit(x: Array, y: Array, degree: int) -> Array:
    """`polyfit(x, y, degree)`: least squares by the QR factors of the Vandermonde matrix.

    numpy's takes another route and so rounds differently, which decides ties between two fits.
    Where R is exactly singular, the solution is the shortest of the many. Where only rounding keeps
    it from that, the solution is rounding noise, as Octave's is.
    """
    V = np.vander(x, degree + 1)
    Q, R = np.linalg.qr(V)
    if not R.diagonal().all():
        return np.linalg.lstsq(V, y)[0]
    # Column-major, as in MATLAB: the layout chooses the BLAS call, and with it the rounding.
    return _lapack().dtrtrs(R, np.asfortranarray(Q).T @ y)[0]
