"""Pictures of a `fit_mbhc` result."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from matport import matlab, wplr
from matport.plots import style
from matport.runtime.checks.mbhc import require_three_columns
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats
from matport.workflows.directions.fit import CRITERIA
from matport.workflows.directions.result import MBHCFit
from matport.workflows.directions.rows import normal_map_white, prepared
from matport.workflows.observations import table
from matport.workflows.summary import counted

MOST_GROUPS = 100
"""More different labels than this are measurements, and their tags would hide the sphere."""


def plot_sphere(
    fit: MBHCFit | ArrayLike, ax: Axes | None = None, *, labels: ArrayLike | None = None
) -> Axes:
    """Directions on the sphere, seen from their mean.

    Args:
        fit: a result of `fit_mbhc`, or N x 3 directions, or an H x W x 3 image of them.
        ax: 3-D axes; by default those of a new figure.
        labels: a number or name for each direction, which sets its colour; by default a fit's own.

    Returns:
        The axes.
    """
    vectors, names = _labelled_directions(fit, labels)
    view = _axes(ax, "plot_sphere", three_d=True)
    longitude, polar = np.meshgrid(np.linspace(0, 2 * np.pi, 73), np.linspace(0, np.pi, 37))
    globe = np.sin(polar) * np.cos(longitude), np.sin(polar) * np.sin(longitude), np.cos(polar)
    view.plot_wireframe(*globe, rstride=6, cstride=6, color="0.8", linewidth=0.5)

    x, y, z = eye = vectors.mean(axis=0)
    shown = np.isin(np.arange(len(vectors)), style.shown(len(vectors)))
    near = vectors @ eye >= 0
    groups, group = np.unique(names, return_inverse=True)
    for i, name in enumerate(groups.tolist()):
        # Cluster k has the same colour in every picture.
        k = name if isinstance(name, int) else i + 1
        dots = {"marker": style.marker(k), "color": style.colour(k), "s": 7, "linewidths": 0}
        for side, alpha in (~near, 0.3), (near, 0.9):
            points = vectors[shown & side & (group == i)]
            # Snapped to whole pixels, a small plus marker has no width.
            view.scatter(*points.T, alpha=alpha, depthshade=False, snap=False, **dots)
        if name != "":
            mean = vectors[group == i].mean(axis=0)
            text = str(name) if mean @ eye >= 0 else f"({name})"
            place = mean / (np.linalg.norm(mean) or 1)
            tag = style.tag(k)
            if not isinstance(name, int):  # a ring around a word would hide its points
                tag["bbox"]["boxstyle"] = "round,pad=0.2"
            view.text(*place, text, parse_math=False, **tag)
    view.text2D(0, 0, "faint, (k): on the far side", transform=view.transAxes, fontsize=8)
    view.view_init(np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x)))
    view.set_proj_type("ortho")
    title = counted(len(vectors), "direction")
    if groups[0] != "":
        title = f"{counted(len(groups), 'cluster')} of directions"
    view.set(xlim=(-1, 1), ylim=(-1, 1), zlim=(-1, 1), title=title)
    view.set_box_aspect((1, 1, 1), zoom=1.6)
    view.set_axis_off()
    return view


def _labelled_directions(fit: Any, labels: ArrayLike | None) -> tuple[Floats, np.ndarray]:
    """The unit rows that are no holes, and the label of each: a whole number or a text."""
    if isinstance(fit, MBHCFit):
        vectors, present = fit.vectors, fit.labels > 0
        labels = fit.labels if labels is None else labels
    elif hasattr(fit, "predict"):
        raise MatportError(f"plot_sphere needs directions or their fit, not {type(fit).__name__}")
    else:
        values = table(fit, "vectors", holes=True).values
        require_three_columns(values, "vectors")
        white = normal_map_white(values)
        vectors, present = prepared(values, "vectors", white=white, normalize=True, literal=False)
    if not present.any():
        raise MatportError("every row of vectors is zero or NaN, so there is nothing to draw")

    names = np.full(len(vectors), "") if labels is None else np.ravel(labels, order="F")
    if len(names) != len(vectors):
        raise MatportError(f"there are {len(vectors):,} directions, but {len(names):,} labels")
    names = names[present]
    whole = names.dtype.kind in "iuf" and np.isfinite(names).all() and not (names % 1).any()
    names = names.astype(int if whole else str)
    if (count := len(np.unique(names))) > MOST_GROUPS:
        raise MatportError(f"labels has {count:,} different values; {MOST_GROUPS} can be drawn")
    return vectors[present], names


def _axes(ax: Any, plot: str, three_d: bool = False) -> Any:
    ax = style.axes(ax, projection="3d" if three_d else None)
    if three_d and ax.name != "3d":
        raise MatportError(f"{plot} needs 3-D axes: figure.add_subplot(projection='3d')")
    if not three_d and ax.name == "3d":
        raise MatportError(f"{plot} needs flat axes, not 3-D ones")
    return ax


def _require_fit(fit: Any, plot: str) -> None:
    if not isinstance(fit, MBHCFit):
        raise MatportError(f"{plot} needs a result of fit_mbhc, not {type(fit).__name__}")


def plot_dendrogram(fit: MBHCFit, ax: Axes | None = None) -> Axes:
    """Draw the tree that `get_hc_ic_bd` built, with each chosen cluster's branch in its colour.

    Args:
        fit: a result of `fit_mbhc`.
        ax: the axes to draw on; by default, those of a new figure.

    Returns:
        The axes.
    """
    _require_fit(fit, "plot_dendrogram")
    ax, Z, K = _axes(ax, "plot_dendrogram"), fit.tree.copy(), len(fit.Clusters_Params)
    if len(Z) != K - 1:
        raise MatportError("this saved fit does not hold its tree; fit the directions again")
    Z[Z[:, 2] > 1e200, 2] = np.nan  # the literal original's overflowed distances
    roots = list(dict.fromkeys(matlab.cluster(Z, fit.numComp).tolist()))
    leaves = {leaf: [leaf] for leaf in range(1, K + 1)}
    for node, (left, right, _) in enumerate(Z, K + 1):
        leaves[node] = leaves[int(left)] + leaves[int(right)]
    order = leaves[2 * K - 1]
    cluster = {leaf: k for k, root in enumerate(roots, 1) for leaf in leaves[root]}

    # Heights span many decades, and rounding can make the lowest zero or negative.
    positive = Z[Z[:, 2] > 0, 2]
    floor = max(positive.min(), positive.max() * 1e-8) / 4 if positive.size else 1.0
    place = {leaf: (float(x), floor) for x, leaf in enumerate(order)}
    for node, (left, right, height) in enumerate(Z, K + 1):
        (x1, y1), (x2, y2), top = place[int(left)], place[int(right)], np.fmax(height, floor)
        place[node] = (x1 + x2) / 2, top
        chosen = node <= 2 * K - fit.numComp
        colour = style.colour(cluster[leaves[node][0]]) if chosen else "0.45"
        ax.plot([x1, x1, x2, x2], [y1, top, top, y2], color=colour)
    for k, root in enumerate(roots, 1):
        ax.text(*place[root], str(k), **style.tag(k))
    if 1 < fit.numComp < K:
        cut = np.sqrt(place[2 * K - fit.numComp][1] * place[2 * K - fit.numComp + 1][1])
        ax.axhline(cut, color="black", linestyle=":", label=f"cut into {fit.numComp}")
        ax.legend(fontsize=8)
    ax.set_xticks(range(K), list(map(str, order)))
    ax.set(xlim=(-0.7, K - 0.3), yscale="log", title="Average-linkage tree of the components")
    ax.set(xlabel="component", ylabel="weighted Bregman divergence")
    ax.set_ylim(floor / 1.6, 2 * max(y for _, y in place.values()))
    return ax


def plot_criteria(fit: MBHCFit, ax: Axes | None = None) -> Axes:
    """Draw the criterion for each number of clusters tried, and mark the chosen one.

    Where the hierarchy has all of those levels, its other criteria are drawn too. So are WPLR's
    lines, if it chose.

    Args:
        fit: a result of `fit_mbhc`.
        ax: the axes to draw on; by default, those of a new figure.

    Returns:
        The axes.
    """
    _require_fit(fit, "plot_criteria")
    ax, k = _axes(ax, "plot_criteria"), list(fit.scores)
    for i, name in enumerate(CRITERIA, 1):
        line = {"color": style.colour(i), "marker": style.marker(i), "markersize": 4}
        if name == fit.criterion:
            ax.plot(k, list(fit.scores.values()), label=name, linewidth=2, **line)
        elif len(fit.Clusters_Params) == len(k):
            ax.plot(k, getattr(fit.allIC_BD, name), label=name, linewidth=0.7, **line)
    if fit.selection == "WPLR":
        cf, line1, line2 = wplr(k, getattr(fit.allIC_BD, fit.criterion), fit.wt)
        ax.plot(k[:cf], line1, "k--", linewidth=1.2, label=f"WPLR's lines on {fit.criterion}")
        ax.plot(k[cf - 1 :], line2, "k--", linewidth=1.2)
    ax.axvline(fit.numComp, color="black", linestyle=":", label=f"chosen: {fit.numComp}")
    style.count_along_x(ax, "number of clusters")
    ax.set(ylabel="criterion (lower is better)", title="Choosing the number of clusters")
    ax.legend(fontsize=8)
    return ax


def plot_label_image(fit: MBHCFit, ax: Axes | None = None) -> Axes:
    """Draw each pixel in its cluster's colour, and leave the holes blank.

    Args:
        fit: a result of `fit_mbhc` on an H x W x 3 image.
        ax: the axes to draw on; by default, those of a new figure.

    Returns:
        The axes.
    """
    _require_fit(fit, "plot_label_image")
    if fit.image_shape is None:
        raise MatportError("plot_label_image needs a fit to an H x W x 3 image")
    ax, clusters = _axes(ax, "plot_label_image"), range(1, fit.numComp + 1)
    colours = ListedColormap([style.colour(k) for k in clusters])
    image = np.ma.masked_equal(fit.label_image, 0)
    ax.imshow(image, colours, vmin=0.5, vmax=fit.numComp + 0.5, interpolation="nearest")
    keys = [Patch(color=style.colour(k), label=str(k)) for k in clusters]
    ax.legend(handles=keys, title="cluster", loc="upper left", bbox_to_anchor=(1.01, 1), fontsize=8)
    ax.set(title="Regions of the image", xticks=[], yticks=[])
    return ax
