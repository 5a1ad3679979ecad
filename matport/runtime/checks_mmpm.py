"""The opening call of each port from MMPM."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from matport.runtime import arguments as arg
from matport.runtime.errors import MalformedArgument, MatportError
from matport.runtime.memory import require_memory
from matport.runtime.structs import Bools, Floats, Model, StructLike

DF_RANGE = (1e-300, 1e300)


class EMConf(NamedTuple):
    iter_em: int
    tol: float


class InitConf(NamedTuple):
    Initialization: str
    FLAG: str


def require_em_memory(d: int, N: int, K: int) -> None:
    """EM holds X, an N x K array and several copies of the covariances."""
    require_memory(
        (d + K) * N + 8 * K * d * d,
        f"a fit of {K:,} components to {N:,} points in {d:,} dimensions",
    )


def require_positive_definite(p: Bools) -> None:
    """The error that both densities raise on chol's `p`."""
    if p.any():
        which = f"the covariance of component {p.argmax() + 1}" if len(p) > 1 else "the covariance"
        raise MatportError(
            f"{which} in covs is not positive definite (only its upper triangle is read); "
            "remove constant or dependent variables, or add a little to its diagonal"
        )


def require_first_covariance(cov: Floats, k: int, d: int) -> None:
    """A lone point's `cov` is a scalar. It fills a later page of covs, but missizes the first."""
    if k == 0 and len(cov) != d:
        raise MatportError("k-means left one point in cluster 1; use another seed or a smaller K")


def _degrees(value: Any, name: str, K: int) -> Floats:
    df = arg.vector(value, name, K).copy()
    bad = (df < DF_RANGE[0]) | (df > DF_RANGE[1])
    arg.refuse(bad, df, name, "degrees of freedom must be positive and below 1e300")
    return df


def _require_rows(X: Floats, d: int, source: str) -> None:
    if len(X) != d:
        raise MalformedArgument(
            f"X must be d x N, and {source} has d = {d}, but X is {arg.size_text(X.shape)}"
            + ("; it looks transposed" if X.shape[1] == d else "")
        )


def check_model(X: ArrayLike, model_in: StructLike, student: bool) -> tuple[Floats, Model]:
    """X, and a copy of the mixture that fits its shape."""
    X = arg.points(X, "X")
    names = ("weights", "means", "covs", "df") if student else ("weights", "means", "covs")
    model = arg.struct(model_in, "model_in", *names)
    weights = arg.vector(model["weights"], "model_in.weights")
    arg.refuse(weights < 0, weights, "model_in.weights", "a weight cannot be negative")
    arg.refuse(weights == 0, weights, "model_in.weights", "remove that dead component")
    d, K = len(X), len(weights)
    means = arg.numbers(model["means"], "model_in.means")
    covs = arg.numbers(model["covs"], "model_in.covs")
    if covs.size * K == means.size**2:  # the model agrees with itself, so X is the odd one out
        _require_rows(X, means.size // K, "model_in")
    return X, Model(
        weights=weights.copy(),
        means=arg.shaped(means, "model_in.means", (d, K), "d x K").copy(),
        covs=arg.shaped(covs, "model_in.covs", (d, d, K), "d x d x K").copy(),
        df=_degrees(model["df"], "model_in.df", K) if student else None,
    )


def check_em(
    X: ArrayLike, model_in: StructLike, conf: StructLike, *, student: bool
) -> tuple[Floats, Model, EMConf]:
    X, model = check_model(X, model_in, student)
    settings = arg.struct(conf, "conf", "iter_em", "tol")
    tol = arg.scalar(settings["tol"], "conf.tol")
    iter_em = arg.scalar(settings["iter_em"], "conf.iter_em", finite=tol <= 0)
    if math.isnan(iter_em):
        raise MatportError("conf.iter_em is NaN")
    require_em_memory(len(X), X.shape[1], len(model.weights))
    return X, model, EMConf(int(min(max(iter_em, 0), 2**62)), tol)


def check_loggausspdf(
    X: ArrayLike, means: ArrayLike, covs: ArrayLike
) -> tuple[Floats, Floats, Floats]:
    """X, and the one component as a stack of one: means 1 x d and covs 1 x d x d."""
    mean = arg.vector(means, "means")
    if len(mean) == 1:  # one number stands for every coordinate
        mean = mean.repeat(math.isqrt(arg.numbers(covs, "covs").size))
    d = len(mean)
    columns = arg.points(X, "X")
    if np.ndim(X) == 1 and columns.size == d:
        columns = columns.T
    _require_rows(columns, d, "means")
    return columns, mean[None], arg.shaped(covs, "covs", (d, d), "d x d")[None]


def check_logstudentpdf(
    X: ArrayLike, freedom: ArrayLike, means: ArrayLike, covs: ArrayLike
) -> tuple[Floats, Floats, Floats, Floats]:
    X, means, covs = check_loggausspdf(X, means, covs)
    return X, _degrees(freedom, "freedom", 1), means, covs


def check_logsumexp(x: ArrayLike, dim: int | None) -> tuple[Floats, int | None]:
    """x with at least `dim` axes. A 1-D x is a vector that lies along `dim`."""
    x = arg.numbers(x, "x", finite=False)
    if dim is None:
        return np.atleast_1d(x), None
    dim = min(arg.whole(dim, "dim (which is 1-based)"), max(x.ndim, 2) + 1)
    if x.ndim == 1 and dim == 2:
        return x, 1
    return x.reshape(x.shape + (1,) * (dim - x.ndim)), dim


def check_initialization(
    X: ArrayLike, K: int, conf: StructLike, seed: int | None
) -> tuple[Floats, int, InitConf, int | None]:
    X = np.ascontiguousarray(arg.points(X, "X"), dtype=float)
    d, N = X.shape
    K = arg.cluster_count(K, "K", N)
    if N < 2:
        raise MatportError(f"X must be d x N with at least 2 points, but is {d}x{N}")
    require_memory(2 * d * N + K * d * d, f"{K:,} covariances in {d:,} dimensions (X is d x N)")
    largest = max(-X.min(), X.max())
    if largest > math.sqrt(np.finfo(float).max / N) / 2:
        raise MatportError(f"X reaches {largest:g}, so its covariance overflows; rescale it")
    settings = arg.struct(conf, "conf", "Initialization", "FLAG")
    method = arg.choice(settings["Initialization"], "conf.Initialization", "KMeans", "Random")
    flag = arg.choice(settings["FLAG"], "conf.FLAG", "SMM", "GMM")
    return X, K, InitConf(method, flag), arg.random_seed(seed)
