"""An edited copy's statements are paired with the original's, and its records with the port's."""

import numpy as np
import pytest
from support import traces

from matport.tracing import mblocks
from matport.tracing.counterparts import counterparts
from matport.tracing.port_steps import mismatch, run_port
from matport.tracing.records import Record

PORT = '''"""Scaled squares: a port of toy/squares.m."""

from matport.runtime.calls import port


@port
def squares(x):  # m:1
    total = sum(x)  # m:2
    y = x / total  # m:3
    for i in range(len(x)):  # m:4
        if y[i] > 0:  # m:5
            y[i] = y[i] ** 2  # m:6
    return y
'''
RECORDS = [
    Record(2, "total", [1, 1], None, [4]),
    Record(3, "y", [1, 2], None, [0.25, 0.75]),
    Record(6, "y", [1, 2], [1], [0.0625]),
    Record(6, "y", [1, 2], [2], [0.5625]),
]


def test_statements_are_paired_across_added_lines_and_a_renaming():
    copy = """function y = squares(x)
    % more
    started = tic;
    mass = sum(x);
    y = x / mass;
    y = max(y, floor_of);
    for i = 1:numel(x)
        if verbose, disp(i), end
        if y(i) > 0
            y(i) = y(i)^2;
    """
    found = counterparts(mblocks.sites(copy + "end\nend"), PORT)
    lines = {site.statement.line: other.line for (site, _), other in found.items()}
    assert lines == {4: 2, 5: 3, 7: 4, 9: 5, 10: 6}


@pytest.mark.parametrize(
    ("records", "fault"),
    [
        (RECORDS, None),
        (RECORDS[:3], "m:6: the original does not assign y here"),
        (RECORDS + RECORDS[3:], "m:6: the port does not assign y here"),
        ([*RECORDS[:3], RECORDS[3]._replace(values=[0.5])], "m:6: y(2) is 0.5625, not 0.5"),
        ([RECORDS[0]._replace(values=[np.nan]), *RECORDS[1:]], "m:2: total is 4.0, not nan"),
    ],
)
def test_a_record_too_many_too_few_or_wrong_is_a_departure(records, fault):
    run = run_port(lambda: traces.edited_port(PORT)["squares"](np.array([1.0, 3])))
    assert traces.run_departures(records, run) == ([fault] if fault else [])


def test_a_floor_under_tiny_entries_is_seen_beside_large_ones():
    floored = Record(1, "R", [1, 2], None, [1, 1e-12])
    assert mismatch(floored, np.array([1, 1e-30]), 1e-9) == ("(2)", 1e-12, 1e-30)
    assert mismatch(floored, np.array([1, -1e-30]), 1e-9) is None  # here terms may have cancelled


def test_records_are_stored_to_14_digits(tmp_path):
    traces.save(tmp_path / "a", [Record(1, "x", [1, 3], None, [1 / 3, 2.0, -np.inf])])
    assert traces.load(tmp_path / "a")[0].values == [0.33333333333333, 2, -np.inf]
