"""Small calls in which something worth seeing happens, for `matport trace --example`."""

from collections.abc import Callable

import numpy as np

from matport.bd_vmfmm import bd_vmfmm
from matport.get_hc_ic_bd import get_hc_ic_bd
from matport.runtime.draws import labelled, student_t, von_mises_fisher
from matport.smm_em import smm_em
from matport.tracing.steps import Trace, trace


def pruning() -> Trace:
    """Component 2 starts with too little weight to win a point, so R loses its column.

    The column grows back in each E-step, and after a few of them the component wins points.
    """
    rng = np.random.default_rng(1)
    centres = [0, 0], [4, 3], [9, 0]
    points, _ = labelled([student_t(rng, 25, centre, 0.5 * np.eye(2), 6) for centre in centres])
    start = {
        "weights": [0.5, 0.0005, 0.4995],
        "means": [[1, 4, 8], [1, 4, 1]],
        "covs": np.dstack([4 * np.eye(2), 2 * np.eye(2), 4 * np.eye(2)]),
        "df": [4, 4, 4],
    }
    return trace(smm_em, points.T, start, {"iter_em": 9, "tol": 0})


def chol() -> Trace:
    """Component 2 has two points of its own, whose covariance is singular, so chol rejects it.

    Their covariance is exactly 16 in every entry, so the test does not hang on rounding.
    """
    rng = np.random.default_rng(1)
    cloud = student_t(rng, 40, [0, 0], [[16, -4], [-4, 9]], 30)
    pair = [[42, 22], [50, 30]]
    start = {
        "weights": [0.9, 0.1],
        "means": [[2, 46], [2, 26]],
        "covs": np.dstack([25 * np.eye(2), 16 * np.eye(2)]),
        "df": [1000, 1000],
    }
    return trace(smm_em, np.vstack([cloud, pair]).T, start, {"iter_em": 5, "tol": 0})


def tree() -> Trace:
    """Six components of directions lie in three close pairs, which merge first."""
    rng = np.random.default_rng(1)
    centres = [10, 1, 2], [10, 4, 4], [1, 10, 2], [0, 10, 6], [1, 0, 10], [4, 0, 10]
    vectors, labels = labelled([von_mises_fisher(rng, 30, centre, 90) for centre in centres])
    return trace(get_hc_ic_bd, vectors, bd_vmfmm(vectors, 6, labels))


EXAMPLES: dict[str, Callable[[], Trace]] = {"pruning": pruning, "chol": chol, "tree": tree}
