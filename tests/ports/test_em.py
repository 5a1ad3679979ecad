"""The behaviour that the two EM loops keep from MATLAB, and the faults that they must not have."""

import numpy as np
import pytest
from helpers import golden, with_steps

from matport import (
    MatportError,
    assert_matches,
    check_case,
    gmm_em,
    initialization,
    logstudentpdf,
    save_mat,
    smm_em,
)
from matport.files.values import Cell
from matport.matlab import eps
from matport.regression.suite.problems import student_problem

both = pytest.mark.parametrize(("fn", "em"), [("SMM_EM", smm_em), ("GMM_EM", gmm_em)])


@both
def test_empty_cluster_pruning_is_reported_and_K_does_not_shrink(fn, em):
    case = golden(f"{fn}-empty_cluster")
    out, steps = with_steps(em, *case.inputs)
    assert [step.kept for step in steps[:2]] == [(1,), (1, 3)]
    assert len(out.weights) == 3
    assert_matches(out, case.outputs.model_out)


def test_empty_cluster_pruning_of_U_keeps_the_columns_with_a_largest_weight():
    X, model, conf = golden("SMM_EM-empty_cluster").inputs
    model.df = np.array([3.0, 900.0, 1.0])
    var = [logstudentpdf(X, 1, model.means[:, k], model.covs[:, :, k])[1] for k in range(3)]
    U = (model.df + 2) / (model.df + np.transpose(var))
    _, steps = with_steps(smm_em, X, model, conf)
    assert steps[0].kept_u == (1,)
    assert steps[1].kept_u == tuple(np.unique(U.argmax(axis=1)) + 1) != steps[1].kept


@both
def test_chol_acceptance_rejects(fn, em):
    X, model, conf = golden(f"{fn}-chol_rejects").inputs
    out, steps = with_steps(em, X, model, conf)
    assert [(step.rejected, step.thin) for step in steps] == [((1,), (1,))] * 4
    assert np.array_equal(out.covs[:, :, 0], model.covs)


@both
def test_chol_acceptance_rejects_one_component_of_two(fn, em):
    X, model, conf = golden(f"{fn}-chol_rejects_one_of_two").inputs
    out, steps = with_steps(em, X, model, conf)
    assert [step.rejected for step in steps] == [(1,)] * 4
    assert np.array_equal(out.covs[:, :, 0], model.covs[:, :, 0])
    assert not np.allclose(out.covs[:, :, 1], model.covs[:, :, 1])


def test_df_moves_while_the_covariance_is_rejected():
    assert smm_em(*golden("SMM_EM-chol_rejects").inputs).df == pytest.approx([6 + 4 * 2])


@both
def test_chol_acceptance_accepts_only_because_of_eps(fn, em):
    out, steps = with_steps(em, *golden(f"{fn}-chol_accepts_by_eps").inputs)
    assert not any(step.rejected for step in steps)
    assert out.covs[0, 0, 0] == (eps if em is smm_em else 1e-8)


@both
def test_chol_acceptance_reads_the_upper_triangle_only(fn, em):
    X, model, conf = golden(f"{fn}-upper_triangle_only").inputs
    lopsided = em(X, model, conf)
    model.covs[1, 0] = model.covs[0, 1]
    assert_matches(lopsided, em(X, model, conf), rtol=0)


@both
def test_iter_em_makes_one_step_fewer_and_llh_precedes_the_m_step(fn, em):
    X, model, _ = golden(f"{fn}-converges").inputs
    out, steps = with_steps(em, X, model, {"iter_em": 4, "tol": 0})
    assert [step.iteration for step in steps] == [2, 3, 4]
    assert out.llh.tolist() == [-np.inf] + [step.llh for step in steps]
    assert em(X, steps[1].model, {"iter_em": 2, "tol": 0}).llh[1] == out.llh[3]
    assert np.array_equal(steps[-1].model.covs, out.covs)


def test_a_callback_cannot_change_the_run():
    case = golden("SMM_EM-one_dimension")

    def vandal(step):
        for array in vars(step.model).values():
            array.fill(0)

    assert_matches(smm_em(*case.inputs, callback=vandal), case.outputs.model_out)


def test_df_near_one_half_is_found():
    X, model = student_problem(np.random.default_rng(0), 2, [4000], df=0.5)
    assert smm_em(X, model, {"iter_em": 300, "tol": 1e-9}).df == pytest.approx([0.5], rel=0.1)


@pytest.mark.parametrize("df", [5.0, 1e6, 1e17])
def test_df_grows_on_light_tailed_data_without_an_error(df):
    X = np.random.default_rng(0).uniform(size=(2, 500))
    model = {"weights": 1, "means": [0.5, 0.5], "covs": np.eye(2) / 12, "df": df}
    out = smm_em(X, model, {"iter_em": 200, "tol": 0})
    assert max(100, df / 1e3) < out.df[0] < np.inf


def test_df_far_below_its_start_is_found_where_octaves_fzero_gives_up():
    X = np.array([[1e-3, -1e-3, 1e150, -1e150]] * 1)
    out = smm_em(X, {"weights": 1, "means": 0, "covs": 1, "df": 5000}, {"iter_em": 2, "tol": 0})
    assert 0 < out.df[0] < 0.01


@both
def test_a_dead_component_is_named(fn, em):
    with pytest.raises(MatportError, match="component 2 is dead at iteration 2"):
        em(*golden(f"{fn}-dead_component").inputs)


@pytest.mark.parametrize("dtype", [np.float32, np.uint8])
def test_narrow_types_and_column_weights_give_the_float64_answer(dtype):
    X, _, conf = golden("SMM_EM-one_component").inputs
    X = (20 * X + 128).clip(0, 255).astype(dtype)
    model = initialization(X, 2, {"Initialization": "Random", "FLAG": "SMM"}, seed=1)
    columns = vars(model) | {"weights": model.weights[:, None], "df": model.df[:, None]}
    assert_matches(smm_em(X, columns, conf), smm_em(X.astype(float), model, conf), rtol=0)


@both
def test_an_offset_of_a_million_only_moves_the_means(fn, em):
    X, model, _ = golden(f"{fn}-converges").inputs
    X, model.means, conf = X + 1e6 - 1e6, model.means + 1e6 - 1e6, {"iter_em": 20, "tol": 0}
    near, far = em(X, model, conf), em(X + 1e6, model | {"means": model.means + 1e6}, conf)
    # The means themselves are only held to 1e-10 out there.
    assert np.allclose(far.means - 1e6, near.means, rtol=0, atol=1e-8)
    assert_matches(far.covs, near.covs, rtol=1e-8, name="covs")  # on the scale of the variances


def test_initialization_stores_the_covariance_that_only_passed_with_eps():
    X = np.array([[0.0, 1, 2, 3], [5, 5, 5, 5]])
    model = initialization(X, 1, {"Initialization": "KMeans", "FLAG": "GMM"}, seed=1)
    assert model.covs[1, 1, 0] == 0 and model.df is None


def test_random_initialization_starts_on_distinct_points_and_follows_its_seed():
    X, conf = np.arange(12.0).reshape(2, 6), {"Initialization": "Random", "FLAG": "SMM"}
    first, again, other = (initialization(X, 6, conf, seed=seed) for seed in (1, 1, 2))
    assert sorted(first.means[0]) == list(X[0])
    assert np.array_equal(first.means, again.means) and not np.array_equal(first.means, other.means)


def test_the_kmeans_start_follows_its_seed():
    X, conf = np.random.default_rng(0).random((2, 50)), {"Initialization": "KMeans", "FLAG": "SMM"}
    first, again, other = (initialization(X, 6, conf, seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first.means, again.means) and not np.array_equal(first.means, other.means)


def test_the_random_start_is_matlabs_for_the_same_seed():
    """MathWorks' page for randperm shows 6 4 7 3 for randperm(8, 4) after rng(0)."""
    X, conf = np.arange(1.0, 9)[None], {"Initialization": "Random", "FLAG": "SMM"}
    assert initialization(X, 4, conf, seed=0).means.tolist() == [[6, 4, 7, 3]]


@pytest.mark.parametrize(("seed", "verdict"), [(0, "match"), (1, "different")])
def test_a_seeded_random_start_from_matlab_is_checked_with_its_draws(tmp_path, seed, verdict):
    X, conf = np.arange(1.0, 9)[None], {"Initialization": "Random", "FLAG": "GMM"}
    model = {"weights": [0.25] * 4, "means": [[6, 4, 7, 3]], "covs": np.full((1, 1, 4), 6)}
    case = {"fn": "Initialization", "inputs": Cell([X, 4, conf]), "outputs": Cell([model])}
    save_mat(tmp_path / "case.mat", case, producer="MATLAB 24.1", seed=seed)
    assert check_case(tmp_path / "case.mat").verdict == verdict
