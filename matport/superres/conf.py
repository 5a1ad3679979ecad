"""The authors' `conf` struct, which is a trained model: its settings, and reading it."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from matport import matlab
from matport.files.mat import load_mat
from matport.files.values import Cell, Struct, plain
from matport.runtime import arguments as arg
from matport.runtime.checks.mmpm import check_mixture, not_positive_definite
from matport.runtime.errors import MalformedArgument, MatportError
from matport.runtime.structs import Floats, Ints, Model, StructLike, fields_of

GROUP_FIELDS = ("V_pca", "SPPthres", "model")
"""The cell arrays with an entry for each group of patches."""
FIELDS = (
    *("scale", "window", "overlap", "border", "curv_filters", "interpolate_kernel", "maxK"),
    *GROUP_FIELDS,
)
WINDOW = 3
"""The side of a patch, in pixels of the small image."""
FILTERS = 5
"""A patch's features are five derivatives of each of its pixels: x, y, xx, yy and xy."""
QUANTILES = (0, 0.5, 0.8, 1)
"""The quantiles of curvature that bound the smooth, middle and detailed groups."""
MIX_MATCH = (1, 3, 4)
"""How many components SR_demo.m blends in those groups."""


@dataclass(eq=False)
class Grid:
    """The fields that place the patches, each as rows and columns of the small image."""

    window: Ints
    overlap: Ints
    border: Ints


@dataclass(eq=False)
class Conf(Grid):
    """The fields that enlarging reads. The lists have an entry for each group of patches."""

    scale: int
    curv_filters: list[Floats]
    interpolate_kernel: str
    maxK: Floats
    V_pca: list[Floats]
    SPPthres: list[Floats]
    model: list[Model]

    @property
    def student(self) -> bool:
        """Whether the mixtures are Student-t ones, and not Gaussian."""
        return self.model[0].df is not None


def patch_pixels(scale: int) -> int:
    """The number of pixels in an enlarged patch. They are the first rows of a joint vector."""
    return (WINDOW * scale) ** 2


def settings(scale: int) -> Struct:
    """The authors' settings. The filters take derivatives across one pixel of the small image."""

    def spaced(*taps: int) -> Floats:
        row = np.zeros((1, (len(taps) - 1) * scale + 1))
        row[0, ::scale] = taps
        return row

    first, second = spaced(1, -1), spaced(1, -2, 1)
    diagonal = np.diagflat(spaced(1, 0, 1))
    mixed = diagonal - diagonal[::-1]
    return Struct(
        scale=scale,
        window=np.array([WINDOW, WINDOW]),
        overlap=np.array([2, 2]),
        border=np.array([1, 1]),
        delta=np.array(QUANTILES),
        tol=1e-4,
        curv_filters=Cell([first, first.T, second, second.T, mixed]),
        interpolate_kernel="bicubic",
    )


def pair(value: Any, name: str, least: int) -> Ints:
    """Two whole numbers."""
    return np.array([arg.whole(number, name, least) for number in arg.vector(value, name, 2)])


def cells(value: Any, name: str, count: int | None = None) -> list[Any]:
    """The first `count` entries of a cell array, in any of its Python forms."""
    if isinstance(value, np.ndarray) and (value.dtype == object or not value.size):
        value = list(value.flat)
    if not isinstance(value, list | tuple) or len(value) < (count or 0):
        each = f", with an entry for each of the {count} groups" if count else ""
        raise MalformedArgument(f"{name} must be a list or a cell array{each}")
    return list(value[:count])


def check_filters(value: Any, name: str) -> list[Floats]:
    """A cell array of matrices to convolve with."""
    kernels = cells(value, name)
    if any(np.ndim(kernel) == 1 and np.size(kernel) > 1 for kernel in kernels):
        raise MalformedArgument(
            f"{name} must hold matrices: a squeezed filter no longer shows which way it runs"
        )
    return [arg.points(kernel, f"{name}{{{i}}}") for i, kernel in enumerate(kernels, 1)]


def check_grid(window: Any, overlap: Any, border: Any, prefix: str = "") -> Grid:
    """The sizes that place the patches. One overlap may stand for both; a negative one is a gap."""
    overlaps = arg.vector(overlap, f"{prefix}overlap")
    if len(overlaps) == 1:
        overlaps = overlaps.repeat(2)
    grid = Grid(
        pair(window, f"{prefix}window", least=1),
        pair(overlaps, f"{prefix}overlap", least=-(2**31)),
        pair(border, f"{prefix}border", least=0),
    )
    if (grid.overlap > grid.window).any():
        raise MatportError(f"{prefix}overlap cannot be larger than {prefix}window")
    return grid


def check_conf(value: StructLike, student: bool | None = None) -> Conf:
    """A whole model. If `student` is None, its FLAG decides, or else whether it has `df`."""
    found = plain(arg.struct(value, "conf", *FIELDS))
    scale, maxK = arg.whole(found.scale, "conf.scale"), arg.vector(found.maxK, "conf.maxK")
    grid = check_grid(found.window, found.overlap, found.border, "conf.")
    if (grid.overlap == grid.window).any():  # there would be no patches
        raise MatportError("conf.overlap must be less than conf.window")
    filters = check_filters(found.curv_filters, "conf.curv_filters")
    if grid.window.tolist() != [WINDOW, WINDOW] or len(filters) < FILTERS:
        raise MatportError(
            "conf needs a window of 3 x 3 and five curv_filters, as the original does"
        )
    kernel = arg.choice(found.interpolate_kernel, "conf.interpolate_kernel", "bicubic")
    axes, limits, models = (cells(found[f], f"conf.{f}", len(maxK)) for f in GROUP_FIELDS)
    if student is None:
        if len(cells(found.model, "conf.model")) != len(maxK):
            raise MalformedArgument("conf.maxK and conf.model must have an entry for each group")
        has_df = "df" in (fields_of(models[0]) or ())
        flag = found.get("FLAG", "SMM" if has_df else "GMM")
        student = arg.choice(flag, "conf.FLAG", "SMM", "GMM") == "SMM"

    conf = Conf(grid.window, grid.overlap, grid.border, scale, filters, kernel, maxK, [], [], [])
    pixels = patch_pixels(scale)
    for i, (V, thres, model) in enumerate(zip(axes, limits, models, strict=True), 1):
        V = arg.points(V, f"conf.V_pca{{{i}}}")
        if len(V) != pixels * len(filters):
            raise MalformedArgument(
                f"conf.V_pca{{{i}}} must have {pixels * len(filters)} rows at scale {scale}, but "
                f"is {arg.size_text(V.shape)}"
            )
        model = check_mixture(model, f"conf.model{{{i}}}", pixels + V.shape[1], student)
        for k in range(len(model.weights)):
            if matlab.chol(model.covs[pixels:, pixels:, k])[1]:
                raise not_positive_definite(f"component {k + 1} of conf.model{{{i}}}")
        conf.V_pca.append(V)
        conf.SPPthres.append(check_thresholds(thres, f"conf.SPPthres{{{i}}}"))
        conf.model.append(model)
    return conf


def check_thresholds(value: Any, name: str) -> Floats:
    """The bounds on a group's curvature. The authors append the group's size to them."""
    thres = arg.vector(value, name, finite=False)
    if len(thres) < 2 or np.isnan(thres[:2]).any():
        raise MalformedArgument(f"{name} must begin with a lower and an upper threshold")
    return thres


def read_conf(model: StructLike) -> Conf:
    """A model given as a struct, or as the path of a .mat file with the variable `conf`."""
    if not isinstance(model, str | os.PathLike):
        return check_conf(model)
    found = load_mat(model, ["conf"])
    if "conf" not in found:
        raise MatportError(f"{model} is not a super-resolution model: it has no variable conf")
    try:
        return check_conf(found.conf)
    except MatportError as error:
        raise MatportError(f"{model} is not a usable super-resolution model: {error}") from None
