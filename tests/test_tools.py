import argparse

import pytest
from differential import SHARES, draw
from helpers import CASES
from side_by_side import page
from support import originals
from support.traces import Record

from matport.regression.cases import PORTS
from matport.regression.suite import calls as golden_calls
from matport.tracing import mfile
from matport.tracing.tags import listed, tags

PORT = '"""A port.\n\nOmitted:\n    m:3  "clear" <it>\n"""\nx = (1 <\n     2)  # m:1-2\n'


def test_tags_and_omissions_are_read():
    assert tags(PORT) == [(7, range(6, 8), [1, 2], "", {"x"}, True)]
    assert listed(PORT, "Omitted") == {3: '"clear" <it>'}


def test_matlab_statements_are_split_with_their_lines_and_targets():
    text = (
        "% note\nif x == 1, a = x'; end % it's\n[~, b{i}(1, :)] = f('%;', ...\n  2);\nendless = 2"
    )
    found = [(s.line, s.word, s.targets) for s in mfile.executable(text)]
    assert found == [
        (2, "if", []),
        (2, "a", ["a"]),
        (3, "", ["b{i}(1,:)"]),
        (5, "endless", ["endless"]),
    ]


def test_the_page_links_both_ways_shows_values_and_escapes_source_text():
    trace = [Record(1, "R", [2, 1], None, [5, 6]), Record(1, "R", [2, 2], [3, 4], [7, 8.5])]
    html = page("<t>", "a = '</div><script>$python';\nb\nclear", PORT, {"case": trace})
    assert html.count("<script>") == 1 and "&lt;script&gt;$python" in html and "<it>" not in html
    assert 'id="p7" data-n="7" tabindex="0" data-to="m1 m2"' in html
    assert 'id="m2" data-n="2" tabindex="0" data-to="p7"' in html
    assert "R: 2×1 → 2×2" in html and "R: 2×2, at (:, 2)" in html and "8.5" in html


def test_an_original_with_another_hash_is_refused(tmp_path):
    (tmp_path / "MMPM").mkdir()
    (tmp_path / "MMPM/SMM_EM.m").write_text("function x = SMM_EM")
    with pytest.raises(argparse.ArgumentTypeError, match="hash of .*SMM_EM.m differs"):
        originals.verified(str(tmp_path))


def test_the_stored_goldens_are_the_listed_calls():
    assert sorted(call.file for call in golden_calls()) == sorted(path.name for path in CASES)


def test_the_differential_run_draws_problems_for_every_port():
    calls = [draw(1, number) for number in range(sum(SHARES.values()))]
    assert {call.fn for call in calls} == set(PORTS)
    assert all(len(call.inputs) in PORTS[call.fn].inputs for call in calls)
