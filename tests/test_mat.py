import sys
from pathlib import Path

import hdf5storage
import numpy as np
import pytest
import scipy.io
from helpers import golden

import matport as mp
from matport import MatportError, load_mat, save_mat

SCIPY_DATA = Path(scipy.io.matlab.__file__).parent / "tests" / "data"
LOADERS = [
    {},
    {"squeeze_me": True},
    {"struct_as_record": False},
    {"struct_as_record": False, "squeeze_me": True},
    {"simplify_cells": True},
]


@pytest.mark.parametrize("options", LOADERS, ids=str)
@pytest.mark.parametrize("name", ["converges", "one_dimension", "one_component"])
def test_smm_em_takes_whatever_loadmat_returns(tmp_path, name, options):
    case = golden(f"SMM_EM-{name}")
    save_mat(
        tmp_path / "a.mat", dict(zip("abc", case.inputs, strict=True)), out=case.outputs.model_out
    )
    loaded = scipy.io.loadmat(tmp_path / "a.mat", **options)
    mp.assert_matches(mp.smm_em(loaded["a"], loaded["b"], loaded["c"]), loaded["out"])


@pytest.mark.parametrize("options", LOADERS, ids=str)
def test_the_hierarchy_takes_whatever_loadmat_returns(tmp_path, options):
    case = golden("get_HC_IC_BD-nine_components")
    save_mat(tmp_path / "a.mat", case.outputs, V=case.inputs[0], params=case.inputs[1])
    loaded = scipy.io.loadmat(tmp_path / "a.mat", **options)
    result = mp.get_hc_ic_bd(loaded["V"], mp.annihilate_comp(loaded["params"]), literal=True)
    mp.assert_matches(result, [loaded[name] for name in case.outputs])


def test_values_survive_a_round_trip(tmp_path):
    values = {
        "n": 3,
        "row": [1, 2],
        "cell": [np.eye(2), "é", {"a": 1.5}],
        "flag": True,
        "empty": "",
    }
    save_mat(
        tmp_path / "a.mat", values, single=np.ones((2, 1), np.float32), nothing=np.empty((0, 3))
    )
    save_mat(tmp_path / "b.mat", load_mat(tmp_path / "a.mat"))
    back = load_mat(tmp_path / "b.mat")
    assert back.n == 3 and type(back.n) is float
    assert (back.row.shape, back.row.dtype) == ((1, 2), np.float64)
    assert back.cell[1:] == ["é", {"a": 1.5}] and back.empty == ""
    assert (back.single.shape, back.single.dtype, back.flag.dtype) == ((2, 1), np.float32, bool)
    assert back.nothing.shape == (0, 3)


@pytest.mark.skipif(not SCIPY_DATA.is_dir(), reason="scipy's test data are not installed")
def test_files_written_by_matlab_itself():
    matrix = load_mat(SCIPY_DATA / "testmatrix_7.4_GLNX86.mat").testmatrix
    assert (matrix.dtype, matrix.shape) == (np.float64, (3, 5))
    assert load_mat(SCIPY_DATA / "testhdf5_7.4_GLNX86.mat").testdouble[0, 4] == pytest.approx(np.pi)
    with pytest.raises(MatportError, match="complex"):
        load_mat(SCIPY_DATA / "testcomplex_7.4_GLNX86.mat")


def test_a_version_7_3_case_matches_and_needs_the_extra(tmp_path, monkeypatch):
    case, path = golden("SMM_EM-d_equals_K"), str(tmp_path / "a.mat")
    inputs, outputs = [case.inputs[0], *map(dict, case.inputs[1:])], [dict(case.outputs.model_out)]
    record = {"fn": case.fn, "inputs": inputs, "outputs": outputs}
    hdf5storage.savemat(path, record, store_python_metadata=False)
    assert mp.check_case(path).fields and mp.check_case(path)
    monkeypatch.setitem(sys.modules, "hdf5storage", None)
    with pytest.raises(MatportError, match="v7.3 .* hdf5 extra"):
        load_mat(path)


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"_x": 1}, "valid MATLAB name"),
        ({"s": {"a b": 1}}, "valid MATLAB name"),
        ({"x": None}, "no form"),
    ],
)
def test_a_refused_save_keeps_the_old_file(tmp_path, variables, cause):
    save_mat(tmp_path / "a.mat", old=1)
    with pytest.raises(MatportError, match=cause):
        save_mat(tmp_path / "a.mat", variables)
    assert load_mat(tmp_path / "a.mat") == {"old": 1}


def test_a_save_that_fails_half_way_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(file, *args, **options):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    save_mat(tmp_path / "a.mat", old=1)
    monkeypatch.setattr(scipy.io, "savemat", full_disk)
    with pytest.raises(MatportError, match="No space left"):
        save_mat(tmp_path / "a.mat", new=2)
    assert load_mat(tmp_path / "a.mat") == {"old": 1} and len(list(tmp_path.iterdir())) == 1
