"""Each of MATLAB's built-ins, alone."""

import math

import mpmath
import numpy as np
import pytest
from scipy.cluster import hierarchy

from matport.runtime import matlab, products

nan, inf = np.nan, np.inf


def test_argmax_is_one_based_takes_the_first_and_skips_nan():
    A = np.array([[1, nan, nan, nan, 2], [5, 0, nan, -inf, 2], [5, 1, nan, nan, inf]])
    assert matlab.argmax(A).tolist() == [2, 3, 1, 2, 3]
    assert matlab.argmin(-A).tolist() == [2, 3, 1, 2, 3]


@pytest.mark.parametrize("rows", [1, 255, 256, 700])
def test_argmax_of_tall_matrices(rows):
    assert matlab.argmax(np.eye(rows)).tolist() == list(range(1, rows + 1))


def test_find_counts_from_one():
    assert matlab.find(np.array([True, False, True])) == (1, 3)


def test_round_takes_halves_away_from_zero():
    values = [0.5, 1.5, 2.5, -0.5, -2.5, 2.4, 0.49999999999999994]
    assert [matlab.round(x) for x in values] == [1, 2, 3, -1, -3, 2, 0]


def test_chol_reads_upper_triangles_and_fails_one_matrix_at_a_time():
    A = np.array([[[4, 2], [99, 10]], [[1, 2], [0, 1]], [[1, nan], [0, 1]], [[inf, 0], [0, 1]]])
    U, p = matlab.chol(A)
    assert p.tolist() == [False, True, True, True]
    assert U[0].tolist() == [[2, 1], [0, 3]]


def test_cov_is_two_dimensional_and_takes_one_point_for_a_sample():
    assert matlab.cov(np.array([[1.0, 2, 3]])).tolist() == [[1]]
    assert matlab.cov(np.array([[1.0], [2], [3]])).tolist() == [[1]]
    assert matlab.cov(np.array([[1.0, 3], [0, 4]])).tolist() == [[2, 4], [4, 8]]


def test_gammaln():
    assert matlab.gammaln(np.array([0.5, 5])) == pytest.approx(
        [math.log(math.pi) / 2, math.log(24)]
    )


@mpmath.workdps(60)
def test_log_minus_psi_keeps_its_digits():
    for x in [*np.logspace(-12, 18, 100), 9.999, 10]:
        exact = float(mpmath.log(x) - mpmath.digamma(x))
        assert matlab.log_minus_psi(x) == pytest.approx(exact, rel=1e-14, abs=0)


@pytest.mark.parametrize("root", [1e-200, 0.003, 0.7, 19.99, 1e5, 1e30])
def test_fzero_finds_df_to_rounding(root):
    c = matlab.log_minus_psi(root / 2)
    found = matlab.fzero(lambda f: 1 / matlab.log_minus_psi(f / 2) - 1 / c, 1 / c, 2 / c)
    assert found == pytest.approx(root, rel=3e-14, abs=0)


def test_linear_fit():
    x, y = np.array([1.0, 2, 4, 9]), np.array([3.0, 1, 4, 1])
    assert matlab.linear_fit(x, y) == pytest.approx(np.polyval(np.polyfit(x, y, 1), x))


def test_linkage_counts_nodes_from_one_and_merges_nan_last():
    assert matlab.linkage(np.array([4.0, 1, 6])).tolist() == [[1, 3, 1], [2, 4, 5]]
    assert matlab.linkage(np.array([nan, -inf, 2]))[0].tolist() == [2, 3, 2]
    assert matlab.linkage(np.empty(0)).shape == (0, 3)


def test_cluster_cuts_as_scipy_does():
    distances = np.random.default_rng(0).random(45)
    for k in range(1, 11):
        ours = matlab.cluster(matlab.linkage(distances), k)
        theirs = hierarchy.cut_tree(hierarchy.linkage(distances, "average"), k).ravel()
        assert np.array_equal(ours[:, None] == ours, theirs[:, None] == theirs)


@pytest.mark.parametrize("distances", [[-1e-17, 1, 1, 1, 1, 2], [1] * 6])
def test_cluster_gives_k_groups_on_negative_and_tied_heights(distances):
    Z = matlab.linkage(np.array(distances, float))
    assert [len(set(matlab.cluster(Z, k))) for k in (1, 2, 3, 4)] == [1, 2, 3, 4]


def test_rng_is_matlabs_stream():
    assert matlab.rng(0).random_sample(3) == pytest.approx([0.8147, 0.9058, 0.1270], abs=5e-5)
    assert matlab.rng(1).random_sample(3) == pytest.approx([0.4170, 0.7203, 0.0001], abs=5e-5)


def test_randperm():
    assert sorted(matlab.randperm(9, 9, matlab.rng(1))) == list(range(1, 10))


@pytest.mark.parametrize("d", [1, 3, 4, 48, 70])
def test_products_equal_the_plain_ones(d):
    rng = np.random.default_rng(d)
    L, Xo, out = np.tril(rng.random((2, d, d))), rng.random((2, d, 9)), np.empty((2, d, d))
    products.gram(Xo, out)
    assert np.allclose(out, Xo @ Xo.mT, rtol=1e-13) and np.array_equal(out, out.mT)
    assert np.allclose(products.lower_times(L, Xo), L @ Xo, rtol=1e-13)
