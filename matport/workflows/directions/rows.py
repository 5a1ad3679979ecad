"""Users' directions made ready for the ports: decoded, of length 1, and without holes."""

from typing import NamedTuple

import numpy as np

from matport.runtime.checks.mbhc import LENGTH_SLACK, require_three_columns
from matport.runtime.errors import MatportError
from matport.runtime.structs import Bools, Floats

NORMAL_MAPS = (1.0, 255.0, 65535.0)
"""The values that stand for +1 in a picture of normals, where 0 stands for -1."""
COARSEST_STEP = 0.015
"""Directions rounded to 8 bits or two decimals are no further apart than this."""
STRAY = 0.1
"""A direction with four others within this many radians is no stray."""


class Directions(NamedTuple):
    vectors: Floats
    """N x 3, with zeros in the holes."""
    present: Bools
    """Which rows are not holes."""
    white: float = 0.0
    """If the rows were a normal map, its value for +1."""


def prepared(
    rows: Floats, name: str, normalize: bool, literal: bool, maps: bool = True
) -> Directions:
    """With `literal` the rows stay as they are, but for `normalize`, and only NaN is a hole.

    Otherwise they are decoded if they are a normal map, unless `maps` is false.
    """
    require_three_columns(rows, name)
    missing = np.isnan(rows.sum(axis=1))
    rows = np.where(missing[:, None], 0, rows)
    if literal and not normalize:
        return Directions(rows, ~missing)
    white = _normal_map(rows) if maps and not literal else 0.0
    if white:
        rows, normalize = _decoded(rows, white), True
    length = np.hypot.reduce(rows, axis=1)
    # Among unit vectors, a very short row is a zero that was rounded.
    unit = np.abs(length - 1) <= LENGTH_SLACK
    hole = length <= (LENGTH_SLACK if unit.any() and not normalize else 0)
    if not normalize and not (unit | hole).all():
        raise MatportError(_not_unit(rows, length, ~(unit | hole), name))
    vectors = rows / np.where(hole, np.inf, length)[:, None]
    return Directions(vectors, ~missing if literal else ~hole, white)


def _decoded(rows: Floats, white: float) -> Floats:
    """A pixel that is nothing like a unit vector, such as black, white or grey, becomes a hole."""
    vectors = rows / (white / 2) - 1
    return vectors * (np.abs(np.hypot.reduce(vectors, axis=1, keepdims=True) - 1) < 0.4)


def _normal_map(rows: Floats) -> float:
    """The white with which most pixels decode to unit vectors, unless they are such already."""
    coloured = rows[np.ptp(rows, axis=1) > 0.02 * np.abs(rows).max(axis=1)]
    few = coloured[:: max(len(coloured) // 5000, 1)]
    if not len(few) or rows.min() < 0 or _mostly_unit(few):
        return 0.0
    fits = (w for w in NORMAL_MAPS if rows.max() <= w and _mostly_unit(few / (w / 2) - 1))
    return next(fits, 0.0)


def _mostly_unit(rows: Floats) -> bool:
    return bool(np.quantile(np.abs(np.hypot.reduce(rows, axis=1) - 1), 0.6) < LENGTH_SLACK)


def _not_unit(rows: Floats, length: Floats, off: Bools, name: str) -> str:
    row, low, high = off.argmax(), length[length > 0].min(), length.max()
    problem = f"row {row + 1} of {name} has length {length[row]:.4g}, but directions need length 1"
    if off.mean() < 0.5:
        return f"{problem}, as most of the rows have; if that one is missing, make it NaN or zeros"
    # Distant positions are also of about one length, but they are as close in direction.
    if high - low <= 0.01 * np.ptp(rows[length > 0], axis=0).max() and high < 1.0001 * low:
        return f"{problem}; all the rows have that length, so use normalize=True"
    return (
        f"{problem}, and the lengths run from {low:.4g} to {high:.4g}. If the rows are positions, "
        "compute their surface normals first. If only their directions from the origin matter, "
        "divide each row by its length"
    )


def without_strays(vectors: Floats) -> Floats:
    """The rows, with each one that stands far from a much denser group moved to that group's edge.

    A single stray would otherwise widen a clean cluster many times over, or split it.
    """
    from scipy.spatial import KDTree

    distinct, which = np.unique(vectors, axis=0, return_inverse=True)
    if len(distinct) < 10:
        return vectors
    distances, neighbours = KDTree(distinct).query(distinct, [2, 3, 4, 5])
    reach = distances[:, -1] * (np.bincount(which.ravel()) < 3)
    stray = reach > np.maximum(5 * np.median(distances[neighbours, -1], axis=1), STRAY)
    return np.where(stray[:, None], distinct[neighbours[:, -1]], distinct)[which.ravel()]


def rounding_blur(rows: Floats) -> float:
    """The variance that hides the rounding of rows that repeat; 0 if few do.

    Without it a component shrinks onto each rounded value, and a flat wall becomes many clusters.
    """
    from scipy.spatial import KDTree

    few = rows[:: max(len(rows) // 20_000, 1)]
    distinct = np.unique(few, axis=0)
    if len(distinct) > 0.9 * len(few) or len(distinct) == 1:
        return 0.0
    step = np.quantile(KDTree(distinct).query(distinct, [2])[0], 0.9)
    return float(min(step, COARSEST_STEP) / 2) ** 2
