"""Where `fit_mbhc` starts `bd_vmfmm` by default."""

from collections.abc import Iterator

import numpy as np

from matport import get_theta_from_eta
from matport.runtime.repair import KAPPA_MAX, KAPPA_MIN
from matport.runtime.structs import Floats, Ints, Param, Params
from matport.workflows.ward import ward

SAMPLE = 2000
LEAST = 5
"""The points per component, on average, below which components shrink onto them."""


def ward_start(vectors: Floats, most: int, least: int, seed: int) -> Ints:
    """From `least` to `most` clusters, if there are so many different directions."""
    k = min(most, max(len(vectors) // LEAST, least))
    return largest_first(ward(vectors, k, np.random.default_rng(seed), SAMPLE))


def largest_first(labels: Ints) -> Ints:
    """Renumbered without gaps. `bd_vmfmm` takes a lone point anywhere but in cluster 1."""
    sizes = np.bincount(labels)
    return np.argsort(np.argsort(-sizes, kind="stable"))[labels] + 1


def merged_by_likelihood(params: Params) -> Iterator[Param]:
    """Ever smaller mixtures, each from the merge that costs the least likelihood.

    The authors' tree multiplies each distance by the two weights. So it merges a small, separate
    cluster before it has joined the parts of a large one.
    """
    weight, eta = params.weight, params.expectation
    while True:
        length = _length(eta)
        kappa = np.array([get_theta_from_eta(D) for D in length])
        yield Param(kappa, eta / length[:, None], weight)
        if len(weight) == 1:
            return
        i, j = np.triu_indices(len(weight), 1)
        both = weight[i] + weight[j]
        mean = (weight[i, None] * eta[i] + weight[j, None] * eta[j]) / both[:, None]
        apart = _likelihood(weight, eta)
        pair = np.argmin(apart[i] + apart[j] - _likelihood(both, mean))
        weight = np.append(np.delete(weight, [i[pair], j[pair]]), both[pair])
        eta = np.vstack([np.delete(eta, [i[pair], j[pair]], axis=0), mean[pair]])


def _length(eta: Floats) -> Floats:
    return np.linalg.norm(eta, axis=1).clip(KAPPA_MIN, 1 - 1 / KAPPA_MAX)


def _likelihood(weight: Floats, eta: Floats) -> Floats:
    """A cluster's share of the log-likelihood, with the usual closed form for kappa."""
    r = _length(eta)
    kappa = r * (3 - r**2) / (1 - r**2)
    return weight * (np.log(weight * kappa / -np.expm1(-2 * kappa)) - kappa * (1 - r))
