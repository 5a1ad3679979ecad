"""`load_fit` and `matport predict`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from test_stored import STORED

import matport as mp
from matport.workflows.samples import direction_clusters, heavy_tailed_clusters

POINTS = pd.DataFrame(heavy_tailed_clusters()[0], columns=["a", "b"])
IMAGE = direction_clusters()[0].reshape(40, 50, 3)
MAP = np.round((IMAGE + 1) * 127.5)
MAP[0, :2] = (0, 0, 0), (54, 54, 54)  # a hole and a stray
FITS = {
    "smm": lambda: (mp.fit_smm(POINTS, [2, 3], seed=1), POINTS[["b", "a"]]),
    "smm, one of everything": lambda: (mp.fit_smm(POINTS.a, 1, seed=1), POINTS.a),
    "mbhc": lambda: (mp.fit_mbhc(2 * IMAGE, 6, seed=1, normalize=True), 3 * IMAGE),
    "mbhc, one cluster": lambda: (mp.fit_mbhc(IMAGE[0], 1, seed=1), IMAGE[0]),
    "mbhc, a map": lambda: (mp.fit_mbhc(MAP, 6, seed=1), MAP),
    "mbhc, literal": lambda: (mp.fit_mbhc(IMAGE, 6, seed=1, literal=True), IMAGE),
}


@pytest.mark.parametrize("kind", FITS)
def test_a_fit_comes_back_whole(tmp_path, kind):
    fit, rows = FITS[kind]()
    mp.save_mat(tmp_path / "fit.mat", fit.variables())
    loaded = mp.load_fit(tmp_path / "fit.mat")
    assert repr(loaded) == repr(fit) and loaded.bic == fit.bic
    mp.assert_matches(loaded.variables(), fit.variables(), rtol=0)
    assert np.array_equal(loaded.predict(rows), fit.labels)
    assert np.allclose(loaded.predict_proba(rows), fit.memberships, rtol=1e-9)
    with pytest.raises(mp.MatportError, match="does not hold its data"):
        assert loaded.memberships


@pytest.mark.parametrize(("name", "variable"), [("smm", "points"), ("mbhc", "vectors")])
def test_a_fit_of_release_0_1_0_gives_its_labels_again(cli, name, variable):
    fit, data = mp.load_fit(STORED / f"{name}.mat"), STORED / "data.mat"
    assert np.array_equal(fit.predict(mp.load_mat(data)[variable]), fit.labels)
    status, out, _ = cli("predict", STORED / f"{name}.mat", data, "--var", variable)
    assert (status, out.split()) == (0, ["label", *map(str, fit.labels)])
    assert np.isfinite(fit.bic) and "cluster" in repr(fit) and len(fit.sample(5)[0]) == 5


def test_the_command_matches_columns_by_name_and_adds_details(cli):
    POINTS.to_csv("old.csv", index=False)
    POINTS.assign(site="x")[["site", "b", "a"]].to_csv("new.csv", index=False)
    assert cli("smm", "old.csv", "-k", "2-3", "--seed", 1, "-o", "fit.mat")[0] == 0
    fit = mp.load_fit("fit.mat")
    expected = np.column_stack([fit.labels, fit.predict_proba(POINTS), fit.predict_u(POINTS)])
    for command in "predict fit.mat new.csv", "predict fit.mat new.csv --columns b,a":
        assert cli(*command.split(), "--details", "-o", "out.csv")[0] == 0
        written = pd.read_csv("out.csv")
        assert list(written) == ["label", "membership_1", "membership_2", "membership_3", "U"]
        assert np.allclose(written, expected, rtol=1e-9, atol=0)
    assert cli("smm", "new.csv", "--init", "fit.mat", "--details", "-o", "out.csv")[0] == 0
    assert np.allclose(pd.read_csv("out.csv"), expected, atol=1e-3)


def test_the_command_labels_an_image_with_holes(cli):
    image = IMAGE.copy()
    image[3, 5] = np.nan
    np.save("image.npy", image)
    assert "1 hole" in cli("mbhc", "image.npy", "--kmax", 5, "--seed", 1, "-o", "fit.mat")[1]
    assert cli("predict", "fit.mat", "image.npy", "-o", "out.mat")[0] == 0
    labels = mp.load_mat("out.mat").label_image
    assert np.array_equal(labels, mp.load_fit("fit.mat").label_image) and labels[3, 5] == 0
    assert cli("predict", "fit.mat", "image.npy", "-o", "fit.mat")[0] == 2


def test_a_file_that_is_no_whole_fit_is_refused(tmp_path):
    with pytest.raises(mp.MatportError, match="not a saved fit"):
        mp.load_fit(STORED / "data.mat")
    mp.save_mat(Path(tmp_path, "a.mat"), model_out=mp.load_mat(STORED / "smm.mat").model_out)
    with pytest.raises(mp.MatportError, match="not a complete saved fit: no field 'conf'"):
        mp.load_fit(tmp_path / "a.mat")
