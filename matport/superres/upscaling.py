"""Enlarge a whole picture, tile by tile."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.runtime.calls import notify, port
from matport.runtime.memory import require_memory
from matport.runtime.structs import Floats, Ints, StructLike
from matport.superres import images
from matport.superres.conf import Conf, read_conf
from matport.superres.images import Image, Source
from matport.superres.imresize import imresize
from matport.superres.ports.checks import check_mix_match
from matport.superres.ports.sr_func_mmpm_s import sr_func_mmpm

MIX_MATCH = (1, 3, 4)
"""How many components the authors blend in the smooth, middle and detailed groups."""
TILE = 400
"""The longest side of a tile in the enlarged image."""


def upscale(
    image: Source,
    model: StructLike,
    *,
    mix_match: ArrayLike | None = None,
    callback: Callable[[int, int], object] | None = None,
) -> Image:
    """Enlarge an image by the model's scale. The result has the image's channels and type.

    Args:
        image: a file, or an H x W or H x W x channels array of uint8, uint16 or floats from 0 to 1.
        model: a `conf` struct, as `train` returns it, or the path of a .mat file that holds one.
        mix_match: how many components to blend in each group; by default the authors' 1, 3 and 4.
        callback: receives the number of tiles done and their total, from any thread.

    The model supplies the detail of the brightness. Colour and alpha are enlarged bicubically.
    """
    conf, pixels = read_conf(model), images.read(image)
    return enlarged(pixels, conf, blend(conf, mix_match), callback)


def blend(conf: Conf, mix_match: ArrayLike | None) -> Ints:
    """The user's `mix_match`, or the authors' as far as the model's components allow."""
    if mix_match is not None:
        return check_mix_match(mix_match, conf)
    usual = MIX_MATCH + MIX_MATCH[-1:] * len(conf.model)
    return np.array([min(n, len(m.weights)) for n, m in zip(usual, conf.model, strict=False)])


@port  # so that the model is not checked again for every tile
def enlarged(
    pixels: Image, conf: Conf, mix_match: Ints, callback: Callable[[int, int], object] | None = None
) -> Image:
    """`upscale` on checked arguments. The tiles join into exactly the port's whole result."""
    scale, (H, W) = conf.scale, pixels.shape[:2]
    require_memory(pixels.nbytes * scale**2 // 4, f"enlarging a {H}x{W} image {scale} times")
    result = np.empty((H * scale, W * scale, *pixels.shape[2:]), pixels.dtype)
    tiles = list(product(_spans(H, conf, axis=0), _spans(W, conf, axis=1)))
    done = []

    @matlab.parfor(len(tiles), size=TILE**2)
    def _(i: int) -> None:
        source, kept, target = zip(*tiles[i], strict=True)
        large = _tile(pixels[source], conf, mix_match)[kept]
        is_float = pixels.dtype.kind == "f"
        result[target] = large.clip(0, 1) if is_float else images.quantised(large, pixels.dtype)
        done.append(i)
        if callback:
            notify(callback, len(done), len(tiles))

    return result


def _spans(length: int, conf: Conf, axis: int) -> Iterator[tuple[slice, slice, slice]]:
    """Along one axis: each tile's source, the part of its result to keep, and where that goes."""
    scale, skip = conf.scale, int(conf.window[axis] - conf.overlap[axis])
    # A pixel depends on its patches, on their filters, and on the two pixels that bicubic reaches.
    reach = max(-(-kernel.shape[axis] // 2 // scale) for kernel in conf.curv_filters) + 2
    margin = -(-(int(conf.window[axis]) - 1 + max(reach, int(conf.border[axis]))) // skip) * skip
    step = -(-length // -(-length * scale // TILE) // skip) * skip
    for start in range(0, length, step):
        first, stop = max(start - margin, 0), min(start + step, length)
        kept = slice((start - first) * scale, (stop - first) * scale)
        yield slice(first, stop + margin), kept, slice(start * scale, stop * scale)


def _tile(pixels: Image, conf: Conf, mix_match: Ints) -> Floats:
    large = imresize(pixels, conf.scale)
    if (pixels.shape[:2] < conf.window).any():  # no patch fits, as along the edge of any image
        return large
    Y = images.brightness(pixels)
    detail = 255 * sr_func_mmpm(Y, conf, mix_match, student=conf.student) - imresize(Y, conf.scale)
    # Adding the same to red, green and blue changes Y alone.
    channels, gain = (3, images.LUMA.sum()) if images.is_colour(pixels) else (1, 1.0)
    np.atleast_3d(large)[:, :, :channels] += detail[:, :, None] * (
        images.white(pixels) / 255 / gain
    )
    return large
