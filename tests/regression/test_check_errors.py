"""`matport check` on calls that stop with an error, and on cases that cannot be used."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import golden
from saved_cases import save
from support.originals import GOLDEN

import matport as mp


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


def test_an_enlargement_that_stops_on_a_group_without_patches_is_a_known_failure(cli):
    case = golden("SRFunc_MMPM_S-three_groups")
    case.inputs[0] = np.full_like(case.inputs[0], 5)
    case = replace(case, error="'Respons_1' undefined near line 45, column 24")
    status, out, _ = cli("check", save(case))
    assert status == 0 and "without patches" in out
