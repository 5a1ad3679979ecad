"""The calls that the audit makes."""

from collections import defaultdict

import numpy as np

from matport.regression import suite
from matport.regression.audit.wide import wide_calls
from matport.regression.cases import Case
from matport.regression.overflow import float_arrays
from matport.regression.suite import Call

LEFT_OUT = {
    # Rounding decides these, so that an equivalent expression may give another answer.
    "Initialization-eps_on_a_variance_of_1",
    "Initialization-eps_lost_in_a_variance_of_4",
    "kmeanspp-draw_on_a_boundary",
    "SPP_PCA-energy_on_the_limit",
    # These pass a covariance that is not symmetric, for which no two expressions are equivalent.
    "SMM_EM-upper_triangle_only",
    "GMM_EM-upper_triangle_only",
    # EM's loop never runs here, so a copy that also returns a variable from it would stop.
    "SMM_EM-no_step",
    "GMM_EM-no_step",
}
LAST = {"SMM_EM-no_iteration_limit", "getThetaFromEta-no_root"}
"""These come last, because an edit may make them endless, which cancels the calls after them."""


def calls_by_function() -> dict[str, list[Call]]:
    """The suite's calls and the wide ones, by their original's name."""
    calls = defaultdict(list)
    named = {f"{call.fn}-{call.name}": call for call in [*suite.calls(), *wide_calls()]}
    for name in sorted(named, key=lambda name: name in LAST):  # the others keep their order
        if name not in LEFT_OUT:
            calls[named[name].fn].append(named[name])
    return calls


def size_of(call: Call, case: Case | None) -> int:
    """A measure of the work in a call: its count of numbers, times that of EM's iterations."""
    count = sum(array.size for array in float_arrays(call.inputs))
    model = case.outputs.get("model_out") if case else None
    return count * (np.size(model.get("llh", 1)) if isinstance(model, dict) else 1)
