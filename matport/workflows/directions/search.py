"""Search for the start that `fit_mbhc` hands to `bd_vmfmm`.

On a sample, too many components are fitted and then merged one by one, which gives a mixture for
each number of clusters. The criterion chooses among them, unless it only ever asks for more. The
rows that the chosen mixture cannot explain are small groups that the sample missed, or strays.
"""

from typing import NamedTuple

import numpy as np

from matport.runtime.structs import Bools, Floats
from matport.workflows.directions import mixtures
from matport.workflows.directions.mixtures import UNIFORM, Mixture
from matport.workflows.directions.peaks import peak_groups
from matport.workflows.directions.sample import Sample, draw_sample
from matport.workflows.ward import ward

COMPONENTS = 15
"""The search fits at least this many, as the authors' demo does, however few clusters may stay."""
WARD_ROWS = 1000
"""Ward's tree takes time in the square of its rows, so it is built on this many."""
MOST_SCATTER = 0.02
"""Up to this share of the rows can be scattered strays. More of them form a broad cluster."""
STRAY_CHANCE = 0.1
"""A row is a stray if the chance that any of the N falls in so empty a place is below this."""
LOOK_AHEAD = 3
"""This many components after the criterion's minimum show whether that minimum is clear."""
CHANCE_GAIN = 40
"""On a true mixture they lower -2 llh by about 15, and in a few samples of 100 by 30."""
SURPLUS_GAIN = 5
"""Each component that has no peak of its own counts as this much more."""
FEWEST_MISSED = 11
"""A group that the sample missed needs this many rows. Fewer may be one stray, copied."""
SEPARATE = 1.5
"""From 2 sigmas to 4, a group's rows grow by a factor of 1.2, a streak's by 2, a tail's by more."""


class Found(NamedTuple):
    """A mixture for each number of clusters from 1, the number chosen and how, and the strays."""

    levels: list[Mixture]
    n_clusters: int
    selection: str
    strays: Bools


def search(vectors: Floats, k_max: int, criterion: str, rng: np.random.Generator) -> Found:
    """Mixtures of up to `k_max` components for some unit rows, and the best of them."""
    sample, N = draw_sample(vectors, rng), len(vectors)
    levels = _levels(sample, max(k_max, COMPONENTS), criterion, MOST_SCATTER, rng)
    fewest = mixtures.FEWEST_ROWS / sample.counts.sum()
    solid = [level for level in levels[1:] if level.weight.min() > fewest]
    best = _lowest(sample, [levels[0], *solid], criterion)
    k, selection, strays = len(best.weight), "minimum", _strays(vectors, best, N)

    if _is_tiling(sample, levels, k):
        peaks = _one_for_each_peak(sample, best)
        k, selection = len(peaks.weight), "peaks"
        levels[:k] = _merged_down(sample, peaks, MOST_SCATTER)
        strays[strays] = _strays(vectors[strays], levels[k - 1], N)

    missed = _missed_groups(vectors, strays, criterion, rng)
    strays[strays] = _strays(vectors[strays], missed, N)
    # The missed groups come next after the chosen clusters, and stay in every larger mixture.
    count = len(missed.weight)
    with_some = [levels[k - 1].plus(missed.only(np.arange(n))) for n in range(1, count + 1)]
    levels[k:] = with_some + [level.plus(missed) for level in levels[k:]]
    return Found(levels[:k_max], min(k + count, k_max), selection, strays)


def _levels(
    sample: Sample, most: int, criterion: str, most_scatter: float, rng: np.random.Generator
) -> list[Mixture]:
    """The best mixture found for each number of components, from 1 to `most`."""
    groups = ward(sample.rows, most, rng, WARD_ROWS)
    start = mixtures.from_memberships(sample, groups[:, None] == np.unique(groups), MOST_SCATTER)
    levels = _merged_down(sample, start, most_scatter)

    # Ward's start spends its centres on broad groups, and can give several narrow ones only one.
    # So each cluster is halved, for as long as that finds more of them.
    k, best = 0, _lowest(sample, levels, criterion)
    while k < len(best.weight) <= len(levels) - LOOK_AHEAD:
        k = len(best.weight)
        rivals = _merged_down(sample, mixtures.halved(sample, best), most_scatter)
        for i, rival in enumerate(rivals[: len(levels)]):
            levels[i] = _lowest(sample, [levels[i], rival], criterion)
        best = _lowest(sample, levels, criterion)
    return levels


def _merged_down(sample: Sample, start: Mixture, most_scatter: float) -> list[Mixture]:
    """The mixtures of 1, 2, ... components that merging makes from a start, each after EM."""
    levels = [mixtures.refined(sample, start, most_scatter)]
    while len(levels[0].weight) > 1:
        fewer = mixtures.one_fewer(sample, levels[0], most_scatter)
        levels.insert(0, mixtures.refined(sample, fewer, most_scatter))
    return levels


def _lowest(sample: Sample, candidates: list[Mixture], criterion: str) -> Mixture:
    return min(candidates, key=lambda mixture: mixtures.score(sample, mixture, criterion))


def _is_tiling(sample: Sample, levels: list[Mixture], k: int) -> bool:
    """Whether the k components tile shapes that are not round, so that k means nothing.

    Two signs add up: fewer peaks than components, and a likelihood that goes on rising after k.
    """
    peaks = len(peak_groups(sample, levels[k - 1]))
    if peaks == k or len(levels) < COMPONENTS:  # too few directions show no shape
        return False
    if k + LOOK_AHEAD > len(levels):
        return True
    now, later = (mixtures.log_likelihood(sample, levels[n - 1]) for n in (k, k + LOOK_AHEAD))
    return 2 * (later - now) + SURPLUS_GAIN * (k - peaks) > CHANCE_GAIN


def _one_for_each_peak(sample: Sample, mixture: Mixture) -> Mixture:
    """Pool the components of each peak. EM then moves them, and can bring two onto one peak."""
    while len(groups := peak_groups(sample, mixture)) < len(mixture.weight):
        mixture = mixtures.refined(sample, mixture.pooled(groups), MOST_SCATTER)
    return mixture


def _strays(rows: Floats, mixture: Mixture, N: int) -> Bools:
    """Which of the rows none of the mixture's components can have produced, even among N."""
    density = [mixture.parts(rows[piece]).sum(axis=1) for piece in mixtures.pieces(len(rows))]
    return np.concatenate(density) < UNIFORM * STRAY_CHANCE / N


def _missed_groups(
    vectors: Floats, strays: Bools, criterion: str, rng: np.random.Generator
) -> Mixture:
    """The separate groups among the strays, the largest first."""
    nothing = Mixture(np.empty(0), np.empty((0, 3)), scatter=1)
    if strays.sum() < FEWEST_MISSED:
        return nothing
    sample = draw_sample(vectors[strays], rng)
    levels = _levels(sample, COMPONENTS, criterion, 0.99, rng)  # nearly all may be scatter
    groups = _lowest(sample, [nothing, *levels], criterion)
    groups = groups._replace(weight=groups.weight * strays.mean())

    source, separate = groups.source(), []
    for i in np.argsort(-groups.weight):
        squared_sigmas = 2 * source.kappa[i] * (1 - vectors @ source.mu[i])
        near, wider = np.sum(squared_sigmas < 2**2), np.sum(squared_sigmas < 4**2)
        if FEWEST_MISSED <= wider < SEPARATE * near:
            separate.append(i)
    return groups.only(np.array(separate, int))
