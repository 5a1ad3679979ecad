"""Pictures of a fit. Each draws on `ax`, or on a new figure, and returns the axes."""

from importlib.util import find_spec

if find_spec("matplotlib") is None:
    raise ImportError('matport.plots needs the plot extra: pip install ".[plot]" in a checkout')

from matport.plots.directions import plot_criteria, plot_dendrogram, plot_label_image, plot_sphere
from matport.plots.student import plot_df, plot_gaussian, plot_likelihood, plot_student

__all__ = [
    "plot_criteria",
    "plot_dendrogram",
    "plot_df",
    "plot_gaussian",
    "plot_label_image",
    "plot_likelihood",
    "plot_sphere",
    "plot_student",
]
