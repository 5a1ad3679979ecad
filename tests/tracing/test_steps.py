"""`trace`, and what a student can ask of a `Trace`."""

import pickle
import tracemalloc
from functools import partial

import numpy as np
import pytest
from helpers import CASES, golden, planes

import matport as mp
from matport import DeviationWarning, MatportError
from matport.files.values import plain
from matport.regression.cases import PORTS
from matport.tracing import examples, limits
from matport.tracing.steps import trace

START = {"weights": [0.5, 0.5], "means": [[-1, 1]], "covs": np.ones((1, 1, 2)), "df": [3, 3]}


def line_of_points(N):
    return np.random.default_rng(0).normal(size=(1, N))


def bits(result):
    return pickle.dumps([plain(part) for part in (result if type(result) is tuple else [result])])


@pytest.fixture(scope="module")
def pruning():
    return examples.pruning()


@pytest.mark.parametrize("fn", PORTS)
def test_every_port_gives_the_bits_of_a_plain_call_and_a_page(fn, tmp_path):
    case = golden(next(path.stem for path in CASES if path.stem.startswith(f"{fn}-t")))
    port = PORTS[fn].function
    options = {"seed": 1} if "seed" in PORTS[fn].keywords else {}
    t = trace(port, *case.inputs, **options)
    assert bits(t.result) == bits(port(*case.inputs, **options))
    assert t.fn == t.steps[-1].fn == fn.replace("MMPM_G", "MMPM_S")
    t.save(tmp_path / "page.html")
    assert t.steps[-1].name in (tmp_path / "page.html").read_text("utf-8")


def test_a_call_large_enough_for_threads_gives_the_same_bits():
    arguments = line_of_points(70_000), START, {"iter_em": 3, "tol": 0}
    assert bits(trace(mp.smm_em, *arguments).result) == bits(mp.smm_em(*arguments))


def test_r_loses_a_column_and_regains_it(pruning):
    assert [R.shape[1] for R in pruning.values("R", line=26)] == [1, 2, 2, 2, 3, 3, 3, 3]
    assert {R.shape for R in pruning.values("R", line=33)} == {(75, 3)}
    assert len(pruning.values("R")) == 1 + 8 * (1 + 3 + 2)


def test_steps_say_where_they_are_in_matlabs_numbering(pruning):
    steps = [step for step in pruning.steps if step.name == "covs" and step.line == 60]
    assert [step.subscripts for step in steps[:3]] == [(":", ":", k) for k in (1, 2, 3)]
    assert (steps[4].iteration, steps[4].indices) == (3, {"iter": 3, "k": 2})
    assert pruning.steps[0].iteration is pruning.steps[-1].iteration is None
    helper = next(step for step in pruning.steps if step.fn == "logsumexp")
    assert (helper.iteration, helper.indices) == (2, {})


def test_each_step_holds_its_own_copy(pruning):
    arrays = [step.value for step in pruning.steps[:150] if isinstance(step.value, np.ndarray)]
    arrays += [*vars(pruning.result).values(), pruning.steps[-1].value]
    assert not any(np.shares_memory(a, b) for i, a in enumerate(arrays) for b in arrays[:i])


def test_a_function_keeps_the_values_of_its_own_pass(pruning):
    roots = [step for step in pruning.steps if step.line == 63]
    for fun_f, step in zip(pruning.values("fun_f"), roots, strict=True):
        assert fun_f(step.value[step.indices["k"] - 1]) == pytest.approx(0, abs=1e-12)


def test_what_a_loop_has_not_filled_yet_is_zero(pruning):
    filled = [Var.any(axis=0).tolist() for Var in pruning.values("Var")[3:6]]
    assert filled == [[True, False, False], [True, True, False], [True, True, True]]


def test_a_passage_of_two_branches_has_the_line_of_the_one_that_ran():
    t = examples.tree()
    steps = [step for step in t.steps if step.iteration == 5 and step.fn == t.fn]
    merged = [step.indices["i"] for step in steps if step.line == 101]
    assert len(merged) == 1 and merged == [step.indices["i"] for step in steps if step.line == 105]
    assert len([step for step in steps if step.line == 127]) == 4
    assert t.values("Clusters_Params") == [[None] * 6]
    assert np.array_equal(t.values("allIC_BD.BIC")[-1], t.result[1].BIC)


def test_a_loop_that_runs_at_once_has_the_line_of_its_assignment():
    t = trace(mp.bd_vmfmm, *golden("bd_vmfmm-given_labels").inputs)
    assert np.array_equal(t.values("eta", line=100)[-1], t.result.expectation)


def test_a_helpers_variable_never_mixes_with_the_ports(pruning):
    assert {U.shape[0] for U in pruning.values("U")} == {75}
    assert {U.shape for U in pruning.values("U", fn="logstudentpdf")} == {(2, 2)}
    assert {U.shape for U in pruning.values("U", line=12)} == {(2, 2)}
    assert len(pruning.values("Q")) == 8 * 3
    with pytest.raises(MatportError, match="which has SMM_EM, logstudentpdf, logsumexp"):
        pruning.values("x", fn="wplr")


def test_a_statement_that_never_ran_has_no_values():
    t = trace(mp.smm_em, line_of_points(9), START, {"iter_em": 1, "tol": 0})
    assert t.values("R", line=26) == []


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (["nk"], "Did you mean 'Nk'"),
        (["cov"], "Did you mean 'covs'"),
        (["iter"], "loop's index"),
        (["model_out"], "one of model_out.llh, "),
        (["R", 27], "SMM_EM at 18, 26, 33, 38, 40"),
    ],
)
def test_a_wrong_name_or_line_gets_the_right_ones(pruning, question, answer):
    with pytest.raises(MatportError, match=answer):
        pruning.values(*question)


@pytest.mark.parametrize("other", [mp.fit_smm, np.sum, "smm_em", partial(mp.smm_em), None])
def test_only_a_port_can_be_traced(other):
    with pytest.raises(MatportError, match="is not a port"):
        trace(other, line_of_points(9), 2)


def test_a_port_that_raises_leaves_its_steps_with_the_error():
    with pytest.raises(MatportError, match="is dead") as raised:
        trace(mp.smm_em, *golden("SMM_EM-dead_component").inputs)
    t = raised.value.trace
    assert (t.result, t.error, t.steps[-1].name) == (None, str(raised.value), "Nk")
    with pytest.raises(MatportError, match="conf") as raised:
        trace(mp.smm_em, line_of_points(9), START, {})
    assert raised.value.trace is None


def test_callbacks_and_warnings_arrive_as_in_a_plain_call():
    heard = []

    def callback(step):
        heard.append(mp.get_theta_from_eta(0.5))

    t = trace(mp.smm_em, line_of_points(9), START, {"iter_em": 3, "tol": 0}, callback=callback)
    assert len(heard) == 2 and "getThetaFromEta" not in {step.fn for step in t.steps}
    vectors, labels = planes()
    with pytest.warns(DeviationWarning) as warned:
        trace(mp.bd_vmfmm, vectors, 3, labels)
    assert [warning.filename for warning in warned] == [__file__]


def test_large_data_are_refused_before_anything_is_copied():
    X = line_of_points(limits.MAX_DATA + 1)
    tracemalloc.start()
    try:
        with pytest.raises(MatportError, match="500,001 numbers.*fewer points"):
            trace(mp.smm_em, X, START, {"iter_em": 3, "tol": 0})
        assert tracemalloc.get_traced_memory()[1] < X.nbytes / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("N", "limit"), [(9, "200,000 steps"), (5000, "250 MB")])
def test_a_run_that_cannot_stop_early_is_refused_after_one_iteration(N, limit):
    heard, conf = [], {"iter_em": 3000, "tol": 0}
    with pytest.raises(MatportError, match=limit) as raised:
        trace(mp.smm_em, line_of_points(N), START, conf, callback=heard.append)
    assert len(heard) == 1 and raised.value.trace is None


def test_a_run_that_may_stop_early_is_refused_only_at_the_limit(monkeypatch):
    arguments = line_of_points(200), START, {"iter_em": np.inf, "tol": 1e-2}
    steps = len(trace(mp.smm_em, *arguments).steps)
    monkeypatch.setattr(limits, "MAX_STEPS", steps - 1)
    with pytest.raises(MatportError, match="too large to trace"):
        trace(mp.smm_em, *arguments)
