"""Data to which no mixture with positive definite covariances can be fitted."""

import numpy as np

from matport import matlab
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats
from matport.runtime.wording import spelled

SQUARABLE = 1e140
"""The square of a column's range, and of its inverse, must be well within float64."""
SWAMPED = 1e-6
"""The authors' recipe cannot fit a column with a smaller range: EM adds eps to each variance."""
DEPENDENT = 1e-14
"""An axis with less than this share of the largest variance holds only rounding errors."""
INVOLVED = 1e-3
"""A column with less weight than this in such an axis is not named as its cause."""


def require_enough_rows(N: int, d: int) -> None:
    """Refuse data with no more rows than columns."""
    if d >= N:
        raise MatportError(
            f"{N:,} observations cannot fit a covariance in {d:,} dimensions; the data must have "
            f"one row per observation, so they may need {spelled('transposing')}"
        )


def require_spread(X: Floats, names: list[str] | None, any_units: bool) -> None:
    """Refuse a constant column, and one in extreme units. The search can take `any_units`."""
    for i, extent in enumerate(np.ptp(X, axis=1)):
        column = f"column {repr(names[i]) if names else i + 1} of the data"
        if not extent:
            raise MatportError(
                f"{column} is constant, so no covariance is positive definite; leave it out"
            )
        if not 1 / SQUARABLE < extent < SQUARABLE:
            raise MatportError(f"{column} spans {extent:.2g}, which cannot be squared; rescale it")
        if extent < SWAMPED and not any_units:
            raise MatportError(
                f"{column} spans only {extent:.2g}, and the eps that EM adds to each variance "
                "would swamp it; rescale it"
            )


def require_independent(Z: Floats) -> None:
    """Refuse standard data, without their fill values, in which one column follows from others."""
    # Far points are drawn in toward the most central one, so that none makes the rest look flat.
    Z = Z - Z[:, matlab.dot(Z, Z).argmin(), None]
    Z = Z / np.maximum(np.abs(Z).max(axis=0), 1)
    variances, axes = np.linalg.eigh(Z @ Z.T)
    if variances[0] > DEPENDENT * variances[-1]:
        return
    *others, last = np.flatnonzero(np.abs(axes[:, 0]) > INVOLVED) + 1
    if others:
        fault = f"a linear function of {', '.join(map(str, others))}"
    else:
        fault = "constant but for a fill value"
    raise MatportError(
        f"column {last} of the data is {fault}, so no covariance is positive definite; leave it out"
    )
