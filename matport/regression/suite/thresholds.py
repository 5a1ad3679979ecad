"""Calls close on each side of every threshold in the originals, and on it where that is exact.

Some have a constant that was found by bisection, so that a computed value lands beside its limit.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import default_rng

from matport.regression.suite.call import Call
from matport.regression.suite.em import both_em, conf
from matport.regression.suite.problems import (
    direction_problem,
    gaussian,
    ic_inputs,
    student_problem,
)
from matport.runtime.structs import Floats

SIDES = {"below": 1 - 1e-6, "above": 1 + 1e-6}
"""Factors that put a value beside its limit: close to it, yet far beyond any rounding."""


def beside(limit: float) -> list[float]:
    """The limit, between the two numbers next to it."""
    return [np.nextafter(limit, -np.inf), limit, np.nextafter(limit, np.inf)]


def em_stopping_calls() -> Iterator[Call]:
    """`tol` is beside the relative change in the log-likelihood at iteration 3."""
    X, model = student_problem(default_rng(8), 2, [12, 10])
    runs = [("SMM_EM", model, 0.11169772986), ("GMM_EM", gaussian(model), 0.23879538227)]
    for fn, start, change in runs:
        for side, factor in SIDES.items():
            yield Call(fn, f"tol_{side}_the_change", [X, start, conf(6, change * factor)])
    # One Gaussian on whole numbers repeats itself exactly, and a change of 0 is not below 0.
    one = {"weights": 1, "means": 0, "covs": 1}
    yield Call("GMM_EM", "tol_on_the_change", [[[-3, -1, 1, 3]], one, conf(6)])
    # The first change is Inf, from an llh of -Inf, and so is this tol times the log-likelihood.
    yield Call("SMM_EM", "tol_on_the_change", [X, model, conf(6, 1e308)])
    # Weights that add up to 20 make the log-likelihood fall at iteration 3. That is a change too.
    yield from both_em("llh_falls", X, model | {"weights": 20 * model["weights"]}, conf(6, 1e-9))


def initialization_eps_calls() -> Iterator[Call]:
    """Cluster 1 or 2 has a singular covariance, which passes the test only if eps changes it."""
    cloud = [[0, 1, 0, 3, 2], [0, 0, 2, 1, 5]]
    settings = {"Initialization": "KMeans", "FLAG": "GMM"}
    clusters = {
        "eps_on_a_zero_variance": [[-1, 0, 1], [0, 0, 0]],
        "eps_on_a_variance_of_1": [[-1, 0, 1], [-1, 0, 1]],
        "eps_lost_in_a_variance_of_4": [[-2, 0, 2], [-2, 0, 2]],
    }
    for name, cluster in clusters.items():
        X = np.c_[cloud, 1024 + np.array(cluster)]
        yield Call("Initialization", name, [X, 2, settings], seed=1, exact=True)


def fan(spread: float) -> Floats:
    """A hundred directions around the z axis. The even and the odd ones form two clusters."""
    n = np.arange(1, 101)
    vectors = np.c_[spread * np.sin(n), spread * (np.cos(2 * n) + n % 2), np.ones(100)]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def direction_calls() -> Iterator[Call]:
    # bd_vmfmm starts from a log-likelihood of 100, and stops on a change of 0.001 or less. With
    # these spreads, the first step ends 1e-7 inside and outside 100.001.
    for name, spread in ("stops_at_once", 0.1962419331065), ("just_goes_on", 0.1962419328986):
        yield Call("bd_vmfmm", name, [fan(spread), 2, np.arange(100) % 2 + 1])

    # At this D, Newton's second step is 0.001.
    for side, factor in SIDES.items():
        yield Call("getThetaFromEta", f"step_{side}_the_limit", [0.33330722862 * factor])

    _, params = direction_problem(default_rng(9), [2] * 4, [5, 6, 7, 8])
    weights = {"weight": [*beside(0.0005), 0.9985]}
    yield Call("annihilateComp", "weights_beside_the_limit", [params | weights])


def merging_calls() -> Iterator[Call]:
    rng = default_rng(15)
    # Component 3's weight makes its distance from component 1 almost that of component 2. The
    # margin is wider than elsewhere because getThetaFromEta is only good to 3e-7.
    vectors, params = direction_problem(rng, [2, 2, 2], [1.5, 0.7, 2.5])
    kappa, eta, theta = params["source"]["kappa"], params["expectation"], params["natural"]
    log_constant = np.log(np.sinh(kappa) / kappa)
    divergence = (theta[0] - theta) @ eta[0] - log_constant[0] + log_constant
    for side, factor in ("below", 0.9999), ("above", 1.0001):
        weight = np.array([0.05, 0.3, factor * 0.3 * divergence[1] / divergence[2]])
        yield Call(
            "get_HC_IC_BD", f"distance_{side}_another", [vectors, params | {"weight": weight}]
        )
    # With many components of unequal weights, each way to link groups gives its own tree.
    vectors, params = direction_problem(rng, [1] * 10, rng.uniform(0.5, 6, 10))
    weight = rng.dirichlet(np.full(10, 4))
    yield Call("get_HC_IC_BD", "unequal_weights", [vectors, params | {"weight": weight}])

    # 4*pi*sinh(kappa) overflows above 707.9448.
    for name, largest in ("kappa_just_finite", 707.94), ("kappa_just_over_nan", 707.95):
        mixture = direction_problem(default_rng(16), [3, 3], [largest, 2])
        yield Call("getICvalues_phi_beta_vmfmm", name, ic_inputs(*mixture))

    # A mirrored curve has two equally good knees. Moving one end a little decides between them.
    for side, factor in SIDES.items():
        curve = [[1, 2, 3, 4, 5, 6], [3, 1, 0, 0, 1, 3 * factor]]
        yield Call("wplr", f"error_{side}_another", curve)
        yield Call("wplr", f"weighted_error_{side}_another", [*curve, [3, 3]])


def patch_calls() -> Iterator[Call]:
    rng = default_rng(10)
    v = [0.1, *beside(0.25), 0.4, *beside(0.5), 0.9]
    fea = np.arange(1.0, 10)[None]
    groups = {"smooth": [-np.inf, 0.25], "middle": [0.25, 0.5], "detailed": [0.5, np.inf]}
    for name, thres in groups.items():
        yield Call("SPPTest", f"beside_the_thresholds_{name}", [fea, v, thres])
    # An open end also takes an infinite curvature, but only if it is the upper end alone.
    endless = [-np.inf, 0, np.inf, np.nan]
    groups = {"smooth": [-np.inf, 1], "detailed": [0, np.inf], "all": [-np.inf, np.inf]}
    for name, thres in groups.items():
        yield Call("SPPTest", f"infinite_curvatures_{name}", [fea[:, :4], endless, thres])

    # A quantile is rounded up to a whole patch. Of 8, these are patches 3 and 6.
    fea, v = rng.standard_normal((2, 8)), [3, 7, 1, 5, 2, 8, 4, 6]
    for side, factor in (SIDES | {"on": 1}).items():
        low, high = 0.375 * factor, 0.75 * factor
        groups = {"smooth": [0, high], "middle": [low, high], "detailed": [low, 1]}
        for name, deltas in groups.items():
            yield Call("SPP_PCA", f"quantiles_{side}_a_patch_{name}", [fea, v, *deltas])
    yield Call("SPP_PCA", "quantiles_near_0_and_1", [fea, v, 1e-9, 1 - 1e-9])
    yield Call("SPP_PCA", "quantiles_0_and_1", [fea, v, 0, 1])

    # The two axes have the energies 1 and 999, so the weaker has exactly 0.1% of the whole.
    for side, factor in (SIDES | {"on": 1}).items():
        fea = np.array([[factor, 0, 0, 0, 0], [0, 31, 6, 1, 1]])
        inputs = [fea, [1, 2, 3, 4, 5], 0.1, 1]
        yield Call("SPP_PCA", f"energy_{side}_the_limit", inputs, exact=side == "on")

    weak = np.diag([1e-3, 2e-3, 3e-3, 1, 2])
    yield Call("SPP_PCA", "three_weak_axes", [weak, [1, 2, 3, 4, 5], 0.1, 1])

    # These gradients are so weak that their squares are about as large as eps.
    yield Call("fea_curv_extract", "gradients_near_eps", [1e-8 * rng.standard_normal((5, 4)), 1])


def threshold_calls() -> Iterator[Call]:
    yield from em_stopping_calls()
    yield from initialization_eps_calls()
    yield from direction_calls()
    yield from merging_calls()
    yield from patch_calls()
