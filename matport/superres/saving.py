"""Save an enlarged image as PNG or TIFF, with nothing of the picture lost."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from matport.files.atomic import replacing
from matport.files.images import Picture, Pixels
from matport.runtime.errors import MatportError
from matport.superres.contrast import spread
from matport.superres.images import quantised

SUFFIXES = (".png", ".tif", ".tiff")
PNG_WHITE = 65535
FEWEST_LEVELS = 256
"""Floats go into a 16-bit PNG only if they keep as many levels as an 8-bit image has."""
UNSEEN = 0.5 / 255
"""Floats may be clipped by this much, which is half a level of an 8-bit image."""


def check_format(path: Path, source: Picture) -> None:
    """Refuse an output format that cannot hold what the source holds."""
    pixels = source.pixels
    if not _is_png(path):
        # A TIFF can hold a profile, and without one it is taken for sRGB.
        chunks = source.colour_chunks
        if b"cICP" in chunks or (chunks and not source.profile and b"sRGB" not in chunks):
            raise MatportError(
                f"the image's gamma or colour space would be lost in {path}; write a .png file"
            )
    elif pixels.dtype.kind == "f":
        if pixels.min() < -UNSEEN or pixels.max() > 1 + UNSEEN:
            problem = f"run from {pixels.min():g} to {pixels.max():g}, and would be clipped"
        elif 0 < spread(pixels) * PNG_WHITE < FEWEST_LEVELS:
            problem = "are so faint that most of their levels would be lost"
        else:
            return
        raise MatportError(
            f"the image's floats {problem} in the 16 bits of {path}; write a .tif file, which "
            "keeps floats"
        )


def save(path: Path, pixels: Pixels, source: Picture) -> None:
    """Write the pixels with the source's resolution and colour meaning."""
    # A writer is imported only when it is needed, and with it the extra's libraries.
    if _is_png(path):
        from matport.files.images.png import write

        if pixels.dtype.kind == "f":
            pixels = _in_16_bits(pixels)
    else:
        from matport.files.images.tiff import write
    with replacing(path) as file:
        write(file, replace(source, pixels=pixels))


def _is_png(path: Path) -> bool:
    return path.suffix.lower() == ".png"


def _in_16_bits(floats: Pixels) -> Pixels:
    levels = np.empty(floats.shape, np.uint16)
    for i, row in enumerate(floats):  # a row at a time, to save memory
        levels[i] = quantised(row.astype(float) * PNG_WHITE, np.uint16)
    return levels
