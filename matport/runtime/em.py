"""What the two EM loops report about an iteration, and the failure that stops them."""

import numpy as np

from matport.runtime.errors import MatportError
from matport.runtime.matlab import find
from matport.runtime.structs import Bools, EMStep, Floats, Model


def require_alive(mass: Floats, iteration: int) -> None:
    """Raise where the M-step would divide by a component's total membership `mass` in vain."""
    alive = np.isfinite(1 / mass)
    if alive.all():
        return
    if np.isnan(mass).any():
        raise MatportError(
            f"the densities overflowed at iteration {iteration}; rescale X, or start from "
            "covariances of the data's own scale"
        )
    raise MatportError(
        f"component {alive.argmin() + 1} is dead at iteration {iteration}: no point belongs to it; "
        "start it nearer the data and with a positive weight, or use fewer components"
    )


def report(
    iteration: int,
    llh: float,
    model: Model,
    Nk: Floats,
    kept: Bools,
    kept_u: Bools | None,
    rejected: Bools,
    converged: bool,
) -> EMStep:
    """The callback's record, sharing no array with the loop."""
    df = None if model.df is None else model.df.copy()
    return EMStep(
        iteration=iteration,
        llh=float(llh),
        model=Model(model.weights.copy(), model.means.copy(), model.covs.copy("K"), df),
        kept=find(kept),
        kept_u=() if kept_u is None else find(kept_u),
        rejected=find(rejected),
        thin=find(Nk < len(model.means) + 0.5),
        converged=bool(converged),
    )
