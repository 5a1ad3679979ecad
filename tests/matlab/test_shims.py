"""Each of MATLAB's built-ins, alone."""

import math

import mpmath
import numpy as np
import pytest
from scipy.cluster import hierarchy
from threadpoolctl import threadpool_info

from matport import kmeanspp, matlab, wplr

nan, inf = np.nan, np.inf


def test_max_is_one_based_takes_the_first_and_skips_nan():
    A = np.array([[1, nan, nan, nan, 2], [5, 0, nan, -inf, 2], [5, 1, nan, nan, inf]])
    value, index = matlab.max(A)
    assert np.array_equal(value, [5, 1, nan, -inf, inf], equal_nan=True)
    assert np.array_equal(matlab.max_value(A, 1), value, equal_nan=True)
    assert index.tolist() == matlab.min(-A.T, dim=2)[1].tolist() == [2, 3, 1, 2, 3]
    assert matlab.min(np.array([nan, 4, 3, 3])) == (3, 3)


@pytest.mark.parametrize("rows", [1, 255, 256, 700])
def test_max_of_tall_matrices(rows):
    assert matlab.max(np.eye(rows))[1].tolist() == list(range(1, rows + 1))


def test_sum_and_length_treat_a_single_row_as_a_vector():
    A = np.array([[1.0, 2, 3], [4, 5, 6]])
    assert matlab.sum(A).tolist() == [5, 7, 9] and matlab.sum(A[:1]).tolist() == [6]
    assert matlab.sum(A[:1], 1).tolist() == [1, 2, 3]
    assert [matlab.length(A), matlab.length(A.T), matlab.length(A[:0])] == [3, 3, 0]


def test_find_counts_from_one_down_the_columns():
    assert matlab.find(np.array([[False, True], [True, True]])).tolist() == [2, 3, 4]


def test_columns_are_dropped_and_grow_back_as_zeros():
    A = np.array([[1.0, 2, 3]])
    kept = matlab.columns(A, matlab.unique(np.array([3, 1, 3])))
    assert matlab.grow(kept, 3).tolist() == [[1, 3, 0]]
    assert matlab.grow(matlab.columns(A, np.array([1, 2, 3])), 3) is A


def test_colon_reaches_its_end_where_arange_does_not():
    starts = [math.log(math.log(N)) / math.log(N) for N in range(3, 3000)]
    assert {len(matlab.colon(a, (1 - a - a) / 20, 1 - a)) for a in starts} == {21}
    assert matlab.colon(1, 2, 6).tolist() == [1, 3, 5]


def test_round_takes_halves_away_from_zero():
    values = [0.5, 1.5, 2.5, -0.5, -2.5, 2.4, 0.49999999999999994]
    assert [matlab.round(x) for x in values] == [1, 2, 3, -1, -3, 2, 0]


def test_chol_reads_the_upper_triangle_and_fails_on_nan():
    A = np.array([[[4, 2], [99, 10]], [[1, 2], [0, 1]], [[1, nan], [0, 1]], [[inf, 0], [0, 1]]])
    assert [matlab.chol(matrix)[1] for matrix in A] == [0, 2, 2, 1]
    assert matlab.chol(A[0])[0].tolist() == [[2, 1], [0, 3]]


def test_cov_is_two_dimensional_and_takes_one_row_for_a_sample():
    assert matlab.cov(np.array([[1.0, 2, 3]])).tolist() == [[1]]
    assert matlab.cov(np.array([[1.0], [2], [3]])).tolist() == [[1]]
    assert matlab.cov(np.array([[1.0, 0], [3, 4]])).tolist() == [[2, 4], [4, 8]]
    assert matlab.cov(np.array([[7.0]])).tolist() == [[0]]


@pytest.mark.parametrize("start", [0.01, 4, 5000])
@pytest.mark.parametrize("root", [1e-200, 0.003, 0.7, 19.99])
@mpmath.workdps(40)
def test_fzero_finds_df_to_rounding(root, start):
    c = float(mpmath.log(root / 2) - mpmath.digamma(root / 2))
    found = matlab.fzero(lambda f: math.log(f / 2) - matlab.psi(f / 2) - c, start)
    assert found == pytest.approx(root, rel=3e-14, abs=0)


def test_fzero_stays_where_there_is_no_change_of_sign():
    assert matlab.fzero(lambda f: 1e-16, 1e17) == matlab.fzero(lambda f: 0, 1e17) == 1e17


def test_linkage_counts_nodes_from_one_and_merges_nan_last():
    assert matlab.linkage(np.array([4.0, 1, 6]), "average").tolist() == [[1, 3, 1], [2, 4, 5]]
    assert matlab.linkage(np.array([nan, -inf, 2]), "average")[0].tolist() == [2, 3, 2]
    assert matlab.linkage(np.empty(0), "average").shape == (0, 3)


def test_cluster_cuts_as_scipy_does():
    distances = np.random.default_rng(0).random(45)
    for k in range(1, 11):
        ours = matlab.cluster(matlab.linkage(distances, "average"), k)
        theirs = hierarchy.cut_tree(hierarchy.linkage(distances, "average"), k).ravel()
        assert np.array_equal(ours[:, None] == ours, theirs[:, None] == theirs)


@pytest.mark.parametrize("distances", [[-1e-17, 1, 1, 1, 1, 2], [1] * 6])
def test_cluster_gives_k_groups_on_negative_and_tied_heights(distances):
    Z = matlab.linkage(np.array(distances, float), "average")
    assert [len(set(matlab.cluster(Z, k))) for k in (1, 2, 3, 4)] == [1, 2, 3, 4]


def test_nearest_is_one_based():
    assert matlab.nearest(np.array([[5.0, 0, 2]]), np.array([[-1.0, 1.2, 9]])).tolist() == [2, 3, 1]


def test_kmeans_stops_after_100_iterations():
    X = np.linspace(-1, 1, 30_001)[:, None]  # the boundaries creep for hundreds of steps
    idx, means = matlab.kmeans(X, 20, 1, using=kmeanspp)
    after = [kmeanspp(X.T - X.mean(), 20, seed=1, max_iter=n)[0] for n in (100, 101)]
    assert np.array_equal(idx, after[0]) and not np.array_equal(idx, after[1])
    assert means[0] == pytest.approx(X[idx == 1].mean())


def test_rng_is_matlabs_stream():
    assert matlab.rng(0).random_sample(3) == pytest.approx([0.8147, 0.9058, 0.1270], abs=5e-5)
    assert matlab.rng(1).random_sample(3) == pytest.approx([0.4170, 0.7203, 0.0001], abs=5e-5)


# MATLAB's own output. The first two are from MathWorks' pages for randperm and RandStream's
# randperm. The rest are from public posts and files; the last two streams are inferred.
@pytest.mark.parametrize(
    ("seed", "offset", "calls", "outputs"),
    [
        (0, 0, [(8, 4), (8, 4)], "6 4 7 3; 8 7 5 4"),
        (0, 0, [(6,), (10, 3)], "6 3 5 1 2 4; 1 8 9"),
        (42, 0, [(15,)], "11 7 6 5 15 14 1 4 9 10 3 13 8 2 12"),
        (0, 0, [(100, 20)], "82 90 13 89 61 10 27 51 97 88 15 87 85 43 69 98 36 77 65 78"),
        (0, 1333, [(8, 8), (8, 4)], "1 4 5 2 8 7 3 6; 2 3 7 6"),
    ],
)
def test_randperm_gives_matlabs_recorded_outputs(seed, offset, calls, outputs):
    stream = matlab.rng(seed)
    stream.random_sample(offset)
    drawn = [" ".join(map(str, matlab.randperm(stream, *call))) for call in calls]
    assert "; ".join(drawn) == outputs


def test_randperm_draws_k_different_numbers_by_each_of_its_rules():
    stream = matlab.rng(1)
    for k in range(1, 41):
        picks = matlab.randperm(stream, 40, k)
        assert len(set(picks) & set(range(1, 41))) == len(picks) == k


@pytest.mark.parametrize("d", [1, 3, 4, 48, 70])
def test_the_threaded_built_ins_equal_the_plain_ones(d):
    rng = np.random.default_rng(d)
    X = rng.random((d, 600_001 // d))
    L, W = np.tril(rng.random((d, d))) + d * np.eye(d), rng.random((X.shape[1], 11))
    with matlab.session():
        pairs = [
            (L @ matlab.mldivide(L, X), X),
            *[(matlab.mtimes(A, B), A @ B) for A, B in [(X, X.T), (X, W), (L, X), (X.T, L)]],
            (matlab.mtimes(X.T, L[0]), X.T @ L[0]),
            (matlab.dot(X, X), (X * X).sum(axis=0)),
            (matlab.sum(X, 1), X.sum(axis=0)),
            (matlab.sum(X, 2), X.sum(axis=1)),
            (matlab.max(X.T, dim=2)[1], X.argmax(axis=0) + 1),
            (matlab.bsxfun(np.subtract, X, L[:, :1]), X - L[:, :1]),
            (matlab.bsxfun(np.multiply, L[0], X.T), L[0] * X.T),
            (matlab.exp(X.T), np.exp(X.T)),
            (matlab.log(X[:, ::2]), np.log(X[:, ::2])),
        ]
    for ours, plain in pairs:
        np.testing.assert_allclose(ours, plain, rtol=1e-11, atol=1e-14, strict=True)


def test_colon_with_a_step_of_0_is_empty():
    assert matlab.colon(1, 0, 5).size == 0


def test_polyfit_gives_the_least_squares_line_even_through_one_x():
    x, y = np.array([1.0, 2, 4, 7]), np.array([3.0, 1, 0, 2])
    assert matlab.polyfit(x, y, 1) == pytest.approx(np.polyfit(x, y, 1))
    assert np.polyval(matlab.polyfit(np.zeros(4), y, 1), 0) == pytest.approx(y.mean())


def test_polyfit_rounds_as_octave_does_on_the_same_blas_kernels():
    """In exact arithmetic, points 3 and 4 are equally good knees. Octave 7.3 gives 4."""
    kernels = {pool.get("architecture") for pool in threadpool_info() if pool["user_api"] == "blas"}
    if kernels != {"Haswell"}:
        pytest.skip("Octave's answer was recorded with OpenBLAS's Haswell kernels")
    assert wplr([1, 2, 3, 4, 5, 6], [3, 1, 0, 0, 1, 3])[0] == 4


def test_without_repeats_keeps_the_last_mention_in_each_page():
    index = np.dstack([[[1, 3], [2, 4]], [[5, 5], [2, 5]]])
    assert matlab.without_repeats(index).T.reshape(2, 4).tolist() == [[1, 2, 3, 4], [0, 2, 0, 5]]
    assert index[0, 0, 1] == 5
