"""PNG of every depth and colour type, in and out."""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import imagecodecs
from PIL import Image

from matport.files.images.everyday import grey_or_rgb, refuse_animation, resolution_in
from matport.files.images.picture import ORIENTATION, Picture, full_white, upright

SIGNATURE = b"\x89PNG\r\n\x1a\n"
HEADER_END = 33
"""The length of the signature and of the chunk IHDR, which comes first."""
COLOUR_CHUNKS = (b"gAMA", b"cHRM", b"sRGB", b"cICP", b"mDCV", b"cLLI")
GREY = 0
"""One of the colour types in IHDR."""
LARGEST_NUMBER = 2**31 - 1


def read(path: Path) -> Picture:
    """The picture in a PNG file. A palette becomes RGB, and a transparent colour becomes alpha."""
    data = path.read_bytes()
    with Image.open(path) as image:
        refuse_animation(image)
        bits, colour_type = data[24:26]
        # Pillow cuts 16-bit colours to 8 bits, and misses the transparent level of few-bit grey.
        if bits == 16 or (bits < 8 and colour_type == GREY and image.has_transparency_data):
            pixels = imagecodecs.png_decode(data)
        else:
            pixels = grey_or_rgb(image)
        orientation = image.getexif().get(ORIENTATION)
        resolution, profile = resolution_in(image), image.info.get("icc_profile")
    chunks = {name: content for name, content in _chunks(data) if name in COLOUR_CHUNKS}
    return upright(Picture(pixels, full_white(pixels), resolution, profile, chunks), orientation)


def write(file: BinaryIO, picture: Picture) -> None:
    """Write uint8 or uint16 pixels, with their resolution and the meaning of their colours."""
    chunks = dict(picture.colour_chunks)
    if picture.profile:
        chunks[b"iCCP"] = b"ICC profile\0\0" + zlib.compress(picture.profile)
    if picture.resolution:
        across, down, in_metres = picture.resolution
        # A bare ratio is stored in whole numbers too, so a fraction is first made large.
        factor = 1 if in_metres or across % 1 == down % 1 == 0 else 10_000 / min(across, down)
        counts = [round(factor * across), round(factor * down)]
        if max(counts) <= LARGEST_NUMBER:
            chunks[b"pHYs"] = struct.pack(">2I?", *counts, in_metres)
    encoded = memoryview(imagecodecs.png_encode(picture.pixels, level=3))
    file.write(encoded[:HEADER_END])
    for name, content in chunks.items():
        checksum = zlib.crc32(name + content)
        file.write(struct.pack(">I", len(content)) + name + content + struct.pack(">I", checksum))
    file.write(encoded[HEADER_END:])


def _chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The name and the content of each chunk before the pixels."""
    start = len(SIGNATURE)
    while True:
        length, name = struct.unpack_from(">I4s", data, start)
        if name == b"IDAT":
            return
        yield name, data[start + 8 : start + 8 + length]
        start += 8 + length + 4  # the length and name, the content, and a checksum
