"""The noise floor: how far a result moves when its data move by one unit in the last place."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from matport import matlab
from matport.files.values import Struct, Unreadable
from matport.regression.cases import PORTS, Case, replay
from matport.regression.compare import Field, compare
from matport.regression.where import llh_errors
from matport.runtime.errors import MatportError

REPLAYS = 8
"""How many times a case is replayed on nudged data."""
BASELINES = 3
"""Each of those replays is compared with this many of the runs before it."""
MARGIN = 30
"""Two draws of the same noise can differ by this factor."""


def nudged(value: Any, rng: np.random.Generator, precision: type = np.float64) -> Any:
    """`value` with each nonzero number one ulp up or down. Labels are left alone."""
    if isinstance(value, dict):
        return Struct(
            {k: item if k == "label" else nudged(item, rng, precision) for k, item in value.items()}
        )
    if isinstance(value, Unreadable) or (array := np.asarray(value)).dtype.kind != "f":
        return value
    with np.errstate(all="ignore"):
        step = np.spacing(array.astype(precision)) * rng.choice([-1.0, 1.0], array.shape)
        return np.where(np.isfinite(step) & (array != 0), array + step, array)


def nudged_inputs(case: Case, rng: np.random.Generator, precision: type = np.float64) -> list[Any]:
    """The case's inputs with their data nudged."""
    data = PORTS[case.fn].data
    return [nudged(x, rng, precision) if i in data else x for i, x in enumerate(case.inputs)]


def noisy_replays(case: Case, precision: type = np.float64) -> Iterator[Struct | None]:
    """The port's outputs on nudged data, always the same ones. None where it raises."""
    rng = np.random.default_rng(0)
    for _ in range(REPLAYS):
        try:
            yield replay(case, nudged_inputs(case, rng, precision))
        except MatportError:
            yield None


def df_noise(case: Case, outputs: Struct) -> float:
    """The original's own relative error at an extreme df, which no replay of the port shows.

    At a large df, the original's psi, log and gammaln terms nearly cancel, so their error grows in
    proportion to df. A tiny df is found by fzero only to within eps.
    """
    if case.fn == "SMM_EM":
        df = np.ravel(outputs.model_out.df)
        return float(max(1e-14 * df.max(), matlab.eps / df.min()))
    return 1e-15 * float(np.max(case.inputs[1])) if case.fn == "logstudentpdf" else 0.0


def early_departure(case: Case, outputs: Struct, replays: Sequence[Struct], rtol: float) -> str:
    """How an EM run's log-likelihood leaves the record while rounding still has no effect, if so.

    An unstable run may end anywhere, but its first iterations repeat themselves.
    """
    errors = llh_errors(case, outputs, case.outputs)
    departs = np.flatnonzero(errors > rtol)
    if not departs.size or len(replays) < REPLAYS:
        return ""
    i = int(departs[0])
    moved = [llh_errors(case, outputs, other) for other in replays]
    noise = max(run[: i + 1].max() if len(run) > i else np.inf for run in moved)
    if errors[i] <= MARGIN**2 * max(noise, df_noise(case, outputs)):
        return ""
    return (
        f"the log-likelihood departs at iteration {i + 1} by {errors[i]:.1g} of its size, and up "
        f"to there moving the data by one ulp moves it by {noise:.1g}"
    )


def noise_floor(
    case: Case, outputs: Struct, observed: Sequence[Field], rtol: float, replays: Iterable[Struct]
) -> tuple[bool, float]:
    """Whether rounding explains the differences, and how far it moves the differing fields."""
    floor, least_noise = 0.0, df_noise(case, outputs)
    earlier = [outputs]
    for other in replays:
        for run in earlier[:BASELINES]:
            moved = {field.path: field.relative for field in compare(other, run, rtol=rtol)}
            noise = max(moved.get(field.path, 0.0) for field in observed if field.differs)
            if _resembles(observed, moved, least_noise, rtol):
                return True, noise
            floor = max(floor, noise)
        if not any(field.differs for field in compare(other, case.outputs, rtol=rtol)):
            return True, floor
        earlier.append(other)
    return False, floor


def _resembles(
    observed: Sequence[Field], moved: dict[str, float], least_noise: float, rtol: float
) -> bool:
    """Whether two noisy runs differ from each other as the port differs from the record.

    Noise must be large enough to explain every field that differs. It must also not be far larger
    than what was seen, unless most fields differ. Otherwise a run that could have gone another way
    altogether, but went the same way in both programs, would excuse one wrong number.
    """
    pairs = [(field, moved.get(field.path, 0.0)) for field in observed]
    for field, noise in pairs:
        if field.differs and field.relative > MARGIN * max(noise, least_noise):
            return False
    if sum(field.differs for field in observed) > len(observed) / 2:
        return True
    return all(noise <= MARGIN**2 * max(field.relative, rtol) for field, noise in pairs)
