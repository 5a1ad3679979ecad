"""A short trial of each start, by classification EM on the sample.

Each step fits a component to each group of points, and moves every point to its likeliest group.
That settles in a few steps, where EM takes dozens. The groups are numbered from 0 to k - 1. Group k
is an even background that takes the outliers, so that no start wins by spending a cluster on them.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from matport import logsumexp, matlab
from matport.runtime.calls import already_checked
from matport.runtime.structs import Bools, Floats, Ints, Model
from matport.workflows import densities
from matport.workflows.student.sample import Sample

STEPS = 10
"""The most steps of one trial."""
DF = 8.0
"""The df of every component in a trial: tails that forgive a stray point, but not a whole group."""
MOST_OUTLIERS = 0.2
"""The background weighs at most this share of the groups' weight."""
STARVED = 0.1
"""A group left with less than this share of its first points would end up with only outliers."""
FADE = 25
"""The prior in `_fitted` loses one point per this many in a group, so it spares large groups."""
RIDGE = 1e-6
"""This share of the pooled variances is added to each covariance, so that none is singular."""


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
        """None if the partition has an empty group, or has been tried before."""
        if not self._counts(groups).all() or not self._is_new(groups):
            return None
        fewest = STARVED * self._counts(groups)
        for _ in range(STEPS):
            candidate = self._step(groups)
            groups = candidate.groups
            if (starved := self._counts(groups) < fewest).any():
                # More steps would only starve the new groups again, so this one is the last.
                groups = self._refilled(groups, starved)
                return self._step(groups) if self._counts(groups).all() else None
            if not self._is_new(groups):
                break
        return candidate

    def _step(self, groups: Ints) -> Candidate:
        """The model of these groups, its likelihood, and the groups that it makes."""
        sizes = np.bincount(groups, self.weights, self.k + 1).astype(float)
        # An empty background could never take a point, and a large one would hide a sparse group.
        sizes[-1] = np.clip(sizes[-1], 1, MOST_OUTLIERS * sizes[:-1].sum())
        model = self._fitted(groups, sizes[:-1])
        with already_checked():
            logs, _ = densities.elliptical(self.Z, model)
            joint = np.vstack([logs.T, self.background]) + np.log(sizes / sizes.sum())[:, None]
            llh = np.dot(logsumexp(joint, 1), self.weights)
        return Candidate(float(llh), model, matlab.max(joint)[1] - 1)

    def _counts(self, groups: Ints) -> Ints:
        """The number of points in each group but the background."""
        return np.bincount(groups, minlength=self.k)[: self.k]

    def _refilled(self, groups: Ints, starved: Bools) -> Ints:
        """Each starved group starts afresh with half of the largest, cut across its long axis."""
        in_starved_group = np.isin(groups, np.flatnonzero(starved))
        groups = np.where(in_starved_group, self.k, groups)
        for empty in np.flatnonzero(starved):
            members = np.flatnonzero(groups == self._counts(groups).argmax())
            if len(members) < 2:
                break
            points = self.Z[:, members]
            axis = np.linalg.eigh(np.atleast_2d(np.cov(points, ddof=0)))[1][:, -1]
            groups[members[np.argsort(axis @ points)[: len(members) // 2]]] = empty
        return groups

    def _is_new(self, groups: Ints) -> bool:
        """Whether no trial has met this partition yet, however its groups were numbered."""
        # Naming each group by its first member makes the key the same for every numbering.
        first_members = (groups == np.arange(self.k + 1)[:, None]).argmax(axis=1)
        key = first_members[groups].tobytes()
        is_new = key not in self.seen
        self.seen.add(key)
        return is_new

    def _fitted(self, groups: Ints, sizes: Floats) -> Model:
        """A component for each group.

        Each covariance is blended with up to d + 2 points' worth of the pooled one, as a prior.
        So a small group can neither collapse nor win by overfitting.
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
        # A group's shape is known as well as its number of points allows, whatever they weigh.
        counts = self._counts(groups)
        prior = np.maximum(d + 2 - counts / FADE, 0)
        covs = (counts * scatters / sizes + prior * pooled[:, :, None]) / (counts + prior)
        covs += np.diag(RIDGE * pooled.diagonal() + matlab.eps)[:, :, None]
        return Model(sizes / sizes.sum(), means, covs, np.full(self.k, DF))
