"""Calls of SMM_EM.m and GMM_EM.m."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import default_rng

from matport.regression.suite.call import Call
from matport.regression.suite.problems import (
    gaussian,
    student_problem,
)


def conf(iter_em: float, tol: float = 0) -> dict[str, float]:
    return {"iter_em": iter_em, "tol": tol}


def round_model(means: Any, variance: float) -> dict[str, Any]:
    """Equal spherical components at the rows of `means`."""
    K, d = np.shape(means)
    covs = np.repeat(variance * np.eye(d)[:, :, None], K, axis=2)
    return {"weights": np.full(K, 1 / K), "means": np.array(means).T, "covs": covs, "df": [6] * K}


def both_em(name: str, X: Any, model: Any, settings: Any, exact: bool = False) -> Iterator[Call]:
    yield Call("SMM_EM", name, [X, model, settings], exact=exact)
    yield Call("GMM_EM", name, [X, gaussian(model), settings], exact=exact)


def em_calls() -> Iterator[Call]:
    rng = default_rng(1)
    X, model = student_problem(rng, 2, [150, 100, 80])
    yield from both_em("converges", X, model, conf(300, 1e-6))
    yield from both_em("no_step", X, model, conf(1))
    yield from both_em("one_step", X, model, conf(2))
    yield from both_em("one_dimension", *student_problem(rng, 1, [90, 70]), conf(20))
    yield from both_em("one_component", *student_problem(rng, 3, [120]), conf(20))
    yield from both_em("d_equals_K", *student_problem(rng, 3, [80, 70, 60]), conf(15))
    yield from both_em("twenty_dimensions", *student_problem(rng, 20, [200, 150], 8), conf(10))
    yield from both_em("tiny_scale", *student_problem(rng, 2, [80, 60], scale=1e-7), conf(10))
    yield from both_em("huge_scale", *student_problem(rng, 2, [80, 60], scale=1e6), conf(10))
    yield Call("SMM_EM", "df_below_one", [*student_problem(rng, 2, [400], 0.5), conf(60)])
    yield Call("SMM_EM", "near_gaussian", [*student_problem(rng, 2, [300], 1e6), conf(150)])

    yield Call("SMM_EM", "column_df", [X, model | {"df": model["df"][:, None]}, conf(3)])
    yield Call("SMM_EM", "no_iteration_limit", [X, model, conf(np.inf, 1e-3)])

    lopsided = model["covs"].copy()
    lopsided[1, 0] = 99
    yield from both_em("upper_triangle_only", X, model | {"covs": lopsided}, conf(4))
    yield from both_em(
        "not_positive_definite", X, model | {"covs": lopsided.swapaxes(0, 1)}, conf(4)
    )
    # Component 2 lies inside component 1 and is light, so no point prefers it.
    empty = model | {"weights": [0.6, 1e-4, 0.3999], "means": model["means"][:, [0, 0, 2]]}
    empty["covs"] = model["covs"][:, :, [0, 0, 2]] * [1, 0.9, 1]
    yield from both_em("empty_cluster", X, empty, conf(5))
    far = model | {"means": model["means"] + [0, 1e5, 0], "df": [200] * 3}
    yield from both_em("dead_component", X, far, conf(4))

    # Two points on a diagonal, in powers of two: their covariance is singular without rounding.
    size = 2.0**20
    pair = np.array([[size, -size], [-size, size]])
    yield from both_em("chol_rejects", pair, round_model([[0, 0]], size**2), conf(5), exact=True)
    cloud = 2.0**40 + 2.0**36 * rng.standard_normal((2, 12))
    two = round_model([[0, 0], [2.0**40, 2.0**40]], size**2)
    two |= {"covs": two["covs"] * [1, 2.0**32], "df": [400, 400]}
    yield from both_em("chol_rejects_one_of_two", np.c_[pair, cloud], two, conf(5), exact=True)
    flat = np.vstack([np.zeros(11), rng.standard_normal(11)])
    yield from both_em("chol_accepts_by_eps", flat, round_model([[0, 0]], 1), conf(5), exact=True)
