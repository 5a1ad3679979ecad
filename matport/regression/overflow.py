"""Judge a call on which the original's own arithmetic breaks down.

A replay with `literal=True` repeats the original's NaN and Inf. A copy whose author has mended them
differs from that replay, and rightly. So it is compared with the port's repaired result instead.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from matport.files.values import Cell, Struct, Unreadable
from matport.regression.cases import PORTS, Case, replay
from matport.regression.compare import Field, compare, without_extras
from matport.regression.verdicts import DIFFERENT, INCONCLUSIVE, MATCH
from matport.runtime.calls import collecting_deviations
from matport.runtime.errors import MatportError
from matport.runtime.repair import KAPPA_OVERFLOW

OVERFLOW = "a concentration above 707.94 gave linkage distances of NaN or Inf"


class Judged(NamedTuple):
    verdict: str
    cause: str
    outputs: Struct
    """The port's outputs that the verdict rests on."""
    fields: list[Field]


def after_overflow(case: Case, literal: Struct | None, rtol: float) -> Judged | None:
    """The verdict on a case that differs from its literal replay, if NaN or Inf decides it.

    Args:
        case: a case with outputs.
        literal: the outputs of its literal replay, or None if that stopped.
        rtol: the relative tolerance.
    """
    if "literal" not in PORTS[case.fn].keywords:
        return None
    try:
        with collecting_deviations() as repairs:
            repaired = replay(case, literal=False)
    except MatportError:
        repaired, repairs = Struct(), set()

    if repairs:
        recorded = without_extras(case.outputs, repaired)
        fields = compare(repaired, _but_for_shared_nan(recorded, literal, repaired), rtol=rtol)
        cause = (
            "compared with the port's repaired result, because this copy avoids NaN or Inf that "
            f"the published code meets here ({'; '.join(sorted(repairs))})"
        )
        if not any(field.differs for field in fields):
            if has_nan_or_inf(recorded):
                cause += ". Entries that are NaN or Inf in both were not compared"
            return Judged(MATCH, cause, repaired, fields)
        if _is_mended(case, literal, fields, rtol):
            # The bound on a collapsed component is the port's own choice, so a copy's may differ.
            bounded = any("bounded" in repair for repair in repairs)
            return Judged(INCONCLUSIVE if bounded else DIFFERENT, cause, repaired, fields)
    if literal and case.fn == "get_HC_IC_BD" and overflowed(literal):
        return Judged(INCONCLUSIVE, OVERFLOW, literal, compare(literal, case.outputs, rtol=rtol))
    return None


def overflowed(hierarchy: Struct) -> bool:
    """Whether a component in get_HC_IC_BD's outputs is too concentrated for the original."""
    return not np.max(hierarchy.Clusters_Params[-1].src_params.kappa) <= KAPPA_OVERFLOW


def float_arrays(value: Any) -> Iterator[np.ndarray]:
    """The floating-point arrays at any depth of a struct or a cell."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from float_arrays(item)
    elif not isinstance(value, Unreadable) and np.asarray(value).dtype.kind == "f":
        yield np.asarray(value)


def has_nan_or_inf(value: Any) -> bool:
    """Whether there is a NaN or +Inf. The -Inf that starts `llh` is normal."""
    return not all((array < np.inf).all() for array in float_arrays(value))


def _is_mended(case: Case, literal: Struct | None, repaired: list[Field], rtol: float) -> bool:
    """Whether a case that equals neither result is nearer the repaired one than the literal one."""
    if literal is None:
        return not has_nan_or_inf(case.outputs)
    if case.fn == "get_HC_IC_BD":
        # NaN distances may give any tree, so only the level before the first merge can tell.
        with suppress(LookupError, TypeError):
            ours, theirs = (np.ravel(run["allIC_BD"]["BIC"])[-1] for run in (literal, case.outputs))
            if np.isclose(ours, theirs, rtol, 0, equal_nan=True):
                return False
    as_published = compare(literal, without_extras(case.outputs, literal), rtol=rtol)
    return sum(field.count for field in repaired) < sum(field.count for field in as_published)


def _but_for_shared_nan(recorded: Any, literal: Any, repaired: Any) -> Any:
    """`recorded`, with the repaired value wherever neither it nor `literal` is finite.

    A copy may mend one breakdown, such as the overflow, and keep another, such as 0*log(0).
    """
    values = recorded, literal, repaired
    if all(isinstance(value, dict) for value in values):
        return Struct(
            (name, _but_for_shared_nan(item, literal.get(name), repaired.get(name)))
            for name, item in recorded.items()
        )
    if all(isinstance(value, list) and len(value) == len(recorded) for value in values):
        return Cell(map(_but_for_shared_nan, *values))
    if all(isinstance(v, np.ndarray | float) and np.shape(v) == np.shape(recorded) for v in values):
        return np.where(np.isfinite(recorded) | np.isfinite(literal), recorded, repaired)
    return recorded
