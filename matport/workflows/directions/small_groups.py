"""A closer look at the rows of which the search's sample holds too few to judge them."""

import numpy as np

from matport.runtime.structs import Bools, Floats
from matport.workflows.directions.levels import COMPONENTS, fit_levels, lowest
from matport.workflows.directions.mixtures import UNIFORM, Mixture, pieces
from matport.workflows.directions.sample import draw_sample

STRAY_CHANCE = 0.1
"""A row is a stray if the chance that any of the N falls in so empty a place is below this."""
FEWEST_MISSED = 11
"""A group that the sample missed needs this many rows. Fewer may be one stray, copied."""
SEPARATE = 1.5
"""From 2 sigmas to 4, a group's rows grow by a factor of 1.2, a streak's by 2, a tail's by more."""
MINOR = 0.025
"""A cluster with less than this share of the rows is minor, as the crease between two walls is."""
NO_GROUPS = Mixture(np.empty(0), np.empty((0, 3)))


def unexplained(rows: Floats, mixture: Mixture, N: int) -> Bools:
    """Which of the rows none of the mixture's components can have produced, even among N."""
    density = [mixture.parts(piece).sum(axis=1) for piece in pieces(rows)]
    return np.concatenate(density) < UNIFORM * STRAY_CHANCE / N


def missed_groups(vectors: Floats, strays: Bools, rng: np.random.Generator) -> Mixture:
    """The separate groups among the strays, the largest first."""
    if strays.sum() < FEWEST_MISSED:
        return NO_GROUPS
    groups = _best_mixture(vectors[strays], rng)
    sizes, source = groups.weight * strays.sum(), groups.source()

    separate = []
    for i in np.argsort(-sizes):
        squared_sigmas = 2 * source.kappa[i] * (1 - vectors @ source.mu[i])
        near, wider = np.sum(squared_sigmas < 2**2), np.sum(squared_sigmas < 4**2)
        # A broad component of scattered strays has whole clusters near it, which are not its own.
        if FEWEST_MISSED <= wider < SEPARATE * min(near, sizes[i]):
            separate.append(i)
    return Mixture(sizes[separate] / len(vectors), groups.eta[separate])


def has_creases(vectors: Floats, mixture: Mixture, rng: np.random.Generator) -> bool:
    """Whether the mixture's minor components are pieces of streaks, and not round clusters.

    In the sample, the creases between planes pass for a few small clusters. All their rows together
    ask for more components than that.
    """
    minor = mixture.weight < MINOR
    if minor.sum() < 2:
        return False
    large, small = mixture.only(~minor), mixture.only(minor)
    # `density` includes the scatter, so this leaves out the strays as well as the large clusters.
    own = [small.parts(piece).sum(axis=1) > large.density(piece) for piece in pieces(vectors)]
    rows = vectors[np.concatenate(own)]
    return len(rows) > 0 and _best_mixture(rows, rng).size > small.size


def minor_ones_pooled(mixture: Mixture) -> Mixture:
    """The mixture with one component in place of all its minor ones."""
    minor = mixture.weight < MINOR
    return mixture.only(~minor).plus(mixture.pooled(minor[None, :]))


def _best_mixture(rows: Floats, rng: np.random.Generator) -> Mixture:
    """The mixture with the lowest BIC for these rows alone."""
    sample = draw_sample(rows, rng)
    return lowest(sample, fit_levels(sample, COMPONENTS, "BIC", rng), "BIC")
