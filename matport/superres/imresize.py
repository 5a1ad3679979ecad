"""Bicubic resizing, as MATLAB's `imresize(A, scale)` defines it."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from matport.runtime import arguments as arg
from matport.runtime.errors import MatportError
from matport.runtime.memory import require_memory
from matport.runtime.structs import Floats


def imresize(A: ArrayLike, scale: float) -> Floats:
    """Resize the first two axes of A to ceil(scale * size), in float64 and without clipping.

    The kernel is Keys' cubic with a = -0.5, widened by 1/scale when shrinking so that it also
    smooths. The image is mirrored at its edges.

    Args:
        A: an image, H x W or H x W x channels.
        scale: the factor, which is below 1 to shrink.

    Returns:
        The resized image, on the scale of A's values.
    """
    image, scale = np.atleast_2d(arg.numbers(A, "A")), arg.scalar(scale, "scale")
    if scale <= 0:
        raise MatportError(f"scale must be positive, not {scale:g}")
    require_memory(
        int(3 * image.size * max(scale, 1) ** 2),
        f"resizing by {scale:g}",
        "use a smaller image or scale",
    )
    for _ in range(2):  # the rows, and then the columns
        rows = _weights(len(image), scale) @ image.reshape(len(image), -1)
        image = rows.reshape(-1, *image.shape[1:]).swapaxes(0, 1)
    return image


def _keys(distance: Floats) -> Floats:
    """The weight of a pixel at this distance, by Keys' cubic."""
    t = np.abs(distance)
    near = (1.5 * t - 2.5) * t * t + 1
    far = ((-0.5 * t + 2.5) * t - 4) * t + 2
    return np.where(t <= 1, near, np.where(t < 2, far, 0))


def _weights(length: int, scale: float) -> Any:
    """The sparse matrix that resizes one axis. Pixel i covers the interval from i to i + 1."""
    from scipy.sparse import csr_array

    width = max(1, 1 / scale)
    # A row for each new pixel: where it lies among the old pixels, and those that it reads.
    centres = (np.arange(math.ceil(length * scale))[:, None] + 0.5) / scale - 0.5
    taps = np.floor(centres - 2 * width).astype(int) + np.arange(1, math.ceil(4 * width) + 1)
    weights = _keys((centres - taps) / width)
    weights /= weights.sum(axis=1, keepdims=True)
    # With its mirror image, the axis repeats after twice its length.
    taps %= 2 * length
    mirrored = np.minimum(taps, 2 * length - 1 - taps)
    row_starts = np.arange(len(taps) + 1) * taps.shape[1]
    return csr_array((weights.ravel(), mirrored.ravel(), row_starts), (len(taps), length))
