"""Find the observations, or a starting model, in a file of any supported kind."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from matport.files.mat import load_mat
from matport.files.tables import Table, pick_columns, read_table
from matport.runtime.arguments import numbers, size_text
from matport.runtime.errors import MatportError


def read_data(
    path: Path,
    *,
    var: str | None = None,
    columns: Sequence[str] | None = None,
    transpose: bool = False,
    width: int | None = None,
    **layout: Any,
) -> Table:
    """A table with a row per observation, or an image. `columns` count after any transposing.

    `width` helps to choose among a .mat file's variables; `layout` goes to `read_table`.
    """
    kind, notes = path.suffix.lower(), []
    if var and kind != ".mat":
        raise MatportError(f"--var is for .mat files; choose from {path} with --columns")
    if kind == ".mat":
        name, value = _variable(path, var, width, transpose)
        values = numbers(value, f"{path}: {name}")
        notes += [f"read {name} ({size_text(values.shape)})"] * (var is None)
    elif kind == ".npy":
        values = numbers(_load_npy(path), str(path))
    elif not transpose:
        return read_table(path, columns, **layout)
    else:
        values, _, notes = read_table(path, None, **layout)

    values = values.reshape(-1, 1) if values.ndim < 2 else values
    if values.ndim > 2 and (transpose or columns):
        raise MatportError(
            f"--transpose and --columns need a matrix, not {size_text(values.shape)}"
        )
    values = values.T if transpose else values
    if columns:
        values = values[:, pick_columns(columns, None, values.shape[1])]
    return Table(values, None, notes)


def read_model(path: Path) -> tuple[str, Any]:
    """The name and value of the mixture in a .mat file."""
    loaded = load_mat(path)
    models = {
        name: value
        for name, value in _leaves(loaded, "", stop="means")
        if isinstance(value, dict) and "means" in value
    }
    for name in ("model_in", "model_out", *(models if len(models) == 1 else ())):
        if name in models:
            return name or "the variables", models[name]
    found = f"it has {', '.join(models)}" if models else "it has none"
    raise MatportError(f"{path} must hold one model with weights, means, covs and df; {found}")


def _load_npy(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        raise MatportError(f"{path} is not a complete .npy file of numbers ({error})") from None


def _leaves(value: Any, name: str, stop: str = "") -> Iterator[tuple[str, Any]]:
    """Everything in nested structs by its dotted name. A struct with the field `stop` is a leaf."""
    if isinstance(value, dict) and stop not in value:
        for field, item in value.items():
            yield from _leaves(item, f"{name}.{field}".lstrip("."), stop)
    else:
        yield name, value


def _variable(path: Path, var: str | None, width: int | None, transpose: bool) -> tuple[str, Any]:
    if var:
        named = dict(_leaves(load_mat(path, [var.partition(".")[0]]), ""))
        if var in named:
            return var, named[var]
    arrays = {
        name: value
        for name, value in _leaves(load_mat(path), "")
        if isinstance(value, np.ndarray) and value.size > 1 and value.dtype.kind in "biuf"
    }
    likely = [
        name
        for name, array in arrays.items()
        if (array.shape[0 if transpose else -1] == width if width else min(array.shape) > 1)
    ] or list(arrays)
    if len(likely) == 1 and not var:
        return likely[0], arrays[likely[0]]
    listing = ", ".join(f"{name} ({size_text(array.shape)})" for name, array in arrays.items())
    problem = f"{path} has no array {var!r}" if var else f"cannot tell which array of {path} to use"
    raise MatportError(
        f"{problem}; choose with --var from: {listing or 'none, as it has no arrays'}"
    )
