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
    if departs.size:
        last = int(departs[0]) + 1
        where = f"the log-likelihood first departs at iteration {last}"
    elif len(ours) != len(theirs):
        last = both
        where = f"the log-likelihoods agree until one run stops, at iteration {both}"
    else:
        last = both
        where = "the log-likelihood agrees at every iteration"

    events: dict[str, list[int]] = {}

    def note(step: EMStep) -> None:
        if step.iteration <= last:
            for k in step.thin:
                events.setdefault(f"component {k} had too few points", []).append(step.iteration)
            for k in step.rejected:
                events.setdefault(f"chol rejected component {k}", []).append(step.iteration)

    replay(case, callback=note)
    happened = [f"{event} (first at iteration {at[0]})" for event, at in events.items()]
    return "; ".join([where, *(happened[:6] or ["no chol rejection or thin component"])])
