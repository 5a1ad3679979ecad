"""The parts of the mutation run that can be checked quickly, and without cosmic-ray."""

import re

import numpy as np
import pytest
from support.mutants import HELPERS, SWAPS, explained_survivors
from support.originals import FILES, ROOT

PORTS = "".join((ROOT / "matport" / f"{port}.py").read_text("utf-8") for port in FILES)


@pytest.mark.parametrize("pattern", sorted({pattern for pattern, _ in SWAPS}))
def test_each_planted_change_still_has_a_place_in_some_port(pattern):
    assert re.search(pattern, PORTS)


def test_the_planted_tie_rules_change_nothing_but_the_ties():
    A = np.array([[2.0, 1], [2, 3], [0, 1]])
    assert HELPERS["last_max"](A)[1].tolist() == [2, 2]
    assert HELPERS["last_min"](A.T, dim=2)[1].tolist() == [3, 3]
    assert HELPERS["last_sort_index"](A).T.tolist() == [[3, 2, 1], [3, 1, 2]]


def test_the_docs_give_each_kind_of_survivor_with_its_count():
    page = (ROOT / "docs" / "fidelity.md").read_text("utf-8")
    for kind, survivors in explained_survivors().items():
        assert f"\n| {kind} | {len(survivors)} |" in page
