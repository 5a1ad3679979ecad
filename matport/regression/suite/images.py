"""Calls of the eight super-resolution functions."""

from collections.abc import Iterator

import numpy as np
from numpy.random import default_rng

from matport.files.values import Cell
from matport.regression.suite.call import Call
from matport.regression.suite.pictures import derivatives, enlarging_model, picture


def image_calls() -> Iterator[Call]:
    """The enlarging calls are `exact` because the original rounds their data to single anyway."""
    rng = default_rng(7)
    for fn, student in ("SRFunc_MMPM_S", True), ("SRFunc_MMPM_G", False):
        for name, scale, size, counts, mix_match in (
            ("traced", 2 if student else 1, (6, 8), [2, 3], [1, 2]),
            ("three_groups", 2, (21, 17), [2, 3, 4], [1, 3, 4]),
            ("scale_3", 3, (12, 13), [2], [2]),
        ):
            image = 255 * picture(rng, *size)
            model = enlarging_model(rng, image, scale, counts, student)
            yield Call(fn, name, [image, model, mix_match], exact=True)

    X, grid = picture(rng, 7, 9), {"window": [2, 3], "overlap": [1, 1], "border": [1, 0]}
    yield Call("extract", "traced_pixels", [grid, X, 1, Cell()])
    yield Call("extract", "traced_filters", [grid, picture(rng, 11, 12), 2, derivatives(3)])
    yield Call("sampling_grid", "traced_defaults", [[5, 7], [2, 3]])
    yield Call("sampling_grid", "traced", [[11, 12], [2, 3], [1, 1], [1, 0], 2])
    yield Call("sampling_grid", "no_room_for_a_patch", [[6, 9], [3, 3], [2, 2], [1, 1], 2])
    places = np.add.outer(np.add.outer([1, 2], [0, 4, 8]), [0, 1, 4, 5])
    yield Call("overlap_add", "traced", [rng.standard_normal((6, 4)), [4, 5], places])
    fea = rng.standard_normal((10, 14)) * np.geomspace(1e-3, 1, 10)[:, None]
    yield Call("fea_curv_extract", "traced", [fea, 2])
    yield Call("fea_curv_extract", "single", [fea.astype(np.float32), 2], exact=True)
    fea, v = rng.standard_normal((4, 20)) * [[1e-3], [0.3], [0.6], [1]], rng.random(20)
    for name, low, high in ("smooth", 0, 0.5), ("middle", 0.3, 0.8), ("detailed", 0.6, 1):
        yield Call("SPP_PCA", f"traced_{name}", [fea, v, low, high])
        # As in a trained model, the outer groups are open, and a count follows the thresholds.
        thres = [-np.inf if low == 0 else low, np.inf if high == 1 else high, 9]
        yield Call("SPPTest", f"traced_{name}", [fea, v, thres])
