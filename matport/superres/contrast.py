"""Show a faint 16-bit or float image to the models at the contrast of a photograph.

A model sorts patches by their contrast, and has learnt little about the faintest. Yet cameras and
microscopes often use a small part of a 16-bit range. An 8-bit image is never stretched, so that
it gets the authors' result.
"""

import math
from typing import NamedTuple

import numpy as np

from matport.files.images import Pixels, full_white
from matport.runtime.structs import Floats
from matport.superres import images, transparency

PERCENTILES = (5, 95)
"""The values that span an image's contrast. Hot pixels and dead columns lie outside them."""
USUAL_SPREAD = 0.75
"""The share of the range between those percentiles in a photograph with good contrast."""
FAINT_SPREAD = 0.4
"""An image with a smaller share is stretched. Up to here, a model loses little of its effect."""
ROUNDING = 1e-7
"""Neighbours count as equal if they differ by less than this share of the largest difference."""
SAMPLE = 100_000
"""About how many pixels are looked at, so that a large image needs no more time or memory."""
MID_GREY = 127.5


class Stretch(NamedTuple):
    """A change of brightness: `centre` becomes mid-grey, and differences grow by `gain`."""

    centre: float
    gain: float

    def apply(self, Y: Floats) -> Floats:
        """The stretched brightness, which may lie outside 0 to 255."""
        if self == NO_STRETCH:
            return Y
        return MID_GREY + (Y - self.centre) * self.gain


NO_STRETCH = Stretch(MID_GREY, 1)


def stretch_for(pixels: Pixels) -> Stretch:
    """The stretch that gives a faint image the usual contrast. Any other image gets NO_STRETCH."""
    if pixels.dtype == np.uint8:
        return NO_STRETCH
    share = spread(pixels)
    if not 0 < share < FAINT_SPREAD:
        return NO_STRETCH
    centre = np.percentile(images.brightness(_varying_pixels(pixels)), PERCENTILES).mean()
    return Stretch(float(centre), USUAL_SPREAD / share)


def spread(pixels: Pixels) -> float:
    """The share of its range that the image's most varied colour uses. A flat image has 0."""
    sample = images.colours(_varying_pixels(pixels))
    if not sample.size:
        return 0
    low, high = np.percentile(sample.astype(float), PERCENTILES, axis=(0, 1))
    return float(max(high - low)) / full_white(pixels)


def sharp_brightness(pixels: Pixels, stretch: Stretch) -> Floats:
    """The brightness of a sharp image as training and scoring use it: opaque and stretched."""
    Y, opacity = images.brightness(pixels, rounded=True), transparency.opacity_of(pixels)
    return stretch.apply(Y if opacity is None else transparency.flattened(Y, opacity))


def _varying_pixels(pixels: Pixels) -> Pixels:
    """A sample of the visible pixels that differ from a neighbour, as an image of one row.

    A flat area, such as a black frame or an empty background, says nothing about the contrast.
    """
    pixels = np.atleast_3d(pixels)
    step = math.ceil(math.sqrt(pixels.shape[0] * pixels.shape[1] / SAMPLE))
    here = pixels[:-1:step, :-1:step]
    right, below = pixels[:-1:step, 1::step], pixels[1::step, :-1:step]
    first, second = np.vstack([here, here]), np.vstack([right, below])
    differences = np.subtract(images.colours(first), images.colours(second), dtype=float)
    sizes = np.abs(differences).max(axis=2)
    if transparency.has_alpha(pixels):
        sizes[(first[:, :, -1] <= 0) | (second[:, :, -1] <= 0)] = 0
    differ = sizes > ROUNDING * sizes.max(initial=0)
    return np.concatenate([first[differ], second[differ]])[None]
