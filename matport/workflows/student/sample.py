"""The search's own copy of the data, on which it compares starts."""

from typing import NamedTuple

import numpy as np

from matport import matlab
from matport.runtime.structs import Floats

SIZE = 1000
"""Enough points to tell the starts of a small mixture apart."""
SIZE_PER_MEAN = 20
"""A large mixture gets this many points for each component and dimension."""
OUTERMOST = 30
"""How many of the points farthest from the centre are always drawn."""


class Sample(NamedTuple):
    """d x n points in standard units, and how much each counts. The weights have a mean of 1."""

    Z: Floats
    weights: Floats


def draw_sample(Z: Floats, k: int, rng: np.random.Generator) -> Sample:
    """All the points if they are few, and otherwise a sample in which a rare, far group shows.

    Besides an even chance, the point that is r-th farthest from the centre has a chance of
    OUTERMOST / r. Its weight is the inverse of its chance, so the sample still stands for the data.
    """
    d, N = Z.shape
    rank = np.empty(N)
    rank[np.argsort(-matlab.dot(Z, Z), kind="stable")] = np.arange(1, N + 1)
    chance = np.minimum(max(SIZE, SIZE_PER_MEAN * k * d) / N + OUTERMOST / rank, 1)
    drawn = rng.random(N) < chance
    weights = 1 / chance[drawn]
    return Sample(Z.compress(drawn, axis=1), weights / weights.mean())
