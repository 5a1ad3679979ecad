"""What the page shows of a step: a small table of its value, and how that differs from before."""

from collections.abc import Callable
from typing import Any

import numpy as np

from matport.runtime.structs import fields_of
from matport.runtime.wording import number_text
from matport.tracing.recorder import Step

ROWS, COLUMNS = 6, 5
"""The table's largest size. `Trace.values` has the rest."""
SAMPLE_ARGUMENTS = (1, 3, 10, 30, 100)
"""Where to evaluate a function. The only one, fun_f, takes degrees of freedom."""


def view(step: Step, before: Step | None) -> dict[str, Any]:
    """The step's `name`, `target`, `size`, `change` and table, given the last step of its name.

    The table has `rows` and `columns`, which are labels, and `cells`. A cell is its text, or if it
    has just been assigned, a pair of its text and its earlier text (empty if it had none).
    """
    shown = {"name": step.name, "target": _target(step), "size": size(step.value), "change": ""}
    if callable(step.value):
        return shown | _function_table(step.value)
    if fields := fields_of(step.value):
        return shown | _listing(list(fields), list(fields.values()))
    if _is_cell_array(step.value):
        top = _start(_position(step, 0), ROWS, len(step.value))
        cells = step.value[top : top + ROWS]
        return shown | _listing(_labels(top, len(cells)), cells)
    return shown | _array_table(step, before)


def size(value: Any) -> str:
    """A few words for a value: the number itself, or "40×3"."""
    if callable(value):
        return "function"
    if fields_of(value):
        return "struct"
    if _is_cell_array(value):
        return f"{len(value)} cells"
    array = _numbers(value)
    if array.size == 0:
        return "empty"
    if array.size == 1:
        return _text(array.item())
    return "×".join(map(str, array.shape)) if array.ndim > 1 else f"{array.size} values"


def _is_cell_array(value: Any) -> bool:
    """A list of plain numbers is a vector that the port is growing, and not a cell array."""
    return isinstance(value, list) and not all(map(np.isscalar, value))


def _numbers(value: Any) -> Any:
    """A value as an array. None, such as a Gaussian model's df, is MATLAB's []."""
    array = np.asarray(value)
    return np.empty(0) if array.dtype == object else array


def _text(number: Any) -> str:
    if isinstance(number, int | np.integer | np.bool_):
        return str(int(number))
    return number_text(number, digits=5)


def _target(step: Step) -> str:
    """The left side in MATLAB's notation, with its subscripts' values."""
    if not step.subscripts:
        return step.name
    inside = ", ".join(map(str, step.subscripts))
    return f"{step.name}{{{inside}}}" if isinstance(step.value, list) else f"{step.name}({inside})"


def _function_table(function: Callable[[float], float]) -> dict[str, Any]:
    values = [_text(function(x)) for x in SAMPLE_ARGUMENTS]
    return {"rows": [""], "columns": [f"at {x}" for x in SAMPLE_ARGUMENTS], "cells": [values]}


def _listing(labels: list[str], items: list[Any]) -> dict[str, Any]:
    """A row for each field or cell, with its numbers if they are few."""
    cells = []
    for item in items:
        few = isinstance(item, np.ndarray) and 0 < item.size <= COLUMNS
        cells.append([" ".join(map(_text, item.flat)) if few else size(item)])
    return {"rows": labels, "columns": [], "cells": cells}


def _array_table(step: Step, before: Step | None) -> dict[str, Any]:
    new = _numbers(step.value)
    old = None if before is None else _numbers(before.value)
    if old is not None and old.shape == new.shape:
        marked = (new != old) & ~(np.isnan(new) & np.isnan(old))
        change = f"{marked.sum():,} of {new.size:,} changed" if marked.any() else "unchanged"
        if new.size == 1 and marked.any():
            change = "changed"
    else:
        marked = np.zeros(new.shape, bool)
        marked[tuple(i - 1 if isinstance(i, int) else slice(None) for i in step.subscripts)] = True
        change = "new" if before is None else f"was {size(before.value)}"
        old = None
    if new.size == 0:
        return {"change": change, "rows": [], "columns": [], "cells": []}

    # Show the part that was assigned, or else the first change.
    first = np.unravel_index(marked.argmax(), new.shape)
    focus = [_position(step, axis, int(first[axis])) for axis in range(new.ndim)]
    table = _window(new, old, marked, focus)
    if new.ndim > 2:
        table["page"] = f"(:, :, {', '.join(str(i + 1) for i in focus[2:])})"
    return table | {"change": change}


def _window(new: Any, old: Any, marked: Any, focus: list[int]) -> dict[str, Any]:
    """The table around the position `focus`. A short vector is a row, and a long one a column."""
    as_row = new.ndim == 0 or (new.ndim == 1 and len(new) <= COLUMNS)

    def matrix(array: Any) -> Any:
        if array.ndim < 2:
            return array.reshape((1, -1) if as_row else (-1, 1))
        return array[:, :, *focus[2:]]

    values, marks, earlier = matrix(new), matrix(marked), None if old is None else matrix(old)
    row, column = (0, 0) if as_row else [*focus, 0][:2]
    top, left = _start(row, ROWS, len(values)), _start(column, COLUMNS, values.shape[1])
    height, width = min(ROWS, len(values)), min(COLUMNS, values.shape[1])

    def cell(i: int, j: int) -> str | list[str]:
        if not marks[i, j]:
            return _text(values[i, j])
        return [_text(values[i, j]), "" if earlier is None else _text(earlier[i, j])]

    return {
        "rows": [""] if as_row else _labels(top, height),
        "columns": _labels(left, width) if width > 1 or new.ndim > 1 else [],
        "cells": [[cell(top + i, left + j) for j in range(width)] for i in range(height)],
        "partial": height * width < new.size,
    }


def _position(step: Step, axis: int, otherwise: int = 0) -> int:
    """The position from 0 that the step assigned on an axis, if it assigned only one."""
    subscript = step.subscripts[axis] if axis < len(step.subscripts) else None
    return subscript - 1 if isinstance(subscript, int) else otherwise


def _start(focus: int, width: int, length: int) -> int:
    """Where a window begins if it is to hold `focus`: at 0 if it can, and otherwise around it."""
    return 0 if focus < width else min(focus - width // 2, length - width)


def _labels(start: int, count: int) -> list[str]:
    return [str(start + i + 1) for i in range(count)]
