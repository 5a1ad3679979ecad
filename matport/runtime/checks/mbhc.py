"""The arguments of the ports from MBHC-FMM: directions, their mixtures, and `wplr`'s curve."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from matport.parallel import threads
from matport.runtime import arguments as arg
from matport.runtime.calls import outermost
from matport.runtime.checks.starts import check_start_labels
from matport.runtime.errors import Failure, MatportError
from matport.runtime.memory import require_memory
from matport.runtime.structs import Bools, Floats, Ints, Param, Params, Source, StructLike

LENGTH_SLACK = 0.03
"""How far a row may be from length 1 or 0. 8-bit and two-decimal coordinates are within 0.014."""
WPLR_MAX = 1e150
"""`wplr` adds up squares, which overflow for numbers much above this."""


class Mixture(NamedTuple):
    """The fields of `params` that get_HC_IC_BD reads."""

    expectation: Floats
    natural: Floats
    weight: Floats
    label: Ints
    cp: Floats


def require_three_columns(rows: Floats, name: str) -> None:
    """Raise unless `rows` is N x 3."""
    if rows.ndim != 2 or rows.shape[1] != 3:
        hint = "; it looks transposed" if rows.ndim == 2 and len(rows) == 3 else ""
        raise MatportError(
            f"{name} must be N x 3, because the formulas hold for 3-D directions only, but is "
            f"{arg.size_text(rows.shape)}{hint}"
        )


def wrong_length(length: Floats, slack: float = LENGTH_SLACK) -> Bools:
    """Which rows, by their lengths, are neither within `slack` of length 1 nor zero."""
    unit = np.abs(length - 1) <= slack
    # Among unit rows, a very short one is a zero that was rounded.
    zero = length <= (LENGTH_SLACK if unit.any() else 0)
    return ~(unit | zero)


def _require_unit_rows(X: Floats, name: str) -> None:
    """A row may also be zero, as a pixel without a normal is, unless every row is."""
    length = np.sqrt(np.einsum("nd,nd->n", X, X))
    if not length.any():
        raise MatportError(f"every row of {name} is zero, so there are no directions")
    wrong = wrong_length(length)
    if wrong.any():
        row = wrong.argmax()
        raise MatportError(
            f"row {row + 1} of {name} has length {length[row]:.4g}, but directions must have unit "
            "length; if the rows are directions, divide each by its length"
        )


def check_directions(value: ArrayLike, name: str, least: int, any_length: bool) -> Floats:
    """At least `least` directions as N x 3, in column-major order."""
    rows = np.atleast_2d(arg.numbers(value, name))
    require_three_columns(rows, name)
    if len(rows) < least:
        raise MatportError(
            f"{name} must have at least {least} rows, but has {len(rows)}", Failure.TOO_FEW_POINTS
        )
    X = np.asfortranarray(rows)
    if not any_length:
        _require_unit_rows(X, name)
    return X


def require_mbhc_memory(N: int, K: int, levels: bool = True) -> None:
    """Raise unless there is room for `bd_vmfmm`, or with `levels` for `get_hc_ic_bd`."""
    # `bd_vmfmm` holds five N x K arrays. The hierarchy holds two, and six on each thread.
    arrays = 2 + 6 * min(K, threads.allowed()) if levels else 5
    doubles = (12 + arrays * K) * N + 10 * K * K
    require_memory(doubles, f"a mixture of {K:,} components on {N:,} directions")


def _non_negative(values: Floats, name: str) -> Floats:
    if not values.min() >= 0:  # one quick pass settles most calls
        arg.refuse(values < 0, values, name, "it cannot be negative")
    return values


def _mixture(found: dict[str, Any], N: int, finite: bool) -> Mixture:
    """The checked fields of `params` for N directions. With `finite`, NaN and Inf are refused."""
    weight = arg.vector(found["weight"], "params.weight", finite=finite)
    K = len(weight)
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
    """The directions and their mixture. With `literal`, only the sizes and signs must be right."""
    X = check_directions(vectors, "vectors", least=3, any_length=literal)
    mixture = _mixture(arg.struct(params, "params", *Mixture._fields), len(X), finite=not literal)
    _non_negative(mixture.cp, "params.cp")
    if not literal:
        dead = mixture.weight == 0
        remedy = "remove that dead component with annihilate_comp"
        arg.refuse(dead, mixture.weight, "params.weight", remedy, Failure.DEAD_COMPONENT)
        length = np.linalg.norm(mixture.expectation, axis=1)
        rule = "a mean of unit vectors is no longer than 1"
        arg.refuse(length > 1 + LENGTH_SLACK, length, "the length of params.expectation", rule)
    require_mbhc_memory(len(X), len(mixture.weight))
    return X, mixture


def check_params(params: StructLike) -> Params:
    """A copy of all that `bd_vmfmm` returns, in which there may be NaN."""
    found = arg.struct(params, "params", *Mixture._fields, "source")
    mixture = _mixture(found, np.size(found["label"]), finite=False)
    K = len(mixture.weight)
    source = arg.struct(found["source"], "params.source", "kappa", "mu")
    kappa = arg.vector(source["kappa"], "params.source.kappa", K, finite=False)
    mu = arg.shaped(source["mu"], "params.source.mu", (K, 3), "K x 3", finite=False)
    copies = {name: array.copy("K") for name, array in mixture._asdict().items()}
    return Params(source=Source(kappa.copy(), mu.copy()), **copies)


def check_annihilate_comp(params: StructLike) -> Params:
    """As `check_params`, but `label`, which annihilateComp never reads, may be absent."""
    found = arg.struct(params, "params", "expectation", "natural", "weight", "cp", "source")
    if "label" in found:
        return check_params(found)
    K = len(arg.vector(found["weight"], "params.weight", finite=False))
    N = arg.numbers(found["cp"], "params.cp", finite=False).size // K
    checked = check_params(found | {"label": np.ones(N)})
    checked.label = None  # type: ignore[assignment]
    return checked


@outermost
def check_ic_values(
    X: ArrayLike, param: StructLike, labels: ArrayLike, cp: ArrayLike, *, literal: bool
) -> tuple[Floats, Param, Ints, Floats]:
    """N directions, a mixture of k components, N labels, and the memberships as N x k."""
    X = check_directions(X, "X", least=3, any_length=literal)
    found, finite = arg.struct(param, "param", "mu", "kappa", "weight"), not literal
    weight = arg.vector(found["weight"], "param.weight", finite=finite)
    _non_negative(weight, "param.weight")
    N, k = len(X), len(weight)
    kappa = arg.vector(found["kappa"], "param.kappa", k, finite=finite)
    arg.refuse(kappa <= 0, kappa, "param.kappa", "a concentration must be positive")
    if not weight.any():
        raise MatportError(
            "param.weight is all zero, so every component is dead", Failure.DEAD_COMPONENT
        )
    mu = arg.shaped(found["mu"], "param.mu", (k, 3), "k x 3", finite)
    cp = _non_negative(arg.shaped(cp, "cp", (N, k), "N x k", finite), "cp")
    return X, Param(kappa, mu, weight), arg.cluster_numbers(labels, "labels", N), cp


def check_bd_vmfmm(
    vectors: ArrayLike, k: int, clust: ArrayLike | None, seed: int | None, *, literal: bool
) -> tuple[Floats, int, Ints | None, int | None]:
    """N directions, k from 1 to N, the start labels if there are any, and the seed."""
    X = check_directions(vectors, "vectors", least=2, any_length=literal)
    k = arg.cluster_count(k, "k", len(X))
    require_mbhc_memory(len(X), k, levels=False)
    start = None if clust is None else check_start_labels(clust, k, len(X))
    return X, k, start, arg.random_seed(seed)


@outermost
def check_get_theta_from_eta(D: ArrayLike) -> float:
    """One number from -1 to 1. Outside that range the equation has no root."""
    length = arg.scalar(D, "D")
    if abs(length) > 1:
        raise MatportError(
            f"D is {length!r}, but a mean of unit vectors is no longer than 1", Failure.NO_ROOT
        )
    return length


def check_wplr(x: ArrayLike, y: ArrayLike, wt: Any) -> tuple[Floats, Floats, Floats | None]:
    """A curve of at least 3 points, and the weights if there are any."""
    x = arg.vector(x, "x")
    if len(x) < 3:
        raise MatportError(
            f"wplr needs at least 3 points to fit two lines, but x has {len(x)}",
            Failure.TOO_FEW_POINTS,
        )
    y = arg.vector(y, "y", len(x))
    largest_x, largest_y = np.abs(x).max(), np.abs(y).max()
    if max(largest_x, largest_y) > WPLR_MAX or 0 < largest_x < 1 / WPLR_MAX:
        raise MatportError("the squares of x or y overflow or vanish; rescale them")
    return x, y, None if wt is None else wplr_weights(wt)


def wplr_weights(wt: Any) -> Floats:
    """The weights of the left and right lines."""
    return _non_negative(arg.vector(wt, "wt", 2), "wt")
