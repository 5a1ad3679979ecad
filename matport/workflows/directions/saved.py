"""Rebuild an MBHCFit from the variables of a saved file."""

from dataclasses import fields
from typing import Any

import numpy as np

from matport.files.values import Struct
from matport.runtime import arguments as arg
from matport.runtime.checks.mbhc import check_annihilate_comp
from matport.runtime.structs import AllIC, ClusterParams, Source
from matport.workflows.directions.result import MBHCFit
from matport.workflows.observations import stored_labels


def _level(value: Struct, k: int) -> ClusterParams:
    def part(array: Any, name: str, *shape: int) -> Any:
        return arg.shaped(array, f"Clusters_Params{{{k}}}.{name}", shape, "", finite=False)

    source = Source(part(value.src_params.kappa, "kappa", k), part(value.src_params.mu, "mu", k, 3))
    rest = (part(value[name], name, k, 3) for name in ("exp_params", "nat_params"))
    return ClusterParams(source, part(value.weight, "weight", k), *rest)


def restore(found: Struct) -> MBHCFit:
    levels = [_level(level, k) for k, level in enumerate(found.Clusters_Params, 1)]
    K = len(levels)
    scores: dict[str, Any] = {
        field.name: np.reshape(found.allIC_BD[field.name], (K, -1) if "range" in field.name else K)
        for field in fields(AllIC)
    }
    fit = MBHCFit(
        params=check_annihilate_comp(found.params),
        Clusters_Params=levels,
        allIC_BD=AllIC(**scores | {"numMerge": scores["numMerge"].astype(np.int64)}),
        allClust_BD=stored_labels(found.allClust_BD, "allClust_BD", K).reshape(-1, K),
        numComp=arg.cluster_count(found.numComp, "numComp", K),
        seed=arg.whole(found.seed, "seed", least=0),
        image_shape=np.shape(found.label_image) if "label_image" in found else None,
        # A file without settings has the authors' labels, which the defaults here stand for.
        **found.get("settings", {}),
    )
    fit.wt, fit.tree = np.ravel(fit.wt), np.reshape(fit.tree, (-1, 3))
    fit.iterations = int(fit.iterations)
    for switch in "literal", "weighted", "normalize":
        setattr(fit, switch, bool(getattr(fit, switch)))
    return fit
