"""Enlarge a whole picture, tile by tile."""

import math
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.files.images import Pixels, full_white
from matport.runtime.calls import notify, port
from matport.runtime.memory import require_memory
from matport.runtime.structs import Floats, Ints, StructLike
from matport.superres import images, transparency
from matport.superres.conf import MIX_MATCH, Conf, read_conf
from matport.superres.contrast import Stretch, stretch_for
from matport.superres.images import Source
from matport.superres.imresize import imresize
from matport.superres.ports.checks import check_mix_match
from matport.superres.ports.sr_func_mmpm_s import sr_func_mmpm

TILE = 400
"""The longest side of a tile in the enlarged image. Larger tiles need more memory, and smaller
ones spend more of the time on their margins."""
BICUBIC_REACH = 2
"""How many pixels to each side bicubic enlargement reads."""


class Span(NamedTuple):
    """A tile's extent along one axis."""

    source: slice  # of the small image, with a margin on both sides
    kept: slice  # of the enlarged tile: all but the margins
    target: slice  # of the enlarged image


def upscale(
    image: Source,
    model: StructLike,
    *,
    mix_match: ArrayLike | None = None,
    callback: Callable[[int, int], object] | None = None,
) -> Pixels:
    """Enlarge an image by the model's scale.

    The model supplies the detail of the brightness. Colour and alpha are enlarged bicubically.

    Args:
        image: a file, or an H x W or H x W x channels array of uint8, uint16 or floats from 0 to 1.
            The channels are grey and alpha, RGB, or RGB and alpha.
        model: a `conf` struct, as `train` returns it, or the path of a .mat file that holds one.
        mix_match: how many components to blend in each group; by default the authors' 1, 3 and 4.
        callback: receives the number of tiles done and their total, from any thread.

    Returns:
        The enlarged image, with the channels and the type of `image`.
    """
    conf, pixels = read_conf(model), images.read(image)
    counts = components_to_blend(conf, mix_match)
    return enlarged(pixels, conf, counts, stretch_for(pixels), callback)


def components_to_blend(conf: Conf, mix_match: ArrayLike | None) -> Ints:
    """The user's `mix_match`, or the authors' as far as the model's components allow."""
    if mix_match is not None:
        return check_mix_match(mix_match, conf)
    counts = []
    for group, mixture in enumerate(conf.model):
        usual = MIX_MATCH[group] if group < len(MIX_MATCH) else MIX_MATCH[-1]
        counts.append(min(usual, len(mixture.weights)))
    return np.array(counts)


@port  # so that the model is not checked again for every tile
def enlarged(
    pixels: Pixels,
    conf: Conf,
    mix_match: Ints,
    stretch: Stretch,
    callback: Callable[[int, int], object] | None = None,
) -> Pixels:
    """`upscale` on checked arguments."""
    scale, (H, W) = conf.scale, pixels.shape[:2]
    result_doubles = pixels.nbytes * scale**2 // 8
    # Writing the result to a file can take a second copy.
    job = f"enlarging a {H}x{W} image {scale} times"
    require_memory(2 * result_doubles, job, "enlarge it in parts")
    result = np.empty((H * scale, W * scale, *pixels.shape[2:]), pixels.dtype)
    tiles = list(product(_spans(H, conf, axis=0), _spans(W, conf, axis=1)))
    is_float = pixels.dtype.kind == "f"
    done = []  # a list, because appending is safe on several threads and adding to a count is not
    # Floats are clipped to the range from 0 to 1, or to their own if that is wider.
    lowest, highest = min(pixels.min(), 0), max(pixels.max(), 1)

    @matlab.parfor(len(tiles), size=TILE**2)
    def _(i: int) -> None:
        rows, columns = tiles[i]
        large = _enlarged_tile(pixels, (rows.source, columns.source), conf, mix_match, stretch)
        large = large[rows.kept, columns.kept]
        large = large.clip(lowest, highest) if is_float else images.quantised(large, pixels.dtype)
        result[rows.target, columns.target] = large
        done.append(i)
        if callback:
            notify(callback, len(done), len(tiles))

    return result


def _spans(length: int, conf: Conf, axis: int) -> Iterator[Span]:
    """Cut one axis into tiles of about equal length, which join into the port's whole result."""
    scale, window = conf.scale, int(conf.window[axis])
    # Tiles start on the grid of the patches, so that each has the patches of the whole image.
    patch_step = window - int(conf.overlap[axis])

    def up_to_grid(pixels: int) -> int:
        return math.ceil(pixels / patch_step) * patch_step

    # A pixel depends on the patches that cover it, and those on the pixels that their filters read.
    longest_filter = max(kernel.shape[axis] for kernel in conf.curv_filters)
    reach = math.ceil(longest_filter // 2 / scale) + BICUBIC_REACH
    margin = up_to_grid(window - 1 + max(reach, int(conf.border[axis])))

    tiles = math.ceil(length * scale / TILE)
    tile_length = up_to_grid(math.ceil(length / tiles))
    for start in range(0, length, tile_length):
        first, stop = max(start - margin, 0), min(start + tile_length, length)
        yield Span(
            source=slice(first, stop + margin),
            kept=slice((start - first) * scale, (stop - first) * scale),
            target=slice(start * scale, stop * scale),
        )


def _enlarged_tile(
    pixels: Pixels, region: tuple[slice, slice], conf: Conf, mix_match: Ints, stretch: Stretch
) -> Floats:
    """The region's bicubic enlargement, plus the detail that the model predicts for it."""
    tile = pixels[region]
    opacity = transparency.opacity_of(tile)
    if opacity is None:
        large, Y = imresize(tile, conf.scale), images.brightness(tile)
    else:
        large = transparency.resized(tile, opacity, conf.scale)
        if not opacity.any():
            return large
        Y = transparency.filled_brightness(pixels, region)
    if (Y.shape < conf.window).any():  # no patch fits, as along the edge of any image
        return large
    Y = stretch.apply(Y)
    detail = 255 * sr_func_mmpm(Y, conf, mix_match, student=conf.student) - imresize(Y, conf.scale)
    if opacity is not None:
        detail[large[:, :, -1] == 0] = 0  # invisible pixels stay black
    # Adding the same to red, green and blue changes the brightness and leaves the hue.
    brightness_per_level = images.LUMA.sum() if images.is_colour(pixels) else 1
    factor = full_white(pixels) / 255 / brightness_per_level / stretch.gain
    colours = images.colours(large)
    colours += detail[:, :, None] * factor
    return large
