"""`matport check` finds a wrong number, and says where it is."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import CASES, golden
from saved_cases import leaves, save
from support.originals import GOLDEN, ROOT

import matport as mp
from matport.regression.cases import load_case
from matport.regression.tolerances import rule_for


def test_the_goldens_pass(cli):
    status, out, err = cli("check", GOLDEN)
    assert (status, err, len(out.splitlines())) == (0, "", len(CASES) + 1)
    assert "not compared" not in out


LEFT_OUT = ("nine", "SRFunc", "single", "equal_memberships")  # slow, in single, or a tied label
IN_DOUBLE = [p for p in CASES if not any(word in p.name for word in LEFT_OUT)]


@pytest.mark.parametrize("path", IN_DOUBLE, ids=lambda p: p.stem)
def test_one_part_in_a_million_in_any_field_is_a_difference(path, tmp_path):
    case = load_case(path)
    compared = {field.path for field in mp.check_case(path).fields}
    assert compared in (set(), {name for name, _, _ in leaves(case.outputs)})
    for name, container, key in leaves(case.outputs) if compared else ():
        if isinstance(container[key], str):
            continue
        original, values = container[key], np.array(container[key], float)
        size = np.where(np.isfinite(values), np.abs(values), 0)
        if size.max(initial=0) < (1e-3 if key == "tE" else 1e-12) and key != "covs":
            continue  # zero, to rounding
        exact = rule_for(str(key)).scale is None
        values.flat[size.argmax()] += 1 if exact else 1e-6 * size.max()
        container[key] = values
        report = mp.check_case(save(case, tmp_path / "case.mat"))
        assert (report.verdict, [field.path for field in report.differences]) == (
            "different",
            [name],
        )
        container[key] = original


def test_a_difference_is_named_by_its_matlab_path(cli):
    case = golden("get_HC_IC_BD-nine_components")
    case.outputs.allIC_BD.ICL[0, 3] *= 1 + 1e-6
    case.outputs.Clusters_Params[2].src_params.kappa[0, 1] = np.nan
    case.outputs.allClust_BD[6, 1] = 3 - case.outputs.allClust_BD[6, 1]
    status, out, _ = cli("check", save(case))
    assert status == 1 and "original nan" in out and "tolerance" in out
    paths = ["Clusters_Params{3}.src_params.kappa(2)", "allIC_BD.ICL(4)", "allClust_BD(7,2)"]
    assert all(f"{path}: port" in out for path in paths)
    (report,) = json.loads(cli("check", "case.mat", "--json")[1], parse_constant=pytest.fail)[
        "cases"
    ]
    assert [field["path"] for field in report["differences"]] == paths


def test_a_small_covariance_does_not_hide_behind_a_large_one(cli):
    case = golden("SMM_EM-chol_rejects_one_of_two")
    case.outputs.model_out.covs[1, 1, 0] *= 1 + 1e-6
    assert "model_out.covs(2,2,1)" in cli("check", save(case))[1]
    assert cli("check", "case.mat", "--rtol", 1e-5)[0] == 0


def test_missing_and_transposed_fields_differ(cli):
    case = golden("SMM_EM-converges")
    out = case.outputs.model_out
    out.weights, out.extra = out.weights.T, out.pop("df")
    status, text, _ = cli("check", save(case))
    assert status == 1 and "df: missing from the original" in text
    assert (
        "not compared: model_out.extra" in text and "1x3 in the port, 3x1 in the original" in text
    )


def test_the_first_iteration_that_departs_is_reported_with_its_events(cli):
    case = golden("SMM_EM-chol_rejects")
    case.outputs.model_out.llh[0, 3:] += 1e-4
    _, out, _ = cli("check", save(case))
    assert "departs at iteration 4" in out and "chol rejected component 1" in out


def test_fn_only_selects_a_port_and_an_empty_folder_is_no_success(cli):
    assert "no cases" in cli("check", ".")[2] and cli("check", ".")[0] == 2
    status, _, err = cli("check", save(replace(golden("logsumexp-row"), fn="save_mat")))
    assert status == 2 and "has no port" in err


def test_assert_matches_lists_every_field():
    case = golden("SMM_EM-converges")
    result = mp.smm_em(*case.inputs)
    result.df[1] += 1e-4
    result.weights[0] += 1e-4
    with pytest.raises(AssertionError, match=r"(?s)result.weights\(1\).*result.df\(2\)"):
        mp.assert_matches(result, case.outputs.model_out)


def test_what_was_not_compared_is_named(cli):
    case = golden("get_HC_IC_BD-diffuse")
    del case.outputs["allIC_BD"], case.outputs["allClust_BD"]
    case.outputs.Clusters_Params[1].note = np.array([1j, 2])
    status, out, _ = cli("check", save(case))
    assert status == 0 and out.splitlines()[1].strip() == (
        "not compared: allIC_BD (not recorded), allClust_BD (not recorded), "
        "Clusters_Params{2}.note (not in the port)"
    )


def test_a_renamed_copy_is_checked_as_its_original(cli):
    case = replace(golden("SMM_EM-converges"), fn="my_smm_em2")
    case.outputs.R = np.eye(2)
    status, _, err = cli("check", save(case))
    assert status == 2 and "--as SMM_EM;" in err
    with pytest.raises(mp.MatportError, match='fn="SMM_EM"'):
        mp.check_case("case.mat")
    status, out, _ = cli("check", "case.mat", GOLDEN / "wplr-unweighted.mat", "--as", "SMM_EM")
    assert status == 0 and "my_smm_em2 as SMM_EM" in out and "not compared: output 2" in out
    assert cli("check", "case.mat", "--as", "GMM_EM")[0] == 1
    assert "--as smm names no original" in cli("check", "case.mat", "--as", "smm")[2]


def test_the_json_record_has_the_evidence_for_every_verdict(cli):
    case = golden("SMM_EM-converges")
    case.outputs.model_out.df[0, 1] *= 1 + 1e-8
    paths = save(case), save(replace(case, error="x", error_id="MATLAB:nomem"), "b.mat")
    good, bad = json.loads(cli("check", *paths, "--json", "--rtol", 1e-7)[1])["cases"]
    assert (good["verdict"], good["worst_field"]) == ("match", "model_out.df(2)")
    assert good["worst_error"] == pytest.approx(1e-8, rel=1e-3) and len(good["compared"]) == 5
    assert (bad["verdict"], bad["worst_error"]) == ("unusable", None)
    assert bad["original_error_id"] == "MATLAB:nomem"
    for record in good, bad:
        assert (record["producer"], record["tolerance"]) == ("Octave", 1e-7)
        assert record["versions"]["numpy"] == np.__version__


def test_a_failed_assertion_shows_the_whole_report_under_pytest(cli):
    case = golden("SMM_EM-converges")
    for name in "weights", "means", "covs", "df":
        case.outputs.model_out[name] *= 1.001
    lines = repr(mp.check_case(save(case))).splitlines()
    test = "import matport\ndef test(): assert matport.check_case('case.mat')"
    Path("test_lab.py").write_text(f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{test}")
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True)
    assert len(lines) > 5 and all(line in done.stdout for line in lines)
