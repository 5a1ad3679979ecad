import json
from types import SimpleNamespace

import pytest
from helpers import CASES
from support.originals import GOLDEN, sha256

from matport import assert_matches, check_case, matlab
from matport.regression import suite
from matport.regression.cases import PORTS, load_case, replay

MANIFEST = json.loads((GOLDEN / "manifest.json").read_text())
FAILURES = [
    *("not_positive_definite", "dead_component", "unknown_method", "empty_start_nan", "no_root"),
    *("two_points", "first_start_of_one_point"),
    *("get_HC_IC_BD-one_component", "get_HC_IC_BD-overflow_nan"),
]


def original_fails(path):
    return any(path.stem == name or path.stem.endswith(f"-{name}") for name in FAILURES)


FINITE = [path for path in CASES if not original_fails(path) and not path.stem.endswith("_nan")]


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_port_matches_octave(path):
    report = check_case(path)
    assert report.ok, report
    assert bool(report.fields) != original_fails(path)


@pytest.mark.parametrize("path", FINITE, ids=lambda path: path.stem)
def test_default_gives_the_same_answer_with_no_warning(path):
    case = load_case(path)
    if path.stem.endswith("kappa_700") and case.fn == "get_HC_IC_BD":
        case.inputs[1].cp += 1e-300  # its memberships underflow, which is another deviation
    assert_matches(replay(case, literal=False), replay(case), rtol=0)


@pytest.mark.parametrize("path", FINITE, ids=lambda path: path.stem)
def test_no_call_from_one_port_to_another_would_be_refused(path, monkeypatch):
    """Those calls skip their checks. Here every call takes itself for the outermost."""
    case = load_case(path)
    expected = replay(case)
    always_one = SimpleNamespace(get=lambda: 1, set=lambda depth: None, reset=lambda token: None)
    monkeypatch.setattr("matport.runtime.calls._depth", always_one)
    with matlab.session():
        assert_matches(replay(case), expected)


def test_manifest_describes_the_cases():
    assert MANIFEST["cases"] == {path.name: sha256(path) for path in CASES}
    assert {load_case(path).fn for path in CASES} == set(PORTS)
    assert {load_case(path).producer for path in CASES} == {f"GNU Octave {MANIFEST['octave']}"}
    assert sum(path.stat().st_size for path in GOLDEN.iterdir()) < 3e6


def test_the_stored_goldens_are_the_listed_calls():
    assert sorted(call.file for call in suite.calls()) == sorted(path.name for path in CASES)
