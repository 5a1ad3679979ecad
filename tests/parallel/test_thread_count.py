"""The rule for the number of threads, on each kind of BLAS."""

import os
from types import SimpleNamespace

import pytest
import threadpoolctl

from matport.parallel import blas, count, threads


class StandIn:
    """A BLAS as threadpoolctl shows it. With a `backend`, it forwards as FlexiBLAS does."""

    threading_layer = "pthreads"

    def __init__(self, kind, limit=None, backend=None):
        self.internal_api, self.limit, self.owner = kind, limit, backend or self

    @property
    def num_threads(self):
        return self.owner.limit

    def set_num_threads(self, limit):
        self.owner.limit = limit


class StandInMKL(StandIn):
    """A thread's own limit of 0 stands for the global one."""

    own = 0

    @property
    def num_threads(self):
        return self.own or self.limit

    def set_num_threads(self, limit):
        before, self.own = self.own, limit
        return before


@pytest.fixture
def load(monkeypatch):
    """Put these libraries in place of the real ones, with no limit in the environment."""

    def load(*libraries):
        found = SimpleNamespace(lib_controllers=libraries)
        monkeypatch.setattr(threadpoolctl, "ThreadpoolController", lambda: found)
        blas.libraries.cache_clear()

    for name in count.LIMIT_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    yield load
    blas.libraries.cache_clear()


@pytest.mark.parametrize(
    ("kind", "limit", "variables", "cpus", "expected"),
    [
        ("openblas", 3, {}, 6, 3),
        ("openblas", 1, {}, 6, 1),
        ("openblas", 3, {"OMP_NUM_THREADS": "1"}, 6, 3),
        ("openblas", 16, {}, 2, 2),
        ("openblas", 16, {}, 16, 8),
        ("mkl", 1, {}, 6, 1),
        ("blis", 1, {}, 6, 6),
        ("blis", 3, {}, 6, 3),
        ("blis", 1, {"BLIS_NUM_THREADS": "1", "OMP_NUM_THREADS": "4"}, 6, 1),
        (None, None, {}, 6, 6),
        (None, None, {"OMP_NUM_THREADS": "4,2"}, 6, 4),
        (None, None, {"OMP_NUM_THREADS": "4"}, 2, 2),
        (None, None, {"VECLIB_MAXIMUM_THREADS": "2"}, 6, 2),
        (None, None, {"BLIS_NUM_THREADS": "0", "OMP_NUM_THREADS": "many"}, 6, 6),
    ],
)
def test_the_least_limit_decides(load, monkeypatch, kind, limit, variables, cpus, expected):
    load(*[StandIn(kind, limit)] if kind else [])
    monkeypatch.setattr(count, "usable_cpus", lambda: cpus)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert threads.allowed() == expected


def test_flexiblas_gets_the_threads_of_its_backend(load, monkeypatch):
    backend = StandIn("openblas", 3)
    load(StandIn("flexiblas", backend=backend), backend)
    monkeypatch.setattr(count, "usable_cpus", lambda: 6)
    with threads.session():
        assert (threads.allowed(), backend.num_threads) == (3, 1)
    assert backend.num_threads == 3


@pytest.mark.parametrize("own", [0, 3])
def test_a_threads_own_mkl_setting_comes_back_as_it_was(load, own):
    load(mkl := StandInMKL("mkl", 4))
    mkl.own = own
    with threads.session():
        assert mkl.num_threads == 1
    assert mkl.own == own


def test_the_real_mkl_still_follows_its_global_limit_after_a_call():
    mkl = pytest.importorskip("mkl", reason="numpy does not use MKL")
    before, own = mkl.get_max_threads(), mkl.set_num_threads_local(0)
    threads.allowed()
    mkl.set_num_threads(1)
    after = mkl.get_max_threads()
    mkl.set_num_threads(before)
    mkl.set_num_threads_local(own)
    assert after == 1


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system has no affinity")
def test_the_affinity_is_honoured(load):
    load()
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(before)})
    try:
        assert threads.allowed() == 1
    finally:
        os.sched_setaffinity(0, before)
