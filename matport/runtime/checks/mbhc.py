"""The opening call of each port from MBHC-FMM."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from matport.parallel import threads
from matport.runtime import arguments as arg
from matport.runtime.calls import outermost
from matport.runtime.errors import Failure, MatportError
from matport.runtime.memory import require_kmeans_memory, require_memory
from matport.runtime.structs import Floats, Ints, Param, Params, Source, StructLike

LENGTH_SLACK = 0.03
"""How far a row may be from length 1 or 0. 8-bit and two-decimal coordinates are within 0.014."""


class Mixture(NamedTuple):
    """The fields of `params` that get_HC_IC_BD reads."""

    expectation: Floats
    natural: Floats
    weight: Floats
    label: Ints
    cp: Floats


def require_three_columns(rows: Floats, name: str) -> None:
    if rows.ndim != 2 or rows.shape[1] != 3:
        raise MatportError(
            f"{name} must be N x 3, because the formulas hold for 3-D directions only, but is "
            + arg.size_text(rows.shape)
            + ("; it looks transposed" if rows.ndim == 2 and len(rows) == 3 else "")
        )


def check_directions(value: ArrayLike, name: str, least: int, any_length: bool) -> Floats:
    """At least `least` rows of length 1 or 0, in column-major order."""
    rows = np.atleast_2d(arg.numbers(value, name))
    require_three_columns(rows, name)
    if len(rows) < least:
        raise MatportError(
            f"{name} must have at least {least} rows, but has {len(rows)}", Failure.TOO_FEW_POINTS
        )
    X = np.asfortranarray(rows)
    if not any_length:
        length = np.sqrt(np.einsum("nd,nd->n", X, X))
        off = np.abs(length - 1) > LENGTH_SLACK
        if least > 1 and not length.any():
            raise MatportError(f"every row of {name} is zero, so there are no directions")
        # Short rows are zeros that were rounded, unless all the rows are short.
        off &= length > (0 if off.all() else LENGTH_SLACK)
        if off.any():
            raise MatportError(
                f"row {off.argmax() + 1} of {name} has length {length[off.argmax()]:.4g}, but "
                "directions must have unit length; if the rows are directions, divide each by its "
                "length"
            )
    return X


def require_mbhc_memory(N: int, K: int, levels: bool = True) -> None:
    """`bd_vmfmm` holds five N x K arrays. The hierarchy holds two, and six on each thread."""
    arrays = 2 + 6 * min(K, threads.allowed()) if levels else 5
    require_memory(
        (12 + arrays * K) * N + 10 * K * K,
        f"a mixture of {K:,} components on {N:,} directions",
    )


def _non_negative(values: Floats, name: str) -> Floats:
    if not values.min() >= 0:
        arg.refuse(values < 0, values, name, "it cannot be negative")
    return values


def _mixture(params: StructLike, N: int | None, finite: bool) -> Mixture:
    found = arg.struct(params, "params", *Mixture._fields)
    weight = arg.vector(found["weight"], "params.weight", finite=finite)
    K, N = len(weight), N or np.size(found["label"])
    cp = arg.shaped(found["cp"], "params.cp", (N, K), "N x K", finite)
    return Mixture(
        expectation=arg.shaped(found["expectation"], "params.expectation", (K, 3), "K x 3", finite),
        natural=arg.shaped(found["natural"], "params.natural", (K, 3), "K x 3", finite),
        weight=_non_negative(weight, "params.weight"),
        label=arg.cluster_numbers(found["label"], "params.label", N),
        cp=np.asfortranarray(cp),
    )


def check_get_hc_ic_bd(
    vectors: ArrayLike, params: StructLike, *, literal: bool
) -> tuple[Floats, Mixture]:
    X = check_directions(vectors, "vectors", 3, literal)
    mixture = _mixture(params, len(X), finite=not literal)
    _non_negative(mixture.cp, "params.cp")
    if not literal:
        remedy = "remove that dead component with annihilate_comp"
        arg.refuse(
            mixture.weight == 0, mixture.weight, "params.weight", remedy, Failure.DEAD_COMPONENT
        )
        length = np.linalg.norm(mixture.expectation, axis=1)
        rule = "a mean of unit vectors is no longer than 1"
        arg.refuse(length > 1 + LENGTH_SLACK, length, "the length of params.expectation", rule)
    require_mbhc_memory(len(X), len(mixture.weight))
    return X, mixture


def check_annihilate_comp(params: StructLike) -> Params:
    """NaN passes: removing the component that overflowed is one use of annihilateComp."""
    mixture = _mixture(params, None, finite=False)
    K = len(mixture.weight)
    nested = arg.struct(params, "params", "source")["source"]
    source = arg.struct(nested, "params.source", "kappa", "mu")
    kappa = arg.vector(source["kappa"], "params.source.kappa", K, finite=False)
    mu = arg.shaped(source["mu"], "params.source.mu", (K, 3), "K x 3", finite=False)
    copies = {name: array.copy("K") for name, array in mixture._asdict().items()}
    return Params(source=Source(kappa.copy(), mu.copy()), **copies)


@outermost
def check_ic_values(
    X: ArrayLike, param: StructLike, labels: ArrayLike, cp: ArrayLike, *, literal: bool
) -> tuple[Floats, Param, Ints, Floats]:
    X = check_directions(X, "X", 3, literal)
    found = arg.struct(param, "param", "mu", "kappa", "weight")
    weight = arg.vector(found["weight"], "param.weight", finite=not literal)
    N, k = len(X), len(weight)
    kappa = arg.vector(found["kappa"], "param.kappa", k, finite=not literal)
    arg.refuse(kappa <= 0, kappa, "param.kappa", "a concentration must be positive")
    if not _non_negative(weight, "param.weight").any():
        raise MatportError(
            "param.weight is all zero, so every component is dead", Failure.DEAD_COMPONENT
        )
    mu = arg.shaped(found["mu"], "param.mu", (k, 3), "k x 3", not literal)
    cp = _non_negative(arg.shaped(cp, "cp", (N, k), "N x k", not literal), "cp")
    return X, Param(kappa, mu, weight), arg.cluster_numbers(labels, "labels", N), cp


def check_bd_vmfmm(
    vectors: ArrayLike, k: int, clust: ArrayLike | None, seed: int | None, *, literal: bool
) -> tuple[Floats, int, Ints | None, int | None]:
    X = check_directions(vectors, "vectors", 2, literal)
    k = arg.cluster_count(k, "k", len(X))
    require_mbhc_memory(len(X), k, levels=False)
    start = None if clust is None else arg.cluster_numbers(clust, "clust", len(X))
    return X, k, start, arg.random_seed(seed)


def require_start_clusters(clust: Ints, k: int) -> None:
    """An empty start cluster makes the original's output NaN, and a lone first point stops it."""
    counts = np.bincount(clust[clust <= k] - 1, minlength=k)
    if not counts.all():
        raise MatportError(
            f"start cluster {counts.argmin() + 1} of {k} is empty: either clust leaves it out or "
            "there are fewer than k distinct directions; use a smaller k",
            Failure.EMPTY_START_CLUSTER,
        )
    if counts[0] == 1:
        raise MatportError(
            "start cluster 1 has a single point, on which the original stops; renumber clust, or "
            "use another seed or a smaller k",
            Failure.LONE_FIRST_CLUSTER,
        )


@outermost
def check_get_theta_from_eta(D: ArrayLike) -> float:
    length = arg.scalar(D, "D")
    if abs(length) > 1:
        raise MatportError(
            f"D is {length!r}, but a mean of unit vectors is no longer than 1", Failure.NO_ROOT
        )
    return length


@outermost
def check_kmeanspp(
    X: ArrayLike, k: int, seed: int | None, max_iter: int | None
) -> tuple[Floats, int, int | None, int | None]:
    X = arg.points(X, "X")
    k = arg.whole(k, "k")
    require_kmeans_memory(len(X), X.shape[1], k)
    return (
        X,
        k,
        arg.random_seed(seed),
        None if max_iter is None else arg.whole(max_iter, "max_iter"),
    )


def check_wplr(x: ArrayLike, y: ArrayLike, wt: Any) -> tuple[Floats, Floats, Floats | None]:
    x = arg.vector(x, "x")
    if len(x) < 3:
        raise MatportError(
            f"wplr needs at least 3 points to fit two lines, but x has {len(x)}",
            Failure.TOO_FEW_POINTS,
        )
    if x[0] == x[1] or x[-2] == x[-1]:
        raise MatportError("the first two or last two values of x are equal, so no line fits them")
    y = arg.vector(y, "y", len(x))
    if max(np.abs(x).max(), np.abs(y).max(), 1 / np.abs(x).max()) > 1e150:
        raise MatportError("the squares of x or y overflow or vanish; rescale them")
    return x, y, None if wt is None else wplr_weights(wt)


def wplr_weights(wt: Any) -> Floats:
    """The weights of the left and right lines."""
    return _non_negative(arg.vector(wt, "wt", 2), "wt")
