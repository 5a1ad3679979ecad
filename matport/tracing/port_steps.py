"""What a port assigns, statement by statement, and whether an original's record says the same."""

import re
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import is_dataclass
from typing import Any, NamedTuple

import numpy as np

from matport.runtime.arguments import size_text
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats
from matport.tracing.records import Record
from matport.tracing.tags import Tag, listed
from matport.tracing.watch import Event, watch

MOST_STEPS = 120_000
"""As many as matport_note.m makes notes, so the port goes further than any instrumented run."""
PROBES = (0.5, 3, 20)
"""A function is compared by its values at these points, as in matport_note.m."""
SMALL_ENTRY_SLACK = 1e6
"""In an array without negative entries, none may err by over this many rtol of its own size."""
UNDERFLOW = 1e-290
"""Numbers below this have lost their digits."""


class PortStep(NamedTuple):
    """A tagged statement that assigned a variable, or the head of a block."""

    tag: Tag
    name: str
    """The variable, or nothing for a head."""
    value: Any
    """The whole of the variable afterwards. For a `for`, this is its index."""
    entered: bool
    """For a head, whether its block ran."""


class PortRun(NamedTuple):
    source: str
    """The text of the port's module."""
    steps: list[PortStep]

    @property
    def exceptions(self) -> dict[int, str]:
        """The lines whose values the port holds in another form, each with its reason."""
        return listed(self.source, "Differs")

    @property
    def at_once(self) -> dict[int, str]:
        """The lines of loops whose passes the port makes in one statement, each with its reason."""
        return listed(self.source, "At once")


class _Enough(Exception):
    """The run has made MOST_STEPS steps."""


def run_port(call: Callable[[], object]) -> PortRun:
    """Make a call of a port, and keep its steps up to any error. Its helpers' are left out."""
    steps: list[PortStep] = []
    source = ""

    def keep(event: Event) -> None:
        nonlocal source
        if event.depth:
            return
        source, tag = event.port.text, event.tag
        for name in sorted(tag.assigns):
            steps.append(PortStep(tag, name, _frozen(event.names[name]), False))
        if tag.kind and not tag.assigns:
            index = event.names.get(tag.targets[0]) if tag.targets else None
            steps.append(PortStep(tag, "", index, event.entered))
        if len(steps) > MOST_STEPS:
            raise _Enough

    with suppress(_Enough, MatportError):
        watch(call, keep)
    return PortRun(source, steps)


def _frozen(value: Any) -> Any:
    return np.array([value(x) for x in PROBES]) if callable(value) else deepcopy(value)


class Mismatch(NamedTuple):
    """How a record differs from the port's variable: in a number, or as a few words say."""

    entry: str
    """The subscript of the entry that differs most, such as `(2,1)`, if there are several."""
    recorded: float | str
    port: float | str

    @property
    def in_size(self) -> bool:
        """Whether no numbers could be compared, because the sizes differ or a part is absent."""
        return isinstance(self.port, str)


NO_SUCH_PART = Mismatch("", "assigned", "not assigned")


def largest(record: Record) -> float:
    """The size of a record's largest finite value."""
    sizes = np.abs(record.values)
    return float(np.max(sizes, where=np.isfinite(sizes), initial=0))


def mismatch(
    record: Record, value: Any, rtol: float, scale: float = 0, exception: str = ""
) -> Mismatch | None:
    """Compare a record with the port's value of the same variable. None means that they agree.

    Args:
        record: what a statement of the .m file assigned.
        value: the whole of the variable that the record's name starts with.
        rtol: the error to allow, as a share of the record's largest value.
        scale: a larger value to take in place of that.
        exception: the reason, if the port's docstring lists the line under "Differs".
    """
    try:
        value = _part_named(value, record.name)
    except (AttributeError, LookupError, TypeError):
        return NO_SUCH_PART
    recorded, ported = np.array(record.values, float), _assigned_part(value, record)
    if ported is None:
        shape = (len(value),) if isinstance(value, list) else np.shape(value)
        return Mismatch("", f"of size {size_text(record.size)}", f"of size {size_text(shape)}")

    if exception.startswith("0-based:"):
        ported = ported + 1
    elif exception.startswith("renumbered:"):
        ported, recorded = _in_order_of_appearance(ported), _in_order_of_appearance(recorded)
    elif exception.startswith("up to sign:"):
        ported, recorded = np.abs(ported), np.abs(recorded)
    elif exception:
        return None

    with np.errstate(all="ignore"):
        error = np.abs(ported - recorded)
        error[(ported == recorded) | (np.isnan(ported) & np.isnan(recorded))] = 0
        allowed = np.full(len(ported), rtol * max(scale, largest(record)))
        if len(ported) > 1 and (ported >= 0).all() and (recorded >= 0).all():
            # Small weights and memberships count as much as large ones once they are divided by.
            own = SMALL_ENTRY_SLACK * rtol * np.maximum(ported, recorded) + UNDERFLOW
            allowed = np.minimum(allowed, own)
        if (error <= allowed).all():
            return None
        worst = int(np.where(error <= allowed, 0, error).argmax())
    return Mismatch(_entry(record, worst), float(recorded[worst]), float(ported[worst]))


def has_room(value: Any, record: Record) -> bool:
    """Whether the port's value has all the entries that the record assigned."""
    try:
        return _assigned_part(_part_named(value, record.name), record) is not None
    except (AttributeError, LookupError, TypeError):
        return False


def _part_named(value: Any, name: str) -> Any:
    """The part of a variable that a MATLAB name such as `Clusters_Params{2}.weight` stands for."""
    for cell, field in re.findall(r"\{(\d+)\}|\.(\w+)", name):
        if cell:
            value = value[int(cell) - 1]
        else:
            value = value[field] if isinstance(value, dict) else getattr(value, field)
    return value


def _assigned_part(value: Any, record: Record) -> Floats | None:
    """The numbers in `value` that stand where the record's do, or None if it has another size."""
    if isinstance(value, list) and not record.values and not record.places:  # an empty cell array
        return np.empty(0) if len(value) == np.prod(record.size) else None
    if record.places is None and (is_dataclass(value) or isinstance(value, dict | list | str)):
        numbers = _numbers(value)
        return numbers if len(numbers) == len(record.values) else None
    try:
        array = np.asarray([] if value is None else value, float)
        if record.places is not None:
            return _at_places(array, record)
    except (IndexError, TypeError, ValueError):
        return None
    recorded_sides = [n for n in record.size if n != 1]
    same_shape = list(array.squeeze().shape) == recorded_sides
    is_function = not recorded_sides and len(record.values) == len(PROBES)
    if array.size == len(record.values) and (same_shape or is_function or not array.size):
        return array.ravel(order="F")
    return None


def _at_places(array: Floats, record: Record) -> Floats:
    """The record's entries of an array, which may be larger than the variable was then."""
    places = np.array(record.places, int) - 1
    if array.ndim <= 1:
        return array.reshape(-1)[places]
    return array[np.unravel_index(places, [*record.size, 1][: array.ndim], "F")]


def _numbers(value: Any) -> Floats:
    """All the numbers in a value, in the order of matport_note.m."""
    if is_dataclass(value):
        value = vars(value)  # it may have only some of its fields yet
    if isinstance(value, dict):
        value = [value[name] for name in sorted(value)]
    if isinstance(value, list):
        return np.concatenate([np.empty(0), *map(_numbers, value)])
    array = np.asarray(value)
    return array.ravel(order="F").astype(float) if array.dtype.kind in "biuf" else np.empty(0)


def _in_order_of_appearance(labels: Floats) -> Floats:
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return first[inverse].astype(float) + 1


def _entry(record: Record, position: int) -> str:
    """The subscript of one of a record's values."""
    if np.prod(record.size) == 1 and not record.places:
        return ""
    place = record.places[position] if record.places else position + 1
    if max(record.size) == np.prod(record.size) or place > np.prod(record.size):
        return f"({place})"
    return f"({','.join(str(i + 1) for i in np.unravel_index(place - 1, record.size, 'F'))})"
