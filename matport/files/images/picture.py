"""What an image file holds, and the steps that the readers of all formats share."""

import math
import struct
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[Any]
"""H x W grey levels, or H x W x C: grey and alpha, RGB, or RGB and alpha."""

MOST_PIXELS = 178_956_970
"""Pillow's limit, which guards against a small file that unpacks to fill the memory."""
METRES_PER_INCH = 0.0254
PNG_FIXED_POINT = 100_000
"""PNG stores a gamma or a chromaticity as a whole number of these parts of 1."""

# Numbers of tags, which TIFF and Exif share.
ORIENTATION, WHITE_POINT, PRIMARIES, GAMMA = 274, 318, 319, 42240
X_RESOLUTION, Y_RESOLUTION, RESOLUTION_UNIT = 282, 283, 296
SHARED_TAGS = (ORIENTATION, WHITE_POINT, PRIMARIES, X_RESOLUTION, Y_RESOLUTION, RESOLUTION_UNIT)
TAG_UNITS = {None: METRES_PER_INCH, 2: METRES_PER_INCH, 3: 0.01}
"""In metres, by the value of the tag RESOLUTION_UNIT."""


class Resolution(NamedTuple):
    """Pixels per metre, across and down. If `in_metres` is false, only their ratio is known."""

    across: float
    down: float
    in_metres: bool = True


@dataclass(frozen=True, eq=False)
class Picture:
    """The pixels of an image file, and what the file says about them.

    Attributes:
        pixels: the upright image, H x W or H x W x C, as uint8, uint16 or floats. Alpha is the
            last of two or four channels, and the colours are not multiplied by it.
        white: the value of full brightness, such as 255, 4095 for 12 bits, or 1 for floats.
        resolution: the size of a pixel, if the file gives it.
        profile: the ICC colour profile, if there is one.
        colour_chunks: any other meaning of the colours, as the contents of the PNG chunks that
            state it, by name: gAMA, cHRM, sRGB, cICP, mDCV and cLLI.
    """

    pixels: Pixels
    white: float
    resolution: Resolution | None = None
    profile: bytes | None = None
    colour_chunks: Mapping[bytes, bytes] = field(default_factory=dict)


class UnreadKind(Exception):
    """The file is of a kind that is not read. The text names the kind, as in "an animation"."""


def full_white(pixels: Pixels) -> float:
    """The value of full brightness in an array of this type: 255, 65535, or 1 for floats."""
    return 1.0 if pixels.dtype.kind == "f" else float(np.iinfo(pixels.dtype).max)


def check_size(height: int, width: int) -> None:
    """Refuse an empty or oversized image, before it is unpacked."""
    if not 0 < height * width <= MOST_PIXELS:
        raise ValueError(
            f"it has {height * width:,} pixels, and only 1 to {MOST_PIXELS:,} can be read"
        )


def resolution_of(across: object, down: object, unit_in_metres: float | None) -> Resolution | None:
    """From pixels per unit. Programs write 0, or a ratio of 1 without a unit, for "unknown"."""
    counts = _positive_numbers(across) + _positive_numbers(down)
    if len(counts) != 2:
        return None
    x, y = counts
    if unit_in_metres:
        return Resolution(x / unit_in_metres, y / unit_in_metres)
    return None if x == y else Resolution(x, y, in_metres=False)


def resolution_in_tags(tags: Mapping[int, Any]) -> Resolution | None:
    """The resolution in TIFF or Exif tags."""
    unit = TAG_UNITS.get(tags.get(RESOLUTION_UNIT))
    return resolution_of(tags.get(X_RESOLUTION), tags.get(Y_RESOLUTION), unit)


def colour_chunks_of(tags: Mapping[int, object]) -> dict[bytes, bytes]:
    """The chromaticities and gamma in TIFF or Exif tags. Cameras mark Adobe RGB in this way."""
    chunks = {}
    points = _positive_numbers(tags.get(WHITE_POINT)) + _positive_numbers(tags.get(PRIMARIES))
    if len(points) == 8 and max(points) <= 1:  # x and y of white, red, green and blue
        chunks[b"cHRM"] = struct.pack(">8I", *(round(x * PNG_FIXED_POINT) for x in points))
    gamma = _positive_numbers(tags.get(GAMMA))
    if gamma and gamma[0] >= 1:
        chunks[b"gAMA"] = struct.pack(">I", round(PNG_FIXED_POINT / gamma[0]))
    return chunks


def _positive_numbers(tag: object) -> list[float]:
    """The usable numbers in a tag. Many files have tags that are empty or of the wrong type."""
    values = tag if isinstance(tag, tuple) else (tag,)
    numbers = [float(value) for value in values if isinstance(value, Real)]
    return [number for number in numbers if 0 < number < math.inf]


def upright(picture: Picture, orientation: object) -> Picture:
    """Turn and mirror the picture as its orientation tag says. Only 2 to 8 ask for a change."""
    pixels, resolution = picture.pixels, picture.resolution
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
        if resolution:
            resolution = resolution._replace(across=resolution.down, down=resolution.across)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return replace(picture, pixels=pixels, resolution=resolution)
