"""Repeat default fits of `fit_mbhc` with the unmodified originals, from their saved files."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import matport as mp
from matport.files.values import Cell
from matport.regression.compare import Field, compare
from matport.runtime.repair import KAPPA_OVERFLOW
from matport.runtime.structs import Floats, VMFStep
from matport.workflows.samples import direction_clusters, von_mises_fisher
from support import octave

REPEAT = """
for i = 1:numel(files)
  fit = load(files{i});
  V = reshape(fit.data, [], 3);
  V = V(fit.used == 1, :);
  if fit.settings.white, V = V / (fit.settings.white / 2) - 1; end
  V = V ./ vecnorm(V, 2, 2);
  params = bd_vmfmm(V, max(fit.start), fit.start);
  [Clusters_Params, allIC_BD, allClust_BD] = get_HC_IC_BD(V, params);
  finalClust = allClust_BD(:, fit.numComp);
  save('-v7', files{i}, 'params', 'Clusters_Params', 'allIC_BD', 'allClust_BD', 'finalClust');
end
"""
KINDS = ("plain", "strays", "repeats", "two decimals", "normal map", "holes")


def problems(count: int, seed: int) -> Iterator[tuple[str, Floats]]:
    """The README's example, and then mixtures of 1 to 8 clusters, of each kind in turn."""
    yield "the README's example", direction_clusters()[0]
    rng = np.random.default_rng(seed)
    for i in range(1, count):
        kind, K = KINDS[i % len(KINDS)], rng.integers(1, 9)
        sizes, kappas = 2 * rng.integers(25, 200, K), rng.uniform(10, 300, K)
        means = rng.normal(size=(K, 3))
        V = np.vstack([von_mises_fisher(rng, *c) for c in zip(sizes, means, kappas, strict=True)])
        if kind == "strays":
            V = np.r_[V, von_mises_fisher(rng, 3, [0, 0, 1], 0.01)]
        elif kind == "repeats":
            V = np.r_[V, V[::3]]
        elif kind == "two decimals":
            V = V.round(2)
        elif kind == "normal map":
            V = np.round((V + 1) * 127.5).reshape(2, -1, 3)
        elif kind == "holes":
            V[::7] = np.nan
        yield f"problem {i} ({kind}, K = {K})", V


def repeat_directions(originals: Path, count: int = 60, seed: int = 0) -> dict[str, list[Field]]:
    """The fields in which Octave's run differs from each fit, by the problem's name.

    Every list should be empty. Where the originals break down there is nothing to compare: a fit
    with a concentration above 707.94 is left out, and so is an entropy `tE` that Octave makes NaN.
    """
    with tempfile.TemporaryDirectory() as folder:
        fits = {}
        for i, (name, data) in enumerate(problems(count, seed)):
            steps: list[VMFStep] = []
            fit = mp.fit_mbhc(data, seed=1 + i, callback=steps.append)
            if max(step.source.kappa.max() for step in steps) < KAPPA_OVERFLOW:
                path = Path(folder, f"{i}.mat")
                mp.save_mat(path, fit.variables(), data=data)
                fits[name] = fit, path
        octave.run(REPEAT, originals, files=Cell(str(path) for _, path in fits.values()))
        return {name: _differences(fit, path) for name, (fit, path) in fits.items()}


def _differences(fit: mp.MBHCFit, path: Path) -> list[Field]:
    theirs = mp.load_mat(path)
    entropy = np.ravel(theirs.allIC_BD.tE)
    theirs.allIC_BD["tE"] = np.where(np.isnan(entropy), fit.allIC_BD.tE, entropy)
    ours = {name: getattr(fit, name) for name in theirs}
    return [field for field in compare(ours, theirs) if field.differs]
