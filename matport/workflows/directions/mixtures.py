"""The mixtures that the search tries: fitting, merging, splitting and scoring them.

`bd_vmfmm` cannot serve here. It has no weights for the rows and no place for strays, and with
surplus components it always takes its 199 steps.
"""

from typing import NamedTuple

import numpy as np

from matport import matlab
from matport.runtime.repair import KAPPA_MAX, KAPPA_MIN
from matport.runtime.structs import Bools, Floats, Source
from matport.workflows import densities
from matport.workflows.directions.sample import Sample

UNIFORM = 1 / (4 * np.pi)
"""The density of directions that are scattered evenly over the sphere."""
FEWEST_ROWS = 2.5
"""One or two rows can have any concentration, so a cluster needs more."""
EM_STEPS = 30
"""The most steps for one mixture. The next, with one component fewer, goes on from there."""
EM_GAIN = 0.2
"""EM stops at a smaller gain in log-likelihood. BIC charges about 20 for a component."""
PIECE = 8192
"""An array of this many rows by components stays in the processor's cache."""


class Mixture(NamedTuple):
    """K components, by their weights and their K x 3 means, and the weight of an even scatter."""

    weight: Floats
    eta: Floats
    scatter: float

    def source(self) -> Source:
        """Kappa is the closed form of Banerjee et al. (2005), put once through its equation."""
        length = np.linalg.norm(self.eta, axis=1).clip(KAPPA_MIN, 1 - 1 / KAPPA_MAX)
        rough = length * (3 - length**2) / (1 - length**2)
        return Source(1 / (1 / np.tanh(rough) - length), self.eta / length[:, None])

    def parts(self, rows: Floats) -> Floats:
        """N x K: each component's weight times its density."""
        logs = densities.directional(rows, self.source())
        np.maximum(logs, -100, out=logs)  # exp is slow where it underflows
        np.exp(logs, out=logs)
        logs *= self.weight
        return logs

    def density(self, rows: Floats) -> Floats:
        """The density at each row, with the scatter's share."""
        return self.parts(rows).sum(axis=1) + self.scatter * UNIFORM

    def only(self, which: np.ndarray) -> "Mixture":
        """Some of the components, by their positions or by marks."""
        return Mixture(self.weight[which], self.eta[which], self.scatter)

    def plus(self, other: "Mixture") -> "Mixture":
        """These components followed by the other's."""
        weight = np.concatenate([self.weight, other.weight])
        return Mixture(weight, np.vstack([self.eta, other.eta]), self.scatter)

    def pooled(self, members: np.ndarray) -> "Mixture":
        """One component for each row of `members`, which marks the components that it merges."""
        weight = members @ self.weight
        return Mixture(weight, (members * self.weight) @ self.eta / weight[:, None], self.scatter)


def from_memberships(sample: Sample, memberships: Floats, scatter: float) -> Mixture:
    """EM's M-step."""
    mass = np.maximum(sample.counts @ memberships, matlab.realmin)
    eta = (memberships.T * sample.counts) @ sample.rows / mass[:, None]
    return Mixture(mass / mass.sum() * (1 - scatter), eta, scatter)


def refined(sample: Sample, mixture: Mixture, most_scatter: float) -> Mixture:
    """The mixture after EM, with the scatter's weight held between one row's and `most_scatter`."""
    N, before = sample.counts.sum(), -np.inf
    for _ in range(EM_STEPS):
        parts = mixture.parts(sample.rows)
        density = parts.sum(axis=1) + mixture.scatter * UNIFORM
        llh = sample.counts @ np.log(density)
        if llh - before < EM_GAIN:
            break
        before = llh
        parts /= density[:, None]
        scattered = sample.counts @ (mixture.scatter * UNIFORM / density)
        mixture = from_memberships(sample, parts, min(max(scattered, 1) / N, most_scatter))
    return mixture


def one_fewer(sample: Sample, mixture: Mixture, most_scatter: float) -> Mixture:
    """Merge two components, or leave a small one to the scatter, whichever loses least.

    The authors' tree multiplies each distance by the two weights. So it would merge a small,
    separate cluster before it has joined the parts of a large one.
    """
    K, parts = len(mixture.weight), mixture.parts(sample.rows)
    alone, pairs = np.eye(K, dtype=bool), _close_pairs(mixture)
    merged = mixture.pooled(pairs)
    # Column c of each of the next two arrays is the rows' density after change c.
    after_merging = (~pairs @ parts.T).T + merged.parts(sample.rows) + mixture.scatter * UNIFORM
    scatter = np.minimum(mixture.scatter + mixture.weight, most_scatter)
    after_leaving = (~alone @ parts.T).T + scatter * UNIFORM

    merging, leaving = sample.counts @ np.log(after_merging), sample.counts @ np.log(after_leaving)
    leaving[mixture.weight > max(most_scatter, FEWEST_ROWS / sample.counts.sum())] = -np.inf
    if leaving.max() > merging.max():
        return mixture.only(~alone[leaving.argmax()])
    best = merging.argmax()
    return mixture.only(~pairs[best]).plus(merged.only(np.array([best])))


def _close_pairs(mixture: Mixture) -> Bools:
    """Marks for the 2K pairs that merging would widen least, after Runnalls (2007).

    Trying all the pairs on the rows would take time in the cube of K.
    """
    weight, eta, K = mixture.weight, mixture.eta, len(mixture.weight)
    i, j = np.triu_indices(K, 1)
    both = weight[i] + weight[j]
    merged = Mixture(both, (weight[i] * eta[i].T + weight[j] * eta[j].T).T / both[:, None], 0)
    apart = weight * np.log(mixture.source().kappa + 1)
    closest = np.argsort(apart[i] + apart[j] - both * np.log(merged.source().kappa + 1))[: 2 * K]
    return (i[closest, None] == np.arange(K)) | (j[closest, None] == np.arange(K))


def halved(sample: Sample, mixture: Mixture) -> Mixture:
    """Each component cut in two, across the axis along which its rows spread most."""
    memberships = mixture.parts(sample.rows) / mixture.density(sample.rows)[:, None]
    halves = []
    for membership, eta in zip(memberships.T, mixture.eta, strict=True):
        offsets = sample.rows - eta
        _, axes = np.linalg.eigh((offsets.T * membership * sample.counts) @ offsets)
        beyond = offsets @ axes[:, -1] > 0
        halves += [membership * beyond, membership * ~beyond]
    return from_memberships(sample, np.transpose(halves), mixture.scatter)


def pieces(N: int) -> list[slice]:
    """Slices that cover N rows."""
    return [slice(start, start + PIECE) for start in range(0, max(N, 1), PIECE)]


def log_likelihood(sample: Sample, mixture: Mixture, own_cluster: bool = False) -> float:
    """With `own_cluster`, each row counts under its most probable component alone, as in ICL."""
    total = 0.0
    for piece in pieces(len(sample.rows)):
        parts = mixture.parts(sample.rows[piece])
        explained = parts.max(axis=1, initial=0) if own_cluster else parts.sum(axis=1)
        total += sample.counts[piece] @ np.log(explained + mixture.scatter * UNIFORM)
    return total


def score(sample: Sample, mixture: Mixture, criterion: str) -> float:
    """The criterion as `ic_values` defines it, for rows that have counts. Lower is better."""
    log_N = np.log(max(sample.counts.sum(), 3))
    charges = {"BIC": log_N, "ICL": log_N, "AIC": 3, "Beta_min": log_N * np.log(log_N)}
    parameters = 5 * len(mixture.weight) - 1
    llh = log_likelihood(sample, mixture, own_cluster=criterion == "ICL")
    return float(-2 * llh + charges[criterion] * parameters)
