"""Draws from the distributions, and data with known labels for the demo and the lessons."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from matport.runtime import arguments as arg
from matport.runtime.draws import labelled, student_t, von_mises_fisher
from matport.runtime.memory import require_memory
from matport.runtime.structs import Floats, Ints

__all__ = [
    "accuracy",
    "direction_clusters",
    "from_mixture",
    "heavy_tailed_clusters",
    "labelled",
    "student_t",
    "von_mises_fisher",
]


def from_mixture(
    n: int,
    weights: Floats,
    seed: int | None,
    draw: Callable[[np.random.Generator, int, int], Floats],
) -> tuple[Floats, Ints]:
    """n labelled rows. `draw(rng, count, k)` gives those of the component at position k."""
    rng, n = np.random.default_rng(arg.random_seed(seed)), arg.whole(n, "n_samples")
    require_memory(8 * n, f"{n:,} samples")
    counts = rng.multinomial(n, weights / weights.sum())
    return labelled([draw(rng, count, k) for k, count in enumerate(counts)])


def heavy_tailed_clusters(seed: int = 1) -> tuple[Floats, Ints]:
    """900 points in the plane from three Student-t clusters with df = 2.5, and their labels."""
    rng = np.random.default_rng(seed)
    return labelled(
        [
            student_t(rng, 400, [0, 0], [[2, 1], [1, 1]], 2.5),
            student_t(rng, 300, [10, 0], [[1, -0.5], [-0.5, 1.5]], 2.5),
            student_t(rng, 200, [3, 9], [[1.5, 0], [0, 0.5]], 2.5),
        ]
    )


def direction_clusters(seed: int = 1) -> tuple[Floats, Ints]:
    """2,000 directions from four von Mises-Fisher clusters, and their labels."""
    rng = np.random.default_rng(seed)
    return labelled(
        [
            von_mises_fisher(rng, 700, [1, 0, 0], 30),
            von_mises_fisher(rng, 500, [0, 1, 0], 50),
            von_mises_fisher(rng, 500, [0, 0, 1], 40),
            von_mises_fisher(rng, 300, [1, 1, 1], 80),
        ]
    )


def accuracy(labels: ArrayLike, truth: ArrayLike) -> float:
    """The fraction of points labelled rightly, under the best one-to-one pairing of clusters."""
    from scipy.optimize import linear_sum_assignment

    found, true = (np.unique(np.ravel(x), return_inverse=True)[1] for x in (labels, truth))
    table = np.zeros((found.max() + 1, true.max() + 1))
    np.add.at(table, (found, true), 1)
    return float(table[linear_sum_assignment(-table)].sum() / len(true))
