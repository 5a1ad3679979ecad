"""The nested, named boxes of which AVIF and JPEG 2000 files are made."""

import struct
from collections.abc import Iterator

CONTAINERS = {b"jp2h": 0, b"res ": 0, b"meta": 4, b"iprp": 0, b"ipco": 0}
"""The boxes that hold other boxes, each with the number of bytes before the first."""


def boxes(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The name and the content of each innermost box, in the file's order."""
    start = 0
    while start + 8 <= len(data):
        length, name = struct.unpack_from(">I4s", data, start)
        header = 8
        if length == 1:  # a longer number follows
            length, header = int.from_bytes(data[start + 8 : start + 16]), 16
        end = start + length if length else len(data)
        content = data[start + header : end]
        if name in CONTAINERS:
            yield from boxes(content[CONTAINERS[name] :])
        else:
            yield name, content
        start = end
