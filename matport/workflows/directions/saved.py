"""Rebuild an MBHCFit from the variables of a saved file."""

from dataclasses import fields
from typing import Any

import numpy as np

from matport.files.values import Struct
from matport.runtime import arguments as arg
from matport.runtime.checks.mbhc import check_params
from matport.runtime.structs import AllIC, ClusterParams, Source
from matport.workflows.directions.result import MBHCFit
from matport.workflows.observations import stored_labels

FIRST_SETTINGS: dict[str, Any] = {
    "selection": "unknown",
    "criterion": "BIC",
    "wt": [1.0, 30.0],
    "iterations": 0,
    "stop_reason": "unknown",
    "literal": False,
    "weighted": False,
    "normalize": False,
    "white": 0,
    "tree": [],
}
"""The settings of a file that has none. Release 0.1.0 wrote those, with the authors' labels."""


def _level(value: Struct, k: int) -> ClusterParams:
    def part(array: Any, name: str, *shape: int) -> Any:
        return arg.shaped(array, f"Clusters_Params{{{k}}}.{name}", shape, "", finite=False)

    source = Source(part(value.src_params.kappa, "kappa", k), part(value.src_params.mu, "mu", k, 3))
    rest = (part(value[name], name, k, 3) for name in ("exp_params", "nat_params"))
    return ClusterParams(source, part(value.weight, "weight", k), *rest)


def restore(found: Struct) -> MBHCFit:
    """The fit in a file's variables. What an earlier release did not save is derived or unknown."""
    levels = [_level(level, k) for k, level in enumerate(found.Clusters_Params, 1)]
    K = len(levels)
    criteria: dict[str, Any] = {
        field.name: np.reshape(found.allIC_BD[field.name], (K, -1) if "range" in field.name else K)
        for field in fields(AllIC)
    }
    criteria["numMerge"] = criteria["numMerge"].astype(np.int64)
    allClust_BD = stored_labels(found.allClust_BD, "allClust_BD", K).reshape(-1, K)
    numComp = arg.cluster_count(found.numComp, "numComp", K)
    labels = stored_labels(found.get("labels", allClust_BD[:, numComp - 1]), "labels", K).ravel()
    settings = FIRST_SETTINGS | dict(found.get("settings", {}))
    scores = found.get("scores", list(enumerate(criteria[settings["criterion"]], 1)))
    return MBHCFit(
        start=np.ravel(found.start).astype(np.int64) if "start" in found else None,
        params=check_params(found.params),
        Clusters_Params=levels,
        allIC_BD=AllIC(**criteria),
        allClust_BD=allClust_BD,
        tree=np.reshape(settings["tree"], (-1, 3)),
        iterations=int(settings["iterations"]),
        stop_reason=settings["stop_reason"],
        scores={int(k): float(score) for k, score in np.reshape(scores, (-1, 2))},
        numComp=numComp,
        selection=settings["selection"],
        labels=labels,
        used=np.ravel(found.get("used", labels)) > 0,
        seed=arg.whole(found.seed, "seed", least=0),
        criterion=settings["criterion"],
        wt=np.ravel(settings["wt"]),
        literal=bool(settings["literal"]),
        weighted=bool(settings["weighted"]),
        normalize=bool(settings["normalize"]),
        white=float(settings["white"]),
        image_shape=np.shape(found.label_image) if "label_image" in found else None,
    )
