"""The opening call of each port from MMPM."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.parallel import threads
from matport.runtime import arguments as arg
from matport.runtime.calls import outermost
from matport.runtime.errors import Failure, MalformedArgument, MatportError
from matport.runtime.memory import require_kmeans_memory, require_memory
from matport.runtime.structs import Floats, Ints, Model, StructLike

DF_RANGE = (1e-300, 1e300)


class EMConf(NamedTuple):
    iter_em: int
    tol: float


class InitConf(NamedTuple):
    Initialization: str
    FLAG: str


def em_doubles(d: int, N: int, K: int) -> int:
    """EM's peak: X, four N x K arrays, some vectors, and on each thread two more copies of X."""
    return (4 * K + 3 + d * (1 + 2 * min(K, threads.allowed()))) * N + 2 * K * d * d


def require_em_memory(d: int, N: int, K: int) -> None:
    job = f"a fit of {K:,} components to {N:,} points in {d:,} dimensions"
    require_memory(em_doubles(d, N, K), job)


def not_positive_definite(which: str = "the covariance") -> MatportError:
    """The error that both densities raise on chol's `p`."""
    return MatportError(
        f"{which} in covs is not positive definite (only its upper triangle is read); "
        "remove constant or dependent variables, or add a little to its diagonal",
        Failure.NOT_POSITIVE_DEFINITE,
    )


def require_kmeans_clusters(idx: Ints, K: int, d: int) -> None:
    """A lone point's `cov` is a scalar. It fills a later page of covs, but missizes the first."""
    sizes = np.bincount(idx - 1, minlength=K)
    if not sizes.all():
        raise MatportError(
            f"X has fewer than K = {K} distinct points; use a smaller K", Failure.TOO_FEW_POINTS
        )
    if sizes[0] == 1 and d > 1:
        raise MatportError(
            "k-means left one point in cluster 1; use another seed or a smaller K",
            Failure.LONE_FIRST_CLUSTER,
        )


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


def _mixture_fields(value: StructLike, name: str, student: bool) -> dict[str, Any]:
    return arg.struct(value, name, "weights", "means", "covs", *["df"] * student)


def check_mixture(value: StructLike, name: str, d: int, student: bool) -> Model:
    """A copy of a mixture in d dimensions."""
    model = _mixture_fields(value, name, student)
    weights, field = arg.vector(model["weights"], f"{name}.weights"), f"{name}.weights"
    arg.refuse(weights < 0, weights, field, "a weight cannot be negative")
    arg.refuse(weights == 0, weights, field, "remove that dead component", Failure.DEAD_COMPONENT)
    K = len(weights)
    return Model(
        weights=weights.copy(),
        means=arg.shaped(model["means"], f"{name}.means", (d, K), "d x K").copy(),
        covs=arg.shaped(model["covs"], f"{name}.covs", (d, d, K), "d x d x K").copy("F"),
        df=_degrees(model["df"], f"{name}.df", K) if student else None,
    )


def check_model(X: ArrayLike, model_in: StructLike, student: bool) -> tuple[Floats, Model]:
    """X, and a copy of the mixture that fits its shape."""
    X, model = arg.points(X, "X"), _mixture_fields(model_in, "model_in", student)
    K, means, covs = (
        arg.numbers(model[field], f"model_in.{field}").size
        for field in ("weights", "means", "covs")
    )
    if covs * K == means**2:  # the model agrees with itself, so X is the odd one out
        _require_rows(X, means // K, "model_in")
    return X, check_mixture(model, "model_in", len(X), student)


def _check_em(
    X: ArrayLike, model_in: StructLike, conf: StructLike, *, student: bool
) -> tuple[Floats, Model, EMConf]:
    X, model = check_model(X, model_in, student)
    settings = arg.struct(conf, "conf", "iter_em", "tol")
    tol = arg.scalar(settings["tol"], "conf.tol")
    iter_em = arg.scalar(settings["iter_em"], "conf.iter_em", finite=tol <= 0)
    if math.isnan(iter_em):
        raise MatportError("conf.iter_em is NaN")
    require_em_memory(len(X), X.shape[1], len(model.weights))
    # Later covariances have passed the chol test, so only these can stop the densities.
    for k in range(len(model.weights) if iter_em >= 2 else 0):
        if matlab.chol(model.covs[:, :, k])[1]:
            raise not_positive_definite(f"the covariance of component {k + 1}")
    return X, model, EMConf(int(min(max(iter_em, 0), 2**62)), tol)


check_smm_em = partial(_check_em, student=True)
check_gmm_em = partial(_check_em, student=False)


@outermost
def check_loggausspdf(
    X: ArrayLike, means: ArrayLike, covs: ArrayLike
) -> tuple[Floats, Floats, Floats]:
    mean = arg.vector(means, "means")
    if len(mean) == 1:  # one number stands for every coordinate
        mean = mean.repeat(math.isqrt(arg.numbers(covs, "covs").size))
    d = len(mean)
    columns = arg.points(X, "X")
    if np.ndim(X) == 1 and columns.size == d:
        columns = columns.T
    _require_rows(columns, d, "means")
    return columns, mean, arg.shaped(covs, "covs", (d, d), "d x d")


@outermost
def check_logstudentpdf(
    X: ArrayLike, freedom: ArrayLike, means: ArrayLike, covs: ArrayLike
) -> tuple[Floats, float, Floats, Floats]:
    X, means, covs = check_loggausspdf(X, means, covs)
    return X, _degrees(freedom, "freedom", 1)[0], means, covs


@outermost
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
    X = arg.points(X, "X")
    d, N = X.shape
    K = arg.cluster_count(K, "K", N)
    if N < 2:
        raise MatportError(f"X must be d x N with at least 2 points, but is {d}x{N}")
    require_memory(2 * d * N + K * d * d, f"{K:,} covariances in {d:,} dimensions (X is d x N)")
    largest = max(-X.min(), X.max())
    if largest > math.sqrt(np.finfo(float).max / N) / 2:
        raise MatportError(f"X reaches {largest:g}, so its covariance overflows; rescale it")
    settings = arg.struct(conf, "conf", "Initialization", "FLAG")
    method = arg.choice(
        settings["Initialization"],
        "conf.Initialization",
        "KMeans",
        "Random",
        failure=Failure.UNKNOWN_METHOD,
    )
    if method == "KMeans":
        require_kmeans_memory(d, N, K)
    flag = arg.choice(settings["FLAG"], "conf.FLAG", "SMM", "GMM")
    return X, K, InitConf(method, flag), arg.random_seed(seed)
