"""Cluster directions with the authors' chain: bd_vmfmm, annihilateComp and get_HC_IC_BD."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from matport import matlab
from matport.runtime import arguments as arg
from matport.runtime.calls import collecting_deviations
from matport.runtime.checks.mbhc import require_mbhc_memory, wplr_weights
from matport.runtime.errors import MatportError
from matport.runtime.structs import VMFStep
from matport.workflows import observations
from matport.workflows.directions import hierarchies
from matport.workflows.directions import rows as directions
from matport.workflows.directions.hierarchies import Request
from matport.workflows.directions.result import MBHCFit, most_probable

CRITERIA = ("BIC", "ICL", "AIC", "Beta_min")


def fit_mbhc(
    vectors: Any,
    k_max: int = 15,
    *,
    seed: int | None = None,
    literal: bool = False,
    criterion: str = "BIC",
    n_clusters: int | None = None,
    wt: Sequence[float] = (1, 30),
    normalize: bool = False,
    callback: Callable[[VMFStep], object] | None = None,
) -> MBHCFit:
    """Cluster 3-D directions: one per row of `vectors`, or per pixel of an H x W x 3 image.

    NaN, masked and zero rows are holes: they stay out of the fit and get the label 0.

    Args:
        k_max: the most components to fit before merging them.
        seed: for the start; by default a fresh one, which the result keeps.
        literal: run the authors' demo exactly: their start, their knee, and no holes or repairs.
        criterion: "BIC", "ICL", "AIC" or "Beta_min", by which the number of clusters is chosen.
        n_clusters: fixes that number instead.
        wt: the weights of `wplr`, where the criterion's knee chooses.
        normalize: accept rows of any length, and scale them to length 1.
        callback: receives each `VMFStep` of EM.
    """
    table = observations.table(vectors, "vectors", holes=not literal)
    rows = directions.prepared(table.values, "vectors", normalize, literal)
    V, seed = rows.vectors[rows.present], arg.chosen_seed(seed)
    if not V.any():
        raise MatportError("every row of vectors is zero or NaN, so there are no directions")
    if len(V) < 3:
        raise MatportError(f"vectors must have at least 3 directions, but has {len(V)}")
    k_max = arg.cluster_count(k_max, "k_max", len(V) if literal else 2**62)
    criterion, weights = arg.choice(criterion, "criterion", *CRITERIA), wplr_weights(wt)
    least = 1 if n_clusters is None else arg.cluster_count(n_clusters, "n_clusters", len(V) - 1)
    if least > k_max:
        raise MatportError(f"n_clusters = {least} is more than k_max = {k_max}")
    require_mbhc_memory(len(rows.vectors), min(k_max, len(V)))

    request = Request(
        k_max, seed, bool(literal), criterion, n_clusters and least, weights, callback
    )
    # The ports' repairs give the right answer, so a workflow has no need to warn of them.
    with matlab.session(), collecting_deviations():
        found = (hierarchies.authors if literal else hierarchies.best)(V, request)
        if not literal:
            columns = [most_probable(rows, level, weighted=True) for level in found.Clusters_Params]
            found.allClust_BD = np.array(columns).T
    fit = MBHCFit(
        **vars(found),
        seed=seed,
        criterion=criterion,
        wt=weights,
        literal=bool(literal),
        weighted=not literal,
        normalize=bool(normalize),
        white=rows.white,
        columns=table.columns,
        image_shape=table.image_shape,
        known=rows,
    )
    fit.notes = _troubles(fit)
    return fit


def _troubles(fit: MBHCFit) -> list[str]:
    """The limit of 199 steps is none: surplus components never settle how to share a cluster."""
    notes = []
    if fit.stop_reason == "overflow" or not np.isfinite(fit.allIC_BD.BIC).all():
        notes.append(
            "the original's arithmetic overflowed, so these labels may be wrong; leave out "
            "literal=True"
        )
    sizes = np.bincount(fit.labels, minlength=fit.numComp + 1)[1:]
    if thin := matlab.find(sizes < 3).tolist():
        notes.append(f"cluster {', '.join(map(str, thin))}: fewer points than the 3 dimensions")
    if fit.selection == "WPLR" and fit.numComp == len(fit.params.weight) - 1:
        notes.append("WPLR chose the most clusters that it can; there may be more, so raise k_max")
    return notes
