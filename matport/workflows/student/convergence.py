"""Take EM all the way, in few steps.

EM creeps wherever the likelihood is flat, as it is in df, and the original stops it there. Here
each step is still one of the unchanged port's, but starts from a point extrapolated from the steps
before (Anderson acceleration). An extrapolation that lowers the likelihood is dropped.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from matport import gmm_em, matlab, smm_em
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats, Model, StudentModelOut

MEMORY = 6
"""How many earlier steps an extrapolation uses."""
PATIENCE = 4
"""The number of steps over which the gain must be below the tolerance."""
GAUSSIAN_DF = 1000.0
"""df is held here, where the shape is Gaussian. EM would raise df for ever on Gaussian data."""
ONE_STEP = {"iter_em": 2, "tol": 0}


@dataclass(eq=False)
class Climb:
    """A model, and the log-likelihood per point and the df of each step that led to it."""

    model: Model
    llh: list[float] = field(default_factory=list)
    df: list[Floats | None] = field(default_factory=list)
    converged: bool = False


def em_step(X: Floats, model: Model) -> tuple[float, Model]:
    """The model's log-likelihood per point, and the model after one step of its port."""
    out = (gmm_em if model.df is None else smm_em)(X, model, ONE_STEP)
    df = np.minimum(out.df, GAUSSIAN_DF) if isinstance(out, StudentModelOut) else None
    return out.llh[1], Model(out.weights, out.means, out.covs, df)


def climb(
    path: Climb,
    step: Callable[[Model], tuple[float, Model]],
    steps: int,
    tol: float,
    give_up: Callable[[Model], object],
) -> None:
    """Extend the path until PATIENCE steps gain less than `tol`, or for at most `steps` steps."""
    coordinates = _Coordinates(path.model)
    points: list[Floats] = []
    images: list[Floats] = []
    gains: list[float] = []
    trial, path.converged = path.model, False
    for _ in range(steps):
        extrapolated = trial is not path.model
        try:
            llh, image = step(trial)
        except MatportError:
            if not extrapolated:
                raise
            llh = -np.inf
        if extrapolated and not llh >= gains[-1]:
            trial, points, images = path.model, points[-1:], images[-1:]
            continue
        path.model = image
        path.llh.append(llh)
        path.df.append(trial.df)
        gains.append(llh)
        if give_up(image):
            return
        if len(gains) > PATIENCE and gains[-1] - gains[-1 - PATIENCE] < tol:
            path.converged = True
            return
        points = [*points[-MEMORY:], coordinates.of(trial)]
        images = [*images[-MEMORY:], coordinates.of(_with_longer_df_step(trial, image))]
        trial = coordinates.model(_extrapolate(points, images)) if len(points) > 1 else image


def _with_longer_df_step(before: Model, after: Model) -> Model:
    """EM moves df only by the share of its information that is not hidden in the weights U."""
    if before.df is None or after.df is None:
        return after
    d, df = len(before.means), before.df
    stretch = np.maximum(((df + d) * (df + 2) / df) ** 2 / (4 * d * (d + 2)), 1)
    longer = df * np.exp(np.clip(stretch * np.log(after.df / df), -1, 1))
    return replace(after, df=np.minimum(longer, GAUSSIAN_DF))


def _extrapolate(points: list[Floats], images: list[Floats]) -> Floats:
    """The combination of the steps' results whose combined movement is least."""
    results = np.array(images)
    moves = results - points
    blend = np.linalg.lstsq(np.diff(moves, axis=0).T, moves[-1], rcond=1e-10)[0]
    jump = -blend @ np.diff(results, axis=0)
    # A fixed point behind the step is a saddle that EM is leaving, so the way on is forward.
    jump *= np.sign(jump @ moves[-1])
    return results[-1] + jump / max(np.abs(jump).max(), 1)


class _Coordinates:
    """A model as one vector. Each component is measured in its own spread at the start."""

    def __init__(self, model: Model) -> None:
        self.roots = np.linalg.cholesky(model.covs.T)
        self.inverses = np.linalg.inv(self.roots)

    def of(self, model: Model) -> Floats:
        means = self.inverses @ model.means.T[:, :, None]
        covs = self.inverses @ model.covs.T @ self.inverses.mT
        df = np.empty(0) if model.df is None else np.log(model.df)
        return np.concatenate([np.log(model.weights), means.ravel(), covs.ravel() / 2, df])

    def model(self, vector: Floats) -> Model:
        K, d, _ = self.roots.shape
        weights, means, covs, df = np.split(vector, [K, K + K * d, K + K * d + K * d * d])
        weights = matlab.exp(weights)
        return Model(
            weights / weights.sum(),
            (self.roots @ means.reshape(K, d, 1))[:, :, 0].T,
            (self.roots @ covs.reshape(K, d, d) @ self.roots.mT * 2).T,
            np.minimum(np.exp(df), GAUSSIAN_DF) if len(df) else None,
        )
