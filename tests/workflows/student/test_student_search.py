"""The default search. Each of its heuristics has a test here that fails without it."""

import numpy as np
import pytest
from student_problems import CLEAR_GROUPS, blobs, groups, with_noise

import matport as mp
from matport import fit_smm
from matport.workflows.samples import accuracy, heavy_tailed_clusters, labelled
from matport.workflows.student.sample import draw_sample
from matport.workflows.student.units import Units

POINTS = heavy_tailed_clusters()[0]


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("problem", CLEAR_GROUPS)
def test_clear_groups_are_found(problem, seed):
    X, truth = CLEAR_GROUPS[problem](seed)
    labels = fit_smm(X, truth.max(), seed=seed).labels[: len(truth)]
    assert accuracy(labels, truth) > 0.98
    last, found = truth == truth.max(), labels == labels[-1]  # however small, it is on its own
    assert found[last].mean() > 0.9 and last[found].mean() > 0.9


@pytest.mark.parametrize(("problem", "seed"), [("eight in a row", 17), ("ellipses D", 3)])
def test_draws_that_few_starts_solve(problem, seed):
    test_clear_groups_are_found(problem, seed)


@pytest.mark.parametrize(
    "problem", ["small and far among many", "a core in a shell", "a core in a cloud"]
)
def test_the_start_has_the_groups_so_that_em_need_not_stumble_on_them(problem):
    X, truth = CLEAR_GROUPS[problem](0)
    labels = fit_smm(X, 2, seed=0, iter_em=2).labels
    assert accuracy(labels, truth) > 0.99 and np.mean(truth[labels == 2] == 2) > 0.9


@pytest.mark.parametrize("seed", [0, 2, 9])
def test_arms_that_meet_are_not_lost_to_two_lines(seed):
    rng = np.random.default_rng(seed)
    directions = [1, 1], [-1.5, 1.5], [-2, -2], [2.5, -2.5]
    X, truth = labelled([np.outer(rng.exponential(2, 500), way) for way in directions])
    labels = fit_smm(with_noise((X, truth), seed)[0], 4, seed=seed).labels[:2000]
    assert accuracy(labels, truth) > 0.7 and np.bincount(labels, minlength=5)[1:].min() > 100


def test_the_weighted_sample_stands_for_the_data():
    Z = np.random.default_rng(0).normal(size=(1, 50_000))
    points, weights = draw_sample(Z, 2, np.random.default_rng(1))
    assert points.max() == Z.max() and len(weights) < 1500
    assert np.average(points[0] ** 2, weights=weights) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_clusters_are_numbered_by_their_first_rows_however_late_those_come(seed):
    X, truth = blobs([11_000, 500, 500, 500], [[0, 0], [14, 0], [0, 14], [14, 14]], 0)
    assert np.array_equal(fit_smm(X, 4, seed=seed).labels, truth)


def test_a_near_best_start_replaces_one_that_collapses():
    seeds = 10, 31, 52, 55
    assert all(fit_smm(groups([15] * 3, 3, s, apart=4)[0], 4, seed=s).converged for s in seeds)


def test_the_climb_is_short_even_where_em_creeps():
    fits = [fit_smm(groups([150, 150], 2, s, apart=1.5)[0], 2, seed=1) for s in (0, 1, 9)]
    steps = [len(fit.approach.llh) for fit in fits]
    assert all(fit.converged for fit in fits) and np.less(steps, [80, 80, 140]).all()
    assert all(np.diff(fit.approach.llh).min() > -1e-12 for fit in fits)


def test_light_tails_reach_the_gaussian_df_in_a_few_steps_and_stay_there():
    fit = fit_smm(np.random.default_rng(0).uniform(size=(500, 2)), 1, seed=1)
    assert fit.model_in.df == [1000] and len(fit.approach.llh) < 13


@pytest.mark.parametrize("seed", range(5))
def test_tied_counts_pay_for_no_cluster(seed):
    counts = np.random.default_rng(0).poisson(np.repeat([[1, 8, 3], [9, 1, 12]], 500, 0))
    fit = fit_smm(counts, [1, 2, 4], seed=seed)
    assert (fit.n_clusters, fit.converged) == (2, True)
    assert np.nanmin(list(fit.scores.values())) == fit.bic


def test_a_pile_up_at_a_limit_is_marked_and_left_out_of_the_scores(tmp_path):
    x = np.r_[blobs([700, 300], [[1000], [2500]], 6, 250)[0][:, 0], np.zeros(30)]
    fit = fit_smm(x, range(1, 4), seed=1)
    assert (fit.n_clusters, fit.converged, len(fit.labels)) == (2, True, 1030)
    assert np.array_equal(fit.scored, x != 0) and "30 rows hold" in fit.notes[-1]
    assert fit.scores == fit_smm(x[fit.scored], range(1, 4), seed=1).scores
    mp.save_mat(tmp_path / "fit.mat", fit.variables())
    assert np.array_equal(mp.load_fit(tmp_path / "fit.mat").scored, fit.scored)


def test_a_collapsed_fit_has_no_score_and_is_not_chosen():
    X = groups([100, 100, 100], 2)[0]
    X[:, 1] = X[:, 1].round()
    X[:100, 1] = 0
    assert fit_smm(X, 3, seed=1).collapsed
    fit = fit_smm(X, [1, 3], seed=1)
    assert fit.n_clusters == 1 and np.isnan(fit.scores[3]) and "k = 3 would" in fit.notes[-1]


def test_too_few_rows_get_a_note():
    assert "43 rows are too few for 183 param" in repr(fit_smm(groups([21, 22], 12)[0], 2, seed=1))
    assert fit_smm(groups([50, 50], 12)[0], 2, seed=1).notes == []


@pytest.mark.parametrize("problem", ["a noisy cross", "many fill values", "small, far and tied"])
@pytest.mark.parametrize("units", [1, 1e-10])
def test_every_default_fit_is_a_sound_run_of_the_port_on_all_the_rows(problem, units):
    X, truth = CLEAR_GROUPS[problem](0)
    fit = fit_smm(X * units, truth.max(), seed=1)
    mp.assert_matches(mp.smm_em(X.T * units, fit.model_in, fit.conf), fit.model_out, rtol=0)
    assert (fit.thin, fit.flat, fit.rejections) == ((), (), [])
    assert fit.llh == pytest.approx(fit.score_samples(X * units).mean())
    assert accuracy(fit.labels[: len(truth)], truth) > 0.98


def test_standard_units_hide_the_rounding_of_a_change_of_units():
    X, other = POINTS.T.round(1), POINTS.T.round(1) * -0.3 + 7
    same = Units.of(X).standard(X) == Units.of(other).standard(other)
    assert same.mean() > 0.999


def test_one_k_has_a_score_too():
    fit = fit_smm(POINTS, 3, seed=1)
    assert (fit.n_clusters, fit.scores, fit.scored.all()) == (3, {3: fit.bic}, True)
