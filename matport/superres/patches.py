"""Draw training patches from images, building only those that were drawn."""

import logging
import math
from typing import NamedTuple

import numpy as np

from matport import matlab
from matport.files.values import Struct
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats, Ints
from matport.superres import images
from matport.superres.conf import FILTERS, patch_pixels
from matport.superres.contrast import sharp_brightness, stretch_for
from matport.superres.images import Source
from matport.superres.imresize import imresize
from matport.superres.ports.checks import Features
from matport.superres.ports.extract import extract

logger = logging.getLogger(__name__)

SHRINKS = [0.98**power for power in range(6)]
"""While there are too few patches, the authors add the images again at the next of these sizes."""
SIDE = 5
"""A patch with its border, in pixels of the small image. The filters reach no further."""
BATCH_PIXELS = 720_000
"""Patches are built in batches of this many pixels, which bounds the temporary arrays."""


class Lot(NamedTuple):
    """The patches of one image at one size."""

    name: str
    source: Source
    size: tuple[int, ...]  # of the image as it is stored
    shrink: float
    patches: int


def batch_length(scale: int) -> int:
    """The number of patches in a batch."""
    return math.ceil(BATCH_PIXELS / patch_pixels(scale))


def survey(sources: dict[str, Source], scale: int, count: int) -> list[Lot]:
    """Read every image once, and list lots until they hold more than `count` patches."""
    sizes, side = {}, SIDE * scale
    for name, source in sources.items():
        height, width = sizes[name] = images.read(source, name).shape[:2]
        if min(height, width) < side:
            raise MatportError(
                f"{name} ({height}x{width}) is too small for a patch, which takes {side}x{side} "
                f"pixels at scale {scale}; leave it out"
            )
    supply: list[Lot] = []
    for shrink in SHRINKS:
        for name, size in sizes.items():
            supply.append(Lot(name, sources[name], size, shrink, _count(size, shrink, scale)))
        if sum(lot.patches for lot in supply) > count:
            break
    return supply


def draw(supply: list[Lot], conf: Struct, count: int, seed: int) -> tuple[Features, Features]:
    """Draw `count` patches at random, a column for each.

    Returns:
        `fea_hr`, the detail that bicubic enlargement misses, and `fea_lr`, the derivatives of the
        bicubic enlargement.
    """
    # The patches are numbered through all the lots. Lot i has those from first_numbers[i] on.
    first_numbers = np.cumsum([0] + [lot.patches for lot in supply])
    total = int(first_numbers[-1])
    drawn = np.sort(matlab.randperm(matlab.rng(seed), total, count) - 1)
    first_columns = np.searchsorted(drawn, first_numbers)
    logger.info("drawing %s of %s patches", f"{count:,}", f"{total:,}")

    pixels, batch = patch_pixels(conf.scale), batch_length(conf.scale)
    fea_hr = np.empty((pixels, count), np.float32)
    fea_lr = np.empty((FILTERS * pixels, count), np.float32)

    @matlab.parfor(len(supply), size=BATCH_PIXELS)
    def _(i: int) -> None:
        start, stop = first_columns[i : i + 2]
        if start == stop:
            return
        hires = images.modcrop(_brightness(supply[i]), conf.scale)
        midres = imresize(imresize(hires, 1 / conf.scale), conf.scale)
        missed = hires - midres
        for first in range(start, stop, batch):
            columns = slice(first, min(first + batch, stop))
            positions = drawn[columns] - first_numbers[i]
            fea_hr[:, columns] = _patches(missed, positions, conf, filters=[])
            fea_lr[:, columns] = _patches(midres, positions, conf, conf.curv_filters)

    return fea_hr, fea_lr


def _count(size: tuple[int, ...], shrink: float, scale: int) -> int:
    """The number of patches in an image of this size, once it is shrunk."""
    small_sides = [math.ceil(side * shrink) // scale for side in size]
    return math.prod(max(side - SIDE + 1, 0) for side in small_sides)


def _brightness(lot: Lot) -> Floats:
    """The lot's image at the lot's size, from 0 to 1."""
    pixels = images.read(lot.source, lot.name)
    image = sharp_brightness(pixels, stretch_for(pixels)) / 255
    return imresize(image, lot.shrink) if lot.shrink < 1 else image


def _patches(image: Floats, positions: Ints, conf: Struct, filters: list[Floats]) -> Features:
    """The columns of `extract(conf, image, ...)` at these positions, without building the rest.

    Each patch is cut out with its border, and the squares are stacked into one tall strip.
    """
    side, scale = SIDE * conf.scale, conf.scale
    squares = np.lib.stride_tricks.sliding_window_view(image, (side, side))[::scale, ::scale]
    strip = squares[np.unravel_index(positions, squares.shape[:2], order="F")].reshape(-1, side)
    # A negative overlap is a gap, so that `extract` steps from one square to the next.
    return extract(conf | {"overlap": conf.window - SIDE}, strip, scale, filters)
