"""The tracer that `trace`, `audit` and the line-by-line tests share."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.traces import edited_port

from matport import MatportError, get_theta_from_eta, logstudentpdf, smm_em
from matport.tracing.tags import listed, tags
from matport.tracing.watch import port_source, watch

TOY = '''"""A toy: a port of toys/toy.m."""
from matport import matlab
from matport.runtime.calls import port

@port
def toy(n):  # m:1
    n = int(n)
    total = [  # m:2
        0 for _ in range(n)
    ]
    for i in range(n):  # m:3
        if i:  # m:4
            total[i] = 1 / (2 - i)  # m:5

    @matlab.parfor(2, size=10**7)  # m:8
    def _(k):
        total[k] += 1  # m:9

    return total
'''


def heard(run):
    events = []
    watch(run, events.append)
    return events


def test_statements_are_reported_once_in_order_with_the_way_that_each_block_went():
    toy = edited_port(TOY)["toy"]
    events = heard(lambda: toy("2"))
    assert [event.tag.cites[0] for event in events] == [1, 2, 3, 4, 3, 4, 5, 3, 8, 9, 8, 9]
    assert [event.entered for event in events if event.tag.cites == [3]] == [True, True, False]
    assert [event.entered for event in events if event.tag.cites == [4]] == [False, True]
    assert {(event.port.fn, event.depth) for event in events} == {("toy", 0)}


def test_a_statement_that_raises_is_not_reported():
    toy, lines = edited_port(TOY)["toy"], []
    with pytest.raises(ZeroDivisionError):
        watch(lambda: toy(3), lambda event: lines.append(event.tag.cites[0]))
    assert lines[-3:] == [5, 3, 4]


def test_a_helper_is_reported_one_deeper_and_before_the_statement_that_calls_it():
    X = np.random.default_rng(0).normal(size=(1, 70_000))  # enough for parfor to use threads
    start = {"weights": [0.5, 0.5], "means": [[-1, 1]], "covs": np.ones((1, 1, 2)), "df": [3, 3]}
    events = heard(lambda: smm_em(X, start, {"iter_em": 2, "tol": 0}))
    places = [(event.port.fn, event.tag.cites[0], event.depth) for event in events]
    assert places.count(("SMM_EM", 33, 0)) == 2
    assert places[places.index(("SMM_EM", 33, 0)) - 1] == ("logstudentpdf", 20, 1)


def test_an_earlier_trace_function_comes_back_even_after_an_error():
    def debugger(frame, event, arg):
        return None

    def stop(event):
        raise KeyError

    before = sys.gettrace()
    sys.settrace(debugger)
    try:
        with pytest.raises(MatportError):
            heard(lambda: logstudentpdf([[1.0]], 3, [0], [[-1.0]]))
        after_the_port = sys.gettrace()
        with pytest.raises(KeyError):
            watch(lambda: get_theta_from_eta(0.5), stop)
        after_the_listener = sys.gettrace()
    finally:
        sys.settrace(before)
    assert after_the_port is after_the_listener is debugger


def test_each_thread_hears_only_its_own_call():
    def lengths(D):
        seen = set()
        for _ in range(30):
            watch(lambda: get_theta_from_eta(D), lambda event: seen.add(event.names["D"]))
            get_theta_from_eta(0.1)
        return seen

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lengths, [0.7, 0.8, 0.9])) == [{0.7}, {0.8}, {0.9}]


def test_only_a_port_has_a_source():
    assert port_source("matport.ic_values").fn == "getICvalues_phi_beta_vmfmm"
    assert port_source("matport.runtime.calls") is None


def test_tags_and_omissions_are_read():
    text = '"""A port.\n\nOmitted:\n    m:3  `clear`\n"""\nx[0], _ = (1,\n     2)  # m:1-2\n'
    (tag,) = tags(text)
    assert (tag.line, tag.statement, tag.cites) == (7, range(6, 8), [1, 2])
    assert (tag.assigns, tag.targets, tag.whole) == ({"x"}, ["x[0]"], False)
    assert listed(text, "Omitted") == {3: "`clear`"}
