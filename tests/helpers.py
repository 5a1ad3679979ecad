"""Inputs and oracles that several test files use."""

import shutil

import mpmath
import numpy as np
import pytest
from support.originals import GOLDEN

from matport.regression.cases import load_case
from matport.workflows.samples import labelled, von_mises_fisher

CASES = sorted(GOLDEN.glob("*.mat"))
HAS_OCTAVE = shutil.which("octave-cli") is not None
needs_octave = pytest.mark.skipif(not HAS_OCTAVE, reason="Octave is not installed")

MIXTURE = {"priors": [0.5, 0.3, 0.2], "centers": np.eye(3), "kappas": [30, 40, 50]}
CAMERA = {"fx": 130, "fy": 130, "cx": 79.5, "cy": 59.5}
LOGSUMEXP = """function s = logsumexp(x, dim)
if nargin < 2, dim = max([1, find(size(x) > 1, 1)]); end
top = max(x, [], dim);
rest = log(sum(exp(x - top), dim));
rest(~isfinite(top)) = 0;
s = top + rest;
end
"""


def room():
    """A 120 x 160 depth image of a floor and two walls, in noisy millimetres, and its normals."""
    normals = np.array([[0, 0.96, 0.28], [0.6, -0.224, 0.768], [-0.8, -0.168, 0.576]])
    rows, columns = np.indices((120, 160))
    x, y = (columns - CAMERA["cx"]) / CAMERA["fx"], (rows - CAMERA["cy"]) / CAMERA["fy"]
    nearness = np.dstack([x, y, np.ones_like(x)]) @ normals.T / [1200, 2600, 2000]
    depth = 1 / nearness.max(axis=2) + np.random.default_rng(0).normal(0, 2, x.shape)
    return depth.round().astype(np.uint16), normals[nearness.argmax(axis=2)]


def golden(name):
    return load_case(GOLDEN / f"{name}.mat")


def with_steps(port, *inputs):
    steps = []
    return port(*inputs, callback=steps.append), steps


def planes(kappas=(2000, 8000, 30000), n=200, seed=0):
    rng = np.random.default_rng(seed)
    normals = [1, 0.1, 0.2], [0.3, 1, 0.1], [0.3, 0.4, 1]
    return labelled(
        [von_mises_fisher(rng, n, *plane) for plane in zip(normals, kappas, strict=True)]
    )


@mpmath.workdps(50)
def exact_llh(vectors, mu, kappa, weight):
    """The log-likelihood of a von Mises-Fisher mixture, in 50 digits."""
    constants = [
        w * k / (4 * mpmath.pi * mpmath.sinh(k))
        for w, k in zip(weight.tolist(), kappa.tolist(), strict=True)
    ]
    total = 0
    for x in vectors.tolist():
        terms = zip(constants, kappa.tolist(), mu.tolist(), strict=True)
        total += mpmath.log(sum(c * mpmath.exp(k * mpmath.fdot(m, x)) for c, k, m in terms))
    return float(total)


@mpmath.workdps(50)
def exact_kappa(D):
    return float(
        mpmath.findroot(lambda x: mpmath.coth(x) - 1 / x - D, 3 * D / (1 - D) ** 1 / (1 + 2 * D))
    )
