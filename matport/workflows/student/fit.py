"""Fit a Student-t mixture: from the best start that a search finds, or by the authors' recipe."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from matport import matlab
from matport.runtime import arguments as arg
from matport.runtime.checks.mmpm import check_model, require_em_memory
from matport.runtime.errors import MatportError
from matport.runtime.structs import EMStep, Floats, Model, StructLike
from matport.runtime.wording import spelled
from matport.workflows import observations
from matport.workflows.student import checks, choice, notes, runs
from matport.workflows.student.result import SMMFit, assess
from matport.workflows.student.search import search

SEARCH_CONF = {"iter_em": 1000, "tol": 1e-6}
"""The most steps of the search's climb, and the gain per point below which it has converged."""
AUTHORS_CONF = {"iter_em": 100, "tol": 1e-4}
"""The settings of the authors' Train_MMPM.m."""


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
    """Fit a mixture of k Student-t distributions.

    Args:
        data: an array, list or DataFrame with one row per observation.
        k: the number of components, or several numbers, such as a range, for BIC to choose from.
        seed: for the starts; by default a fresh one, which the result keeps.
        init: "Search" compares robust starts and takes the best to convergence. "Random" and
            "KMeans" are the authors' recipe, and so is a starting model or an earlier fit.
        restarts: multiplies the number of starts.
        iter_em, tol: the authors' limit (100) and relative tolerance (1e-4). For "Search", the most
            steps (1,000), and the gain in log-likelihood per point (1e-6) at which they stop.
        callback: receives each `EMStep` of the runs from `model_in`.

    Returns:
        An `SMMFit`, whose `model_out` is `smm_em(data.T, fit.model_in, fit.conf)`.
    """
    table = observations.table(data, "data", init.columns if isinstance(init, SMMFit) else None)
    N, d = table.values.shape
    checks.require_enough_rows(N, d)
    counts, seed = _counts(k, N), arg.chosen_seed(seed)
    restarts = arg.whole(restarts, spelled("restarts"))
    require_em_memory(2 * d, N, counts[-1] + 1)  # the search keeps copies of the data
    X = table.values.T.copy()
    if isinstance(init, str):
        init = arg.choice(init, spelled("init"), "Search", "Random", "KMeans")
        checks.require_spread(X, table.columns, any_units=init == "Search")
    else:
        init = _given_model(X, init, counts, restarts)
    conf = _conf(SEARCH_CONF if init == "Search" else AUTHORS_CONF, iter_em, tol)

    def fit(X: Floats, k: int) -> SMMFit:
        if isinstance(init, Model):
            run = runs.run(X, init, conf, callback)
        elif init == "Search":
            run = runs.final_run(X, search(X, k, seed, restarts, **conf), callback)
        else:
            recipe = conf | {"Initialization": init, "FLAG": "SMM"}
            run = runs.authors_run(X, k, recipe, seed, restarts, callback)
        run.notes += notes.troubles(run, X.shape[1])
        known = assess(X.T, run.model_out)
        return SMMFit(
            **vars(run),
            labels=known.labels,
            llh=float(known.log_density.mean()),
            seed=seed,
            scored=np.ones(X.shape[1], bool),
            columns=table.columns,
            known=(X.T, known),
        )

    with matlab.session():
        if len(counts) == 1:
            only = fit(X, counts[0])
            only.scores = {only.n_clusters: math.nan if only.collapsed else only.bic}
            return only
        if init == "Search":
            return choice.lowest_bic_without_codes(fit, X, counts, seed)
        return choice.lowest_bic(fit, X, counts, seed)


def _counts(k: int | Iterable[int], N: int) -> list[int]:
    """The numbers of components to try, in rising order."""
    if isinstance(k, range):
        k = k[: N + 1]  # enough to refuse a range that is too long to list
    if isinstance(k, Iterable) and not isinstance(k, np.ndarray | str):
        k = list(k)
    name = spelled("k")
    return sorted({arg.cluster_count(count, name, N) for count in arg.vector(k, name)})


def _conf(defaults: dict[str, Any], iter_em: int | None, tol: float | None) -> dict[str, Any]:
    conf = dict(defaults)
    if iter_em is not None:
        conf["iter_em"] = arg.whole(iter_em, spelled("iter_em"), least=2)
    if tol is not None:
        conf["tol"] = arg.non_negative(tol, spelled("tol"))
    return conf


def _given_model(X: Floats, init: StructLike, counts: list[int], restarts: int) -> Model:
    """The user's starting model, or the result of an earlier fit."""
    if len(counts) > 1:
        raise MatportError(f"{spelled('k')} must be one number when the start is a model")
    model_in = check_model(X, getattr(init, "model_out", init), student=True)[1]
    if len(model_in.weights) != counts[0]:
        raise MatportError(
            f"{spelled('k')} is {counts[0]}, but {spelled('init')} has "
            f"{len(model_in.weights)} components"
        )
    if restarts > 1:
        raise MatportError(
            f"{spelled('restarts')} needs random starts, but {spelled('init')} is one fixed model"
        )
    return model_in
