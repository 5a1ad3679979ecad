"""A Gaussian mixture of the same data, for `plot_gaussian` to show beside a Student-t fit."""

import numpy as np

from matport import gmm_em, matlab
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats, GaussianModelOut, Model
from matport.workflows.student import search
from matport.workflows.student.collapse import collapsed
from matport.workflows.student.units import Units

CONF = {"iter_em": 300, "tol": 1e-6}
"""Enough for a picture."""


def gaussian_mixture(X: Floats, k: int, seed: int) -> Model:
    """The likelier of two runs of `gmm_em` on the d x N data.

    One starts from the search's k groups. The other starts from k - 1 groups and one broad
    component, because a Gaussian mixture often does best to spend a component on the outliers.
    """
    rng, units = np.random.default_rng(seed), Units.of(X)
    with matlab.session():
        Z = units.standard(X)
        starts = [search.finalists(Z, k, 1, rng)[0]]
        if k > 1:
            fewer = search.finalists(Z, k - 1, 1, rng)[0]
            starts.append(search.with_component(fewer, 1 / k, Z.mean(axis=1), matlab.cov(Z.T)))
        runs = [run for start in starts if (run := _run(Z, start))]
        if not runs:
            raise MatportError("every Gaussian mixture that was tried collapses; use a smaller k")
        best = max(runs, key=lambda run: run.llh[-1])
        model = Model(best.weights, best.means, best.covs)
        return units.restored(search.reordered(model, search.order_of_appearance(model, Z)))


def _run(Z: Floats, start: Model) -> GaussianModelOut | None:
    try:
        out = gmm_em(Z, start, CONF)
    except MatportError:
        return None
    return None if collapsed(out, Z.shape[1]) else out
