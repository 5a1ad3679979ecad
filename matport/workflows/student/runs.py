"""Recorded runs of `smm_em`: from a given model, the search's start or the authors' starts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from matport import initialization, matlab, smm_em
from matport.runtime.errors import MatportError
from matport.runtime.structs import EMStep, Floats, Model, StudentModelOut
from matport.workflows.student import collapse
from matport.workflows.student.climb import Climb

Callback = Callable[[EMStep], object] | None

FINAL_STEPS = 3
"""The plain steps of `smm_em`, in the data's own units, that follow the search."""
LEAST_VARIANCE = 1e8 * matlab.eps
"""SMM_EM.m adds eps to each variance, which would distort a smaller one."""
SPARE_STARTS = 10
"""How many of the authors' starts may fail for each one that is asked for."""


@dataclass(eq=False)
class Run:
    """The fields of `SMMFit` that tell of one run. They are described there."""

    model_in: Model
    conf: dict[str, Any]
    model_out: StudentModelOut
    stop_reason: str
    thin: tuple[int, ...]
    flat: tuple[int, ...]
    df_history: Floats
    rejections: list[tuple[int, int]]
    notes: list[str] = field(default_factory=list)
    approach: Climb | None = None


def run(X: Floats, model_in: Model, conf: dict[str, Any], callback: Callback) -> Run:
    """`smm_em(X, model_in, conf)`, with a record of its steps."""
    df_history, reason = [model_in.df], "iteration limit"
    rejections: list[tuple[int, int]] = []

    def record(step: EMStep) -> None:
        nonlocal reason
        if step.converged:
            reason = "converged"
        df_history.append(step.model.df)
        rejections.extend((step.iteration, k) for k in step.rejected)
        if callback is not None:
            callback(step)

    out = smm_em(X, model_in, conf, callback=record)
    thin = collapse.thin(out, X.shape[1])
    flat = collapse.flat(out) if len(out.llh) > 1 else ()  # without a step, nothing has collapsed
    return Run(model_in, conf, out, reason, thin, flat, np.array(df_history), rejections)


def final_run(X: Floats, found: Climb, callback: Callback) -> Run:
    """The run from the search's model. It makes no step if the steps would spoil that model."""
    conf = {"iter_em": 1 + FINAL_STEPS, "tol": 0}
    swamped_by_eps = found.model.covs.diagonal().min() < LEAST_VARIANCE
    if swamped_by_eps or (found.stop_reason == "collapse" and _collapses(X, found.model, conf)):
        conf["iter_em"] = 1
    result = run(X, found.model, conf, callback)
    result.stop_reason, result.approach = found.stop_reason, found
    return result


def _collapses(X: Floats, model: Model, conf: dict[str, Any]) -> bool:
    try:
        trial = run(X, model, conf, None)
    except MatportError:
        return True
    return bool(trial.thin or trial.flat or trial.rejections)


def authors_run(
    X: Floats, k: int, conf: dict[str, Any], seed: int, restarts: int, callback: Callback
) -> Run:
    """The likeliest run, from `restarts` of the authors' starts, that has not collapsed.

    The first start is `initialization(..., seed=seed)`. One that fails is replaced.
    """
    runs: list[Run] = []
    failures: list[str] = []
    seeds = np.random.RandomState(seed)
    while len(runs) < restarts and len(failures) < SPARE_STARTS * restarts:
        try:
            model_in = initialization(X, k, conf, seed=seed)
            if len({mean.tobytes() for mean in model_in.means.T}) < k:
                raise MatportError("two components start on one point, and EM could not part them")
            runs.append(run(X, model_in, conf, callback))
        except MatportError as error:
            failures.append(str(error))
        seed = int(seeds.randint(2**31 - 1))
    if not runs:
        raise MatportError(f"all {len(failures)} starts failed; the first: {failures[0]}")
    sound = [each for each in runs if not (each.thin or each.flat)]
    best = max(sound or runs, key=lambda each: each.model_out.llh[-1])
    if failures:
        best.notes.append(f"skipped {len(failures)} failed start(s); the first: {failures[0]}")
    return best
