"""What the EM loops tell their callbacks, and the failure that stops them."""

from collections.abc import Callable

import numpy as np

from matport import matlab
from matport.runtime.calls import notify
from matport.runtime.errors import Failure, MatportError
from matport.runtime.structs import EMStep, Floats, Ints, Model, Source, VMFStep


def require_alive(mass: Floats, iteration: int) -> None:
    """Raise if a component's total membership `mass`, by which the M-step divides, is 0 or NaN."""
    if (alive := np.isfinite(1 / mass)).all():
        return
    if np.isnan(mass).any():
        raise MatportError(
            f"the densities overflowed at iteration {iteration}; rescale X, or start from "
            "covariances of the data's own scale",
            Failure.NOT_FINITE,
        )
    raise MatportError(
        f"component {alive.argmin() + 1} is dead at iteration {iteration}: no point belongs to it; "
        "start it nearer the data and with a positive weight, or use fewer components",
        Failure.DEAD_COMPONENT,
    )


def thin_components(Nk: Floats | Ints, d: int) -> tuple[int, ...]:
    """The components, counted from 1, that hold no more points than there are dimensions.

    `Nk` is each component's total membership, which is taken to the nearest whole point. So few
    points cannot span d dimensions, so such a component's covariance is singular.
    """
    return tuple(matlab.find(Nk < d + 0.5).tolist())


def has_converged(llh: Floats, tol: float) -> bool:
    """The test on the last two log-likelihoods with which SMM_EM.m and GMM_EM.m stop."""
    return bool(abs(llh[-1] - llh[-2]) < tol * abs(llh[-1]))


def report(
    callback: Callable[[EMStep], object],
    llh: Floats,
    tol: float,
    model: Model,
    Nk: Floats,
    rejected: list[bool],
    kept: Ints,
    kept_u: Ints | None = None,
) -> None:
    """Hand the callback a record of `smm_em`'s or `gmm_em`'s step, sharing no array with it."""
    df = None if model.df is None else model.df.copy()
    step = EMStep(
        iteration=len(llh),
        llh=float(llh[-1]),
        model=Model(model.weights.copy(), model.means.copy(), model.covs.copy("K"), df),
        kept=tuple(kept.tolist()),
        kept_u=() if kept_u is None else tuple(kept_u.tolist()),
        rejected=tuple(matlab.find(np.array(rejected)).tolist()),
        thin=thin_components(Nk, len(model.means)),
        converged=has_converged(llh, tol),
    )
    notify(callback, step)


def report_vmf(
    callback: Callable[[VMFStep], object], LLH: Floats, alpha: Floats, now: Source, converged: bool
) -> None:
    """Hand the callback a record of `bd_vmfmm`'s step, sharing no array with it."""
    source = Source(now.kappa.copy(), now.mu.copy())
    notify(callback, VMFStep(len(LLH), -float(LLH[-1]), alpha.copy(), source, bool(converged)))
