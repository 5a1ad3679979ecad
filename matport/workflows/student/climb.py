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
PATIENCE = 4
"""The number of steps over which the gain must be below the tolerance."""
GAUSSIAN_DF = 1000.0
"""df is held here, where the shape is Gaussian. EM would raise df for ever on Gaussian data."""


@dataclass(eq=False)
class Climb:
    """A model, and the log-likelihood per point and the df at each step that led to it."""

    model: Model
    stop_reason: str = "collapse"
    llh: list[float] = field(default_factory=list)
    df: list[Any] = field(default_factory=list)


def climb(Z: Floats, start: Model, iter_em: int, tol: float) -> Climb:
    """Run EM until PATIENCE steps gain less than `tol`, or for `iter_em` steps.

    If a component collapses on the way, the result is the start itself.
    """
    path, extrapolator = Climb(start, "iteration limit"), _Extrapolator(start)
    guess = start
    for _ in range(iter_em):
        llh, stepped = _em_step(Z, guess)
        if guess is not path.model and not llh >= path.llh[-1]:
            guess = path.model
            extrapolator.forget()
            continue
        if llh == -np.inf or collapsed(stepped, Z.shape[1]):
            return Climb(start, "collapse")
        path.model = stepped
        path.llh.append(llh)
        path.df.append(guess.df)
        if len(path.llh) > PATIENCE and llh - path.llh[-1 - PATIENCE] < tol:
            return replace(path, stop_reason="converged")
        guess = extrapolator.next_guess(guess, stepped)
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


class _Extrapolator:
    """Anderson acceleration, on each model as one vector.

    In that vector, each component's mean and covariance are measured in its spread at the start.
    """

    def __init__(self, start: Model) -> None:
        self.roots = np.linalg.cholesky(start.covs.T)
        self.inverses = np.linalg.inv(self.roots)
        self.befores: list[Floats] = []
        self.afters: list[Floats] = []

    def forget(self) -> None:
        """Keep only the last step, because the others have misled."""
        del self.befores[:-1], self.afters[:-1]

    def next_guess(self, before: Model, after: Model) -> Model:
        """Record a step, and return the blend of the recent results that would move least."""
        self.befores = [*self.befores[-MEMORY:], self._vector(before)]
        self.afters = [*self.afters[-MEMORY:], self._vector(_with_longer_df_step(before, after))]
        if len(self.afters) == 1:
            return after
        afters = np.array(self.afters)
        moves = afters - self.befores
        blend = np.linalg.lstsq(np.diff(moves, axis=0).T, moves[-1])[0]
        jump = -blend @ np.diff(afters, axis=0)
        # A fixed point behind the step is a saddle that EM is leaving, so the way on is forward.
        jump *= np.sign(jump @ moves[-1])
        # No coordinate jumps by more than 1, which is one standard deviation for a mean.
        return self._model(afters[-1] + jump / max(np.abs(jump).max(), 1))

    def _vector(self, model: Any) -> Floats:
        means = self.inverses @ model.means.T[:, :, None]
        covs = self.inverses @ model.covs.T @ self.inverses.mT
        return np.concatenate(
            [np.log(model.weights), np.log(model.df), means.ravel(), covs.ravel() / 2]
        )

    def _model(self, vector: Floats) -> Model:
        K, d, _ = self.roots.shape
        log_weights, log_df, means, covs = np.split(vector, np.cumsum([K, K, K * d]))
        weights = np.exp(log_weights)
        return Model(
            weights / weights.sum(),
            (self.roots @ means.reshape(K, d, 1))[:, :, 0].T,
            (self.roots @ covs.reshape(K, d, d) @ self.roots.mT * 2).T,
            np.minimum(np.exp(log_df), GAUSSIAN_DF),
        )
