"""An image's patches as columns: a port of MMPM/ToolKit/extract.m."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.runtime.calls import port
from matport.runtime.structs import StructLike
from matport.superres.ports.checks import Features, check_extract
from matport.superres.ports.sampling_grid import sampling_grid


@port
def extract(  # m:3
    conf: StructLike, X: ArrayLike, scale: int, filters: Sequence[ArrayLike]
) -> Features:
    """Cut N patches out of an image, or out of its filtered copies.

    Args:
        conf: the `window`, `overlap` and `border` of `sampling_grid`.
        X: the image, a matrix.
        scale: a factor on those three.
        filters: matrices to convolve X with, or none.

    Returns:
        `features`, with a column for each patch: its pixels, or those of each filtered copy in
        turn. The latter are single, as in the original.
    """
    conf, X, scale, filters = check_extract(conf, X, scale, filters)
    grid = sampling_grid(X.shape, conf.window, conf.overlap, conf.border, scale)  # m:15
    feature_size = int(np.prod(conf.window)) * len(filters)  # m:16

    if not filters:  # m:19
        f = matlab.at(X, grid)  # m:20
        features = f.reshape(f.shape[0] * f.shape[1], f.shape[2], order="F")  # m:21
    else:
        features = np.zeros((feature_size, grid.shape[2]), np.float32)  # m:23
        # feature_size forgets the scale, and MATLAB adds the missing rows as the loop assigns them.
        features = matlab.grow(features.T, feature_size * scale**2).T

        @matlab.parfor(len(filters), size=grid.size)  # m:24
        def _(i: int) -> None:
            f = matlab.conv2(X, filters[i])  # m:25
            f = matlab.at(f, grid)  # m:26
            f = f.reshape(f.shape[0] * f.shape[1], f.shape[2], order="F")  # m:27
            features[i * len(f) : (i + 1) * len(f)] = f  # m:28

    return features
