"""Search for the start that `fit_mbhc` hands to `bd_vmfmm`.

On a sample, too many components are fitted and then merged one by one, which gives a mixture for
each number of clusters. The criterion chooses among them if it has a clear minimum, and otherwise
the peaks of the density do. The rows that the chosen mixture cannot explain are small groups that
the sample missed, or strays.
"""

from typing import NamedTuple

import numpy as np

from matport.runtime.structs import Bools, Floats
from matport.workflows.directions import small_groups
from matport.workflows.directions.levels import (
    COMPONENTS,
    LOOK_AHEAD,
    fit_levels,
    lowest,
    merged_down,
)
from matport.workflows.directions.mixtures import Mixture, log_likelihood
from matport.workflows.directions.peaks import one_for_each_peak, peak_numbers
from matport.workflows.directions.sample import draw_sample

CHANCE_GAIN = 40
"""On a true mixture, `LOOK_AHEAD` more components lower -2 llh by about 15, and seldom by 30."""
SURPLUS_GAIN = 5
"""Each component that has no peak of its own counts as this much more."""


class Found(NamedTuple):
    """A mixture for each number of clusters from 1, the number chosen and how, and the strays."""

    levels: list[Mixture]
    n_clusters: int
    selection: str
    strays: Bools


def search(vectors: Floats, k_max: int, criterion: str, rng: np.random.Generator) -> Found:
    """Mixtures of up to `k_max` components for some unit rows, and the best of them."""
    sample = draw_sample(vectors, rng)
    levels = fit_levels(sample, max(k_max, COMPONENTS), criterion, rng)
    best = lowest(sample, levels, criterion)
    chosen = one_for_each_peak(sample, best) if _is_tiling(sample, levels, best.size) else best

    strays = small_groups.unexplained(vectors, best, len(vectors))
    missed = small_groups.missed_groups(vectors, strays, rng)
    if small_groups.has_creases(vectors, chosen.plus(missed), rng):
        chosen, missed = small_groups.minor_ones_pooled(chosen.plus(missed)), small_groups.NO_GROUPS
    # A row that the final clusters explain is no stray, such as the tip of a ridge.
    strays[strays] = small_groups.unexplained(vectors[strays], chosen.plus(missed), len(vectors))

    if chosen is best:
        selection, smaller = "minimum", levels[: best.size - 1]
    else:
        selection, smaller = "peaks", merged_down(sample, chosen)[:-1]
    # The missed groups join the chosen clusters one by one, and stay in every larger mixture.
    joining = [chosen.plus(missed.only(np.arange(n))) for n in range(missed.size + 1)]
    larger = [level.plus(missed) for level in levels[chosen.size :]]
    n_clusters = min(chosen.size + missed.size, k_max)
    return Found((smaller + joining + larger)[:k_max], n_clusters, selection, strays)


def _is_tiling(sample: Floats, levels: list[Mixture], k: int) -> bool:
    """Whether the k components only tile shapes that are not round, so that k means nothing.

    Two signs add up: a likelihood that goes on rising after k, and fewer peaks than components.
    """
    if k + LOOK_AHEAD > len(levels):
        return True
    now, later = levels[k - 1], levels[k + LOOK_AHEAD - 1]
    gain = 2 * (log_likelihood(sample, later) - log_likelihood(sample, now))
    surplus = k - len(set(peak_numbers(sample, now)))
    return gain + SURPLUS_GAIN * surplus > CHANCE_GAIN
