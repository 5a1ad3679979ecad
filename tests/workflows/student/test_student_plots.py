import numpy as np
import pytest
from matplotlib.figure import Figure

import matport as mp
from matport import plots
from matport.workflows.samples import heavy_tailed_clusters

POINTS = heavy_tailed_clusters()[0]
PLOTS = [plots.plot_student, plots.plot_gaussian, plots.plot_likelihood, plots.plot_df]


@pytest.fixture(scope="module")
def fit():
    return mp.fit_smm(np.r_[POINTS, [[1e6, -9999]]], 3, seed=1)


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_the_frame_holds_the_clusters_and_not_the_farthest_outlier(fit, ax):
    low, high = plots.plot_student(fit, ax).viewLim.get_points()
    assert (high - low).max() < 40
    assert np.mean(((low < POINTS) & (high > POINTS)).all(axis=1)) > 0.97


@pytest.mark.parametrize("plot", [plots.plot_likelihood, plots.plot_df])
def test_the_searchs_steps_are_shown_at_no_negative_iteration(fit, ax, plot):
    iterations = plot(fit, ax).lines[0].get_xdata()
    assert len(iterations) > 4 and iterations.min() >= 1 and ax.get_xlim()[0] >= 0


def test_the_gaussian_mixture_spends_a_component_on_outliers_where_that_is_likelier(ax):
    ellipses = plots.plot_gaussian(mp.fit_smm(POINTS, 3, seed=1), ax).patches
    assert max(min(ellipse.width, ellipse.height) for ellipse in ellipses) > 20


@pytest.mark.parametrize("plot", PLOTS)
def test_a_wrong_kind_of_fit_or_axes_is_refused(fit, plot):
    for wrong in POINTS, fit.model_out, None:
        with pytest.raises(mp.MatportError, match="fit must be a result of fit_smm"):
            plot(wrong)
    with pytest.raises(mp.MatportError, match="ax must be"):
        plot(fit, Figure())


@pytest.mark.parametrize(
    "options",
    [{"dims": 1}, {"dims": "xy"}, {"dims": (1, 2, 3)}, {"dims": (0, 1)}, {"iteration": "last"}],
)
def test_wrong_options_are_refused(fit, ax, options):
    with pytest.raises(mp.MatportError, match=next(iter(options))):
        plots.plot_student(fit, ax, **options)
