"""One test for each heuristic of `fit_mbhc`'s search, which fails without it."""

import tracemalloc

import numpy as np
import pytest
from direction_data import (
    AXES,
    TILTED,
    compass,
    pair,
    ridges,
    scattered,
    separated,
    unit,
    whole_millimetres,
)

from matport import fit_mbhc
from matport.workflows.samples import accuracy

SEEDS = range(4)


def counts(make, seeds=SEEDS, **options):
    """The numbers of clusters that are found in the data `make(seed)`."""
    return {fit_mbhc(make(seed), seed=seed, **options).n_clusters for seed in seeds}


def kappas(fit):
    return sorted(fit.clusters.src_params.kappa)


@pytest.mark.parametrize("step", [2, 5, 10])
def test_rounded_angles_make_no_cluster(step):
    assert counts(lambda seed: compass(separated([300] * 3, seed, 400, TILTED)[0], step)) == {3}


@pytest.mark.parametrize("kappa", [30, 400])
def test_one_decimal_makes_no_cluster(kappa):
    assert counts(lambda seed: separated([500] * 6, seed, kappa)[0].round(1)) == {6}


@pytest.mark.parametrize("tilt", [0.1, 0.3])
def test_rounded_angles_make_no_cluster_near_the_pole(tilt):
    assert counts(lambda seed: compass(separated([3000], seed, 400, [(tilt, 0, 1)])[0], 10)) == {1}


def test_repeated_rows_do_not_bias_kappa():
    vectors, _ = separated([500, 500, 300], kappa=[50_000, 50_000, 5])
    fit = fit_mbhc(np.r_[vectors, vectors[::6]], seed=1)
    assert kappas(fit) == pytest.approx(kappas(fit_mbhc(vectors, seed=1)), rel=0.05)


@pytest.mark.parametrize("block", [100, 200, 600])
def test_a_copied_block_makes_no_cluster(block):
    def copied(seed):
        vectors, _ = separated([200] * 3, seed, 50)
        return np.r_[vectors, np.tile(vectors[:block], (9, 1))]

    assert counts(copied, range(6)) == {3}


def test_resampled_rows_make_no_cluster():
    def resampled(seed):
        return np.random.default_rng(seed).choice(separated([100] * 6, seed, 50)[0], 2400)

    assert counts(resampled, range(12)) == {6}


def test_a_copied_table_on_a_grid_makes_no_cluster():
    assert counts(lambda s: np.tile(compass(separated([100] * 3, s, 100)[0], 3), (20, 1))) == {3}


def test_a_much_copied_row_on_a_grid_makes_no_cluster():
    def spiked(seed):
        vectors = compass(separated([300] * 3, seed, 50)[0], 2)
        return np.r_[vectors, np.tile(vectors[:3], (40, 1))]

    assert counts(spiked) == {3}


@pytest.mark.parametrize(("curved", "flat"), [(3000, 250), (300, 100)])
def test_a_noise_free_plane_among_curved_surfaces_is_a_cluster(curved, flat):
    fit = fit_mbhc(np.r_[separated([curved], kappa=5)[0], [[0.8, 0.6, 0]] * flat], seed=1)
    assert accuracy(fit.labels, np.arange(curved + flat) < curved) > 0.999


def test_many_coarsely_rounded_clusters_keep_their_counts():
    means = [*AXES[:6], (1, 1, 1), (-1, 1, 1), (1, -1, 1), (1, 1, -1), (-1, -1, 1), (-1, 1, -1)]
    assert counts(lambda seed: separated([150] * 12, seed, 1500, means)[0].round(1)) == {12}


@pytest.mark.parametrize(("size", "strays"), [(400, 20), (20, 2)])
def test_scattered_strays_make_no_cluster(size, strays):
    for seed in SEEDS:
        planes, truth = separated([size] * 3, seed, 20_000, [*pair(10, 20_000), (0, 1, 0)])
        fit = fit_mbhc(np.r_[planes, scattered(strays, seed)], seed=seed)
        assert (fit.n_clusters, accuracy(fit.labels[: 3 * size], truth)) == (3, 1)
        assert np.array_equal(fit.used, np.arange(len(fit.used)) < 3 * size)


def test_fewer_clusters_than_planes_leave_no_plane_out():
    vectors, truth = separated([300, 300, 100], kappa=20_000, means=[*pair(60, 20_000), (-1, 0, 0)])
    for seed in SEEDS:
        fit = fit_mbhc(vectors, seed=seed, n_clusters=2)
        assert fit.used.all() and accuracy(fit.labels, truth == 3) == 1


def test_close_planes_beside_a_broad_cluster_are_told_apart():
    means = [*pair(8, 20_000), (0, 1, 0)]
    assert counts(lambda s: separated([500, 500, 1000], s, [20_000, 20_000, 3], means)[0]) == {3}


def test_a_fan_of_close_planes_is_told_apart():
    means = [(0, 1, 0), *(pair(8 * i, 50_000)[1] for i in range(5))]
    assert counts(lambda s: separated([1500] + [300] * 5, s, [3] + [50_000] * 5, means)[0]) == {6}


def test_a_small_table_gets_the_number_with_the_lowest_score():
    for seed in range(1, 4):
        vectors, _ = separated([20, 14, 6], seed, 100, [(0, 1, 0), *pair(4, 100)])
        fit = fit_mbhc(vectors, seed=seed)
        assert fit.n_clusters == min(fit.scores, key=fit.scores.get) == 3


@pytest.mark.parametrize("n_clusters", [None, 3])
def test_twenty_rows_among_200_000_are_found(n_clusters):
    vectors, truth = separated([100_000, 100_000, 20], kappa=200)
    fit = fit_mbhc(vectors, 4, seed=1, n_clusters=n_clusters)
    assert (fit.n_clusters, accuracy(fit.labels, truth), fit.used.all()) == (3, 1, True)


def test_a_streak_of_strays_is_no_group():
    angles = np.linspace(0.3, 1.3, 40)
    streak = np.c_[np.cos(angles), np.sin(angles), np.zeros(40)]
    fit = fit_mbhc(np.r_[separated([50_000] * 2, kappa=2000)[0], streak], 4, seed=1)
    assert fit.n_clusters == 2 and not fit.used[-40:].any()


def test_copied_strays_are_no_group():
    vectors = np.r_[separated([200] * 3, kappa=1000)[0], -np.eye(3), [[-0.6, -0.8, 0]]]
    assert counts(lambda _: np.tile(vectors, (4, 1))) == {3}


@pytest.mark.parametrize("pairs", [1, 3])
def test_true_clusters_three_sigmas_apart_stay_two(pairs):
    means = [np.roll(mean, turn) for turn in range(pairs) for mean in pair(3, 200)]
    assert counts(lambda seed: separated([500] * 2 * pairs, seed, 200, means)[0]) == {2 * pairs}


@pytest.mark.parametrize("k_max", [4, 15])
def test_a_ridge_is_one_cluster(k_max):
    for seed in SEEDS:
        fit = fit_mbhc(ridges(500, seed)[0], k_max, seed=seed)
        assert fit.n_clusters == 3 and fit.used.sum() >= 1499


@pytest.mark.parametrize("noise", [0.1, 0.3])
def test_whole_millimetres_give_the_planes_and_one_cluster_for_the_creases(noise):
    for seed in range(12):
        normals, plane = whole_millimetres(seed, noise)
        fit = fit_mbhc(normals, seed=seed)
        assert fit.n_clusters <= 4 and accuracy(fit.label_image, plane) > 0.96


def test_the_creases_of_a_larger_frame_are_one_cluster():
    for seed in SEEDS:
        normals, plane = whole_millimetres(seed, scale=3)
        fit = fit_mbhc(normals, seed=seed)
        assert fit.n_clusters <= 4 and accuracy(fit.label_image, plane) > 0.98


def test_small_round_clusters_are_no_creases():
    for seed in range(2):
        vectors, truth = separated([10_000, 10_000, 200, 150], seed, 40)
        fit = fit_mbhc(np.r_[vectors, scattered(300, seed)], seed=seed)
        assert fit.n_clusters == 4 and accuracy(fit.labels[: len(truth)], truth) > 0.99


def test_clutter_is_a_cluster_apart_from_the_walls():
    for seed in range(2):
        clutter, _ = separated([500] * 2, seed, 6, [(1, 0, 0.3), (0, 1, 0.3)])
        fit = fit_mbhc(np.r_[ridges(300, seed)[0], clutter], seed=seed)
        assert fit.n_clusters == 4 and kappas(fit)[0] < 10 and kappas(fit)[1] > 50


def test_a_walls_fringe_is_no_cluster():
    """The small peak beside the wall is pooled as clutter, and EM moves that onto the wall."""

    def fringed(seed):
        means = (1, 0, 0), (1, 0, 0), (1, 0.5, 0)
        wall, _ = separated([800, 500, 40], seed, [1000, 40, 500], means)
        return np.r_[wall, ridges(300, seed)[0][300:]]

    assert counts(fringed, range(2)) == {3}


def test_more_clusters_than_there_are_can_be_asked_for():
    for seed in SEEDS:
        fit = fit_mbhc(compass(separated([10] * 3, seed)[0], 5), seed=seed, n_clusters=14)
        assert set(fit.start) == set(range(1, 15))


def test_a_fit_that_only_creeps_has_converged():
    vectors, _ = separated([10_000] * 2, 1, 200, pair(1, 200))
    fit = fit_mbhc(vectors, 4, seed=1, n_clusters=4)
    assert (fit.iterations, fit.converged, fit.notes) == (199, True, [])


def test_one_or_two_rows_are_no_cluster():
    assert counts(lambda seed: scattered(3, seed), range(10)) == {1}


def test_one_cluster_is_handed_on_as_two_halves_that_do_not_overflow():
    for seed in range(8):
        fit = fit_mbhc(separated([60], seed, 300)[0], seed=seed)
        assert fit.n_clusters == 1 and len(fit.params.weight) == 2 and kappas(fit)[0] < 500
        assert fit.params.source.kappa.max() < 707


@pytest.mark.parametrize(("rows", "k_max"), [(100_000, 15), (3000, 60)])
def test_memory_follows_the_chosen_clusters_and_not_the_search(rows, k_max):
    vectors = unit(separated([rows // 2] * 2)[0])
    fit_mbhc(vectors[:99], seed=1)  # imports
    tracemalloc.start()
    fit_mbhc(vectors, k_max, seed=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6
