"""Find one array in a .mat file: by MATLAB's expression for it, or as the only one that fits."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from matport.files.columns import listing
from matport.files.loaders import read_variables
from matport.files.values import Unreadable, plain
from matport.runtime.arguments import size_text
from matport.runtime.errors import MatportError

INDEX = r"\d{1,9}(?:,\d{1,9})*"
STEP = re.compile(rf"\.\w+|\({INDEX}\)|\{{{INDEX}\}}")


def is_table(value: Any) -> bool:
    return type(value).__name__ == "DataFrame"


def find_array(path: Path, var: str | None, width: int | None, transpose: bool) -> tuple[str, Any]:
    """The name and value of `var`, or else of the only matrix, which has `width` columns if any."""
    if var:
        value = _evaluate(path, var)
        if value is not None and not _has_parts(value):
            return var, value
    everything = dict(leaves(read_variables(path)))
    unread = {name: value for name, value in everything.items() if isinstance(value, Unreadable)}
    arrays = {name: value for name, value in everything.items() if _is_data(value)}
    fitting = [name for name, array in arrays.items() if _fits(array, width, transpose)]
    # If nothing fits, take what the user probably meant, so that the error will be about that.
    unread_data = [name for name, x in unread.items() if x.kind.endswith(("table", "complex"))]
    candidates = prefer_unindexed(fitting) or [*arrays, *unread_data] or list(unread)
    if candidates and not var and (len(candidates) == 1 or candidates[0] in unread):
        return candidates[0], everything[candidates[0]]
    found = [f"{name} ({size_text(array.shape)})" for name, array in arrays.items()]
    found += [f"{name} ({value.kind})" for name, value in unread.items()]
    problem = f"{path} has no array {var!r}" if var else f"cannot tell which array of {path} to use"
    raise MatportError(
        f"{problem}; choose with --var from: {listing(found, 30) or 'none, as it has no arrays'}"
    )


def prefer_unindexed(names: list[str]) -> list[str]:
    """Those that are not inside a cell or a struct array, if there are any; otherwise all."""
    return [name for name in names if not re.search(r"[({]", name)] or names


def _evaluate(path: Path, expression: str) -> Any:
    """The value of an expression such as `s.c{2}`, or None if the file has none."""
    text = "." + expression.replace(" ", "")  # the variable is a field of the file
    steps = STEP.findall(text)
    if "".join(steps) != text:
        return None
    value: Any = read_variables(path, [steps[0].removeprefix(".")])
    for step in steps:
        value = _step(value, step)
    return value


def leaves(value: Any, name: str = "", stop: str = "") -> Iterator[tuple[str, Any]]:
    """All that is in structs and cells, by MATLAB's name. A struct with `stop` stays whole."""
    if not _has_parts(value) or (isinstance(value, dict) and stop in value):
        yield name, value
    elif isinstance(value, dict):
        for field, item in value.items():
            yield from leaves(item, f"{name}.{field}".lstrip("."), stop)
    else:
        brackets = "()" if _is_struct_array(value) else "{}"
        for i, item in enumerate(_grid(value).ravel("F"), 1):
            yield from leaves(plain(item), f"{name}{brackets[0]}{i}{brackets[1]}", stop)


def _has_parts(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.hasobject
    return isinstance(value, dict | list)


def _is_struct_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and bool(value.dtype.names)


def _grid(value: Any) -> np.ndarray:
    """A cell or a struct array, with MATLAB's axes."""
    if isinstance(value, np.ndarray):
        return value
    items = value if isinstance(value, list) else [value]
    return np.fromiter(items, object, len(items))[None]


def _step(value: Any, step: str) -> Any:
    """What `.field`, `(i)` or `{i}` gives, or None."""
    if isinstance(value, Unreadable):
        return value
    if step[0] == ".":
        return value.get(step[1:]) if isinstance(value, dict) or is_table(value) else None
    struct = isinstance(value, dict) or _is_struct_array(value)
    if not _has_parts(value) or struct != (step[0] == "("):
        return None
    grid, index = _grid(value), tuple(int(i) - 1 for i in step[1:-1].split(","))
    if len(index) == 1:  # one index counts down the columns
        grid = grid.ravel("F")
    inside = len(index) == grid.ndim and all(
        0 <= i < n for i, n in zip(index, grid.shape, strict=True)
    )
    return plain(grid[index]) if inside else None


def _is_data(value: Any) -> bool:
    numeric = getattr(getattr(value, "dtype", None), "kind", "O") in "biuf"
    return (numeric or is_table(value)) and np.prod(value.shape, dtype=float) > 1


def _fits(array: Any, width: int | None, transpose: bool) -> bool:
    if is_table(array):  # whose other columns may be left out
        return array.shape[1] >= (width or 1)
    if width is None:
        return min(array.shape) > 1
    return array.shape[0 if transpose else -1] == width
