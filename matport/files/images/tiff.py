"""TIFF and BigTIFF, in and out."""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import tifffile
from PIL import Image

from matport.files.images import everyday
from matport.files.images.picture import (
    ORIENTATION,
    SHARED_TAGS,
    Picture,
    Pixels,
    UnreadKind,
    check_size,
    colour_chunks_of,
    full_white,
    resolution_in_tags,
    upright,
)

COLOURS = {"MINISBLACK": 1, "MINISWHITE": 1, "PALETTE": 1, "RGB": 3, "YCBCR": 3, "SEPARATED": 4}
"""The kinds of colour that are read, each with its number of channels. SEPARATED is CMYK."""
WITH_ALPHA = ("MINISBLACK", "MINISWHITE", "PALETTE", "RGB")
UNSIGNED, SIGNED, FLOAT = 1, 2, 3
PREMULTIPLIED_ALPHA, PLAIN_ALPHA = 1, 2
TRANSFER_FUNCTION, INK_SET, ICC_PROFILE = 301, 332, 34675
TAGS = (*SHARED_TAGS, ICC_PROFILE)
CMYK_INKS = 1
FAX_COMPRESSIONS = (2, 3, 4)


def read(path: Path) -> Picture:
    """The picture in a TIFF file of one page."""
    # An OME description would make tifffile open the other files of a series.
    with tifffile.TiffFile(path, is_ome=False) as file:
        page = _only_page(file)
        kind = _colour_kind(page)
        _check_samples(page, kind)
        check_size(page.imagelength, page.imagewidth)
        if np.add(page.dataoffsets, page.databytecounts).max(initial=0) > file.filehandle.size:
            raise ValueError("the file is truncated")
        tags = {tag.code: _value(tag) for tag in page.tags if tag.code in TAGS}
        profile, orientation = tags.get(ICC_PROFILE), tags.get(ORIENTATION)
        if TRANSFER_FUNCTION in page.tags and not profile:
            raise UnreadKind("a TIFF with a table for its gamma")
        if kind == "YCBCR" or page.compression in FAX_COMPRESSIONS:
            pixels, white = _by_pillow(path, orientation), 255.0
        else:
            pixels, white = _by_tifffile(page, kind)
    if kind == "SEPARATED":
        inks = Image.frombytes("CMYK", (page.imagewidth, page.imagelength), pixels.tobytes())
        pixels, profile = everyday.from_cmyk(inks, profile), None
    picture = Picture(pixels, white, resolution_in_tags(tags), profile, colour_chunks_of(tags))
    return upright(picture, orientation)


def write(file: BinaryIO, picture: Picture) -> None:
    """Write pixels of any type, with their resolution and their profile."""
    channels = np.atleast_3d(picture.pixels).shape[2]
    options: dict[str, Any] = {}
    if picture.resolution:
        across, down, in_metres = picture.resolution
        per_unit, unit = (0.01, "CENTIMETER") if in_metres else (1, "NONE")
        options = {"resolution": (across * per_unit, down * per_unit), "resolutionunit": unit}
    tifffile.imwrite(
        file,
        picture.pixels,
        photometric="rgb" if channels >= 3 else "minisblack",
        extrasamples=[PLAIN_ALPHA] if channels in (2, 4) else None,
        iccprofile=picture.profile,
        metadata=None,
        **options,
    )


def _only_page(file: tifffile.TiffFile) -> Any:
    """The first page. Any others must be marked as smaller copies of it."""
    if not file.pages:
        raise ValueError("it is a damaged TIFF file")
    first: Any = file.pages.first
    if first.is_reduced and first.subifds:
        raise UnreadKind("a camera's raw file")
    others: Any = file.pages
    if not all(others.get(i).is_reduced for i in range(1, len(others))):
        raise UnreadKind("a TIFF of several pages")
    if first.imagedepth > 1 or file.series[0].size > first.size:
        raise UnreadKind("a TIFF that holds a stack of images")
    return first


def _colour_kind(page: Any) -> str:
    """A key of COLOURS, if every channel of the page is a colour of that kind or alpha."""
    kind = getattr(page.photometric, "name", str(page.photometric))
    if kind not in COLOURS or page.tags.valueof(INK_SET, CMYK_INKS) != CMYK_INKS:
        raise UnreadKind(f"a TIFF whose colours are of the kind {kind}")
    extra = page.samplesperpixel - COLOURS[kind]
    is_alpha = tuple(page.extrasamples) in ((PREMULTIPLIED_ALPHA,), (PLAIN_ALPHA,))
    if extra and not (extra == 1 and is_alpha):
        raise UnreadKind("a TIFF with a band that is neither a colour nor marked as alpha")
    if extra and kind not in WITH_ALPHA:
        raise UnreadKind("a CMYK or YCbCr TIFF with alpha")
    return kind


def _check_samples(page: Any, kind: str) -> None:
    bits, numbers = page.bitspersample, page.sampleformat
    if not isinstance(bits, int):
        raise UnreadKind("a TIFF whose channels differ in depth")
    if numbers not in (UNSIGNED, FLOAT):
        raise UnreadKind(f"a TIFF of {'signed' if numbers == SIGNED else 'complex'} numbers")
    if numbers == UNSIGNED and bits > 16:
        raise UnreadKind(f"a TIFF of {bits}-bit integers")
    if numbers == FLOAT and kind not in ("MINISBLACK", "RGB"):
        raise UnreadKind("a TIFF of floats that is neither RGB nor grey with black at 0")
    if kind in ("YCBCR", "SEPARATED") and bits != 8:
        raise UnreadKind(f"a CMYK or YCbCr TIFF of {bits} bits")


def _by_tifffile(page: Any, kind: str) -> tuple[Pixels, float]:
    """The pixels as they are stored, in grey, RGB or CMYK with plain alpha, and their white."""
    pixels = page.asarray().transpose([page.axes.index(a) for a in "YXS" if a in page.axes])
    if pixels.dtype == bool:
        pixels = pixels.astype(np.uint8)
    white = 1.0 if pixels.dtype.kind == "f" else 2**page.bitspersample - 1
    if kind == "PALETTE":
        return _from_palette(pixels, page.colormap.T, white)
    if page.bitspersample < 8:
        pixels, white = np.round(pixels * (255 / white)).astype(np.uint8), 255
    channels = np.atleast_3d(pixels)
    if PREMULTIPLIED_ALPHA in page.extrasamples:
        _divide_by_alpha(channels, white)
    if kind == "MINISWHITE":
        channels[..., 0] = white - channels[..., 0]
    return pixels, white


def _from_palette(pixels: Pixels, palette: Pixels, alpha_white: float) -> tuple[Pixels, float]:
    """TIFF's palettes have 16 bits, but most hold 8-bit colours times 256 or 257."""
    if not (palette % 256).any() or not (palette % 257).any():
        palette = (palette // 256).astype(np.uint8)
    white = full_white(palette)
    if pixels.ndim == 2:
        return palette[pixels], white
    alpha = np.round(pixels[..., 1] * (white / alpha_white)).astype(palette.dtype)
    return np.dstack([palette[pixels[..., 0]], alpha]), white


def _divide_by_alpha(pixels: Pixels, white: float) -> None:
    """Undo premultiplication, in place and a row at a time to save memory."""
    for row in pixels:
        colours, opacity = row[:, :-1], row[:, -1:].astype(float) / white
        plain = np.divide(colours, opacity, out=np.zeros(colours.shape), where=opacity > 0)
        colours[:] = plain if pixels.dtype.kind == "f" else plain.round().clip(0, white)


def _by_pillow(path: Path, orientation: int | None) -> Pixels:
    """The pixels as they are stored, for the kinds that tifffile does not decode or convert."""
    with Image.open(path) as image:
        image.load()
        turned = Picture(everyday.grey_or_rgb(image), 255)
    # Pillow has turned them upright. Each orientation undoes itself, but for the quarter turns.
    return upright(turned, {6: 8, 8: 6}.get(orientation or 1, orientation)).pixels


def _value(tag: Any) -> Any:
    """A tag's value. tifffile gives fractions as numerators and denominators in turn."""
    if tag.dtype != tifffile.DATATYPE.RATIONAL:
        return tag.value
    pairs = zip(tag.value[::2], tag.value[1::2], strict=True)
    return tuple(above / below for above, below in pairs if below)
