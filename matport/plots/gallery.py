"""The figures that `--plot` writes."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from matport import MatportError, plots
from matport.workflows.directions.result import MBHCFit
from matport.workflows.student.result import SMMFit


def pictures(fit: SMMFit | MBHCFit) -> Iterator[tuple[str, Figure]]:
    """Each figure with its file's name."""
    return _student(fit) if isinstance(fit, SMMFit) else _directions(fit)


def _figure(width: float = 6.4) -> Figure:
    return Figure((width, 4.6), layout="constrained")


def _student(fit: SMMFit) -> Iterator[tuple[str, Figure]]:
    figure = _figure(11)
    left, right = figure.subplots(1, 2, sharex=True, sharey=True)
    plots.plot_student(fit, left)
    try:
        plots.plot_gaussian(fit, right)
    except MatportError as error:
        right.set_title(f"The Gaussian fit fails:\n{str(error).partition(';')[0]}", fontsize=9)
    yield "smm_clusters", figure

    figure = _figure(11)
    left, right = figure.subplots(1, 2)
    plots.plot_likelihood(fit, left)
    plots.plot_df(fit, right)
    yield "smm_iterations", figure


def _directions(fit: MBHCFit) -> Iterator[tuple[str, Figure]]:
    figure = _figure(5)
    plots.plot_sphere(fit, figure.add_subplot(projection="3d"))
    yield "mbhc_sphere", figure

    flat = {"mbhc_dendrogram": plots.plot_dendrogram, "mbhc_criteria": plots.plot_criteria}
    if fit.image_shape:
        flat["mbhc_labels"] = plots.plot_label_image
    for name, plot in flat.items():
        figure = _figure()
        plot(fit, figure.add_subplot())
        yield name, figure
