"""Fit a mixture for each number of components, and let the criterion choose among them."""

import numpy as np

from matport.runtime.structs import Floats
from matport.workflows.directions import mixtures
from matport.workflows.directions.mixtures import FEWEST_ROWS, Mixture
from matport.workflows.ward import ward

COMPONENTS = 15
"""The search fits at least this many, as the authors' demo does, however few clusters may stay."""
LOOK_AHEAD = 3
"""This many components after the criterion's minimum show whether that minimum is clear."""
WARD_ROWS = 1000
"""Ward's tree takes time in the square of its rows, so it is built on this many."""


def fit_levels(
    sample: Floats, most: int, criterion: str, rng: np.random.Generator
) -> list[Mixture]:
    """The best mixture found for 1, 2, ... `most` components. Few directions give fewer levels."""
    distinct = np.unique(sample, axis=0)
    groups = ward(distinct, most, rng, WARD_ROWS)
    start = mixtures.from_memberships(distinct, groups[:, None] == np.unique(groups))
    levels = merged_down(sample, start)

    # Ward's start spends its centres on broad groups, and can give several narrow ones only one.
    # So the best level's clusters are halved for a new start, for as long as that finds more.
    best = lowest(sample, levels, criterion)
    while best.size + LOOK_AHEAD <= len(levels):
        rivals = merged_down(sample, mixtures.halved(sample, best))
        for i, pair in enumerate(zip(levels, rivals, strict=False)):
            levels[i] = min(pair, key=lambda level: mixtures.score(sample, level, criterion))
        before, best = best, lowest(sample, levels, criterion)
        if best.size <= before.size:
            break
    return levels


def merged_down(sample: Floats, start: Mixture) -> list[Mixture]:
    """The mixtures of 1, 2, ... components that merging makes from a start, each after EM."""
    levels = [mixtures.refined(sample, start)]
    while levels[-1].size > 1:
        levels.append(mixtures.refined(sample, mixtures.one_fewer(sample, levels[-1])))
    return levels[::-1]


def lowest(sample: Floats, levels: list[Mixture], criterion: str) -> Mixture:
    """The level with the lowest criterion, among those whose components all have enough rows."""
    solid = [level for level in levels[1:] if level.weight.min() * len(sample) > FEWEST_ROWS]
    return min([levels[0], *solid], key=lambda level: mixtures.score(sample, level, criterion))
