import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tifffile
from helpers import planes
from PIL import Image

import matport as mp
from matport.workflows.samples import accuracy, direction_clusters, heavy_tailed_clusters

POINTS, VECTORS = heavy_tailed_clusters()[0], direction_clusters()[0]


@pytest.fixture
def files(cli):
    np.savetxt("points.csv", POINTS, delimiter=",", header="a,b", comments="")
    np.savetxt("wide.txt", POINTS.T)
    np.save("points.npy", POINTS)
    mp.save_mat("points.mat", X=POINTS.T, Y=POINTS, truth=np.ones(900))
    mp.save_mat(
        "image.mat", s={"depth": np.ones((40, 50)), "n": VECTORS.reshape(40, 50, 3, order="F")}
    )
    ramp = np.tile(np.arange(50, dtype="u1"), (40, 1))
    Image.fromarray(ramp.astype("u2") + 2000).save("depth.png")
    Image.fromarray(np.dstack([ramp] * 3)).save("grey.png")
    Image.fromarray(np.dstack([ramp, 2 * ramp, ramp])).save("photo.png")
    Path("octave.mat").write_text("# Created by Octave\n# name: X\n")
    Path("cut.npy").write_bytes(Path("points.npy").read_bytes()[:200])


@pytest.mark.parametrize(
    "source",
    [
        "points.csv --columns A,2",
        "wide.txt --transpose",
        "points.npy",
        "points.mat --var X --transpose",
    ],
)
def test_smm_gives_one_result_from_every_kind_of_file(cli, files, source):
    status, out, err = cli("smm", *source.split(), "-k", 3, "--seed", 1, "-o", "out.mat")
    saved, fit = mp.load_mat("out.mat"), mp.fit_smm(POINTS, 3, seed=1)
    assert (status, err) == (0, "") and repr(fit) in out
    mp.assert_matches([saved.model_out, saved.labels], [fit.model_out, fit.labels[:, None]], rtol=0)


def test_smm_continues_from_its_own_output_and_writes_labels(cli, files):
    cli("smm", "points.csv", "-k", 3, "--seed", 1, "-o", "out.mat")
    assert cli("smm", "points.csv", "--init", "out.mat", "-o", "labels.CSV")[0] == 0
    expected = mp.fit_smm(POINTS, 3, init=mp.load_mat("out.mat").model_out).labels
    assert Path("labels.CSV").read_text().split() == ["label", *map(str, expected)]


@pytest.mark.parametrize("var", [[], ["--var", "s.n"]])
def test_mbhc_saves_the_demos_variables(cli, files, var):
    assert cli("mbhc", "image.mat", *var, "--kmax", 8, "--seed", 1, "-o", "out.mat")[0] == 0
    saved, fit = mp.load_mat("out.mat"), mp.fit_mbhc(VECTORS, 8, seed=1)
    for name in "params", "Clusters_Params", "allIC_BD", "allClust_BD", "numComp", "finalClust":
        mp.assert_matches(getattr(fit, name), saved[name], rtol=0)


@pytest.mark.parametrize("name", ["map.png", "alpha.png", "sixteen.tif", "twelve.tif", "float.tif"])
def test_a_normal_map_is_read_from_an_image_file(cli, name):
    vectors, truth = planes([500] * 3)
    normals = vectors.reshape(20, 30, 3)
    colours, expected = (normals + 1) / 2, truth.reshape(20, 30).copy()
    eight = np.round(255 * colours).astype("u1")
    Image.fromarray(eight).save("map.png")
    Image.fromarray(np.dstack([eight, 255 * (expected != 2).astype("u1")])).save("alpha.png")
    tifffile.imwrite("sixteen.tif", (65535 * colours).astype("u2"))
    tifffile.imwrite("twelve.tif", (4095 * colours).astype("u2"), bitspersample=12)
    tifffile.imwrite("float.tif", normals.astype("f4") * [-1, 1, 1], photometric="rgb")

    assert cli("mbhc", name, "--seed", 1, "-o", "fit.mat")[0] == 0
    labels = mp.load_fit("fit.mat").label_image
    assert accuracy(labels, expected) == 1 and (labels == 0).any() == (name == "alpha.png")
    # A picture states its own depth, so another depth than the fit's is no obstacle.
    for new in [name] if name == "float.tif" else ["map.png", "sixteen.tif"]:
        assert cli("predict", "fit.mat", new, "-o", "out.mat")[0] == 0
        assert np.array_equal(mp.load_mat("out.mat").label_image[labels > 0], labels[labels > 0])


def test_what_was_read_is_printed_first(cli, files):
    Path("t.csv").write_text("Survey\n" + Path("points.csv").read_text() + ",\n")
    for command, line in {
        "smm t.csv -k 1": "read t.csv: 900 rows, 2 columns (a, b); skipped lines 1, 903",
        "smm wide.txt -k 1 --transpose": "read wide.txt: 900 rows, 2 columns; transposed",
        "mbhc image.mat --kmax 3": "read image.mat: a 40x50x3 array; variable s.n",
    }.items():
        assert cli(*command.split(), "--seed", 1)[1].splitlines()[0] == line


def test_an_ordinary_fit_is_quiet_and_a_note_names_flags(cli, files):
    np.save("planes.npy", planes()[0])
    status, out, err = cli("mbhc", "planes.npy", "--seed", 1)
    assert (status, err, "note" in out) == (0, "", False)
    assert "leave out --literal" in cli("mbhc", "planes.npy", "--seed", 1, "--literal")[1]
    assert "raise --iter-em" in cli("smm", "points.csv", "-k", 3, "--iter-em", 2)[1]


ERRORS = {
    "": "required: COMMAND",
    "smm points.csv": "-k",
    "smm points.csv -k two": "not a list such as",
    "smm points.csv -k 0": "-k must be a whole number of at least 1",
    "smm nowhere.csv -k 2": "No such file",
    "smm nowhere.mat -k 2": "No such file",
    "smm cut.npy -k 2": "not a complete .npy",
    "smm octave.mat -k 2": "save -v7",
    "smm points.mat -k 2": "--var from: X (2x900), Y (900x2)",
    "smm points.mat -k 2 --var Z": "no array 'Z'",
    "smm points.mat -k 2 --var X": "--transpose",
    "smm points.csv -k 2 --var X": "--var is for .mat",
    "smm points.csv --init points.mat": "must hold one model",
    "smm nowhere.csv -k 2 -o no/out.mat": "folder",
    "smm points.csv -k 2 -o out.xlsx": ".mat or .csv",
    "smm points.csv -k 2 -o ./points.csv": "will not be replaced",
    "smm points.csv --init image.mat -o image.mat": "will not be replaced",
    "smm points.csv -k 2 --plot points.csv": "needs a folder",
    "smm points.csv -k 2 --details": "name one with -o",
    "mbhc image.mat --kmax 2 --clusters 3": "--clusters = 3 is more than --kmax = 2",
    "mbhc points.csv": "choose 3 columns",
    "mbhc image.mat --var s.depth": "a depth map holds distances",
    "mbhc depth.png": "normals_from_depth",
    "mbhc grey.png": "a depth map holds distances",
    "mbhc photo.png": "photo.png is not a normal map",
    "mbhc photo.png --literal": "cannot decode an image",
    "mbhc photo.png --transpose": "not for an image",
    "check points.mat": "not a case file",
    "check points.mat --rtol -1": "negative",
}


@pytest.mark.parametrize("command", ERRORS)
def test_an_error_is_one_line_with_status_2_and_changes_no_file(cli, files, command):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, out, err = cli(*command.split())
    assert (status, err.count("\n")) == (2, 1) and ERRORS[command] in err
    assert all(line.startswith("read ") for line in out.splitlines())
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


def test_plot_without_matplotlib_says_how_to_get_it_before_any_work(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    status, _, err = cli("smm", "nowhere.csv", "-k", 2, "--plot", "pictures")
    assert status == 2 and 'pip install ".[plot]"' in err and not Path("pictures").exists()


def test_a_terminal_gets_a_progress_bar(cli, files, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "EM:" in cli("smm", "points.csv", "-k", 3, "--restarts", 2, "--seed", 1)[2]


def test_capture_script_keeps_an_edited_copy(cli):
    script = Path("project/matport_capture.m")
    assert cli("capture-script", "project")[0] == 0 and script.read_text().startswith("function")
    script.write_text("mine")
    assert cli("capture-script", "project")[0] == 2 and script.read_text() == "mine"
    assert cli("capture-script", "project", "--force")[0] == 0


def test_python_m_matport_runs_the_demo():
    done = subprocess.run([sys.executable, "-m", "matport", "demo"], capture_output=True, text=True)
    scores = [float(line.split()[-2][:-1]) for line in done.stdout.splitlines() if "truth" in line]
    assert (done.returncode, done.stderr) == (0, "") and len(scores) == 2 and min(scores) > 95
