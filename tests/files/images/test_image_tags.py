"""What an image file says about its pixels: orientation, resolution and colour space."""

import struct

import numpy as np
import pytest
from image_writers import GREY, RGB, SRGB, by_hand_bmp, by_pillow, channels, exif, needs_avif

TURNS = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: lambda a: np.rot90(a, -1),
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: np.rot90,
}


@pytest.mark.parametrize(
    ("format", "pixels", "options"),
    [
        ("PNG", RGB, {}),
        ("PNG", channels(1, 16), {}),
        ("JPEG", RGB, {}),
        ("WEBP", RGB, {}),
        pytest.param("AVIF", RGB, {}, marks=needs_avif),
        ("TIFF", RGB, {}),
        ("TIFF", channels(1, 16), {}),
        ("TIFF", GREY > 127, {"compression": "group4"}),
    ],
)
def test_all_eight_orientations(read, format, pixels, options):
    stored = read(by_pillow(pixels, format, **options)).pixels
    for orientation, turn in TURNS.items():
        picture = read(by_pillow(pixels, format, exif=exif({274: orientation}), **options))
        assert np.array_equal(picture.pixels, turn(stored)), orientation


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "BMP", "WEBP"])
def test_the_resolution_is_read_and_turns_with_the_picture(read, format):
    def dpi(tags):
        stated = exif({282: 300, 283: 150, 296: 2} | tags)
        data = by_pillow(RGB, format, dpi=(300, 150), exif=stated)
        return [round(0.0254 * count) for count in read(data).resolution[:2]]

    assert dpi({}) == [300, 150]
    assert format == "BMP" or dpi({274: 6}) == [150, 300]


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF", "WEBP"])
def test_the_profile_is_read_and_no_resolution_is_invented(read, format):
    picture = read(by_pillow(RGB, format, icc_profile=SRGB, exif=exif({274: 1})))
    assert picture.profile == SRGB and picture.resolution is None


def test_the_profile_of_a_bmp_is_read(read):
    fields = {56: b"DEBM", 112: struct.pack("<2I", 124 + 360, len(SRGB))}
    picture = read(by_hand_bmp(24, fields) + SRGB)
    assert picture.profile == SRGB and np.array_equal(picture.pixels, RGB[:, :12])


def test_a_cameras_primaries_and_gamma_become_png_chunks(read):
    primaries = 0.64, 0.33, 0.21, 0.71, 0.15, 0.06
    tags = exif({318: (0.313, 0.329), 319: primaries, 0x8769: {42240: 2.2}})
    chunks = read(by_pillow(RGB, "JPEG", exif=tags)).colour_chunks
    assert struct.unpack(">8I", chunks[b"cHRM"])[:6] == (31300, 32900, 64000, 33000, 21000, 71000)
    assert struct.unpack(">I", chunks[b"gAMA"]) == (45455,)


@needs_avif
def test_an_avifs_wide_gamut_becomes_a_png_chunk(read):
    data = by_pillow(RGB, "AVIF")
    assert not read(data).colour_chunks
    display_p3 = data.replace(b"nclx\0\x01", b"nclx\0\x0c")
    assert read(display_p3).colour_chunks == {b"cICP": bytes([12, 13, 0, 1])}
