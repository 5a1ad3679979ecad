"""Where an EM run departs from the recorded one."""

import numpy as np

from matport.files.values import Struct
from matport.regression.cases import PORTS, Case, replay
from matport.regression.compare import entry_errors
from matport.runtime.structs import EMStep


def locate(case: Case, outputs: Struct, rtol: float) -> str:
    """The first iteration whose log-likelihood departs, and what had happened. Only for EM."""
    if "callback" not in PORTS[case.fn].keywords or not isinstance(case.outputs.model_out, dict):
        return ""
    ours, theirs = (np.ravel(o.model_out.get("llh", "")) for o in (outputs, case.outputs))
    if theirs.dtype.kind != "f":
        return ""
    both = min(len(ours), len(theirs))
    with np.errstate(all="ignore"):
        size, error, _ = entry_errors(ours[:both], theirs[:both].astype(float), "llh", {})
    departs = np.flatnonzero(error > rtol * size)
    last = int(departs[0]) + 1 if departs.size else both
    if departs.size:
        where = f"the log-likelihood first departs at iteration {last}"
    elif len(ours) != len(theirs):
        where = f"the log-likelihoods agree until one run stops, at iteration {both}"
    else:
        where = "the log-likelihood agrees at every iteration"

    first_at: dict[str, int] = {}

    def note(step: EMStep) -> None:
        if step.iteration <= last:
            for k in step.thin:
                first_at.setdefault(f"component {k} had too few points", step.iteration)
            for k in step.rejected:
                first_at.setdefault(f"chol rejected component {k}", step.iteration)

    replay(case, callback=note)
    happened = [f"{event} (first at iteration {at})" for event, at in first_at.items()]
    return "; ".join([where, *(happened[:6] or ["no chol rejection or thin component"])])
