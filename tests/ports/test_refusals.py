"""The calls that tools/refusals.py tries in Octave are refused, and the docs list them all."""

import pytest
from support.originals import ROOT
from support.refused_calls import ANSWERED, NOT_ANSWERED

from matport import MatportError
from matport.regression.cases import PORTS

CALLS = [call for group in (NOT_ANSWERED | ANSWERED).values() for call in group]


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.file)
def test_the_port_refuses(call):
    with pytest.raises(MatportError):
        PORTS[call.fn].function(*call.inputs)


def test_no_two_calls_share_a_file():
    assert len({call.file for call in CALLS}) == len(CALLS)


def test_the_docs_list_every_group():
    page = (ROOT / "docs" / "fidelity.md").read_text("utf-8")
    assert [name for name in NOT_ANSWERED if f"\n- {name}.\n" not in page] == []
    assert [name for name in ANSWERED if f"\n| {name} |" not in page] == []
