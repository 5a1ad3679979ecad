"""`matport check` tells a wrong number from noise, and says where it is."""

import json
import subprocess
import sys
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pytest
from helpers import CASES, golden
from support.originals import GOLDEN, ROOT

import matport as mp
from matport.files.values import Cell
from matport.regression.cases import load_case, replay
from matport.regression.compare import compare
from matport.regression.noise import noisy_replays, nudged_inputs
from matport.regression.suite.problems import student_problem
from matport.regression.tolerances import rule_for


def save(case, path="case.mat"):
    extras = {name: value for name in ("error", "error_id") if (value := getattr(case, name))}
    extras |= {} if case.seed is None else {"seed": case.seed}
    outputs = Cell(case.outputs.values())
    mp.save_mat(
        path, extras, fn=case.fn, inputs=Cell(case.inputs), outputs=outputs, producer="Octave"
    )
    return path


def leaves(value, path=""):
    """The path, container and key of each field."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        inner = f"{path}{{{key + 1}}}" if isinstance(key, int) else f"{path}.{key}".lstrip(".")
        if isinstance(item, dict | list):
            yield from leaves(item, inner)
        else:
            yield inner, value, key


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


@pytest.fixture
def unstable():
    """Another machine's record of a run that rounding decides. Which run that is, BLAS decides."""
    for seed in range(100):
        X, model = student_problem(np.random.default_rng(seed), 12, [200, 6], spread=60, scale=100)
        case = replace(golden("SMM_EM-converges"), inputs=[X, model, {"iter_em": 12, "tol": 0}])
        ours, theirs = replay(case), replay(case, nudged_inputs(case, np.random.default_rng(99)))
        runs = chain([theirs], noisy_replays(case))
        if all(max(field.relative for field in compare(ours, run)) > 1e-3 for run in runs):
            return replace(case, outputs=theirs)
    pytest.fail("no problem was unstable")


def test_a_run_that_does_not_repeat_itself_is_inconclusive(cli, unstable):
    status, out, _ = cli("check", save(unstable), GOLDEN / CASES[0].name)
    assert status == 3 and "rounding noise" in out and "component 2 had too few points" in out


@pytest.mark.parametrize("name", ["SMM_EM-converges", "bd_vmfmm-given_labels"])
def test_a_renumbering_is_recognised(cli, name):
    case = golden(name)
    X, model, last = case.inputs
    if case.fn == "SMM_EM":
        model = {field: np.roll(value, 1, axis=-1) for field, value in model.items()}
    else:
        last = last % 3 + 1
    status, out, _ = cli("check", save(replace(case, outputs=replay(case, [X, model, last]))))
    assert status == 3 and "renumbering" in out


def test_a_renumbered_level_of_the_hierarchy_is_recognised(cli):
    case = golden("get_HC_IC_BD-two_components")
    for _, container, key in leaves(case.outputs.Clusters_Params[1]):
        container[key] = np.flip(container[key], axis=int(key == "kappa"))
    case.outputs.allClust_BD[:, 1] = 3 - case.outputs.allClust_BD[:, 1]
    assert "renumbering" in cli("check", save(case))[1]


def test_single_precision_is_recognised_but_excuses_no_gross_error(cli):
    case = golden("SMM_EM-d_equals_K")
    case.inputs[0] = case.inputs[0].astype(np.float32)
    status, out, _ = cli("check", save(case))
    assert status == 3 and "single precision" in out
    case.outputs.model_out.df *= 2
    assert cli("check", save(case))[0] == 1


def test_an_unseeded_random_call_is_inconclusive(cli):
    status, out, _ = cli("check", save(replace(golden("kmeanspp-seed_11"), seed=None)))
    assert status == 3 and "'seed', S" in out


def test_an_error_on_one_side_only_is_a_difference(cli):
    case = golden("SMM_EM-converges")
    assert cli("check", save(replace(case, error="out of cheese")))[0] == 1
    case.inputs[1].covs *= -1
    assert "not positive definite" in cli("check", save(case))[1]


@pytest.mark.parametrize("length", [0, 3, 100, 128, 200, 1000, -9])
def test_a_truncated_file_is_unusable(cli, length):
    Path("case.mat").write_bytes((GOLDEN / "SMM_EM-converges.mat").read_bytes()[:length])
    status, out, err = cli("check", "case.mat")
    assert (status, out, err.count("\n")) == (2, "", 1) and "case.mat" in err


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


def test_a_nan_in_the_record_does_not_turn_a_refusal_into_a_match(cli):
    case = golden("Initialization-Random_SMM")
    case.outputs.model.means[0, 0] = np.nan
    assert cli("check", save(case))[0] == 1
    case = golden("GMM_EM-dead_component")
    case.inputs[0] = case.inputs[0].T
    assert cli("check", save(case))[0] == 2


def test_an_original_that_could_not_run_is_unusable(cli):
    case = replace(golden("get_HC_IC_BD-diffuse"), error="'linkage' undefined near line 64")
    assert "could not run" in cli("check", save(case))[2]


def test_an_unused_single_field_is_no_excuse(cli):
    case = golden("SMM_EM-converges")
    case.inputs[2].scale = np.float32(2)
    case.outputs.model_out.df *= 1.001
    assert cli("check", save(case))[0] == 1


@pytest.mark.parametrize(("df", "status"), [(1e3, 1), (1e6, 3)])
def test_the_originals_own_error_at_a_huge_df_is_noise(cli, df, status):
    case = golden("SMM_EM-near_gaussian")
    case.inputs[1].df, case.inputs[2].iter_em = df, 3
    outputs = replay(case)
    outputs.model_out.df *= 1 + 4e-8
    assert cli("check", save(replace(case, outputs=outputs)))[0] == status


FOREIGN_ERRORS = [
    ("'logstudentpdf' undefined near line 33", ""),
    ("Out of memory.", ""),
    ("License checkout failed.", ""),
    ("Nicht genügend Arbeitsspeicher.", "MATLAB:nomem"),
    ("関数 'linkage' が未定義です。", "MATLAB:UndefinedFunction"),
]


@pytest.mark.parametrize(("message", "identifier"), FOREIGN_ERRORS)
@pytest.mark.parametrize(
    "name",
    ["SMM_EM-converges", "SMM_EM-dead_component", "SMM_EM-not_positive_definite", "wplr-two_points"]
    + ["get_HC_IC_BD-one_component", "get_HC_IC_BD-overflow_nan", "kmeanspp-seed_11"],
)
def test_an_error_of_the_installation_matches_nothing(cli, name, message, identifier):
    status, _, err = cli("check", save(replace(golden(name), error=message, error_id=identifier)))
    assert status == 2 and message.rstrip(".") in err and identifier in err


@pytest.mark.parametrize("name", ["converges", "dead_component"])
def test_a_mistaken_call_is_unusable_and_shows_both_errors(cli, name):
    case = replace(golden(f"SMM_EM-{name}"), error="fzero: not a valid initial bracketing")
    case.inputs[0] = case.inputs[0].T
    status, _, err = cli("check", save(case))
    assert status == 2 and case.error in err and "it looks transposed" in err
    with pytest.raises(mp.MatportError, match="bracketing.*transposed"):
        mp.check_case("case.mat")


def test_a_mistaken_call_that_gives_nan_is_unusable(cli):
    case = golden("bd_vmfmm-empty_start_nan")
    case.inputs[2] -= 1
    status, _, err = cli("check", save(case))
    assert status == 2 and "1-based" in err


def test_an_input_that_cannot_be_read_is_unusable_but_an_unused_one_is_ignored(cli):
    case = golden("SMM_EM-converges")
    case.inputs[1].spectrum = np.array([1j, 2])
    assert cli("check", save(case))[0] == 0
    case.inputs[0] = case.inputs[0] * 1j
    status, _, err = cli("check", save(case))
    assert status == 2 and "inputs{1} holds complex numbers" in err


def test_two_documented_failures_differ(cli):
    case = replace(golden("SMM_EM-dead_component"), error="ERROR: Sigma is not PD.")
    status, out, _ = cli("check", save(case))
    assert status == 1 and "not PD" in out and "is dead" in out


@pytest.mark.parametrize(
    ("name", "identifier"),
    [
        ("SMM_EM-dead_component", "MATLAB:fzero:ValueAtInitGuessComplexOrNotFinite"),
        ("bd_vmfmm-first_start_of_one_point", "MATLAB:subsassigndimmismatch"),
        ("get_HC_IC_BD-one_component", "stats:linkage:TooFewDistances"),
    ],
)
def test_a_translated_error_is_known_by_its_identifier(cli, name, identifier):
    case = replace(golden(name), error="エラー")
    assert cli("check", save(case))[0] != 0
    assert cli("check", save(replace(case, error_id=identifier)))[0] == 0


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


def test_an_unstable_run_does_not_excuse_an_early_departure(cli, unstable):
    unstable.outputs.model_out.llh[0, 1] *= 1 + 1e-7
    status, out, _ = cli("check", save(unstable))
    assert status == 1 and "why: the log-likelihood departs at iteration 2" in out


def test_a_failed_assertion_shows_the_whole_report_under_pytest(cli):
    case = golden("SMM_EM-converges")
    for name in "weights", "means", "covs", "df":
        case.outputs.model_out[name] *= 1.001
    lines = repr(mp.check_case(save(case))).splitlines()
    test = "import matport\ndef test(): assert matport.check_case('case.mat')"
    Path("test_lab.py").write_text(f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{test}")
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True)
    assert len(lines) > 5 and all(line in done.stdout for line in lines)


def test_an_enlargement_that_stops_on_a_group_without_patches_is_a_known_failure(cli):
    case = golden("SRFunc_MMPM_S-three_groups")
    case.inputs[0] = np.full_like(case.inputs[0], 5)
    case = replace(case, error="'Respons_1' undefined near line 45, column 24")
    status, out, _ = cli("check", save(case))
    assert status == 0 and "without patches" in out
