"""What an image file holds, and the steps that the readers of all formats share."""

import math
import struct
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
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


def resolution_of(across: float, down: float, unit_in_metres: float | None) -> Resolution | None:
    """From pixels per unit. Programs write 0, or a ratio of 1 without a unit, for "unknown"."""
    across, down = float(across), float(down)
    if not (0 < across < math.inf and 0 < down < math.inf):
        return None
    if unit_in_metres:
        return Resolution(across / unit_in_metres, down / unit_in_metres)
    return None if across == down else Resolution(across, down, in_metres=False)


def colour_chunks_of(tags: Mapping[int, Any]) -> dict[bytes, bytes]:
    """The chromaticities and gamma in TIFF or Exif tags. Cameras mark Adobe RGB in this way."""
    chunks = {}
    if WHITE_POINT in tags and PRIMARIES in tags:
        points = [float(value) for value in (*tags[WHITE_POINT], *tags[PRIMARIES])]
        if len(points) == 8 and all(0 <= value <= 1 for value in points):
            chunks[b"cHRM"] = struct.pack(">8I", *(round(x * PNG_FIXED_POINT) for x in points))
    if float(tags.get(GAMMA, 0)) > 0:
        chunks[b"gAMA"] = struct.pack(">I", round(PNG_FIXED_POINT / float(tags[GAMMA])))
    return chunks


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
