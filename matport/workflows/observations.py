"""Users' data as a table with a row per observation, and its columns matched by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from matport.runtime import arguments as arg
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats, Ints


@dataclass(frozen=True)
class Table:
    """N x d values, with their columns' names if known. An image also keeps its H and W."""

    values: Floats
    columns: list[str] | None = None
    image_shape: tuple[int, ...] | None = None


def table(
    data: Any, name: str, columns: Sequence[str] | None = None, *, holes: bool = False
) -> Table:
    """An array, list, DataFrame or Table. An H x W x 3 image is flattened as MATLAB would.

    If the data have names, `columns` are taken by name. `holes` lets NaN and masked entries pass.
    """
    names, shape = _names(data), None
    if isinstance(data, Table):
        data, shape = data.values, data.image_shape
        if columns and names:
            data = data[:, _positions(names, columns, name)]
    elif hasattr(data, "columns") and hasattr(data, "dtypes"):
        if columns and names:
            _positions(names, columns, name)
            data = data if names == list(columns) else data[list(columns)]
        for column, dtype in zip(data.columns, data.dtypes, strict=True):
            if getattr(dtype, "kind", "f") not in "biuf":
                raise MatportError(f"column {column!r} of {name} is not numeric; leave it out")
        if hasattr(data, "iloc"):  # pandas' NA has no float of its own
            data = data.to_numpy(float, na_value=np.nan)
    if holes and np.ma.isMaskedArray(data):
        data = np.ma.filled(data.astype(float), np.nan)
    values = arg.numbers(data, name, finite=not holes)
    if holes:
        arg.refuse(np.isinf(values), values, name, "mark a missing direction with NaN or zeros")
    if values.ndim == 3 and values.shape[2] == 3:
        values, shape = values.reshape(-1, 3, order="F"), values.shape[:2]
    if values.ndim > 2:
        size = arg.size_text(values.shape)
        raise MatportError(f"{name} must have one row per observation, but is {size}")
    values = values if values.ndim == 2 else values.reshape(-1, 1)
    return Table(values, list(columns) if columns else names, shape)


def new_table(new: Any, d: int, columns: Sequence[str] | None, *, holes: bool = False) -> Table:
    """The argument of `predict`: rows of d values, or one such row."""
    if columns and hasattr(new, "to_frame") and set(columns) <= set(new.index):  # one named row
        new = new[list(columns)].astype(float)
    found = table(new, "new", columns, holes=holes)
    if np.ndim(new) == 1 and len(found.values) == d:
        found = Table(found.values.T)
    if found.values.shape[1] != d:
        raise MatportError(
            f"the fitted data have {d} columns, so the new must have {d} columns, not "
            f"{found.values.shape[1]}"
        )
    return found


def stored_labels(value: Any, name: str, K: int) -> Ints:
    """The labels in a saved fit of K clusters, as a matrix of whole numbers."""
    labels = np.atleast_2d(arg.numbers(value, name))
    arg.refuse(~np.isin(labels, range(K + 1)), labels, name, "it is no cluster number")
    return labels.astype(np.int64)


def _names(data: Any) -> list[str] | None:
    """The column names, if there are real ones."""
    names = getattr(data, "columns", None)
    names = [] if names is None else list(names)
    return names if names and all(isinstance(name, str) for name in names) else None


def _positions(names: list[str], columns: Sequence[str], name: str) -> list[int]:
    if names == list(columns):
        return list(range(len(names)))
    for column in columns:
        if names.count(column) != 1:
            problem = "has more than one" if column in names else "lacks the fitted"
            raise MatportError(f"{name} {problem} column {column!r}")
    return [names.index(column) for column in columns]
