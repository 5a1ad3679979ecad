"""Drop near-empty components: a port of MBHC-FMM/annihilateComp.m, by Md Abul Hasnat."""

import numpy as np

from matport.runtime.checks_mbhc import check_annihilate_comp
from matport.runtime.structs import Params, StructLike


def annihilate_comp(params: StructLike) -> Params:  # m:1
    """A copy of `params` without the components whose weight is below 0.0005.

    As in the original, the weights and memberships are not rescaled to sum to 1, and the labels
    keep their old numbers.
    """
    params = check_annihilate_comp(params)
    wt = params.weight  # m:21
    indx = np.flatnonzero(wt < 0.0005)  # m:23-26

    # Deleting nothing makes a copy, so the original's test for an empty list is not needed.
    params.cp = np.delete(params.cp, indx, axis=1)  # m:30-31
    params.expectation = np.delete(params.expectation, indx, axis=0)  # m:32
    params.natural = np.delete(params.natural, indx, axis=0)  # m:33
    params.weight = np.delete(params.weight, indx)  # m:34

    params.source.kappa = np.delete(params.source.kappa, indx)  # m:36
    params.source.mu = np.delete(params.source.mu, indx, axis=0)  # m:37
    return params
