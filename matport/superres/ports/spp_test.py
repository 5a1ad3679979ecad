"""Pick one group's patches: a port of MMPM/SPPTest.m, by Yuanfei Huang."""

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.runtime.calls import port
from matport.runtime.structs import Ints
from matport.superres.ports.checks import Features, check_spp_test


@port
def spp_test(fea: ArrayLike, v: ArrayLike, thres: ArrayLike) -> tuple[Features, Ints]:  # m:4
    """Select the patches whose curvature lies between two thresholds.

    Args:
        fea: a column of features for each of N patches.
        v: each patch's curvature (N).
        thres: the lower and upper thresholds, as `spp_pca` gives them.

    Returns:
        `fea_spp`, the selected columns, and `idx`, their numbers from 1.
    """
    fea, v, thres = check_spp_test(fea, v, thres)
    if thres[0] == -np.inf:  # m:9
        idx = matlab.find(v < thres[1])  # m:10
    elif thres[1] == np.inf:  # m:11
        idx = matlab.find(v >= thres[0])  # m:12
    else:
        idx = matlab.find((v >= thres[0]) & (v < thres[1]))  # m:14
    fea_spp = fea.take(idx - 1, axis=1)  # m:16
    return fea_spp, idx
