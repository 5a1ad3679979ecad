"""Pictures of a `fit_smm` result."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse

from matport.plots import style
from matport.runtime import arguments as arg
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats, GaussianModelOut, Ints, Model
from matport.workflows import densities
from matport.workflows.student.result import SMMFit, assess
from matport.workflows.student.search import search

RADIUS = 2
"""The Mahalanobis distance at which ellipses are drawn."""


def plot_student(
    fit: SMMFit,
    ax: Axes | None = None,
    *,
    iteration: int | None = None,
    dims: tuple[int, int] = (1, 2),
) -> Axes:
    """Points and ellipses after an iteration (1 is the start), in two 1-based dimensions.

    A marker's area follows its point's weight U, so outliers shrink. In one dimension U is the
    vertical axis.
    """
    model = fit.model_out if iteration is None else fit.model_at(iteration)
    X = fit.data[style.shown(len(fit.data))].T
    labels, _, U, _ = assess(X.T, model)
    ax = _mixture(style.axes(ax), fit, X, labels, U, model, dims)
    when = "" if iteration is None else f", iteration {iteration}"
    ax.set_title(f"Student-t{when}: outliers are discounted")
    if len(X) > 1:
        keys = [ax.scatter([], [], _area(u), "0.3", linewidths=0) for u in (1, 0.3, 0.03)]
        ax.legend(keys, ["1", "0.3", "0.03"], title="weight U", fontsize=8, title_fontsize=8)
    return ax


def plot_gaussian(fit: SMMFit, ax: Axes | None = None, *, dims: tuple[int, int] = (1, 2)) -> Axes:
    """The best mixture of as many Gaussians, found by the same search with `gmm_em`."""
    model = search(fit.data.T, len(fit.model_out.weights), fit.seed, student=False).model
    X = fit.data[style.shown(len(fit.data))].T
    labels = densities.likeliest(X, model)
    ax = _mixture(style.axes(ax), fit, X, labels, np.ones(len(labels)), model, dims)
    ax.set_title("Gaussian: every point counts in full")
    return ax


def plot_likelihood(fit: SMMFit, ax: Axes | None = None) -> Axes:
    """The log-likelihood by iteration, with a cross where the chol test rejected a covariance."""
    ax, llh = style.axes(ax), fit.model_out.llh
    before = fit.approach.llh if fit.approach else []
    ax.plot(np.arange(2 - len(before), len(llh) + 1), [*before, *llh[1:]], ".-", color="0.2")
    _mark_rejections(ax, [(i, llh[i - 1]) for i, _ in fit.rejections])
    _count_iterations(ax, len(before))
    ax.ticklabel_format(axis="y", useOffset=False)
    ax.set(ylabel="log-likelihood per point", title=f"Log-likelihood ({fit.stop_reason})")
    return ax


def plot_df(fit: SMMFit, ax: Axes | None = None) -> Axes:
    """Each component's degrees of freedom by iteration, with its chol rejections."""
    if not fit.df_history.size:
        raise MatportError("a loaded fit does not hold the history of its df")
    before: list[Any] = fit.approach.df if fit.approach else []
    ax, history = style.axes(ax), np.vstack([*before, fit.df_history])
    for k, df in enumerate(history.T, 1):
        label = f"cluster {k}" if k <= len(style.COLOURS) else None
        line = {"color": style.colour(k), "marker": style.marker(k), "markersize": 4}
        ax.plot(np.arange(1, len(df) + 1) - len(before), df, label=label, **line)
    _mark_rejections(ax, [(i, fit.df_history[i - 1, k - 1]) for i, k in fit.rejections])
    _count_iterations(ax, len(before))
    scale = "log" if history.max() > 30 * history.min() else "linear"
    ax.set(ylabel="df", yscale=scale, title="Degrees of freedom (lower: heavier tails)")
    ax.legend(fontsize=8)
    return ax


def _count_iterations(ax: Axes, before: int) -> None:
    style.count_along_x(ax, "iteration" + " (shaded: the search's last climb)" * bool(before))
    if before:
        ax.axvspan(1 - before, 1, color="0.93", zorder=0)


def _mark_rejections(ax: Axes, places: list[tuple[int, float]]) -> None:
    if places:
        x, y = np.transpose(places)
        ax.plot(x, y, "x", color="black", markersize=9, label="chol rejection")
        ax.legend(fontsize=8)


def _area(U: Floats | float) -> Floats:
    return 2 + 20 * np.minimum(U, 2)


def _mixture(
    ax: Axes,
    fit: SMMFit,
    X: Floats,
    labels: Ints,
    U: Floats,
    model: GaussianModelOut | Model,
    dims: tuple[int, int],
) -> Axes:
    d = len(X)
    pair = [0] if d == 1 else [arg.whole(dim, "dims") - 1 for dim in dims]
    if max(pair) >= d:
        raise MatportError(f"dims is {dims}, but the data have {d} dimensions")
    x, y = X[pair] if d > 1 else (X[0], U)
    for k in range(1, len(model.weights) + 1):
        own, colour = labels == k, style.colour(k)
        ax.scatter(x[own], y[own], _area(U[own]), colour, marker=style.marker(k), alpha=0.6, lw=0)
        mean, cov = model.means[pair, k - 1], model.covs[:, :, k - 1][np.ix_(pair, pair)]
        variances, axes = np.linalg.eigh(cov, UPLO="U")
        radii = RADIUS * np.sqrt(np.maximum(variances, 0))
        if d == 1:
            ax.axvspan(mean[0] - radii[0], mean[0] + radii[0], color=colour, alpha=0.15)
            centre = mean[0], y.max()
        else:
            angle, centre = np.degrees(np.arctan2(axes[1, 0], axes[0, 0])), (mean[0], mean[1])
            for edge, width in ("black", 2.6), (colour, 1.4):
                ax.add_patch(
                    Ellipse(centre, *2 * radii, angle=angle, fill=False, ec=edge, lw=width)
                )
        ax.text(*centre, str(k), **style.tag(k))
    names = [fit.columns[i] if fit.columns else f"dimension {i + 1}" for i in pair]
    ax.set_xlabel(names[0], parse_math=False)
    ax.set_ylabel(names[1] if d > 1 else "weight U", parse_math=False)
    return ax
