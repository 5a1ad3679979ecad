"""The arguments of `loggausspdf`, `logstudentpdf` and `logsumexp`."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from matport.runtime import arguments as arg
from matport.runtime.calls import outermost
from matport.runtime.checks.mmpm import check_degrees_of_freedom, require_dimension
from matport.runtime.errors import MalformedArgument
from matport.runtime.structs import Floats


def has_no_columns(value: Any) -> bool:
    """Whether it is a matrix of no points or patches, which the originals pass to each other."""
    if not isinstance(value, np.ndarray) or value.ndim != 2:
        return False
    return len(value) > 0 and value.shape[1] == 0


def _expand_together(X: Floats, means: Floats) -> bool:
    """Whether `bsxfun` can subtract the matrix `means` from X without adding rows to it."""
    rows, columns = means.shape
    return rows in (1, len(X)) and (columns in (1, X.shape[1]) or X.shape[1] == 1)


@outermost
def check_loggausspdf(
    X: ArrayLike, means: ArrayLike, covs: ArrayLike
) -> tuple[Floats, Floats, Floats]:
    """X as d x N, `means` with d rows, and `covs` as d x d."""
    points = np.asarray(X, float) if has_no_columns(X) else arg.points(X, "X")
    centres = np.asarray(means, float) if has_no_columns(means) else arg.numbers(means, "means")
    d = math.isqrt(arg.numbers(covs, "covs").size)

    if centres.size == 1:  # one number stands for every coordinate
        centres = np.full((d, 1), centres.item())
    elif centres.ndim == 2 and len(points) == d and _expand_together(points, centres):
        centres = np.broadcast_to(centres, (d, centres.shape[1]))
    elif centres.size == max(centres.shape):  # a vector, whichever way it lies
        centres = centres.reshape(-1, 1)
    else:
        raise MalformedArgument(
            f"means must be d x 1 or d x N, but is {arg.size_text(centres.shape)}, "
            f"and X is {arg.size_text(points.shape)}"
        )

    d = len(centres)
    if np.ndim(X) == 1 and points.size == d:  # one point
        points = points.T
    require_dimension(points, d, "means")
    return points, centres, arg.shaped(covs, "covs", (d, d), "d x d")


@outermost
def check_logstudentpdf(
    X: ArrayLike, freedom: ArrayLike, means: ArrayLike, covs: ArrayLike
) -> tuple[Floats, float, Floats, Floats]:
    """As `check_loggausspdf`, with `freedom` as one positive number."""
    X, means, covs = check_loggausspdf(X, means, covs)
    return X, check_degrees_of_freedom(freedom, "freedom", 1)[0], means, covs


@outermost
def check_logsumexp(x: ArrayLike, dim: int | None) -> tuple[Floats, int | None]:
    """x with at least `dim` axes. A 1-D x is a vector that lies along `dim`."""
    if has_no_columns(x) and dim == 1:
        return np.asarray(x, float), 1
    x = arg.numbers(x, "x", finite=False)
    if dim is None:
        return np.atleast_1d(x), None
    # Every dimension past the last has length 1, so the first of them can stand for all.
    first_unused = max(x.ndim, 2) + 1
    dim = min(arg.whole(dim, "dim (which is 1-based)"), first_unused)
    if x.ndim == 1 and dim == 2:
        return x, 1
    return x.reshape(x.shape + (1,) * (dim - x.ndim)), dim
