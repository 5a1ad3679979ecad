"""The opening call of each super-resolution port."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from matport.runtime import arguments as arg
from matport.runtime.calls import outermost
from matport.runtime.errors import Failure, MalformedArgument, MatportError
from matport.runtime.memory import require_memory
from matport.runtime.structs import Floats, Ints, StructLike
from matport.superres.conf import (
    Conf,
    Grid,
    check_conf,
    check_filters,
    check_grid,
    check_thresholds,
    pair,
)

Features: TypeAlias = NDArray[Any]
"""A column for each patch, in single or double."""


def _image(value: ArrayLike, name: str) -> Floats:
    image = arg.numbers(value, name)
    if image.ndim != 2:
        raise MalformedArgument(
            f"{name} must be one grey image, but is {arg.size_text(image.shape)}"
        )
    return image


def _require_room(size: Any, window: Ints, skip: Ints, doubles: float) -> None:
    """A patch must fit in the image, and `doubles` for each pixel of each patch in memory."""
    if (np.array(size) < window).any():
        raise MatportError(
            f"a {arg.size_text(size)} image is smaller than a {arg.size_text(list(window))} patch",
            Failure.TOO_FEW_POINTS,
        )
    pixels = np.prod(size, dtype=float)
    job = f"the patches of a {arg.size_text(size)} image"
    require_memory(int(pixels * (2 + doubles * np.prod(window / skip))), job)


def _features(value: ArrayLike) -> Features:
    fea = np.atleast_2d(arg.numbers(value, "fea", convert=False))
    if fea.ndim != 2:
        raise MalformedArgument(f"fea must be a matrix, but is {arg.size_text(fea.shape)}")
    return fea if fea.dtype == np.float32 else fea.astype(float, copy=False)


@outermost
def check_sampling_grid(
    img_size: ArrayLike, window: ArrayLike, overlap: Any, border: Any, scale: int | None
) -> tuple[Ints, Ints, Ints | None, Ints | None, int | None]:
    size, factor = pair(img_size, "img_size", 1), 1 if scale is None else arg.whole(scale, "scale")
    grid = check_grid(
        window, [0, 0] if overlap is None else overlap, [0, 0] if border is None else border
    )
    _require_room(size, grid.window * factor, (grid.window - grid.overlap) * factor, 1)
    return (
        size,
        grid.window,
        None if overlap is None else grid.overlap,
        None if border is None else grid.border,
        None if scale is None else factor,
    )


@outermost
def check_extract(
    conf: StructLike, X: ArrayLike, scale: int, filters: Any
) -> tuple[Grid, Floats, int, list[Floats]]:
    found = arg.struct(conf, "conf", "window", "overlap", "border")
    grid = check_grid(found["window"], found["overlap"], found["border"], "conf.")
    X, scale, kernels = _image(X, "X"), arg.whole(scale, "scale"), check_filters(filters, "filters")
    skip = (grid.window - grid.overlap) * scale
    _require_room(X.shape, grid.window * scale, skip, 3 + len(kernels) / 2)
    return grid, X, scale, kernels


@outermost
def check_overlap_add(
    patches: ArrayLike, img_size: ArrayLike, grid: ArrayLike
) -> tuple[Floats, Ints, Ints]:
    size, places = pair(img_size, "img_size", 1), np.atleast_3d(arg.numbers(grid, "grid"))
    outside = (places < 1) | (places > size.prod()) | (places % 1 != 0)
    arg.refuse(outside, places, "grid", "it must number the image's pixels from 1")
    require_memory(4 * int(size.prod()), f"a {arg.size_text(list(size))} image")
    shape = places.shape[0] * places.shape[1], places.shape[2]
    return arg.shaped(patches, "patches", shape, "pixels x N"), size, places.astype(np.int64)


@outermost
def check_fea_curv_extract(fea: ArrayLike, patch_size: int) -> tuple[Features, int]:
    fea, patch_size = _features(fea), arg.whole(patch_size, "patch_size")
    if len(fea) < 5 * patch_size:
        raise MalformedArgument(f"fea needs 5 * patch_size = {5 * patch_size} rows, not {len(fea)}")
    return fea, patch_size


@outermost
def check_spp_test(
    fea: ArrayLike, v: ArrayLike, thres: ArrayLike
) -> tuple[Features, Floats, Floats]:
    fea = _features(fea)
    return fea, arg.vector(v, "v", fea.shape[1]), check_thresholds(thres, "thres")


def check_spp_pca(
    fea: ArrayLike, v: ArrayLike, delta_now: float, delta_next: float
) -> tuple[Features, Floats, float, float]:
    fea, low, high = (
        _features(fea),
        arg.scalar(delta_now, "delta_now"),
        arg.scalar(delta_next, "delta_next"),
    )
    if not 0 <= low < high <= 1:
        raise MatportError(f"0 <= delta_now < delta_next <= 1 must hold, not {low:g} and {high:g}")
    return fea, arg.vector(v, "v", fea.shape[1]), low, high


def require_variation(fea_spp: Floats, delta_now: float, delta_next: float) -> None:
    """The original divides by the group's energy."""
    if not fea_spp.any():
        raise MatportError(
            f"the group from quantile {delta_now:g} to {delta_next:g} of curvature has no patches, "
            "or only flat ones; use images with more texture",
            Failure.TOO_FEW_POINTS,
        )


def check_mix_match(value: ArrayLike, conf: Conf) -> Ints:
    counts = arg.vector(value, "mix_match")
    if len(counts) < len(conf.model):
        raise MalformedArgument(
            f"mix_match needs a number for each of the {len(conf.model)} groups"
        )
    for group, (count, model) in enumerate(zip(counts, conf.model, strict=False), 1):
        if arg.whole(count, "mix_match") > len(model.weights):
            raise MatportError(
                f"mix_match asks for {count:g} components of group {group}, which has only "
                f"{len(model.weights)}"
            )
    return counts.astype(np.int64)


@outermost
def check_sr_func(
    imgs: ArrayLike, conf: StructLike, mix_match: ArrayLike, *, student: bool
) -> tuple[Floats, Conf, Ints]:
    imgs, checked = _image(imgs, "imgs"), check_conf(conf, student)
    # Features and their curvatures, and at worst three arrays of memberships for every patch.
    doubles = 8 * checked.scale**2 + max(len(model.weights) for model in checked.model) / 3
    _require_room(imgs.shape, checked.window, checked.window - checked.overlap, doubles)
    return imgs, checked, check_mix_match(mix_match, checked)
