"""Recorded runs of `smm_em`: from one model, or the best from several of the authors' starts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from matport import initialization, smm_em
from matport.runtime.errors import MatportError
from matport.runtime.structs import EMStep, Floats, Model, StudentModelOut
from matport.workflows.student import collapse

Callback = Callable[[EMStep], object] | None

SPARE_STARTS = 10
"""How many starts may fail for each one that is asked for."""


@dataclass(eq=False)
class Run:
    """The fields of `SMMFit` that tell of one run."""

    model_in: Model
    conf: dict[str, Any]
    model_out: StudentModelOut
    stop_reason: str
    thin: tuple[int, ...]
    flat: tuple[int, ...]
    df_history: Floats
    rejections: list[tuple[int, int]]
    notes: list[str] = field(default_factory=list)


def run(X: Floats, model_in: Model, conf: dict[str, Any], callback: Callback) -> Run:
    df_history, converged = [model_in.df], [False]
    rejections: list[tuple[int, int]] = []

    def record(step: EMStep) -> None:
        df_history.append(step.model.df)
        converged.append(step.converged)
        rejections.extend((step.iteration, k) for k in step.rejected)
        if callback is not None:
            callback(step)

    out = smm_em(X, model_in, conf, callback=record)
    reason = "converged" if converged[-1] else "iteration limit"
    thin, flat = collapse.thin(out, X.shape[1]), collapse.flat(out) if converged[1:] else ()
    return Run(model_in, conf, out, reason, thin, flat, np.array(df_history), rejections)


def best_run(
    X: Floats, k: int, conf: dict[str, Any], seed: int, restarts: int, callback: Callback
) -> Run:
    """The first start is `initialization(..., seed=seed)`. One that fails is replaced."""
    best, done = None, 0
    failures: list[str] = []
    seeds = np.random.RandomState(seed)
    while done < restarts and len(failures) < SPARE_STARTS * restarts:
        try:
            model_in = initialization(X, k, conf, seed=seed)
            if len({mean.tobytes() for mean in model_in.means.T}) < k:
                raise MatportError("two components start on one point, and EM could not part them")
            new = run(X, model_in, conf, callback)
        except MatportError as error:
            failures.append(str(error))
        else:
            best = max(best or new, new, key=lambda r: (not r.thin + r.flat, r.model_out.llh[-1]))
            done += 1
        seed = int(seeds.randint(2**31 - 1))
    if best is None:
        raise MatportError(f"all {len(failures)} starts failed; the first: {failures[0]}")
    if failures:
        best.notes.append(f"skipped {len(failures)} failed start(s); the first: {failures[0]}")
    return best
