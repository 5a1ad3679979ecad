"""Turn one argument into a float64 array, a number or a struct's fields, or say what is wrong."""

import math
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from matport.runtime.errors import Failure, MalformedArgument, MatportError
from matport.runtime.memory import require_memory
from matport.runtime.structs import Bools, Floats, Ints, StructLike, fields_of
from matport.runtime.wording import number_text, spelled


def size_text(shape: Sequence[int]) -> str:
    """A shape as MATLAB writes it."""
    return "x".join(map(str, shape)) if len(shape) > 1 else f"1x{math.prod(shape)}"


def subscript(shape: Sequence[int], index: Sequence[int]) -> str:
    """A 0-based position as MATLAB's subscript: nothing for a scalar, one number for a vector."""
    if math.prod(shape) == 1:
        return ""
    if len(shape) == 2 and 1 in shape:
        index = [max(index)]
    return f"({','.join(str(i + 1) for i in index)})"


def refuse(
    bad: Bools, values: Floats, name: str, rule: str, failure: Failure | None = None
) -> None:
    """Raise, naming the first entry of `values` that is `bad`."""
    if bad.any():
        index = np.unravel_index(bad.argmax(), bad.shape)
        entry = name + subscript(bad.shape, list(map(int, index)))
        raise MatportError(f"{entry} is {number_text(values[index])}; {rule}", failure)


def numbers(value: Any, name: str, *, finite: bool = True, convert: bool = True) -> Floats:
    """Any real array that is not empty. The result may be `value` itself, not a copy.

    `name` is what messages call it. With `finite`, NaN and Inf are refused. With `convert`, the
    result is float64; otherwise it keeps its type.
    """
    if hasattr(value, "toarray"):  # a sparse matrix
        require_memory(math.prod(value.shape), f"{name} ({size_text(value.shape)})")
        value = value.toarray()
    try:
        array = np.asarray(value)
        if array.dtype == object and array.size == 1:  # how loadmat wraps a squeezed field
            array = np.asarray(array.item())
        if array.dtype.kind not in "biufO" or value is None:
            raise TypeError("it is complex" if array.dtype.kind == "c" else "it is not numeric")
        require_memory(array.size, f"{name} ({size_text(array.shape)})")
        if convert or array.dtype == object:
            array = array.astype(float, copy=False)
    except MatportError:
        raise
    except (TypeError, ValueError) as error:
        raise MalformedArgument(
            f"{name} must be a rectangular array of real numbers: {error}"
        ) from None
    if not array.size:
        raise MalformedArgument(f"{name} is empty")
    if hasattr(value, "filled") and np.ma.is_masked(value):
        raise MatportError(f"{name} has masked entries; remove those observations")
    finite = finite and array.dtype.kind == "f"
    if finite and not (math.isfinite(array.min()) and math.isfinite(array.max())):
        refuse(~np.isfinite(array), array, name, "every value must be finite", Failure.NOT_FINITE)
    return array


def vector(value: Any, name: str, length: int | None = None, **options: bool) -> Floats:
    """A row or a column as a 1-D array. The options are those of `numbers`."""
    array = numbers(value, name, **options)
    if array.size != max(array.shape, default=1):
        raise MalformedArgument(f"{name} must be a vector, but is {size_text(array.shape)}")
    if length is not None and array.size != length:
        raise MalformedArgument(f"{name} must have length {length}, but has length {array.size}")
    return array.ravel()


def shaped(value: Any, name: str, shape: tuple[int, ...], axes: str, finite: bool = True) -> Floats:
    """An array of this shape, give or take axes of length 1. `axes` names it, as in "d x K"."""
    array = numbers(value, name, finite=finite)
    if array.squeeze().shape != tuple(n for n in shape if n != 1):
        message = f"{name} must be {axes} = {size_text(shape)}, but is {size_text(array.shape)}"
        if sorted(array.shape) == sorted(shape):
            message += "; it looks transposed"
        raise MalformedArgument(message)
    return array.reshape(shape)


def points(value: Any, name: str) -> Floats:
    """A d x N matrix in float64, with contiguous rows. A 1-D array is 1 x N."""
    X = np.atleast_2d(numbers(value, name, convert=False))
    if X.ndim > 2:
        raise MalformedArgument(f"{name} must be d x N, but is {size_text(X.shape)}")
    return np.ascontiguousarray(X, dtype=float)


def scalar(value: Any, name: str, *, finite: bool = True) -> float:
    """One real number."""
    array = numbers(value, name, finite=finite)
    if array.size != 1:
        raise MalformedArgument(f"{name} must be one number, but is {size_text(array.shape)}")
    return array.item()


def non_negative(value: Any, name: str) -> float:
    """One number that is 0 or more, such as a tolerance."""
    number = scalar(value, name)
    if number < 0:
        raise MatportError(f"{name} cannot be negative, but is {number:g}")
    return number


def whole(value: Any, name: str, least: int = 1) -> int:
    """One whole number, which MATLAB stores as a double."""
    number = scalar(value, name)
    if number < least or number % 1:
        raise MatportError(f"{name} must be a whole number of at least {least}, not {number:g}")
    return int(number)


def cluster_count(value: Any, name: str, N: int) -> int:
    """A number of clusters for N points."""
    k = whole(value, name)
    if k > N:
        raise MatportError(
            f"{name} = {k} is more than the {N} points; use a smaller {name}",
            Failure.TOO_FEW_POINTS,
        )
    return k


def cluster_numbers(value: Any, name: str, N: int) -> Ints:
    """A fresh array of N 1-based labels."""
    labels = vector(value, name, N, convert=False)
    refuse(labels < 1, labels, name, "cluster numbers are 1-based, so add 1 to 0-based labels")
    if labels.dtype.kind == "f":
        invalid = (labels != labels.round()) | (labels > 2**31)
        refuse(invalid, labels, name, "it is no cluster number")
    return labels.astype(np.int64)


def random_seed(value: Any, name: str = "seed") -> int | None:
    """A seed that MATLAB's `rng` accepts, or None."""
    if value is None:
        return None
    seed = whole(value, name, least=0)
    if seed >= 2**32:
        raise MatportError(f"{name} must be below 2**32, as in MATLAB, not {seed}")
    return seed


def chosen_seed(seed: int | None) -> int:
    """The user's seed or a fresh one, so that every fit can be repeated."""
    given = random_seed(seed, spelled("seed"))
    return int.from_bytes(os.urandom(3), "big") if given is None else given


def struct(value: StructLike, name: str, *required: str) -> dict[str, Any]:
    """The fields of a struct that must have the required ones."""
    found = fields_of(value)
    if found is None:
        raise MalformedArgument(
            f"{name} must be a struct or dict with the fields {', '.join(required)}"
        )
    for field in required:
        if field not in found:
            raise MalformedArgument(
                f"{name} has no field '{field}' (it needs {', '.join(required)})"
            )
    return found


def choice(value: Any, name: str, *options: str, failure: Failure | None = None) -> str:
    """One of some words, in any letter case."""
    text = "".join(map(str, np.ravel(value)))
    for option in options:
        if text.lower() == option.lower():
            return option
    raise MatportError(f"{name} must be one of {', '.join(options)}, not {text!r}", failure)
