"""The audit finds files, runs a program, and says clearly what stood in its way."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
import toy_original as toy
from helpers import LOGSUMEXP, needs_octave
from support.originals import ROOT

import matport as mp
from matport.regression.audit import AuditReport, FunctionReport, audit, prepare_audit
from matport.regression.audit.calls import LAST, LEFT_OUT, calls_by_function
from matport.regression.audit.sources import find_copies
from matport.regression.cases import PORTS
from matport.regression.suite import calls

posix = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")


def write(files, folder="project"):
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return Path(folder).resolve()


def stand_in(name, script):
    path = write({name: f"#!/bin/sh\n{script}\n"}, "bin") / name
    path.chmod(0o755)
    return path


def is_running(pid):
    listed = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return listed.stdout.strip()[:1] not in ("", "Z")


@pytest.fixture
def run(cli, monkeypatch, tmp_path):
    """The command, with the toy original. It must leave no temporary file."""
    toy.install(monkeypatch)
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    yield cli
    assert not list((tmp_path / "temp").iterdir())


def test_every_original_has_calls_with_names_of_their_own():
    by_function = calls_by_function()
    assert set(by_function) == set(PORTS)
    assert {f"{call.fn}-{call.name}" for call in calls()} >= LEFT_OUT | LAST


def test_only_the_files_that_are_used_are_taken_and_the_nearest_of_two(cli):
    caller = (
        "function m = SMM_EM(X)\nglob = 1; % resize\nload prior\nm = mine(X) + logsumexp(glob);"
    )
    folder = write(
        {
            "a/SMM_EM.m": caller,
            "a/kit/mine.m": "function y = mine(x)\ny = tools.twice(feval('deep', x, 'resize2'));",
            "a/kit/logsumexp.m": "",
            "b/logsumexp.m": "",
            ".git/wplr.m": "",
            **dict.fromkeys(["glob.m", "resize.m", "deep.m", "prior.mat", "+tools/twice.m"], ""),
        }
    )
    *helpers, main = find_copies(folder, None)[1]
    assert [copy.fn for copy in helpers] == ["logsumexp", "logsumexp"]
    assert sorted(main.needs) == sorted(
        ["SMM_EM.m", "mine.m", "logsumexp.m", "deep.m", "prior.mat", "+tools/twice.m"]
    )
    assert main.needs["logsumexp.m"] == folder / "a/kit/logsumexp.m"
    assert [copy.fn for copy in find_copies(folder / "a/SMM_EM.m", None)[1]] == [
        "logsumexp",
        "SMM_EM",
    ]


@pytest.mark.parametrize("renamed", ["SMM_EM", {"my_em": "SMM_EM"}, {"kit/my_em.m": "SMM_EM"}])
def test_a_renamed_copy_is_found(cli, renamed):
    folder = write({"kit/my_em.m": "function m = my_em(a, b, c)", "demo.m": "my_em(1, 2, 3)"})
    assert [(c.fn, c.path.name) for c in find_copies(folder, renamed)[1]] == [("SMM_EM", "my_em.m")]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["nowhere"], "nowhere does not exist"),
        (["project"], "no .m file with the name of an original"),
        (["project", "--as", "SMM_EM"], "as in --as my_copy.m=SMM_EM"),
        (["project", "--as", "a.m=smm"], "--as: smm is not an original"),
        (["project", "--as", "c.m=wplr"], "there is no file c.m"),
        (["project", "--as", "wplr=a", "--program", "no-such"], "--program: there is no program"),
        (["project", "--as", "a=wplr", "--timeout", "0"], "--timeout must be a positive"),
        (["project", "--as", "a=wplr", "--prepare", "project/out"], "never writes there"),
        (["project", "--as", "a=wplr", "--prepare", "."], "not an empty folder"),
    ],
)
def test_a_mistaken_command_is_refused(cli, args, message):
    write({"a.m": "function a(x, y, z)", "b.m": "function b(x, y, z)"})
    status, out, err = cli("audit", *args)
    assert (status, out) == (2, "") and message in err


def test_without_a_program_the_message_names_the_ways_out(run, monkeypatch):
    monkeypatch.setenv("PATH", "")
    status, _, err = run("audit", write({"settle.m": toy.ORIGINAL}))
    assert status == 2 and "neither MATLAB nor Octave" in err and "--prepare" in err


@posix
def test_matlab_is_preferred_and_what_it_says_is_passed_on(run, monkeypatch):
    matlab = stand_in("matlab", 'echo "License Manager Error for $1" >&2; exit 1')
    monkeypatch.setenv("PATH", f"{matlab.parent}{os.pathsep}{os.environ['PATH']}")
    status, _, err = run("audit", write({"settle.m": toy.ORIGINAL}))
    assert status == 2 and "License Manager Error for -batch" in err


HANGS = """[ -e results/1-converges.started ] && echo 'Done. ' && exit
sleep 600 & echo $! > {pid}
touch results/1-converges.started; wait"""


@posix
def test_a_call_that_does_not_end_is_stopped_with_all_that_it_started(run, tmp_path):
    matlab = stand_in("matlab", HANGS.format(pid=tmp_path / "pid"))
    folder = write({"settle.m": toy.ORIGINAL})
    status, out, _ = run("audit", folder, "--program", matlab, "--timeout", 0.2)
    assert status == 2 and "did not end within the time limit, which --timeout sets" in out
    assert not is_running(int(Path("pid").read_text()))


@posix
def test_a_terminated_audit_cleans_up(cli, tmp_path):
    matlab = stand_in("matlab", HANGS.format(pid=tmp_path / "pid"))
    command = [sys.executable, "-m", "matport", "audit", write({"wplr.m": ""}), "--program", matlab]
    Path("temp").mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path / "temp"), "PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, env=environment) as process:
        while process.poll() is None and not list(Path("temp").rglob("*.started")):
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 130 and not list(Path("temp").iterdir())
    assert not is_running(int(Path("pid").read_text()))


def test_names_and_code_stay_text():
    function = FunctionReport("wplr", "a\x1b[2J\n.m", "different", "a\x1b[2J\n.m", line=3)
    function.text, function.variable, function.value = "x = '\x07'", "x", float("nan")
    report = AuditReport([function])
    assert repr(report).replace("\n", "").isprintable() and "a\\x1b[2J\\n.m:3" in repr(report)
    assert (
        json.loads(json.dumps(report.as_json(), allow_nan=False))["functions"][0]["value"] == "NaN"
    )
    assert (report.status, bool(report)) == (1, False)


def test_a_prepared_folder_must_be_run_and_read_by_its_own_version(run, monkeypatch):
    assert run("audit", write({"settle.m": toy.ORIGINAL}), "--prepare", "out")[0] == 0
    assert "has not been run yet" in run("audit", "out")[2]
    Path("out/results/1-converges.started").touch()
    assert "did not end" in run("audit", "out")[1]
    monkeypatch.setattr(mp, "__version__", "99")
    assert "Read it with that version" in run("audit", "out")[2]


@needs_octave
def test_a_prepared_folder_runs_anywhere_and_needs_no_program_to_read(run, monkeypatch):
    prepare_audit(write({"settle.m": toy.edited(("centre = 0;", "centre = 1;"))}), "out")
    moved = Path("out").rename("another machine's folder")
    subprocess.run(["octave-cli", "--eval", "matport_run"], cwd=moved, check=True)
    monkeypatch.setenv("PATH", "")
    status, out, _ = run("audit", moved, "--json")
    (function,) = json.loads(out)["functions"]
    keys = "fn", "file", "verdict", "line", "original_line", "variable"
    assert [function[key] for key in keys] == ["settle", "settle.m", "different", 2, 2, "centre"]
    assert status == json.loads(out)["status"] == 1


@needs_octave
@posix
def test_matlab_is_run_in_batch_mode_and_progress_is_shown(run):
    """Octave stands in, behind MATLAB's option, and starts in another folder."""
    matlab = stand_in("matlab", '[ "$1" = -batch ] && cd / && octave-cli --eval "$2"')
    folder = write({"mine.m": toy.edited(("= settle(", "= mine("))})
    status, out, err = run("audit", folder, "--program", matlab, "--as", "mine.m=settle")
    assert (status, out.splitlines()[0]) == (0, "match      mine.m as settle  (3 calls)")
    assert "running settle" in err


@needs_octave
def test_a_work_folder_that_cannot_go_on_the_path_is_named(run, monkeypatch):
    Path(f"a{os.pathsep}b").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", os.path.abspath(f"a{os.pathsep}b"))
    status, _, err = run("audit", write({"settle.m": toy.ORIGINAL}), "--program", "octave-cli")
    assert status == 2 and f'No folder with "{os.pathsep}" in its name' in err


BROKEN = {
    "syntax": ("n = numel(x);", "n = numel(x));", 4, "parse error"),
    "helper": ("numel(x)", "count_of(x)", 4, "it uses count_of, which is no variable"),
    "setting": ("old = centre;", "old = centre; if conf.verbose, end", 7, "it cannot run"),
    "asks": ("numel(x)", "input('how many? ')", 4, "it cannot run"),
    "quits": ("n = numel(x);", "exit(3);", 4, "quit during the call, with exit status 3"),
    "endless": (
        "old = centre;",
        "while true\nfor j = 1:2, svd(rand(99)); end\nend",
        7,
        "did not end",
    ),
}


@needs_octave
def test_code_that_cannot_run_is_unusable_and_the_rest_is_still_audited(run):
    files = {f"{name}/settle.m": toy.edited(fault[:2]) for name, fault in BROKEN.items()}
    report = audit(write(files | {"z/settle.m": toy.ORIGINAL}), program="octave-cli", timeout=3)
    *broken, sound = report.functions
    assert (report.status, sound.verdict) == (2, "match")
    for function in broken:
        line, message = BROKEN[function.file.partition("/")[0]][2:]
        assert (function.verdict, function.line) == ("unusable", line), str(function)
        assert message in function.cause and "matport-audit" not in function.cause


GAUSSIAN = """function [y, var] = loggausspdf(X, means, covs)
[triangle, failed] = chol(covs);
assert(~failed, 'my own words');
var = sum((triangle' \\ (X - means)).^2, 1)';
y = -var / 2 - sum(log(sqrt(2 * pi) * diag(triangle)));
"""


@needs_octave
def test_code_written_another_way_matches_on_the_real_suite(cli):
    folder = write({"kit/logsumexp.m": LOGSUMEXP, "loggausspdf.m": GAUSSIAN})
    report = audit(folder, program="octave-cli")
    assert report and [function.fn for function in report.functions] == ["logsumexp", "loggausspdf"]


@needs_octave
def test_a_difference_in_a_helper_is_reported_in_its_file(run, monkeypatch):
    suite = {"settle": toy.CALLS, "logsumexp": calls_by_function()["logsumexp"]}
    monkeypatch.setattr("matport.regression.audit.run.calls_by_function", lambda: suite)
    caller = toy.edited(("w / sum(w)", "w / exp(logsumexp(log(w), 2))"))
    helper = LOGSUMEXP.replace("s = top + rest", "s = top + 0.99 * rest")
    report = audit(write({"settle.m": caller, "kit/logsumexp.m": helper}), program="octave-cli")
    found = [(f.fn, f.verdict, f.file, f.line, f.variable) for f in report.functions]
    assert found == [(fn, "different", "kit/logsumexp.m", 6, "s") for fn in ("logsumexp", "settle")]
