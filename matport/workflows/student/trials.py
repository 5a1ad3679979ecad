"""A short trial of each start, by classification EM (Celeux and Govaert 1992) on the sample.

Each step fits a component to each group of points, and moves every point to its likeliest group.
That settles in a few steps, where EM takes dozens. The groups are numbered from 0 to k - 1. Group k
is an even background that takes the outliers, so that no start wins by spending a cluster on them.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from matport import matlab
from matport.runtime.calls import already_checked
from matport.runtime.structs import Floats, Ints, Model
from matport.workflows import densities
from matport.workflows.student.sample import Sample

STEPS = 10
"""The most steps of one trial."""
DF = 8.0
"""The df of every component in a trial: tails that forgive a stray point, but not a whole group."""
RIDGE = 1e-6
"""Each pooled variance grows by this share, so that the pooled covariance is never singular."""


class Candidate(NamedTuple):
    """Where a trial ended. `llh` is the sample's total log-likelihood, background included."""

    llh: float
    model: Model
    groups: Ints


class Trials:
    """The trials on one sample with k components. `candidates` has their results, best first."""

    def __init__(self, sample: Sample, k: int) -> None:
        self.Z, self.weights = sample
        self.k = k
        # The background is even over the box that holds the points. This is its log-density.
        self.background = np.full(len(self.weights), -np.log(np.ptp(self.Z, axis=1)).sum())
        self.candidates: list[Candidate] = []
        self.seen: set[bytes] = set()

    def run(self, partitions: Iterable[Ints]) -> None:
        """Try each partition of the sample."""
        self.candidates += filter(None, map(self._trial, partitions))
        self.candidates.sort(key=lambda candidate: -candidate.llh)

    def _trial(self, groups: Ints) -> Candidate | None:
        """None if a group empties, or if the trial meets the path of an earlier one."""
        for _ in range(STEPS):
            sizes = np.bincount(groups, self.weights, self.k + 1).astype(float)
            if not sizes[:-1].all() or not self._is_new(groups):
                return None
            model = self._fitted(groups, sizes[:-1])
            with already_checked():
                logs, _ = densities.elliptical(self.Z, model)
            logs = np.vstack([logs.T, self.background]).T
            sizes[-1] = max(sizes[-1], 1)  # an empty background could never take a point
            shares = sizes / sizes.sum()
            before, groups = groups, matlab.max(logs + np.log(shares), dim=2)[1] - 1
            if np.array_equal(groups, before):
                break
        _, llh = densities.posterior(logs, shares)
        return Candidate(float(llh @ self.weights), model, groups)

    def _is_new(self, groups: Ints) -> bool:
        """Whether no trial has met this partition yet, however its groups were numbered."""
        first_members = (groups == np.arange(self.k + 1)[:, None]).argmax(axis=1)
        key = first_members[groups].tobytes()
        is_new = key not in self.seen
        self.seen.add(key)
        return is_new

    def _fitted(self, groups: Ints, sizes: Floats) -> Model:
        """A component for each group.

        Each covariance is blended with a few points' worth of the pooled one, so that a small
        group can neither collapse nor win by overfitting.
        """
        d = len(self.Z)
        means, scatters = np.empty((d, self.k)), np.empty((d, d, self.k))
        for j in range(self.k):
            members = groups == j
            points, weights = self.Z.compress(members, axis=1), self.weights[members]
            means[:, j] = points @ weights / weights.sum()
            points -= means[:, j, None]
            scatters[:, :, j] = (points * weights) @ points.T
        pooled = scatters.sum(axis=2) / sizes.sum()
        pooled += np.diag(RIDGE * pooled.diagonal() + matlab.eps)
        # A group's shape is known as well as its number of points allows, whatever they weigh.
        counts, prior = np.bincount(groups)[: self.k], _prior_points(d)
        covs = (counts * scatters / sizes + prior * pooled[:, :, None]) / (counts + prior)
        return Model(sizes / sizes.sum(), means, covs, np.full(self.k, DF))


def _prior_points(d: int) -> float:
    """The weakest usual prior for a covariance in d dimensions (Fraley and Raftery 2007)."""
    return d + 2
