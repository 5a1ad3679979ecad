"""A replay of Initialization gives the port the original's draws only if it asks for the same."""

import numpy as np
import pytest
from helpers import CASES, needs_octave
from support import octave
from support.originals import GOLDEN

from matport import MatportError, check_case, load_mat, save_mat
from matport.regression.cases import load_case


def stored(name):
    return load_mat(GOLDEN / f"Initialization-{name}.mat")


def report(variables, folder):
    save_mat(folder / "case.mat", variables)
    return check_case(folder / "case.mat")


def test_every_golden_start_has_its_draws():
    cases = [load_case(path) for path in CASES if path.name.startswith("Initialization")]
    assert {draw.fn for case in cases for draw in case.draws} == {"kmeans", "randperm"}
    assert all(len(case.draws) == 1 for case in cases if not case.error)


@pytest.mark.parametrize("name", ["KMeans_SMM", "Random_GMM", "KMeans_one_dimension"])
def test_a_case_without_draws_is_checked_from_its_means(name, tmp_path):
    case = stored(name)
    del case["draws"]
    assert report(case, tmp_path).ok


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("Random_SMM", lambda draws: draws[0].inputs.pop(), r"original called randperm(120)"),
        ("KMeans_SMM", lambda draws: draws[0].inputs.extend(["Replicates", 5]), "'Replicates', 5"),
        ("KMeans_SMM", lambda draws: draws[0].inputs[0].sort(axis=0), "on other data"),
        ("KMeans_SMM", lambda draws: draws[0].outputs.pop(), "fewer outputs"),
        ("Random_SMM", lambda draws: draws.append(draws[0]), "also called randperm(120, 3)"),
    ],
)
def test_an_original_that_asked_for_other_draws_is_different(name, change, cause, tmp_path):
    case = stored(name)
    change(case.draws)
    found = report(case, tmp_path)
    assert found.verdict == "different" and cause in found.cause


def test_means_that_are_not_the_drawn_points_are_different(tmp_path):
    case = stored("Random_SMM")
    case.outputs[0].means = case.inputs[0][:, :3]
    assert [field.path for field in report(case, tmp_path).differences] == ["model.means"]


def test_impossible_draws_are_refused(tmp_path):
    case = stored("Random_SMM")
    case.draws[0].outputs[0] = np.array([1, 2, 121])
    with pytest.raises(MatportError, match="randperm cannot be above 120"):
        report(case, tmp_path)
    with pytest.raises(MatportError, match="draws must be a cell"):
        report(case | {"draws": 3}, tmp_path)


@needs_octave
@pytest.mark.parametrize("ending", ["", "error('no luck');"])
def test_a_capture_records_the_draws_and_leaves_nothing_behind(ending, tmp_path):
    script = f"""
    function picks = start(X, K, conf), picks = randperm(numel(X), K); {ending} end
    conf.Initialization = 'Random'; before = path;
    rand('twister', 1); plain = randperm(9, 4); rand('twister', 1);
    try, matport_capture(file, @start, 1:9, 4, conf); end
    disp([isequal(before, path), isempty(who('global')), exist('randperm') == 5, plain])
    """
    printed = list(map(int, octave.run(script, file=str(tmp_path / "a.mat")).split()))
    (draw,) = load_mat(tmp_path / "a.mat").draws
    assert printed[:3] == [1, 1, 1]
    assert (draw.fn, draw.inputs, draw.outputs[0].ravel().tolist()) == (
        "randperm",
        [9, 4],
        printed[3:],
    )
