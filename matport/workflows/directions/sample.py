"""The search's own copy of the directions, in which rounding and repeats make no cluster.

Rows repeat for two reasons. Rounding puts separate observations on one point of a grid, so each of
them counts. Copying or resampling adds no observation, and a criterion that took ten copies for ten
rows would buy a cluster for any chance clump.
"""

import numpy as np

from matport.runtime.structs import Floats, Ints
from matport.workflows.directions.mixtures import FEWEST_ROWS

SAMPLE_ROWS = 10_000
"""The search looks at this many rows, so its time does not grow with the data."""
NEIGHBOURS = 16
"""How many neighbours describe a direction's surroundings: two rings of a square grid, nearly."""
COARSEST_STEP = 0.18
"""The step, in radians, of the coarsest rounding that is hidden. 10 degrees is 0.175."""
BLUR = 0.5
"""The blur's standard deviation, in steps. At 0.35, uneven grids still make false clusters."""
FEW_DIRECTIONS = 32
"""Up to this many distinct directions cannot show whether they lie on a grid."""
UNEVEN = 0.26
"""Neighbours' log-spacings typically differ by 0.05 on a grid, and by 0.6 off one."""
SPIKE = 2
"""No direction counts for more than this many times its neighbours. The excess are copies."""
FLAT_ROWS, FLAT_SHARE = 200, 0.1
"""A direction with this many rows, or this share of all, is a noise-free plane and not a copy."""


def draw_sample(vectors: Floats, rng: np.random.Generator) -> Floats:
    """Some of the unit rows, without their copies, and each blurred over its neighbourhood.

    The mean of a blurred direction is shorter than 1 by the blur's variance, and a von Mises-Fisher
    likelihood sees only that mean. So no component can shrink onto one row or one rounded value.
    """
    from scipy.spatial import KDTree

    if len(vectors) > SAMPLE_ROWS:
        vectors = vectors[rng.choice(len(vectors), SAMPLE_ROWS, replace=False)]
    # Directions that differ only by single precision's rounding are the same direction.
    _, first, counts = np.unique(vectors.round(6), axis=0, return_index=True, return_counts=True)
    rows = vectors[first]
    if len(rows) == 1:
        return vectors
    ranks = np.arange(2, min(NEIGHBOURS + 1, len(rows)) + 1)  # the nearest is the row itself
    distances, neighbours = KDTree(rows).query(rows, ranks)
    step, nearest = _grid_step(rows, distances, neighbours), distances[:, 0]

    if len(rows) <= FEW_DIRECTIONS:
        # Among so few, a direction that repeats far from the others is a cluster as it is.
        step[(counts > FEWEST_ROWS) & (nearest > COARSEST_STEP)] = 0
    else:
        # A row that stands alone shows no sign of rounding, and needs less blur.
        step = np.where(counts > 1, step, nearest)
        counts = _without_copies(counts, nearest, neighbours[:, :4])
    blur = BLUR * np.minimum(step, COARSEST_STEP)
    return np.repeat(rows * (1 - blur[:, None] ** 2), counts, axis=0)


def _grid_step(rows: Floats, distances: Floats, neighbours: Ints) -> Floats:
    """The distance to the nearest neighbour that is not in line with the very nearest.

    That is a grid's longer step. Near a pole, rounded angles are far closer in one direction.
    """
    towards = (rows[neighbours] - rows[:, None]) / distances[:, :, None]
    across = np.einsum("nkd,nd->nk", towards, towards[:, 0]) ** 2 < 0.5  # over 45 degrees
    return np.where(across, distances, distances[:, -1:]).min(axis=1)


def _without_copies(counts: Ints, spacing: Floats, neighbours: Ints) -> Ints:
    """How many observations each distinct direction stands for. Off a grid, that is one.

    `spacing` is each direction's distance to its nearest, and `neighbours` are its four nearest.
    """
    flat = counts >= min(FLAT_ROWS, FLAT_SHARE * counts.sum())
    counts = counts // counts.min()  # in case the whole table was copied
    capped = np.minimum(counts, SPIKE * np.median(counts[neighbours], axis=1)).astype(int)
    unevenness = np.abs(np.log(spacing / spacing[neighbours[:, -1]]))
    on_grid = np.median(np.repeat(unevenness, capped)) < UNEVEN
    return np.where(flat, counts, capped if on_grid else 1)
