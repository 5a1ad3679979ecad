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
from matport.workflows.student.gaussian import gaussian_mixture
from matport.workflows.student.result import SMMFit, assess

RADIUS = 2
"""The Mahalanobis distance at which ellipses are drawn."""
FRAME = 6
"""The picture shows the points that lie within this many of a cluster's scales from its centre."""
LINEAR_RANGE = 30
"""Degrees of freedom that span more than this factor get a logarithmic axis."""


def plot_student(
    fit: SMMFit,
    ax: Axes | None = None,
    *,
    iteration: int | None = None,
    dims: tuple[int, int] = (1, 2),
) -> Axes:
    """Draw the points and each cluster's ellipse.

    A marker's area follows its point's weight U, so outliers shrink. In one dimension U is the
    vertical axis. The picture frames the clusters; `ax.autoscale()` shows every outlier too.

    Args:
        fit: a result of `fit_smm`.
        ax: the axes to draw on; by default, those of a new figure.
        iteration: show the model after this iteration, where 1 is `model_in`.
        dims: the two columns to show, counted from 1.

    Returns:
        The axes.
    """
    pair = _columns(fit, dims)
    model = fit.model_out if iteration is None else fit.model_at(iteration)
    X = fit.data[style.shown(len(fit.data))].T
    labels, _, U, _ = assess(X.T, model)
    ax = _draw_mixture(style.axes(ax), fit, X, labels, U, model, pair)
    when = "" if iteration is None else f", iteration {iteration}"
    ax.set_title(f"Student-t{when}: outliers are discounted")
    if len(X) > 1:
        keys = [ax.scatter([], [], _area(u), "0.3", linewidths=0) for u in (1, 0.3, 0.03)]
        ax.legend(keys, ["1", "0.3", "0.03"], title="weight U", fontsize=8, title_fontsize=8)
    return ax


def plot_gaussian(fit: SMMFit, ax: Axes | None = None, *, dims: tuple[int, int] = (1, 2)) -> Axes:
    """Draw a mixture of as many Gaussians, fitted to the same data, for comparison.

    Args:
        fit: a result of `fit_smm`.
        ax: the axes to draw on; by default, those of a new figure.
        dims: the two columns to show, counted from 1.

    Returns:
        The axes.
    """
    pair = _columns(fit, dims)
    model = gaussian_mixture(fit.data.T, fit.n_clusters, fit.seed)
    X = fit.data[style.shown(len(fit.data))].T
    labels = densities.likeliest(X, model)
    ax = _draw_mixture(style.axes(ax), fit, X, labels, np.ones(len(labels)), model, pair)
    ax.set_title("Gaussian: every point counts in full")
    return ax


def plot_likelihood(fit: SMMFit, ax: Axes | None = None) -> Axes:
    """Draw the log-likelihood by iteration, with a cross at each failed chol test.

    Args:
        fit: a result of `fit_smm`.
        ax: the axes to draw on; by default, those of a new figure.

    Returns:
        The axes.
    """
    _require_fit(fit)
    ax, llh = style.axes(ax), fit.model_out.llh
    searched = fit.approach.llh if fit.approach else []
    # The port's llh(i) belongs to the model that iteration i began with, so it starts at 2.
    history = [*searched, *llh[1:]] or [fit.llh]
    ax.plot(np.arange(len(history)) + 2, history, ".-", color="0.2")
    _mark_rejections(ax, [(len(searched) + i, llh[i - 1]) for i, _ in fit.rejections])
    _count_iterations(ax, len(searched))
    ax.ticklabel_format(axis="y", useOffset=False)
    ax.set(ylabel="log-likelihood per point", title=f"Log-likelihood ({fit.stop_reason})")
    return ax


def plot_df(fit: SMMFit, ax: Axes | None = None) -> Axes:
    """Draw each component's degrees of freedom by iteration, with its failed chol tests.

    Args:
        fit: a result of `fit_smm`.
        ax: the axes to draw on; by default, those of a new figure.

    Returns:
        The axes.
    """
    _require_fit(fit)
    if not fit.df_history.size:
        raise MatportError("a loaded fit does not hold the history of its df")
    searched: list[Any] = fit.approach.df if fit.approach else []
    ax, history = style.axes(ax), np.vstack([*searched, fit.df_history])
    for k, df in enumerate(history.T, 1):
        label = f"cluster {k}" if k <= len(style.COLOURS) else None
        line = {"color": style.colour(k), "marker": style.marker(k), "markersize": 4}
        ax.plot(np.arange(len(df)) + 1, df, label=label, **line)
    crosses = [(len(searched) + i, fit.df_history[i - 1, k - 1]) for i, k in fit.rejections]
    _mark_rejections(ax, crosses)
    _count_iterations(ax, len(searched))
    scale = "log" if history.max() > LINEAR_RANGE * history.min() else "linear"
    ax.set(ylabel="df", yscale=scale, title="Degrees of freedom (lower: heavier tails)")
    ax.legend(fontsize=8)
    return ax


def _require_fit(fit: object) -> None:
    if not isinstance(fit, SMMFit):
        raise MatportError(f"fit must be a result of fit_smm, not a {type(fit).__name__}")


def _columns(fit: SMMFit, dims: tuple[int, int]) -> list[int]:
    """The positions of the columns to show: two, or the only one."""
    _require_fit(fit)
    d = len(fit.model_out.means)
    pair = [arg.whole(dim, "dims") - 1 for dim in arg.vector(dims, "dims", 2)]
    if d == 1:
        return [0]
    if max(pair) >= d:
        raise MatportError(f"dims is {dims}, but the data have {d} dimensions")
    return pair


def _count_iterations(ax: Axes, searched: int) -> None:
    """The search's steps come first, on a shaded ground, and then those from `model_in`."""
    if searched:
        style.count_along_x(ax, "iteration (shaded: the search's climb to model_in)")
        ax.axvspan(1, searched + 1, color="0.93", zorder=0)
    else:
        style.count_along_x(ax, "iteration")
    ax.set_xlim(left=max(ax.get_xlim()[0], 0))


def _mark_rejections(ax: Axes, places: list[tuple[int, float]]) -> None:
    if places:
        x, y = np.transpose(places)
        ax.plot(x, y, "x", color="black", markersize=9, label="chol rejection")
        ax.legend(fontsize=8)


def _area(U: Floats | float) -> Floats:
    """A marker's area in square points. Even a point without weight stays visible."""
    return 2 + 20 * np.minimum(U, 2)


def _draw_mixture(
    ax: Axes,
    fit: SMMFit,
    X: Floats,
    labels: Ints,
    U: Floats,
    model: GaussianModelOut | Model,
    pair: list[int],
) -> Axes:
    """Draw the columns `pair` of the d x N points X, and an ellipse or a band for each cluster."""
    d = len(X)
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
            centre = mean[0], mean[1]
            angle = np.degrees(np.arctan2(axes[1, 0], axes[0, 0]))
            for edge, width in ("black", 2.6), (colour, 1.4):
                ax.add_patch(
                    Ellipse(centre, *2 * radii, angle=angle, fill=False, ec=edge, lw=width)
                )
        ax.text(*centre, str(k), clip_on=True, **style.tag(k))
    names = [fit.columns[i] if fit.columns else f"dimension {i + 1}" for i in pair]
    ax.set_xlabel(names[0], parse_math=False)
    ax.set_ylabel(names[1] if d > 1 else "weight U", parse_math=False)
    _frame(ax, X[pair], fit.model_out, pair)
    return ax


def _frame(ax: Axes, points: Floats, model: GaussianModelOut, pair: list[int]) -> None:
    """Limit the axes to the fitted clusters, so that a far outlier cannot shrink them to dots."""
    centres, scales = model.means[pair], np.sqrt(model.covs.diagonal().T[pair])
    low = np.maximum((centres - FRAME * scales).min(axis=1), points.min(axis=1))
    high = np.minimum((centres + FRAME * scales).max(axis=1), points.max(axis=1))
    # The ellipses stay whole, even where they reach beyond the points.
    low = np.minimum(low, (centres - RADIUS * scales).min(axis=1))
    high = np.maximum(high, (centres + RADIUS * scales).max(axis=1))
    margin = (high - low) / 20
    low, high = low - margin, high + margin
    ax.set_xlim(low[0], high[0])
    if len(pair) > 1:
        ax.set_ylim(low[1], high[1])
