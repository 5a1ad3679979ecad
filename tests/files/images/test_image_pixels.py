"""The pixels of each kind of image file are read exactly."""

import io
import struct

import imagecodecs
import numpy as np
import pytest
import tifffile
from image_writers import (
    DEEP,
    GREY,
    RGB,
    RGBA,
    RNG,
    by_hand_png,
    by_hand_tiff,
    by_pillow,
    by_tifffile,
    channels,
    exif,
    needs_avif,
)
from PIL import Image


def assert_is(picture, pixels, white):
    assert picture.pixels.dtype == pixels.dtype and picture.white == white
    np.testing.assert_array_equal(picture.pixels, pixels, strict=True)


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize(("count", "colour_type"), [(1, 0), (2, 4), (3, 2), (4, 6)])
def test_png_of_each_depth_and_colour_type(read, bits, count, colour_type):
    pixels = channels(count, bits)
    picture = read(by_hand_png(pixels, bits, colour_type, gAMA=struct.pack(">I", 100_000)))
    assert_is(picture, pixels, 2**bits - 1)


@pytest.mark.parametrize("bits", [1, 2, 4, 8])
def test_png_of_few_bits_with_a_palette_or_a_transparent_level(read, bits):
    stored, palette = GREY >> 8 - bits, RNG.integers(0, 256, (2**bits, 4), np.uint8)
    grey, colours = stored * (255 // (2**bits - 1)), palette[:, :3].tobytes()
    assert_is(read(by_hand_png(stored, bits, 0)), grey, 255)
    alpha = np.where(stored == stored[0, 0], 0, 255).astype(np.uint8)
    keyed = by_hand_png(stored, bits, 0, tRNS=struct.pack(">H", stored[0, 0]))
    assert_is(read(keyed), np.dstack([grey, alpha]), 255)
    assert_is(read(by_hand_png(stored, bits, 3, PLTE=colours)), palette[stored, :3], 255)
    translucent = by_hand_png(stored, bits, 3, PLTE=colours, tRNS=palette[:, 3].tobytes())
    assert_is(read(translucent), palette[stored], 255)


def test_png_of_16_bits_with_a_transparent_colour(read):
    picture = read(by_hand_png(DEEP[..., :3], 16, 2, tRNS=struct.pack(">3H", *DEEP[2, 3, :3])))
    assert np.array_equal(picture.pixels[..., :3], DEEP[..., :3])
    assert np.argwhere(picture.pixels[..., 3] < 65535).tolist() == [[2, 3]]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"bigtiff": True},
        {"byteorder": ">"},
        {"compression": "lzw", "tile": (16, 16)},
        {"planarconfig": "separate"},
    ],
    ids=str,
)
@pytest.mark.parametrize("dtype", ["u1", "u2", "f2", "f4", "f8"])
def test_tiff_of_each_type_and_layout(read, dtype, options):
    white = {"u1": 255, "u2": 65535}.get(dtype, 1)
    for count in 1, 2, 3, 4:
        pixels = (channels(count, 16) / 65535 * white).astype(dtype)
        stored = np.moveaxis(pixels, -1, 0) if count > 1 and "planarconfig" in options else pixels
        meaning = {"photometric": "rgb" if count > 2 else "minisblack"}
        if count in (2, 4):
            meaning["extrasamples"] = ["unassalpha"]
        assert_is(read(by_tifffile(stored, **meaning, **options)), pixels, white)


@pytest.mark.parametrize("bits", [1, 2, 4, 8, 10, 12, 14, 16])
def test_grey_tiff_of_each_depth_with_black_or_white_at_zero(read, bits):
    grey, white = DEEP[..., 0] >> 16 - bits, 2**bits - 1
    expected = (grey * (255 // white)).astype(np.uint8) if bits <= 8 else grey
    assert_is(read(by_hand_tiff(grey, bits)), expected, max(white, 255))
    assert_is(read(by_hand_tiff(white - grey, bits, photometric=0)), expected, max(white, 255))


def test_tiff_keeps_floats_that_are_not_brightness(read):
    floats = np.array([[np.nan, -3], [np.inf, 1e9]], np.float32)
    assert_is(read(by_tifffile(floats)), floats, 1)


def test_tiff_with_a_palette_of_16_bits(read):
    palette = RNG.integers(0, 2**16, (256, 3), np.uint16)
    assert_is(read(by_tifffile(GREY, colormap=palette.T)), palette[GREY], 65535)


@pytest.mark.parametrize(("dtype", "white"), [("u1", 255), ("u2", 65535), ("f4", 1)])
def test_premultiplied_alpha_is_divided_out(read, dtype, white):
    stored = (np.array([[[0.2, 0.4, 0, 0.4], [0, 0, 0, 0]]]) * white).astype(dtype)
    picture = read(by_tifffile(stored, photometric="rgb", extrasamples=["assocalpha"]))
    plain = np.array([[[0.5, 1, 0, 0.4], [0, 0, 0, 0]]])
    assert picture.pixels / white == pytest.approx(plain, abs=0.002)


def test_a_tiff_may_have_a_thumbnail(read):
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(RGB)
        writer.write(RGB[::2, ::2], subfiletype=1)
    assert_is(read(file.getvalue()), RGB, 255)


@pytest.mark.parametrize(
    ("format", "modes", "options"),
    [
        ("BMP", "1 L P RGB", {}),
        ("GIF", "P", {}),
        ("TGA", "L LA P RGB RGBA", {}),
        ("PPM", "1 L RGB", {}),
        ("WEBP", "RGB RGBA", {"lossless": True, "exact": True}),
        ("JPEG2000", "L LA RGB RGBA", {}),
        ("TIFF", "1 L LA P RGB RGBA", {}),
        ("TIFF", "1", {"compression": "group4"}),
    ],
)
def test_the_lossless_files_that_pillow_writes(read, format, modes, options):
    for mode in modes.split():
        image = Image.fromarray(RGBA if "A" in mode else RGB).convert(mode)
        expected = np.asarray(image.convert({"1": "L", "P": "RGB"}.get(mode, mode)))
        assert_is(read(by_pillow(image, format, **options)), expected, 255)


@pytest.mark.parametrize(
    ("format", "mode", "options"),
    [
        ("JPEG", "RGB", {"progressive": True}),
        ("JPEG", "CMYK", {}),
        ("MPO", "RGB", {"save_all": True, "append_images": [Image.new("RGB", (8, 8))]}),
        ("WEBP", "RGB", {}),
        pytest.param("AVIF", "RGB", {}, marks=needs_avif),
        ("TIFF", "CMYK", {}),
        ("TIFF", "RGB", {"compression": "jpeg"}),
        ("TIFF", "YCbCr", {"compression": "jpeg"}),
        ("TIFF", "YCbCr", {"compression": "tiff_lzw"}),
    ],
)
def test_lossy_files_and_other_colour_spaces_become_rgb(read, format, mode, options):
    image = Image.new("RGB", (24, 16), (200, 90, 30))
    picture = read(by_pillow(image.convert(mode), format, **options))
    assert picture.pixels == pytest.approx(np.asarray(image, float), abs=5)


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_cmyk_gets_the_colours_of_its_profile(read, format):
    """By this profile, any mixture without black ink prints mid-grey."""
    ramp, identity = bytes(range(256)), struct.pack(">9i", *np.eye(3, dtype=int).ravel() * 2**16)
    table = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + identity
    table += 4 * ramp + 2**3 * bytes([128, 128, 128, 0, 128, 128]) + 3 * ramp
    header = struct.pack(">I4xI12s12x4s", 144 + len(table), 2 << 24, b"prtrCMYKLab ", b"acsp")
    profile = header.ljust(128, b"\0") + struct.pack(">I4s2I", 1, b"A2B0", 144, len(table)) + table
    red = Image.new("CMYK", (8, 8), (0, 255, 255, 0))
    picture = read(by_pillow(red, format, icc_profile=profile))
    assert picture.profile is None and picture.pixels == pytest.approx(119, abs=2)


def test_tags_of_the_wrong_type_do_not_stop_the_reading(read):
    tags = exif({282: 300, 283: 300})
    as_text = by_pillow(RGB, "JPEG", exif=tags).replace(b"\x01\x1a\0\x05", b"\x01\x1a\0\x02")
    assert read(as_text).resolution is None


def test_a_gifs_transparent_colour_becomes_alpha(read):
    image = Image.fromarray(RGB).quantize(8)
    alpha = read(by_pillow(image, "GIF", transparency=3)).pixels[..., 3]
    assert np.array_equal(alpha == 0, np.asarray(image) == 3)


@pytest.mark.parametrize("white", [15, 255, 1000, 4095, 65535])
@pytest.mark.parametrize(("count", "text_code", "binary_code"), [(1, 2, 5), (3, 3, 6)])
def test_pgm_and_ppm_keep_their_values(read, white, count, text_code, binary_code):
    pixels = (channels(count, 16) / 65535 * white).astype("u2" if white > 255 else "u1")
    header = b"P%d\n# a comment with 2 numbers: 7\n13 10\n%d\n"
    binary = pixels.astype(pixels.dtype.newbyteorder(">")).tobytes()
    assert_is(read(header % (binary_code, white) + binary), pixels, white)
    text = " ".join(map(str, pixels.flat)).encode()
    assert_is(read(header % (text_code, white) + text + b"\n"), pixels, white)


@pytest.mark.parametrize("container", ["jp2", "j2k"])
@pytest.mark.parametrize("bits", [12, 16])
@pytest.mark.parametrize("count", [1, 3])
def test_deep_jpeg_2000(read, container, bits, count):
    pixels = channels(count, 16) >> 16 - bits
    data = imagecodecs.jpeg2k_encode(pixels, level=0, codecformat=container, bitspersample=bits)
    assert_is(read(data), pixels, 2**bits - 1)
