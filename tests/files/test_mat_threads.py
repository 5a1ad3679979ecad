"""`load_mat` is safe from any number of threads, and changes no setting of the process."""

import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.io

from matport import MatportError, load_mat


@pytest.fixture
def path(tmp_path):
    mixed = {"z": np.full((40, 40), 1 + 2j), "small": np.int8([[1, 2]]), "flag": [[True, False]]}
    scipy.io.savemat(tmp_path / "a.mat", {"s": mixed}, do_compression=True)
    return tmp_path / "a.mat"


@pytest.mark.filterwarnings("error")
def test_a_pool_never_reads_a_complex_array_as_real_and_leaves_the_filters_alone(path):
    load_mat(path)  # importing a library may add filters of its own
    before, interval = list(warnings.filters), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            structs = list(pool.map(lambda _: load_mat(path).s, range(300)))
    finally:
        sys.setswitchinterval(interval)
    assert warnings.filters == before
    for struct in structs:
        assert (struct.small.dtype, struct.flag.dtype) == (np.int8, bool)
        with pytest.raises(MatportError, match="complex"):
            np.asarray(struct.z)


@pytest.mark.filterwarnings("error")
def test_another_threads_warnings_are_heard_during_a_load(path, monkeypatch):
    inside, go_on, loadmat = threading.Event(), threading.Event(), scipy.io.loadmat

    def slow(*args, **options):
        inside.set()
        go_on.wait(60)
        return loadmat(*args, **options)

    monkeypatch.setattr(scipy.io, "loadmat", slow)
    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(load_mat, path)
        try:
            assert inside.wait(60)
            with pytest.raises(np.exceptions.ComplexWarning):
                np.array([1j]).astype(float)
        finally:
            go_on.set()
        assert loading.result().s.small.tolist() == [[1, 2]]


def test_reading_version_7_3_leaves_the_options_of_pandas_alone(tmp_path):
    matio = pytest.importorskip("matio", reason="the hdf5 extra is not installed")
    matio.save_to_mat(tmp_path / "a.mat", {"X": np.eye(2)}, version="v7.3")
    code = """if True:
        import sys, pandas, matport
        pandas.options.future.infer_string = False
        print(matport.load_mat(sys.argv[1]).X.sum(), pandas.options.future.infer_string)
    """
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "a.mat"], text=True)
    assert printed == "2.0 False\n"
