"""Choose the number of components by BIC, without buying any that only tied values pay for."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats
from matport.workflows.student import criterion, ties
from matport.workflows.student.notes import listed
from matport.workflows.student.result import SMMFit, assess
from matport.workflows.student.units import Units

Fitter = Callable[[Floats, int], SMMFit]
"""Fits k components to d x N data."""


def lowest_bic(fit: Fitter, X: Floats, counts: list[int], seed: int) -> SMMFit:
    """The fit with the lowest BIC. A k whose likelihood is inflated gets no score.

    It is inflated if a component has collapsed, or if its lead over the smaller k vanishes once
    the tied values are spread out. If no k has a score, the result is the fit with the smallest k.
    """
    spread = _with_ties_spread(X, seed)
    scores = dict.fromkeys(counts, math.nan)
    inflated: dict[int, float] = {}
    best, lowest, lowest_spread = None, math.inf, math.inf
    for new in _fits(fit, X, counts):
        best = best or new
        if new.collapsed:
            inflated[new.n_clusters] = new.bic
        elif new.bic >= lowest:
            scores[new.n_clusters] = new.bic
        elif (spread_bic := _bic_on(spread, new)) < lowest_spread:
            scores[new.n_clusters] = new.bic
            best, lowest, lowest_spread = new, new.bic, spread_bic
        else:
            inflated[new.n_clusters] = new.bic
    assert best is not None
    best.scores = scores
    if lower := [k for k, bic in inflated.items() if bic < scores[best.n_clusters]]:
        best.notes.append(
            f"k = {listed(lower)} would score lower, but only by fitting tied values or a "
            "component of too few points"
        )
    return best


def lowest_bic_without_codes(fit: Fitter, X: Floats, counts: list[int], seed: int) -> SMMFit:
    """`lowest_bic`, but rows with a code such as -9999 have no say in k. The fit has every row."""
    scored = ~ties.codes(Units.of(X).standard(X))
    rest = X.compress(scored, axis=1)
    if scored.all() or not np.ptp(rest, axis=1).all():  # a column with one value left is a flag
        return lowest_bic(fit, X, counts, seed)
    scores = lowest_bic(fit, rest, counts, seed).scores
    whole = _refitted(fit, X, scores)
    whole.scores, whole.scored = scores, scored
    whole.notes.append(
        f"{np.count_nonzero(~scored):,} rows hold a far value or a pile-up that looks like a code "
        "for missing data or a limit; the scores by k leave them out"
    )
    return whole


def _fits(fit: Fitter, X: Floats, counts: list[int]) -> Iterator[SMMFit]:
    """A fit for each k that has one. Only the smallest k's failure is an error."""
    d, N = X.shape
    yield fit(X, counts[0])
    for k in counts[1:]:
        if k * (d + 1) > N:  # some component would be thin
            return
        try:
            yield fit(X, k)
        except MatportError:
            continue


def _with_ties_spread(X: Floats, seed: int) -> Floats:
    units = Units.of(X)
    Z = ties.spread_ties(units.standard(X), np.random.default_rng(seed))
    return Z * units.scale + units.centre


def _bic_on(X: Floats, fit: SMMFit) -> float:
    d, N = X.shape
    return criterion.bic(assess(X.T, fit.model_out).log_density.sum(), N, fit.n_clusters, d)


def _refitted(fit: Fitter, X: Floats, scores: dict[int, float]) -> SMMFit:
    """The best k, fitted to all of X. A k that collapses there loses its score to the next best."""
    for k in sorted((k for k in scores if not math.isnan(scores[k])), key=scores.__getitem__):
        if not (whole := fit(X, k)).collapsed:
            return whole
        scores[k] = math.nan
    return fit(X, min(scores))
