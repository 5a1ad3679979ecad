"""Where a run departs from the recorded one: EM's iteration, or a hierarchy's level."""

from itertools import pairwise
from typing import Any

import numpy as np

from matport.files.values import Struct
from matport.regression.cases import Case, replay
from matport.regression.compare import Field, entry_errors
from matport.runtime.structs import EMStep, Floats

SAME_CLUSTER_RTOL = 1e-5
"""A cluster whose mean and weight change less than this from one level to the next is unmerged."""
MOST_EVENTS = 6
"""A report names no more of an EM run's chol rejections and thin components than this."""


def where(case: Case, outputs: Struct, fields: list[Field], rtol: float) -> str:
    """Where the port's `outputs` leave the case's, in words, or nothing if that cannot be told."""
    if case.fn == "get_HC_IC_BD":
        return _in_hierarchy(case, outputs, [field.path for field in fields if field.differs])
    return _in_em(case, outputs, rtol)


def llh_errors(case: Case, ours: Struct, theirs: Struct) -> Floats:
    """The relative error of the log-likelihood at each iteration that two EM runs both make."""
    if case.fn not in ("SMM_EM", "GMM_EM") or not isinstance(theirs.model_out, dict):
        return np.empty(0)
    llh, other = (np.ravel(run.model_out.get("llh", "")) for run in (ours, theirs))
    both = min(len(llh), len(other)) if other.dtype.kind == "f" else 0
    with np.errstate(all="ignore"):
        size, error, _ = entry_errors(llh[:both], other[:both].astype(float), "llh", {})
        return error / size


def _in_em(case: Case, outputs: Struct, rtol: float) -> str:
    """The first iteration whose log-likelihood departs, and what had happened."""
    errors = llh_errors(case, outputs, case.outputs)
    both, departs = len(errors), np.flatnonzero(errors > rtol)
    if not both:
        return ""
    last = int(departs[0]) + 1 if departs.size else both
    if departs.size:
        found = f"the log-likelihood first departs at iteration {last}"
    elif np.size(outputs.model_out.llh) != np.size(case.outputs.model_out.llh):
        found = f"the log-likelihoods agree until one run stops, at iteration {both}"
    else:
        found = "the log-likelihood agrees at every iteration"

    first_at: dict[str, int] = {}

    def note(step: EMStep) -> None:
        if step.iteration <= last:
            for k in step.thin:
                first_at.setdefault(f"component {k} had too few points", step.iteration)
            for k in step.rejected:
                first_at.setdefault(f"chol rejected component {k}", step.iteration)

    replay(case, callback=note)
    happened = [f"{event} (first at iteration {at})" for event, at in first_at.items()]
    return "; ".join([found, *(happened[:MOST_EVENTS] or ["no chol rejection or thin component"])])


def _in_hierarchy(case: Case, outputs: Struct, differing: list[str]) -> str:
    """Whether the tree differs, or else the clusters' parameters, the labels or only the scores."""
    if any(path.startswith("Clusters_Params") for path in differing):
        return _in_tree(_merges(outputs.Clusters_Params), _merges(case.outputs.Clusters_Params))
    if "allClust_BD" in differing:
        return "the tree and its clusters are the same, but the points' labels differ"
    scores = [path.removeprefix("allIC_BD.") for path in differing]
    return f"the tree is the same, and only the scores differ: {', '.join(scores)}"


def _in_tree(ours: list[list[int]], theirs: list[list[int]]) -> str:
    if len(ours) != len(theirs):
        return "the hierarchies do not have the same levels"
    for done, (our, their) in enumerate(zip(ours, theirs, strict=True)):
        if our != their:
            return (
                f"the tree differs: of {len(ours) + 1 - done} clusters, the port merges "
                f"{_listed(our)}, and the original {_listed(their)}"
            )
    return "the tree is the same, but its clusters' parameters differ"


def _merges(levels: Any) -> list[list[int]]:
    """For each step from K clusters down to one, the numbers of the clusters that it merges.

    A cluster was merged if the next level does not repeat its mean and weight, whatever formula
    gave the new cluster its own. The list is empty if `levels` is not a hierarchy.
    """
    try:
        tables = [
            np.column_stack([level["exp_params"], np.ravel(level["weight"])]).astype(float)
            for level in reversed(levels)
        ]
    except (LookupError, TypeError, ValueError):
        return []
    return [
        [number for number, row in enumerate(before, 1) if not _has_row(after, row)]
        for before, after in pairwise(tables)
    ]


def _has_row(table: Floats, row: Floats) -> bool:
    return any(np.allclose(row, other, rtol=SAME_CLUSTER_RTOL, atol=0) for other in table)


def _listed(numbers: list[int]) -> str:
    return " and ".join(map(str, numbers)) or "none"
