"""Keep the colours of invisible pixels, which are arbitrary, out of every result."""

import numpy as np

from matport.files.images import Pixels, full_white
from matport.runtime.structs import Floats
from matport.superres import images
from matport.superres.imresize import imresize

FILL_RADIUS = 8
"""How far, in pixels, visible brightness is continued. The authors' models see 5 pixels far, and
enlarging spreads visibility by 2."""


def has_alpha(pixels: Pixels) -> bool:
    """Whether the last channel is alpha."""
    return pixels.ndim == 3 and pixels.shape[2] in (2, 4)


def opacity_of(pixels: Pixels) -> Floats | None:
    """Alpha from 0 to 1, or None if every pixel is opaque."""
    if not has_alpha(pixels) or pixels[:, :, -1].min() >= full_white(pixels):
        return None
    return _opacity(pixels)


def resized(pixels: Pixels, opacity: Floats, scale: int) -> Floats:
    """Bicubic enlargement in which each pixel's colour counts in proportion to its opacity."""
    weighted = imresize(images.colours(pixels) * opacity[:, :, None], scale)
    weights = imresize(opacity[:, :, None], scale)
    return np.dstack([_ratio(weighted, weights), weights.clip(0, 1) * full_white(pixels)])


def filled_brightness(pixels: Pixels, region: tuple[slice, slice]) -> Floats:
    """A region's brightness, with that of the visible pixels continued into the invisible ones.

    A model then sees no edge where only the opacity changes. A pixel keeps its own brightness in
    proportion to its opacity, measured against the most opaque pixel nearby.
    """
    from scipy.ndimage import gaussian_filter, maximum_filter

    # The filters also read around the region, so that neighbouring regions agree.
    rows, columns = region
    top, left = max(rows.start - FILL_RADIUS, 0), max(columns.start - FILL_RADIUS, 0)
    around = pixels[top : rows.stop + FILL_RADIUS, left : columns.stop + FILL_RADIUS]
    Y, opacity = images.brightness(around), _opacity(around)

    # A Gaussian falls so fast that the nearest visible pixels decide this weighted mean.
    nearby = _ratio(
        gaussian_filter(Y * opacity, sigma=1, radius=FILL_RADIUS),
        gaussian_filter(opacity, sigma=1, radius=FILL_RADIUS),
    )
    own_share = _ratio(opacity, maximum_filter(opacity, size=2 * FILL_RADIUS + 1))
    filled = own_share * Y + (1 - own_share) * nearby
    return filled[rows.start - top : rows.stop - top, columns.start - left : columns.stop - left]


def flattened(Y: Floats, opacity: Floats) -> Floats:
    """The brightness Y, laid on a plain background of its own mean visible brightness."""
    background = np.average(Y, weights=opacity) if opacity.any() else 0
    return opacity * Y + (1 - opacity) * background


def _opacity(pixels: Pixels) -> Floats:
    return np.divide(pixels[:, :, -1], full_white(pixels), dtype=float).clip(0, 1)


def _ratio(above: Floats, below: Floats) -> Floats:
    """above / below, or 0 where nothing is visible."""
    return np.divide(above, below, out=np.zeros_like(above), where=below > 0)
