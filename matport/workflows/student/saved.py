"""Rebuild an SMMFit from the variables of a saved file."""

import numpy as np

from matport.files.values import Struct
from matport.runtime import arguments as arg
from matport.runtime.checks.mmpm import check_mixture
from matport.runtime.em import has_converged
from matport.runtime.structs import StudentModelOut
from matport.workflows.observations import stored_labels
from matport.workflows.student.result import SMMFit


def restore(found: Struct) -> SMMFit:
    """The fit in a file of any release. The first release saved no llh, scores or stop_reason."""
    K = np.size(found.model_out["weights"])
    d = np.size(found.model_out["means"]) // max(K, 1)
    model = check_mixture(found.model_out, "model_out", d, student=True)
    llh = arg.vector(found.model_out.llh, "model_out.llh", finite=False)
    conf = dict(found.conf) | {"iter_em": arg.whole(found.conf.iter_em, "conf.iter_em")}
    converged = len(llh) > 2 and has_converged(llh, conf["tol"])
    labels = stored_labels(found.labels, "labels", K).ravel()
    scored = arg.vector(found.get("scored", np.ones(len(labels))), "scored", len(labels))
    fit = SMMFit(
        model_in=check_mixture(found.model_start, "model_start", d, student=True),
        conf=conf,
        model_out=StudentModelOut(llh, **vars(model)),
        labels=labels,
        llh=float(found.get("llh", llh[-1])),
        seed=arg.whole(found.seed, "seed", least=0),
        stop_reason=found.get("stop_reason", "converged" if converged else "iteration limit"),
        scored=scored != 0,
        scores={int(k): float(score) for k, score in found.get("scores", [])},
    )
    fit.scores = fit.scores or {fit.n_clusters: fit.bic}
    return fit
