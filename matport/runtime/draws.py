"""Random rows from the two distributions."""

import numpy as np
from numpy.typing import ArrayLike

from matport.runtime.structs import Floats, Ints


def student_t(
    rng: np.random.Generator, n: int, mean: ArrayLike, cov: ArrayLike, df: float
) -> Floats:
    """n rows from a multivariate Student-t distribution."""
    root = np.linalg.cholesky(np.asarray(cov, float))
    normal = rng.standard_normal((n, len(root))) @ root.T
    return np.asarray(mean) + normal / np.sqrt(rng.chisquare(df, (n, 1)) / df)


def von_mises_fisher(rng: np.random.Generator, n: int, mu: ArrayLike, kappa: float) -> Floats:
    """Draw directions from one von Mises-Fisher distribution.

    Args:
        rng: the source of random numbers.
        n: how many directions to draw.
        mu: the mean direction, of any length.
        kappa: the concentration, above 0.

    Returns:
        n x 3 unit vectors.
    """
    axis = np.asarray(mu) / np.linalg.norm(np.asarray(mu))
    # In three dimensions, the cosine of the angle from mu is a truncated exponential.
    cosine = 1 + np.log1p(rng.random((n, 1)) * np.expm1(-2 * kappa)) / kappa
    across = np.cross(axis, rng.standard_normal((n, 3)))
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    return cosine * axis + np.sqrt(np.maximum(1 - cosine**2, 0)) * across


def labelled(groups: list[Floats]) -> tuple[Floats, Ints]:
    """The groups' rows in one table, and each row's group number."""
    return np.vstack(groups), np.repeat(np.arange(1, len(groups) + 1), [len(g) for g in groups])
