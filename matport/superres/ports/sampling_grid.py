"""Where an image's patches lie: a port of MMPM/ToolKit/sampling_grid.m."""

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.runtime.calls import port
from matport.runtime.structs import Ints
from matport.superres.ports.checks import check_sampling_grid


@port
def sampling_grid(  # m:3
    img_size: ArrayLike,
    window: ArrayLike,
    overlap: ArrayLike | None = None,
    border: ArrayLike | None = None,
    scale: int | None = None,
) -> Ints:
    """Number the pixels of each of an image's N patches.

    Args:
        img_size: the image's rows and columns.
        window: a patch's rows and columns.
        overlap: how many rows and columns neighbouring patches share; by default none.
        border: how many rows and columns to leave out at each edge; by default none.
        scale: a factor on those three; by default 1.

    Returns:
        `grid`, rows x columns x N. Pixels are counted from 1 down the image's columns.
    """
    img_size, window, overlap, border, scale = check_sampling_grid(
        img_size, window, overlap, border, scale
    )
    if scale is None:  # m:5
        scale = 1  # m:6

    if border is None:  # m:9
        border = np.array([0, 0])  # m:10

    if overlap is None:  # m:13
        overlap = np.array([0, 0])  # m:14

    window = window * scale  # m:18
    overlap = overlap * scale  # m:19
    border = border * scale  # m:20

    # Each pixel of a patch is at a fixed distance from its top left one.
    index = np.arange(1, np.prod(img_size) + 1).reshape(img_size, order="F")  # m:23
    grid = index[: window[0], : window[1]] - 1  # m:24

    skip = window - overlap  # m:27
    tops = matlab.colon(1 + border[0], skip[0], img_size[0] - window[0] + 1 - border[0])
    lefts = matlab.colon(1 + border[1], skip[1], img_size[1] - window[1] + 1 - border[1])
    offset = index[np.ix_(tops - 1, lefts - 1)]  # m:28
    offset = offset.reshape(1, 1, offset.size, order="F")  # m:30

    grid = np.add(grid[:, :, None], offset, order="F")  # m:33
    return grid
