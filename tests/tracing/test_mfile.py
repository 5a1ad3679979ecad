"""The reader and the instrumenter cope with the ways in which people write MATLAB."""

import pytest
from helpers import needs_octave
from support import octave
from support.originals import executable

from matport.tracing import mblocks, mfile
from matport.tracing.instrument import instrumented, without_parfor
from matport.tracing.records import read_notes


def texts(source):
    return [statement.text for statement in mfile.statements(source)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a = x'; b = 'it''s; %'; % it's", ["a = x'", "b = 'it''s; %'"]),
        ("a = [x' 'b;c' y.'], b = x '; c = 1", ["a = [x' 'b;c' y.']", "b = x '", "c = 1"]),
        ('a = "it\'s ""%"";"; b = 1', ['a = "it\'s ""%"";"', "b = 1"]),
        ('a = "C:\\"; b = "x"', ['a = "C:\\"', 'b = "x"']),
        ('a = "say \\"%d;\\""; b = 1', ['a = "say \\"%d;\\""', "b = 1"]),
        ("%{\na = 1\n%{\n%}\nit's\n%}\nb = 2 %{\nc = 3", ["b = 2", "c = 3"]),
        ("a = 1 + ... it's (\r\n  2;\r\nb = 3\r\n", ["a = 1 + 2", "b = 3"]),
        ("a = [1 2 % one\n3 4];", ["a = [1 2 ;3 4]"]),
        ("disp 'a; b', hold on; clear a' % b'", ["disp 'a; b'", "hold on", "clear a' % b'"]),
        ("a - b; a  = 2; a (1) = 3", ["a - b", "a = 2", "a (1) = 3"]),
        ("if (a) b = 1 else c = 2 end", ["if (a)", "b = 1", "else", "c = 2", "end"]),
        ("if a(end) [b, c] = f; end", ["if a(end)", "[b, c] = f", "end"]),
        ("for k = 1:3 x(k) = k; end", ["for k = 1:3", "x(k) = k", "end"]),
        ("switch a, case 'b;' c = 1; end", ["switch a", "case 'b;'", "c = 1", "end"]),
        ("try a = 1; catch err\nend", ["try", "a = 1", "catch err", "end"]),
        ("if !a # it's\n b += 1; endif", ["if !a", "b += 1", "endif"]),
        ("\ufeffa = 1.'; b = 2.*c';!ls 'x", ["a = 1.'", "b = 2.*c'", "!ls 'x"]),
    ],
)
def test_statements_are_split(source, expected):
    assert texts(source) == expected


def test_statements_know_their_lines_and_targets():
    source = "% a\nif x == 1, a = x'; end\n[~, b{i}(1, :) c] = f('=', ...\n  2);\nendless <= 2; n++"
    found = [(s.line, s.word, s.targets) for s in executable(source)]
    assert found == [
        (2, "if", []),
        (2, "a", ["a"]),
        (3, "", ["b{i}(1,:)", "c"]),
        (5, "endless", []),
        (5, "n", ["n"]),
    ]
    assert next(mfile.statements("plot(x, Width=2)")).targets == []


def test_bytes_that_are_not_utf_8_survive(tmp_path):
    (tmp_path / "a.m").write_bytes(b"x = 1; % caf\xe9\n")
    mfile.write_source(tmp_path / "b.m", mfile.read_source(tmp_path / "a.m"))
    assert (tmp_path / "b.m").read_bytes().strip() == b"x = 1; % caf\xe9"


def outline(source):
    return [(s.statement.line, [h.statement.line for h in s.within]) for s in mblocks.sites(source)]


def test_blocks_and_functions_are_found_with_and_without_end():
    body = "function a = f(b)\nif b\na = 1\nelseif c\na = 2\nelse\na = 3\nend\n"
    start = [(1, []), (2, [1]), (3, [1, 2]), (4, [1]), (5, [1, 4]), (7, [1, 4])]
    assert outline(body + "function g\nx = 1") == [*start, (9, []), (10, [9])]
    assert outline(body + "function g\nx = 1\nend\nend") == [*start, (9, [1]), (10, [1, 9])]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("function [a, b] = f(x, ~, y)", (["x", "~", "y"], ["a", "b"])),
        ("function a = f", ([], ["a"])),
        ("function f(x, y = 2)", (["x", "y"], [])),
    ],
)
def test_signatures(head, expected):
    assert mblocks.signature(next(mfile.statements(head))) == expected


def test_nothing_is_put_where_matlab_allows_no_statement():
    """Octave 7 cannot check these: it has no `arguments`, and runs `parfor` as `for`."""
    source = (
        "function y = f(x)\narguments\n  x (1,1) double = 1\nend\n"
        "parfor (k = 1:3, 2)\n  y(k) = x;\nend\nswitch x\n  case 1\nend\nend\n"
    )
    source = without_parfor(source)
    lines = instrumented(source, mblocks.sites(source)).splitlines()
    assert lines[:4] == source.splitlines()[:4] and lines[8] == "  case 1"
    assert lines[4].startswith("matport_note(2); for k=1:3,") and lines[7].endswith("switch x")


AWKWARD = """function out = awkward(n)
%{
out = 0;
%}
out = [];  s = struct();  c = cell(1, 2);
for k = 1:n out(end + 1) = k; end
if (n > 5) out = 0; elseif n > 2, out(out > 2) = 7; else out = 1; end
m = [1 2 % a comment
     3 4];
m(:, 2) = ...
    [5; 6];
m(1, :) = [];  v([1 2]) = 1;
switch "b", case 'a', s.x = 1; otherwise s.x(2) = 3; end
try, error('no'); catch problem, c{n - 1}.y = numel(problem.message); end
t(2).z = 4;  table = containers.Map();  table('k') = 1i;
i = 0;  do i++; until i >= 2
show = @(text) fprintf('%s', text(4));  clear i  k
out = [out, m, s.x, c{2}.y, twice(t(2).z)];
function y = twice(x)
y = 2 * x
"""


@needs_octave
def test_an_instrumented_copy_computes_the_same_and_notes_each_assignment(tmp_path):
    sites = mblocks.sites(AWKWARD)
    copy = instrumented(AWKWARD, sites)
    assert copy.count("\n") == AWKWARD.count("\n")
    (tmp_path / "awkward.m").write_text(copy)
    script = """
    addpath(folder); matport_note('start', [folder '/notes'], [1000 60]);
    printf('%d ', awkward(3)); matport_note('stop');
    """
    assert octave.run(script, folder=str(tmp_path)) == "1 2 7 3 6 0 3 2 8 "
    records = [note.record for note in read_notes(tmp_path / "notes", sites) if note.assignment]
    for expected in (
        (6, "out", [1, 3], None, [1, 2, 3]),
        (7, "out", [1, 3], None, [1, 2, 7]),
        (10, "m", [2, 2], [3, 4], [5, 6]),
        (12, "m", [1, 2], None, [3, 6]),
        (13, "s.x", [1, 2], [2], [3]),
        (14, "c{2}.y", [1, 1], None, [2]),
        (16, "i", [1, 1], None, [2]),
        (20, "y", [1, 1], None, [8]),
    ):
        assert expected in [(*r[:3], r.places and list(r.places), list(r.values)) for r in records]
