"""Cluster directions with the authors' bd_vmfmm and get_HC_IC_BD."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from matport import matlab
from matport.runtime import arguments as arg
from matport.runtime.calls import collecting_deviations
from matport.runtime.checks.mbhc import require_mbhc_memory, require_three_columns, wplr_weights
from matport.runtime.em import thin_components
from matport.runtime.errors import MatportError
from matport.runtime.structs import VMFStep
from matport.runtime.wording import spelled
from matport.workflows import observations
from matport.workflows.directions import rows as directions
from matport.workflows.directions.result import MBHCFit, most_probable
from matport.workflows.directions.rows import Directions
from matport.workflows.directions.runs import Request, authors_run, searched_run
from matport.workflows.directions.sample import SAMPLE_ROWS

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
    """Cluster 3-D directions, and choose the number of clusters.

    Args:
        vectors: N x 3 unit rows, or an H x W x 3 image of them, which may be a normal map. NaN,
            masked and zero rows are holes: they stay out of the fit and get the label 0.
        k_max: the most clusters.
        seed: for the search; by default a fresh one, which the result keeps.
        literal: run the authors' demo exactly: their start, their knee, and no holes or repairs.
        criterion: "BIC", "ICL", "AIC" or "Beta_min", by which the number of clusters is chosen.
        n_clusters: fixes that number instead.
        wt: the weights with which `wplr` finds the knee, if `literal`.
        normalize: accept rows of any length, and scale them to length 1.
        callback: receives each `VMFStep` of the run of `bd_vmfmm` that gives the result.

    Returns:
        An `MBHCFit`, which holds what the ports compute from `start` on the rows marked `used`.
    """
    literal, normalize = bool(literal), bool(normalize)
    rows, white, columns, image_shape = _read(vectors, normalize, literal)
    N = int(rows.present.sum())
    if literal:
        k_max = arg.cluster_count(k_max, spelled("k_max"), N)
    k_max = arg.whole(k_max, spelled("k_max"))
    if n_clusters is not None:
        n_clusters = arg.cluster_count(n_clusters, spelled("n_clusters"), N - 1)
        if n_clusters > k_max:
            raise MatportError(
                f"{spelled('n_clusters')} = {n_clusters} is more than {spelled('k_max')} = {k_max}"
            )
    require_mbhc_memory(N if literal else min(N, SAMPLE_ROWS), min(k_max, N))
    seed, weights = arg.chosen_seed(seed), wplr_weights(wt)
    criterion = arg.choice(criterion, spelled("criterion"), *CRITERIA)
    request = Request(k_max, seed, literal, criterion, n_clusters, weights, callback)

    # The ports' repairs give the right answer, so a workflow has no need to warn of them.
    with matlab.session(), collecting_deviations():
        run = authors_run(rows, request) if literal else searched_run(rows, request)
    if literal:
        labels = run.allClust_BD[:, run.numComp - 1]
    else:
        labels = most_probable(rows, run.Clusters_Params[run.numComp - 1], weighted=True)
    fit = MBHCFit(
        **vars(run),
        labels=labels,
        seed=seed,
        criterion=criterion,
        wt=weights,
        literal=literal,
        weighted=not literal,
        normalize=normalize,
        white=white,
        columns=columns,
        image_shape=image_shape,
        known=rows,
    )
    fit.notes = _troubles(fit)
    return fit


def _read(
    vectors: Any, normalize: bool, literal: bool
) -> tuple[Directions, float, list[str] | None, tuple[int, ...] | None]:
    """The directions, a normal map's white, the columns' names and an image's shape."""
    name = spelled("vectors")
    table = observations.table(vectors, name, holes=not literal)
    directions.refuse_depth_map(table.values, name)
    require_three_columns(table.values, name)
    white = 0.0 if literal else directions.normal_map_white(table.values)
    rows = directions.prepared(
        table.values, name, white=white, normalize=normalize, literal=literal
    )
    if not rows.vectors.any():
        raise MatportError(f"every row of {name} is zero or NaN, so there are no directions")
    if rows.present.sum() < 3:
        raise MatportError(f"{name} must have at least 3 directions, but has {rows.present.sum()}")
    return rows, white, table.columns, table.image_shape


def _troubles(fit: MBHCFit) -> list[str]:
    """Notes on what may be wrong with a fit."""
    notes = []
    if fit.stop_reason == "overflow" or not np.isfinite(fit.allIC_BD.BIC).all():
        notes.append(
            "the original's arithmetic overflowed, so these labels may be wrong; leave out "
            + spelled("literal=True")
        )
    # The demo nearly always takes all 199 steps, because its surplus components never settle.
    if fit.stop_reason == "iteration limit" and not fit.literal:
        notes.append("EM had not settled after bd_vmfmm's 199 steps, since the clusters overlap")
    if thin := thin_components(np.bincount(fit.labels, minlength=fit.numComp + 1)[1:], 2):
        notes.append(f"cluster {', '.join(map(str, thin))}: fewer points than the 3 dimensions")
    if fit.selection == "WPLR" and fit.numComp == len(fit.params.weight) - 1:
        notes.append(
            "WPLR chose the most clusters that it can; there may be more, so raise "
            + spelled("k_max")
        )
    return notes
