"""matport_capture.m, run in Octave. This does not need the originals."""

import numpy as np
import pytest
from helpers import needs_octave
from support import octave

import matport as mp
from matport import matlab
from matport.regression.cases import load_case

pytestmark = needs_octave


@pytest.mark.parametrize("seed", [0, 1, 2**32 - 1])
def test_a_seeded_capture_draws_matlabs_stream_and_restores_the_callers(tmp_path, seed):
    script = """
    function [a, b] = draw(n), a = rand(1, n); b = 'second'; end
    before = rand('twister'); a = matport_capture(file, @draw, 700, 'seed', seed);
    disp([isequal(before, rand('twister')), numel(a)])
    """
    assert octave.run(script, file=str(tmp_path / "a.mat"), seed=seed).split() == ["1", "700"]
    saved = mp.load_mat(tmp_path / "a.mat")
    assert (saved.fn, saved.inputs, saved.seed, saved.outputs[1]) == ("draw", [700], seed, "second")
    assert np.allclose(saved.outputs[0], matlab.rng(seed).random_sample(700), rtol=0, atol=3e-16)


def test_a_capture_records_an_error_and_raises_it_again(tmp_path):
    script = """
    function x = getThetaFromEta(D), error('lab:luck', 'no luck'); end
    try, matport_capture(file, @getThetaFromEta, 2); catch failure, disp(failure.message); end
    """
    assert octave.run(script, file=str(tmp_path / "a.mat")) == "no luck\n"
    case = load_case(tmp_path / "a.mat")
    assert (case.error, case.error_id) == ("no luck", "lab:luck")


def test_a_capture_takes_matlabs_strings(tmp_path):
    """Octave has none, so a class of that name stands in."""
    (tmp_path / "@string").mkdir()
    for name, result in ("string", "class(struct('text', x), 'string')"), ("char", "x.text"):
        (tmp_path / f"@string/{name}.m").write_text(f"function y = {name}(x), y = {result}; end")
    script = """
    addpath(folder); function x = f(conf), x = class(conf.FLAG); end
    conf.FLAG = string('SMM');
    disp(matport_capture(string([folder '/a.mat']), @f, conf, string('seed'), 7))
    """
    assert octave.run(script, folder=str(tmp_path)) == "string\n"
    saved = mp.load_mat(tmp_path / "a.mat")
    assert (saved.inputs, saved.seed) == ([{"FLAG": "SMM"}], 7)


@pytest.mark.parametrize(("size", "version"), [(1e9, "-v7"), (2**31, "-v7.3")])
def test_matlab_is_asked_for_version_7_3_when_a_case_needs_it(size, version):
    """Stand-ins hide Octave, report the case's size, and show what save is told."""
    script = f"""
    function found = exist(varargin), found = 0; end
    function held = whos(name), held.bytes = {size}; end
    function save(varargin), disp(varargin{{end}}); end
    function x = f(), x = 1; end
    matport_capture('a.mat', @f);
    """
    assert octave.run(script) == f"{version}\n"


def test_a_capture_that_cannot_be_saved_still_returns_the_result(tmp_path):
    script = "function x = f(a), x = 7; end\ndisp(matport_capture(file, @f, struct('g', @sin)))"
    assert octave.run(script, file=str(tmp_path / "a.mat")) == "7\n"
