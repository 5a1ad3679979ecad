"""Calls that the ports refuse, grouped as in the table of refusals in docs/fidelity.md.

Between them they reach every refusal but those for lack of memory, for a seed, and for values that
only Python has. `tools/refusals.py` tries them on the originals.
"""

from typing import Any

import numpy as np
from numpy.random import default_rng

from matport.files.values import Cell
from matport.regression.suite import Call
from matport.regression.suite.pictures import derivatives, enlarging_model, picture
from matport.regression.suite.problems import direction_problem, ic_inputs, student_problem

X, MODEL = student_problem(default_rng(0), 3, [20, 20])
V, PARAMS = direction_problem(default_rng(0), [20, 20], [10, 30])
_, PARAM, LABEL, CP = ic_inputs(V, PARAMS)
IMAGE = 255 * picture(default_rng(0), 12, 13)
CONF = enlarging_model(default_rng(0), IMAGE, 2, [2], student=True)
FEA, CURVATURES = default_rng(0).standard_normal((5, 8)), np.arange(8.0)
GRID = {"window": [2, 2], "overlap": [1, 1], "border": [0, 0]}


def planted(array: Any, index: Any, value: float) -> Any:
    array = np.array(array, float)
    array[index] = value
    return array


def call(fn: str, name: str, *inputs: Any) -> Call:
    return Call(fn, name, list(inputs), seed=1 if fn in ("Initialization", "kmeanspp") else None)


def em(name: str, X: Any = X, fn: str = "SMM_EM", conf: Any = None, **fields: Any) -> Call:
    return call(fn, name, X, MODEL | fields, conf or {"iter_em": 3, "tol": 0})


def start(name: str, X: Any = X, K: float = 2, method: str = "KMeans", flag: str = "SMM") -> Call:
    return call("Initialization", name, X, K, {"Initialization": method, "FLAG": flag})


def hierarchy(name: str, vectors: Any = V, **fields: Any) -> Call:
    return call("get_HC_IC_BD", name, vectors, PARAMS | fields)


def criteria(name: str, labels: Any = LABEL, cp: Any = CP, **fields: Any) -> Call:
    return call("getICvalues_phi_beta_vmfmm", name, V, PARAM | fields, labels, cp)


def enlarge(name: str, image: Any = IMAGE, mix_match: Any = 1, **fields: Any) -> Call:
    return call("SRFunc_MMPM_S", name, image, CONF | fields, mix_match)


def mixture(**fields: Any) -> Cell:
    return Cell([CONF["model"][0] | fields])


NOT_ANSWERED = {
    "A covariance that is not positive definite": [
        em("indefinite", covs=-MODEL["covs"]),
        call("loggausspdf", "indefinite", X, X[:, :1], -np.eye(3)),
        enlarge("indefinite", model=mixture(covs=-CONF["model"][0]["covs"])),
    ],
    "A component that loses every point during EM, or densities that overflow": [
        em("dead", means=MODEL["means"] + [0, 1e5], df=[200, 200]),
        em("dead", fn="GMM_EM", means=MODEL["means"] + [0, 1e5]),
        em("huge", X * 1e200),
        start("huge", X * 1e200, method="Random"),
    ],
    "Degrees of freedom of 0 or less": [
        em("df_zero", df=[1, 0]),
        call("logstudentpdf", "df_negative", X, -2, X[:, :1], np.eye(3)),
    ],
    "A start cluster of `bd_vmfmm` that is empty, or a first one with a single point": [
        call("bd_vmfmm", "empty_start", V, 3, LABEL),
        call("bd_vmfmm", "lone_start", V, 2, [1] + [2] * 39),
        call("bd_vmfmm", "one_row", V[:1], 1, 1),
    ],
    "More clusters than points": [
        start("too_many", K=41, method="Random"),
        start("too_many_for_kmeans", K=41),
        call("bd_vmfmm", "too_many", V, 41, LABEL),
    ],
    "A mean length above 1": [
        call("getThetaFromEta", "just_above", 1 + 1e-15),
        call("getThetaFromEta", "far_below", -1.5),
        hierarchy("long_mean", expectation=PARAMS["natural"]),
    ],
    "Fewer than 3 points for `wplr` or for the criteria": [
        call("wplr", "two_points", [1, 2], [1, 2]),
        hierarchy("two_points", V[:2], cp=CP[:2], label=LABEL[:2]),
    ],
    "An image that is not grey or is smaller than a patch, or a pixel number outside it": [
        call("sampling_grid", "small", [2, 5], [3, 3]),
        call("sampling_grid", "negative_border", [9, 9], [3, 3], [0, 0], [-1, 0]),
        call("overlap_add", "outside", [[1], [2]], [2, 2], [[1], [5]]),
        enlarge("colour", np.dstack([IMAGE] * 3)),
        enlarge("small", IMAGE[:2]),
    ],
    "A `mix_match` of 0 or above a group's number of components": [
        enlarge("too_many", mix_match=3),
        enlarge("none", mix_match=0),
    ],
    "An array that is too small, or a quantile outside 0 to 1": [
        em("transposed", X.T),
        em("one_df", df=4),
        hierarchy("transposed", cp=CP.T),
        call("loggausspdf", "two_means", X, X[:, :2], np.eye(3)),
        call("wplr", "short_y", [1, 2, 3], [1, 2]),
        call("fea_curv_extract", "short", FEA, 2),
        call("SPPTest", "one_threshold", FEA, CURVATURES, 1),
        call("SPP_PCA", "above_1", FEA, CURVATURES, 0.5, 1.5),
        call("SPP_PCA", "both_0", FEA, CURVATURES, 0, 0),
        enlarge("few_filters", curv_filters=Cell(derivatives(2)[:4])),
        enlarge("few_axes", V_pca=Cell([CONF["V_pca"][0][1:]])),
        enlarge("few_groups", maxK=[2, 2]),
    ],
}
"""On each of these, the original stops, or returns NaN, Inf or complex numbers."""

ANSWERED = {
    "NaN or Inf": [
        em("nan", planted(X, (0, 0), np.nan)),
        em("nan_tol", conf={"iter_em": 3, "tol": np.nan}),
        call("wplr", "nan", [1, 2, 3], [1, np.nan, 3]),
        call("SPPTest", "nan_threshold", FEA, CURVATURES, [np.nan, 3]),
    ],
    "Complex numbers, text or an empty array": [
        call("kmeanspp", "complex", X + 1j, 2),
        call("logsumexp", "text", "abc"),
        call("logsumexp", "empty", np.zeros((0, 0))),
    ],
    "Sizes that disagree": [
        em("spare_page", covs=MODEL["covs"][:, :, [0, 1, 1]]),
        hierarchy("few_labels", label=LABEL[:5]),
        call("loggausspdf", "one_variance", X, X[:, :1], 2),
        call("bd_vmfmm", "few_labels", V, 2, LABEL[:30]),
        call("wplr", "three_weights", [1, 2, 3], [3, 1, 1], [1, 2, 3]),
        call("SPPTest", "few_curvatures", FEA, CURVATURES[:5], [1, 3]),
        call("overlap_add", "spare_patch", np.ones((2, 2)), [2, 2], [[1], [2]]),
        call("extract", "colour", GRID, np.dstack([IMAGE] * 3), 1, Cell()),
    ],
    "A missing field": [
        call("SMM_EM", "no_tol", X, MODEL, {"iter_em": 1}),
        call("annihilateComp", "weights_alone", {"weight": [0.5, 0.5]}),
    ],
    "A count that is 0 or not whole": [
        call("kmeanspp", "no_clusters", X, 0),
        call("sampling_grid", "half_scale", [9, 9], [2, 2], [0, 0], [0, 0], 1.5),
        call("fea_curv_extract", "no_pixels", FEA, 0),
        call("logsumexp", "dim_0", X, 0),
    ],
    "Labels that count from 0 or are not whole": [
        hierarchy("from_0", label=LABEL - 1),
        criteria("halves", labels=LABEL + 0.5),
        call("annihilateComp", "from_0", PARAMS | {"label": LABEL - 1}),
    ],
    "A negative weight, membership or concentration": [
        em("negative", fn="GMM_EM", weights=[-1, 2]),
        criteria("negative_cp", cp=planted(CP, (0, 1), -1)),
        criteria("negative_kappa", kappa=-PARAM["kappa"]),
        call("annihilateComp", "negative", PARAMS | {"weight": [-1, 2]}),
        call("wplr", "negative", [1, 2, 3], [3, 1, 1], [-1, 1]),
    ],
    "A weight of 0": [
        em("zero", weights=[1, 0]),
        hierarchy("zero", weight=[0, 1]),
        criteria("all_zero", weight=[0, 0]),
        enlarge("zero", model=mixture(weights=[0, 1])),
    ],
    "Directions that are not of unit length": [
        hierarchy("short", V / 2),
        hierarchy("all_zero", 0 * V),
        call("bd_vmfmm", "short", V / 2, 2, LABEL),
    ],
    "Directions that are not 3-D": [call("bd_vmfmm", "flat", V[:, :2] / 2, 2, LABEL)],
    "Extreme magnitudes": [
        call("logstudentpdf", "huge_df", X, 1e301, X[:, :1], np.eye(3)),
        call("wplr", "huge", [1, 2, 3], [1e151, 0, 3]),
    ],
    "A word in `conf` that is unknown or has other capitals": [
        start("unknown_flag", flag="TMM"),
        start("small_flag", flag="smm"),
        start("small_method", method="kmeans"),
    ],
    "Too few points for `Initialization`": [
        start("one_point", X[:, :1], K=1, method="Random"),
        start("lone_points", np.eye(2)),
        start("few_distinct", np.tile([0.0, 1], 5), K=3),
    ],
    "A group in `SPP_PCA` that is empty or all zeros": [
        call("SPP_PCA", "reversed", FEA, CURVATURES, 0.8, 0.5),
        call("SPP_PCA", "flat", 0 * FEA, CURVATURES, 0, 0.5),
    ],
    "An overlap larger than the window": [call("sampling_grid", "wide", [9, 9], [2, 2], [3, 3])],
    "A window other than 3×3 in the SRFunc files": [
        enlarge("square_window", window=[4, 4]),
        enlarge("long_window", window=[1, 9], overlap=[0, 0]),
    ],
    "An `interpolate_kernel` other than bicubic": [
        enlarge("kernel", interpolate_kernel="bilinear")
    ],
}
"""In each of these groups, the original answers some call with finite real numbers."""
