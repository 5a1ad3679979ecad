"""The check with which each super-resolution port opens; see `matport.runtime.checks`."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from matport import matlab
from matport.runtime import arguments as arg
from matport.runtime.calls import outermost
from matport.runtime.checks.densities import has_no_columns
from matport.runtime.errors import Failure, MalformedArgument, MatportError
from matport.runtime.memory import require_memory
from matport.runtime.structs import Floats, Ints, StructLike
from matport.runtime.wording import spelled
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


def _require_room(size: Any, grid: Grid, scale: int, doubles: float) -> None:
    """Raise unless a patch fits in the image, and `doubles` values per patch pixel in memory."""
    window = grid.window * scale
    if (np.array(size) < window).any():
        raise MatportError(
            f"a {arg.size_text(size)} image is smaller than a {arg.size_text(list(window))} patch",
            Failure.TOO_FEW_POINTS,
        )
    skip = grid.window - grid.overlap
    patches_per_pixel = np.prod(grid.window / skip) if skip.all() else 0
    per_pixel = 2 + doubles * patches_per_pixel
    job = f"the patches of a {arg.size_text(size)} image"
    require_memory(int(np.prod(size, dtype=float) * per_pixel), job)


def _single_or_double(array: NDArray[Any]) -> Features:
    return array if array.dtype == np.float32 else array.astype(float, copy=False)


def _features(value: ArrayLike) -> Features:
    if has_no_columns(value):
        return _single_or_double(np.asarray(value))
    fea = np.atleast_2d(arg.numbers(value, "fea", convert=False))
    if fea.ndim != 2:
        raise MalformedArgument(f"fea must be a matrix, but is {arg.size_text(fea.shape)}")
    return _single_or_double(fea)


def _curvatures(v: ArrayLike, N: int) -> Features:
    """N numbers in their own precision. A NaN is no fault: its patch is in no group."""
    if N == 0 and np.size(v) == 0:
        return np.empty(0)
    return _single_or_double(arg.vector(v, "v", N, finite=False, convert=False))


@outermost
def check_sampling_grid(
    img_size: ArrayLike, window: ArrayLike, overlap: Any, border: Any, scale: int | None
) -> tuple[Ints, Ints, Ints | None, Ints | None, int | None]:
    """Pairs of whole numbers, and the scale. What was not given stays None, for the port to set."""
    size = pair(img_size, "img_size", 1)
    factor = 1 if scale is None else arg.whole(scale, "scale")
    grid = check_grid(
        window, 0 if overlap is None else overlap, [0, 0] if border is None else border
    )
    _require_room(size, grid, factor, doubles=1)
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
    """The patches' places, a grey image, a whole scale and a list of matrices."""
    found = arg.struct(conf, "conf", "window", "overlap", "border")
    grid = check_grid(found["window"], found["overlap"], found["border"], "conf.")
    X, scale, kernels = _image(X, "X"), arg.whole(scale, "scale"), check_filters(filters, "filters")
    # The grid, two copies of one filter's patches, and every filter's features in single.
    _require_room(X.shape, grid, scale, doubles=3 + len(kernels) / 2)
    return grid, X, scale, kernels


@outermost
def check_overlap_add(
    patches: ArrayLike, img_size: ArrayLike, grid: ArrayLike
) -> tuple[Floats, Ints, Ints]:
    """A column for each patch, the image's size, and the grid with three axes.

    If a patch names a pixel twice, only its last value counts in the original. The grid that is
    returned has 0 for the earlier ones.
    """
    size = pair(img_size, "img_size", 1)
    require_memory(4 * int(size.prod()), f"a {arg.size_text(list(size))} image")
    if has_no_columns(patches) and np.ndim(grid) == 3 and np.size(grid) == 0:
        return np.asarray(patches, float), size, np.asarray(grid, np.int64)
    places = np.atleast_3d(arg.numbers(grid, "grid"))
    if places.ndim > 3:
        raise MalformedArgument(f"grid must have 3 axes, but is {arg.size_text(places.shape)}")
    outside = (places < 1) | (places > size.prod()) | (places != np.floor(places))
    arg.refuse(outside, places, "grid", "it must number the image's pixels from 1")
    rows, columns, N = places.shape
    patches = arg.shaped(patches, "patches", (rows * columns, N), "pixels x N")
    return patches, size, matlab.without_repeats(places.astype(np.int64))


@outermost
def check_fea_curv_extract(fea: ArrayLike, patch_size: int) -> tuple[Features, int]:
    """Features with five rows for each of a patch's `patch_size` pixels."""
    fea, patch_size = _features(fea), arg.whole(patch_size, "patch_size")
    if len(fea) < 5 * patch_size:
        raise MalformedArgument(f"fea needs 5 * patch_size = {5 * patch_size} rows, not {len(fea)}")
    return fea, patch_size


def check_spp_test(
    fea: ArrayLike, v: ArrayLike, thres: ArrayLike
) -> tuple[Features, Features, Features]:
    """Features, their curvatures and the thresholds, the last two in one precision.

    MATLAB compares a single with a double in single, and numpy in double.
    """
    fea, v, thres = _check_spp_test(fea, v, thres)
    if np.float32 in (v.dtype, thres.dtype):
        return fea, v.astype(np.float32, copy=False), thres.astype(np.float32)
    return fea, v, thres


@outermost
def _check_spp_test(
    fea: ArrayLike, v: ArrayLike, thres: ArrayLike
) -> tuple[Features, Features, Features]:
    fea = _features(fea)
    return fea, _curvatures(v, fea.shape[1]), _as_given(check_thresholds(thres, "thres"), thres)


def _as_given(checked: Any, given: ArrayLike) -> Any:
    """The checked numbers, in single again if they were given in single."""
    return np.float32(checked) if np.asarray(given).dtype == np.float32 else checked


def check_spp_pca(
    fea: ArrayLike, v: ArrayLike, delta_now: float, delta_next: float
) -> tuple[Features, Features, float, float]:
    """Features, their curvatures, and two quantiles in order, each in its own precision."""
    fea = _features(fea)
    low, high = arg.scalar(delta_now, "delta_now"), arg.scalar(delta_next, "delta_next")
    if not 0 <= low <= high <= 1 or high == 0:
        raise MatportError(
            "delta_now and delta_next must be quantiles in order, from 0 to 1 and not both 0, "
            f"but are {low:g} and {high:g}"
        )
    if has_no_columns(fea):
        raise MalformedArgument("fea is empty")
    return fea, _curvatures(v, fea.shape[1]), _as_given(low, delta_now), _as_given(high, delta_next)


def require_variation(fea_spp: Floats, delta_now: float, delta_next: float) -> None:
    """Raise if the group's features are all 0, because the original divides by their energy."""
    if not fea_spp.any():
        raise MatportError(
            f"the group from quantile {delta_now:g} to {delta_next:g} of curvature has no patches, "
            "or only flat ones; use images with more texture",
            Failure.TOO_FEW_POINTS,
        )


def check_mix_match(value: ArrayLike, conf: Conf) -> Ints:
    """A count for each group. One above the group's number of components stops the original."""
    name = spelled("mix_match")
    counts = arg.vector(value, name)
    if len(counts) < len(conf.model):
        raise MalformedArgument(f"{name} needs a number for each of the {len(conf.model)} groups")
    for group, (count, model) in enumerate(zip(counts, conf.model, strict=False), 1):
        if arg.whole(count, name) > len(model.weights):
            raise MatportError(
                f"{name} asks for {count:g} components of group {group}, which has only "
                f"{len(model.weights)}"
            )
    return counts.astype(np.int64)


@outermost
def check_sr_func(
    imgs: ArrayLike, conf: StructLike, mix_match: ArrayLike, *, student: bool
) -> tuple[Floats, Conf, Ints]:
    """A grey image, a whole model, and a count for each of its groups."""
    imgs, checked = _image(imgs, "imgs"), check_conf(conf, student)
    # Features and their curvatures, and at worst three arrays of memberships for every patch.
    doubles = 8 * checked.scale**2 + max(len(model.weights) for model in checked.model) / 3
    _require_room(imgs.shape, checked, 1, doubles)
    return imgs, checked, check_mix_match(mix_match, checked)
