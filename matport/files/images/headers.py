"""What Pillow passes over in the headers of AVIF and BMP files."""

import struct

from matport.files.images.boxes import boxes
from matport.files.images.picture import UnreadKind

HIGH_BIT_DEPTH = 0x40
"""A flag in the third byte of AVIF's box av1C."""
UNSPECIFIED, SRGB_PRIMARIES, SRGB_CURVE = 2, 1, 13
"""Codes of ITU-T H.273, which AVIF and PNG's chunk cICP share."""

BMP_FILE_HEADER, BMP_V4_HEADER = 14, 108
"""Lengths in bytes. Headers from version 4 on state a colour space."""
BMP_BIT_FIELDS, BMP_CALIBRATED, BMP_EMBEDDED_PROFILE = 3, bytes(4), b"DEBM"


def avif_colour_chunks(data: bytes, has_profile: bool) -> dict[bytes, bytes]:
    """The primaries and the transfer curve, unless sRGB's. What Pillow would misread is refused."""
    chunks: dict[bytes, bytes] = {}
    for name, content in boxes(data):
        if name == b"av1C" and content[2] & HIGH_BIT_DEPTH:
            raise UnreadKind("an AVIF of over 8 bits")
        if name == b"clap":
            raise UnreadKind("an AVIF that is marked to be cropped")
        if name == b"colr" and content[:4] == b"nclx" and not has_profile:
            primaries, curve = struct.unpack_from(">2H", content, 4)
            primaries = SRGB_PRIMARIES if primaries == UNSPECIFIED else primaries
            curve = SRGB_CURVE if curve == UNSPECIFIED else curve
            if (primaries, curve) != (SRGB_PRIMARIES, SRGB_CURVE):
                chunks.setdefault(b"cICP", bytes([primaries, curve, 0, 1]))  # as full-range RGB
    return chunks


def bmp_profile(data: bytes, alpha_is_read: bool) -> bytes | None:
    """The embedded colour profile, if any. What Pillow would misread is refused."""
    header = data[BMP_FILE_HEADER:]
    length, compression = struct.unpack_from("<I12xI", header)
    if length < BMP_V4_HEADER:
        return None
    alpha_mask, space, gammas = header[52:56], header[56:60], header[96:108]
    if compression == BMP_BIT_FIELDS and any(alpha_mask) and not alpha_is_read:
        raise UnreadKind("a BMP with alpha of fewer than 8 bits")
    if space == BMP_CALIBRATED and any(gammas):
        raise UnreadKind("a BMP with its own primaries and gamma")
    if space != BMP_EMBEDDED_PROFILE:
        return None
    start, size = struct.unpack_from("<2I", header, 112)
    return header[start : start + size]
