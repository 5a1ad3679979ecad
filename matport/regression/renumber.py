"""Put a result's clusters in the order of another's."""

from copy import deepcopy
from typing import Any

import numpy as np

from matport.files.values import Struct

CLUSTER_AXIS = {"means": 1, "C": 1, "cp": 1, "covs": 2} | dict.fromkeys(
    ("expectation", "natural", "mu", "exp_params", "nat_params"), 0
)
"""For each field that is a matrix, the axis that runs over the clusters."""
VECTORS = ("weights", "weight", "df", "kappa")
LABELS = ("label", "L")
CENTRES = ("means", "C", "expectation", "exp_params")


def renumbered(actual: Struct, expected: Struct) -> Struct:
    """A copy of `actual` whose clusters pair off with the nearest of `expected`.

    The two must have the same fields and sizes.
    """
    result = deepcopy(actual)
    if "Clusters_Params" not in result:
        for name in result:
            if isinstance(result[name], dict):
                _reorder(result[name], expected[name])
        _reorder(result, expected)
        return result
    for k, level in enumerate(result.Clusters_Params):
        number = _reorder(level, expected.Clusters_Params[k])
        if "allClust_BD" in result:
            result.allClust_BD[:, k] = number[result.allClust_BD[:, k] - 1]
    return result


def _reorder(actual: Struct, expected: Struct) -> np.ndarray:
    """Reorder one mixture in place, and return each old cluster's new number."""
    name = next((name for name in CENTRES if name in actual), None)
    if name is None:
        return np.array([1])
    ours, theirs = (
        np.atleast_2d(s[name]).swapaxes(0, CLUSTER_AXIS[name]) for s in (actual, expected)
    )
    with np.errstate(all="ignore"):
        order = np.array([np.abs(ours - centre).sum(axis=1).argmin() for centre in theirs])
    if len(order) == 1 or len(set(order)) < len(order):  # the clusters do not pair off one to one
        return np.arange(len(order)) + 1
    number = order.argsort() + 1

    def permute(struct: dict[str, Any]) -> None:
        for field, value in struct.items():
            if isinstance(value, dict):
                permute(value)
            elif field in CLUSTER_AXIS:
                struct[field] = value.take(order, CLUSTER_AXIS[field])
            elif field in VECTORS:
                struct[field] = value.ravel()[order].reshape(value.shape)
            elif field in LABELS:
                new_labels = number.take(value - 1, mode="clip")
                struct[field] = np.where(value > len(number), value, new_labels)

    permute(actual)
    return number
