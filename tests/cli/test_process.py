"""The command as a process: signals, and streams that are closed, full or narrow."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from support.originals import ROOT

import matport as mp

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and descriptors")
FIT = ["-m", "matport", "smm", "é点.csv", "-k", "1", "-o", "é点.mat"]


@pytest.fixture
def python(tmp_path):
    np.savetxt(tmp_path / "é点.csv", np.random.default_rng(0).normal(size=(30, 2)))

    def run(*args, encoding="utf-8", **streams):
        env = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": encoding}
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        return subprocess.run([sys.executable, *args], cwd=tmp_path, env=env, **streams)

    return run


@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT"])
def test_a_signal_during_a_write_leaves_only_the_old_file(python, tmp_path, name):
    mp.save_mat(tmp_path / "a.mat", old=1)
    before = set(tmp_path.iterdir())
    script = f"""import signal, scipy.io, matport
signal.signal(signal.SIGINT, signal.default_int_handler)
scipy.io.savemat = lambda *args, **options: signal.raise_signal(signal.{name})
matport.save_mat('a.mat', new=2)"""
    assert python("-c", script).returncode == -getattr(signal, name)
    assert set(tmp_path.iterdir()) == before and mp.load_mat(tmp_path / "a.mat") == {"old": 1}


def test_a_write_leaves_the_signal_handlers_as_they_were(tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    mp.save_mat(tmp_path / "a.mat", x=1)
    assert signal.getsignal(signal.SIGTERM) == before


@pytest.mark.parametrize("descriptor", [1, 2])
def test_a_closed_stream_is_no_obstacle(python, tmp_path, descriptor):
    done = python(*FIT, preexec_fn=lambda: os.close(descriptor))
    assert (done.returncode, done.stderr) == (0, b"")
    assert len(mp.load_mat(tmp_path / "é点.mat").labels) == 30


def test_a_pipe_that_nobody_reads_does_not_cost_the_fit(python, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = python(*FIT, stdout=pipe)
    assert (done.returncode, done.stderr) == (141, b"")
    assert len(mp.load_mat(tmp_path / "é点.mat").labels) == 30


def test_output_that_cannot_be_written_is_one_line_of_error(python):
    with open(os.devnull, "rb") as read_only:
        done = python(*FIT, stdout=read_only)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


def test_a_name_that_the_terminal_cannot_show_is_escaped(python):
    done = python(*FIT, encoding="ascii")
    assert (done.returncode, done.stderr) == (0, b"") and rb"wrote \xe9\u70b9.mat" in done.stdout


def test_a_command_imports_only_what_it_needs(python):
    code = """if True:
        import sys
        from matport.cli.main import build_parser
        build_parser("smm")
        print("matport.tracing" in sys.modules)
        build_parser()
        print("scipy.special" in sys.modules)
    """
    assert python("-c", code).stdout.split() == [b"False", b"False"]
