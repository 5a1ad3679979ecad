"""The audit's own calls bring out the edits that ordinary data hide. None of this needs Octave."""

import json
from unittest import mock

import numpy as np
import pytest
from support.originals import LINEMAP

import matport as mp
from matport import matlab
from matport.regression.audit.findings import original_line
from matport.regression.audit.wide import wide_calls

CALLS = {f"{call.fn}-{call.name}": call for call in wide_calls()}


def trees(method):
    """The labels at every level of each mixture, with this linkage."""
    linkage = matlab.linkage
    with mock.patch.object(matlab, "linkage", lambda distances, _: linkage(distances, method)):
        chosen = [call for name, call in CALLS.items() if name.startswith("get_HC_IC_BD-tree")]
        return [mp.get_hc_ic_bd(*call.inputs, literal=True)[2].tolist() for call in chosen]


@pytest.mark.parametrize("method", ["single", "complete", "weighted", "centroid", "median", "ward"])
def test_every_other_linkage_changes_a_tree(method):
    assert trees(method) != trees("average")


def test_df_ends_far_below_any_floor_and_far_above_any_cap():
    low, high = (mp.smm_em(*CALLS[f"SMM_EM-df_{df}"].inputs).df for df in ("0.04", "3e+06"))
    assert low.min() < 0.05 and high.max() > 1e6


def test_the_long_runs_pass_the_usual_limits():
    assert len(mp.smm_em(*CALLS["SMM_EM-long_run"].inputs).llh) > 1000
    steps = []
    mp.bd_vmfmm(*CALLS["bd_vmfmm-long_run"].inputs, callback=steps.append)
    assert len(steps) == 199
    call = CALLS["kmeanspp-long_run"]
    whole, cut = (mp.kmeanspp(*call.inputs, seed=call.seed, max_iter=n)[1] for n in (None, 100))
    assert not np.array_equal(whole, cut)


def test_the_gaussian_file_is_given_its_own_line_numbers():
    lines = json.loads(LINEMAP.read_text())
    shared = [line for line in lines["SRFunc_MMPM_S.m"]["assignments"] if line != 25]  # its df
    ours = [original_line("SRFunc_MMPM_G", line) for line in shared]
    assert ours == lines["SRFunc_MMPM_G.m"]["assignments"]
