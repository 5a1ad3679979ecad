"""What `matport check` puts down to rounding, renumbering or chance, and what it does not."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pytest
from helpers import CASES, golden
from saved_cases import leaves, save
from support.originals import GOLDEN

from matport.regression.cases import replay
from matport.regression.compare import compare
from matport.regression.noise import noisy_replays, nudged_inputs
from matport.regression.suite.problems import student_problem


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


def test_an_unstable_run_does_not_excuse_an_early_departure(cli, unstable):
    unstable.outputs.model_out.llh[0, 1] *= 1 + 1e-7
    status, out, _ = cli("check", save(unstable))
    assert status == 1 and "why: the log-likelihood departs at iteration 2" in out
