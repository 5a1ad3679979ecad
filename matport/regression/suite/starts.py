"""Calls of Initialization.m."""

from collections.abc import Iterator

import numpy as np
from numpy.random import default_rng

from matport.regression.suite.call import Call
from matport.regression.suite.problems import (
    student_problem,
)


def initialization_calls() -> Iterator[Call]:
    rng = default_rng(3)
    X, _ = student_problem(rng, 3, [50, 40, 30], df=30, spread=12)
    for method in "Random", "KMeans":
        for flag in "SMM", "GMM":
            settings = {"Initialization": method, "FLAG": flag}
            yield Call("Initialization", f"{method}_{flag}", [X, 3, settings], seed=1)
        line = student_problem(rng, 1, [30, 30], df=30, spread=20)[0]
        yield Call("Initialization", f"{method}_one_dimension", [line, 2, settings], seed=1)
    cloud = rng.standard_normal((2, 20))
    diagonal = 1024 + np.array([[-4.0, 0, 4], [-4, 0, 4]])
    yield Call(
        "Initialization", "chol_rejects", [np.c_[cloud, diagonal], 2, settings], seed=1, exact=True
    )
    lone = np.c_[cloud, [300, 300.5]]
    yield Call("Initialization", "cluster_of_one_point", [lone, 2, settings], seed=1, exact=True)
    yield Call("Initialization", "unknown_method", [X, 3, settings | {"Initialization": "K-Means"}])
