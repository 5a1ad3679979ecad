"""Copy the variable that a statement has just assigned."""

import ast
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import fields, is_dataclass
from functools import cache
from types import CellType, CodeType, FunctionType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from matport.runtime.structs import Bools

Subscripts: TypeAlias = tuple[int | str, ...]
"""For each axis, a position from 1, or ":" for all of the axis, or "…" for several positions."""
VIEWS = ("T", "flat")
"""Attributes that lead back into the same array, and so are not fields of a struct."""


class Target(NamedTuple):
    """The left side of an assignment in a port, such as `model.covs[:, :, k]`."""

    name: str
    """The variable and its fields, without subscripts: "model.covs"."""
    variable: CodeType
    """An expression for that variable."""
    subscripts: CodeType | None
    """An expression for the subscripts as a tuple, if only a part is assigned."""


@cache
def read_target(text: str) -> Target:
    """Read one of a tag's `targets`."""
    node, index = ast.parse(text, mode="eval").body, None
    if isinstance(node, ast.Subscript):
        index = ast.unparse(ast.Subscript(ast.Name("index_exp"), node.slice))
        node = node.value
    while isinstance(node, ast.Attribute) and node.attr in VIEWS:
        node, index = node.value, None
    return Target(
        _name(node),
        compile(ast.unparse(node), "<target>", "eval"),
        compile(index, "<target>", "eval") if index else None,
    )


def _name(node: ast.expr) -> str:
    match node:
        case ast.Attribute(struct, field):
            return f"{_name(struct)}.{field}"
        case ast.Subscript(cells):
            return _name(cells)
    return ast.unparse(node)


class Copier:
    """Copies the variables of one call of a port.

    Where MATLAB lets an array grow as a loop fills it, a port sets memory aside without clearing
    it. The copy has 0 in the places that no statement has assigned yet.
    """

    def __init__(self) -> None:
        self._assigned_whole: set[str] = set()
        self._filling: dict[str, tuple[object, Bools]] = {}
        """For each array that is assigned only in parts: the array, and its places filled."""

    def copy(self, target: Target, names: Mapping[str, Any]) -> tuple[Any, Subscripts]:
        """A copy of the target's whole variable, and the part of it that was assigned."""
        value = eval(target.variable, {}, names)
        if target.subscripts is None:
            self._assigned_whole.add(target.name)
            return copied(value), ()
        index = eval(target.subscripts, {"index_exp": np.index_exp}, names)
        if not isinstance(value, np.ndarray):  # a cell array
            return copied(value), _subscripts(index, 1)
        if target.name in self._assigned_whole:
            return copied(value), _subscripts(index, value.ndim)

        array, filled = self._filling.get(target.name, (None, None))
        if filled is None or array is not value:
            filled = np.zeros(value.shape, bool)
            self._filling[target.name] = value, filled
        filled[index] = True
        return np.where(filled, value, value.dtype.type(0)), _subscripts(index, value.ndim)


def _subscripts(index: tuple[Any, ...], axes: int) -> Subscripts:
    def written(part: Any) -> int | str:
        if isinstance(part, int | np.integer):
            return int(part) + 1
        return ":" if isinstance(part, slice) and part == slice(None) else "…"

    if np.ndim(index[0]) == axes > 1:  # a mask of the whole array
        return ("…",)
    return (*map(written, index), *[":"] * (axes - len(index)))


def copied(value: Any) -> Any:
    """A copy that shares nothing with the running port."""
    if isinstance(value, float | int | np.generic):
        return value
    if isinstance(value, list):
        return [copied(item) for item in value]
    if isinstance(value, FunctionType):  # such as fun_f. MATLAB's @(f) also keeps today's values.
        cells = tuple(CellType(copied(cell.cell_contents)) for cell in value.__closure__ or ())
        return FunctionType(value.__code__, value.__globals__, closure=cells)
    if is_dataclass(value) and not all(hasattr(value, field.name) for field in fields(value)):
        return None  # a struct whose fields are yet to be assigned, which is [] in MATLAB
    return deepcopy(value)
