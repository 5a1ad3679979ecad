"""Synthetic inputs for the originals, shaped as MATLAB needs them. No port is used to make them."""

from typing import Any

import numpy as np
import scipy

from matport.runtime.draws import labelled, student_t, von_mises_fisher
from matport.runtime.structs import Floats

Rng = np.random.Generator


def covariance(rng: Rng, d: int) -> Floats:
    root = rng.standard_normal((d, d + 3))
    return root @ root.T / (d + 3) + 0.2 * np.eye(d)


def student_problem(
    rng: Rng, d: int, sizes: list[int], df: float = 4, spread: float = 4, scale: float = 1
) -> tuple[Floats, dict[str, Any]]:
    """X (d x N) with clusters of the given sizes, and a rough starting model."""
    K = len(sizes)
    centres = spread * rng.standard_normal((K, d)) / np.sqrt(d / 2)
    groups = [
        student_t(rng, n, c, covariance(rng, d), df) for n, c in zip(sizes, centres, strict=True)
    ]
    model = {
        "weights": rng.dirichlet(np.full(K, 20)),
        "means": scale * (centres + 0.5 * rng.standard_normal((K, d))).T,
        "covs": scale**2 * np.stack([covariance(rng, d) + np.eye(d) for _ in sizes], axis=2),
        "df": rng.uniform(2, 12, K),
    }
    return scale * rng.permutation(np.vstack(groups)).T, model


def gaussian(model: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in model.items() if name != "df"}


def density_inputs(X: Floats, model: dict[str, Any], student: bool) -> list[Any]:
    """The arguments of logstudentpdf or loggausspdf for the model's first component."""
    mean, cov = model["means"][:, :1], model["covs"][:, :, 0]
    return [X, model["df"][0], mean, cov] if student else [X, mean, cov]


def direction_problem(rng: Rng, sizes: list[int], kappa: Any) -> tuple[Floats, dict[str, Any]]:
    """Directions (N x 3), and the mixture that made them in the form of bd_vmfmm's `params`."""
    kappa = np.asarray(kappa, float)
    mu = rng.standard_normal((len(sizes), 3))
    mu /= np.linalg.norm(mu, axis=1, keepdims=True)
    vectors, label = labelled(
        [von_mises_fisher(rng, *c) for c in zip(sizes, mu, kappa, strict=True)]
    )
    weight = np.array(sizes) / sum(sizes)
    natural = kappa[:, None] * mu
    log_constant = np.log(weight * kappa / -np.expm1(-2 * kappa)) - kappa
    return vectors, {
        "expectation": (1 / np.tanh(kappa) - 1 / kappa)[:, None] * mu,
        "natural": natural,
        "source": {"kappa": kappa, "mu": mu},
        "weight": weight,
        "label": label[:, None],
        "cp": scipy.special.softmax(vectors @ natural.T + log_constant, axis=1),
    }


def ic_inputs(vectors: Floats, params: dict[str, Any]) -> list[Any]:
    """The arguments of getICvalues_phi_beta_vmfmm for a mixture."""
    return [
        vectors,
        {**params["source"], "weight": params["weight"]},
        params["label"],
        params["cp"],
    ]


def knee_curve(rng: Rng, n: int) -> list[Floats]:
    """x and y of a curve that falls steeply and then levels off."""
    x = np.arange(1.0, n + 1)
    return [x, 900 * np.exp(-x / rng.uniform(0.1 * n, 0.4 * n)) + 3 * x + rng.normal(0, 5, n)]
