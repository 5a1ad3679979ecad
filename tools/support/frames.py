"""Camera frames of surface normals, for timing `fit_mbhc`."""

import numpy as np

from matport.runtime.structs import Floats
from matport.workflows.depth import normals_from_depth

PLANES = np.array([[0, 0.96, 0.28], [0.6, -0.224, 0.768], [-0.8, -0.168, 0.576]])
"""The normals of a floor and two walls."""
DISTANCES = np.array([1200, 2600, 2000])
"""How far each of those is from the camera, in millimetres."""


def room_frame(height: int = 480, width: int = 640, seed: int = 0) -> Floats:
    """H x W x 3 normals of a room's corner, from a noisy depth image in whole millimetres.

    The planes' normals are not von Mises-Fisher, and the creases lie between them, as in a real
    frame. A pixel that has no normal is zero, which the ports and `fit_mbhc` both accept.
    """
    focal, cx, cy = 0.8 * width, (width - 1) / 2, (height - 1) / 2
    rows, columns = np.indices((height, width))
    rays = np.dstack([(columns - cx) / focal, (rows - cy) / focal, np.ones(rows.shape)])
    depth = 1 / np.max(rays @ PLANES.T / DISTANCES, axis=2)
    depth += np.random.default_rng(seed).normal(0, 4 * 640 / width, depth.shape)
    return np.nan_to_num(normals_from_depth(depth.round(), focal, focal, cx, cy))
