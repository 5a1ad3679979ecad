"""Find the observations, or a starting model, in a file of any supported kind."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from matport.files.columns import Table, pick_columns
from matport.files.images import is_image
from matport.files.mat import load_mat
from matport.files.text.table import read_table
from matport.files.variables import find_array, is_table, leaves, prefer_unindexed
from matport.runtime.arguments import numbers, refuse, size_text
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats


def read_data(
    path: Path,
    *,
    var: str | None = None,
    columns: Sequence[str] | None = None,
    fitted: Sequence[str] | None = None,
    transpose: bool = False,
    width: int | None = None,
    holes: bool = False,
    **layout: Any,
) -> Table:
    """A table with a row per observation, or an image. `columns` count after any transposing.

    `fitted` are the names to take if the file has names and `columns` says nothing. `width` helps
    to choose among a .mat file's variables, `holes` lets NaN pass, and `layout` is `read_table`'s.
    """
    kind = path.suffix.lower()
    if var and kind != ".mat":
        raise MatportError(f"--var is for .mat files; choose from {path} with --columns")
    if is_image(path):
        raise MatportError(f"{path} is an image; give a .mat file, a .npy file or a text table")
    if kind == ".mat":
        name, values = find_array(path, var, width, transpose)
        where, notes = f"{path}: {name}", [f"variable {name}"]
    elif kind == ".npy":
        values, where, notes = _load_npy(path), str(path), []
    elif transpose:
        text = read_table(path, holes=holes, **layout)
        values, where, notes = text.values, str(path), text.notes
    else:
        return read_table(path, columns, fitted=fitted, holes=holes, **layout)

    if is_table(values) and not transpose:
        return Table(*_table_columns(values, where, columns, fitted, holes), notes=notes)
    if is_table(values):
        values, _ = _table_columns(values, where, None, None, holes)
    values = numbers(values, where, finite=False)
    values = values.reshape(-1, 1) if values.ndim < 2 else values
    if values.ndim > 2 and (transpose or columns):
        raise MatportError(
            f"--transpose and --columns need a matrix, not {size_text(values.shape)}"
        )
    turned = values.T if transpose else values
    picked = pick_columns(columns, None, None, turned.shape[1])
    _require_finite(values, where, holes, picked, axis=0 if transpose else 1)
    if transpose:
        notes.append("transposed")
    return Table(turned[:, picked] if picked else turned, notes=notes)


def read_model(path: Path) -> tuple[str, Any]:
    """The name and value of the mixture in a .mat file."""
    models = {
        name: value
        for name, value in leaves(load_mat(path), stop="means")
        if isinstance(value, dict)
    }
    for name in "model_in", "model_out":
        if name in models:
            return name, models[name]
    candidates = prefer_unindexed(list(models))
    if len(candidates) == 1:
        return candidates[0] or "the variables", models[candidates[0]]
    found = f"it has {', '.join(models)}" if models else "it has none"
    raise MatportError(f"{path} must hold one model with weights, means, covs and df; {found}")


def _load_npy(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        raise MatportError(f"{path} is not a complete .npy file of numbers ({error})") from None


def _table_columns(
    frame: Any, where: str, columns: Sequence[str] | None, fitted: Sequence[str] | None, holes: bool
) -> tuple[Floats, list[str]]:
    """The chosen columns of a MATLAB table, and their names."""
    names = list(map(str, frame.columns))
    picked = pick_columns(columns, fitted, names, len(names)) or list(range(len(names)))
    for i in picked:
        column = frame.iloc[:, i]
        if column.dtype.kind not in "biuf":
            raise MatportError(f"{where}.{names[i]} is not numeric; leave it out with --columns")
        _require_finite(column.to_numpy(float), f"{where}.{names[i]}", holes)
    values = numbers(frame.iloc[:, picked].to_numpy(float), where, finite=False)
    return values, [names[i] for i in picked]


def _require_finite(
    values: Floats, where: str, holes: bool, picked: list[int] | None = None, axis: int = 0
) -> None:
    """Name the first bad value among those `picked` along `axis`, by its place in the file."""
    bad = np.isinf(values) if holes else ~np.isfinite(values)
    if picked:
        bad &= np.expand_dims(np.isin(np.arange(values.shape[axis]), picked), 1 - axis)
    refuse(bad, values, where, "every value must be finite")
