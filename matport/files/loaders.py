"""Load a .mat file with scipy or mat-io, from any thread, and leave their settings as they were."""

import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from threading import Lock
from typing import Any, BinaryIO

import numpy as np

from matport.files import objects
from matport.files.atomic import PathLike
from matport.files.values import Struct, plain
from matport.runtime.errors import MatportError

OCTAVE_ADVICE = "in Octave, write it with save -v7"
LOADERS = r"scipy\.io\.matlab|matio|matport\.files\.loaders"
"""The modules in whose name scipy and mat-io give their warnings."""
Variables = dict[str, Any]

_matio_import = Lock()


def read_variables(path: PathLike, variables: Sequence[str] | None = None) -> Struct:
    """A file's variables in plain form, with an Unreadable for each value that has none."""
    names = [variables] if isinstance(variables, str) else variables and list(variables)
    try:
        with open(path, "rb") as file, _quiet_loaders():
            return plain(_read(path, file, names))
    except (MatportError, MemoryError):
        raise
    except Exception as error:  # the loaders report a damaged file with many types of exception
        if isinstance(error, OSError) and error.strerror:
            raise MatportError(f"cannot read {path}: {error.strerror}") from None
        raise MatportError(
            f"{path} is truncated, damaged or not a MAT-file ({error}); {OCTAVE_ADVICE}"
        ) from None


@contextmanager
def _quiet_loaders() -> Iterator[None]:
    """Hide the loaders' warnings about objects and complex numbers, which are named when used.

    `catch_warnings` swaps the filters of all threads, unless Python keeps them for each context. So
    this adds one filter that matches only the loaders, and takes that same one out again.
    """
    if getattr(sys.flags, "context_aware_warnings", False):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module=LOADERS)
            yield
        return
    filters: Any = warnings.filters
    ignore = ("ignore", None, Warning, re.compile(LOADERS), 0)
    filters.insert(0, ignore)
    try:
        yield
    finally:
        with suppress(ValueError):  # another thread may have reset the filters
            filters.remove(ignore)


def _read(path: PathLike, file: BinaryIO, names: Sequence[str] | None) -> Variables:
    first_byte = file.read(1)
    if first_byte == b"":
        raise MatportError(f"{path} is empty")
    if first_byte == b"#":
        raise MatportError(f"{path} is in Octave's text format; {OCTAVE_ADVICE}")
    try:
        loaded, as_stored = _with_scipy(file, names)
    except NotImplementedError:  # version 7.3, which is HDF5
        if not find_spec("matio"):
            raise MatportError(
                f"{path} is a v7.3 file: save it with -v7, or {objects.EXTRA}"
            ) from None
        loaded, as_stored = _with_matio(path, names), {}

    found, for_matio = {}, []
    for name, value in loaded.items():
        if isinstance(value, str):  # both loaders put their complaint in a damaged variable's place
            raise ValueError(f"{name}: {value}")
        classes: list[str] = []
        found[name] = objects.without_objects(
            value, as_stored.get(name), f"{path}: {name}", classes
        )
        if any(kind in objects.CONVERSIONS for kind in classes):
            for_matio.append(name)
    if for_matio and find_spec("matio"):
        found |= _tables_and_strings(path, for_matio)
    return found


def _with_scipy(file: BinaryIO, names: Sequence[str] | None) -> tuple[Variables, Variables]:
    """The variables in MATLAB's classes, and as they are stored.

    MATLAB stores whole doubles as small integers. `mat_dtype` restores their class, but it also
    drops imaginary parts. So a variable with anything but doubles is read both ways.
    """
    from scipy.io import loadmat

    stored = loadmat(file, variable_names=names)
    if names and not set(names) <= set(stored):
        stored |= loadmat(file, variable_names=["None"])
    if objects.is_opaque(stored.get("None")):  # before 1.18, scipy gives every object this name
        del stored["None"]
        stored |= _objects_by_name(file)
    stored = _wanted(stored, names)
    again = [name for name, value in stored.items() if not _only_doubles_and_text(value)]
    typed = loadmat(file, mat_dtype=True, variable_names=again) if again else {}
    return stored | _wanted(typed, again), stored


def _objects_by_name(file: BinaryIO) -> Variables:
    from scipy.io import loadmat
    from scipy.io.matlab._mio5 import varmats_from_mat  # which is public only from 1.15

    found = [loadmat(part)["None"] for name, part in varmats_from_mat(file) if name == "None"]
    return {value.flat[0]["s0"].decode(): value for value in found}


def _only_doubles_and_text(value: Any) -> bool:
    if not isinstance(value, np.ndarray):
        return False
    if value.dtype.names:
        return all(_only_doubles_and_text(value[name]) for name in value.dtype.names)
    if value.dtype == object:
        return all(map(_only_doubles_and_text, value.flat))
    return value.dtype == np.float64 or value.dtype.kind == "U"


def _with_matio(path: PathLike, names: Sequence[str] | None) -> Variables:
    matio = _import_matio()
    with suppress(ValueError):  # one variable may be at fault, so then each is tried alone
        return _wanted(matio.load_from_mat(path, variable_names=names and list(names)), names)
    loaded = {}
    for name, (_, kind) in _wanted(matio.whosmat(path), names).items():
        try:
            loaded[name] = matio.load_from_mat(path, variable_names=[name])[name]
        except ValueError:
            loaded[name] = objects.unreadable(str(kind), f"{path}: {name}")
    return loaded


def _import_matio() -> Any:
    """Importing mat-io switches on an option of pandas, which belongs to the user."""
    import pandas

    option = "future.infer_string"
    with _matio_import, pandas.option_context(option, pandas.get_option(option)):
        import matio
    return matio


def _tables_and_strings(path: PathLike, names: list[str]) -> Variables:
    """Those of the variables whose objects mat-io can read."""
    found = {}
    with suppress(Exception):  # damaged objects stay unread, and the rest is still good
        for name, value in _with_matio(path, names).items():
            still_a_handle = type(value) is np.ndarray and value.dtype == np.uint32
            if not still_a_handle:
                found[name] = objects.without_objects(value, None, f"{path}: {name}", [])
    return found


def _wanted(loaded: Variables, names: Sequence[str] | None) -> Variables:
    """Without the loader's own entries, such as `__header__`, and any that were not asked for."""
    asked = set(loaded if names is None else names)
    return {name: x for name, x in loaded.items() if name in asked and not name.startswith("__")}
