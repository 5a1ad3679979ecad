"""Drop near-empty components: a port of MBHC-FMM/annihilateComp.m, by Md Abul Hasnat."""

from matport.runtime.checks_mbhc import check_annihilate_comp
from matport.runtime.structs import Params, StructLike


def annihilate_comp(params: StructLike) -> Params:  # m:1
    """A copy of `params` without the components whose weight is below 0.0005.

    As in the original, the weights and memberships are not rescaled to sum to 1, and the labels
    keep their old numbers.
    """
    params = check_annihilate_comp(params)
    wt = params.weight  # m:21
    keep = ~(wt < 0.0005)  # m:23-26

    # Keeping everything makes a copy, so the original's test for an empty list is not needed.
    params.cp = params.cp[:, keep]  # m:30-31
    params.expectation = params.expectation[keep]  # m:32
    params.natural = params.natural[keep]  # m:33
    params.weight = params.weight[keep]  # m:34

    params.source.kappa = params.source.kappa[keep]  # m:36
    params.source.mu = params.source.mu[keep]  # m:37
    return params
