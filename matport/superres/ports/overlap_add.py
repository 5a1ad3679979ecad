"""An image from its patches: a port of MMPM/ToolKit/overlap_add.m.

At once:
    m:8-11  for all the patches, which are the last axis
"""

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.runtime.calls import port
from matport.runtime.structs import Floats
from matport.superres.ports.checks import check_overlap_add


@port
def overlap_add(patches: ArrayLike, img_size: ArrayLike, grid: ArrayLike) -> Floats:  # m:3
    """Put N patches in their places, and average where they overlap.

    Args:
        patches: a column for each patch.
        img_size: the image's rows and columns.
        grid: the patches' pixels, as `sampling_grid` numbers them.

    Returns:
        `result`, the image. It is 0 where there is no patch.
    """
    patches, img_size, grid = check_overlap_add(patches, img_size, grid)
    result = np.zeros(img_size)  # m:5
    weight = np.zeros(img_size)  # m:6

    patch = patches.reshape(grid.shape, order="F")  # m:9
    # `accumulate` adds each patch's values, or ones, at that patch's pixels.
    result += matlab.accumulate(grid, patch, result.shape)  # m:10
    weight += matlab.accumulate(grid, None, weight.shape)  # m:11

    I = weight != 0  # noqa: E741  # m:14
    result[I] /= weight[I]  # m:15
    return result
