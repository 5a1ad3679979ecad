"""The opening call of each port from MBHC-FMM. N x 3 directions come back as 3 x N."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from matport.runtime import arguments as arg
from matport.runtime.errors import MatportError
from matport.runtime.memory import require_memory
from matport.runtime.structs import Floats, Ints, Params, Source, StructLike

LENGTH_SLACK = 0.03
"""How far a row may be from length 1 or 0. 8-bit and two-decimal coordinates are within 0.014."""


class Mixture(NamedTuple):
    """The fields of `params` that get_HC_IC_BD reads."""

    expectation: Floats
    natural: Floats
    weight: Floats
    label: Ints
    cp: Floats


def check_directions(value: ArrayLike, name: str, least: int, any_length: bool) -> Floats:
    """At least `least` rows of length 1 or 0, as contiguous columns."""
    rows = np.atleast_2d(arg.numbers(value, name))
    if rows.ndim != 2 or rows.shape[1] != 3:
        raise MatportError(
            f"{name} must be N x 3, because the formulas hold for 3-D directions only, but is "
            + arg.size_text(rows.shape)
            + ("; it looks transposed" if rows.ndim == 2 and len(rows) == 3 else "")
        )
    if len(rows) < least:
        raise MatportError(f"{name} must have at least {least} rows, but has {len(rows)}")
    X = np.ascontiguousarray(rows.T)
    if not any_length:
        length = np.sqrt(np.einsum("dn,dn->n", X, X))
        off = np.abs(length - 1) > LENGTH_SLACK
        if least > 1 and not length.any():
            raise MatportError(f"every row of {name} is zero, so there are no directions")
        # Short rows are zeros that were rounded, unless all the rows are short.
        off &= length > (0 if off.all() else LENGTH_SLACK)
        if off.any():
            raise MatportError(
                f"row {off.argmax() + 1} of {name} has length {length[off.argmax()]:.4g}, but "
                "directions must have unit length; normalize the rows (fit_mbhc takes "
                "normalize=True and the command --normalize)"
            )
    return X


def require_mbhc_memory(N: int, K: int, arrays: int) -> None:
    """Room for the directions, `arrays` N x K arrays and K levels of up to K components."""
    require_memory(
        (8 + arrays * K) * N + 10 * K * K, f"a mixture of {K:,} components on {N:,} directions"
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
        cp=cp,
    )


def check_get_hc_ic_bd(
    vectors: ArrayLike, params: StructLike, literal: bool
) -> tuple[Floats, Mixture]:
    X = check_directions(vectors, "vectors", 3, literal)
    mixture = _mixture(params, X.shape[1], finite=not literal)
    _non_negative(mixture.cp, "params.cp")
    if not literal:
        remedy = "remove that dead component with annihilate_comp"
        arg.refuse(mixture.weight == 0, mixture.weight, "params.weight", remedy)
        length = np.linalg.norm(mixture.expectation, axis=1)
        rule = "a mean of unit vectors is no longer than 1"
        arg.refuse(length > 1 + LENGTH_SLACK, length, "the length of params.expectation", rule)
    require_mbhc_memory(X.shape[1], len(mixture.weight), arrays=2)
    return X, mixture


def check_annihilate_comp(params: StructLike) -> Params:
    """NaN passes: removing the component that overflowed is one use of annihilateComp."""
    mixture = _mixture(params, None, finite=False)
    K = len(mixture.weight)
    nested = arg.struct(params, "params", "source")["source"]
    source = arg.struct(nested, "params.source", "kappa", "mu")
    kappa = arg.vector(source["kappa"], "params.source.kappa", K, finite=False)
    mu = arg.shaped(source["mu"], "params.source.mu", (K, 3), "K x 3", finite=False)
    return Params(source=Source(kappa, mu), **mixture._asdict())


def check_ic_values(
    X: ArrayLike, param: StructLike, labels: ArrayLike, cp: ArrayLike, literal: bool
) -> tuple[Floats, Source, Floats, Ints, Floats]:
    X = check_directions(X, "X", 3, literal)
    found = arg.struct(param, "param", "mu", "kappa", "weight")
    weight = arg.vector(found["weight"], "param.weight", finite=not literal)
    N, k = X.shape[1], len(weight)
    kappa = arg.vector(found["kappa"], "param.kappa", k, finite=not literal)
    arg.refuse(kappa <= 0, kappa, "param.kappa", "a concentration must be positive")
    if not _non_negative(weight, "param.weight").any():
        raise MatportError("param.weight is all zero, so every component is dead")
    mu = arg.shaped(found["mu"], "param.mu", (k, 3), "k x 3", not literal)
    cp = _non_negative(arg.shaped(cp, "cp", (N, k), "N x k", not literal), "cp")
    return X, Source(kappa, mu), weight, arg.cluster_numbers(labels, "labels", N), cp


def check_bd_vmfmm(
    vectors: ArrayLike, k: int, clust: ArrayLike | None, literal: bool
) -> tuple[Floats, int, Ints | None]:
    X = check_directions(vectors, "vectors", 2, literal)
    N = X.shape[1]
    k = arg.cluster_count(k, "k", N)
    require_mbhc_memory(N, k, arrays=1)
    return X, k, None if clust is None else arg.cluster_numbers(clust, "clust", N)


def require_start_clusters(counts: Floats) -> None:
    """An empty start cluster makes the original's output NaN, and a lone first point stops it."""
    if not counts.all():
        raise MatportError(
            f"start cluster {counts.argmin() + 1} of {len(counts)} is empty: either clust leaves "
            "it out or there are fewer than k distinct directions; use a smaller k"
        )
    if counts[0] == 1:
        raise MatportError(
            "start cluster 1 has a single point, on which the original stops; renumber clust, or "
            "use another seed or a smaller k"
        )


def check_get_theta_from_eta(D: ArrayLike) -> float:
    length = arg.scalar(D, "D")
    if abs(length) > 1:
        raise MatportError(f"D is {length!r}, but a mean of unit vectors is no longer than 1")
    return length


def check_kmeanspp(X: ArrayLike, k: int, seed: int | None) -> tuple[Floats, int, int | None]:
    X = np.ascontiguousarray(arg.points(X, "X"), dtype=float)
    k = arg.whole(k, "k")
    require_memory(3 * X.size + (len(X) + 1024) * k, f"k-means with {k:,} centres")
    return X, k, arg.random_seed(seed)


def check_wplr(x: ArrayLike, y: ArrayLike, wt: Any) -> tuple[Floats, Floats, Floats | None]:
    x = arg.vector(x, "x")
    if len(x) < 3:
        raise MatportError(f"wplr needs at least 3 points to fit two lines, but x has {len(x)}")
    if x[0] == x[1] or x[-2] == x[-1]:
        raise MatportError("the first two or last two values of x are equal, so no line fits them")
    return x, arg.vector(y, "y", len(x)), None if wt is None else wplr_weights(wt)


def wplr_weights(wt: Any) -> Floats:
    """The weights of the left and right lines."""
    return _non_negative(arg.vector(wt, "wt", 2), "wt")
