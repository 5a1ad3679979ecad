"""Generated images, and made-up super-resolution models for them."""

from typing import Any

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from matport.files.values import Cell
from matport.regression.suite.problems import Rng, covariance
from matport.runtime.structs import Floats


def picture(rng: Rng, H: int, W: int) -> Floats:
    """Overlapping discs with sharp edges and a little grain, from 0 to 1."""
    y, x = np.mgrid[:H, :W]
    image = np.full((H, W), 0.5)
    for _ in range(4 + H * W // 150):
        row, column, radius = rng.uniform(0, H), rng.uniform(0, W), rng.uniform(2, 12)
        image[np.hypot(y - row, x - column) < radius] = rng.uniform(0.1, 0.9)
    return (scipy.ndimage.gaussian_filter(image, 0.5) + rng.normal(0, 0.01, (H, W))).clip(0, 1)


def derivatives(scale: int) -> Cell:
    """Five filters for the derivatives x, y, xx, yy and xy, with taps `scale` pixels apart."""
    x, xx = [[1, -1]], [[1, -2, 1]]
    xy = [[1, 0, -1], [0, 0, 0], [-1, 0, 1]]
    filters = Cell()
    for taps in map(np.array, (x, np.transpose(x), xx, np.transpose(xx), xy)):
        kernel = np.zeros((np.array(taps.shape) - 1) * scale + 1)
        kernel[::scale, ::scale] = taps
        filters.append(kernel)
    return filters


def rough_curvatures(image: Floats, scale: int) -> Floats:
    """An estimate of `v`, the curvature by which SRFunc sorts the image's patches into groups."""
    large = scipy.ndimage.zoom(image / 255, scale, mode="grid-mirror", grid_mode=True)
    x, y, xx, yy, xy = (
        scipy.ndimage.convolve(large, kernel, mode="constant") for kernel in derivatives(scale)
    )
    along = x * x * xx + 2 * x * y * xy + y * y * yy
    across = y * y * xx - 2 * x * y * xy + x * x * yy
    contrast = np.abs(np.abs(along) - np.abs(across)) / (x * x + y * y + 1e-16)
    inside = contrast[scale:-scale, scale:-scale]
    patches = sliding_window_view(inside, (3 * scale, 3 * scale))[::scale, ::scale]
    return np.ravel(np.median(patches, axis=(2, 3)))


def enlarging_model(
    rng: Rng, image: Floats, scale: int, counts: list[int], student: bool
) -> dict[str, Any]:
    """A `conf` in single, as the original's are, with a group for each count of components."""
    pixels, axes = 9 * scale**2, 3
    models = Cell()
    for K in counts:
        d = pixels + axes
        model = {
            "weights": rng.dirichlet(np.full(K, 20)),
            "means": 0.02 * rng.standard_normal((d, K)),
            "covs": 0.003 * np.stack([covariance(rng, d) for _ in range(K)], axis=2),
        }
        if student:
            model["df"] = rng.uniform(2, 12, K)
        models.append({name: value.astype(np.float32) for name, value in model.items()})
    # The original stops on a group without patches, so the thresholds share them out evenly.
    v = np.sort(rough_curvatures(image, scale))
    cuts = len(v) * np.arange(1, len(counts)) // len(counts)
    limits = [-np.inf, *(v[cuts - 1] + v[cuts]) / 2, np.inf]
    return {
        "scale": scale,
        "window": [3, 3],
        "overlap": [2, 2],
        "border": [1, 1],
        "curv_filters": derivatives(scale),
        "interpolate_kernel": "bicubic",
        "FLAG": "SMM" if student else "GMM",
        "maxK": counts,
        "V_pca": Cell(np.linalg.qr(rng.standard_normal((5 * pixels, axes)))[0] for _ in counts),
        "SPPthres": Cell(np.array([*limits[i : i + 2], 0]) for i in range(len(counts))),
        "model": models,
    }
