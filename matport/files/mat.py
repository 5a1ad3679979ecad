"""Read and write .mat files so that sizes and classes survive the trip."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from matport.files.atomic import PathLike, replacing
from matport.files.loaders import read_variables
from matport.files.values import Struct, Unreadable, is_sparse, plain
from matport.runtime.errors import MatportError

VARIABLE_LIMIT = 2**31
"""The bytes that MATLAB reads in one variable of a v7 file, with all its fields and cells."""
HEADER_BYTES = 128
"""At least the size of the description that stands before each array, cell and struct."""


def load_mat(path: PathLike, variables: Sequence[str] | None = None) -> Struct:
    """Read a .mat file. It is safe to call from several threads at once.

    Args:
        path: The file.
        variables: The names to read, if not all. A name that the file lacks is left out.

    Returns:
        A dict of the variables, whose entries are also attributes.

    Structs become dicts with attribute access, 1 x n cells lists, text str, a table a DataFrame and
    a 1 x 1 double a float. Other arrays keep MATLAB's axes and class. Tables, strings and version
    7.3 need the `hdf5` extra. A value that cannot be read raises MatportError if it is named in
    `variables` or is all that the file has, and otherwise when it is used.
    """
    loaded = read_variables(path, variables)
    unread = [value for value in loaded.values() if isinstance(value, Unreadable)]
    if unread and (variables is not None or len(unread) == len(loaded)):
        raise MatportError(unread[0].reason)
    return loaded


def save_mat(path: PathLike, variables: Mapping[str, Any] | None = None, /, **more: Any) -> None:
    """Write a .mat file for MATLAB and Octave.

    Args:
        path: The file.
        variables: A dict from each name to its value.
        **more: Further variables, as keywords.

    Results get the original's fields and orientation. Integers become doubles, other 1-D arrays
    rows and masked numbers NaN. An existing file is replaced only when the new one is complete.
    """
    from scipy.io import savemat

    if not isinstance(variables, Mapping | None):
        raise MatportError("save_mat needs named variables: save_mat(path, {'name': value})")
    values = plain({**(variables or {}), **more})
    for name, value in values.items():
        if _bytes(value) >= VARIABLE_LIMIT:
            raise MatportError(f"cannot save {name}: a variable in a v7 file must be below 2 GB")
    encoded = _encode(values, "")
    with replacing(path) as file:
        savemat(file, encoded, long_field_names=True)


def _bytes(value: Any) -> int:
    """The room that a value takes in the file, with each array's header."""
    if is_sparse(value):
        indices = 4 * (value.nnz + value.shape[-1])  # each value's row, and each column's start
        return HEADER_BYTES + indices + max(8, value.dtype.itemsize) * value.nnz
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return HEADER_BYTES + sum(map(_bytes, parts))
    array = np.asarray(value)
    if array.dtype.names:
        return sum(_bytes(array[name]) for name in array.dtype.names)
    if array.dtype == object and isinstance(value, np.ndarray):
        return HEADER_BYTES + sum(_bytes(plain(item)) for item in array.flat)
    # Integers are saved as doubles, and text with two bytes for each character.
    each = {"i": 8, "u": 8, "U": array.itemsize // 2}.get(array.dtype.kind, array.itemsize)
    return HEADER_BYTES + each * array.size


def _encode(value: Any, path: str) -> Any:
    if isinstance(value, str):
        return value
    if is_sparse(value):
        return value.astype(float) if value.dtype.kind in "iu" else value
    if isinstance(value, dict):
        for name in value:
            if not re.fullmatch(r"[A-Za-z]\w{0,62}", str(name), re.ASCII):
                raise MatportError(f"cannot save {name!r}: it is not a valid MATLAB name")
        return {name: _encode(item, f"{path}.{name}".lstrip(".")) for name, item in value.items()}
    if isinstance(value, list):
        value = np.fromiter(value, object, len(value))
    if isinstance(value, np.ndarray) and value.dtype == object:
        return np.frompyfunc(lambda item: _encode(item, path), 1, 1)(np.atleast_2d(value))
    array = np.asarray(value)
    if array.dtype.names:  # a struct array
        encoded = np.empty(array.shape, [(name, object) for name in array.dtype.names])
        for index in np.ndindex(array.shape):
            encoded[index] = tuple(_encode(plain(array[index]), path).values())
        return encoded
    if array.dtype.kind not in "biufcUS":
        raise MatportError(f"cannot save {path}: MATLAB has no form for {type(value).__name__}")
    # MATLAB would do integer arithmetic with an integer class.
    return array.astype(float) if array.dtype.kind in "iu" else array
