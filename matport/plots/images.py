"""The picture of a super-resolution test."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from matport.plots.style import COLOURS
from matport.runtime import arguments as arg
from matport.runtime.errors import MalformedArgument
from matport.runtime.structs import Floats

DETAIL = 64
"""The side of the magnified square, in pixels."""
PANEL_WIDTH, HEIGHT = 4, 8.4
"""In inches."""


def comparison(images: Mapping[str, ArrayLike]) -> Figure:
    """Draw images side by side, and below each the square in which the first two differ most.

    Args:
        images: two or more grey images of one size, with levels from 0 to 255, by their titles.

    Returns:
        A new figure.
    """
    panels = _checked(images)
    first, second = list(panels.values())[:2]
    side = min(DETAIL, *first.shape)
    top, left = _most_different_square(first, second, side)
    # A pixel reaches half a unit to each side of its position.
    x, y = left - 0.5, top - 0.5

    figure = Figure((PANEL_WIDTH * len(panels), HEIGHT), layout="constrained")
    columns = figure.subplots(2, len(panels), subplot_kw={"xticks": [], "yticks": []}).T
    for (title, image), (whole, magnified) in zip(panels.items(), columns, strict=True):
        whole.imshow(image, "gray", vmin=0, vmax=255)
        whole.add_patch(Rectangle((x, y), side, side, fill=False, color=COLOURS[1], linewidth=1.5))
        whole.set_title(title, parse_math=False)
        magnified.imshow(image, "gray", vmin=0, vmax=255, interpolation="nearest")
        magnified.set(xlim=(x, x + side), ylim=(y + side, y))
    return figure


def _checked(images: Mapping[str, ArrayLike]) -> dict[str, Floats]:
    if not isinstance(images, Mapping) or len(images) < 2:
        raise MalformedArgument("images must be a dict of two or more images, by their titles")
    panels = {
        title: arg.numbers(image, f"the image {title!r}", convert=False)
        for title, image in images.items()
    }
    shapes = [image.shape for image in panels.values()]
    if len(set(shapes)) > 1 or len(shapes[0]) != 2:
        sizes = ", ".join(map(arg.size_text, shapes))
        raise MalformedArgument(f"the images must be grey and of one size, but are {sizes}")
    return panels


def _most_different_square(first: Floats, second: Floats, side: int) -> tuple[int, int]:
    """The top row and the left column of the square, among squares that overlap by half."""
    step = max(side // 2, 1)
    squared_error = (first.astype(float) - second) ** 2
    squares = np.lib.stride_tricks.sliding_window_view(squared_error, (side, side))[::step, ::step]
    errors = squares.sum(axis=(2, 3))
    row, column = np.unravel_index(errors.argmax(), errors.shape)
    return int(row) * step, int(column) * step
