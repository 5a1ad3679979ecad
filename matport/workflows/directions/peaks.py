"""Group a mixture's components by the peaks of the density that they describe."""

import numpy as np

from matport.runtime.structs import Bools, Floats
from matport.workflows.directions.mixtures import Mixture
from matport.workflows.directions.sample import Sample

VALLEY = 0.5
"""Two peaks are apart if the density between them falls below this share of the lower one."""
BACKGROUND_KAPPA = 10
"""A broader component (over 18 degrees) is no peak. It holds edges and clutter."""
MINOR_PEAK = 0.025
"""Nor is a peak with less than this share of the rows, such as the crease between two walls."""
ARC_POINTS = 9
"""The density is read at this many points on the way from one component's mean to another's."""


def peak_groups(sample: Sample, mixture: Mixture) -> Bools:
    """A row for each peak, which marks the components that form it. One more marks the rest."""
    source = mixture.source()
    background = source.kappa < BACKGROUND_KAPPA
    first, second = np.nonzero(np.triu(np.outer(~background, ~background), 1))
    smooth = _smoothed(sample, mixture)
    height = smooth.density(source.mu)
    passes = [smooth.density(_arc(*ends)).min() for ends in source.mu[np.c_[first, second]]]

    group = np.arange(len(height))
    for pair in np.argsort(passes)[::-1]:
        one, other = group == group[first[pair]], group == group[second[pair]]
        lower_peak = min(height[one].max(), height[other].max())
        if passes[pair] > VALLEY * lower_peak:
            group[other] = group[first[pair]]
    background |= np.bincount(group, mixture.weight)[group] < MINOR_PEAK
    group[background] = -1
    return np.unique(group)[:, None] == group


def _smoothed(sample: Sample, mixture: Mixture) -> Mixture:
    """A kernel estimate of the density, in which each row has half its component's variance.

    The mixture's own density will not do: it dips between the round components that tile a ridge.
    """
    kappa = mixture.source().kappa[mixture.parts(sample.rows).argmax(axis=1)]
    directions = sample.rows / np.linalg.norm(sample.rows, axis=1, keepdims=True)
    narrower = 2 * np.maximum(kappa, BACKGROUND_KAPPA)
    return Mixture(sample.counts, directions * (1 - 1 / narrower[:, None]), 0)


def _arc(start: Floats, end: Floats) -> Floats:
    """Evenly spaced points on the great circle between two directions."""
    towards = end - (start @ end) * start
    sine = np.linalg.norm(towards)
    angles = np.linspace(0, np.arctan2(sine, start @ end), ARC_POINTS)[:, None]
    return np.cos(angles) * start + np.sin(angles) * towards / (sine or 1)
