"""The formats of up to 8 bits, which Pillow decodes: JPEG, BMP, GIF, WebP, AVIF, TGA and PBM."""

import io
import struct
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from matport.files.images.boxes import boxes
from matport.files.images.picture import (
    METRES_PER_INCH,
    ORIENTATION,
    PNG_FIXED_POINT,
    Picture,
    Pixels,
    Resolution,
    UnreadKind,
    colour_chunks_of,
    resolution_of,
    upright,
)

FORMATS = ("JPEG", "MPO", "BMP", "GIF", "WEBP", "AVIF", "TGA", "PPM")
"""By Pillow's names. It calls a phone's JPEG with a preview or a depth map MPO, and PBM PPM."""
MODES = ("1", "L", "LA", "P", "PA", "RGB", "RGBA", "CMYK")
X_RESOLUTION, Y_RESOLUTION, RESOLUTION_UNIT = 282, 283, 296
TIFF_UNITS = {2: METRES_PER_INCH, 3: 0.01}
"""In metres, by the value of the tag RESOLUTION_UNIT."""
JFIF_UNITS = {1: METRES_PER_INCH, 2: 0.01}


def read(image: Image.Image, path: Path) -> Picture:
    """The picture in a file that Pillow has opened."""
    if image.format not in FORMATS:
        raise UnreadKind(f"in the {image.format} format")
    if image.mode not in MODES:
        raise UnreadKind(f"a {image.format} file with pixels of the type {image.mode}")
    if image.format != "MPO":  # whose first picture is the photograph
        refuse_animation(image)
    profile, exif = image.info.get("icc_profile") or None, image.getexif()
    chunks = colour_chunks_of({**exif, **exif.get_ifd(ExifTags.IFD.Exif)})
    if image.format == "AVIF":
        chunks |= _avif_colours(path.read_bytes(), has_profile=bool(profile))
    elif image.format == "BMP":
        profile, chunks = _bmp_colours(path.read_bytes())
    resolution = resolution_in(image)
    if image.mode == "CMYK":
        picture = Picture(from_cmyk(image, profile), 255, resolution)
    else:
        picture = Picture(grey_or_rgb(image), 255, resolution, profile, chunks)
    return upright(picture, exif.get(ORIENTATION))


def refuse_animation(image: Image.Image) -> None:
    """Refuse a file of several frames."""
    if getattr(image, "is_animated", False):
        raise UnreadKind("an animation")


def grey_or_rgb(image: Image.Image) -> Pixels:
    """The 8-bit pixels, with an alpha channel if the image has any kind of transparency."""
    mode = "L" if Image.getmodebase(image.mode) == "L" else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return np.asarray(image if image.mode == mode else image.convert(mode))


def from_cmyk(image: Image.Image, profile: bytes | None) -> Pixels:
    """The inks' colours in sRGB, by their profile. Without one, red is (1 - cyan)(1 - black)."""
    if not profile:
        return grey_or_rgb(image)
    from PIL import ImageCms

    srgb = ImageCms.createProfile("sRGB")
    return np.asarray(ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB"))


def resolution_in(image: Image.Image) -> Resolution | None:
    """The format's own statement of the resolution, or else that of its Exif tags."""
    info, exif = image.info, image.getexif()
    if "jfif_density" in info:
        own = resolution_of(*info["jfif_density"], JFIF_UNITS.get(info["jfif_unit"]))  # type: ignore[call-arg]
    elif "dpi" in info and image.format not in ("JPEG", "MPO"):  # for these, Pillow may invent 72
        own = resolution_of(info["dpi"][0], info["dpi"][1], METRES_PER_INCH)
    else:
        across, down = info.get("aspect", (1, 1))
        own = resolution_of(across, down, None)
    unit = TIFF_UNITS.get(exif.get(RESOLUTION_UNIT, 2))
    return own or resolution_of(exif.get(X_RESOLUTION, 0), exif.get(Y_RESOLUTION, 0), unit)


def _avif_colours(data: bytes, has_profile: bool) -> dict[bytes, bytes]:
    """The primaries and the transfer curve. This also refuses what Pillow would misread."""
    high_bit_depth, unspecified, srgb_curve, srgb_primaries = 0x40, 2, 13, 1
    chunks = {}
    for name, content in boxes(data):
        if name == b"av1C" and content[2] & high_bit_depth:
            raise UnreadKind("an AVIF of over 8 bits")
        if name == b"clap":
            raise UnreadKind("an AVIF that is marked to be cropped")
        if name == b"colr" and content[:4] == b"nclx" and not has_profile:
            primaries, curve = struct.unpack_from(">2H", content, 4)
            primaries = srgb_primaries if primaries == unspecified else primaries
            curve = srgb_curve if curve == unspecified else curve
            if (primaries, curve) != (srgb_primaries, srgb_curve):
                chunks.setdefault(b"cICP", bytes([primaries, curve, 0, 1]))  # as full-range RGB
    return chunks


def _bmp_colours(data: bytes) -> tuple[bytes | None, dict[bytes, bytes]]:
    """The profile, or the primaries and gamma, which Pillow passes over in a V4 or V5 header."""
    header = data[14:]
    if int.from_bytes(header[:4], "little") < 108:
        return None, {}
    space = header[56:60][::-1]
    if space == b"MBED":
        start, length = struct.unpack_from("<2I", header, 112)
        return header[start : start + length], {}
    gamma = int.from_bytes(header[100:104], "little") / 2**16
    if space == bytes(4) and gamma:
        return None, {b"gAMA": struct.pack(">I", round(PNG_FIXED_POINT / gamma))}
    return None, {}
