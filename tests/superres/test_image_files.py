"""Each kind of image file is read exactly, or refused by name."""

import io
import struct
import sys
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, features

from matport import MatportError
from matport.files.images import is_image, read_image

RNG = np.random.default_rng(0)
DEEP = RNG.integers(0, 2**16, (10, 13, 4), np.uint16)
RGBA = (DEEP >> 8).astype(np.uint8)
RGB, GREY = RGBA[..., :3].copy(), RGBA[..., 0].copy()
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
needs_avif = pytest.mark.skipif(
    "avif" not in features.get_supported_modules(), reason="this Pillow does not read AVIF"
)


@pytest.fixture
def read(tmp_path):
    """Read these bytes from a file whose name says nothing true about them."""

    def read(data):
        (tmp_path / "image.gif").write_bytes(data)
        return read_image(tmp_path / "image.gif")

    return read


def by_pillow(image, format, **options):
    file = io.BytesIO()
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    image.save(file, format, **options)
    return file.getvalue()


def by_tifffile(*pages, **options):
    file = io.BytesIO()
    settings = {name: options.pop(name) for name in ("bigtiff", "byteorder") if name in options}
    with tifffile.TiffWriter(file, **settings) as writer:
        for page in pages:
            writer.write(page, metadata=None, **options)
    return file.getvalue()


def packed(pixels, bits):
    """Each row as bytes, with `bits` bits for each value and the highest bit first."""
    digits = pixels.reshape(len(pixels), -1, 1).astype(int) >> np.arange(bits)[::-1] & 1
    return np.packbits(digits.reshape(len(pixels), -1), axis=1)


def by_hand_png(pixels, bits, colour_type, size=None, **chunks):
    header = struct.pack(">2I5B", *(size or pixels.shape[1::-1]), bits, colour_type, 0, 0, 0)
    rows = zlib.compress(np.pad(packed(pixels, bits), [(0, 0), (1, 0)]).tobytes())
    data = b"\x89PNG\r\n\x1a\n"
    for name, content in {"IHDR": header, **chunks, "IDAT": rows, "IEND": b""}.items():
        named = name.encode() + content
        data += struct.pack(">I", len(content)) + named + struct.pack(">I", zlib.crc32(named))
    return data


def by_hand_tiff(grey, bits, photometric=1):
    """tifffile writes only some depths."""
    rows, (height, width) = packed(grey, bits).tobytes(), grey.shape
    tags = {256: width, 257: height, 258: bits, 262: photometric, 273: 8, 279: len(rows)}
    entries = b"".join(struct.pack(">2H2I", tag, 4, 1, value) for tag, value in tags.items())
    directory = struct.pack(">H", len(tags)) + entries + bytes(4)
    return b"MM\0*" + struct.pack(">I", 8 + len(rows)) + rows + directory


def by_hand_bmp(bits, fields):
    """12 columns of RGB under a header of version 5, which has these bytes at these positions."""
    header = bytearray(struct.pack("<3I2H", 124, 12, 10, 1, bits).ljust(124, b"\0"))
    for start, content in fields.items():
        header[start : start + len(content)] = content
    return b"BM" + struct.pack("<3I", 0, 0, 138) + header + RGB[::-1, :12, ::-1].tobytes()


def exif(tags):
    block = Image.Exif()
    block.update(tags)
    return block


def assert_is(picture, pixels, white):
    assert picture.pixels.dtype == pixels.dtype and picture.white == white
    np.testing.assert_array_equal(picture.pixels, pixels, strict=True)


def channels(count, bits):
    return np.ascontiguousarray((DEEP if bits == 16 else RGBA)[..., :count].squeeze())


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
