"""An image file that cannot be read exactly is refused, and its kind is named."""

import struct
import sys

import imagecodecs
import numpy as np
import pytest
from image_writers import (
    DEEP,
    GREY,
    RGB,
    RGBA,
    RNG,
    by_hand_bmp,
    by_hand_png,
    by_pillow,
    by_tifffile,
    channels,
    needs_avif,
)
from PIL import Image

from matport import MatportError
from matport.files.images import is_image, read_image


def frames(format):
    return by_pillow(RGB, format, save_all=True, append_images=[Image.fromarray(255 - RGB)])


MASKS_1555 = struct.pack("<4I", 0x7C00, 0x03E0, 0x001F, 0x8000)
REFUSED = [
    *(("an animation", lambda format=format: frames(format)) for format in ("GIF", "PNG", "WEBP")),
    ("several pages", lambda: by_tifffile(GREY, GREY)),
    ("several pages", lambda: by_tifffile(GREY, GREY[:5])),
    ("a stack", lambda: by_tifffile(np.stack([GREY] * 2), volumetric=True, tile=(16, 16))),
    ("signed numbers", lambda: by_tifffile(GREY.astype("i2"))),
    ("complex numbers", lambda: by_tifffile(GREY.astype("c8"))),
    ("32-bit integers", lambda: by_tifffile(GREY.astype("u4"))),
    ("nor marked as alpha", lambda: by_tifffile(RGBA, photometric="rgb", extrasamples=[0])),
    ("nor marked as alpha", lambda: by_tifffile(DEEP, photometric="rgb", extrasamples=[0])),
    ("nor marked", lambda: by_tifffile(RGB, photometric="minisblack", planarconfig="contig")),
    ("of the kind CIELAB", lambda: by_tifffile(RGB, photometric="cielab")),
    ("CMYK or YCbCr TIFF of 16 bits", lambda: by_tifffile(DEEP, photometric="separated")),
    ("grey with black at 0", lambda: by_tifffile(GREY / 255, photometric="miniswhite")),
    ("table for its gamma", lambda: by_tifffile(GREY, extratags=[(301, "H", 256, [0] * 256)])),
    ("JPEG 2000 of signed", lambda: imagecodecs.jpeg2k_encode(GREY.astype("i2"))),
    ("over 8 bits", lambda: imagecodecs.jpeg8_encode(channels(1, 16) >> 4, bitspersample=12)),
    pytest.param(
        "AVIF of over 8 bits",
        lambda: imagecodecs.avif_encode(channels(3, 16) >> 6, bitspersample=10),
        marks=needs_avif,
    ),
    ("its own primaries and gamma", lambda: by_hand_bmp(24, {96: b"\0\0\1\0"})),
    ("alpha of fewer than 8 bits", lambda: by_hand_bmp(16, {16: b"\3", 40: MASKS_1555})),
    ("the SGI format", lambda: by_pillow(RGB, "SGI")),
    ("the HEIC format", lambda: b"\0\0\0\x18ftypheic" + bytes(40)),
    ("more data after its first image", lambda: 2 * by_pillow(GREY, "PPM")),
    ("outside 0 to 9", lambda: b"P2 2 1 9 3 10"),
    ("its format is none of PNG, JPEG", lambda: b"x,y\n1,2\n"),
    ("its format is none of PNG, JPEG", lambda: b""),
    ("400,000,000 pixels", lambda: b"P5 20000 20000 255 "),
    ("400000000 pixels", lambda: by_hand_png(GREY, 8, 0, size=(20_000, 20_000))),
]


@pytest.mark.parametrize(("kind", "make"), REFUSED)
def test_any_other_kind_is_refused_by_name(read, kind, make):
    with pytest.raises(MatportError, match=f"cannot read the image .*image.gif: .*{kind}"):
        read(make())


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "JPEG2000", "PPM"])
def test_a_truncated_file_is_refused(read, format):
    data = by_pillow(RNG.integers(0, 256, (60, 60, 3), np.uint8), format)
    for length in 6, 30, len(data) // 2, len(data) * 19 // 20:
        with pytest.raises(MatportError, match="cannot read the image"):
            read(data[:length])


def test_without_the_extra_a_name_is_recognised_and_reading_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "tifffile", None)
    assert is_image("a/b.JPG") and not is_image("b.csv")
    with pytest.raises(MatportError, match=r"matport\[images\]"):
        read_image("b.png")
