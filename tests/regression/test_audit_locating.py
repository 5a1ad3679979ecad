"""Each kind of edit is traced to its line, alone and among harmless ones."""

import pytest
import toy_original as toy
from helpers import needs_octave

from matport.regression.audit import audit

pytestmark = needs_octave

HERE = " % <- here"
HARMLESS = [
    ("[fit, count] = settle(x, conf)\n", "[fit, count, w] = settle(x, conf)\n%{\nnews\n%}\n\n"),
    ("w = zeros(1, n);", "w = nan(1, n);  % another start, which is overwritten\ntries = 0;"),
    ("old = centre;", "old = centre;\nif step == 2, fprintf('%d\\n', step); end"),
    ("gap = x(i) - old;", "gap = old ...\n - x(i);\ntries = tries + 1;"),
    ("count = step;", "count = step;\nfit.tries = tries;"),
    ("proposal", "candidate"),
]
EDITS = {
    # name: (old, new, kind, the original's line, variable)
    "constant": ("w = w / sum(w);", f"w = w / (sum(w) + 1e-6);{HERE}", "changed", 12, "w"),
    "start": ("centre = 0;", f"centre = 0.1;{HERE}", "changed", 2, "centre"),
    "renamed_too": ("sum(w .* x);", f"mean(w .* x);{HERE}", "changed", 13, "proposal"),
    "floor": ("w = w / sum(w);", f"w = w / sum(w);\nw(w < 0.05) = 0.05;{HERE}", "added", 12, "w"),
    "input": ("n = numel(x);", f"n = numel(x);\nx = min(x, 5);{HERE}", "added", None, "x"),
    "deleted": (
        "    w = w / sum(w);\n    proposal = sum(w .* x);",
        f"proposal = sum(w .* x);{HERE}",
        "missing",
        12,
        "w",
    ),
    "commented_out": ("w = w / sum(w);", f"\n% w = w / sum(w);{HERE}\n", "missing", 12, "w"),
    "stricter": ("< conf.limit", f"< conf.limit - 0.3{HERE}", "condition", 14, None),
    "looser": ("< conf.limit", f"< 2 * conf.limit{HERE}", "condition", 14, None),
    "stops_sooner": (
        "conf.tol, break; end",
        f"9 * conf.tol, break; end{HERE}",
        "condition",
        18,
        None,
    ),
    "stops_later": (
        "conf.tol, break; end",
        f"conf.tol / 9, break; end{HERE}",
        "condition",
        18,
        None,
    ),
    "never_stops": (
        "if abs(centre - old) < conf.tol, break; end",
        f"% if done{HERE}",
        "missing",
        18,
        None,
    ),
    "new_exit": (
        "fit.path(step) = centre;",
        f"fit.path(step) = centre;\nif step > 2, break; end{HERE}",
        "added",
        None,
        None,
    ),
    "fewer_passes": ("1:conf.steps", f"1:min(conf.steps, 5){HERE}", "loop", 6, None),
    "more_passes": ("1:conf.steps", f"1:conf.steps + 1{HERE}", "loop", 6, None),
    "skips_the_last": ("i = 1:n\n", f"i = 1:n - 1{HERE}\n", "loop", 8, None),
    "skips_the_first": ("i = 1:n\n", f"i = 2:n{HERE}\n", "loop", 8, None),
    "runs_over": ("i = 1:n\n", f"i = 1:n + 1{HERE}\n", "loop", 8, None),
    "half_filled": (
        "w = w / sum(w);",
        f"total = sum(w);\nfor j = 1:n - 1{HERE}\nw(j) = w(j) / total;\nend",
        "loop",
        None,
        None,
    ),
    "undefined": ("n = numel(x);", f"% n = numel(x);{HERE}", "missing", 4, "n"),
    "error": ("fit.centre = centre;", f"fit.centre = x(n + 1);{HERE}", "error", 20, "fit"),
    "column": (
        "fit.centre = centre;",
        f"fit.centre = centre;\nfit.path = fit.path';{HERE}",
        "added",
        None,
        "fit.path",
    ),
}
OWN_FUNCTION = f"function v = shares(v)\nv = v / sum(v);\nv = round(v * 100) / 100;{HERE}\nend\n"
REWRITES = {
    "as_published": [],
    "harmless": HARMLESS,
    "vectorised": [
        (
            "for i = 1:n\n        gap = x(i) - old;\n        w(i) = 1 / (1 + gap^2);\n    end",
            "w = 1 ./ (1 + (x - old).^2);",
        )
    ],
    "backward": [("i = 1:n\n", "i = n:-1:1\n")],
    "draws": [
        ("centre = 0;", "centre = 0; h = figure('Name', ...\n 'x'); h.Color = 'w'; fclose all;"),
        ("old = centre;", "old = centre; plot(x), hold on, pause, if (step > 1) keyboard; end"),
    ],
    "parfor": [("for i = 1:n\n", "parfor (i = 1:n, 2)\n")],
}


def with_harmless(text):
    for old, new in HARMLESS:
        text = text.replace(old, new)
    return text


def copies():
    """The files of each folder."""
    for name, (old, new, *_) in EDITS.items():
        yield name, {"settle.m": toy.edited((old, new))}
        if not name.startswith("skips"):  # there, another start of w would matter
            yield f"{name}_among_others", {"settle.m": with_harmless(toy.edited((old, new)))}
    for name, changes in REWRITES.items():
        yield name, {"settle.m": toy.edited(*changes)}
        yield f"{name}_and_real", {"settle.m": toy.edited(EDITS["renamed_too"][:2], *changes)}
    calls_it = toy.edited(("w / sum(w)", "shares(w)"))
    yield "local_function", {"settle.m": calls_it + OWN_FUNCTION}
    in_loop = toy.edited(("1 / (1 + gap^2)", "weigh(gap)"))
    yield (
        "called_in_a_loop",
        {"settle.m": f"{in_loop}function v = weigh(g)\nv = 1 / (2 + g^2);{HERE}\nend"},
    )
    yield "own_file", {"settle.m": calls_it, "private/shares.m": OWN_FUNCTION}


FOLDERS = dict(copies())


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """One audit of all the folders, each with its own settle.m."""
    project = tmp_path_factory.mktemp("it's a 100% 'odd' näme")
    for folder, files in FOLDERS.items():
        for name, text in files.items():
            (project / folder / name).parent.mkdir(parents=True, exist_ok=True)
            (project / folder / name).write_bytes(text.replace("\n", "\r\n").encode() + b"% \xe9")
    before = sorted(project.rglob("*"))
    with pytest.MonkeyPatch.context() as patch:
        toy.install(patch)
        report = audit(project, program="octave-cli")
    assert sorted(project.rglob("*")) == before and report.status == 1
    return {function.audited.partition("/")[0]: function for function in report.functions}


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_edited_line_is_named(reports, folder):
    marked = [
        ("different", f"{folder}/{name}", text[: text.index(HERE)].count("\n") + 1)
        for name, text in FOLDERS[folder].items()
        if HERE in text
    ]
    report = reports[folder]
    expected = marked or [("match", f"{folder}/settle.m", None)]
    assert [(report.verdict, report.file, report.line)] == expected, str(report)


@pytest.mark.parametrize("name", EDITS)
def test_the_kind_of_edit_and_the_originals_line_are_named(reports, name):
    report = reports[name]
    assert (report.kind, report.original_line, report.variable) == EDITS[name][2:]


def test_the_iteration_and_both_values_are_given(reports):
    start, stricter = reports["start"], reports["stops_later"]
    assert (start.value, start.original_value, start.iteration) == (0.1, 0, None)
    assert "centre is 0.1 here and 0 in the original" in str(start)
    assert (stricter.value, stricter.original_value) == ("false", "true")
    assert stricter.iteration > 3 and stricter.loops == f"step = {stricter.iteration}"
    assert reports["renamed_too_among_others"].variable == "candidate"
    assert reports["called_in_a_loop"].loops == "step = 1, i = 1"


TOTAL_PORT = '''"""A running total: a port of toy/settle.m."""

from matport.runtime.calls import port


@port
def settle(x, conf):  # m:1
    total = 0.0  # m:2
    for row in range(2):  # m:3
        for _column in range(3):  # m:4
            total = total + 1  # m:5
        seen = row + 1.0  # m:7
    fit = total / 4  # m:9
    count = seen  # m:10
    return fit, count
'''
TOTAL_FORGETS = """function [fit, count] = settle(x, conf)
total = 0;
for row = 1:2
    total = 3;
    seen = row;
end
fit = total / 4;
count = seen;
"""


def test_a_running_total_that_agrees_with_an_earlier_pass_is_still_blamed(tmp_path, monkeypatch):
    monkeypatch.setattr(toy, "PORT", TOTAL_PORT)
    toy.install(monkeypatch)
    (tmp_path / "settle.m").write_text(TOTAL_FORGETS)
    (report,) = audit(tmp_path, program="octave-cli").functions
    found = report.line, report.variable, report.value, report.original_value
    assert found == (4, "total", 3, 6), str(report)
