import numpy as np
import pandas as pd
import pytest
from direction_data import ridges, scattered, separated
from helpers import planes
from scipy import stats

import matport as mp
from matport import MatportError, fit_mbhc
from matport.runtime.calls import collecting_deviations
from matport.workflows.samples import accuracy, direction_clusters

VECTORS, GROUPS = direction_clusters()


@pytest.fixture(scope="module")
def fit():
    return fit_mbhc(VECTORS, seed=1)


def test_literal_is_the_authors_demo():
    params = mp.annihilate_comp(mp.bd_vmfmm(VECTORS, 15, seed=1))
    _, allIC, allClust = mp.get_hc_ic_bd(VECTORS, params)
    fit = fit_mbhc(pd.DataFrame(VECTORS), seed=1, literal=True)
    mp.assert_matches(
        [fit.params, fit.allIC_BD, fit.allClust_BD], [params, allIC, allClust], rtol=0
    )
    assert fit.numComp == mp.wplr(range(1, 16), allIC.BIC, [1, 30])[0] == 4
    assert np.array_equal(fit.predict(VECTORS), fit.labels)


def test_the_literal_demo_labels_clean_planes_1_and_says_so():
    fit = fit_mbhc(planes()[0], seed=1, literal=True)
    assert set(fit.labels) == {1} and fit.stop_reason == "overflow" and "overflowed" in repr(fit)


@pytest.mark.parametrize("sizes", [[10], [300], [10] * 3, [10] * 7, [40] * 7, [1000, 10, 300, 15]])
@pytest.mark.parametrize("seed", range(4))
def test_the_true_number_is_chosen_quietly(sizes, seed):
    vectors, truth = separated(sizes, seed)
    for k_max in 15, len(sizes):
        fit = fit_mbhc(vectors, k_max, seed=seed)
        assert (fit.numComp, fit.notes) == (len(sizes), []) and accuracy(fit.labels, truth) > 0.97


@pytest.mark.parametrize("seed", range(3))
def test_a_few_strays_change_neither_the_number_nor_the_spread(seed):
    vectors, truth = separated([200] * 3, seed, kappa=2000)
    fit = fit_mbhc(np.r_[vectors, [[-0.6, -0.8, 0], [0, 0.6, -0.8]]], seed=seed)
    assert (fit.numComp, accuracy(fit.labels[:600], truth)) == (3, 1)
    assert fit.clusters.src_params.kappa == pytest.approx([2000] * 3, rel=0.25)


def test_the_peaks_choose_where_the_criterion_never_turns():
    vectors, truth = ridges()
    fit = fit_mbhc(vectors, 12, seed=1)
    assert min(fit.scores, key=fit.scores.get) > 10 and "peaks" in repr(fit)
    assert (fit.selection, fit.n_clusters, accuracy(fit.labels, truth)) == ("peaks", 3, 1)


def test_the_summary_claims_the_lowest_score_only_where_it_is(fit):
    assert "4 chosen by the lowest BIC\n" in repr(fit)
    copied = fit_mbhc(np.tile(VECTORS[::10], (20, 1)), seed=1)
    assert min(copied.scores, key=copied.scores.get) > 4
    assert "4 chosen by the lowest BIC of a smoothed sample" in repr(copied)


def test_the_criterion_or_the_number_of_clusters_can_be_chosen():
    assert set(fit_mbhc(3 * VECTORS, 6, seed=1, n_clusters=2, normalize=True).labels) == {1, 2}
    fit = fit_mbhc(VECTORS, 8, seed=1, criterion="icl", wt=(1, 1), literal=True)
    assert fit.numComp == mp.wplr(range(1, 9), fit.allIC_BD.ICL)[0]
    assert fit_mbhc(VECTORS, 6, seed=1, criterion="beta_min").numComp == 4


def test_rows_are_scaled_to_length_1(fit):
    longer = fit_mbhc(1.01 * VECTORS, seed=1)
    assert np.array_equal(longer.labels, fit.labels) and np.allclose(longer.vectors, VECTORS)


def test_holes_stay_out_of_the_fit_and_an_image_keeps_its_shape(fit):
    rows = np.ma.array(np.r_[VECTORS, np.ones((50, 3))])
    rows[2000:2010], rows[2010:2030, 1], rows[2030:] = 0, np.nan, np.ma.masked
    image = rows.reshape(41, 50, 3, order="F")
    holed = fit_mbhc(image, seed=1)
    assert holed.bic == pytest.approx(fit.bic) and "2,000 and 50 holes" in repr(holed)
    expected = np.r_[fit.labels, [0] * 50].reshape(41, 50, order="F")
    assert np.array_equal(holed.label_image, expected) and holed.notes == []
    assert np.array_equal(holed.predict_image(image), expected)
    assert not holed.memberships[2000:].any() and np.isnan(holed.score_samples(rows)[2000:]).all()


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("white", [1, 255, 65535])
def test_a_normal_map_is_decoded(white, normalize):
    vectors, truth = planes([20_000] * 3)
    pixels = np.round((vectors + 1) * 127.5) / 255 * white
    fit = fit_mbhc(np.r_[pixels, [[white] * 3] * 700, [[0, 0, 0]]], seed=1, normalize=normalize)
    assert np.abs(fit.vectors[:600] - vectors).max() < 0.01 and "decoded" in repr(fit)
    assert (fit.numComp, accuracy(fit.labels[:600], truth), fit.labels[600:].max()) == (3, 1, 0)


@pytest.mark.parametrize("kappas", [(1000, 1000, 1000), (2000, 8000, 30000), (1e5, 3e5, 1e6)])
def test_three_clean_planes_are_separated_without_a_warning(kappas):
    vectors, truth = planes(kappas)
    fit = fit_mbhc(vectors, seed=1)
    assert (fit.numComp, fit.notes, accuracy(fit.labels, truth)) == (3, [], 1)
    assert sorted(fit.clusters.src_params.kappa) == pytest.approx(kappas, rel=0.2)


@pytest.mark.parametrize("jitter", [0, 1e-15, 1e-9])
@pytest.mark.parametrize("groups", [1, 2, 3, 6])
def test_groups_of_identical_directions_are_grouped(groups, jitter):
    rng = np.random.default_rng(0)
    vectors = np.repeat(VECTORS[::300][:groups], 20, axis=0) + jitter * rng.random((20 * groups, 3))
    fit = fit_mbhc(vectors, seed=1)
    assert accuracy(fit.labels, np.arange(20 * groups) // 20) == 1
    assert np.isfinite(fit.clusters.src_params.kappa).all()


def test_densities_and_labels_are_the_mixtures(fit):
    source, weight = fit.clusters.src_params, fit.clusters.weight
    parts = [stats.vonmises_fisher(*part) for part in zip(source.mu, source.kappa, strict=True)]
    joint = weight * np.transpose([part.pdf(VECTORS) for part in parts])
    assert fit.score_samples(VECTORS) == pytest.approx(np.log(joint.sum(axis=1)), abs=1e-6)
    assert np.array_equal(joint.argmax(axis=1) + 1, fit.labels)
    assert np.array_equal(fit.predict(VECTORS), fit.labels) and accuracy(fit.labels, GROUPS) > 0.99
    assert fit.memberships == pytest.approx(joint / joint.sum(axis=1, keepdims=True), abs=1e-6)
    rows, labels = fit.sample(5000, seed=1)
    assert np.mean(fit.predict(rows) == labels) > 0.99


@pytest.mark.parametrize(
    "vectors",
    [
        VECTORS,
        separated([200])[0],
        np.r_[separated([200] * 2, kappa=500)[0], [[0, 0, 0], [-1, 0, 0], [np.nan] * 3]],
        np.round((ridges(200)[0] + 1) * 127.5),
        (planes([30_000] * 3)[0] + 1) / 2,
    ],
    ids=["plain", "one cluster", "a stray and holes", "a map with peaks", "a map from 0 to 1"],
)
def test_the_ports_repeat_a_fit_from_its_start(vectors):
    fit = fit_mbhc(vectors, seed=2)
    V = fit.vectors[fit.used]
    with collecting_deviations():
        params = mp.bd_vmfmm(V, fit.start.max(), fit.start)
        repeated = [params, *mp.get_hc_ic_bd(V, params)]
    ours = [fit.params, fit.Clusters_Params, fit.allIC_BD, fit.allClust_BD]
    mp.assert_matches(ours, repeated, rtol=0)
    assert np.array_equal(fit.finalClust, repeated[3][:, fit.n_clusters - 1])

    logs = fit.score_samples(V)
    assert fit.llh == pytest.approx(logs.mean()) and (fit.converged, fit.notes) == (True, [])
    assert fit.bic == pytest.approx(-2 * logs.sum() + (5 * fit.n_clusters - 1) * np.log(len(V)))
    assert list(fit.scores) == list(range(1, 16)) and fit.scores[fit.n_clusters] == fit.bic


@pytest.mark.parametrize("criterion", ["BIC", "ICL", "AIC", "Beta_min"])
def test_the_searchs_scores_are_the_ports_criteria(criterion):
    """Level 4 is scored by the search in one fit, and by the ports in the other."""
    three, four = (fit_mbhc(VECTORS, 5, seed=1, criterion=criterion, n_clusters=k) for k in (3, 4))
    assert three.scores[4] == pytest.approx(getattr(four.allIC_BD, criterion)[3], abs=3)


def test_strays_are_left_out_counted_and_labelled():
    vectors = np.r_[separated([200], kappa=1000)[0], [[-1, 0, 0], [0, -1, 0]]]
    fit = fit_mbhc(vectors, seed=1)
    assert list(np.flatnonzero(~fit.used)) == [200, 201] and set(fit.labels) == {1}
    assert "N = 200 and 2 strays" in repr(fit) and len(fit.finalClust) == 200
    assert fit.bic == pytest.approx(fit_mbhc(vectors[:200], seed=1).bic)


def test_the_callback_sees_the_run_that_is_reported():
    steps = []
    fit = fit_mbhc(VECTORS, seed=1, callback=steps.append)
    assert len(steps) == fit.iterations and steps[-1].llh == pytest.approx(2000 * fit.llh)


@pytest.mark.parametrize("rows", [3, 4, 7])
def test_a_handful_of_rows_is_fitted(rows):
    for vectors in scattered(rows), VECTORS[:rows]:
        assert fit_mbhc(vectors, seed=1).labels.all()
        assert fit_mbhc(vectors, seed=1, n_clusters=rows - 1).n_clusters == rows - 1


def test_new_rows_are_decoded_as_the_fits_were(fit):
    """The third plane's pixels have length 1, so on their own they look like plain directions."""
    vectors, _ = separated([300] * 3, kappa=2000, means=[(0, 0, 1), (1, 0, 1), (-1, 0, 1)])
    pixels = (vectors + 1) / 2
    mapped = fit_mbhc(pixels, seed=1)
    for rows in slice(None), slice(600, None), slice(899, None):
        assert np.array_equal(mapped.predict(pixels[rows]), mapped.labels[rows])
        assert np.array_equal(mapped.predict(vectors[rows]), mapped.labels[rows])
    with pytest.raises(MatportError, match="from 0 to 1, but new runs"):
        mapped.predict(255 * pixels)
    with pytest.raises(MatportError, match="from 0 to 255, but new runs"):
        fit_mbhc(255 * pixels, seed=1).predict(pixels)
    with pytest.raises(MatportError, match="the fit was not made on one"):
        fit.predict(255 * pixels)


@pytest.mark.parametrize("origin", [0, [20, 20, 250], [5e5, 4e6, 100]])
def test_positions_are_not_told_to_normalize(origin):
    with pytest.raises(MatportError, match="If the rows are positions") as caught:
        fit_mbhc(np.random.default_rng(0).uniform(0, 5, (100, 3)) + origin)
    assert "normalize" not in str(caught.value)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fit_mbhc(0 * VECTORS, normalize=True), "every row of vectors is zero"),
        (lambda: fit_mbhc(2 * VECTORS), "normalize=True"),
        (lambda: fit_mbhc(np.r_[VECTORS, [[-9999] * 3]]), "row 2001 .* make it NaN"),
        (lambda: fit_mbhc(np.r_[VECTORS, [[1.06, 0, 0]]]), "row 2001 .* has length 1.06"),
        (lambda: fit_mbhc(np.full((48, 64), 2000)), "depth map .*normals_from_depth"),
        (lambda: fit_mbhc(np.tile(np.eye(3), (9, 1)), n_clusters=4), "only 3 components"),
        (lambda: fit_mbhc(VECTORS.T), "looks transposed"),
        (lambda: fit_mbhc(VECTORS[:2]), "at least 3 directions"),
        (lambda: fit_mbhc(np.r_[VECTORS, [[np.inf, 0, 0]]]), r"vectors\(2001,1\) is Inf"),
        (lambda: fit_mbhc(VECTORS[:9], literal=True), "k_max = 15 is more than the 9 points"),
        (lambda: fit_mbhc(VECTORS, n_clusters=16), "more than k_max"),
        (lambda: fit_mbhc(VECTORS, criterion="DIC"), "one of BIC"),
        (lambda: fit_mbhc(VECTORS, 2).label_image, "H x W x 3"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(MatportError, match=cause):
        call()
