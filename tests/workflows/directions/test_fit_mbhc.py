import numpy as np
import pandas as pd
import pytest
from helpers import planes
from scipy import stats

import matport as mp
from matport import MatportError, fit_mbhc
from matport.workflows.samples import accuracy, direction_clusters, labelled, von_mises_fisher

VECTORS, GROUPS = direction_clusters()
AXES = [*np.eye(3), *-np.eye(3), [1, 1, 1]]


def separated(sizes, seed=0, kappa=60):
    rng = np.random.default_rng(seed)
    return labelled([von_mises_fisher(rng, n, AXES[i], kappa) for i, n in enumerate(sizes)])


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
    """Three walls whose normals are each smeared along an arc."""
    rng = np.random.default_rng(0)
    vectors, truth = separated([1000] * 3, kappa=3000)
    vectors += 0.12 * rng.normal(size=(3000, 1)) * np.roll(np.eye(3), 1, axis=1)[truth - 1]
    fit = fit_mbhc(vectors, 12, seed=1, normalize=True)
    assert min(fit.scores, key=fit.scores.get) > 10 and (fit.selection, fit.numComp) == ("peaks", 3)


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
