"""One Python form for MATLAB's values, whichever loader or port they came from."""

from dataclasses import fields, is_dataclass
from numbers import Number
from typing import Any, NoReturn

import numpy as np

from matport.runtime.errors import MatportError
from matport.runtime.structs import fields_of


class Struct(dict[str, Any]):
    """A MATLAB struct: a dict whose fields can also be read and set as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"no field {name!r}; the fields are {', '.join(self)}")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


class Cell(list[Any]):
    """A 1 x n cell array, which stays one when saved even if it holds only numbers."""


class Unreadable:
    """What stands in a loaded file for a value that was not read. Using it raises the reason."""

    def __init__(self, kind: str, reason: str) -> None:
        self.kind, self.reason = kind, reason

    def __repr__(self) -> str:
        return f"<{self.reason}>"

    def __array__(self, *args: Any, **options: Any) -> NoReturn:
        raise MatportError(self.reason)


def is_sparse(value: Any) -> bool:
    return hasattr(value, "tocsc")


def plain(value: Any) -> Any:
    """`value` as nested Struct, Cell, str, float and arrays. A result's vectors become 2-D."""
    if isinstance(value, np.ma.MaskedArray):
        value = _unmasked(value)
    if isinstance(value, np.ndarray) and not value.dtype.names:
        return _plain_array(value)
    if isinstance(value, list | tuple):
        return np.array(value) if _numeric(value) else Cell(map(plain, value))
    found = fields_of(value)
    if found is None:
        return value
    if is_dataclass(value):
        for field in fields(value):
            vector = found.get(field.name)
            if isinstance(vector, np.ndarray) and vector.ndim == 1:
                is_column = bool(field.metadata)  # see `structs.COLUMN`
                found[field.name] = vector[:, None] if is_column else vector[None]
    return Struct({name: plain(item) for name, item in found.items()})


def _unmasked(array: np.ma.MaskedArray) -> np.ndarray:
    """NaN in place of each masked number."""
    if np.array_equal(array.mask, np.zeros_like(array.mask)):
        return array.data
    if array.dtype.kind not in "biufc":
        raise MatportError("MATLAB has no form for a masked entry that is not a number; fill it")
    return np.where(array.mask, np.nan, array.data)


def _numeric(value: Any) -> bool:
    """Whether this is a number, or a list of them or of equally long lists, not a Cell."""
    if not isinstance(value, list | tuple) or isinstance(value, Cell):
        return isinstance(value, Number | np.bool_)
    return all(map(_numeric, value)) and len({np.shape(item) for item in value}) <= 1


def _plain_array(array: np.ndarray) -> Any:
    if array.dtype.kind == "U" and array.size <= 1:
        return "".join(array.flat)
    if array.dtype != object:
        return array.item() if array.size == 1 and array.dtype == float else array
    if array.ndim == 0 or (array.size == 1 and type(array.item()).__name__ == "mat_struct"):
        return plain(array.item())
    if array.size in (0, array.shape[-1]):
        return Cell(map(plain, array.flat))
    return np.frompyfunc(plain, 1, 1)(array)
