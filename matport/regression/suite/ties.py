"""Calls in which `min`, `max`, `sort` or a comparison meets two values that are exactly equal.

Each tie comes from copies or from small whole numbers, so that no rounding can break it.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import default_rng

from matport import matlab
from matport.regression.suite.call import Call
from matport.regression.suite.pictures import enlarging_model, picture


def direction_ties() -> Iterator[Call]:
    # The last direction is as far from the first component as from the second, its mirror image.
    axes = np.eye(3)
    params = {
        "expectation": 0.5 * axes[:2],
        "natural": 1.8 * axes[:2],
        "weight": [0.5, 0.5],
        "label": [[1], [2], [2]],
        "cp": [[0.75, 0.25], [0.25, 0.75], [0.5, 0.5]],
    }
    yield Call("get_HC_IC_BD", "equal_divergences", [axes, params], exact=True)

    # Both start clusters have the same three points, so every membership is one half.
    twice = [np.r_[axes, axes], 2, [1, 1, 1, 2, 2, 2]]
    yield Call("bd_vmfmm", "equal_memberships", twice, exact=True)

    yield Call("wplr", "equal_errors", [[1, 2, 3, 4, 5], [0] * 5], exact=True)


def kmeans_ties() -> Iterator[Call]:
    # A point lies halfway between two centres, while they are drawn or after they have moved.
    yield Call("kmeanspp", "equal_distances_at_the_start", [[[0, 1, 2]], 2], 4, exact=True)
    yield Call("kmeanspp", "equal_distances_later", [[[0, 2, 3, 7]], 2], 2, exact=True)

    # The first draw picks point 1. The second, u, is exactly point 2's share of the distances.
    _, u = matlab.rng(5).random_sample(2)
    yield Call("kmeanspp", "draw_on_a_boundary", [[[0, u, u - 1]], 2], 5, exact=True)


def patch_ties() -> Iterator[Call]:
    """The components differ only in what they predict, so every patch finds them equally likely."""
    rng = default_rng(11)
    image = 255 * picture(rng, 7, 7)
    for fn, student in ("SRFunc_MMPM_S", True), ("SRFunc_MMPM_G", False):
        conf = enlarging_model(rng, image, 1, [3], student)
        model = {name: value[..., [0, 0, 0]] for name, value in conf["model"][0].items()}
        model["means"][:9] += [0, 0.1, 0.3]
        conf["model"][0] = model
        yield Call(fn, "equal_memberships", [image, conf, [2]], exact=True)


def tie_calls() -> Iterator[Call]:
    yield from direction_ties()
    yield from kmeans_ties()
    yield from patch_ties()
