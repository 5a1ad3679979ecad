"""The arguments of `smm_em` and `gmm_em`: points, a mixture and EM's settings."""

import math
from functools import partial
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from matport import matlab
from matport.parallel import threads
from matport.runtime import arguments as arg
from matport.runtime.errors import Failure, MalformedArgument, MatportError
from matport.runtime.memory import require_memory
from matport.runtime.structs import Floats, Model, StructLike

DF_MIN, DF_MAX = 1e-300, 1e300
"""Degrees of freedom outside this range overflow in the density."""
NO_ITERATION_LIMIT = 2**62
"""The whole number that stands for `iter_em = Inf`."""


class EMConf(NamedTuple):
    """The fields of `conf` that EM reads."""

    iter_em: int
    tol: float


def em_doubles(d: int, N: int, K: int) -> int:
    """How many float64 values EM holds at its peak."""
    copies_of_X = 1 + 2 * min(K, threads.allowed())  # each thread makes two
    per_point = 4 * K + 3 + d * copies_of_X  # four N x K arrays and three vectors
    return per_point * N + 2 * K * d * d


def require_em_memory(d: int, N: int, K: int) -> None:
    """Raise unless EM on N points in d dimensions, with K components, fits in memory."""
    job = f"a fit of {K:,} components to {N:,} points in {d:,} dimensions"
    require_memory(em_doubles(d, N, K), job)


def not_positive_definite(which: str = "the covariance") -> MatportError:
    """The error that both densities raise when `chol` fails."""
    return MatportError(
        f"{which} in covs is not positive definite (only its upper triangle is read); "
        "remove constant or dependent variables, or add a little to its diagonal",
        Failure.NOT_POSITIVE_DEFINITE,
    )


def check_degrees_of_freedom(value: Any, name: str, K: int) -> Floats:
    """A copy of K positive numbers."""
    df = arg.vector(value, name, K).copy()
    out_of_range = (df < DF_MIN) | (df > DF_MAX)
    arg.refuse(out_of_range, df, name, "degrees of freedom must be positive and below 1e300")
    return df


def require_dimension(X: Floats, d: int, source: str) -> None:
    """Raise unless X has the d rows that the argument named `source` implies."""
    if len(X) != d:
        hint = "; it looks transposed" if X.shape[1] == d else ""
        raise MalformedArgument(
            f"X must be d x N, and {source} has d = {d}, but X is {arg.size_text(X.shape)}{hint}"
        )


def _mixture_fields(value: StructLike, name: str, student: bool) -> dict[str, Any]:
    required = ["weights", "means", "covs"]
    if student:
        required.append("df")
    return arg.struct(value, name, *required)


def check_mixture(value: StructLike, name: str, d: int, student: bool) -> Model:
    """A copy of a mixture in d dimensions, which needs `df` if it is a `student` mixture."""
    model = _mixture_fields(value, name, student)
    field = f"{name}.weights"
    weights = arg.vector(model["weights"], field)
    arg.refuse(weights < 0, weights, field, "a weight cannot be negative")
    arg.refuse(weights == 0, weights, field, "remove that dead component", Failure.DEAD_COMPONENT)
    K = len(weights)
    return Model(
        weights=weights.copy(),
        means=arg.shaped(model["means"], f"{name}.means", (d, K), "d x K").copy(),
        covs=arg.shaped(model["covs"], f"{name}.covs", (d, d, K), "d x d x K").copy("F"),
        df=check_degrees_of_freedom(model["df"], f"{name}.df", K) if student else None,
    )


def check_model(X: ArrayLike, model_in: StructLike, student: bool) -> tuple[Floats, Model]:
    """X as d x N, and a copy of a mixture in the same d dimensions."""
    X = arg.points(X, "X")
    model = _mixture_fields(model_in, "model_in", student)
    K, values_in_means, values_in_covs = (
        arg.numbers(model[field], f"model_in.{field}").size
        for field in ("weights", "means", "covs")
    )
    # If the model's own sizes agree on a dimension, a mismatch is blamed on X.
    d = values_in_means // K
    if values_in_means == d * K and values_in_covs == d * d * K:
        require_dimension(X, d, "model_in")
    return X, check_mixture(model, "model_in", len(X), student)


def _check_em_conf(conf: StructLike) -> EMConf:
    settings = arg.struct(conf, "conf", "iter_em", "tol")
    tol = arg.scalar(settings["tol"], "conf.tol")
    # Only a positive tolerance can end a run that has no limit.
    iter_em = arg.scalar(settings["iter_em"], "conf.iter_em", finite=tol <= 0)
    if math.isnan(iter_em):
        raise MatportError("conf.iter_em is NaN")
    return EMConf(int(min(max(iter_em, 0), NO_ITERATION_LIMIT)), tol)


def _check_em(
    X: ArrayLike, model_in: StructLike, conf: StructLike, *, student: bool
) -> tuple[Floats, Model, EMConf]:
    X, model = check_model(X, model_in, student)
    settings = _check_em_conf(conf)
    K = len(model.weights)
    require_em_memory(len(X), X.shape[1], K)
    if settings.iter_em >= 2:  # otherwise EM makes no step
        # Later covariances have passed the chol test, so only these can stop the densities.
        for k in range(K):
            _, p = matlab.chol(model.covs[:, :, k])
            if p:
                raise not_positive_definite(f"the covariance of component {k + 1}")
    return X, model, settings


check_smm_em = partial(_check_em, student=True)
check_gmm_em = partial(_check_em, student=False)
