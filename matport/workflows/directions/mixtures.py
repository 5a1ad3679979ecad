"""The mixtures that the search tries: fitting, merging, splitting and scoring them.

The search has its own EM. `bd_vmfmm` has no place for strays, and with surplus components it takes
all of its 199 steps, which is too slow for the dozens of mixtures that are tried.
"""

from typing import NamedTuple

import numpy as np

from matport import matlab
from matport.runtime.repair import KAPPA_MAX, KAPPA_MIN
from matport.runtime.structs import Bools, Floats, Source
from matport.workflows import densities

UNIFORM = 1 / (4 * np.pi)
"""The density of directions that are scattered evenly over the sphere."""
MOST_SCATTER = 0.02
"""Up to this share of the rows can be scattered strays. More of them form a broad cluster."""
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
    scatter: float = 0

    @property
    def size(self) -> int:
        """The number of components."""
        return len(self.weight)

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

    def pooled(self, members: Bools) -> "Mixture":
        """One component for each row of `members`, which marks the components that it merges."""
        weight = members @ self.weight
        return Mixture(weight, (members * self.weight) @ self.eta / weight[:, None], self.scatter)


def from_memberships(rows: Floats, memberships: Floats, scatter: float = MOST_SCATTER) -> Mixture:
    """EM's M-step."""
    mass = np.maximum(memberships.sum(axis=0), matlab.realmin)
    return Mixture(mass / mass.sum() * (1 - scatter), memberships.T @ rows / mass[:, None], scatter)


def refined(rows: Floats, mixture: Mixture) -> Mixture:
    """The mixture after EM, with the scatter's weight held between one row's and `MOST_SCATTER`."""
    before = -np.inf
    for _ in range(EM_STEPS):
        parts = mixture.parts(rows)
        density = parts.sum(axis=1) + mixture.scatter * UNIFORM
        llh = np.log(density).sum()
        if llh - before < EM_GAIN:
            break
        before = llh
        parts /= density[:, None]
        scattered = np.sum(mixture.scatter * UNIFORM / density)
        mixture = from_memberships(rows, parts, min(max(scattered, 1) / len(rows), MOST_SCATTER))
    return mixture


def one_fewer(rows: Floats, mixture: Mixture) -> Mixture:
    """Merge two neighbours, or leave the smallest component to the scatter, whichever fits best."""
    merged = _neighbours_merged(rows, mixture)
    smallest = mixture.weight.argmin()
    if mixture.weight[smallest] > max(MOST_SCATTER, FEWEST_ROWS / len(rows)):
        return merged
    scatter = min(mixture.scatter + mixture.weight[smallest], MOST_SCATTER)
    dropped = mixture.only(np.arange(mixture.size) != smallest)._replace(scatter=scatter)
    return max(merged, dropped, key=lambda fewer: log_likelihood(rows, fewer))


def _neighbours_merged(rows: Floats, mixture: Mixture) -> Mixture:
    """Try merging each component with its nearest, and keep the merge that loses least likelihood.

    The authors' tree multiplies each distance by the two weights. So it would merge a small,
    separate cluster before it has joined the parts of a large one.
    """
    mu, itself = mixture.source().mu, np.eye(mixture.size, dtype=bool)
    nearest = np.where(itself, -np.inf, mu @ mu.T).argmax(axis=1)
    pairs = itself | itself[nearest]
    merged = mixture.pooled(pairs)
    # Column p is the rows' density once pair p is merged.
    density = mixture.parts(rows) @ ~pairs.T + merged.parts(rows) + mixture.scatter * UNIFORM
    best = np.log(density).sum(axis=0).argmax()
    return mixture.only(~pairs[best]).plus(merged.only(itself[best]))


def halved(rows: Floats, mixture: Mixture) -> Mixture:
    """Each component cut in two, across the axis along which its rows spread most."""
    memberships = mixture.parts(rows) / mixture.density(rows)[:, None]
    halves = []
    for membership, eta in zip(memberships.T, mixture.eta, strict=True):
        offsets = rows - eta
        _, axes = np.linalg.eigh((offsets.T * membership) @ offsets)
        beyond = offsets @ axes[:, -1] > 0
        halves += [membership * beyond, membership * ~beyond]
    return from_memberships(rows, np.transpose(halves), mixture.scatter)


def pieces(rows: Floats) -> list[Floats]:
    """The rows, a few thousand at a time."""
    return np.array_split(rows, len(rows) // PIECE + 1)


def log_likelihood(rows: Floats, mixture: Mixture, own_cluster: bool = False) -> float:
    """With `own_cluster`, each row counts under its most probable component alone, as in ICL."""
    total = 0.0
    for piece in pieces(rows):
        parts = mixture.parts(piece)
        explained = parts.max(axis=1) if own_cluster else parts.sum(axis=1)
        total += np.log(explained + mixture.scatter * UNIFORM).sum()
    return total


def score(rows: Floats, mixture: Mixture, criterion: str) -> float:
    """The criterion as `ic_values` defines it. Lower is better."""
    log_N = np.log(len(rows))
    charges = {"BIC": log_N, "ICL": log_N, "AIC": 3, "Beta_min": log_N * np.log(log_N)}
    llh = log_likelihood(rows, mixture, own_cluster=criterion == "ICL")
    return float(-2 * llh + charges[criterion] * (5 * mixture.size - 1))
