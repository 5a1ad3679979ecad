"""Repeat default fits of `fit_smm` with the unmodified SMM_EM.m, from their saved files."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import matport as mp
from matport.files.values import Cell
from matport.regression.compare import Field, compare
from matport.runtime.structs import Floats
from matport.workflows.samples import heavy_tailed_clusters, student_t
from support import octave

REPEAT = """
for i = 1:numel(files)
  fit = load(files{i});
  evalc('model_out = SMM_EM(transpose(fit.data), fit.model_start, fit.conf);');
  save('-v7', files{i}, 'model_out');
end
"""
KINDS = (
    *("plain", "outliers", "rounded", "fill values", "a detection limit"),
    *("tiny units", "mixed units", "a constant group", "a tiny far group"),
)


def problems(count: int, seed: int) -> Iterator[tuple[str, Floats, int | range]]:
    """The README's example, and then mixtures of each kind in turn, every other with a range."""
    yield "the README's example", heavy_tailed_clusters()[0], range(1, 6)
    rng = np.random.default_rng(seed)
    for i in range(1, count):
        kind, K, d = KINDS[i % len(KINDS)], int(rng.integers(1, 5)), int(rng.integers(1, 7))
        groups = []
        for _ in range(K):
            root = np.eye(d) + rng.normal(0, 0.3, (d, d))
            n, df = int(rng.integers(40, 200)), rng.choice([2, 5, 30, 1000])
            groups.append(student_t(rng, n, rng.normal(0, 6, d), root @ root.T, df))
        X = _spoilt(np.vstack(groups), kind, rng)
        true_k = K + 1 if kind == "a tiny far group" else K
        k = range(1, K + 3) if i % 2 else true_k
        yield f"problem {i} ({kind}, d = {d}, k = {k})", X, k


def _spoilt(X: Floats, kind: str, rng: np.random.Generator) -> Floats:
    N, d = X.shape
    if kind == "outliers":
        X[::20] = rng.uniform(-60, 60, X[::20].shape)
    elif kind == "rounded":
        X = X.round()
    elif kind == "fill values":
        X[::15, 0] = -9999
    elif kind == "a detection limit":
        X = np.maximum(X, np.quantile(X, 0.1, axis=0))
    elif kind == "tiny units":
        X = X * 10 ** rng.uniform(-12, -2)
    elif kind == "mixed units":
        X = (X + 1000) * 10 ** rng.uniform(-3, 12, d)
    elif kind == "a constant group":
        X[: N // 5, -1] = 3
    elif kind == "a tiny far group":
        X[:3] += 100
    return X


def repeat_student(originals: Path, count: int = 60, seed: int = 0) -> dict[str, list[Field]]:
    """The fields in which Octave's `model_out` differs from each fit's, by the problem's name.

    Every list should be empty.
    """
    with tempfile.TemporaryDirectory() as folder:
        fits = {}
        for i, (name, data, k) in enumerate(problems(count, seed)):
            fit, path = mp.fit_smm(data, k, seed=1 + i), Path(folder, f"{i}.mat")
            mp.save_mat(path, fit.variables(), data=data)
            fits[name] = fit.model_out, path
        octave.run(REPEAT, originals, files=Cell(str(path) for _, path in fits.values()))
        return {
            name: [field for field in compare(ours, mp.load_mat(path).model_out) if field.differs]
            for name, (ours, path) in fits.items()
        }
