"""The verdict on a case that does not simply match, with its cause."""

from typing import Any

import numpy as np

from matport.files.values import Struct
from matport.regression import symptoms
from matport.regression.cases import PORTS, Case
from matport.regression.compare import Field, compare
from matport.regression.noise import MARGIN, df_noise, early_departure, noise_floor, noisy_replays
from matport.regression.overflow import OVERFLOW, float_arrays, has_nan_or_inf, overflowed
from matport.regression.renumber import renumbered
from matport.regression.verdicts import DIFFERENT, INCONCLUSIVE, MATCH, UNUSABLE
from matport.runtime.errors import Failure, MatportError
from matport.runtime.wording import one_line

SINGLE_RTOL = 3e-3
"""What single-precision sums over many points and iterations can lose."""
STEP_RTOL = 0.09
"""How far an EM run in single precision may move if it stops a step sooner or later."""
SINGLE_NOISE_RTOL = 1e-6
"""In single precision, smaller errors than this are no differences at all."""
UNFINISHED_RTOL = 1e-4
"""Means that are further than this from their clusters' centres come from an unfinished kmeans."""


def _data(case: Case) -> list[Any]:
    return [case.inputs[i] for i in PORTS[case.fn].data]


def _original_says(case: Case) -> str:
    message = one_line(str(case.error))
    return f"{message} [{case.error_id}]" if case.error_id else message


def port_stopped(case: Case, error: MatportError) -> tuple[str, str]:
    """The verdict and its cause, where the replay raised `error`."""
    if case.error:
        shown = symptoms.failures_shown(case)
        if error.failure and error.failure in shown:
            return MATCH, f"both stop on {error.failure.value}"
        both = f"The original: {_original_says(case).rstrip('.')}. The port: {error}"
        # The port looks for NaN before anything else, so that it may hide another fault.
        if shown and error.failure not in (None, Failure.NOT_FINITE):
            return DIFFERENT, f"they stop on different failures. {both}"
        return UNUSABLE, f"both stop, but not on one documented failure; mend the call. {both}"
    if not error.failure:  # bad input, a value that was not read, or too little memory
        return UNUSABLE, f"it cannot be replayed: {error}"
    can_break = case.fn in ("GMM_EM", "bd_vmfmm", "getThetaFromEta") or has_nan_or_inf(_data(case))
    if can_break and has_nan_or_inf(case.outputs) and error.failure in symptoms.RETURNS_NAN:
        cause = f"on {error.failure.value}, the original gives NaN or Inf and the port an error"
        return MATCH, cause
    if any(outputs is not None for outputs in noisy_replays(case)):
        return INCONCLUSIVE, f"rounding decides whether the port stops ({error})"
    return DIFFERENT, f"the original returned a result and the port stops: {error}"


def original_stopped(case: Case, outputs: Struct) -> tuple[str, str]:
    """The verdict and its cause, where the case records an error and the replay gave `outputs`."""
    stopped = f"the original stopped ({_original_says(case)}) and the port returns a result"
    if case.fn == "get_HC_IC_BD":
        if len(outputs.Clusters_Params) == 1 and symptoms.NO_PAIRS.shown_by(case):
            return MATCH, "the original stops on one component, and the port gives its one level"
        if overflowed(outputs) and symptoms.BROKEN_TREE.shown_by(case):
            if has_nan_or_inf(outputs):
                return MATCH, "on an overflow, the original stops and the port gives NaN or Inf"
            return INCONCLUSIVE, f"{stopped}; {OVERFLOW}"
    if case.fn.startswith("SRFunc") and symptoms.NO_PATCHES.shown_by(case):
        return MATCH, "the original stops on a group without patches, which the port passes over"
    if "Octave" in case.producer and str(case.error).startswith("fzero"):
        return INCONCLUSIVE, f"{stopped}; Octave's fzero gives up on a root far from its start"
    # wplr also stops in its documented way on columns, which is a mistaken call.
    documented = symptoms.failures_shown(case) and case.fn != "wplr"
    if not documented and symptoms.CANNOT_RUN.shown_by(case):
        return UNUSABLE, (
            f"the original could not run ({_original_says(case)}), though the port returns a "
            "result; mend the call or the installation, and capture it again"
        )
    if case.unseeded or (case.fn == "Initialization" and not case.draws):
        return INCONCLUSIVE, f"{stopped}; its random draws cannot be replayed"
    if any(other is None for other in noisy_replays(case)):
        return INCONCLUSIVE, f"{stopped}; rounding decides whether it does"
    return DIFFERENT, stopped


def explain(case: Case, outputs: Struct, fields: list[Field], rtol: float) -> tuple[str, str]:
    """The verdict and its cause, where both returned a result and some `fields` differ."""
    different = [field for field in fields if field.differs]
    # An array of the wrong size is the only problem that comes with a relative error.
    if any(field.problem and not field.relative for field in different):
        return DIFFERENT, "the two results do not have the same fields"
    if not any(field.problem for field in different):
        reordered = compare(renumbered(outputs, case.outputs), case.outputs, rtol=rtol)
        if not any(field.differs for field in reordered):
            return INCONCLUSIVE, "the results are equal up to a renumbering of the clusters"
    if case.unseeded:
        return INCONCLUSIVE, "the call drew random numbers; capture it with 'seed', S at the end"
    if case.fn == "Initialization" and not case.draws and _kmeans_unfinished(case, different):
        return INCONCLUSIVE, "kmeans stopped early, so its clusters cannot be told from its means"

    if any(array.dtype == np.float32 for array in float_arrays([_data(case), case.outputs])):
        return _explain_single(case, outputs, fields)
    return _explain_by_noise(case, outputs, fields, rtol)


def _explain_single(case: Case, outputs: Struct, fields: list[Field]) -> tuple[str, str]:
    advice = "the capture was in single precision and the port computes in double"
    replays = filter(None, noisy_replays(case, np.float32))
    if (
        _within_single([field for field in fields if field.differs])
        or noise_floor(case, outputs, fields, SINGLE_NOISE_RTOL, replays)[0]
    ):
        return INCONCLUSIVE, f"{advice}; capture the call on double(X)"
    return DIFFERENT, f"{advice}, but that does not explain a difference this large"


def _explain_by_noise(
    case: Case, outputs: Struct, fields: list[Field], rtol: float
) -> tuple[str, str]:
    replays = list(filter(None, noisy_replays(case)))
    if departure := early_departure(case, outputs, replays, rtol):
        return DIFFERENT, departure
    explained, floor = noise_floor(case, outputs, fields, rtol, replays)
    noise = f"moving the data by one ulp moves these fields by {floor:.1g} of their size"
    if explained and df_noise(case, outputs) > floor:
        return INCONCLUSIVE, "rounding noise: at so extreme a df, the original's own is inexact"
    if explained:
        return INCONCLUSIVE, f"rounding noise: {noise}, so the original would not repeat itself"
    if floor * MARGIN >= max(field.relative for field in fields if field.differs):
        cause = f"{noise}, but not in this pattern: it moves other fields far more or less"
        return DIFFERENT, cause
    return DIFFERENT, f"this does not look like rounding noise: {noise}"


def _kmeans_unfinished(case: Case, different: list[Field]) -> bool:
    """Whether the recorded means are clearly not the centres of the points nearest to them."""
    means = [field for field in different if field.path == "model.means"]
    moved = any(field.relative > UNFINISHED_RTOL for field in means)
    return moved and case.inputs[2]["Initialization"] == "KMeans"


def _within_single(different: list[Field]) -> bool:
    """Whether the differences are no larger than single precision alone would make them."""
    # These are the histories of EM runs that stopped at different iterations.
    runs = [field for field in different if field.path.endswith("llh") and field.problem]
    limit = STEP_RTOL if runs else SINGLE_RTOL
    return all(
        field.relative <= limit or (field in runs and not field.count) for field in different
    )
