"""The memory that a job takes, and the refusal of one that cannot fit."""

import tracemalloc

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import matport as mp
from matport.regression.suite.problems import direction_problem, student_problem
from matport.runtime import memory

N = 100_000


def peak(job):
    job()  # imports
    tracemalloc.start()
    job()
    used = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return used


@pytest.mark.parametrize(("d", "K"), [(2, 20), (2, 2), (30, 4)])
def test_smm_em_holds_four_and_a_half_N_by_K_arrays_and_each_threads_copies_of_X(d, K):
    X, model = student_problem(np.random.default_rng(0), d, [N // K] * K)
    X = np.ascontiguousarray(X)
    with threadpool_limits(2):
        used = peak(lambda: mp.smm_em(X, model, {"iter_em": 3, "tol": 0}, callback=repr))
    assert used < 2 * 2 * X.nbytes + 4.5 * 8 * N * K


def jobs():
    rng = np.random.default_rng(0)
    X, model = student_problem(rng, 8, [N // 10] * 10)
    V, params = direction_problem(rng, [N // 10] * 10, [9] * 10)
    start = {"Initialization": "KMeans", "FLAG": "SMM"}
    return {
        "smm_em": lambda: mp.smm_em(X, model, {"iter_em": 3, "tol": 0}),
        "initialization": lambda: mp.initialization(X, 10, start, seed=1),
        "bd_vmfmm": lambda: mp.bd_vmfmm(V[::5], 3, params["label"][::5] % 3 + 1),
        "get_hc_ic_bd": lambda: mp.get_hc_ic_bd(V, params),
    }


@pytest.mark.parametrize("name", ["smm_em", "initialization", "bd_vmfmm", "get_hc_ic_bd"])
def test_a_job_is_refused_near_the_memory_that_it_takes(name, monkeypatch):
    job = jobs()[name]
    with threadpool_limits(1):
        used = peak(job)
        monkeypatch.setattr(memory, "memory_limit", lambda: 1.6 * used)
        job()
        monkeypatch.setattr(memory, "memory_limit", lambda: 0.9 * used)
        with pytest.raises(mp.MatportError, match="GB of memory"):
            job()


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/slurm/job/step", {"slurm/job/memory.max": 5000, "slurm/job/step/memory.max": "max"}),
        ("0::/", {"memory.max": 5000}),
        (
            "5:cpu,cpuacct:/other\n4:memory:/slurm/uid/job",
            {"memory/slurm/uid/memory.limit_in_bytes": 5000, "memory/memory.limit_in_bytes": 2**63},
        ),
        ("4:memory:/docker/unseen", {"memory/memory.limit_in_bytes": 5000}),
    ],
)
def test_the_limit_of_any_enclosing_control_group_counts(tmp_path, groups, files):
    files = {f"sys/fs/cgroup/{name}": value for name, value in files.items()}
    for name, value in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{value}\n")
    assert min(memory.cgroup_limits(tmp_path)) == 5000
    assert memory.cgroup_limits(tmp_path / "elsewhere") == []
