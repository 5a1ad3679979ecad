"""Tell an image file's format from its contents, and hand it to that format's reader."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from matport.files.atomic import PathLike
from matport.files.images.picture import Picture, UnreadKind
from matport.runtime.errors import MatportError

SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".mpo", ".tif", ".tiff", ".btf", ".bmp", ".gif", ".webp"),
    *(".avif", ".jp2", ".j2k", ".tga", ".pbm", ".pgm", ".ppm", ".pnm"),
)
LIBRARIES = ("PIL", "imagecodecs", "tifffile", "skimage")

READERS = {
    "png": (b"\x89PNG",),
    "tiff": (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
    "netpbm": (b"P2", b"P3", b"P5", b"P6"),
    "jpeg2000": (b"\0\0\0\x0cjP  ", b"\xff\x4f\xff\x51"),
}
"""Modules of this package, each with the ways in which its files begin. `everyday` has the rest."""
OTHER_FORMATS = {
    b"ftyphei": "HEIC",
    b"\0\0\0\x0cJXL ": "JPEG XL",
    b"\x76\x2f\x31\x01": "OpenEXR",
    b"#?RADIANCE": "Radiance HDR",
    b"%PDF": "PDF",
    b"<svg": "SVG",
}
"""Formats that Pillow cannot name, by a mark among the first bytes of their files."""


def is_image(path: PathLike) -> bool:
    """Whether the file's name ends in the suffix of an image format that is read."""
    return Path(path).suffix.lower() in SUFFIXES


def require_extra() -> None:
    """Raise a `MatportError` that says what to install, if the images extra is missing."""
    if not all(map(find_spec, LIBRARIES)):
        raise MatportError(
            "images need scikit-image, Pillow and imagecodecs: add the images extra "
            '(matport[images]) with pip install ".[images]" in a checkout of matport'
        )


def read_image(path: PathLike) -> Picture:
    """Read an image file. Its contents decide the format, whatever its name.

    Args:
        path: the file.

    Returns:
        A `Picture`, whose `pixels` are upright and have the stored values and type. Palettes and
        CMYK become RGB, and fewer than 8 bits become 8.

    Raises:
        MatportError: if the file is missing, damaged, or of a kind that is not read.
    """
    require_extra()
    try:
        return _read(Path(path))
    except MemoryError:
        raise
    except UnreadKind as kind:
        reason: object = f"it is {kind}, which matport does not read"
    except Exception as error:  # the decoders report a damaged file with many types of exception
        reason = getattr(error, "strerror", None) or error
    raise MatportError(f"cannot read the image {path}: {reason}")


def _read(path: Path) -> Picture:
    with path.open("rb") as file:
        start = file.read(16)
    for mark, name in OTHER_FORMATS.items():
        if mark in start:
            raise UnreadKind(f"in the {name} format")
    # A reader is imported only when it is needed, and with it the extra's libraries.
    module = next((name for name, marks in READERS.items() if start.startswith(marks)), "everyday")
    return import_module(f"matport.files.images.{module}").read(path)
