"""`check` on copies of the MBHC files that are renamed, mended or changed."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from helpers import golden
from saved_cases import save

import matport as mp
from matport import matlab
from matport.regression.cases import replay
from matport.runtime.calls import collecting_deviations


def mended(name, cp=None):
    """The case as a copy would record it that does not overflow."""
    case = golden(name)
    if cp is not None:
        case.inputs[1].cp[0] = cp
    with collecting_deviations():
        return replace(case, error=None, error_id="", outputs=replay(case, literal=False))


@pytest.mark.parametrize("fn", ["get_HC_IC_BD", "getICvalues_phi_beta_vmfmm", "bd_vmfmm"])
def test_a_copy_that_mends_the_overflow_is_compared_with_the_repaired_result(cli, fn):
    status, out, _ = cli("check", save(mended(f"{fn}-overflow_nan")))
    assert status == 0 and "compared with the port's repaired result" in out


def test_a_mended_copy_with_a_wrong_score_is_different(cli):
    case = mended("get_HC_IC_BD-overflow_nan")
    case.outputs.allIC_BD.BIC[0, 2] *= 1 + 1e-6
    status, out, _ = cli("check", save(case))
    assert status == 1 and "allIC_BD.BIC(3)" in out and "repaired result" in out


def test_a_mended_copy_may_keep_the_nan_in_its_entropy_but_gain_none(cli):
    case = mended("get_HC_IC_BD-overflow_nan", cp=[1, 0, 0])
    case.outputs.allIC_BD.tE[0, 2] = np.nan
    status, out, _ = cli("check", save(case))
    assert status == 0 and "NaN or Inf in both were not compared" in out
    case.outputs.Clusters_Params[0].weight = np.nan
    assert cli("check", save(case))[0] != 0


def test_another_linkage_changes_the_tree(cli):
    case, linkage = golden("get_HC_IC_BD-nine_components"), matlab.linkage
    with mock.patch.object(matlab, "linkage", lambda distances, _: linkage(distances, "single")):
        case = replace(case, outputs=replay(case))
    assert mp.check_case(save(case)).where.startswith("the tree differs: of ")


@pytest.mark.parametrize(
    ("field", "where"),
    [
        (lambda out: out.allIC_BD.ICL, "the tree is the same, and only the scores differ: ICL"),
        (lambda out: out.Clusters_Params[0].exp_params, "but its clusters' parameters differ"),
        (lambda out: out.allClust_BD, "but the points' labels differ"),
    ],
)
def test_a_hierarchy_with_the_same_tree_says_what_does_differ(cli, field, where):
    case = golden("get_HC_IC_BD-nine_components")
    field(case.outputs)[0, 1] += 1
    assert mp.check_case(save(case)).where.endswith(where)


@pytest.mark.parametrize(
    ("name", "recorded", "hint"),
    [
        ("get_HC_IC_BD-diffuse", "my_tree", "get_HC_IC_BD"),
        ("GMM_EM-converges", "SMM_EM_light", "GMM_EM"),
        ("bd_vmfmm-seeded", "soft", "bd_vmfmm"),
        ("annihilateComp-drops_two", "prune", "annihilateComp"),
        ("wplr-unweighted", "wplr2", "wplr"),
        ("wplr-unweighted", "knee", "NAME"),
    ],
)
def test_the_hint_for_a_renamed_copy_is_right_or_absent(cli, name, recorded, hint):
    assert f"--as {hint};" in cli("check", save(replace(golden(name), fn=recorded)))[2]
