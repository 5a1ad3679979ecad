"""Calls of an unusual form that the originals answer, and that the ports must not refuse."""

from collections.abc import Iterator

import numpy as np
from numpy.random import default_rng

from matport.files.values import Cell
from matport.regression.suite.call import Call
from matport.regression.suite.pictures import derivatives, enlarging_model, picture
from matport.regression.suite.problems import covariance, direction_problem


def density_forms() -> Iterator[Call]:
    """`bsxfun` expands X and `means` against each other."""
    rng = default_rng(12)
    X, means, cov = rng.standard_normal((3, 5)), rng.standard_normal((3, 5)), covariance(rng, 3)
    forms = {
        "a_mean_for_each_point": (X, means),
        "one_point_and_many_means": (X[:, :1], means),
        "a_row_of_means": (X[:, :3], means[:1, :3]),
        "no_points": (X[:, :0], means[:, :1]),
        "no_points_and_no_means": (X[:, :0], means[:, :0]),
    }
    for name, (points, centres) in forms.items():
        yield Call("loggausspdf", name, [points, centres, cov])
        yield Call("logstudentpdf", name, [points, 4, centres, cov])
    yield Call("logsumexp", "no_columns", [X[:, :0], 1])


def direction_forms() -> Iterator[Call]:
    vectors, params = direction_problem(default_rng(13), [6, 5, 4], [10, 20, 30])
    start = params.pop("label")
    yield Call("annihilateComp", "no_label", [params | {"weight": [0.6, 1e-4, 0.3999]}])
    start[[0, 7]] = [[0], [9]]
    yield Call("bd_vmfmm", "points_in_no_start_cluster", [vectors, 3, start])

    # The equal values are 0. With any others, rounding could decide the line through them.
    y = [9, 7, 5.2, 3, 12]
    yield Call("wplr", "first_two_x_equal", [[0, 0, 1, 2, 3], y])
    yield Call("wplr", "last_two_x_equal", [[-3, -2, -1, 0, 0], y])
    yield Call("wplr", "knee_on_equal_x", [[0, 0, 2], y[:3]])
    yield Call("wplr", "last_point_is_never_the_knee", [[-3, -2, -1, 0, 0], y, [1, 30]])

    line = np.arange(300.0)[None] ** 2
    yield Call("kmeanspp", "a_cluster_for_each_of_300_points", [line, 300], seed=1)
    yield Call("kmeanspp", "only_the_last_point_differs", [[[1, 1, 1, 6]], 2], seed=1)
    yield Call("kmeanspp", "three_centres_too_many", [[[1, 2, 1, 2]], 5], seed=1, exact=True)


def patch_forms() -> Iterator[Call]:
    rng = default_rng(14)
    yield Call("sampling_grid", "overlap_equal_to_window", [[5, 7], [2, 3], [2, 3]])
    yield Call("sampling_grid", "one_overlap_for_both", [[5, 7], [2, 3], 1])
    yield Call("sampling_grid", "gaps_between_patches", [[9, 12], [2, 3], [-1, -2], [0, 2]])

    # An image can be too small for a patch inside its border. Each function then passes on none.
    grid = {"window": [3, 3], "overlap": [2, 2], "border": [1, 1]}
    small, none = picture(rng, 4, 6), np.zeros((45, 0), np.float32)
    yield Call("extract", "no_patches", [grid, small, 1, derivatives(1)])
    yield Call("extract", "no_patches_of_pixels", [grid, small, 1, Cell()])
    yield Call("fea_curv_extract", "no_patches", [none, 9])
    yield Call("SPPTest", "no_patches", [none, none[:1], [0, 1]])
    yield Call("overlap_add", "no_patches", [np.zeros((9, 0)), [4, 6], np.zeros((3, 3, 0))])

    yield Call("fea_curv_extract", "spare_rows", [rng.standard_normal((13, 3)), 2])

    # These components are so narrow that every patch's likelihood underflows.
    image = 255 * picture(rng, 7, 7)
    conf = enlarging_model(rng, image, 1, [2], student=False)
    conf["model"][0]["covs"] *= 1e-5
    yield Call("SRFunc_MMPM_G", "unlikely_patches", [image, conf, [1]], exact=True)

    yield Call("overlap_add", "one_pixel_twice", [[[10], [20]], [2, 2], [[1], [1]]])
    places = [[[4, 1], [2, 2]], [[2, 3], [4, 4]]]
    yield Call("overlap_add", "pixels_twice", [rng.standard_normal((4, 2)), [2, 3], places])

    # A single and a double are compared in single, where 0.7 rounds down and 0.1 rounds up.
    fea, v = np.array([[1.0, 2, 3]]), np.array([0.1, 0.7, 0.9])
    yield Call("SPPTest", "single_curvatures", [fea, v.astype(np.float32), [0.7, np.inf]])
    yield Call("SPPTest", "single_thresholds", [fea, v, np.array([0.1, 0.8], np.float32)])
    fea, v = rng.standard_normal((2, 10)), rng.random(10)
    yield Call("SPP_PCA", "single_quantile", [fea, v, 0, np.float32(0.8)])
    yield Call("SPP_PCA", "last_patch_alone", [fea, v, 1, 1])
    endless = [-np.inf, 2, 3, 4, 5, 6, 7, 8, np.inf, np.nan]
    yield Call("SPP_PCA", "infinite_curvatures", [fea, endless, 0.5, 1])


def unusual_calls() -> Iterator[Call]:
    yield from density_forms()
    yield from direction_forms()
    yield from patch_forms()
