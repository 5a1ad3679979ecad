"""`matport trace`, and the data in the page that it writes."""

import html
import json
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import golden
from support.originals import GOLDEN

import matport as mp
from matport.tracing import examples
from matport.tracing.page import build
from matport.tracing.steps import trace

NEWTON = """function x = my_solver(D) % </script><img src=x onerror=alert(1)> $data
x = 1; diff = 1;
past = 5e5;  % renamed
ii = 2;
while diff > 1e-3
  a = coth(x);
  disp(a)
  b = 1 / x;
  fx = a - b - D; f1x = ...
     1 - a^2 + b^2;
  x = x - fx / f1x;
  past(ii) = x;
  diff = abs(past(ii - 1) - x);
  ii = ii + 1;
end
"""
NEWTON_CASE = GOLDEN / "getThetaFromEta-traced.mat"


def data_in(path):
    text = Path(path).read_text("utf-8")
    return json.loads(re.search(r'id="data">(.*?)</script>', text)[1])


def views_at(data, line):
    stops = [stop for stop in data["stops"] if stop["line"] == line and stop["depth"] == 0]
    return [data["views"][stop["views"][0]] for stop in stops]


@pytest.mark.parametrize(
    ("example", "event", "value", "kind"),
    [
        ("pruning", "iter 3: R loses column 2", {"size": "75×2", "change": "was 75×3"}, "plane"),
        ("chol", "iter 2: chol rejects covariance 2", {"cells": [[["2", "0"]]]}, "plane"),
        ("tree", "level 5: {5} and {6} merge", {"change": "2 of 6 changed"}, "sphere"),
    ],
)
def test_each_example_opens_at_its_event(cli, example, event, value, kind):
    assert cli("trace", "--example", example, "-o", "page.html")[0] == 0
    data = data_in("page.html")
    stop = data["stops"][data["start"]]
    assert (stop["event"], data["picture"]["kind"], data["leftOut"]) == (event, kind, "")
    assert value.items() <= data["views"][stop["views"][0]].items()
    assert not re.search(
        r"https?:|\b(src|href)=|url\(|@import", Path("page.html").read_text("utf-8")
    )


def test_the_rejected_covariance_is_singular_and_the_old_one_stays():
    t = examples.chol()
    assert t.values("p") == [0, 2] * 4
    assert np.array_equal(t.values("newcovs")[1], np.full((2, 2), 16))
    assert np.array_equal(t.result.covs[:, :, 1], 16 * np.eye(2))


def drawn_at(data, line, iteration):
    """The picture's state at the first such stop."""
    state = {}
    for stop in data["stops"]:
        state |= stop.get("draw", {})
        if (stop["depth"], stop["line"], stop["iteration"]) == (0, line, iteration):
            return state


def test_the_picture_of_em_follows_the_steps(tmp_path):
    t = examples.pruning()
    t.save(tmp_path / "page.html")
    data = data_in(tmp_path / "page.html")
    pruned, last = drawn_at(data, 26, 3), drawn_at(data, 68, 9)
    assert pruned["columns"] == [1, 3] and set(pruned["labels"]) == {1, 3}
    assert last["labels"][::25] == last["columns"] == [1, 2, 3]
    assert np.allclose(last["means"], t.result.means.T)
    assert np.allclose(last["covs"][1], t.result.covs[:, :, 1])


def test_the_picture_of_a_hierarchy_keeps_each_clusters_colour(tmp_path):
    examples.tree().save(tmp_path / "page.html")
    data = data_in(tmp_path / "page.html")
    three = drawn_at(data, 175, 3)
    assert three["groups"] == [[1, 2], [3, 4], [5, 6]]
    assert three["labels"] == [1] * 60 + [3] * 60 + [5] * 60
    means = np.reshape(data["picture"]["points"], (3, 60, 3)).mean(axis=1)
    assert np.allclose(three["clusters"], means, atol=1e-4) and (means[:, 2] > 0.5).all()


def test_a_table_shows_the_part_that_was_assigned(tmp_path):
    examples.tree().save(tmp_path / "page.html")
    data = data_in(tmp_path / "page.html")
    last = views_at(data, 56)[-1]
    assert (last["target"], last["rows"][-1]) == ("Div_G(15)", "15")
    assert last["cells"][-1][0][1] == "0" and isinstance(last["cells"][0][0], str)
    assert views_at(data, 169)[1]["page"] == "(:, :, 2)"


def test_an_edited_original_is_lined_up_and_stays_text(cli):
    name = "a&b's $x.m"
    Path(name).write_bytes(NEWTON.replace("\n", "\r\n").encode() + b"% caf\xe9")
    assert cli("trace", NEWTON_CASE, "-o", "page.html", "--original", name)[0] == 0
    original = data_in("page.html")["original"]
    assert (original["name"], original["text"]) == (name, NEWTON + "% caf\ufffd")
    lines = {int(line): theirs for line, theirs in original["lines"].items()}
    assert [lines[line] for line in (1, 19, 22, 26, 27, 30, 32, 34)] == [1, 2, 3, 6, 8, 9, 11, 12]
    assert "<img" not in Path("page.html").read_text("utf-8")


def test_a_helpers_original_is_recognised(cli):
    Path("mine.m").write_text(NEWTON)
    assert cli("trace", "--example", "tree", "-o", "page.html", "--original", "mine.m")[0] == 0
    assert data_in("page.html")["original"]["fn"] == "getThetaFromEta"


def test_a_case_that_fails_gives_a_page_that_ends_with_the_error(cli):
    status, out, _ = cli("trace", GOLDEN / "SMM_EM-dead_component.mat", "-o", "page.html")
    assert status == 0 and "is dead" in out and "is dead" in data_in("page.html")["error"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "is required"),
        ([NEWTON_CASE, "--example", "chol"], "not allowed"),
        (["missing.mat"], "missing.mat"),
        ([NEWTON_CASE, "--as", "newton"], "--as newton names no original"),
        ([GOLDEN / "wplr-two_points.mat"], "at least 3 points"),
        (["--example", "chol", "--original", "missing.m"], "cannot read missing.m"),
        (["--example", "chol", "--original", "mine.m"], "does not look like a copy of SMM_EM.m"),
        (["--example", "chol", "--original", "large.m"], "too large to show"),
        ([NEWTON_CASE, "--original", "mine.m", "-o", "mine.m"], "is an input file"),
    ],
)
def test_bad_input_gets_a_message_and_nothing_is_lost(cli, arguments, message):
    files = {"mine.m": NEWTON, "large.m": NEWTON * 1000, "page.html": "earlier"}
    for name, text in files.items():
        Path(name).write_text(text)
    status, _, err = cli("trace", "-o", "page.html", *arguments)
    assert status == 2 and message in err
    assert {path.name: path.read_text() for path in Path().iterdir()} == files


def test_save_does_not_replace_the_original(tmp_path):
    (tmp_path / "mine.m").write_text(NEWTON)
    with pytest.raises(mp.MatportError, match="the .m file itself"):
        trace(mp.get_theta_from_eta, 0.5).save(tmp_path / "mine.m", tmp_path / "mine.m")


@pytest.mark.parametrize(("room", "left_out"), [(600, "helpers' statements"), (100, "last 20 of")])
def test_a_long_trace_keeps_its_start_and_end(tmp_path, monkeypatch, room, left_out):
    monkeypatch.setattr(build, "MOST_STOPS", room)
    examples.pruning().save(tmp_path / "page.html")
    data = data_in(tmp_path / "page.html")
    assert len(data["stops"]) <= room and left_out in data["leftOut"]
    assert [data["stops"][end]["line"] for end in (0, -1)] == [4, 79]


def test_a_notebook_gets_the_same_page_in_a_frame(tmp_path):
    t = trace(mp.bd_vmfmm, *golden("bd_vmfmm-overflow_nan").inputs, literal=True)
    t.save(tmp_path / "page.html")
    framed = re.fullmatch(r"<iframe [^<>]* srcdoc='([^'<]*)'></iframe>", t._repr_html_())
    assert html.unescape(framed[1]) == (tmp_path / "page.html").read_text("utf-8")
