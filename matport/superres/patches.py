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
from matport.superres.images import Source
from matport.superres.imresize import imresize
from matport.superres.ports.checks import Features
from matport.superres.ports.extract import extract

logger = logging.getLogger(__name__)

SHRINKS = [0.98**power for power in range(6)]
"""While there are too few patches, the authors add the images again at the next of these sizes."""
SIDE = 5
"""A patch with its border, in pixels of the small image. The filters reach no further."""
BATCH = 20_000


class Lot(NamedTuple):
    """The patches of one image at one size."""

    name: str
    source: Source
    shrink: float
    patches: int


def survey(sources: dict[str, Source], conf: Struct, count: int) -> list[Lot]:
    """Read every image once, and list lots until they hold more than `count` patches."""
    sizes = {name: images.read(source, name).shape[:2] for name, source in sources.items()}
    for name, size in sizes.items():
        if min(size) < SIDE * conf.scale:
            side = SIDE * conf.scale
            raise MatportError(
                f"{name} ({size[0]}x{size[1]}) is too small for a patch, which takes {side}x{side} "
                f"pixels at scale {conf.scale}; leave it out"
            )
    supply: list[Lot] = []
    for shrink in SHRINKS:
        for name, size in sizes.items():
            supply.append(Lot(name, sources[name], shrink, _count(size, shrink, conf.scale)))
        if sum(lot.patches for lot in supply) > count:
            break
    return supply


def draw(supply: list[Lot], conf: Struct, count: int, seed: int) -> tuple[Features, Features]:
    """`count` patches: `fea_hr`, the detail that bicubic enlargement misses, and `fea_lr`."""
    ends = np.cumsum([0] + [lot.patches for lot in supply])
    total = int(ends[-1])
    drawn = np.sort(matlab.randperm(matlab.rng(seed), total, count) - 1)
    logger.info("drawing %s of %s patches", f"{count:,}", f"{total:,}")

    pixels = 9 * conf.scale**2
    fea_hr, fea_lr = (np.empty((rows, len(drawn)), np.float32) for rows in (pixels, 5 * pixels))
    starts = np.searchsorted(drawn, ends)

    @matlab.parfor(len(supply), size=BATCH)
    def _(i: int) -> None:
        name, source, shrink, _ = supply[i]
        if starts[i] == starts[i + 1]:
            return
        image = images.brightness(images.read(source, name), rounded=True) / 255
        hires = images.modcrop(imresize(image, shrink) if shrink < 1 else image, conf.scale)
        midres = imresize(imresize(hires, 1 / conf.scale), conf.scale)
        missed = hires - midres
        for first in range(starts[i], starts[i + 1], BATCH):
            n = slice(first, min(first + BATCH, starts[i + 1]))
            fea_hr[:, n] = _patches(missed, drawn[n] - ends[i], conf, [])
            fea_lr[:, n] = _patches(midres, drawn[n] - ends[i], conf, conf.curv_filters)

    return fea_hr, fea_lr


def _count(size: tuple[int, ...], shrink: float, scale: int) -> int:
    return math.prod(max(math.ceil(side * shrink) // scale - SIDE + 1, 0) for side in size)


def _patches(image: Floats, positions: Ints, conf: Struct, filters: list[Floats]) -> Features:
    """Those columns of `extract(conf, image, ...)`, from a strip of just their surroundings."""
    side, scale = SIDE * conf.scale, conf.scale
    windows = np.lib.stride_tricks.sliding_window_view(image, (side, side))[::scale, ::scale]
    strip = windows[np.unravel_index(positions, windows.shape[:2], order="F")].reshape(-1, side)
    return extract(conf | {"overlap": conf.window - SIDE}, strip, scale, filters)
