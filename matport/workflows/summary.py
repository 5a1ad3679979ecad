"""The table that a fit prints as."""

from collections.abc import Sequence

import numpy as np

from matport.runtime.structs import Floats, Ints


def aligned(columns: dict[str, list[str]]) -> list[str]:
    """The lines of a table with these headings and cells."""
    widths = [max(map(len, [name, *cells])) for name, cells in columns.items()]
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    return ["  ".join(map(str.rjust, row, widths)).rstrip() for row in rows]


def summary(
    head: list[str], labels: Ints, weights: Floats, own: dict[str, list[str]], notes: Sequence[str]
) -> str:
    """Some lines, each cluster's size, weight and the method's `own` columns, and the notes."""
    columns = {
        "cluster": [str(k + 1) for k in range(len(weights))],
        "points": [f"{n:,}" for n in np.bincount(labels, minlength=len(weights) + 1)[1:]],
        "weight": [f"{weight:.3f}" for weight in weights],
    }
    return "\n".join([*head, *aligned(columns | own), *(f"note: {note}" for note in notes)])


def short_vector(values: Floats, form: str) -> str:
    """The first few coordinates."""
    shown = " ".join(format(value, form) for value in values[:4])
    return f"{shown} ..." if len(values) > 4 else shown


def counted(n: int, thing: str) -> str:
    """Such as "1 row" or "2,000 rows"."""
    return f"1 {thing}" if n == 1 else f"{n:,} {thing}s"
