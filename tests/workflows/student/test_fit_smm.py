import numpy as np
import pandas as pd
import pytest
from helpers import golden
from scipy import stats
from student_problems import groups

import matport as mp
from matport import MatportError, fit_smm
from matport.workflows.samples import accuracy, heavy_tailed_clusters

POINTS, TRUTH = heavy_tailed_clusters()


def test_the_default_fit_is_quiet_converged_and_a_run_of_the_port():
    fit = fit_smm(POINTS, 3, seed=1)
    assert (fit.stop_reason, fit.notes, accuracy(fit.labels, TRUTH) > 0.97) == (
        "converged",
        [],
        True,
    )
    mp.assert_matches(mp.smm_em(POINTS.T, fit.model_in, fit.conf), fit.model_out, rtol=0)
    later = fit_smm(POINTS, 3, init=fit, iter_em=501, tol=0)
    assert np.array_equal(later.labels, fit.labels)
    assert later.model_out.df == pytest.approx(fit.model_out.df, rel=0.005)
    assert np.array_equal(fit_smm(POINTS, 3, seed=2).labels, fit.labels)


def test_df_is_the_maximum_likelihood_one():
    x = stats.t.rvs(7, size=400, random_state=3)
    assert fit_smm(x, 1).model_out.df[0] == pytest.approx(stats.t.fit(x)[0], rel=0.005)


@pytest.mark.parametrize(("units", "origin"), [([-1e3, -1e-3], [-5e6, 2]), ([1e-12, 1e40], 0)])
def test_units_and_origin_change_no_label(units, origin):
    X = groups([60, 60, 60], 2, apart=2.5)[0].round(1)
    fit = fit_smm(X * units + origin, 3, seed=1)
    assert np.array_equal(fit.labels, fit_smm(X, 3, seed=1).labels) and fit.converged
    mp.assert_matches(mp.smm_em(fit.data.T, fit.model_in, fit.conf), fit.model_out, rtol=0)


def test_a_coarse_grid_gets_a_fit_that_says_why_it_stopped():
    fit = fit_smm(np.random.default_rng(0).normal(10, 3, 1000).round(), 10, seed=1)
    assert (fit.stop_reason, fit.thin, fit.flat) == ("collapse", (), ()) and "tied" in repr(fit)


def test_bic_chooses_from_a_range_and_the_scores_are_shown():
    fit = fit_smm(POINTS, range(1, 5), seed=1)
    assert len(fit.model_out.df) == min(fit.scores, key=fit.scores.get) == 3
    assert fit.bic == pytest.approx(-2 * fit.score_samples(POINTS).sum() + 20 * np.log(900))
    assert f"{fit.bic:,.1f}  chosen" in repr(fit) and list(fit.scores) == [1, 2, 3, 4]
    assert np.isnan(fit_smm(POINTS[:10], [1, 4], seed=1).scores[4])


def test_bic_does_not_buy_a_component_for_fill_values():
    X = groups([100] * 3, 3)[0]
    X[::40, 1] = -9999
    fit = fit_smm(X, range(2, 6), seed=1)
    assert len(fit.model_out.df) == 3 and "8 rows hold a far value" in fit.notes[-1]
    assert np.array_equal(np.flatnonzero(fit.U < 1e-4), range(0, 300, 40))


def test_densities_memberships_and_U_are_the_mixtures():
    fit, new = fit_smm(POINTS, 3, seed=1), np.array([[0.0, 0], [6, 2], [90, -70]])
    out = fit.model_out
    parts = list(zip(out.means.T, out.covs.T, out.df, strict=True))
    joint = out.weights * np.transpose([stats.multivariate_t(*part).pdf(new) for part in parts])
    assert fit.score_samples(new) == pytest.approx(np.log(joint.sum(axis=1)))
    assert fit.predict_proba(new) == pytest.approx(joint / joint.sum(axis=1, keepdims=True))
    U = [(df + 2) / (df + mp.loggausspdf(new.T, mean, cov)[1]) for mean, cov, df in parts]
    assert fit.predict_u(new) == pytest.approx(
        (fit.predict_proba(new) * np.transpose(U)).sum(axis=1)
    )
    assert np.array_equal(fit.predict_u(POINTS), fit.U) and fit.predict_u(new)[2] < 0.01


def test_a_sample_has_the_mixture_that_it_was_drawn_from():
    fit = fit_smm(POINTS, 3, seed=1)
    rows, labels = fit.sample(300_000, seed=1)
    again = fit_smm(rows, 3, init=fit, tol=1e-7)
    mp.assert_matches(again.model_out.covs, fit.model_out.covs, rtol=0.15)
    assert np.mean(again.labels == labels) > 0.97 and fit.sample()[0].shape == (1, 2)


def test_an_earlier_fit_as_the_start_takes_its_columns_by_name():
    frame = pd.DataFrame(POINTS, columns=["a", "b"])
    fit = fit_smm(frame, 3, seed=1)
    again = fit_smm(frame[["b", "a"]].assign(note="x"), 3, init=fit)
    assert again.columns == ["a", "b"] and np.array_equal(again.labels, fit.labels)
    with pytest.raises(MatportError, match="lacks the fitted column 'b'"):
        fit_smm(frame.rename(columns={"b": "c"}), 3, init=fit)


def test_init_random_is_the_authors_training_step():
    conf = {"iter_em": 100, "tol": 1e-4, "Initialization": "Random", "FLAG": "SMM"}
    expected = mp.smm_em(POINTS.T, mp.initialization(POINTS.T, 3, conf, seed=1), conf)
    fit = fit_smm(POINTS, 3, seed=1, init="Random")
    mp.assert_matches(fit.model_out, expected, rtol=0)
    assert accuracy(fit.labels, TRUTH) > 0.97 and set(fit.labels) == {1, 2, 3}
    assert np.array_equal(fit.memberships.argmax(axis=1) + 1, fit.labels)
    assert np.array_equal(fit.predict(POINTS), fit.labels)
    assert (fit.stop_reason, fit.notes) == ("converged", [])


def test_fit_smm_takes_lists_and_frames_and_predicts_by_column_name():
    frame = pd.DataFrame(POINTS, columns=["a", "b"])
    fit = fit_smm(frame, 3, seed=1)
    assert np.array_equal(fit_smm(POINTS.tolist(), 3, seed=1).labels, fit.labels)
    assert np.array_equal(fit.predict(frame[["b", "a"]].assign(note="x")), fit.labels)
    assert fit.predict(frame.iloc[500][::-1]).tolist() == [fit.labels[500]]
    assert fit.predict(POINTS[0]).tolist() == [fit.labels[0]]
    with pytest.raises(MatportError, match="column 'note' of data is not numeric"):
        fit_smm(frame.assign(note="x"), 3)


def test_an_unseeded_fit_can_be_repeated_from_its_seed():
    fit = fit_smm(POINTS[:, 0], 2)
    assert np.array_equal(fit_smm(POINTS[:, 0], 2, seed=fit.seed).model_out.llh, fit.model_out.llh)


def test_restarts_keep_the_likeliest_fit():
    one, many = (
        fit_smm(POINTS, 5, seed=2, init="Random", restarts=n).model_out.llh[-1] for n in (1, 8)
    )
    assert many > one


def test_a_fit_that_collapses_onto_tied_values_is_reported_and_ranks_last():
    data = POINTS[:700].copy()
    data[::8, 1] = 0
    start = {"weights": [0.9, 0.1], "means": np.zeros((2, 2)), "df": [5, 5]}
    collapsed = fit_smm(
        data, 2, init=start | {"covs": np.dstack([9 * np.eye(2), np.diag([9, 1e-9])])}
    )
    assert collapsed.flat == (2,) and "collapsed" in repr(collapsed)
    best = fit_smm(data, 2, seed=1, init="Random", restarts=10)
    assert best.model_out.llh[-1] < collapsed.model_out.llh[-1]
    assert accuracy(best.labels, TRUTH[:700]) > 0.95


def test_a_failed_start_is_skipped():
    data = np.r_[np.zeros((300, 2)), POINTS[:100]]
    assert any(
        "skipped" in " ".join(fit_smm(data, 2, seed=s, init="Random", iter_em=3).notes)
        for s in range(5)
    )


def test_the_iteration_limit_and_thin_components_are_reported():
    X, model, _ = golden("SMM_EM-chol_rejects_one_of_two").inputs
    fit = fit_smm(X.T, 2, init=model, iter_em=3, tol=0)
    assert (fit.stop_reason, fit.thin, fit.rejections) == (
        "iteration limit",
        (1,),
        [(2, 1), (3, 1)],
    )
    assert "iteration limit" in repr(fit) and "component 1: too few points" in repr(fit)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fit_smm(POINTS.T, 2), "transposing"),
        (lambda: fit_smm(POINTS * [1, 0], 2), "column 2 of the data is constant"),
        (lambda: fit_smm(POINTS, 2, init=fit_smm(POINTS, 3, seed=1)), "init has 3 components"),
        (lambda: fit_smm(POINTS, 3, seed=1).predict(np.ones((5, 3))), "must have 2 columns"),
        (lambda: fit_smm(np.arange(3e6), 10**6), "GB of memory"),
        (lambda: fit_smm(POINTS * 1e-9, 2, init="Random"), "swamp it; rescale"),
        (lambda: fit_smm(np.c_[POINTS, POINTS.sum(axis=1)], 2), "column 3 .* function of 1, 2"),
        (lambda: fit_smm(POINTS, range(10**12)), "at least 1"),
        (lambda: fit_smm(POINTS, 3, seed=1).predict([1e200, 0]), "row 1 is so far"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(MatportError, match=cause):
        call()
