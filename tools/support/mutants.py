"""Small changes to a port's source, each of which some test should notice."""

import ast
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from matport import matlab

SURVIVORS = Path(__file__).with_name("survivors.txt")

FRACTION = r"\b(?!0\.0\b)(\d+\.\d+|\de-\d+)\b"
"""A number other than 0 that is written with a point or an exponent."""

SWAPS = [
    # The last of equals for the first.
    (r"matlab\.(max|min|sort_index)\(", r"last_\1("),
    # Constants that are 0.1% off; cosmic-ray only adds and subtracts 1.
    (FRACTION, r"(\g<0> * 1.001)"),
    (FRACTION, r"(\g<0> * 0.999)"),
    (r"\beps\b", "(eps / 2)"),
    (r"\beps\b", "(eps * 4)"),
    (r"\beps\b", "0"),
    # Other ways to round.
    (r"\bceil\(|matlab\.round\(", "int("),
    (r"\bceil\(", "round("),
    (r"\bceil\(", "1 + int("),
    (r"matlab\.round\(", "math.ceil("),
    # Arithmetic that cosmic-ray does not see.
    (r" \+= ", " -= "),
    (r" -= ", " += "),
    (r" \*= ", " /= "),
    (r" /= ", " *= "),
    (r"np\.add\b", "np.subtract"),
    (r"np\.subtract\b", "np.add"),
    (r"np\.multiply\b", "np.divide"),
    (r"(np\.)?\babs\(", "("),
    (r"\.any\(\)", ".all()"),
    # Other linkages.
    ('"average"', '"complete"'),
    ('"average"', '"single"'),
    ('"average"', '"weighted"'),
    # Slips that no general rule makes.
    (r"tol \* abs\(model_out.llh\[-1\]\)", "tol * abs(model_out.llh[-2])"),
    (r"0\.0005", "0.00045"),
    ("1e-3", "2e-3"),
    (r"k\] = matlab.cov\(X\[idx_k - 1\]\)", "k] = newcov"),
    (r"kmeans\(X, K", "kmeans(X[::-1], K"),
    (r"kmeans\(X, K", "kmeans(X, K + 1"),
    (r"K, seed, using", "K, 0, using"),
    (r"seed\), N, K\)", "seed), N - 1, K)"),
    (r"seed\), N, K\)", "seed), N)[:K]"),
]
"""Patterns and their replacements, which are applied in addition to cosmic-ray's operators."""


def _from_the_back(extreme: Any) -> Any:
    def last(A: Any, dim: int = 1) -> tuple[Any, Any]:
        value, index = extreme(np.flip(A, dim - 1), dim)
        return value, A.shape[dim - 1] + 1 - index

    return last


HELPERS = {
    "math": math,
    "last_max": _from_the_back(matlab.max),
    "last_min": _from_the_back(matlab.min),
    "last_sort_index": lambda A: len(A) + 1 - matlab.sort_index(A[::-1]),
}
"""The names that the replacements use."""


class Mutant(NamedTuple):
    source: str
    """The whole changed module."""
    line: str
    """The changed line, without its indentation and comment."""


def _bodies(source: str) -> set[int]:
    """The lines of the functions' statements, counted from 1."""
    lines: set[int] = set()
    for function in ast.parse(source).body:
        if isinstance(function, ast.FunctionDef):
            _docstring, first, *_ = function.body
            lines.update(range(first.lineno, (function.end_lineno or 0) + 1))
    return lines


def _swapped(source: str, lines: set[int]) -> Iterator[str]:
    rows = source.splitlines(keepends=True)
    for number in sorted(lines):
        code = rows[number - 1].partition("#")[0].rstrip()
        for pattern, replacement in SWAPS:
            for found in re.finditer(pattern, code):
                changed = (
                    f"{code[: found.start()]}{found.expand(replacement)}{code[found.end() :]}\n"
                )
                yield "".join([*rows[: number - 1], changed, *rows[number:]])


def _by_cosmic_ray(source: str, lines: set[int]) -> Iterator[str]:
    from cosmic_ray import mutating, plugins
    from cosmic_ray.ast import ast_nodes, get_ast

    nodes = list(ast_nodes(get_ast(source)))
    for name in sorted(plugins.operator_names()):
        kind = plugins.get_operator(name)
        if kind.arguments():  # it has to be told which variables to change
            continue
        operator = kind()
        places = [start for node in nodes for start, _ in operator.mutation_positions(node)]
        for occurrence, (line, _) in enumerate(places):
            if line in lines:
                yield mutating.mutate_code(source, operator, occurrence)


def _code(source: str) -> list[str]:
    return [row.partition("#")[0].strip() for row in source.splitlines()]


def mutants(source: str) -> Iterator[Mutant]:
    """Every different mutant of a port."""
    lines, original = _bodies(source), _code(source)
    seen = {tuple(original)}
    for make in _swapped, _by_cosmic_ray:
        for changed in make(source, lines):
            code = tuple(_code(changed))
            if code not in seen:
                seen.add(code)
                pairs = zip(code, original, strict=False)
                line = next(new for new, old in pairs if new != old)
                yield Mutant(changed, line)


def explained_survivors() -> dict[str, list[str]]:
    """The known survivors, by the heading of their kind."""
    kinds: dict[str, list[str]] = {}
    for line in SURVIVORS.read_text("utf-8").splitlines():
        if line.startswith("## "):
            kinds[line[3:]] = survivors = []
        elif line and not line.startswith("#"):
            survivors.append(line)
    return kinds
