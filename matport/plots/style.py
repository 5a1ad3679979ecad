"""What the pictures share: colours, markers, numbered tags and axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from matport.runtime.errors import MatportError
from matport.runtime.structs import Ints

# Okabe and Ito's palette, then Paul Tol's muted one. Markers and numbers repeat the distinction.
COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000"),
    *("#BBBBBB", "#332288", "#882255", "#999933", "#44AA99", "#DDCC77", "#AA4499"),
)
MARKERS = "os^DvPX"
MOST_POINTS = 4000


def colour(cluster: int) -> str:
    return COLOURS[(cluster - 1) % len(COLOURS)]


def marker(cluster: int) -> str:
    return MARKERS[(cluster - 1) % len(MARKERS)]


def tag(cluster: int) -> dict[str, Any]:
    """The text options for a cluster's number in a ring of its colour."""
    ring = {"boxstyle": "circle,pad=0.2", "fc": "white", "ec": colour(cluster), "lw": 1.5}
    return {"bbox": ring, "ha": "center", "va": "center", "fontsize": 9, "zorder": 1000}


def shown(N: int) -> Ints:
    """The positions of the points to draw: all, or a fixed random sample of many."""
    return np.sort(np.random.default_rng(0).choice(N, min(N, MOST_POINTS), replace=False))


def axes(ax: Axes | None, **options: Any) -> Any:
    """The user's axes, or else those of a new figure, made with these options."""
    if isinstance(ax, Axes):
        return ax
    if ax is not None:
        raise MatportError(f"ax must be one of matplotlib's axes, not a {type(ax).__name__}")
    from matplotlib import pyplot

    return pyplot.figure(layout="constrained").add_subplot(**options)


def count_along_x(ax: Axes, label: str) -> None:
    ax.set_xlabel(label)
    ax.locator_params(axis="x", integer=True)
