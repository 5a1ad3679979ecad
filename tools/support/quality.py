"""How well and how fast `fit_smm` and its peers find the known groups of labelled data."""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from matport import fit_smm
from matport.runtime.structs import Floats

SEEDS = range(5)
Method = Callable[[Floats, int, int], Any]
"""From the rows, k and a seed to the labels."""


def _scikit_learn(X: Floats, k: int, seed: int) -> Any:
    from sklearn.mixture import GaussianMixture

    return GaussianMixture(k, n_init=10, random_state=seed).fit_predict(X)


def _studenttmixture(X: Floats, k: int, seed: int) -> Any:
    from studenttmixture import EMStudentMixture

    peer = EMStudentMixture(n_components=k, random_state=seed)
    peer.fit(X)
    return peer.predict(X)


METHODS: dict[str, Method] = {
    "`fit_smm`": lambda X, k, seed: fit_smm(X, k, seed=seed).labels,
    "scikit-learn": _scikit_learn,
    "studenttmixture": _studenttmixture,
}


def with_outliers(X: Floats, seed: int) -> Floats:
    """5% more rows, uniform over three times each column's range."""
    low, high = X.min(axis=0), X.max(axis=0)
    shape = round(0.05 * len(X)), X.shape[1]
    outliers = np.random.default_rng(seed).uniform(2 * low - high, 2 * high - low, shape)
    return np.vstack([X, outliers])


def _run(method: Method, X: Floats, truth: Floats, seed: int) -> tuple[float, float]:
    """The adjusted Rand index on the rows with a true group, and the CPU time. A failure gets 0."""
    from sklearn.metrics import adjusted_rand_score

    known, labels = np.flatnonzero(truth), None
    start = time.process_time()
    with suppress(ValueError), warnings.catch_warnings(), redirect_stdout(None):
        warnings.simplefilter("ignore")
        labels = method(X, len(np.unique(truth[known])), seed)
    seconds = time.process_time() - start
    return 0.0 if labels is None else adjusted_rand_score(truth[known], labels[known]), seconds


def measure(path: Path) -> Floats:
    """The means over the seeds: [clean or with outliers, method, index or seconds]."""
    values = np.loadtxt(path, delimiter=",", skiprows=1)
    X, truth = values[:, :-1], values[:, -1]
    for method in METHODS.values():  # the first call pays for imports
        _run(method, X[:50], np.ones(len(X[:50])), 0)
    with threadpool_limits(1):
        runs = [
            [
                [_run(method, rows, truth, seed) for method in METHODS.values()]
                for rows in (X, with_outliers(X, seed))
            ]
            for seed in SEEDS
        ]
    return np.mean(runs, axis=0)


def _row(name: str, measured: Floats) -> str:
    """A row of the table, from what `measure` returns."""
    indices, seconds = measured[..., 0], measured[0, :, 1]
    cells = [f"{clean:z.3f} / {spoilt:z.3f}" for clean, spoilt in indices.T]
    speed = f"{1000 * seconds[0]:,.0f} | {seconds[1] / seconds[0]:.1f}x"
    return f"| {name} | {' | '.join(cells)} | {speed} |"


def table(folder: Path | None) -> Iterator[str]:
    """The lines of a Markdown table for the folder's CSV files, with their means last.

    Each file has a header, and its last column is the true group, where 0 is noise and is not
    scored. A cell gives the adjusted Rand index, clean and with outliers. Times are on clean data.
    """
    paths = sorted(folder.glob("*.csv")) if folder else []
    if not paths:
        yield "The quality table needs a folder of labelled CSV files; see docs/fit-smm.md."
        return
    yield f"| Data | {' | '.join(METHODS)} | `fit_smm`, ms | Speed against scikit-learn |"
    yield "|---|" + "--:|" * (len(METHODS) + 2)
    measured = []
    for path in paths:
        measured.append(measure(path))
        yield _row(path.stem, measured[-1])
    yield _row("**mean**", np.mean(measured, axis=0))
