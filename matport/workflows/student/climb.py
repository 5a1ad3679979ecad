"""Take EM all the way, in few steps.

EM creeps wherever the likelihood is flat, as it is in df, and the original stops it there. Here
each step is still one of the unchanged port's, but starts from a point extrapolated from the steps
before (Anderson acceleration). An extrapolation that lowers the likelihood is dropped.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from matport import smm_em
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats, Model
from matport.workflows.student.collapse import collapsed

MEMORY = 6
"""How many earlier steps an extrapolation uses."""
PATIENCE = 3
"""The number of steps over which the gain must be below the tolerance."""
GAUSSIAN_DF = 1000.0
"""df is held here, where the shape is Gaussian. EM would raise df for ever on Gaussian data."""


@dataclass(eq=False)
class Climb:
    """A model, and the log-likelihood per point and the df at each step that led to it."""

    model: Model
    stop_reason: str
    llh: list[float] = field(default_factory=list)
    df: list[Any] = field(default_factory=list)


def climb(Z: Floats, start: Model, iter_em: int, tol: float) -> Climb:
    """Run EM until PATIENCE steps gain less than `tol`, or for `iter_em` steps.

    If a component collapses on the way, the result is the start itself.
    """
    path, guess = Climb(start, "iteration limit"), start
    steps: list[tuple[Floats, Floats]] = []  # the parameters before and after each recent step
    for _ in range(iter_em):
        llh, stepped = _em_step(Z, guess)
        is_extrapolated = guess is not path.model
        if is_extrapolated and not llh >= path.llh[-1]:  # NaN fails this too
            guess, steps = path.model, steps[-1:]  # the earlier steps have misled
            continue
        if llh == -np.inf or collapsed(stepped, Z.shape[1]):
            return Climb(start, "collapse")
        path.model = stepped
        path.llh.append(llh)
        path.df.append(guess.df)
        if len(path.llh) > PATIENCE and llh - path.llh[-1 - PATIENCE] < tol:
            return replace(path, stop_reason="converged")
        step = _as_vector(guess), _as_vector(_with_longer_df_step(guess, stepped))
        steps = [*steps[-MEMORY:], step]
        guess = _as_model(_extrapolated(steps), *start.means.shape) if len(steps) > 1 else stepped
    return path


def _em_step(Z: Floats, model: Model) -> tuple[float, Model]:
    """The model's log-likelihood per point (-inf if `smm_em` fails), and the model a step later."""
    try:
        out = smm_em(Z, model, {"iter_em": 2, "tol": 0})
    except MatportError:
        return -np.inf, model
    return out.llh[1], Model(out.weights, out.means, out.covs, np.minimum(out.df, GAUSSIAN_DF))


def _with_longer_df_step(before: Any, after: Any) -> Model:
    """Lengthen the step in log df to about Newton's, but by no more than a factor of e in df.

    EM's step is short because most of the information about df is hidden in the weights U.
    """
    d, df = len(before.means), before.df
    stretch = np.maximum(((df + d) * (df + 2) / df) ** 2 / (4 * d * (d + 2)), 1)
    longer = df * np.exp(np.clip(stretch * np.log(after.df / df), -1, 1))
    return Model(after.weights, after.means, after.covs, np.minimum(longer, GAUSSIAN_DF))


def _extrapolated(steps: list[tuple[Floats, Floats]]) -> Floats:
    """The blend of the steps' results that would move least, if EM were a linear map."""
    befores, afters = np.swapaxes(steps, 0, 1)
    moves = afters - befores
    blend = np.linalg.lstsq(np.diff(moves, axis=0).T, moves[-1])[0]
    jump = -blend @ np.diff(afters, axis=0)
    # A fixed point behind the step is a saddle that EM is leaving, so the way on is forward.
    jump *= np.sign(jump @ moves[-1])
    # No parameter jumps by more than one standard unit.
    return afters[-1] + jump / max(np.abs(jump).max(), 1)


def _as_vector(model: Any) -> Floats:
    parts = np.log(model.weights), np.log(model.df), model.means, model.covs
    return np.concatenate([part.ravel() for part in parts])


def _as_model(vector: Floats, d: int, K: int) -> Model:
    log_weights, log_df, means, covs = np.split(vector, np.cumsum([K, K, d * K]))
    weights, df = np.exp(log_weights), np.minimum(np.exp(log_df), GAUSSIAN_DF)
    return Model(weights / weights.sum(), means.reshape(d, K), covs.reshape(d, d, K), df)
