"""Users' directions made ready for the ports: decoded, of length 1, and with their holes marked."""

from typing import NamedTuple

import numpy as np

from matport.runtime.arguments import size_text
from matport.runtime.checks.mbhc import LENGTH_SLACK, require_three_columns, wrong_length
from matport.runtime.errors import MatportError
from matport.runtime.structs import Bools, Floats
from matport.runtime.wording import spelled

NORMAL_MAPS = (1.0, 255.0, 65535.0)
"""The values that stand for +1 in a picture of normals, where 0 stands for -1."""
PIXEL_SLACK = 0.4
"""A pixel that decodes further than this from length 1, as black, white and grey do, is a hole."""
ONE_DECIMAL_SLACK = 0.09
"""Rounding three coordinates to one decimal changes the length by up to 0.05 * sqrt(3)."""
DEPTH_ADVICE = (
    "a depth map holds distances, not directions; compute its normals with "
    "matport.workflows.depth.normals_from_depth "
    '(see "From a depth image" in docs/reproducing.md)'
)


class Directions(NamedTuple):
    vectors: Floats
    """N x 3, with zeros in the holes."""
    present: Bools
    """Which rows are not holes."""


def refuse_depth_map(values: Floats, name: str) -> None:
    """Name the likely mistake if a matrix is far too wide and tall to be a table of directions."""
    if values.ndim == 2 and min(values.shape) >= 16:
        raise MatportError(f"{name} is {size_text(values.shape)}, not N x 3: {DEPTH_ADVICE}")


def normal_map_white(rows: Floats) -> float:
    """The value for +1 with which most rows decode to unit vectors, or 0 if there is none."""
    few = _some(rows)
    coloured = few[np.ptp(few, axis=1) > 0.02 * np.abs(few).max(axis=1)]
    if not len(coloured) or (rows < 0).any() or _mostly_unit(coloured):
        return 0.0
    for white in NORMAL_MAPS:
        if not (rows > white).any() and _mostly_unit(2 * coloured / white - 1):
            return white
    return 0.0


def prepared(
    rows: Floats, name: str, *, white: float, normalize: bool, literal: bool
) -> Directions:
    """Rows of length 1, decoded first if they are the pixels of a normal map with this `white`.

    With `literal` the rows stay as they are, but for `normalize`, and only NaN is a hole.
    """
    require_three_columns(rows, name)
    missing = np.isnan(rows.sum(axis=1))
    rows = np.where(missing[:, None], 0, rows)
    if literal and not normalize:
        return Directions(rows, ~missing)
    if white and _are_pixels(rows, white, name):
        rows, normalize = _decoded(rows, white), True

    length = _length(rows)
    if not normalize and (wrong := wrong_length(length, _slack(rows))).any():
        raise MatportError(_not_unit(rows, length, wrong, name))
    # Among unit vectors, a very short row is a zero that was rounded.
    hole = length <= (0 if normalize else LENGTH_SLACK)
    rows /= np.where(hole, np.inf, length)[:, None]
    return Directions(rows, ~missing if literal else ~hole)


def _some(rows: Floats) -> Floats:
    """Enough of the rows that are not NaN or zero to tell how they are encoded."""
    filled = np.flatnonzero(np.abs(rows).sum(axis=1) > 0)
    return rows[filled[:: max(len(filled) // 20_000, 1)]]


def _length(rows: Floats) -> Floats:
    return np.hypot.reduce(rows, axis=1)  # squares could overflow


def _slack(rows: Floats) -> float:
    """How far from length 1 the rounding of these rows can have put them."""
    one_decimal = np.allclose(rows, rows.round(1), rtol=0, atol=1e-6)
    return ONE_DECIMAL_SLACK if one_decimal else LENGTH_SLACK


def _mostly_unit(rows: Floats) -> bool:
    return bool(np.mean(np.abs(_length(rows) - 1) < _slack(rows)) > 0.6)


def _decoded(rows: Floats, white: float) -> Floats:
    vectors = rows / (white / 2) - 1
    vectors[np.abs(_length(vectors) - 1) >= PIXEL_SLACK] = 0
    return vectors


def _are_pixels(rows: Floats, white: float, name: str) -> bool:
    """Rows are pixels unless they cannot be. A fit's own `vectors` are plain directions."""
    few = _some(rows)
    plain, decoded = _length(few), _length(_decoded(few, white))
    in_range = rows.min(initial=0) >= 0 and rows.max(initial=0) <= white
    if in_range and decoded.any():
        exactly_unit = np.allclose(plain, 1, rtol=0, atol=1e-6)
        return not exactly_unit or np.allclose(decoded, 1, rtol=0, atol=LENGTH_SLACK)
    if not wrong_length(plain, _slack(few)).any():
        return False
    if in_range and not normal_map_white(rows):  # nothing but holes
        return True
    raise MatportError(
        f"the fit was made on a normal map with values from 0 to {white:g}, but {name} runs "
        f"from {rows.min():.4g} to {rows.max():.4g}; give it that scale, or give unit vectors"
    )


def _not_unit(rows: Floats, length: Floats, wrong: Bools, name: str) -> str:
    row, low, high = wrong.argmax(), length[length > 0].min(), length.max()
    problem = f"row {row + 1} of {name} has length {length[row]:.4g}, but directions need length 1"
    if white := normal_map_white(rows):
        return (
            f"{problem}. These rows look like a normal map, and the fit was not made on one; "
            f"decode them as x / {white / 2:g} - 1"
        )
    if wrong.mean() < 0.5:
        return f"{problem}, as most of the rows have; if that one is missing, make it NaN or zeros"
    # Distant positions are also of about one length, but they are as close in direction.
    if high - low <= 0.01 * np.ptp(rows[length > 0], axis=0).max() and high < 1.0001 * low:
        return f"{problem}; all the rows have that length, so use {spelled('normalize=True')}"
    return (
        f"{problem}, and the lengths run from {low:.4g} to {high:.4g}. If the rows are positions, "
        "compute their surface normals first. If only their directions from the origin matter, "
        "divide each row by its length"
    )
