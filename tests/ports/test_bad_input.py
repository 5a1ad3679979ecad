import numpy as np
import pytest

import matport as mp
from matport.regression.suite.problems import direction_problem, ic_inputs, student_problem

X, MODEL = student_problem(np.random.default_rng(0), 3, [20, 20])
V, PARAMS = direction_problem(np.random.default_rng(0), [20, 20], [10, 30])
CONF = {"iter_em": 3, "tol": 0}
START = {"Initialization": "KMeans", "FLAG": "SMM"}


def planted(array, index, value):
    array = np.array(array, float)
    array[index] = value
    return array


def smm(X=X, conf=CONF, **fields):
    return lambda: mp.smm_em(X, {k: v for k, v in (MODEL | fields).items() if v is not None}, conf)


def hierarchy(vectors=V, **fields):
    return lambda: mp.get_hc_ic_bd(vectors, PARAMS | fields)


REFUSALS = {
    r"X\(2,5\) is NaN": smm(planted(X, (1, 4), np.nan)),
    r"X\(1,1\) is -Inf": smm(planted(X, (0, 0), -np.inf)),
    "X is 40x3; it looks transposed": smm(X.T),
    "X is empty": smm(X[:, :0]),
    "X must be .* real numbers: it is complex": smm(X + 1j),
    "X must be .* not numeric": smm(X.astype(str)),
    "X must be a rectangular": smm([[1, 2], [3]]),
    "X has masked entries": smm(np.ma.masked_greater(X, 1)),
    "densities overflowed at iteration 2": smm(X * 1e200),
    "means must be d x K = 3x2, but is 2x3; it looks transposed": smm(means=MODEL["means"].T),
    "covs must be d x d x K = 3x3x2, but is 2x3x3": smm(covs=MODEL["covs"].T),
    "model_in has no field 'df'": smm(df=None),
    "conf has no field 'tol'": smm(conf={"iter_em": 3}),
    "conf must be a struct": smm(conf=100),
    "iter_em is Inf": smm(conf={"iter_em": np.inf, "tol": 0}),
    "component 2 in covs is not positive definite": smm(covs=MODEL["covs"] * [1, -1]),
    r"weights\(2\) is 0; remove that dead component": smm(weights=[1, 0]),
    r"weights\(1\) is -1": smm(weights=[-1, 2]),
    r"df\(2\) is 0": smm(df=[1, 0]),
    "df must have length 2": smm(df=4),
    "freedom is -2": lambda: mp.logstudentpdf(X, -2, X[:, 0], np.eye(3)),
    "means has d = 2": lambda: mp.loggausspdf(X, [0, 0], np.eye(2)),
    "dim .*1-based": lambda: mp.logsumexp(X, 0),
    "K = 41 is more than the 40 points": lambda: mp.initialization(X, 41, START),
    "fewer than K = 3 distinct": lambda: mp.initialization(np.tile([0, 1], 5), 3, START),
    "one point in cluster 1": lambda: mp.initialization(np.eye(2), 2, START),
    "FLAG must be one of SMM, GMM": lambda: mp.initialization(X, 2, START | {"FLAG": "t"}),
    "seed must be a whole number": lambda: mp.kmeanspp(X, 2, seed=-1),
    r"seed must be below 2\*\*32": lambda: mp.kmeanspp(X, 2, seed=2**32),
    "3-D directions only, but is 40x2": hierarchy(V[:, :2]),
    "3x40; it looks transposed": hierarchy(V.T),
    "at least 3 rows": hierarchy(V[:2]),
    "row 4 of vectors has length 1.732": hierarchy(planted(V, 3, 1)),
    "row 1 of vectors has length 0.01": hierarchy(V / 100),
    r"label\(1\) is 0; cluster numbers are 1-based": hierarchy(label=PARAMS["label"] - 1),
    r"label\(1\) is 1.5": hierarchy(label=PARAMS["label"] + 0.5),
    "cp must be N x K = 40x2, but is 2x40": hierarchy(cp=PARAMS["cp"].T),
    r"cp\(1,2\) is -1": hierarchy(cp=planted(PARAMS["cp"], (0, 1), -1)),
    r"natural\(1,1\) is NaN": hierarchy(natural=planted(PARAMS["natural"], 0, np.nan)),
    "dead component with annihilate_comp": hierarchy(weight=[0, 1]),
    "no longer than 1": hierarchy(expectation=PARAMS["natural"]),
    "params has no field 'natural'": lambda: mp.annihilate_comp({"expectation": 1}),
    "clust.1. is 0": lambda: mp.bd_vmfmm(V, 2, PARAMS["label"] - 1),
    "start cluster 3 of 3 is empty": lambda: mp.bd_vmfmm(V, 3, PARAMS["label"]),
    "start cluster 1 has a single point": lambda: mp.bd_vmfmm(V, 2, [1] + [2] * 39),
    "labels must have length 40": lambda: mp.ic_values(*ic_inputs(V, PARAMS | {"label": [1, 2]})),
    "D is 1.01": lambda: mp.get_theta_from_eta(1.01),
    "D is NaN": lambda: mp.get_theta_from_eta(np.nan),
    "at least 3 points": lambda: mp.wplr([1, 2], [1, 2]),
    "y must have length 3": lambda: mp.wplr([1, 2, 3], [1, 2]),
    "overflow or vanish": lambda: mp.wplr([1, 2, 3], [1e200, 0, 3]),
    "FLAG must be spelled 'SMM'": lambda: mp.initialization(X, 2, START | {"FLAG": "smm"}),
    "means must be d x 1 or d x N": lambda: mp.loggausspdf(X, X[:, :2], np.eye(3)),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_bad_input_is_refused_with_its_cause(cause):
    with pytest.raises(mp.MatportError, match=cause):
        REFUSALS[cause]()


def test_rounded_and_zero_rows_pass_unchanged():
    rough = planted(np.round((V + 1) * 127.5) / 127.5 - 1, 0, 0)
    mp.assert_matches(
        mp.get_hc_ic_bd(rough, PARAMS), mp.get_hc_ic_bd(rough, PARAMS, literal=True), rtol=0
    )


def test_literal_takes_rows_of_any_length():
    assert np.isfinite(mp.get_hc_ic_bd(V / 2, PARAMS, literal=True)[1].BIC).all()
