"""JPEG 2000: grey or RGB of 8 to 16 bits, with or without alpha."""

import struct
from pathlib import Path

import imagecodecs

from matport.files.images.boxes import boxes
from matport.files.images.picture import Picture, Resolution, UnreadKind, check_size, resolution_of

COLOURS = {16: 3, 17: 1, 18: 3}
"""The number of colour channels in the spaces that are read: sRGB, grey and sYCC."""
PROFILE_COLOURS = {b"GRAY": 1, b"RGB ": 3}
COLOUR, ALPHA = 0, 1
"""The types of channel that are read."""
SIGNED = 0x80
"""A flag in a channel's depth."""


def read(path: Path) -> Picture:
    """The picture in a .jp2 file, or in a bare .j2k stream."""
    data = path.read_bytes()
    is_bare = data.startswith(b"\xff")
    # Reversing the boxes keeps the first of each name.
    found = {b"jp2c": data} if is_bare else dict(reversed(list(boxes(data))))
    if b"jp2c" not in found:
        raise ValueError("it is a JPEG 2000 file without pixels")
    if b"pclr" in found:
        raise UnreadKind("a JPEG 2000 with a palette")
    channels, bits = _channels_and_bits(found[b"jp2c"])

    space, profile = found.get(b"colr"), None
    if space is None:
        colours: int | None = 1 if channels < 3 else 3
    elif space[0] == 1:  # the space has a number
        colours = COLOURS.get(int.from_bytes(space[3:7]))
    else:
        profile = space[3:]
        colours = PROFILE_COLOURS.get(profile[16:20])
    if colours is None:
        raise UnreadKind("a JPEG 2000 that is neither grey nor RGB")
    roles = [COLOUR] * channels
    if b"cdef" in found:
        roles = [role for _, role, _ in sorted(struct.iter_unpack(">3H", found[b"cdef"][2:]))]
    if roles not in ([COLOUR] * colours, [COLOUR] * colours + [ALPHA]):
        raise UnreadKind("a JPEG 2000 with a band that is neither a colour nor plain alpha")
    return Picture(imagecodecs.jpeg2k_decode(data), 2**bits - 1, _resolution(found), profile)


def _channels_and_bits(stream: bytes) -> tuple[int, int]:
    """From the SIZ segment, with which the stream of pixels begins."""
    right, bottom, left, top = struct.unpack_from(">4I", stream, 8)
    check_size(bottom - top, right - left)
    channels = int.from_bytes(stream[40:42])
    kinds = set(struct.iter_unpack("3B", stream[42 : 42 + 3 * channels]))
    depth, step_across, step_down = kinds.pop()
    if kinds or (step_across, step_down) != (1, 1):
        raise UnreadKind("a JPEG 2000 whose channels differ in size or depth")
    if depth & SIGNED:
        raise UnreadKind("a JPEG 2000 of signed numbers")
    bits = depth + 1
    if not 8 <= bits <= 16:
        raise UnreadKind(f"a JPEG 2000 of {bits} bits")
    return channels, bits


def _resolution(found: dict[bytes, bytes]) -> Resolution | None:
    """The resolution for display, or else that of the capture."""
    box = found.get(b"resd") or found.get(b"resc")
    if not box:
        return None
    down, per_down, across, per_across, power_down, power_across = struct.unpack(">4H2b", box)
    return resolution_of(
        across / per_across * 10**power_across, down / per_down * 10**power_down, unit_in_metres=1
    )
