"""Tell the repeats that rounding makes, which are evidence, from copied rows, which are not.

A criterion takes ten copies for ten observations, and would buy a cluster for any chance clump.
"""

import numpy as np

from matport.runtime.structs import Floats, Ints

FLAT_FACE = 200
"""A direction with this many rows is a noise-free plane, and not a row that was copied."""
LIKENESS = 0.15
"""On a grid, the neighbours' log-counts follow a direction's own with a slope of 0.3 or more."""
ENOUGH_TO_TELL = 200
"""Fewer directions may be a few coarse grid points for each cluster, whose counts are unalike."""


def evidence(counts: Floats, neighbours: Ints) -> Floats:
    """How many rows each distinct direction counts for, given the positions of its four nearest."""
    flat = counts >= FLAT_FACE
    counts = np.maximum(counts / _copies(counts[(counts > 1) & ~flat]), 1)
    if len(counts) >= ENOUGH_TO_TELL and not _is_grid(np.log(counts), neighbours):
        return np.where(flat, counts, 1)
    # A count far above its neighbours' is one row that was copied.
    most = 2 * np.median(counts[neighbours], axis=1)
    return np.where(flat, counts, np.minimum(counts, most))


def _copies(repeats: Floats) -> float:
    """How often a block of rows was copied. Rounding would leave some values with just two rows."""
    return float(np.quantile(repeats, 0.1, method="lower")) - 1 if len(repeats) else 1


def _is_grid(logs: Floats, neighbours: Ints) -> bool:
    """Rounding gives neighbours similar counts, and resampling does not."""
    return bool(np.cov(logs, logs[neighbours].mean(axis=1))[0, 1] > LIKENESS * logs.var())
