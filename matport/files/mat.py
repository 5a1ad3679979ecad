"""Read and write .mat files so that sizes and classes survive the trip."""

import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from matport.files.atomic import PathLike, replacing
from matport.files.values import Struct, plain
from matport.runtime.errors import MatportError

OCTAVE_ADVICE = "in Octave, write it with save -v7"


def load_mat(path: PathLike, variables: Sequence[str] | None = None) -> Struct:
    """The variables of a .mat file: all of them, or those of `variables` that it has.

    Structs become dicts with attribute access, 1 x n cells lists, text str and a 1 x 1 double a
    float. Other arrays keep MATLAB's axes and class. Version 7.3 needs the `hdf5` extra.
    """
    try:
        loaded = _read(path, variables)
    except (MatportError, MemoryError):
        raise
    except np.exceptions.ComplexWarning:
        raise MatportError(
            f"{path} holds complex numbers, which no port takes; name the variables to read (--var)"
        ) from None
    except Exception as error:  # scipy reports a damaged file with many types of exception
        if isinstance(error, OSError) and error.strerror:
            raise MatportError(f"cannot read {path}: {error.strerror}") from None
        raise MatportError(
            f"{path} is truncated, damaged or not a MAT-file ({error}); {OCTAVE_ADVICE}"
        ) from None
    return Struct({name: plain(item) for name, item in loaded.items() if name[:2] != "__"})


def _read(path: PathLike, variables: Sequence[str] | None) -> dict[str, Any]:
    from scipy.io import loadmat

    with open(path, "rb") as file, warnings.catch_warnings():
        start = file.read(1)
        if start in (b"", b"#"):
            what = f"in Octave's text format; {OCTAVE_ADVICE}" if start else "empty"
            raise MatportError(f"{path} is {what}")
        # mat_dtype restores the doubles that MATLAB stored as bytes, but drops imaginary parts.
        warnings.simplefilter("error", np.exceptions.ComplexWarning)
        warnings.filterwarnings("error", "Unreadable variable")
        try:
            return loadmat(file, mat_dtype=True, variable_names=variables)
        except NotImplementedError:  # version 7.3, which is HDF5
            pass
    try:
        import hdf5storage
    except ImportError:
        raise MatportError(
            f"{path} is a v7.3 file: save it with -v7, or add the hdf5 extra with "
            'pip install ".[hdf5]" in a checkout of matport'
        ) from None
    return hdf5storage.loadmat(str(path), appendmat=False, variable_names=variables)


def save_mat(path: PathLike, variables: Mapping[str, Any] | None = None, /, **more: Any) -> None:
    """Write variables, given as a dict or as keywords, to a .mat file for MATLAB and Octave.

    Results get the original's fields and orientation. Integers become doubles and other 1-D arrays
    become rows. An existing file is replaced only when the new one is complete.
    """
    from scipy.io import savemat

    if not isinstance(variables, Mapping | None):
        raise MatportError("save_mat needs named variables: save_mat(path, {'name': value})")
    encoded = _encode(plain({**(variables or {}), **more}), "")
    with replacing(path) as file:
        savemat(file, encoded, long_field_names=True)


def _encode(value: Any, path: str) -> Any:
    if isinstance(value, str):
        return value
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
    if array.dtype.kind not in "biufcUSV":
        raise MatportError(f"cannot save {path}: MATLAB has no form for {type(value).__name__}")
    # MATLAB would do integer arithmetic with an integer class.
    array = array.astype(float) if array.dtype.kind in "iu" else array
    if array.nbytes >= 2**31:
        raise MatportError(f"cannot save {path}: a variable in a v7 file must be below 2 GB")
    return array
