"""Calls of logstudentpdf.m, loggausspdf.m and logsumexp.m."""

from collections.abc import Iterator

import numpy as np
from numpy.random import default_rng

from matport.regression.suite.call import Call
from matport.regression.suite.problems import (
    density_inputs,
    student_problem,
)


def density_calls() -> Iterator[Call]:
    rng = default_rng(2)
    for fn, student in ("logstudentpdf", True), ("loggausspdf", False):
        for d in 1, 3, 30:
            yield Call(fn, f"d{d}", density_inputs(*student_problem(rng, d, [30, 20]), student))
        X, model = student_problem(rng, 2, [5])
        yield Call(
            fn, "scalar_mean", density_inputs(X, model | {"means": np.ones((1, 1))}, student)
        )
        model["covs"] = -model["covs"]
        yield Call(fn, "not_positive_definite", density_inputs(X, model, student))

    x = 400 * rng.standard_normal((4, 6))
    yield Call("logsumexp", "default_dim", [x])
    yield Call("logsumexp", "row", [x[:1]])
    yield Call("logsumexp", "scalar", [-3.25])
    yield Call("logsumexp", "three_axes", [x.reshape(2, 3, 4), 2])
    x = np.vstack([x, [-np.inf] * 6, [np.inf, np.nan, 0, 1, 2, 3], [np.nan, 0, 1, 2, 3, 4]])
    yield Call("logsumexp", "not_finite", [x, 2])
