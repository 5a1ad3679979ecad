"""Random calls of every original, for tools/differential.py."""

from typing import Any

import numpy as np

from matport.files.values import Cell
from matport.regression.cases import PORTS
from matport.regression.suite import Call, pictures, problems
from matport.regression.suite.problems import Rng

IMAGE_PORTS = [fn for fn, port in PORTS.items() if port.name.startswith("superres")]
SHARES = {
    "SMM_EM": 5,
    "GMM_EM": 3,
    "logstudentpdf": 1,
    "loggausspdf": 1,
    "logsumexp": 1,
    "get_HC_IC_BD": 3,
    "getThetaFromEta": 1,
    "getICvalues_phi_beta_vmfmm": 1,
    "bd_vmfmm": 3,
    "annihilateComp": 1,
    "kmeanspp": 1,
    "wplr": 1,
    "Initialization": 1,
    **dict.fromkeys(IMAGE_PORTS, 1),
}
"""How many problems each original gets in one round."""


def log_uniform(rng: Rng, low: float, high: float, size: int | None = None) -> Any:
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def cluster_sizes(rng: Rng, K: int, usual: int) -> list[int]:
    """One problem in six has a cluster of at most five points."""
    sizes = rng.integers(usual, 3 * usual, K)
    if K > 1 and rng.random() < 1 / 6:
        sizes[rng.integers(K)] = rng.integers(1, 6)
    return sizes.tolist()


def point_inputs(fn: str, rng: Rng, K: int) -> list[Any]:
    """Arguments for an original that takes points in any dimension."""
    d = int(log_uniform(rng, 1, 61))
    X, model = problems.student_problem(
        rng,
        d,
        cluster_sizes(rng, K, 20 + 3 * d),
        df=log_uniform(rng, 0.7, 100),
        spread=log_uniform(rng, 1, 10),
        scale=log_uniform(rng, 1e-6, 1e6),
    )
    if fn in ("logstudentpdf", "loggausspdf"):
        return problems.density_inputs(X, model, student=fn == "logstudentpdf")
    if fn == "kmeanspp":
        return [X, K]
    if fn == "Initialization":
        method, flag = rng.choice(["KMeans", "Random"]), rng.choice(["SMM", "GMM"])
        return [X, K, {"Initialization": str(method), "FLAG": str(flag)}]
    conf = {"iter_em": rng.integers(1, 30), "tol": rng.choice([0, 1e-6, 1e-4])}
    return [X, model if fn == "SMM_EM" else problems.gaussian(model), conf]


def direction_inputs(fn: str, rng: Rng, K: int) -> list[Any]:
    """Arguments for an original that takes directions or their mixture."""
    kappa = log_uniform(rng, 0.1, 700, K)
    vectors, params = problems.direction_problem(rng, cluster_sizes(rng, K, 30), kappa)
    if fn == "get_HC_IC_BD":
        return [vectors, params]
    if fn == "bd_vmfmm":
        return [vectors, K, params["label"]] if rng.random() < 0.5 else [vectors, K]
    if fn == "annihilateComp":
        return [params | {"weight": rng.dirichlet(np.full(K, 0.3))}]
    return problems.ic_inputs(vectors, params)


def image_inputs(fn: str, rng: Rng) -> list[Any]:
    """Arguments for one of the super-resolution originals."""
    scale, size = int(rng.integers(2, 5)), rng.integers(25, 45, 2)
    image, window = pictures.picture(rng, *size), rng.integers(1, 4, 2)
    grid = {"window": window, "overlap": rng.integers(0, window), "border": rng.integers(0, 2, 2)}
    if fn.startswith("SRFunc"):
        counts = rng.integers(2, 6, rng.integers(1, 4))
        student = fn == "SRFunc_MMPM_S"
        model = pictures.enlarging_model(rng, 255 * image, scale, list(counts), student)
        return [255 * image, model, rng.integers(1, counts + 1)]
    if fn == "extract":
        return [grid, image, scale, pictures.derivatives(scale) if rng.random() < 0.8 else Cell()]
    if fn == "sampling_grid":
        return [size, *grid.values(), scale][: rng.integers(2, 6)]  # the last three are optional
    if fn == "overlap_add":
        first = rng.integers(0, size[0] * (size[1] - 3), 50)
        places = np.add.outer(np.add.outer([1, 2, 3], [0, size[0]]), first)
        return [rng.standard_normal((6, 50)), size, places]
    fea = rng.standard_normal((5 * scale, 300)) * log_uniform(rng, 1e-2, 1, 5 * scale)[:, None]
    if fn == "fea_curv_extract":
        return [fea, scale]
    low, high = [(0, 0.5), (0.5, 0.8), (0.8, 1)][rng.integers(3)]
    if fn == "SPP_PCA":
        return [fea, rng.random(300), low, high]
    return [fea, rng.random(300), [-np.inf if low == 0 else low, np.inf if high == 1 else high]]


def draw(seed: int, number: int) -> Call:
    """Problem `number` of the run `seed`, whatever the length of the run."""
    rng = np.random.default_rng([seed, number])
    turns = [fn for fn, share in SHARES.items() for _ in range(share)]
    fn, K = turns[number % len(turns)], int(log_uniform(rng, 1, 21))
    inputs: list[Any]
    if fn in IMAGE_PORTS:
        inputs = image_inputs(fn, rng)
    elif fn == "logsumexp":
        x = log_uniform(rng, 1e-6, 1e6) * rng.standard_normal((rng.integers(1, 60), K))
        inputs = [np.where(rng.random(x.shape) < 0.1, -np.inf, x), rng.integers(1, 3)]
        inputs = inputs[: rng.integers(1, 3)]
    elif fn == "getThetaFromEta":
        kappa = log_uniform(rng, 0.1, 700)
        inputs = [1 / np.tanh(kappa) - 1 / kappa]
    elif fn == "wplr":
        x, y = problems.knee_curve(rng, K + 2)
        inputs = [x, y * log_uniform(rng, 1e-6, 1e6), [1, log_uniform(rng, 0.1, 100)]]
        inputs = inputs[: rng.integers(2, 4)]
    elif fn in ("get_HC_IC_BD", "getICvalues_phi_beta_vmfmm", "bd_vmfmm", "annihilateComp"):
        inputs = direction_inputs(fn, rng, K)
    else:
        inputs = point_inputs(fn, rng, K)
    random = fn in ("kmeanspp", "bd_vmfmm", "Initialization")
    return Call(fn, f"{seed}_{number}", inputs, int(rng.integers(2**32)) if random else None)
