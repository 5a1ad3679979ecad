"""The one table of tolerances, for `matport check`, `assert_matches` and the tests.

An entry may be wrong by RTOL times its own size. An entry that is small only because larger terms
cancelled carries those terms' rounding error, so its size is taken as at least a tenth of its
*scale*, which the table gives by field name. No scale is borrowed from another component.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from matport.runtime.structs import Floats

RTOL = 1e-9
"""Reordering sums moves a well-posed result by about 1e-12; a wrong statement moves it far more."""
SCALE_SHARE = 0.1
"""The least size of an entry, as a share of its scale."""


def _deviations(covs: Floats) -> Floats:
    """d x K standard deviations."""
    return np.sqrt(np.abs(np.atleast_3d(covs).diagonal().T))


def _covariance_scale(covs: Floats, struct: Mapping[str, Any]) -> Floats | float:
    if covs.ndim < 2 or covs.shape[0] != covs.shape[1]:
        return 0.0
    deviations = _deviations(covs)
    return (deviations[:, None] * deviations).reshape(covs.shape)


def _mean_scale(means: Floats, struct: Mapping[str, Any]) -> Floats | float:
    covs = np.asarray(struct.get("covs", 0.0))
    if covs.dtype.kind != "f":
        return 0.0
    if covs.size == means.size:  # one dimension
        return np.sqrt(np.abs(covs)).reshape(means.shape)
    if covs.ndim < 2 or _deviations(covs).size != means.size:
        return 0.0
    return _deviations(covs).reshape(means.shape)


def _typical(values: Floats, struct: Mapping[str, Any]) -> float:
    """The median size of the entries that are not 0."""
    sizes = np.abs(values[values != 0])
    return float(np.quantile(sizes, 0.5, method="lower")) if sizes.size else 0.0


class Rule(NamedTuple):
    fields: str
    scale: Callable[[Floats, Mapping[str, Any]], Floats | float] | None
    """Computes the scale from the expected values and the struct around them. None means exact."""
    slack: float = 0.0
    """An error that is always allowed."""
    spare: float = 0.0
    """The share of the entries that may be out of tolerance."""


TABLE = (
    # Labels and counts are exact.
    Rule("label labels L allClust_BD finalClust numMerge numComp cf", None),
    # Positive quantities, in which nothing cancels.
    Rule("weights weight df kappa var x", lambda values, struct: 0.0),
    # A covariance sums products as large as its two standard deviations.
    Rule("covs", _covariance_scale),
    # A mean sums coordinates as large as its component's standard deviation.
    Rule("means", _mean_scale),
    # A coordinate of a direction is as uncertain as the vector that it is part of.
    Rule(
        "mu expectation natural exp_params nat_params",
        lambda values, struct: np.linalg.norm(np.atleast_1d(values), axis=-1, keepdims=True),
    ),
    # The same for a centre, which is a column.
    Rule("C", lambda values, struct: np.linalg.norm(np.atleast_1d(values), axis=0, keepdims=True)),
    # A membership is an exponential, whose error grows with its exponent until it underflows.
    Rule("cp", lambda values, struct: (values + 1e-290) * np.abs(np.log(np.abs(values) + 1e-290))),
    # Logarithms and entropies, whose error does not shrink as they pass through zero.
    Rule("llh Y y s tE EME", lambda values, struct: 1.0),
    # The original works in single, where a patch can fall into another group or component.
    Rule("RecImage", lambda values, struct: 1.0, slack=0.01 / 255, spare=0.001),
)
OTHERWISE = Rule("", _typical)  # criteria, fitted lines and all else


def rule_for(field: str) -> Rule:
    """The table's row for a field name."""
    return next((rule for rule in TABLE if field in rule.fields.split()), OTHERWISE)
