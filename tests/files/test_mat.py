import struct
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from helpers import golden

import matport as mp
from matport import MatportError, load_mat, save_mat
from matport.files.data import read_data

SCIPY_DATA = Path(scipy.io.matlab.__file__).parent / "tests" / "data"
LOADERS = [
    {},
    {"squeeze_me": True},
    {"struct_as_record": False},
    {"struct_as_record": False, "squeeze_me": True},
    {"simplify_cells": True},
]
X = np.random.default_rng(0).normal(size=(30, 2))


@pytest.fixture
def matio():
    return pytest.importorskip("matio", reason="the hdf5 extra is not installed")


def cell(*items):
    return np.fromiter(items, object)[None]


def append_handle(path, name, kind):
    """Add the six integers by which MATLAB refers to an object, as its v7 format has them."""

    def element(code, data):
        return struct.pack("<II", code, len(data)) + data + bytes(-len(data) % 8)

    def flags(mclass):
        return element(6, struct.pack("<II", mclass, 0))

    handle = element(6, struct.pack("<6I", 0xDD000000, 2, 1, 1, 1, 1))
    array = flags(13) + element(5, struct.pack("<ii", 6, 1)) + element(1, b"") + handle
    names = b"".join(element(1, text.encode()) for text in (name, "MCOS", kind))
    with open(path, "ab") as file:
        file.write(element(14, flags(17) + names + element(14, array)))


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
    with pytest.raises(MatportError, match="complex"):
        load_mat(SCIPY_DATA / "testcomplex_7.4_GLNX86.mat")


def test_a_version_7_3_case_matches_and_needs_the_extra(tmp_path, monkeypatch, matio):
    case, path = golden("SMM_EM-d_equals_K"), str(tmp_path / "a.mat")
    record = {"fn": case.fn, "inputs": cell(*case.inputs), "outputs": cell(case.outputs.model_out)}
    matio.save_to_mat(path, record, version="v7.3")
    assert mp.check_case(path).fields and mp.check_case(path)
    monkeypatch.setitem(sys.modules, "matio", None)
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


@pytest.mark.parametrize("extra", [True, False])
def test_an_objects_handle_is_never_data_and_blocks_nothing(tmp_path, monkeypatch, extra):
    if not extra:
        monkeypatch.setitem(sys.modules, "matio", None)
    path = tmp_path / "a.mat"
    for others in {}, {"X": X}:
        save_mat(path, others)
        append_handle(path, "T", "table")
        append_handle(path, "when", "datetime")
        with pytest.raises(MatportError, match="T is a MATLAB table.*table2array"):
            read_data(path, var="T" if others else None)
    assert np.array_equal(read_data(path).values, X) and np.array_equal(load_mat(path).X, X)
    with pytest.raises(MatportError, match="when is a MATLAB datetime"):
        load_mat(path, ["when"])
    with pytest.raises(MatportError, match="T is a MATLAB table"):
        mp.fit_smm(load_mat(path).T, 1)


@pytest.mark.parametrize("version", ["v7", "v7.3"])
def test_tables_and_strings_are_read_with_the_extra(tmp_path, monkeypatch, matio, version):
    path, frame = tmp_path / "a.mat", pd.DataFrame({"x": X[:, 0], "y": X[:, 1]})
    frame["kind"] = pd.Categorical(["a", "b"] * 15)
    text = np.array([["SMM"]], np.dtypes.StringDType())
    matio.save_to_mat(path, {"T": frame, "conf": {"FLAG": text, "n": 2.0}}, version=version)
    assert load_mat(path).conf == {"FLAG": "SMM", "n": 2}
    found = read_data(path, columns=["Y", "x"])
    assert found.columns == ["y", "x"] and np.array_equal(found.values, X[:, ::-1])
    assert np.array_equal(read_data(path, fitted=["y"]).values, X[:, 1:])
    with pytest.raises(MatportError, match="T.kind is not numeric.* --columns"):
        read_data(path)
    monkeypatch.setitem(sys.modules, "matio", None)
    with pytest.raises(MatportError, match="(is a MATLAB table|v7.3).* hdf5 extra"):
        read_data(path)


@pytest.fixture
def workspace(tmp_path):
    structs = np.array([[(X + 1,), (X + 2,)]], [("X", object)])
    scipy.io.savemat(
        tmp_path / "a.mat",
        {
            "s": {"X": X, "z": X * 1j, "c": cell(X * 1j, X + 3)},
            "S": scipy.sparse.csc_matrix(X + 4),
            "a": structs,
            "g": cell(X + 5, X + 6, X + 7, {"X": X + 8}).reshape(2, 2),
        },
    )
    return tmp_path / "a.mat"


@pytest.mark.parametrize(
    ("var", "shift"),
    [("s.X", 0), ("s(1).X", 0), ("a(1).X", 1), ("a(1,2).X", 2), ("s.c{2}", 3), ("S", 4)]
    + [("g{3}", 6), ("g{2, 1}", 7), ("g{4}.X", 8)],
)
def test_var_takes_matlabs_expressions(workspace, var, shift):
    assert np.array_equal(read_data(workspace, var=var).values, X + shift)


@pytest.mark.parametrize("var", ["a(3).X", "a(0).X", "a.X", "a{1}.X", "g(1)", "s", "S(1)", "s.X+1"])
def test_an_expression_that_names_no_array_lists_those_that_do(workspace, var):
    with pytest.raises(MatportError, match=r"no array .* s.c\{2\} .* a\(2\).X \(30x2\)"):
        read_data(workspace, var=var)


def test_complex_numbers_are_refused_only_where_they_are_used(workspace):
    assert np.array_equal(load_mat(workspace).s.X, X)
    for var in "s.z", "s.c{1}":
        with pytest.raises(MatportError, match="holds complex numbers"):
            read_data(workspace, var=var)


def test_nan_is_named_by_its_place_in_the_file_unless_left_out_or_a_hole(tmp_path):
    np.save(path := tmp_path / "a.npy", [[1, 2, np.nan], [4, 5, 6]])
    with pytest.raises(MatportError, match=r"\(1,3\) is NaN"):
        read_data(path, transpose=True, columns=["1"])
    assert read_data(path, columns=["1-2"]).values.tolist() == [[1, 2], [4, 5]]
    assert np.isnan(read_data(path, holes=True).values).sum() == 1


def test_an_image_is_not_read_as_a_table(tmp_path):
    with pytest.raises(MatportError, match="a.PNG is an image"):
        read_data(tmp_path / "a.PNG")


def test_a_masked_entrys_hidden_value_is_never_written(tmp_path):
    masked = np.ma.masked_equal([[1, -999]], -999)
    structs = np.array([(masked,), (masked,)], [("m", object)])
    save_mat(tmp_path / "a.mat", m=masked, c=[{"m": masked}], a=structs, one=masked[0, 1])
    back = load_mat(tmp_path / "a.mat")
    for values in back.m, back.c[0].m, back.a[0, 1]["m"]:
        np.testing.assert_equal(values, [[1, np.nan]])
    assert np.isnan(back.one)
    with pytest.raises(MatportError, match="masked"):
        save_mat(tmp_path / "a.mat", text=np.ma.array(["a", "secret"], mask=[0, 1]))


@pytest.mark.parametrize("holder", [dict, lambda **parts: [*parts.values()]])
def test_the_2_gb_limit_is_for_a_whole_variable(tmp_path, holder):
    gigabyte = np.broadcast_to(np.uint8(1), (2**14, 2**13))  # once it is saved as doubles
    with pytest.raises(MatportError, match="cannot save big: .* 2 GB"):
        save_mat(tmp_path / "a.mat", big=holder(a=gigabyte, b=gigabyte))


def test_sparse_and_struct_arrays_survive_a_round_trip(workspace):
    save_mat(workspace, load_mat(workspace, ["S", "a"]))
    assert scipy.sparse.issparse(load_mat(workspace).S)
    assert np.array_equal(read_data(workspace, var="a(2).X").values, X + 2)
