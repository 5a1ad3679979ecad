"""Data with known labels, for demos, lessons and simulations, and the scoring of labels."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from matport.runtime import arguments as arg
from matport.runtime.draws import labelled, student_t, von_mises_fisher
from matport.runtime.errors import MatportError
from matport.runtime.memory import require_memory
from matport.runtime.structs import Floats, Ints, StructLike

__all__ = [
    "accuracy",
    "direction_clusters",
    "from_mixture",
    "heavy_tailed_clusters",
    "labelled",
    "sample_mixture",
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


def sample_mixture(mixture: StructLike, n: int, *, seed: int | None = None) -> tuple[Floats, Ints]:
    """Draw directions from a von Mises-Fisher mixture, as the authors' second demo does.

    Args:
        mixture: the authors' struct, with the weights `priors` (K), the mean directions `centers`
            (K x 3) and the concentrations `kappas` (K).
        n: how many directions to draw.
        seed: makes the draws repeatable. They are not those of the authors' `emsamp.m`.

    Returns:
        The n x 3 unit vectors, one component's after another, and each one's component, from 1.
    """
    fields = arg.struct(mixture, "mixture", "priors", "centers", "kappas")
    priors = arg.vector(fields["priors"], "mixture.priors")
    centers = arg.shaped(fields["centers"], "mixture.centers", (len(priors), 3), "K x 3")
    kappas = arg.vector(fields["kappas"], "mixture.kappas", len(priors))
    arg.refuse(kappas <= 0, kappas, "mixture.kappas", "a concentration must be positive")
    if (priors < 0).any() or not priors.any():
        raise MatportError("mixture.priors cannot be negative, or all be 0")
    if not centers.any(axis=1).all():
        raise MatportError("mixture.centers has a row of zeros, which is no direction")

    def draw(rng: np.random.Generator, count: int, k: int) -> Floats:
        return von_mises_fisher(rng, count, centers[k], kappas[k])

    return from_mixture(arg.whole(n, "n"), priors, seed, draw)


def heavy_tailed_clusters(seed: int = 1) -> tuple[Floats, Ints]:
    """Example data: three Student-t clusters in the plane, with df = 2.5.

    Args:
        seed: chooses the draws.

    Returns:
        The 900 x 2 points, and each one's cluster, from 1.
    """
    rng = np.random.default_rng(seed)
    return labelled(
        [
            student_t(rng, 400, [0, 0], [[2, 1], [1, 1]], 2.5),
            student_t(rng, 300, [10, 0], [[1, -0.5], [-0.5, 1.5]], 2.5),
            student_t(rng, 200, [3, 9], [[1.5, 0], [0, 0.5]], 2.5),
        ]
    )


def direction_clusters(seed: int = 1) -> tuple[Floats, Ints]:
    """Example data: four von Mises-Fisher clusters.

    Args:
        seed: chooses the draws.

    Returns:
        The 2,000 x 3 unit vectors, and each one's cluster, from 1.
    """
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
    """Score a clustering against the true groups, whatever numbers or names each side uses.

    Args:
        labels: each row's cluster.
        truth: each row's true group, in the same order. Two images must have the same shape.

    Returns:
        The fraction of rows that are labelled rightly, once clusters and groups are paired one to
        one in the best way. The rows of a cluster that is left without a group count as wrong.
    """
    from scipy.optimize import linear_sum_assignment

    ours, theirs = np.squeeze(labels), np.squeeze(truth)
    if ours.shape != theirs.shape or not ours.size:
        raise MatportError(
            f"labels and truth must have one entry for each row, but are "
            f"{arg.size_text(ours.shape)} and {arg.size_text(theirs.shape)}"
        )
    clusters, cluster_of_row = np.unique(ours.ravel(), return_inverse=True)
    groups, group_of_row = np.unique(theirs.ravel(), return_inverse=True)
    require_memory(len(clusters) * len(groups), f"pairing {len(clusters):,} clusters")
    shared_rows = np.zeros((len(clusters), len(groups)))
    np.add.at(shared_rows, (cluster_of_row, group_of_row), 1)
    return float(shared_rows[linear_sum_assignment(-shared_rows)].sum() / ours.size)
