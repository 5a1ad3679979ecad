"""Calls that are small enough to follow statement by statement."""

from collections.abc import Iterator

from numpy.random import default_rng

from matport.regression.suite.call import Call
from matport.regression.suite.em import both_em, conf
from matport.regression.suite.problems import (
    density_inputs,
    direction_problem,
    ic_inputs,
    knee_curve,
    student_problem,
)


def tiny_calls() -> Iterator[Call]:
    """Small enough to trace, and with axes of different lengths, so that a transpose shows."""
    rng = default_rng(6)
    X, model = student_problem(rng, 2, [7, 5], df=8)
    # Component 2 lies inside component 1 and is light, so the pruning drops its column.
    model = {name: value[..., [0, 0, 1]] for name, value in model.items()}
    model |= {"weights": [0.6, 0.01, 0.39], "covs": model["covs"] * [1, 0.9, 1]}
    yield from both_em("traced", X, model, conf(3))
    yield Call("logstudentpdf", "traced", density_inputs(X, model, True))
    yield Call("loggausspdf", "traced", density_inputs(X, model, False))
    for method in "Random", "KMeans":
        settings = {"Initialization": method, "FLAG": "SMM"}
        yield Call("Initialization", f"traced_{method}", [X, 2, settings], seed=1)
    yield Call("kmeanspp", "traced", [X, 3], seed=1)

    yield Call("bd_vmfmm", "traced", [direction_problem(rng, [6, 4], [8, 15])[0], 2], seed=1)
    vectors, params = direction_problem(rng, [2, 2, 1, 2], [3, 9, 5, 14])
    yield Call("get_HC_IC_BD", "traced", [vectors, params])
    yield Call("getICvalues_phi_beta_vmfmm", "traced", ic_inputs(vectors, params))
    yield Call("annihilateComp", "traced", [params | {"weight": [0.6, 4e-4, 0.3996, 0]}])
    yield Call("getThetaFromEta", "traced", [0.9])
    yield Call("wplr", "traced", knee_curve(rng, 5))
    yield Call("wplr", "traced_weighted", [*knee_curve(rng, 5), [1, 30]])
