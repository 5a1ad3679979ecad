"""Calls that range far beyond ordinary data, to catch an edit that does nothing on ordinary data.

A ridge shows only on a small scale, a floor or a cap only on values beyond it, a limit on the
iterations only in a long run, and another linkage only on some trees. No answer here depends on
rounding, so an equivalent expression changes none.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import default_rng

from matport.regression.suite import Call
from matport.regression.suite.problems import (
    density_inputs,
    direction_problem,
    gaussian,
    ic_inputs,
    knee_curve,
    student_problem,
)


def wide_calls() -> list[Call]:
    mmpm = _em_scales, _em_sizes, _em_stops, _df, _densities, _starts
    mbhc = _mixtures, _hierarchies, _curves
    return [call for group in (*mmpm, *mbhc) for call in group()]


def _both_em(name: str, X: Any, model: Any, iter_em: int, tol: float = 0) -> Iterator[Call]:
    conf = {"iter_em": iter_em, "tol": tol}
    yield Call("SMM_EM", name, [X, model, conf])
    yield Call("GMM_EM", name, [X, gaussian(model), conf])


def _stretched(X: Any, model: dict[str, Any], units: Any) -> tuple[Any, dict[str, Any]]:
    """The same problem with each axis in its own unit."""
    column = np.array(units)[:, None]
    covs = model["covs"] * (column * column.T)[:, :, None]
    return X * column, model | {"means": model["means"] * column, "covs": covs}


def _em_scales() -> Iterator[Call]:
    rng = default_rng(101)
    for power in -12, -8, -4, 4, 12:
        problem = student_problem(rng, 2, [14, 10], scale=10.0**power)
        yield from _both_em(f"scale_1e{power}", *problem, 3)
    X, model = student_problem(rng, 3, [25, 20])
    yield from _both_em("uneven_axes", *_stretched(X, model, [1e-5, 1, 1e5]), 4)
    yield from _both_em("far_from_zero", X + 1e3, model | {"means": model["means"] + 1e3}, 4)
    yield from _both_em("far_outlier", np.c_[X, [300, -200, 400]], model, 2)
    yield from _both_em("weights_not_summing_to_1", X, model | {"weights": [0.9, 0.6]}, 3)
    for power in 4, 14, 40:
        light = model | {"weights": [1, 10.0**-power]}
        light |= {"means": model["means"][:, [0, 0]] + [0, 0.3], "covs": model["covs"][..., [0, 0]]}
        yield from _both_em(f"weight_1e-{power}", X, light, 3)


def _em_sizes() -> Iterator[Call]:
    rng = default_rng(102)
    yield from _both_em("many_components", *student_problem(rng, 2, [25] * 33, 8, spread=30), 3)
    yield from _both_em("many_dimensions", *student_problem(rng, 70, [260, 240], 12, 20), 3)
    yield from _both_em("many_points", *student_problem(rng, 2, [4000, 1200]), 3)
    yield from _both_em("few_points", *student_problem(rng, 3, [6]), 3)


def _em_stops() -> Iterator[Call]:
    """A relative and an absolute test differ most where the log-likelihood is far from 1."""
    rng = default_rng(103)
    for name, scale in ("negative", 1e9), ("near_zero", 0.1), ("positive", 1e-3):
        X, model = student_problem(rng, 2, [30, 20], spread=2, scale=scale)
        for tol in 10, 1e-2, 1e-4:
            yield from _both_em(f"{name}_llh_tol_{tol:g}", X, model, 300, tol)
    X, model = student_problem(rng, 1, [30], df=2)
    yield from _both_em("tight_tol", X, model, 900, 1e-11)
    yield from _both_em("long_run", X, model, 1100)
    # The ridge of each original is wider than these points, so its first step is one down.
    yield from _both_em("llh_falls", *student_problem(rng, 2, [20], scale=1e-10), 6, 1e-3)


def _df() -> Iterator[Call]:
    rng = default_rng(104)
    conf = {"iter_em": 3, "tol": 0}
    for df in 0.04, 0.25, 1.5:
        X, model = student_problem(rng, 1, [40], df=df, spread=0)
        yield Call("SMM_EM", f"df_{df:g}", [X, model | {"df": [df]}, conf])
    X, model = student_problem(rng, 2, [20, 15], df=1e6)
    for df in 45, 160, 700, 3e3, 4e4, 3e6:
        yield Call("SMM_EM", f"df_{df:g}", [X, model | {"df": [df, df / 2]}, conf])
    heavy, model = student_problem(rng, 2, [40], df=0.7)
    yield Call("SMM_EM", "df_drops_fast", [heavy, model | {"df": [300]}, conf])


def _densities() -> Iterator[Call]:
    rng = default_rng(105)
    X, model = student_problem(rng, 3, [6])
    problems = {f"scale_1e{p}": _stretched(X, model, [10.0**p] * 3) for p in (-30, -9, -4, 9, 30)}
    problems["uneven_axes"] = _stretched(X, model, [1e-6, 1, 1e6])
    problems["far_points"] = X * np.geomspace(1, 1e20, 6), model
    problems["near_points"] = model["means"] + X * np.array([0, 1e-3, 0.01, 0.1, 1, 3]), model
    problems["many_dimensions"] = student_problem(rng, 120, [5])
    for name, problem in problems.items():
        yield Call("logstudentpdf", name, density_inputs(*problem, True))
        yield Call("loggausspdf", name, density_inputs(*problem, False))
    for df in 1e-9, 1e-3, 0.3, 1, 2, 60, 400, 3e3, 1e5, 1e8:
        yield Call("logstudentpdf", f"df_{df:g}", density_inputs(X, model | {"df": [df]}, True))
    for spread in 1e-3, 1, 8, 1e3, 1e200:
        x = spread * rng.standard_normal((7, 5))
        yield Call("logsumexp", f"spread_{spread:g}", [x, 2])
        yield Call("logsumexp", f"spread_{spread:g}_below_zero", [x - 2000 * max(spread, 1), 1])


def _starts() -> Iterator[Call]:
    rng = default_rng(106)
    for power in -9, 9:
        X, _ = student_problem(rng, 2, [20, 15], df=30, spread=15, scale=10.0**power)
        for method in "Random", "KMeans":
            conf = {"Initialization": method, "FLAG": "SMM"}
            yield Call("Initialization", f"{method}_scale_1e{power}", [X, 2, conf], seed=3)
        yield Call("kmeanspp", f"scale_1e{power}", [X, 4], seed=3)
    X, _ = student_problem(rng, 40, [60])
    conf = {"Initialization": "Random", "FLAG": "SMM"}
    yield Call("Initialization", "many_dimensions", [X, 25, conf], seed=3)
    # These points have no clusters, and k-means takes over 100 steps to settle on some.
    yield Call("kmeanspp", "long_run", [default_rng(33).standard_normal((3, 2000)), 5], seed=1)
    yield Call("kmeanspp", "many_dimensions", [X, 6], seed=2)


def _mixtures() -> Iterator[Call]:
    rng = default_rng(107)
    for name, sizes, kappa in (
        ("concentrated", [40, 40], [450, 250]),
        ("diffuse", [1500], [0.02]),
        ("rare_cluster", [2500, 4], [300, 60]),
        ("many_components", [30] * 22, [200] * 22),
    ):
        vectors, truth = direction_problem(rng, sizes, kappa)
        yield Call("bd_vmfmm", name, [vectors, len(sizes), truth["label"]])
    # From this start, EM is still creeping when it reaches its limit of iterations.
    vectors, _ = direction_problem(default_rng(18), [60], [1.0])
    yield Call("bd_vmfmm", "long_run", [vectors, 3, np.arange(60) % 3 + 1])
    for kappa in np.geomspace(0.006, 3e5, 40):
        yield Call("getThetaFromEta", f"kappa_{kappa:.3g}", [1 / np.tanh(kappa) - 1 / kappa])


def _hierarchies() -> Iterator[Call]:
    """Each other linkage, and each other weighting of the distances, changes some of these."""
    rng = default_rng(108)
    mixtures = {}
    for number, K in enumerate([4, 4, 5, 5, 6, 6, 7, 8, 10, 12, 21], 1):
        sizes, kappa = list(rng.integers(1, 7, K)), np.exp(rng.uniform(0, 4.5, K))
        mixtures[f"tree_{number}"] = direction_problem(rng, sizes, kappa)
    mixtures["nearly_uniform"] = direction_problem(rng, [9, 7, 5], [0.02, 0.05, 0.3])
    mixtures["concentrated"] = direction_problem(rng, [9, 7, 5], [320, 210, 120])
    mixtures["many_points"] = direction_problem(rng, [7000, 5000, 1], [9, 20, 14])
    for name, mixture in mixtures.items():
        yield Call("get_HC_IC_BD", name, list(mixture))
        yield Call("getICvalues_phi_beta_vmfmm", name, ic_inputs(*mixture))


def _curves() -> Iterator[Call]:
    rng = default_rng(109)
    for number, n in enumerate([6, 9, 14, 20, 45], 1):
        x, y = knee_curve(rng, n)
        yield Call("wplr", f"rough_{number}", [x, y + rng.normal(0, 150, n)])
        yield Call("wplr", f"uneven_{number}", [x**1.5, y * 1e-6, 10 ** rng.uniform(-2, 2, 2)])
    x = np.arange(1.0, 9)
    yield Call("wplr", "knee_second", [x, np.r_[90, rng.random(7)]])
    yield Call("wplr", "knee_last_but_one", [x, np.r_[rng.random(7), 90]])
