"""Random pixels, and ways to write them as the bytes of an image file."""

import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, features

RNG = np.random.default_rng(0)
DEEP = RNG.integers(0, 2**16, (10, 13, 4), np.uint16)
RGBA = (DEEP >> 8).astype(np.uint8)
RGB, GREY = RGBA[..., :3].copy(), RGBA[..., 0].copy()
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
needs_avif = pytest.mark.skipif(
    "avif" not in features.get_supported_modules(), reason="this Pillow does not read AVIF"
)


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


def channels(count, bits):
    return np.ascontiguousarray((DEEP if bits == 16 else RGBA)[..., :count].squeeze())
