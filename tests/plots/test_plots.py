from pathlib import Path

import numpy as np
import pytest
from helpers import golden, planes
from matplotlib.figure import Figure
from matplotlib.image import imread

import matport as mp
from matport import plots
from matport.workflows.samples import direction_clusters, heavy_tailed_clusters

POINTS = heavy_tailed_clusters()[0]
VECTORS, GROUPS = direction_clusters()


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="module")
def student():
    return mp.fit_smm(POINTS, 3, seed=1)


@pytest.fixture(scope="module")
def image():
    return mp.fit_mbhc(VECTORS.reshape(40, 50, 3, order="F"), 8, seed=1, literal=True)


def test_ellipses_stand_at_the_means_of_the_chosen_iteration(student, ax):
    assert plots.plot_student(student, ax, iteration=1) is ax
    assert np.array_equal([p.center for p in ax.patches[::2]], student.model_in.means.T)
    assert [text.get_text() for text in ax.texts] == ["1", "2", "3"]


def test_the_farthest_outlier_has_the_smallest_marker(student, ax):
    dots = plots.plot_student(student, ax).collections[0]
    assert np.abs(dots.get_offsets()).max(axis=1).argmax() == dots.get_sizes().argmin()


def test_the_gaussian_mixture_is_at_its_own_best_whatever_the_students_start(ax):
    rng = np.random.default_rng(0)
    points = np.r_[rng.normal(size=(100, 2)), rng.normal(size=(100, 2)) + [8, 0]]
    stalled = {"weights": [0.5, 0.5], "means": [[4, 4], [0, 0.01]], "df": [5, 5]}
    fit = mp.fit_smm(points, 2, init=stalled | {"covs": np.dstack([np.diag([17, 1])] * 2)})
    centres = [patch.center for patch in plots.plot_gaussian(fit, ax).patches[::2]]
    assert np.allclose(centres, [[0, 0], [8, 0]], atol=0.3)


@pytest.mark.parametrize("plot", [plots.plot_likelihood, plots.plot_df])
def test_chol_rejections_are_marked(ax, plot):
    X, model, _ = golden("SMM_EM-chol_rejects_one_of_two").inputs
    crosses = plot(mp.fit_smm(X.T, 2, init=model, iter_em=4, tol=0), ax).lines[-1]
    assert (crosses.get_label(), list(crosses.get_xdata())) == ("chol rejection", [2, 3, 4])


def test_the_dendrogram_is_the_ports_tree(image, ax):
    links = plots.plot_dendrogram(image, ax).lines[:7]
    assert [link.get_ydata()[1] for link in links] == list(image.tree[:, 2])
    left, right = image.tree[0, :2].astype(int) - 1
    assert image.params.weight[left] + image.params.weight[right] in image.Clusters_Params[6].weight


def test_the_criteria_show_wplrs_lines_and_choice(image, ax):
    line1, line2, choice = plots.plot_criteria(image, ax).lines[-3:]
    assert line1.get_xdata()[-1] == line2.get_xdata()[0] == choice.get_xdata()[0] == image.numComp


def test_the_criteria_show_every_number_that_was_tried(ax):
    fit = mp.fit_mbhc(VECTORS, 9, seed=1)
    curve, choice = plots.plot_criteria(fit, ax).lines
    assert dict(curve.get_xydata()) == fit.scores and len(fit.scores) == 9
    assert choice.get_xdata()[0] == len(fit.Clusters_Params) == 4


@pytest.mark.parametrize(
    ("labels", "tags"),
    [
        (None, []),
        (GROUPS - 2.0, ["-1", "0", "1", "2"]),
        (GROUPS == 1, ["False", "True"]),
        (["wall" if k > 1 else "$\\floor$" for k in GROUPS], ["$\\floor$", "wall"]),
    ],
)
def test_the_sphere_shows_raw_directions_with_any_labels(labels, tags):
    view = plots.plot_sphere(3 * VECTORS, Figure().add_subplot(projection="3d"), labels=labels)
    view.figure.draw_without_rendering()
    assert [text.get_text() for text in view.texts[:-1]] == tags
    assert sum(len(dots.get_offsets()) for dots in view.collections[1:]) == len(VECTORS)


def test_a_wrong_argument_to_a_plot_of_directions_is_named(student, image, ax):
    globe = Figure().add_subplot(projection="3d")
    for plot in plots.plot_criteria, plots.plot_dendrogram, plots.plot_label_image:
        for arguments in (student, ax), (VECTORS, ax), (image, GROUPS), (image, globe):
            with pytest.raises(mp.MatportError, match="fit_mbhc|[Aa]xes"):
                plot(*arguments)
    for arguments in (student,), ("a",), (None,), (POINTS,), (image, ax), (VECTORS, GROUPS):
        with pytest.raises(mp.MatportError):
            plots.plot_sphere(*arguments)
    for labels in [1, 2], VECTORS[:, 0]:
        with pytest.raises(mp.MatportError, match="labels"):
            plots.plot_sphere(VECTORS, globe, labels=labels)


def test_the_label_image_has_the_images_shape(image, ax):
    shown = plots.plot_label_image(image, ax).images[0].get_array()
    assert shown.shape == (40, 50) and np.array_equal(shown.ravel("F"), image.labels)


@pytest.mark.parametrize(
    ("data", "command", "pictures"),
    [
        (POINTS, "smm -k 3", 2),
        (POINTS[:, 0], "smm -k 1", 2),
        (VECTORS.reshape(40, 50, 3), "mbhc --kmax 6", 4),
        (VECTORS, "mbhc --kmax 1", 3),
        (planes()[0], "mbhc --literal", 3),
    ],
)
def test_plot_writes_pngs(cli, data, command, pictures):
    np.save("data.npy", data)
    assert cli(*command.split(), "data.npy", "--seed", 1, "--plot", "new/folder")[0] == 0
    images = [imread(path) for path in Path("new/folder").iterdir()]
    assert len(images) == pictures and all(image.std() > 0.01 for image in images)
