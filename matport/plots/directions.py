"""Pictures of a `fit_mbhc` result."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from matport import matlab, wplr
from matport.plots import style
from matport.runtime.errors import MatportError
from matport.workflows.directions.fit import CRITERIA
from matport.workflows.directions.result import MBHCFit


def plot_sphere(fit: MBHCFit, ax: Axes | None = None) -> Axes:
    """The clusters on the sphere, seen from their mean direction. `ax` must be 3-D."""
    view: Any = style.axes(ax, projection="3d")
    if view.name != "3d":
        raise MatportError("plot_sphere needs 3-D axes: figure.add_subplot(projection='3d')")
    longitude, polar = np.meshgrid(np.linspace(0, 2 * np.pi, 73), np.linspace(0, np.pi, 37))
    globe = np.sin(polar) * np.cos(longitude), np.sin(polar) * np.sin(longitude), np.cos(polar)
    view.plot_wireframe(*globe, rstride=6, cstride=6, color="0.8", linewidth=0.5)
    present = np.flatnonzero(fit.labels)
    shown = present[style.shown(len(present))]
    vectors, labels = fit.vectors[shown], fit.labels[shown]
    x, y, z = eye = vectors.mean(axis=0)
    for k, mu in enumerate(np.nan_to_num(fit.clusters.src_params.mu), 1):
        dots = {"marker": style.marker(k), "color": style.colour(k), "s": 7, "linewidths": 0}
        for side, alpha in (vectors @ eye < 0, 0.2), (vectors @ eye >= 0, 0.9):
            view.scatter(*vectors[side & (labels == k)].T, alpha=alpha, depthshade=False, **dots)
        view.text(*mu, str(k) if mu @ eye >= 0 else f"({k})", **style.tag(k))
    view.text2D(0, 0, "faint, (k): on the far side", transform=view.transAxes, fontsize=8)
    view.view_init(np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x)))
    view.set_proj_type("ortho")
    view.set(
        xlim=(-1, 1), ylim=(-1, 1), zlim=(-1, 1), title=f"{fit.numComp} clusters of directions"
    )
    view.set_box_aspect((1, 1, 1), zoom=1.6)
    view.set_axis_off()
    return view


def plot_dendrogram(fit: MBHCFit, ax: Axes | None = None) -> Axes:
    """The tree that `get_hc_ic_bd` built, with each chosen cluster's branch in its colour."""
    ax, Z, K = style.axes(ax), fit.tree.copy(), len(fit.Clusters_Params)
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
    """The criteria against the number of clusters, with the choice and WPLR's lines if it chose."""
    ax, k = style.axes(ax), np.arange(1, len(fit.allIC_BD.BIC) + 1)
    for i, name in enumerate(CRITERIA, 1):
        line = {"color": style.colour(i), "marker": style.marker(i), "markersize": 4}
        weight = 2 if name == fit.criterion else 0.7
        ax.plot(k, getattr(fit.allIC_BD, name), label=name, linewidth=weight, **line)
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
    """Each pixel of an H x W x 3 input in its cluster's colour. Holes are blank."""
    if fit.image_shape is None:
        raise MatportError("plot_label_image needs a fit to an H x W x 3 image")
    ax, clusters = style.axes(ax), range(1, fit.numComp + 1)
    colours = ListedColormap([style.colour(k) for k in clusters])
    image = np.ma.masked_equal(fit.label_image, 0)
    ax.imshow(image, colours, vmin=0.5, vmax=fit.numComp + 0.5, interpolation="nearest")
    keys = [Patch(color=style.colour(k), label=str(k)) for k in clusters]
    ax.legend(handles=keys, title="cluster", loc="upper left", bbox_to_anchor=(1.01, 1), fontsize=8)
    ax.set(title="Regions of the image", xticks=[], yticks=[])
    return ax
