"""PGM and PPM, as text or binary. Pillow would rescale their values, and cut colours to 8 bits."""

import math
import re
from pathlib import Path

import numpy as np

from matport.files.images.picture import Picture, UnreadKind, check_size

COMMENT = rb"#[^\r\n]*+"
NUMBER = rb"(?:\s|" + COMMENT + rb")++(\d+)"
HEADER = re.compile(rb"(P\d)" + 3 * NUMBER + rb"(?:" + COMMENT + rb")?\s")
"""The format's code, the width, the height and maxval, which is the value of white."""
COLOUR, TEXT = (b"P3", b"P6"), (b"P2", b"P3")


def read(path: Path) -> Picture:
    """The picture in a PGM or PPM file."""
    data = path.read_bytes()
    header = HEADER.match(data)
    if not header or not 0 < int(header[4]) < 2**16:
        raise ValueError("its PGM or PPM header is damaged")
    code, (width, height, white) = header[1], map(int, header.groups()[1:])
    check_size(height, width)
    shape = (height, width, 3) if code in COLOUR else (height, width)
    count, stored = math.prod(shape), np.dtype(">u2" if white > 255 else "u1")

    body = data[header.end() :]
    if code in TEXT:
        words = re.sub(COMMENT, b"", body).split()
        values, rest = np.array(words[:count], np.int64), b"".join(words[count:])
    else:
        values = np.frombuffer(body, stored, min(count, len(body) // stored.itemsize))
        rest = body[values.nbytes :].strip()
    if len(values) < count:
        raise ValueError("the file is truncated")
    if rest:
        raise UnreadKind("a PGM or PPM with more data after its first image")
    if values.min() < 0 or values.max() > white:
        raise ValueError(f"it has values outside 0 to {white}, the maxval in its header")
    return Picture(values.astype(stored.newbyteorder("=")).reshape(shape), white)
