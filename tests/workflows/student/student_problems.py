"""Generated data with known groups. Each function of a seed returns the rows and their groups.

Rows past the last true label are outliers, and belong to no group.
"""

import numpy as np

from matport.workflows.samples import labelled


def groups(sizes, d, seed=0, apart=7):
    """Unit Gaussians in a row along the first axis."""
    rng = np.random.default_rng(seed)
    return labelled(
        [rng.normal(size=(n, d)) + apart * i * np.eye(d)[0] for i, n in enumerate(sizes)]
    )


def blobs(sizes, centres, seed, spreads=1):
    """Round Gaussians."""
    rng = np.random.default_rng(seed)
    parts = zip(sizes, centres, np.broadcast_to(spreads, len(sizes)), strict=True)
    return labelled([centre + sd * rng.normal(size=(n, len(centre))) for n, centre, sd in parts])


def extended(problem, rows):
    return np.vstack([problem[0], rows]), problem[1]


def with_noise(problem, seed):
    """5% more rows, uniform over three times each column's range."""
    low, high = problem[0].min(axis=0), problem[0].max(axis=0)
    shape = len(problem[0]) // 20, len(low)
    return extended(
        problem, np.random.default_rng(seed).uniform(2 * low - high, 2 * high - low, shape)
    )


def long_and_parallel(seed, d=5):
    """Like measurements of two kinds of animal: size varies far more than shape."""
    X, truth = groups([80, 80], d, seed)
    X[:, 1] *= 40
    return X @ np.linalg.qr(np.random.default_rng(1).normal(size=(d, d)))[0], truth


def unbalanced(seed):
    """Three large, tight groups beside five small, loose ones."""
    large, small = [[0, 0], [9, 9], [18, 0]], [[85, 15], [85, -15], [100, 0], [115, 15], [115, -15]]
    return blobs([1500] * 3 + [75] * 5, large + small, seed, [1] * 3 + [2.5] * 5)


def arms(seed):
    """Four groups that lie exactly on the arms of a cross, so that every fit would collapse."""
    rng = np.random.default_rng(seed)
    directions = [1, 1], [-1, 1], [-1, -1], [1, -1]
    return labelled([np.outer(rng.uniform(2, 10, 200), direction) for direction in directions])


def scattered(k, n, d, seed, apart=6):
    """k groups of n points, whose centres are Gaussian with a spread of `apart`."""
    return blobs([n] * k, apart * np.random.default_rng(99).normal(size=(k, d)), seed)


def grid(side, n, seed):
    return blobs([n] * side**2, 8 * np.argwhere(np.ones((side, side))), seed)


def floored(seed):
    """Half of the first group's second column is at a detection limit."""
    X, truth = groups([100, 100, 100], 2, seed)
    X[:100, 1] = np.maximum(X[:100, 1], 0)
    return X, truth


def ellipses(layout, seed):
    """Groups of many shapes and sizes. `layout` decides those, and `seed` draws the points."""
    plan, rng = np.random.default_rng(layout), np.random.default_rng(seed)
    k, d = plan.integers(3, 10), plan.choice([2, 3, 6, 12])
    parts = []
    for n in plan.choice([20, 40, 150], k):
        root = plan.normal(size=(d, d)) / np.sqrt(d) * plan.uniform(0.3, 2)
        root += 0.3 * np.eye(d)
        parts.append(plan.normal(size=d) * 12 / np.sqrt(d) + rng.normal(size=(n, d)) @ root)
    return labelled(parts)


def core_and_shell(seed):
    X, truth = blobs([400, 400], np.zeros((2, 3)), seed)
    X[400:] *= 15 / np.linalg.norm(X[400:], axis=1, keepdims=True)
    return X, truth


def core_in_a_cloud(seed):
    """The cloud is as even as a background of outliers, but holds half of the points."""
    rng = np.random.default_rng(seed)
    return labelled([rng.uniform(-1, 1, (400, 3)), rng.uniform(-20, 20, (400, 3))])


CLEAR_GROUPS = {
    "one fill value": lambda s: extended(groups([150] * 3, 2, s), [[999999, 0]]),
    "many fill values": lambda s: extended(groups([150] * 3, 2, s), [[-9999, -9999]] * 40),
    "two fill codes": lambda s: extended(groups([150] * 3, 2, s), [[-9999, 0], [-999, 0]] * 15),
    "noise": lambda s: with_noise(groups([100] * 3, 4, s), s),
    "thirty dimensions": lambda s: groups([200, 200], 30, s),
    "long and parallel": long_and_parallel,
    "small and far": lambda s: groups([1000, 10], 2, s, apart=15),
    "small and far among many": lambda s: groups([20_000, 30], 3, s, apart=20),
    "small, far and tied": lambda s: labelled([groups([150], 1, s)[0], np.full((15, 1), 12.0)]),
    "eight in a row": lambda s: groups([30] * 8, 2, s, apart=10),
    "fewer points than dimensions": lambda s: labelled(
        [*np.split(groups([150, 150], 10, s)[0], 2), groups([5], 10, s + 9)[0] + 60]
    ),
    "rounded": lambda s: (groups([200] * 3, 2, s)[0].round(), groups([200] * 3, 2)[1]),
    "a pile of copies": lambda s: extended(groups([100] * 3, 2, s), [[1.5, 1.5]] * 40),
    "a rare group": lambda s: blobs([20_000, 20_000, 400], [[0, 0], [12, 0], [6, 10]], s),
    "unbalanced": unbalanced,
    "a noisy cross": lambda s: with_noise(arms(s), s),
    "a noisy grid": lambda s: with_noise(grid(5, 30, s), s),
    "few rows": lambda s: scattered(3, 20, 12, s, apart=2),
    "many groups": lambda s: scattered(12, 25, 8, s, apart=3),
    "parallel in ten dimensions": lambda s: long_and_parallel(s, 10),
    "a detection limit": floored,
    "a core in a shell": core_and_shell,
    "a core in a cloud": core_in_a_cloud,
    "ellipses A": lambda s: ellipses(12, s),
    "ellipses B": lambda s: ellipses(55, s),
    "ellipses C": lambda s: ellipses(99, s),
    "ellipses D": lambda s: ellipses(167, s),
}
