"""Calls of get_HC_IC_BD.m and the small functions around it."""

from collections.abc import Iterator

import numpy as np
from numpy.random import default_rng

from matport.regression.suite.call import Call
from matport.regression.suite.problems import (
    direction_problem,
    ic_inputs,
    knee_curve,
)


def hierarchy_calls() -> Iterator[Call]:
    rng = default_rng(5)
    mixtures = {
        "two_components": direction_problem(rng, [40, 30], [10, 25]),
        "nine_components": direction_problem(rng, [25] * 9, rng.uniform(5, 120, 9)),
        "diffuse": direction_problem(rng, [50] * 4, [0.1, 0.6, 1.5, 3]),
        "three_points": direction_problem(rng, [1, 1, 1], [5, 6, 7]),
        "kappa_700": direction_problem(rng, [30, 30, 30], [700, 12, 40]),
        "one_component": direction_problem(rng, [30], [9]),
        "overflow_nan": direction_problem(rng, [20, 20, 20], [30, 900, 20]),
    }
    vectors, params = direction_problem(rng, [40, 30, 30, 20], [10, 40, 25, 70])
    mixtures["zero_membership_nan"] = vectors, params | {"cp": np.eye(4)[params["label"][:, 0] - 1]}
    mixtures["stale_labels"] = vectors, params | {"label": params["label"] + 1}
    for name, mixture in mixtures.items():
        yield Call("get_HC_IC_BD", name, list(mixture))
        yield Call("getICvalues_phi_beta_vmfmm", name, ic_inputs(*mixture))

    yield Call("annihilateComp", "drops_none", [params])
    yield Call("annihilateComp", "drops_two", [params | {"weight": [4e-4, 5e-4, 0.9991, 0]}])

    own = {"weight": [[0], [0.5], [0.2], [0.3]], "source": params["source"] | {"note": "mine"}}
    yield Call("annihilateComp", "own_fields_and_column_weights", [params | own])

    for D in 0.01, 0.313, 0.6, 0.97, 0.9986, 0.99998:
        yield Call("getThetaFromEta", f"D_{D}".replace(".", "_"), [D])
    yield Call("getThetaFromEta", "no_root", [1.25])

    yield Call("wplr", "unweighted", knee_curve(rng, 12))
    yield Call("wplr", "weights_1_30", [*knee_curve(rng, 15), [1, 30]])
    yield Call("wplr", "three_points", knee_curve(rng, 3))
    yield Call("wplr", "two_points", knee_curve(rng, 2))
