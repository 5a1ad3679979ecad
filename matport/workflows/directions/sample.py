"""The search's own copy of the directions, in which rounding and repeats make no cluster."""

from typing import NamedTuple

import numpy as np

from matport.runtime.structs import Floats, Ints
from matport.workflows.directions.repeats import evidence

SAMPLE_ROWS = 10_000
"""The search looks at this many rows, so its time does not grow with the data."""
NEIGHBOURS = 16
"""How many neighbours describe a direction's surroundings: two rings of a square grid, nearly."""
COARSEST_STEP = 0.18
"""The step, in radians, of the coarsest rounding that is hidden. 10 degrees is 0.175."""
BLUR = 0.5
"""The blur's standard deviation, in steps. At 0.35, uneven grids still make false clusters."""


class Sample(NamedTuple):
    """Distinct directions, each a little shorter than 1, and how many rows each counts for."""

    rows: Floats
    counts: Floats


def draw_sample(vectors: Floats, rng: np.random.Generator) -> Sample:
    """Sample the unit rows, count the repeats, and blur each direction over its neighbourhood.

    The mean of a blurred direction is shorter than 1 by the blur's variance, and a von Mises-Fisher
    likelihood sees only that mean. So no component can shrink onto one row or one rounded value.
    """
    from scipy.spatial import KDTree

    if len(vectors) > SAMPLE_ROWS:
        vectors = vectors[rng.choice(len(vectors), SAMPLE_ROWS, replace=False)]
    # Directions that differ only by single precision's rounding are the same direction.
    _, first, repeats = np.unique(vectors.round(6), axis=0, return_index=True, return_counts=True)
    rows, counts = vectors[first], repeats.astype(float)
    if len(rows) == 1:
        return Sample(rows, counts)
    ranks = np.arange(2, min(NEIGHBOURS + 1, len(rows)) + 1)  # the nearest is the row itself
    distances, neighbours = KDTree(rows).query(rows, ranks)
    blur = BLUR * _grid_step(rows, distances, neighbours)
    if len(rows) > NEIGHBOURS:
        counts = evidence(counts, neighbours[:, :4])
    else:
        # Among so few directions, one that repeats far from the others is a cluster as it is.
        blur[(counts >= 3) & (distances[:, 0] > COARSEST_STEP)] = 0
    return Sample(rows * (1 - blur[:, None] ** 2), counts)


def _grid_step(rows: Floats, distances: Floats, neighbours: Ints) -> Floats:
    """The distance to the nearest neighbour that is not in line with the very nearest.

    That is a grid's longer step. Near a pole, rounded angles are far closer in one direction.
    """
    towards = (rows[neighbours] - rows[:, None]) / distances[:, :, None]
    across = np.einsum("nkd,nd->nk", towards, towards[:, 0]) ** 2 < 0.5  # over 45 degrees
    step = np.where(across, distances, distances[:, -1:]).min(axis=1)
    return np.minimum(step, COARSEST_STEP)
