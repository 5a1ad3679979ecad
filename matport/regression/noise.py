"""The noise floor: how far a result moves when its data move by one unit in the last place."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from matport.files.values import Struct
from matport.regression.cases import PORTS, Case, replay
from matport.regression.compare import Field, compare
from matport.runtime.errors import MatportError

REPLAYS = 8
MARGIN = 30
"""Two draws of the same noise can differ by this factor."""
QUIET = 1e4
"""A replay that moves a matching field by this many tolerances is unlike what was recorded."""


def nudged(value: Any, rng: np.random.Generator, precision: type = np.float64) -> Any:
    """`value` with each nonzero number one ulp up or down. Labels are left alone."""
    if isinstance(value, dict):
        return Struct(
            {k: item if k == "label" else nudged(item, rng, precision) for k, item in value.items()}
        )
    array = np.asarray(value)
    if array.dtype.kind != "f":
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


def noise_floor(
    case: Case, outputs: Struct, observed: Sequence[Field], rtol: float, precision: type
) -> tuple[bool, float]:
    """Whether rounding explains the differences, and how far it moves the differing fields.

    One replay has to look like the record: it moves each field that differs about as far, and
    leaves alone those that match. So a run that sits on a knife edge, but fell the same way in both
    programs, is no excuse for one wrong number.
    """
    floor = 0.0
    for other in noisy_replays(case, precision):
        if other is None:
            continue
        moved = {field.path: field.relative for field in compare(other, outputs, rtol=rtol)}
        different = [(f.relative, moved.get(f.path, 0.0)) for f in observed if f.differs]
        quiet = all(moved.get(f.path, 0.0) <= QUIET * rtol for f in observed if not f.differs)
        largest = max(noise for _, noise in different)
        floor = max(floor, largest)
        # A missing field has no size, and no amount of noise explains it.
        if all(0 < error <= MARGIN * noise for error, noise in different):
            if quiet or sum(f.differs for f in observed) > len(observed) / 2:
                return True, largest
        elif not any(field.differs for field in compare(other, case.outputs, rtol=rtol)):
            return True, largest
    return False, floor
