"""Find the best mixture that EM can reach: many starts, a short trial of each, and then the climb.

The likeliest fit is not always the right one. A component can gain likelihood by covering outliers
or by shrinking onto a few points, so the trials give outliers a background and charge for size.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from matport import matlab
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats, Model
from matport.workflows import densities
from matport.workflows.student import collapse
from matport.workflows.student.convergence import Climb, climb, em_step
from matport.workflows.student.sampling import Sample, draw_sample
from matport.workflows.student.starts import starts
from matport.workflows.student.units import Units

STARTS = 36
CHARGE = 3
"""The factor in `_optimism`."""
USEFUL = 7
"""The gain in score that shows a use for one more component."""
ROUNDS = ((3, 6), (12, 3), (30, 3))
"""The steps of each round of trials, and how many candidates go on from it."""
TOL = 1e-6
"""The gain in log-likelihood per point below which a climb has converged."""
STEPS = 1000


def search(
    X: Floats,
    k: int,
    seed: int,
    *,
    student: bool = True,
    count: int = STARTS,
    steps: int = STEPS,
    tol: float = TOL,
) -> Climb:
    """The best model of the columns of X that has not collapsed, if there is one."""
    rng, units = np.random.default_rng(seed), Units.of(X)
    with matlab.session():
        Z = units.standard(X)
        sample = draw_sample(Z, k, rng)
        trials = Trials(sample, student, background=student and k > 1)
        score, ranked = trials.ranked(k, count, rng)
        # A far group gets a component only if the other points have no use for it.
        for spare in range(1, min(len(sample.far_groups) + 1, k)):
            fewer, others = trials.ranked(k - spare, count, rng)
            if not others or score - fewer > USEFUL:
                break
            score, ranked = fewer, [_with_groups(others[0], sample.far_groups[:spare], Z.shape[1])]
        best = _first_to_converge(ranked, Z, sample.tied, steps, tol)
        order = _order_of_appearance(best.model, Z)
    best.model = units.restored(_reordered(best.model, order))
    best.df = [None if df is None else df[order] for df in best.df]
    best.llh = [llh - np.log(np.abs(units.scale)).sum() for llh in best.llh]
    return best


class Trials:
    """Short runs of EM on a sample, beside one fixed, broad component that takes the outliers."""

    def __init__(self, sample: Sample, student: bool, background: bool) -> None:
        self.sample, self.student, self.background = sample, student, background
        low, high = sample.Z.min(axis=1), sample.Z.max(axis=1)
        self.centre, self.cov = (low + high) / 2, np.diag((high - low) ** 2 / 12 + matlab.eps)

    def ranked(self, k: int, count: int, rng: np.random.Generator) -> tuple[float, list[Model]]:
        """The best score, and the candidates from best to worst."""
        models = list(starts(self.sample.Z, k, count if k > 1 else 1, rng))
        models = models if self.student else [replace(model, df=None) for model in models]
        paths = [Climb(self.with_background(model, 0.05)) for model in models]
        losers: list[Climb] = []
        for steps, winners in ROUNDS:
            scores = np.array([self.tried(path, steps) for path in paths])
            order = np.argsort(-scores, kind="stable")
            # Paths that have met are one candidate.
            paths = [paths[i] for i in order[~(np.diff(scores[order], prepend=np.inf) > -1e-3)]]
            paths, losers = paths[:winners], paths[winners:] + losers
        return max(scores, default=-np.inf), [
            self.without_background(p.model) for p in paths + losers
        ]

    def tried(self, path: Climb, steps: int) -> float:
        """Take the path further, and score it: the higher the better."""
        before = path.model
        try:
            if not path.converged:
                climb(path, self.step, steps, 1e-4, self.collapsed)
            failed = self.collapsed(path.model)
        except MatportError:
            failed = True
        if failed:
            path.model, path.converged = before, False
            return -np.inf
        logs, _ = densities.elliptical(self.sample.Z, path.model)
        _, llh = densities.posterior(logs, path.model.weights)
        d, n = self.sample.Z.shape
        sizes = path.model.weights[: -1 if self.background else None] * n
        return n * np.average(llh, weights=self.sample.weights) - _optimism(sizes, d)

    def step(self, model: Model) -> tuple[float, Model]:
        llh, moved = em_step(self.sample.Z, model)
        return llh, self.with_background(self.without_background(moved), moved.weights[-1])

    def collapsed(self, model: Model) -> bool:
        return _collapsed(self.without_background(model), self.sample.Z.shape[1])

    def with_background(self, model: Model, share: float) -> Model:
        if not self.background:
            return model
        return _with_component(model, min(max(share, 1e-3), 0.3), self.centre, self.cov)

    def without_background(self, model: Model) -> Model:
        return _reordered(model, np.arange(len(model.weights) - self.background))


def _optimism(sizes: Floats, d: int) -> float:
    """How much likelihood the components owe to the fewness of their points.

    The determinant of a covariance of n Gaussian points is too small by a known factor. The charge
    is a multiple of that gain, because EM has also chosen the points.
    """
    n = np.maximum(sizes, d + 1)[:, None]
    return CHARGE * float(
        np.sum(n / 2 * (np.log(n / 2) - matlab.psi((n - np.arange(1, d + 1)) / 2)))
    )


def _collapsed(model: Model, N: int) -> bool:
    return bool(collapse.thin(model, N) or collapse.flat(model))


def _with_groups(model: Model, groups: list[Floats], N: int) -> Model:
    """A component for each group, whose covariance borrows from the model's."""
    usual, d = model.covs @ model.weights, len(model.means)
    for points in groups:
        n, mean = points.shape[1], points.mean(axis=1)
        scatter = (points.T - mean).T @ (points.T - mean)
        model = _with_component(model, n / N, mean, (scatter + d * usual) / (n + d))
    return model


def _with_component(model: Model, share: float, mean: Floats, cov: Floats) -> Model:
    return Model(
        np.append(model.weights * (1 - share), share),
        np.column_stack([model.means, mean]),
        np.dstack([model.covs, cov]),
        None if model.df is None else np.append(model.df, 100),
    )


def _first_to_converge(ranked: list[Model], Z: Floats, tied: bool, steps: int, tol: float) -> Climb:
    """Climb on all the data from each candidate in turn, until one does not collapse."""
    if not ranked:
        raise MatportError("the data have too few distinct points for so many components")
    N = Z.shape[1]
    for candidate in ranked[:6]:
        path = Climb(candidate)
        try:
            # On many points, a tenth of them covers most of the way.
            if candidate.weights.min() * N > 1000 * len(Z) and N > 50_000:
                tenth = np.ascontiguousarray(Z[:, ::10])
                climb(path, partial(em_step, tenth), steps, 10 * tol, partial(_collapsed, N=N))
                path = Climb(candidate if _collapsed(path.model, N) else path.model)
            climb(path, partial(em_step, Z), steps, tol, partial(_collapsed, N=N))
        except MatportError:
            continue
        if not _collapsed(path.model, N):
            return path
        if tied and not collapse.thin(path.model, N):
            return Climb(candidate)  # the ties are to blame, and a worse start is no cure
    return Climb(ranked[0])


def _reordered(model: Model, order: np.ndarray) -> Model:
    weights, df = model.weights[order], None if model.df is None else model.df[order]
    return Model(weights / weights.sum(), model.means[:, order], model.covs[:, :, order], df)


def _order_of_appearance(model: Model, Z: Floats) -> np.ndarray:
    """Number the clusters by their first points, so that the seed does not decide the numbers."""
    labels = densities.likeliest(Z[:, :10_000], model) - 1
    first = [np.append(labels == k, True).argmax() for k in range(len(model.weights))]
    return np.argsort(first, kind="stable")
