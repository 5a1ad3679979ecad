"""Threads change no result and leave no trace."""

import _thread
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.linalg  # noqa: F401  (its BLAS must be among the settings)
from helpers import CASES
from threadpoolctl import threadpool_info, threadpool_limits

import matport as mp
from matport import matlab
from matport.matlab import elementwise, linalg, reductions
from matport.parallel import count, threads
from matport.regression.suite.problems import direction_problem, student_problem

ONE_STEP = {"iter_em": 2, "tol": 0}
X, MODEL = student_problem(np.random.default_rng(0), 50, [3000] * 3)
KINDS = {library["internal_api"] for library in threadpool_info()}


@pytest.fixture(autouse=True)
def many_cpus(monkeypatch):
    monkeypatch.setattr(count, "usable_cpus", lambda: 8)


def blas_threads():
    return [lib["num_threads"] for lib in threadpool_info() if lib["user_api"] == "blas"]


def settings():
    return blas_threads(), np.geterr(), np.getbufsize(), threading.active_count()


def step(callback=None):
    return mp.smm_em(X, MODEL, ONE_STEP, callback=callback)


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_goldens_match_when_even_small_arrays_are_shared_out(path, monkeypatch):
    for module in elementwise, linalg, reductions, threads:
        monkeypatch.setattr(module, "GRAIN", 64)
    monkeypatch.setattr(linalg, "BLOCK", 20)
    monkeypatch.setattr(linalg, "PANEL", 8)
    with threadpool_limits(2):
        assert mp.check_case(path)


def test_results_do_not_depend_on_threads_or_memory_layout():
    vectors, params = direction_problem(np.random.default_rng(0), [30_000] * 4, [9, 20, 30, 40])
    results = []
    for limit, order in (1, "C"), (2, "F"), (5, "C"):
        with threadpool_limits(limit):
            mixture = mp.bd_vmfmm(np.array(vectors, order=order), 4, params["label"])
            student = mp.smm_em(np.array(X, order=order), MODEL, ONE_STEP)
            results.append([student, mixture, mp.get_hc_ic_bd(vectors, mixture)])
        mp.assert_matches(results[-1], results[0], rtol=0)


def test_settings_are_restored_after_a_call_and_after_an_exception():
    with threadpool_limits(2):
        before = settings()
        step()
        assert settings() == before
        with pytest.raises(ZeroDivisionError):
            step(lambda _: 1 / 0)
        assert settings() == before


@pytest.mark.parametrize("users_limit", [None, 2])
def test_overlapping_calls_in_a_pool_give_the_same_bits_and_restore_blas(users_limit):
    inside, first_done = threading.Barrier(2, timeout=60), threading.Event()

    def overlapping(first):
        def wait(_):
            inside.wait()
            assert first or first_done.wait(60)
            assert set(blas_threads()) <= {1}

        result = step(wait)
        first_done.set()
        return result

    with threadpool_limits(users_limit), ThreadPoolExecutor(2) as pool:
        before, expected = blas_threads(), step()
        mp.assert_matches(list(pool.map(overlapping, [True, False])), [expected] * 2, rtol=0)
        assert blas_threads() == before
        with threadpool_limits(1):  # the pool's threads are alive, and have no claim on BLAS
            assert set(blas_threads()) <= {1}
        assert blas_threads() == before


def test_a_limit_that_ends_during_another_threads_call_is_not_brought_back():
    inside, go_on = threading.Event(), threading.Event()
    before = blas_threads()
    with ThreadPoolExecutor(1) as pool:
        with threadpool_limits(1):
            running = pool.submit(step, lambda _: (inside.set(), go_on.wait(60)))
            assert inside.wait(60)
        go_on.set()
        running.result()
    assert blas_threads() == before


@pytest.mark.skipif(not {"openblas", "mkl"} & KINDS, reason="this BLAS does not tell its limit")
def test_the_users_limit_is_the_number_of_threads():
    alone, seen = threading.active_count(), []
    with threadpool_limits(1):
        step(lambda _: seen.append(threading.active_count()))
    with threadpool_limits(2):
        allowed = min(blas_threads())
        step(lambda _: seen.append(threading.active_count()))
    assert seen == [alone, alone + allowed - 1]


def test_parfor_runs_each_pass_once_and_raises_the_earliest_failure():
    done = []

    def body(k):
        if k in (3, 4):
            raise ValueError(k)

    with matlab.session():
        matlab.parfor(range(7, 0, -1), 10**9)(done.append)
        with pytest.raises(ValueError, match="3"):
            matlab.parfor(9, 10**9)(body)
    assert sorted(done) == [1, 2, 3, 4, 5, 6, 7]


def test_no_pass_is_skipped_or_repeated_when_threads_race_for_them():
    """Only a Python without the interpreter lock has shown such a race."""
    with threadpool_limits(4), matlab.session():
        for _ in range(300):
            done = []
            matlab.parfor(400, threads.GRAIN)(done.append)
            assert sorted(done) == list(range(400))


def test_in_turn_keeps_the_passes_in_order_on_the_calling_thread():
    seen = []

    def body(k):
        threading.Event().wait(0.001)
        seen.append((k, threading.get_ident()))

    with threadpool_limits(4), threads.in_turn():
        matlab.parfor(8, threads.GRAIN)(body)
    assert seen == [(k, threading.get_ident()) for k in range(8)]


def test_a_thread_that_outlives_the_main_one_still_gets_its_result():
    code = """if True:
        import threading
        from matport.parallel import threads
        def late():
            threading.main_thread().join()
            done = []
            with threads.session(), threads._using(threads.Team(2)):
                threads.share(done.append, 4)
            print(done)
        threads.allowed()
        threading.Thread(target=late).start()
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[0, 1, 2, 3]\n"


def test_ctrl_c_abandons_the_remaining_passes():
    started, before = [], settings()

    def body(k):
        started.append(k)
        if k == 50:
            _thread.interrupt_main()
        threading.Event().wait(0.001)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job has none
    try:
        with pytest.raises(KeyboardInterrupt), matlab.session():
            matlab.parfor(10_000, 10**9)(body)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert len(started) < 5000 and settings() == before


def test_a_port_called_from_a_callback_checks_its_arguments():
    with pytest.raises(mp.MatportError, match="freedom is -1"):
        step(lambda _: mp.logstudentpdf(X, -1, X[:, 0], np.eye(50)))


def test_import_loads_only_numpy():
    code = "import sys, matport; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert "numpy" in loaded.stdout.split()
    assert not {"scipy", "matplotlib", "tqdm", "threadpoolctl", "h5py"} & set(loaded.stdout.split())
