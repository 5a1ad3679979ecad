"""The scripts in tools/."""

import argparse

import pytest
from support import originals
from support.random_calls import SHARES, draw

from matport.regression.cases import PORTS


def test_an_original_with_another_hash_is_refused(tmp_path):
    (tmp_path / "MMPM").mkdir()
    (tmp_path / "MMPM/SMM_EM.m").write_text("function x = SMM_EM")
    with pytest.raises(argparse.ArgumentTypeError, match="hash of .*SMM_EM.m differs"):
        originals.verified(str(tmp_path))


def test_the_differential_run_draws_problems_for_every_port():
    calls = [draw(1, number) for number in range(sum(SHARES.values()))]
    assert {call.fn for call in calls} == set(PORTS)
    assert all(len(call.inputs) in PORTS[call.fn].inputs for call in calls)
