"""Tell the repeats that rounding makes, which are evidence, from copied rows, which are not.

A criterion takes ten copies for ten observations, and would buy a cluster for any chance clump.
"""

import numpy as np

from matport.runtime.structs import Floats, Ints

FLAT_ROWS, FLAT_SHARE = 200, 0.1
"""A direction with this many rows, or this share of all, is a noise-free plane and not a copy."""
LIKENESS = 0.15
"""On a grid, the neighbours' log-counts follow a direction's own with a slope of 0.3 or more."""
ENOUGH_TO_TELL = 200
"""Fewer directions may be a few coarse grid points for each cluster, whose counts are unalike."""
SPIKE = 2
"""A count more than this many times its neighbours' is one row that was copied."""
RAREST = 0.1
"""On a grid, at least this share of the repeated directions have just two rows."""


def evidence(counts: Floats, neighbours: Ints) -> Floats:
    """How many rows each distinct direction counts for, given the positions of its four nearest."""
    flat = counts >= min(FLAT_ROWS, FLAT_SHARE * counts.sum())
    counts = np.maximum(counts / _copies(counts[(counts > 1) & ~flat]), 1)
    if len(counts) >= ENOUGH_TO_TELL and not _is_grid(np.log(counts), neighbours):
        return np.where(flat, counts, 1)
    most = SPIKE * np.median(counts[neighbours], axis=1)
    return np.where(flat, counts, np.minimum(counts, most))


def _copies(repeats: Floats) -> float:
    """How often a block of rows was copied, judged by the rarest repeats. On a grid that is 1."""
    return float(np.quantile(repeats, RAREST, method="lower")) - 1 if len(repeats) else 1


def _is_grid(logs: Floats, neighbours: Ints) -> bool:
    """Rounding gives neighbours similar counts, and resampling does not."""
    return bool(np.cov(logs, logs[neighbours].mean(axis=1))[0, 1] > LIKENESS * logs.var())
