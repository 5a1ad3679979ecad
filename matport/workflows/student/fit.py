"""Fit a Student-t mixture: by the best route that the ports allow, or by the authors' recipe."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from matport import matlab
from matport.runtime import arguments as arg
from matport.runtime.checks.mmpm import check_model, require_em_memory
from matport.runtime.errors import MatportError
from matport.runtime.structs import EMStep, Floats, Model, StructLike
from matport.workflows import observations
from matport.workflows.student import runs, search
from matport.workflows.student.convergence import Climb
from matport.workflows.student.result import SMMFit, assess
from matport.workflows.student.runs import Callback, Run
from matport.workflows.student.sampling import fill_values
from matport.workflows.student.units import Units

FINAL_STEPS = 3
"""The plain steps of `smm_em`, in the data's own units, that end the default search."""


def fit_smm(
    data: Any,
    k: int | Iterable[int],
    *,
    seed: int | None = None,
    init: StructLike = "Search",
    restarts: int = 1,
    iter_em: int | None = None,
    tol: float | None = None,
    callback: Callable[[EMStep], object] | None = None,
) -> SMMFit:
    """Fit k Student-t components to `data`, which has one row per observation.

    Args:
        k: the number of components, or several numbers, such as a range, for BIC to choose from.
        seed: for the starts; by default a fresh one, which the result keeps.
        init: "Search" compares robust starts and takes the best to convergence. "Random" and
            "KMeans" are the authors' recipe, and so is a starting model or an earlier fit.
        restarts: multiplies the number of starts.
        iter_em, tol: the authors' limit (100) and relative tolerance (1e-4). For "Search", the most
            steps (1,000), and the gain in log-likelihood per point (1e-6) at which they stop.
        callback: receives each `EMStep` of the runs from `model_in`.
    """
    table = observations.table(data, "data", init.columns if isinstance(init, SMMFit) else None)
    N, d = table.values.shape
    if d >= N:
        raise MatportError(
            f"{N:,} observations cannot fit a covariance in {d:,} dimensions; the data must have "
            "one row per observation, so they may need transposing"
        )
    counts, seed = _counts(k, N), arg.chosen_seed(seed)
    restarts = arg.whole(restarts, "restarts")
    method = arg.choice(init, "init", "Search", "Random", "KMeans") if isinstance(init, str) else ""
    limit, least = (search.STEPS, search.TOL) if method == "Search" else (100, 1e-4)
    conf: dict[str, Any] = {
        "iter_em": limit if iter_em is None else arg.whole(iter_em, "iter_em", least=2),
        "tol": least if tol is None else arg.non_negative(tol, "tol"),
    }
    require_em_memory(2 * d, N, counts[-1] + 1)
    X = table.values.T.copy()
    if counts[1:] and not method:
        raise MatportError("k must be one number when the start is a model")
    if method:
        _require_spread(X, table.columns, any_units=method == "Search")

    def fit(X: Floats, k: int) -> SMMFit:
        approach = None
        if method == "Search":
            run, approach = _searched(X, k, conf, seed, restarts, callback)
        elif method:
            recipe = conf | {"Initialization": method, "FLAG": "SMM"}
            run = runs.best_run(X, k, recipe, seed, restarts, callback)
        else:
            run = runs.run(X, _given(X, init, k, restarts), conf, callback)
        run.notes += _troubles(run, d)
        known = assess(X.T, run.model_out)
        return SMMFit(
            **vars(run),
            labels=known.labels,
            llh=float(known.log_density.mean()),
            seed=seed,
            columns=table.columns,
            approach=approach,
            known=(X.T, known),
        )

    with matlab.session():
        fills = fill_values(Units.of(X).standard(X)) if counts[1:] and method == "Search" else [0]
        if np.bincount(fills)[1:].max(initial=0) < 2:
            return _lowest_bic(partial(fit, X), counts, most=N // (d + 1))
        # BIC would always buy a component for a repeated fill value.
        clean = X.compress(np.equal(fills, 0), axis=1)
        chosen = _lowest_bic(partial(fit, clean), counts, most=clean.shape[1] // (d + 1))
        whole = fit(X, len(chosen.model_out.df))
    whole.scores = chosen.scores
    whole.notes.append(
        f"{np.count_nonzero(fills):,} rows hold a far value that looks like a code for missing "
        "data; the scores by k leave them out"
    )
    return whole


def _counts(k: int | Iterable[int], N: int) -> list[int]:
    if isinstance(k, range):  # which may be endless
        k = k[: N + 1]
    several = list(k) if isinstance(k, Iterable) and not isinstance(k, np.ndarray | str) else k
    return sorted({arg.cluster_count(count, "k", N) for count in arg.vector(several, "k")})


def _lowest_bic(fit: Callable[[int], SMMFit], counts: list[int], most: int) -> SMMFit:
    """A collapsed fit has an inflated likelihood, so it is chosen only if there is no other."""
    best, fallback, scores = None, None, dict.fromkeys(counts, math.nan)
    for k in counts[:1] + [k for k in counts[1:] if k <= most]:
        try:
            new = fit(k)
        except MatportError:
            if k == counts[0]:
                raise
            continue
        fallback = fallback or new
        if not new.thin + new.flat:
            scores[k] = new.bic
            best = new if best is None or new.bic < best.bic else best
    chosen: Any = best or fallback
    chosen.scores = scores
    return chosen


def _searched(
    X: Floats, k: int, conf: dict[str, Any], seed: int, restarts: int, callback: Callback
) -> tuple[Run, Climb]:
    found = search.search(
        X, k, seed, count=restarts * search.STARTS, steps=conf["iter_em"], tol=conf["tol"]
    )
    # No step is made toward a collapse, nor in units so small that EM's added eps would count.
    swamped = found.model.covs.diagonal().min() < 1e8 * matlab.eps
    steps = 0 if swamped or not found.llh else FINAL_STEPS
    run = runs.run(X, found.model, {"iter_em": 1 + steps, "tol": 0}, callback)
    run.stop_reason = (
        "converged" if found.converged else "iteration limit" if found.llh else "collapse"
    )
    return run, found


def _given(X: Floats, init: StructLike, k: int, restarts: int) -> Model:
    model_in = check_model(X, getattr(init, "model_out", init), student=True)[1]
    if len(model_in.weights) != k:
        raise MatportError(f"k is {k}, but init has {len(model_in.weights)} components")
    if restarts > 1:
        raise MatportError("restarts needs random starts, but init is one fixed model")
    return model_in


def _require_spread(X: Floats, names: list[str] | None, any_units: bool) -> None:
    for i, extent in enumerate(np.ptp(X, axis=1)):
        column = f"column {repr(names[i]) if names else i + 1} of the data"
        if not extent:
            raise MatportError(
                f"{column} is constant, so no covariance is positive definite; leave it out"
            )
        if not 1e-140 < extent < 1e140:
            raise MatportError(f"{column} spans {extent:.2g}, which cannot be squared; rescale it")
        if extent < 1e-6 and not any_units:
            raise MatportError(
                f"{column} spans only {extent:.2g}, and the eps that EM adds to each variance "
                "would swamp it; rescale it"
            )


def _troubles(run: Run, d: int) -> list[str]:
    notes = []
    if run.stop_reason == "iteration limit":
        notes.append("EM reached the iteration limit before converging; raise iter_em")
    if run.stop_reason == "collapse":
        notes.append(
            "further EM steps would collapse a component onto tied values or too few points, so "
            "this fit stops before them; fewer components may converge"
        )
    elif run.thin:
        notes.append(
            f"component {', '.join(map(str, run.thin))}: too few points for {d} dimensions, so "
            "rounding decides the fit; use fewer components"
        )
    if flat := [k for k in run.flat if k not in run.thin]:
        notes.append(
            f"component {', '.join(map(str, flat))}: collapsed onto tied values, which inflates "
            "the likelihood; use fewer components or another start"
        )
    if run.rejections:
        which = ", ".join(map(str, sorted({k for _, k in run.rejections})))
        notes.append(f"component {which}: the chol test rejected a covariance and kept the old one")
    return notes
