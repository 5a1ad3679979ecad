"""Calls of bd_vmfmm.m and kmeanspp.m."""

from collections.abc import Iterator

import numpy as np
from numpy.random import default_rng

from matport.regression.suite.call import Call
from matport.regression.suite.problems import (
    direction_problem,
)


def mixture_calls() -> Iterator[Call]:
    rng = default_rng(4)
    vectors, params = direction_problem(rng, [120, 100, 80], [20, 60, 8])
    yield Call("bd_vmfmm", "given_labels", [vectors, 3, params["label"]])
    yield Call("bd_vmfmm", "seeded", [vectors, 4], seed=7)
    yield Call("bd_vmfmm", "one_component", [vectors, 1], seed=0)
    start = np.r_[3, 4, 4, np.minimum(params["label"][3:, 0], 2)]
    yield Call("bd_vmfmm", "start_of_one_and_two_points", [vectors, 4, start])
    yield Call("bd_vmfmm", "first_start_of_one_point", [vectors, 2, np.r_[1, [2] * 299]])
    yield Call("bd_vmfmm", "zero_row", [np.r_[vectors[1:], [[0, 0, 0]]], 3, params["label"]])
    yield Call("bd_vmfmm", "empty_start_nan", [vectors, 4, params["label"]])
    diffuse, _ = direction_problem(rng, [300, 300], [1.5, 3])
    yield Call("bd_vmfmm", "iteration_limit", [diffuse, 7], seed=2)
    narrow, truth = direction_problem(rng, [60, 60, 60], [15, 30, 3000])
    yield Call("bd_vmfmm", "overflow_nan", [narrow, 3, truth["label"]])

    for seed in 0, 11:
        yield Call("kmeanspp", f"seed_{seed}", [vectors.T, 5], seed=seed)
    yield Call("kmeanspp", "one_cluster", [vectors.T, 1], seed=1)
    yield Call("kmeanspp", "one_dimension", [vectors.T[:1], 3], seed=1)
    yield Call("kmeanspp", "too_few_distinct_points", [np.tile(np.eye(2), 4), 4], 1, exact=True)
    # From this seed the first search loses a cluster, so kmeanspp starts again.
    yield Call("kmeanspp", "restarts", [default_rng(218).standard_normal((2, 12)), 5], seed=13)
