import copy

import numpy as np
import pytest
from helpers import CASES, with_steps
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import matport as mp
from matport.regression.cases import load_case, replay
from matport.regression.suite.problems import (
    covariance,
    density_inputs,
    direction_problem,
    student_problem,
)

rngs = st.integers(0, 2**32 - 1).map(np.random.default_rng)
dimensions, components = st.integers(1, 6), st.integers(1, 4)
ems = st.sampled_from([mp.smm_em, mp.gmm_em])


@given(rngs, dimensions, components, ems)
def test_the_likelihood_does_not_fall(rng, d, K, em):
    llh = em(*student_problem(rng, d, [80] * K, df=8), {"iter_em": 12, "tol": 0}).llh
    assert (np.diff(llh) > -1e-10).all()


@given(rngs, components)
def test_the_likelihood_of_directions_does_not_fall(rng, K):
    vectors, params = direction_problem(rng, [80] * K, rng.uniform(2, 30, K))
    _, steps = with_steps(mp.bd_vmfmm, vectors, K, params["label"])
    assert (np.diff([step.llh for step in steps]) > -1e-8).all()


@given(rngs, dimensions, components)
def test_smm_em_is_affine_equivariant(rng, d, K):
    X, model = student_problem(rng, d, [80] * K)
    A, b, conf = covariance(rng, d), rng.normal(size=(d, 1)), {"iter_em": 8, "tol": 0}

    def moved(model):
        covs = np.einsum("ij,jlk,ml->imk", A, model["covs"], A)
        return model | {"means": A @ model["means"] + b, "covs": covs}

    expected = moved(vars(mp.smm_em(X, model, conf)))
    expected["llh"] = expected["llh"] - np.linalg.slogdet(A)[1]
    mp.assert_matches(mp.smm_em(A @ X + b, moved(model), conf), expected)


@given(rngs, st.integers(1, 60), st.floats(0.1, 500))
def test_densities_equal_scipys(rng, d, df):
    X, mean, cov = density_inputs(*student_problem(rng, d, [9]), student=False)
    student = stats.multivariate_t(mean.ravel(), cov, df).logpdf(X.T)
    mp.assert_matches(mp.logstudentpdf(X, df, mean, cov)[0], student, name="Y")
    gaussian = stats.multivariate_normal(mean.ravel(), cov).logpdf(X.T)
    mp.assert_matches(mp.loggausspdf(X, mean, cov)[0], gaussian, name="y")


@given(rngs, st.lists(st.integers(2, 5), min_size=1, max_size=4), st.data())
def test_logsumexp_equals_scipys(rng, shape, data):
    x, dim = 900 * rng.normal(size=shape), data.draw(st.integers(1, len(shape)))
    assert np.squeeze(mp.logsumexp(x, dim)) == pytest.approx(special.logsumexp(x, dim - 1))


@given(rngs, st.integers(1, 9))
def test_weights_means_and_memberships_are_conserved_up_the_hierarchy(rng, K):
    vectors, params = direction_problem(rng, rng.integers(5, 30, K).tolist(), rng.uniform(1, 60, K))
    levels, allIC, _ = mp.get_hc_ic_bd(vectors, params)
    for level in levels:
        assert level.weight.sum() == pytest.approx(1)
        assert level.weight @ level.exp_params == pytest.approx(levels[0].exp_params[0])
    # Memberships that still sum to 1 have no entropy at the top, and merging never adds any.
    assert allIC.tE[0] == pytest.approx(0, abs=1e-10) and (np.diff(allIC.tE) > -1e-10).all()
    assert allIC.numMerge[0] == len(vectors) * (K > 1)


def arrays(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from arrays(item)
    elif isinstance(value, np.ndarray):
        yield value


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_inputs_are_untouched_and_not_shared_with_results(path, capsys):
    case = load_case(path)
    before = copy.deepcopy(case.inputs)
    try:
        outputs = replay(case)
    except mp.MatportError:
        outputs = {}
    mp.assert_matches(case.inputs, before, rtol=0)
    assert not any(np.shares_memory(a, b) for a in arrays(outputs) for b in arrays(case.inputs))
    assert capsys.readouterr() == ("", "")
