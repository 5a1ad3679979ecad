"""Images as files, folders or arrays, and the brightness of their pixels."""

import logging
import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from matport.files.atomic import PathLike
from matport.files.images import SUFFIXES, Picture, Pixels, full_white, is_image, read_image
from matport.runtime import arguments as arg
from matport.runtime.errors import MalformedArgument, MatportError
from matport.runtime.structs import Floats

logger = logging.getLogger(__name__)

Source: TypeAlias = PathLike | Pixels
"""An image file, or an array of pixels."""

MOST_CHANNELS = 4
OTHER_PILLOW_MODES = ("P", "PA", "CMYK", "YCbCr", "LAB", "HSV", "La", "RGBa", "RGBX")
"""As arrays, images of these modes would pass for grey or RGB with plain alpha."""
FLOAT_LIMITS = (-0.5, 1.5)
"""Filtering takes floats a little outside 0 to 1. Any further out are on some other scale."""
LUMA = np.array([65.481, 128.553, 24.966]) / 255
LUMA_BLACK = 16
"""ITU-R BT.601, as in `rgb2ycbcr`: the brightness Y of a colour runs from 16 to 235."""


def collection(images: PathLike | Sequence[Source]) -> dict[str, Source]:
    """By name: the image files of a folder, one file or array, or the entries of a list."""
    if isinstance(images, str | os.PathLike):
        return {str(file): file for file in _files(Path(images))}
    if isinstance(images, np.ndarray) and not _is_stack(images):
        return {"the image": images}
    if not isinstance(images, Collection):
        raise MalformedArgument(
            f"images must be a folder, or a list of files or arrays, not {type(images).__name__}"
        )
    if not len(images):
        raise MatportError("images is empty")
    return {_name(image, f"image {i}"): image for i, image in enumerate(images, 1)}


def _is_stack(array: Pixels) -> bool:
    """Whether the first axis counts images."""
    return array.ndim > 3 or (array.ndim == 3 and array.shape[2] > MOST_CHANNELS)


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise MatportError(f"{path} does not exist")
    if not path.is_dir():
        return [path]
    files = [f for f in sorted(path.iterdir()) if not f.name.startswith(".") and not f.is_dir()]
    others = [file.name for file in files if not is_image(file)]
    if len(others) == len(files):
        raise MatportError(f"the folder {path} has no images ({' '.join(SUFFIXES)})")
    if others:
        more = f" and {len(others) - 1:,} more" if len(others) > 1 else ""
        logger.info("left out for lack of an image suffix: %s%s", others[0], more)
    return list(filter(is_image, files))


def _name(image: Source, otherwise: str) -> str:
    return str(image) if isinstance(image, str | os.PathLike) else otherwise


def read(image: Source, name: str = "image") -> Pixels:
    """The pixels of a file or an array: uint8, uint16, or floats with white at 1."""
    if isinstance(image, str | os.PathLike):
        return pixels_of(read_image(image), str(image))
    return _checked(image, name)


def pixels_of(picture: Picture, name: str) -> Pixels:
    """A file's pixels, with white at the top of their type: 4095 in 12 bits becomes 65535."""
    pixels = _checked(picture.pixels, name)
    if picture.white == full_white(pixels):
        return pixels
    levels = np.linspace(0, full_white(pixels), int(picture.white) + 1)
    return quantised(levels, pixels.dtype)[pixels]


def _checked(image: Any, name: str) -> Pixels:
    if getattr(image, "mode", None) in OTHER_PILLOW_MODES:
        raise MatportError(f"{name} is a Pillow image of mode {image.mode}; convert it to RGB")
    pixels: Pixels = arg.numbers(image, name, convert=False)
    if pixels.ndim < 2 or _is_stack(pixels):
        size = arg.size_text(pixels.shape)
        raise MatportError(f"{name} must be H x W with up to 4 channels, but is {size}")
    if pixels.dtype.kind == "u" and pixels.itemsize <= 2:
        return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
    lowest, highest = pixels.min(), pixels.max()
    if pixels.dtype.kind != "f" or lowest < FLOAT_LIMITS[0] or highest > FLOAT_LIMITS[1]:
        raise MatportError(
            f"{name} must be uint8, uint16 or floats from 0 to 1, but is {pixels.dtype} from "
            f"{lowest:g} to {highest:g}"
        )
    return pixels


def quantised(values: Floats, dtype: Any) -> Pixels:
    """MATLAB's `uint8(values)` or `uint16(values)`: clipped, and with halves rounded up."""
    return (values.clip(0, np.iinfo(dtype).max) + 0.5).astype(dtype)


def is_colour(pixels: Pixels) -> bool:
    """Whether the image has red, green and blue."""
    return pixels.ndim == 3 and pixels.shape[2] >= 3


def colours(pixels: Pixels) -> Pixels:
    """A view of the image without its alpha: H x W x 3, or H x W x 1 for grey."""
    return np.atleast_3d(pixels)[:, :, : 3 if is_colour(pixels) else 1]


def brightness(pixels: Pixels, rounded: bool = False) -> Floats:
    """What the models see, from 0 to 255: the grey level, or the Y of a colour.

    If `rounded`, the Y of an 8-bit image is a whole number, as `rgb2ycbcr` returns it.
    """
    levels = np.multiply(colours(pixels), 255 / full_white(pixels), dtype=float)
    Y = levels @ LUMA + LUMA_BLACK if is_colour(pixels) else levels[:, :, 0]
    return np.floor(Y + 0.5) if rounded and pixels.dtype == np.uint8 else Y


def modcrop(image: Floats, scale: int) -> Floats:
    """The largest top left part whose sides are multiples of the scale."""
    height, width = image.shape
    return image[: height - height % scale, : width - width % scale]
