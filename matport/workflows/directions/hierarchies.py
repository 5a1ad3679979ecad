"""Build the hierarchy of some directions and choose its level: the authors' way, or the best."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from matport import annihilate_comp, bd_vmfmm, get_hc_ic_bd, ic_values, matlab
from matport.runtime.errors import MatportError
from matport.runtime.structs import AllIC, ClusterParams, Floats, Ints, Param, Params, VMFStep
from matport.workflows import densities
from matport.workflows.directions import rows as directions
from matport.workflows.directions import selection
from matport.workflows.directions.starts import largest_first, merged_by_likelihood, ward_start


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
class Hierarchy:
    """The fields of `MBHCFit` that tell of one run of the ports."""

    params: Params
    Clusters_Params: list[ClusterParams]
    allIC_BD: AllIC
    allClust_BD: Ints
    tree: Floats
    iterations: int
    stop_reason: str
    numComp: int = 0
    selection: str = "fixed"


def _chain(V: Floats, clust: Ints | None, request: Request) -> Hierarchy:
    """bd_vmfmm, annihilateComp and get_HC_IC_BD."""
    steps: list[VMFStep] = []
    trees: list[Floats] = []

    def record(step: VMFStep) -> None:
        steps.append(step)
        if request.callback is not None:
            request.callback(step)

    k, literal = request.k_max if clust is None else clust.max(), request.literal
    params = bd_vmfmm(V, k, clust, seed=request.seed, literal=literal, callback=record)
    params = annihilate_comp(params)
    if (request.n_clusters or 1) > len(params.weight):
        raise MatportError(
            f"n_clusters is {request.n_clusters}, but only {len(params.weight)} components are left"
        )
    outputs = get_hc_ic_bd(V, params, literal=literal, callback=trees.append)
    unfinished = "iteration limit" if np.isfinite(steps[-1].llh) else "overflow"
    reason = "converged" if steps[-1].converged else unfinished
    return Hierarchy(params, *outputs, trees[0], len(steps), reason, request.n_clusters or 0)


def authors(V: Floats, request: Request) -> Hierarchy:
    """The authors' demo."""
    found = _chain(V, None, request)
    if not request.n_clusters:
        scores = getattr(found.allIC_BD, request.criterion)
        found.numComp, found.selection = selection.authors(scores, request.wt)
    return found


def best(V: Floats, request: Request) -> Hierarchy:
    """The chain from a better start. If other merges beat its tree's, it runs again from those."""
    V = directions.without_strays(V)
    clust = ward_start(V, request.k_max, request.n_clusters or 1, request.seed)
    # The mean of a blurred direction is that much shorter.
    V = V * (1 - directions.rounding_blur(V))
    first = _chain(V, clust, request)
    to_beat = _choose(first, request, len(V))
    if first.selection == "WPLR":
        return first

    rivals = list(merged_by_likelihood(first.params))[::-1]
    rivals = [rivals[request.n_clusters - 1]] if request.n_clusters else rivals
    scores = np.array([_score(V, rival, request.criterion) for rival in rivals])
    scores = selection.guarded(scores, rivals, len(V))
    rival = rivals[scores.argmin()]
    clust = largest_first(matlab.max(_memberships(V, rival), dim=2)[1])
    if not scores.min() < to_beat - selection.EVIDENCE or clust.max() < len(rival.weight):
        return first
    second = _chain(V, clust, request)
    return second if _choose(second, request, len(V)) < to_beat else first


def _choose(found: Hierarchy, request: Request, N: int) -> float:
    """Set the level, unless it is fixed. Returns its guarded criterion."""
    levels = found.Clusters_Params
    mixtures = [
        Param(level.src_params.kappa, level.src_params.mu, level.weight) for level in levels
    ]
    scores = getattr(found.allIC_BD, request.criterion)
    guarded = selection.guarded(scores, mixtures, N)
    if not request.n_clusters:
        lowest, entropy = matlab.min(guarded)[1], found.allIC_BD.tE / N
        found.numComp, found.selection = selection.best(scores, lowest, entropy, request.wt)
    return guarded[found.numComp - 1]


def _memberships(V: Floats, mixture: Param) -> Floats:
    return densities.posterior(densities.directional(V, mixture), mixture.weight)[0]


def _score(V: Floats, mixture: Param, criterion: str) -> float:
    cp = _memberships(V, mixture)
    valIC = ic_values(V, mixture, matlab.max(cp, dim=2)[1], cp, literal=False)
    return getattr(valIC, criterion.replace("Beta", "beta"))
