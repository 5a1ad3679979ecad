"""Keep what is not data, such as an object's handle or a complex array, from passing as numbers."""

from importlib.util import find_spec
from typing import Any

import numpy as np

from matport.files.values import Unreadable, is_sparse

EXTRA = 'add the hdf5 extra with pip install ".[hdf5]" in a checkout of matport'
CONVERSIONS = {"table": "table2array", "timetable": "table2array", "string": "char"}
"""The classes that mat-io reads for us, and MATLAB's function that makes each a plain array."""
HANDLE = 0xDD000000
"""The first of the integers by which a file refers to an object that it stores elsewhere."""


def without_objects(value: Any, as_stored: Any, where: str, classes: list[str]) -> Any:
    """A loaded value, with an Unreadable for each part that is not data.

    `as_stored` is a second reading, if any, that still has its imaginary parts. `where` names the
    value in messages, and the class of each object that is met is added to `classes`.
    """
    python_type = type(value).__name__
    if python_type == "MatlabCanonicalEmpty":
        return np.empty((0, 0))
    if value is None or python_type in ("DataFrame", "Unreadable"):
        return value
    if _is_complex(value) or _is_complex(as_stored):
        return Unreadable("complex", f"{where} holds complex numbers, which no port takes")
    if is_sparse(value):
        return value
    if kind := _class_of_object(value):
        classes.append(kind)
        return unreadable(kind, where)
    if value.dtype.kind == "T":  # strings, of which a missing one is NaN
        return np.reshape([x if isinstance(x, str) else "" for x in value.flat], value.shape)
    if value.dtype.hasobject:
        _replace_parts(value, as_stored, where, classes)
    return np.asarray(value)


def _replace_parts(value: np.ndarray, as_stored: Any, where: str, classes: list[str]) -> None:
    """Do the same, in place, for each cell of a cell array or each field of a struct array."""
    for field in value.dtype.names or [None]:
        items = value[field] if field else value
        stored = as_stored[field] if field and as_stored is not None else as_stored
        for i in range(value.size):
            if not field:
                name = f"{where}{{{i + 1}}}"
            elif value.size > 1:
                name = f"{where}({i + 1}).{field}"
            else:
                name = f"{where}.{field}"
            at = np.unravel_index(i, value.shape, order="F")
            stored_item = None if stored is None else stored[at]
            items[at] = without_objects(items[at], stored_item, name, classes)


def _is_complex(value: Any) -> bool:
    return getattr(getattr(value, "dtype", None), "kind", "") == "c"


def is_opaque(value: Any) -> bool:
    """Whether this is scipy's stand-in for an object."""
    return type(value).__name__ == "MatlabOpaque" and isinstance(value, np.ndarray)


def _class_of_object(value: Any) -> str | None:
    """MATLAB's class, if a loader gave this value for an object."""
    python_type = type(value).__name__
    if is_opaque(value):
        name = value.flat[0]["_Class" if "_Class" in value.dtype.names else "s2"]
        return name.decode() if isinstance(name, bytes) else str(name)
    if python_type == "MatlabFunction":
        return "function handle"
    if python_type not in ("ndarray", "MatlabObject", "EmptyMatStruct"):
        return str(getattr(value, "classname", None) or python_type.lower())
    if value.dtype == np.uint32 and value.shape[1:] == (1,) and value.size > 4:
        return "object" if value[0, 0] == HANDLE else None
    if value.dtype.names and not value.dtype.hasobject:
        return "calendarDuration"
    return {"M": "datetime", "m": "duration"}.get(value.dtype.kind)


def unreadable(kind: str, where: str) -> Unreadable:
    """The stand-in for an object of this class, with the remedy."""
    if kind not in CONVERSIONS:
        remedy = ", which matport does not read; save its numbers as a plain array"
    elif find_spec("matio"):
        remedy = f" whose contents cannot be read; save it again, or as {CONVERSIONS[kind]}(...)"
    else:
        remedy = f": save it as {CONVERSIONS[kind]}(...), or {EXTRA}"
    return Unreadable(kind, f"{where} is a MATLAB {kind}{remedy}")
