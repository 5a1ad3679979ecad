"""Run the ports on the user's rows: from the search's start, or as the authors' demo does."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from matport import annihilate_comp, bd_vmfmm, get_hc_ic_bd, kmeanspp, matlab, wplr
from matport.parallel import threads
from matport.runtime.errors import MatportError
from matport.runtime.structs import AllIC, Bools, ClusterParams, Floats, Ints, Params, VMFStep
from matport.runtime.wording import spelled
from matport.workflows import densities
from matport.workflows.directions import mixtures
from matport.workflows.directions.mixtures import Mixture
from matport.workflows.directions.rows import Directions
from matport.workflows.directions.search import search

SETTLED = 1e-6
"""A step that gains less log-likelihood per row has converged, as in `fit_smm`.

`bd_vmfmm` asks for 0.001 in all, which many rows may not reach in its 199 steps.
"""
HALVING_WORK = 500_000
"""`_halves` tries this many halvings divided by N. With few rows, an even one is harder to find."""


class Request(NamedTuple):
    """The checked arguments of `fit_mbhc`."""

    k_max: int
    seed: int
    literal: bool
    criterion: str
    n_clusters: int | None
    wt: Floats
    callback: Callable[[VMFStep], object] | None


@dataclass(eq=False)
class Run:
    """One run of the ports, and the level of its hierarchy that was chosen."""

    used: Bools
    """Which rows were fitted: all but the holes and the strays."""
    start: Ints | None
    """The `clust` that `bd_vmfmm` was given. Fits that earlier releases saved have none."""
    params: Params
    Clusters_Params: list[ClusterParams]
    allIC_BD: AllIC
    allClust_BD: Ints
    tree: Floats
    """The hierarchy as MATLAB's `Z`: rows of [node, node, height], nodes counted from 1."""
    iterations: int
    stop_reason: str
    """Why EM stopped: "converged", "iteration limit" or, only with `literal`, "overflow"."""
    scores: dict[int, float]
    """The criterion for each number of clusters that was tried. Lower is better."""
    numComp: int
    selection: str
    """How `numComp` was chosen: "minimum", "peaks", "WPLR" or "fixed"."""


def authors_run(rows: Directions, request: Request) -> Run:
    """The authors' demo: `kmeanspp`'s start, and the number of clusters at `wplr`'s knee."""
    start, _ = kmeanspp(rows.vectors.T, request.k_max, seed=request.seed)
    run = _ports(rows.vectors, rows.present, start, request.k_max, request)
    scores = getattr(run.allIC_BD, request.criterion)
    if request.n_clusters:
        run.numComp = request.n_clusters
    elif len(scores) < 3 or not np.isfinite(scores).all():  # the knee is not defined
        run.numComp, run.selection = matlab.min(scores)[1], "minimum"
    else:
        run.numComp, run.selection = wplr(list(run.scores), scores, request.wt)[0], "WPLR"
    return run


def searched_run(rows: Directions, request: Request) -> Run:
    """The ports' run from the start that the search finds."""
    rng = np.random.default_rng(request.seed)
    found = search(rows.vectors[rows.present], request.k_max, request.criterion, rng)
    k = request.n_clusters or found.n_clusters
    _require_levels(k, len(found.levels))
    used = rows.present.copy()
    if np.sum(~found.strays) > max(k, 2):
        used[rows.present] = ~found.strays
    V = np.asfortranarray(rows.vectors[used])  # as the ports store it, which saves them a copy

    start = _halves(V, rng) if k == 1 else _start_clusters(V, found.levels[k - 1])
    run = _ports(V, used, start, max(k, 2), request)
    run.numComp = k
    if not request.n_clusters:
        run.selection = found.selection
    if k == 1:
        run.stop_reason = "converged"  # the merged halves are exact, however their EM ended

    # Above the chosen level, the scores are those of the search's mixtures on the same rows.
    run.scores = {n: run.scores[n] for n in range(1, k + 1)}
    for n, level in enumerate(found.levels[k:], k + 1):
        alone = Mixture(level.weight / level.weight.sum(), level.eta)
        run.scores[n] = mixtures.score(V, alone, request.criterion)
    return run


def _require_levels(n_clusters: int, levels: int) -> None:
    if n_clusters > levels:
        raise MatportError(
            f"{spelled('n_clusters')} is {n_clusters}, but only {levels} components are left"
        )


def _halves(V: Floats, rng: np.random.Generator) -> Ints:
    """Two clusters with nearly the same mean: the most even of many random halvings.

    `get_HC_IC_BD.m` stops on one component, so one cluster is handed on as two that merge into it.
    From even halves EM stops at once. From others it can shrink one until the original overflows.
    """
    turns = np.arange(len(V)) % 2
    halvings = rng.permuted(np.tile(turns, (HALVING_WORK // len(V) + 1, 1)), axis=1)
    standardised = np.linalg.svd(V - V.mean(axis=0), full_matrices=False).U
    return halvings[np.linalg.norm(halvings @ standardised, axis=1).argmin()] + 1


def _start_clusters(V: Floats, mixture: Mixture) -> Ints:
    """Each row's most probable cluster. The clusters are numbered from 1, the largest first."""
    memberships, _ = densities.posterior(densities.directional(V, mixture.source()), mixture.weight)
    cluster = memberships.argmax(axis=1)
    # `bd_vmfmm` cannot start from an empty cluster. Each takes a row from a larger one.
    for empty in np.flatnonzero(np.bincount(cluster, minlength=mixture.size) == 0):
        spare = np.bincount(cluster)[cluster] > 1
        cluster[np.where(spare, memberships[:, empty], -1).argmax()] = empty
    by_size = np.argsort(-np.bincount(cluster), kind="stable")
    return np.argsort(by_size)[cluster] + 1


def _ports(V: Floats, used: Bools, start: Ints, k: int, request: Request) -> Run:
    """`bd_vmfmm` and `get_hc_ic_bd`. The authors' demo has `annihilate_comp` between them."""
    steps: list[VMFStep] = []
    trees: list[Floats] = []

    def record(step: VMFStep) -> None:
        steps.append(step)
        if request.callback is not None:
            request.callback(step)

    params = bd_vmfmm(V, k, start, literal=request.literal, callback=record)
    if request.literal:
        params = annihilate_comp(params)
    _require_levels(request.n_clusters or 1, int(np.count_nonzero(params.weight)))
    # Each thread would hold six N x k arrays, and the search's few levels take little time.
    with matlab.session() if request.literal else threads.in_turn():
        levels, criteria, labels = get_hc_ic_bd(
            V, params, literal=request.literal, callback=trees.append
        )
    return Run(
        used=used,
        start=start,
        params=params,
        Clusters_Params=levels,
        allIC_BD=criteria,
        allClust_BD=labels,
        tree=trees[0],
        iterations=len(steps),
        stop_reason=_stop_reason(steps, 0 if request.literal else SETTLED * len(V)),
        scores=dict(enumerate(getattr(criteria, request.criterion).tolist(), 1)),
        numComp=len(levels),
        selection="fixed",
    )


def _stop_reason(steps: list[VMFStep], least_gain: float) -> str:
    if not np.isfinite(steps[-1].llh):
        return "overflow"
    if steps[-1].converged or abs(steps[-1].llh - steps[-2].llh) < least_gain:
        return "converged"
    return "iteration limit"
