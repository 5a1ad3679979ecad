"""Define one group of patches and its features: a port of MMPM/SPP_PCA.m, by Yuanfei Huang.

Differs:
    m:29,33,34  up to sign: each LAPACK chooses the signs of eigenvectors in its own way
"""

from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.runtime.calls import port
from matport.runtime.structs import Floats, Ints
from matport.superres.ports.checks import check_spp_pca, require_variation


@port
def spp_pca(  # m:4
    fea: ArrayLike, v: ArrayLike, delta_now: float, delta_next: float
) -> tuple[Floats, Floats, Ints, Floats]:
    """Select the patches between two quantiles of curvature, and find their principal axes.

    Args:
        fea: a column of features for each of N patches.
        v: each patch's curvature (N).
        delta_now, delta_next: the lower and upper quantiles, from 0 to 1.

    Returns:
        `fea_spp_pca`, the selected columns on those axes; `V_pca`, the axes as columns, the
        strongest last; `idx`, the patches' numbers from 1; and `thres`, the two thresholds on v.
    """
    fea, v, delta_now, delta_next = check_spp_pca(fea, v, delta_now, delta_next)
    N = fea.shape[1]  # m:9
    v_s = np.sort(v)  # m:10
    if delta_now == 0:  # m:11
        thres_next = v_s[ceil(N * delta_next) - 1]  # m:12
        idx = matlab.find(v < thres_next)  # m:13
        thres = -np.inf  # m:14
    elif delta_next == 1:  # m:15
        thres = v_s[ceil(N * delta_now) - 1]  # m:16
        idx = matlab.find(v >= thres)  # m:17
        thres_next = np.inf  # m:18
    else:
        thres = v_s[ceil(N * delta_now) - 1]  # m:20
        thres_next = v_s[ceil(N * delta_next) - 1]  # m:21
        idx = matlab.find((v >= thres) & (v < thres_next))  # m:22
    thres = np.array([thres, thres_next], float)  # type: ignore[assignment]  # m:24
    # From here the port works in double, even where the original stays in single.
    fea_spp = fea.take(idx - 1, axis=1).astype(float, copy=False)  # m:25
    require_variation(fea_spp, delta_now, delta_next)  # raises where line 31 would be 0/0

    # The features are not centred. The weakest axes, with 0.1% of the energy, are dropped.
    C = matlab.mtimes(fea_spp, fea_spp.T)  # m:28
    V, D = matlab.eig(C)  # m:29
    D = np.diag(D)  # m:30
    D = np.cumsum(D) / np.sum(D)  # m:31
    k = matlab.find(D >= 1e-3)[0]  # m:32
    V_pca = V[:, k - 1 :]  # m:33
    fea_spp_pca = matlab.mtimes(V_pca.T, fea_spp)  # m:34
    return fea_spp_pca, V_pca, idx, np.asarray(thres)
