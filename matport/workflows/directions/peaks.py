"""Group a mixture's components by the peaks of the density that they describe."""

import numpy as np

from matport.runtime.structs import Floats, Ints
from matport.workflows.directions.mixtures import Mixture, refined

VALLEY = 0.5
"""Two peaks are apart if the density between them falls below this share of the lower one."""
BACKGROUND_KAPPA = 10
"""A broader component (over 18 degrees) is no peak. It holds edges and clutter."""
ARC_POINTS = 9
"""The density is read at this many points on the way from one component's mean to another's."""
CLUTTER = 0
"""The number that stands for no peak."""


def one_for_each_peak(sample: Floats, mixture: Mixture) -> Mixture:
    """One component for each peak, and one for all the broad components."""
    while True:
        peak = peak_numbers(sample, mixture)
        members = np.unique(peak)[:, None] == peak
        if len(members) == mixture.size:
            return mixture
        mixture = refined(sample, mixture.pooled(members))  # EM can bring two onto one peak


def peak_numbers(sample: Floats, mixture: Mixture) -> Ints:
    """For each component, a number that it shares with the others on its peak, or `CLUTTER`."""
    source = mixture.source()
    background = source.kappa < BACKGROUND_KAPPA
    first, second = np.nonzero(np.triu(np.outer(~background, ~background), 1))
    smooth = _smoothed(sample, mixture)
    height = smooth.density(source.mu)
    passes = [smooth.density(_arc(*ends)).min() for ends in source.mu[np.c_[first, second]]]

    # From the highest pass down, two groups are joined unless a valley lies between them.
    group = np.arange(1, mixture.size + 1)
    for pair in np.argsort(passes)[::-1]:
        one, other = group == group[first[pair]], group == group[second[pair]]
        lower_peak = min(height[one].max(), height[other].max())
        if passes[pair] > VALLEY * lower_peak:
            group[other] = group[first[pair]]
    return np.where(background, CLUTTER, group)


def _smoothed(sample: Floats, mixture: Mixture) -> Mixture:
    """A kernel estimate of the density, in which each row has half its component's variance.

    The mixture's own density will not do: it dips between the round components that tile a ridge.
    """
    kappa = mixture.source().kappa[mixture.parts(sample).argmax(axis=1)]
    directions = sample / np.linalg.norm(sample, axis=1, keepdims=True)
    narrower = 2 * np.maximum(kappa, BACKGROUND_KAPPA)
    return Mixture(np.ones(len(sample)), directions * (1 - 1 / narrower[:, None]))


def _arc(start: Floats, end: Floats) -> Floats:
    """Evenly spaced points on the great circle between two directions."""
    towards = end - (start @ end) * start
    sine = np.linalg.norm(towards)
    angles = np.linspace(0, np.arctan2(sine, start @ end), ARC_POINTS)[:, None]
    return np.cos(angles) * start + np.sin(angles) * towards / (sine or 1)
