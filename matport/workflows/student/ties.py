"""Tied values. A component can gain likelihood without limit by shrinking onto them."""

import numpy as np

from matport.runtime.structs import Bools, Floats

FAR = 5
"""A value this many standard units from every other in its column is no part of a bell curve."""
PILE = 10
"""A value this many times as frequent as the values beside it is not repeated by chance."""


def far_values(Z: Floats) -> list[Bools]:
    """The points that share each far value, such as -9999 for "missing", most frequent first."""
    groups = []
    for column in Z:
        values, counts = np.unique(column, return_counts=True)
        gaps = np.diff(values, prepend=-np.inf, append=np.inf)
        alone = np.minimum(gaps[:-1], gaps[1:]) > FAR
        groups += [column == value for value in values[alone & (counts > 1)]]
    # A row that is missing in several columns is found once in each.
    distinct = {group.tobytes(): group for group in groups}
    return sorted(_if_minority(list(distinct.values())), key=np.count_nonzero, reverse=True)


def codes(Z: Floats) -> Bools:
    """The points with a value that is a code and not a measurement: a far value, or a pile-up.

    Values pile up at a detection limit, and where missing data were replaced by the mean.
    """
    piles = []
    for column in Z:
        values, counts = np.unique(column, return_counts=True)
        beside = np.maximum(np.r_[0, counts[:-1]], np.r_[counts[1:], 0])
        piles += _if_minority([column == value for value in values[counts > PILE * beside]])
    return union(far_values(Z) + _if_minority(piles), Z.shape[1])


def union(groups: list[Bools], N: int) -> Bools:
    """The points that are in any of the groups."""
    return np.any([np.zeros(N, bool), *groups], axis=0)


def _if_minority(groups: list[Bools]) -> list[Bools]:
    """Values that most points hold are the data themselves, and not exceptions to them."""
    return groups if groups and np.any(groups, axis=0).mean() < 1 / 2 else []


def spread_ties(Z: Floats, rng: np.random.Generator) -> Floats:
    """A copy in which each tied value is moved at random, by about half its rounding step."""
    widths = np.array([_tie_widths(column) for column in Z])
    return Z + widths * rng.uniform(-1 / 2, 1 / 2, Z.shape)


def _tie_widths(column: Floats) -> Floats:
    """How widely to spread each value of a column. One that is not tied gets 0.

    If n points share a value, its width is the distance to the (n/2)-th point on one side of it.
    For rounded data that is the rounding step. A pile-up is spread further, until it is about as
    dense as its surroundings. No width is above one standard unit.
    """
    values, position, counts = np.unique(column, return_inverse=True, return_counts=True)
    ordered, ends = np.sort(column), np.cumsum(counts)
    half = (counts + 1) // 2
    below = values - ordered[np.maximum(ends - counts - half, 0)]
    above = ordered[np.minimum(ends - 1 + half, len(column) - 1)] - values
    # The lowest and the highest value have other points on one side only.
    below[0], above[-1] = above[0], below[-1]
    widths = np.minimum(np.minimum(below, above), 1)
    return np.where(counts > 1, widths, 0)[position]
