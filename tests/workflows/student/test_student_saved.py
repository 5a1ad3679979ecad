"""A fit that commit a414a60 saved, from generated data, and what that commit said of its rows."""

from pathlib import Path

import numpy as np
import pytest

import matport as mp

STORED = Path(__file__).with_name("stored")


def test_a_fit_of_the_last_release_opens_whole_and_predicts_as_it_did():
    fit = mp.load_fit(STORED / "smm-a414a60.mat")
    saved, then = (mp.load_mat(STORED / f"smm-a414a60{end}.mat") for end in ("", "-answers"))
    mp.assert_matches({name: fit.variables()[name] for name in saved}, saved, rtol=0)
    assert np.array_equal(fit.predict(then.points), fit.labels)
    assert fit.predict_proba(then.points) == pytest.approx(then.memberships)
    assert fit.predict_u(then.points) == pytest.approx(np.ravel(then.U))
    assert fit.score_samples(then.points) == pytest.approx(np.ravel(then.log_density))
    assert fit.bic == pytest.approx(then.bic) and then.summary in repr(fit)
    assert (fit.n_clusters, fit.columns, list(fit.scores)) == (2, ["a", "b"], [1, 2, 3])
