"""Users' data as a table with a row per observation, and its columns matched by name."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from matport.files.columns import ColumnNames, Table
from matport.runtime import arguments as arg
from matport.runtime.errors import MatportError
from matport.runtime.structs import Ints

__all__ = ["Table", "new_table", "stored_labels", "table"]


def table(
    data: Any, name: str, columns: Sequence[str] | None = None, *, holes: bool = False
) -> Table:
    """An array, list, DataFrame or Table. An H x W x 3 image is flattened as MATLAB would.

    If the data have names, `columns` are taken by name. `holes` lets NaN and masked entries pass.
    `name` is what messages call the data.
    """
    names, image_shape = _names(data), None
    chosen = _positions(names, columns, name) if names and columns else None
    if isinstance(data, Table):
        image_shape = data.image_shape
        data = data.values[:, chosen] if chosen else data.values
    elif hasattr(data, "columns") and hasattr(data, "dtypes"):
        data = _numeric_frame(data[[names[i] for i in chosen]] if names and chosen else data, name)
    if holes and np.ma.isMaskedArray(data):
        data = np.ma.filled(data.astype(float), np.nan)

    values = arg.numbers(data, name, finite=not holes)
    if holes:
        arg.refuse(np.isinf(values), values, name, "mark a missing direction with NaN or zeros")
    if values.ndim == 3 and values.shape[2] == 3:
        image_shape = values.shape[:2]
        values = values.reshape(-1, 3, order="F")
    elif values.ndim > 2:
        size = arg.size_text(values.shape)
        raise MatportError(f"{name} must have one row per observation, but is {size}")
    elif values.ndim < 2:
        values = values.reshape(-1, 1)
    return Table(values, list(columns) if columns else names, image_shape)


def new_table(new: Any, d: int, columns: Sequence[str] | None, *, holes: bool = False) -> Table:
    """The argument of `predict`: rows of d values, or one such row."""
    if columns and _is_named_row(new, columns):
        new = new.to_frame().T.infer_objects()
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


def _is_named_row(value: Any, columns: Sequence[str]) -> bool:
    """Whether this is a pandas Series whose index has all the fitted columns."""
    if not (hasattr(value, "to_frame") and hasattr(value, "index")):
        return False
    by_name = ColumnNames([label for label in value.index if isinstance(label, str)])
    return all(map(by_name.positions, columns))


def _numeric_frame(frame: Any, name: str) -> Any:
    for column, dtype in zip(frame.columns, frame.dtypes, strict=True):
        if getattr(dtype, "kind", "f") not in "biuf":
            raise MatportError(f"column {column!r} of {name} is not numeric; leave it out")
    if hasattr(frame, "iloc"):  # pandas' NA has no float of its own
        return frame.to_numpy(float, na_value=np.nan)
    return frame


def _positions(names: list[str], columns: Sequence[str], name: str) -> list[int] | None:
    """Where the fitted columns are among `names`, or None if they are already in place."""
    if names == list(columns):
        return None
    by_name = ColumnNames(names)
    chosen: list[int] = []
    for column in columns:
        found = by_name.positions(column)
        if len(found) > 1:
            raise MatportError(f"{name} has more than one column {column!r}")
        # Fitted columns such as x and X must not both be answered by one of them.
        if not found or (names[found[0]] != column and names[found[0]] in columns):
            raise MatportError(f"{name} lacks the fitted column {column!r}")
        chosen += found
    return chosen
