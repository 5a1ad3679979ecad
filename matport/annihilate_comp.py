"""Drop near-empty components: a port of MBHC-FMM/annihilateComp.m, by Md Abul Hasnat."""

import numpy as np

from matport.runtime.calls import port
from matport.runtime.checks.mbhc import check_annihilate_comp
from matport.runtime.structs import Params, StructLike


@port
def annihilate_comp(params: StructLike) -> Params:  # m:1
    """Remove the components whose weight is below 0.0005.

    Args:
        params: a mixture of K components, as `bd_vmfmm` returns it. It need not have `label`.

    Returns:
        A copy without them. As in the original, the weights and memberships are not rescaled to
        sum to 1, and the labels keep their old numbers.
    """
    params = check_annihilate_comp(params)
    wt = params.weight  # m:21

    indx = np.empty(0, np.int64)  # m:23
    for i in range(len(wt)):  # m:24
        if wt[i] < 0.0005:  # m:25
            indx = np.append(indx, i + 1)  # m:26

    if len(indx):  # m:30
        params.cp = np.delete(params.cp, indx - 1, axis=1)  # m:31
        params.expectation = np.delete(params.expectation, indx - 1, axis=0)  # m:32
        params.natural = np.delete(params.natural, indx - 1, axis=0)  # m:33
        params.weight = np.delete(params.weight, indx - 1)  # m:34

        params.source.kappa = np.delete(params.source.kappa, indx - 1)  # m:36
        params.source.mu = np.delete(params.source.mu, indx - 1, axis=0)  # m:37
    return params
