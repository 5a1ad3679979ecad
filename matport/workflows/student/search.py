"""Find the start that `fit_smm` hands to `smm_em`.

1. Put the data in standard units (units.py), and set far values such as -9999 aside (ties.py).
2. Draw a sample (sample.py), and spread its tied values (ties.py).
3. Partition the sample in several ways (starts.py), and give each partition a trial (trials.py).
4. Take the best to convergence on all the data (climb.py).
"""

import numpy as np

from matport.runtime.errors import MatportError
from matport.runtime.structs import Bools, Floats, Ints, Model
from matport.workflows import densities
from matport.workflows.student import starts, ties
from matport.workflows.student.checks import require_independent
from matport.workflows.student.climb import GAUSSIAN_DF, Climb, climb
from matport.workflows.student.criterion import bic
from matport.workflows.student.sample import Sample, draw_sample
from matport.workflows.student.trials import Candidate, Trials
from matport.workflows.student.units import Units

NEAR = 10
"""Trials whose log-likelihoods differ by less than this are about as good as each other."""


def search(X: Floats, k: int, seed: int, restarts: int, iter_em: int, tol: float) -> Climb:
    """The best k-component model of the d x N data that the search finds, and the way to it."""
    rng, units = np.random.default_rng(seed), Units.of(X)
    Z = units.standard(X)
    models = finalists(Z, k, restarts, rng)
    climbs = (climb(Z, model, iter_em, tol) for model in models)
    best = next((c for c in climbs if c.stop_reason != "collapse"), Climb(models[0], "collapse"))
    order = order_of_appearance(best.model, Z)
    return Climb(
        units.restored(reordered(best.model, order)),
        best.stop_reason,
        [units.restored_llh(llh) for llh in best.llh],
        [df[order] for df in best.df],
    )


def finalists(Z: Floats, k: int, restarts: int, rng: np.random.Generator) -> list[Model]:
    """The best trial's model, and those that are nearly as good, in case it should collapse."""
    d, N = Z.shape
    far_groups = ties.far_values(Z)
    points, weights = draw_sample(Z.compress(~ties.union(far_groups, N), axis=1), k, rng)
    require_independent(points)
    sample, n = Sample(ties.spread_ties(points, rng), weights), len(weights)

    candidates = _candidates(sample, k, restarts, rng)
    if not candidates:
        raise MatportError(f"the data have too few distinct points for {k} components")
    # Rows that share a far value get a component only if the other rows have no use for it.
    spare = 0  # how many components they get
    while spare < min(len(far_groups), k - 1):
        kept = k - spare
        fewer = _candidates(sample, kept - 1, restarts, rng)
        if not fewer or bic(candidates[0].llh, n, kept, d) < bic(fewer[0].llh, n, kept - 1, d):
            break
        candidates, spare = fewer, spare + 1
    near = [c.model for c in candidates if c.llh > candidates[0].llh - NEAR]
    return [_with_groups(model, Z, far_groups[:spare]) for model in near]


def _candidates(sample: Sample, k: int, restarts: int, rng: np.random.Generator) -> list[Candidate]:
    """The results of the trials, best first."""
    trials = Trials(sample, k)
    if k == 1:
        trials.run([np.zeros(len(sample.weights), np.int64)])
        return trials.candidates
    for _ in range(restarts):
        trials.run(starts.first_partitions(sample.Z, k, rng))
    # The best groups so far give a better view of the points, for as long as that gains much.
    before = -np.inf
    while trials.candidates and trials.candidates[0].llh > before + NEAR:
        before = trials.candidates[0].llh
        trials.run(starts.later_partitions(sample.Z, trials.candidates[0], rng))
    return trials.candidates


def _with_groups(model: Model, Z: Floats, groups: list[Bools]) -> Model:
    """Add a component for each group. A group has no spread, so it gets the mean covariance."""
    usual = model.covs @ model.weights
    for group in groups:
        model = with_component(model, float(group.mean()), Z[:, group].mean(axis=1), usual)
    return model


def with_component(model: Model, weight: float, mean: Floats, cov: Floats) -> Model:
    """The Student-t model with one more component, whose shape is Gaussian."""
    return Model(
        np.append(model.weights * (1 - weight), weight),
        np.column_stack([model.means, mean]),
        np.dstack([model.covs, cov]),
        np.append(np.asarray(model.df), GAUSSIAN_DF),
    )


def order_of_appearance(model: Model, Z: Floats) -> Ints:
    """The components in the order of their first rows, so that the seed does not number them."""
    labels = densities.likeliest(Z, model)
    # A component with no rows finds the True that is appended, and so comes last.
    first_rows = [np.append(labels == k, True).argmax() for k in range(1, len(model.weights) + 1)]
    return np.argsort(first_rows, kind="stable")


def reordered(model: Model, order: Ints) -> Model:
    """The model with its components in this order."""
    df = None if model.df is None else model.df[order]
    return Model(model.weights[order], model.means[:, order], model.covs[:, :, order], df)
