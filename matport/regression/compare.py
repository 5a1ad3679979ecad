"""Compare a result with MATLAB's, field by field and entry by entry."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from matport.files.values import Cell, Struct, plain
from matport.regression.tolerances import RTOL, SCALE_SHARE, rule_for
from matport.runtime.arguments import non_negative, size_text, subscript
from matport.runtime.structs import Floats


@dataclass(frozen=True)
class Field:
    """How one field compares, told by its worst entry."""

    path: str
    """MATLAB's name for the field, such as `allIC_BD.ICL`."""
    index: str = ""
    """The worst entry's 1-based subscript, such as `(4)`."""
    actual: float = 0.0
    expected: float = 0.0
    error: float = 0.0
    tolerance: float = 0.0
    count: int = 0
    """How many entries are out of tolerance."""
    relative: float = 0.0
    """The worst error as a fraction of its entry's size; for labels, the fraction that differ."""
    problem: str = ""
    """A difference in size, kind or presence."""

    @property
    def differs(self) -> bool:
        return bool(self.count or self.problem)

    def __str__(self) -> str:
        lines = [f"{self.path}: {self.problem}"] if self.problem else []
        if self.count:
            lines.append(
                f"{self.path}{self.index}: port {self.actual:.16g}, original {self.expected:.16g}, "
                f"error {self.error:.2g}, tolerance {self.tolerance:.2g}"
                + (f" (the worst of {self.count:,} entries)" if self.count > 1 else "")
            )
        return "; ".join(lines)


def check_rtol(rtol: float | None) -> float:
    """The user's tolerance, or the table's."""
    return RTOL if rtol is None else non_negative(rtol, "rtol")


def compare(actual: Any, expected: Any, name: str = "", rtol: float = RTOL) -> list[Field]:
    """Every field of either value, whether or not it differs."""
    with np.errstate(all="ignore"):
        return list(_walk(plain(actual), plain(expected), name, {}, rtol))


def assert_matches(
    actual: Any, expected: Any, *, rtol: float | None = None, name: str = "result"
) -> None:
    """Raise AssertionError, listing every differing field, unless a result equals MATLAB's.

    Args:
        actual: a port's result.
        expected: MATLAB's, from `load_mat` or `scipy.io.loadmat`.
        rtol: the relative tolerance, by default 1e-9. Labels and counts stay exact.
        name: the word that starts each field's path in the message.
    """
    __tracebackhide__ = True
    fields = compare(actual, expected, name, check_rtol(rtol))
    if different := [str(field) for field in fields if field.differs]:
        raise AssertionError("\n  ".join([f"{name} differs from the original:", *different]))


def without_extras(
    expected: Any, actual: Any, extras: list[str] | None = None, path: str = ""
) -> Any:
    """`expected` without the fields that `actual` lacks, whose paths are added to any `extras`."""
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        pairs = enumerate(zip(expected, actual, strict=True), 1)
        return Cell(without_extras(*pair, extras, f"{path}{{{i}}}") for i, pair in pairs)
    if not (isinstance(expected, dict) and isinstance(actual, dict)):
        return expected
    kept = Struct()
    for name, value in expected.items():
        inner = f"{path}.{name}" if path else name
        if name in actual:
            kept[name] = without_extras(value, actual[name], extras, inner)
        elif extras is not None:
            extras.append(inner)
    return kept


def _kind(value: Any) -> str:
    for kind, name in (dict, "a struct"), (list, "a cell"), (str, "text"):
        if isinstance(value, kind):
            return name
    return "numeric" if np.asarray(value).dtype.kind in "biuf" else "not real numbers"


def _walk(
    actual: Any, expected: Any, path: str, struct: Mapping[str, Any], rtol: float
) -> Iterator[Field]:
    """Compare two values. `struct` holds `expected`, and may give its tolerance a scale."""
    kinds = _kind(actual), _kind(expected)
    if kinds == ("a cell", "a struct") and len(actual) == 1:  # loadmat squeezed the cell away
        yield from _walk(actual[0], expected, path + "{1}", {}, rtol)
    elif kinds[0] != kinds[1]:
        yield Field(path, problem=f"{kinds[0]} in the port, {kinds[1]} in the original")
    elif isinstance(expected, dict):
        for name in {**expected, **actual}:
            inner = f"{path}.{name}" if path else name
            if name in actual and name in expected:
                yield from _walk(actual[name], expected[name], inner, expected, rtol)
            else:
                lacking = "original" if name in actual else "port"
                yield Field(inner, problem=f"missing from the {lacking}'s result")
    elif isinstance(expected, list):
        if len(actual) != len(expected):
            yield Field(
                path, problem=f"{len(actual)} cells in the port, {len(expected)} in the original"
            )
        for i, pair in enumerate(zip(actual, expected, strict=False), 1):
            yield from _walk(*pair, f"{path}{{{i}}}", {}, rtol)
    elif kinds[0] != "numeric":
        if str(actual) == str(expected):
            yield Field(path)
        else:
            yield Field(path, problem=f"{actual!r} in the port, {expected!r} in the original")
    else:
        yield _arrays(np.asarray(actual), np.asarray(expected, float), path, struct, rtol)


def _same_size(actual: np.ndarray, expected: np.ndarray) -> bool:
    """MATLAB drops trailing axes of length 1, and a squeezed array has no orientation."""
    if min(actual.ndim, expected.ndim) < 2:
        return actual.squeeze().shape == expected.squeeze().shape
    longest = max(actual.ndim, expected.ndim)
    ours, theirs = (array.shape + (1,) * (longest - array.ndim) for array in (actual, expected))
    return ours == theirs


def _arrays(
    actual: np.ndarray, expected: Floats, path: str, struct: Mapping[str, Any], rtol: float
) -> Field:
    if _same_size(actual, expected):
        return _entries(actual.reshape(expected.shape), expected, path, struct, rtol)
    problem = f"{size_text(actual.shape)} in the port, {size_text(expected.shape)} in the original"
    if not path.endswith("llh"):
        return Field(path, problem=problem, relative=1.0)
    # Runs of different lengths are still comparable as far as both go.
    both = min(actual.size, expected.size)
    start = _entries(actual.ravel()[:both], expected.ravel()[:both], path, struct, rtol)
    return replace(start, problem=problem, relative=start.relative if start.count else 1.0)


def _entries(
    actual: np.ndarray, expected: Floats, path: str, struct: Mapping[str, Any], rtol: float
) -> Field:
    if not expected.size:
        return Field(path)
    size, error, exact = entry_errors(actual, expected, path, struct)
    relative = np.where(error > 0, error / size, 0.0)
    rule = rule_for(path.rpartition(".")[2])
    wrong = error > 0 if exact else (relative > rtol) & (error > rule.slack)
    count = int(np.count_nonzero(wrong))
    if count <= rule.spare * expected.size and np.isfinite(error).all():
        count = 0
    worst = np.unravel_index((error if exact else relative).argmax(), expected.shape)
    has_tolerance = not exact and math.isfinite(error[worst])
    return Field(
        path=path,
        index=subscript(expected.shape, list(map(int, worst))),
        actual=float(actual[worst]),
        expected=float(expected[worst]),
        error=float(error[worst]),
        tolerance=max(rtol * float(size[worst]), rule.slack) if has_tolerance else 0.0,
        count=count,
        relative=count / expected.size if exact else min(float(relative[worst]), 1.0),
    )


def entry_errors(
    actual: np.ndarray, expected: Floats, path: str, struct: Mapping[str, Any]
) -> tuple[Floats, Floats, bool]:
    """Each entry's size and error, and whether the field is exact. A misplaced NaN errs by Inf."""
    finite = np.where(np.isfinite(expected), expected, 0.0)
    error = np.asarray(np.abs(actual - expected))
    if not np.isfinite(error).all():
        same = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
        error = np.where(same, 0.0, np.where(np.isnan(error), np.inf, error))
    scale = rule_for(path.rpartition(".")[2]).scale
    if scale is None or actual.dtype.kind != "f":
        return np.abs(finite), error, True
    size = np.maximum(np.abs(finite), SCALE_SHARE * scale(finite, struct))
    return size.reshape(expected.shape), error, False
