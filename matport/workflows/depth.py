"""From a depth image to the surface normals that `fit_mbhc` clusters."""

import os

import numpy as np
from numpy.typing import ArrayLike

from matport.files.atomic import PathLike
from matport.runtime import arguments as arg
from matport.runtime.errors import MatportError
from matport.runtime.memory import require_memory
from matport.runtime.structs import Floats

EDGE_FRACTION, EDGE_NOISES = 0.01, 3
"""A window lies across an edge if its depths miss their plane by over 1% of the depth, and by over
three times as much as in a typical window. So neither a crease nor a noisy camera makes edges."""
ARRAYS = 24
"""How many arrays of the image's size are held at once."""


def normals_from_depth(
    depth: ArrayLike | PathLike, fx: float, fy: float, cx: float, cy: float, *, window: int = 9
) -> Floats:
    """Fit a plane around each pixel of a depth image, and return the planes' normals.

    Args:
        depth: H x W distances along the camera's axis, in any unit, or the path of an image file
            that holds them. 0, NaN and masked entries mean that nothing was measured.
        fx, fy: the camera's focal lengths, in pixels.
        cx, cy: the column and the row of its principal point, counted from 0.
        window: the odd width of the square of pixels to which each plane is fitted. A wider one
            averages away more noise, and blurs small surfaces.

    Returns:
        H x W x 3 unit vectors that point away from the camera, with x to the right, y down and z
        forward. A pixel gets NaN if it has no depth, if half of its window has none, or if its
        window lies across an object's edge.
    """
    from scipy.ndimage import uniform_filter

    z = _depths(depth)
    window = arg.whole(window, "window", least=3)
    if window % 2 == 0:
        raise MatportError(f"window must be odd, so that it has a middle pixel, not {window}")
    rows, columns = np.ogrid[: z.shape[0], : z.shape[1]]
    x = (columns - arg.scalar(cx, "cx")) / _focal_length(fx, "fx")
    y = (rows - arg.scalar(cy, "cy")) / _focal_length(fy, "fy")

    measured = z > 0
    filled = uniform_filter(measured.astype(float), window, mode="constant")

    def local_mean(values: Floats) -> Floats:
        return uniform_filter(np.where(measured, values, 0), window, mode="constant") / filled

    # On a plane with the normal (a, b, c), the inverse depth is w = a x + b y + c. So the normal
    # comes from a regression of w on x and y in each window.
    with np.errstate(all="ignore"):
        w = 1 / z
        mean_x, mean_y, mean_w = local_mean(x), local_mean(y), local_mean(w)
        xx = local_mean(x * x) - mean_x**2
        xy = local_mean(x * y) - mean_x * mean_y
        yy = local_mean(y * y) - mean_y**2
        xw = local_mean(x * w) - mean_x * mean_w
        yw = local_mean(y * w) - mean_y * mean_w
        a = (yy * xw - xy * yw) / (xx * yy - xy**2)
        b = (xx * yw - xy * xw) / (xx * yy - xy**2)
        c = mean_w - a * mean_x - b * mean_y
        unexplained = local_mean(w * w) - mean_w**2 - a * xw - b * yw
        miss = np.sqrt(np.maximum(unexplained, 0)) / mean_w

        normals = np.dstack([a, b, c])
        normals /= np.linalg.norm(normals, axis=2, keepdims=True)

    usable = measured & (filled > 0.5)
    if usable.any():
        usable &= miss < max(EDGE_FRACTION, EDGE_NOISES * np.median(miss[usable]))
    normals[~usable] = np.nan
    return normals


def _depths(depth: ArrayLike | PathLike) -> Floats:
    """An H x W array, with 0 wherever nothing was measured."""
    if isinstance(depth, str | os.PathLike):
        from matport.files.images import read_image

        depth = read_image(depth).pixels
    elif isinstance(depth, np.ma.MaskedArray):
        depth = depth.filled(0)
    z = arg.numbers(depth, "depth", finite=False)
    if z.ndim != 2:
        raise MatportError(
            f"depth must be H x W, with one distance for each pixel, but is "
            f"{arg.size_text(z.shape)}; a coloured picture of depths cannot be used"
        )
    require_memory(ARRAYS * z.size, f"the normals of a {arg.size_text(z.shape)} image")
    arg.refuse(z < 0, z, "depth", "a distance cannot be negative, so mark a missing one with 0")
    return np.where(np.isfinite(z), z, 0)


def _focal_length(value: float, name: str) -> float:
    length = arg.scalar(value, name)
    if length <= 0:
        raise MatportError(f"{name} is a focal length in pixels, so it cannot be {length:g}")
    return length
