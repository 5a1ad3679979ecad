"""The formats of up to 8 bits, which Pillow decodes: JPEG, BMP, GIF, WebP, AVIF, TGA and PBM."""

import io
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from matport.files.images.headers import avif_colour_chunks, bmp_profile
from matport.files.images.picture import (
    METRES_PER_INCH,
    ORIENTATION,
    Picture,
    Pixels,
    Resolution,
    UnreadKind,
    colour_chunks_of,
    resolution_in_tags,
    resolution_of,
    upright,
)

ALL_FORMATS = "PNG, JPEG, TIFF, BMP, GIF, WebP, AVIF, JPEG 2000, TGA, PBM, PGM and PPM"
FORMATS = ("JPEG", "MPO", "BMP", "GIF", "WEBP", "AVIF", "TGA", "PPM")
"""Those read here, by Pillow's names. MPO is a phone's JPEG, and PPM stands for PBM."""
JPEG_SIGNATURE = b"\xff\xd8"
MODES = ("1", "L", "LA", "P", "PA", "RGB", "RGBA", "CMYK")
JFIF_UNITS = {1: METRES_PER_INCH, 2: 0.01}
"""The units of a JPEG's own resolution, in metres."""


def read(path: Path) -> Picture:
    """The picture in a file that no other reader has claimed."""
    try:
        image = Image.open(path)
    except UnidentifiedImageError:
        with path.open("rb") as file:
            if file.read(2) == JPEG_SIGNATURE:
                raise UnreadKind("a damaged JPEG or one of over 8 bits") from None
        raise ValueError(f"it is damaged, or its format is none of {ALL_FORMATS}") from None
    with image:
        return _picture(image, path)


def _picture(image: Image.Image, path: Path) -> Picture:
    if image.format not in FORMATS:
        raise UnreadKind(f"in the {image.format} format")
    if image.mode not in MODES:
        raise UnreadKind(f"a {image.format} file with pixels of the type {image.mode}")
    if image.format != "MPO":  # whose first picture is the photograph
        refuse_animation(image)
    profile, exif = image.info.get("icc_profile") or None, image.getexif()
    chunks = colour_chunks_of({**exif, **exif.get_ifd(ExifTags.IFD.Exif)})
    if image.format == "AVIF":
        chunks |= avif_colour_chunks(path.read_bytes(), has_profile=bool(profile))
    elif image.format == "BMP":
        profile = bmp_profile(path.read_bytes(), image.has_transparency_data)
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
    info = image.info
    if "jfif_density" in info:
        (across, down), unit = info["jfif_density"], JFIF_UNITS.get(info["jfif_unit"])
    elif "dpi" in info and image.format not in ("JPEG", "MPO"):  # for these, Pillow may invent 72
        (across, down), unit = info["dpi"], METRES_PER_INCH
    else:
        (across, down), unit = info.get("aspect", (1, 1)), None
    return resolution_of(across, down, unit) or resolution_in_tags(image.getexif())
