"""The data behind the picture: the points, and how each step changes what is drawn on them.

picture.js draws a state. A change is a dict that replaces some of the state's entries.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from matport.runtime.structs import Floats
from matport.tracing.page.events import EM, Steps, groups, own_steps
from matport.tracing.recorder import Recorder

MOST_POINTS = 600
"""More are thinned out evenly, since the page holds their labels for every iteration."""
MOST_COMPONENTS = 30
"""With more there is no picture, since nobody could tell them apart."""

Changes = Iterator[tuple[int, dict[str, Any]]]


class Picture(NamedTuple):
    kind: str
    """"plane" or "sphere"."""
    points: list[Any]
    changes: dict[int, dict[str, Any]]
    """By the position of the stop that makes them."""


def picture(recorded: Recorder) -> Picture | None:
    """The picture of EM in two dimensions, or of directions. Other traces have none."""
    fn, steps = recorded.stops[0].port.fn, own_steps(recorded.stops)
    counts = [step.value for _, step in steps if step.name in ("K", "k", "desNumComp")]
    if max(counts, default=0) > MOST_COMPONENTS:
        return None
    if fn in EM and len(recorded.data) == 2:
        shown = _thinned(recorded.data.shape[1])
        return Picture("plane", _rounded(recorded.data.T[shown]), dict(_em(steps, shown)))
    if fn in ("bd_vmfmm", "get_HC_IC_BD"):
        shown, turn = _thinned(len(recorded.data)), _facing(recorded.data)
        changes = _vmf_em if fn == "bd_vmfmm" else _hierarchy
        points = _rounded(recorded.data[shown] @ turn)
        return Picture("sphere", points, dict(changes(steps, shown, turn)))
    return None


def _em(steps: Steps, shown: Any) -> Changes:
    """`means`, `covs`, `labels`, the `columns` that R has, and the covariance on `trial`."""
    K, winners, trial = 0, [], dict[str, Any]()
    for position, step in steps:
        match step.name:
            case "K":
                K = step.value
            case "means":
                yield position, {"means": _rounded(step.value.T)}
            case "covs":
                yield position, {"covs": _rounded(step.value.T), "trial": None}
            case "label":
                winners = np.unique(step.value).tolist()
            case "R":
                whole = step.value.shape[1] == K
                change = {"columns": list(range(1, K + 1)) if whole else winners}
                if whole and np.allclose(step.value.sum(axis=1), 1):  # R holds memberships
                    change["labels"] = (step.value[shown].argmax(axis=1) + 1).tolist()
                yield position, change
            case "newcovs":
                trial = {"k": step.indices["k"], "cov": _rounded(step.value)}
                yield position, {"trial": trial}
            case "p" if step.value != 0:
                yield position, {"trial": trial | {"rejected": True}}
            case "llh":
                yield position, {"trial": None}


def _vmf_em(steps: Steps, shown: Any, turn: Floats) -> Changes:
    """The `components`' means, and `labels`."""
    for position, step in steps:
        if step.name == "eta":
            yield position, {"components": _rounded(step.value @ turn)}
        elif step.name == "clust":
            yield position, {"labels": step.value[shown].tolist()}


def _hierarchy(steps: Steps, shown: Any, turn: Floats) -> Changes:
    """As `_vmf_em`, and the tree's `merges`, this level's `groups` and its `clusters`' means.

    A point's label is the first component in its cluster, so colours last from level to level.
    """
    level: list[tuple[int, ...]] = []
    for position, step in steps:
        match step.name:
            case "eta":
                yield position, {"components": _rounded(step.value @ turn)}
            case "label":
                yield position, {"labels": step.value[shown].tolist()}
            case "Z":
                yield position, {"merges": step.value[:, :2].astype(int).tolist()}
            case "T":
                level = groups(step.value)
                yield position, {"groups": level, "clusters": []}
            case "Up_eta":
                yield position, {"clusters": _rounded(step.value @ turn)}
            case "allClust_BD":
                clusters = step.value[shown, len(level) - 1]
                yield position, {"labels": [level[cluster - 1][0] for cluster in clusters]}


def _thinned(N: int) -> Any:
    """The positions of the points to draw."""
    return np.linspace(0, N - 1, min(N, MOST_POINTS)).round().astype(int)


def _facing(vectors: Floats) -> Floats:
    """A rotation after which the vectors' mean points along the third axis, at the viewer."""
    mean = vectors[np.isfinite(vectors).all(axis=1)].sum(axis=0)
    _, _, axes = np.linalg.svd(mean[None])  # the mean's line, and two lines across it
    toward = axes[0] if axes[0] @ mean >= 0 else -axes[0]
    return np.column_stack([axes[1], np.cross(toward, axes[1]), toward])


def _rounded(array: Any) -> Any:
    """Nested lists of numbers with 8 digits, and None for what JSON cannot hold."""
    if np.ndim(array):
        return [_rounded(part) for part in array]
    return float(f"{array:.8g}") if np.isfinite(array) else None
