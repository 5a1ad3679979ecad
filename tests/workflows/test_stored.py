"""Files that earlier releases wrote, from generated data, still open whole."""

from pathlib import Path

import numpy as np
import pytest
import scipy.io

import matport as mp
from matport.regression.cases import load_case

STORED = Path(__file__).parents[1] / "stored" / "0.1.0"
FITS = {
    "smm": "model_out labels model_start conf seed",
    "mbhc": "params Clusters_Params allIC_BD allClust_BD numComp finalClust seed",
}


@pytest.mark.parametrize("name", FITS)
def test_a_stored_fit_loads_with_every_value(name):
    loaded, raw = mp.load_mat(STORED / f"{name}.mat"), scipy.io.loadmat(STORED / f"{name}.mat")
    assert set(loaded) == set(FITS[name].split())
    mp.assert_matches(loaded, {variable: raw[variable] for variable in loaded}, rtol=0)


def test_a_stored_fit_is_a_start(cli):
    data = STORED / "data.mat", "--var", "points"
    assert cli("smm", *data, "--init", STORED / "smm.mat", "-o", "a.mat")[0] == 0
    assert np.array_equal(mp.load_mat("a.mat").labels, mp.load_mat(STORED / "smm.mat").labels)


@pytest.mark.parametrize(
    ("name", "fields"), [("SMM_EM-result", 5), ("SMM_EM-error", 0), ("bd_vmfmm-seeded", 7)]
)
def test_a_stored_case_matches_in_every_field(name, fields):
    report = mp.check_case(STORED / f"{name}.mat")
    assert report and (len(report.fields), report.not_compared) == (fields, [])
    assert report.producer.startswith("GNU Octave") and not load_case(report.path).error_id


SECOND = STORED.with_name("a414a60")
"""Each fit has its rows, and what that release made of them, in `expected.mat`."""


@pytest.mark.parametrize(
    "name", ["plain", "normal_map", "holes", "normalize", "literal", "one_cluster", "student"]
)
def test_a_fit_of_the_second_release_opens_whole_and_predicts_as_it_did(name, tmp_path):
    fit, saved = mp.load_fit(SECOND / f"{name}.mat"), mp.load_mat(SECOND / f"{name}.mat")
    then = mp.load_mat(SECOND / "expected.mat")[name]
    mp.save_mat(tmp_path / "again.mat", fit.variables())
    again = mp.load_mat(tmp_path / "again.mat")
    mp.assert_matches({variable: again[variable] for variable in saved}, saved, rtol=0)
    for loaded in fit, mp.load_fit(tmp_path / "again.mat"):
        assert np.array_equal(loaded.labels, then.labels.ravel()) and loaded.bic == then.bic
        assert np.array_equal(loaded.predict(then.rows), then.predict.ravel())
        np.testing.assert_allclose(loaded.predict_proba(then.rows), then.proba.reshape(120, -1))
        np.testing.assert_allclose(loaded.score_samples(then.rows), then.score.ravel())
    if name != "student":
        assert fit.scores[fit.n_clusters] == fit.bic and fit.start is None
        assert fit.llh == pytest.approx(np.nanmean(then.score), abs=1e-3)
