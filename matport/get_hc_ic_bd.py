"""A hierarchy of von Mises-Fisher mixtures: a port of MBHC-FMM/get_HC_IC_BD.m, by Md Abul Hasnat.

A component has three descriptions: its mean `eta`; its direction `mu` and concentration `kappa`;
and `theta` = kappa * mu. Loop indices count from 0. `repair` is not in the original: it replaces
NaN and Inf, and bounds the length of eta so that kappa stays between 3e-6 and 1e7. With
`literal=True` it does nothing.

Omitted:
    m:46,61,151,157  `clear`

Differs:
    m:49,58,83,140   0-based: a running position
    m:72             renumbered: each program numbers the groups in its own way
    m:91             one of those numbers
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.get_theta_from_eta import get_theta_from_eta
from matport.ic_values import ic_values
from matport.runtime.calls import notify, port
from matport.runtime.checks.mbhc import check_get_hc_ic_bd
from matport.runtime.repair import Repair
from matport.runtime.structs import AllIC, ClusterParams, Floats, Ints, Param, StructLike, blank


@port
def get_hc_ic_bd(  # m:1
    vectors: ArrayLike,
    params: StructLike,
    *,
    literal: bool = False,
    callback: Callable[[Floats], object] | None = None,
) -> tuple[list[ClusterParams], AllIC, Ints]:
    """Merge a mixture's K components down to one, and score every level on N directions.

    Args:
        vectors: N x 3, one unit vector in each row.
        params: the mixture, as `bd_vmfmm` returns it: `expectation` and `natural` (K x 3),
            `weight` (K), the memberships `cp` (N x K) and `label` (N).
        literal: keep the original's NaN and Inf.
        callback: receives the tree `Z`.

    Returns:
        `Clusters_Params`, the K mixtures; `allIC_BD`, their criteria; and `allClust_BD` (N x K),
        their labels from 1. Position k - 1 of each belongs to the level with k clusters.
    """
    vectors, params = check_get_hc_ic_bd(vectors, params, literal=literal)
    repair = Repair(literal)
    eta = params.expectation  # m:26
    theta_cl = params.natural  # m:27
    eta, theta_cl = repair.components(eta, theta_cl)
    weight = params.weight  # m:28
    k = len(weight)  # m:29
    cp = params.cp  # m:30
    label = params.label  # m:31

    numberOfCluster = k  # m:34

    LNF = np.zeros(numberOfCluster)  # m:36
    DLNF = np.zeros(numberOfCluster)  # m:37
    normEta, normTheta = np.empty((2, numberOfCluster))

    for j in range(numberOfCluster):  # m:39
        normEta[j] = np.sqrt(eta[j] @ eta[j])  # m:40
        normTheta[j] = get_theta_from_eta(normEta[j])  # m:41

        # The density is exp(theta'x - LNF), and DLNF is the convex dual of LNF.
        LNF[j] = np.log(4 * np.pi * np.sinh(normTheta[j]) / normTheta[j])  # m:43
        LNF[j] = repair.sinh_overflow(LNF[j], normTheta[j])
        DLNF[j] = eta[j] @ theta_cl[j] - LNF[j]  # m:44

    indx = 0  # m:49
    Div_G = np.zeros(numberOfCluster * (numberOfCluster - 1) // 2)  # m:50
    distMat = np.zeros(Div_G.shape)  # m:51

    # The divergence is not symmetric and only i < j is taken, so the components' order matters.
    for i in range(numberOfCluster - 1):  # m:53
        for j in range(i + 1, numberOfCluster):  # m:54
            Div_G[indx] = DLNF[i] - DLNF[j] - (eta[i] - eta[j]) @ theta_cl[j]  # m:56
            distMat[indx] = weight[i] * weight[j] * Div_G[indx]  # m:57
            indx += 1  # m:58

    Z = matlab.linkage(distMat, "average")  # m:64
    if callback:
        notify(callback, Z.copy())
    Clusters_Params = [blank(ClusterParams) for _ in range(numberOfCluster)]  # m:65
    # MATLAB makes these two grow as it assigns to them.
    allIC_BD = AllIC.for_levels(numberOfCluster)
    allClust_BD = np.empty((len(vectors), numberOfCluster), np.int64, order="F")

    # The levels are independent: `parfor` runs its body for each, here and now, on threads.
    @matlab.parfor(range(numberOfCluster, 0, -1), size=vectors.size)  # m:68
    def _(numClust: int) -> None:
        ucp = matlab.zeros(len(vectors), numClust)  # m:69

        # T gives each of the K components its group at this level.
        T = matlab.cluster(Z, maxclust=numClust)  # m:72
        isConsidered = np.zeros(T.shape)  # m:73

        Up_eta = np.zeros((numClust, eta.shape[1]))  # m:76
        Up_theta_cl = np.zeros((numClust, theta_cl.shape[1]))  # m:77
        Up_weight = np.zeros(numClust)  # m:78
        update_mu = np.zeros((numClust, eta.shape[1]))  # m:79
        update_kappa = np.zeros(numClust)  # m:80
        normUp_eta, normUp_theta, R_norm_Up_theta = np.empty((3, numClust))

        subset_cl = [np.empty(0, np.int64)] * numClust  # m:82
        indx = 0  # m:83

        numClMerge = 0  # m:85

        # The groups become clusters in the order of their first members.
        for i in range(numberOfCluster):  # m:88
            if isConsidered[i]:  # m:89
                continue

            cl_label = T[i]  # m:91
            subset_cl[indx] = matlab.find(T == cl_label)  # m:93
            isConsidered[subset_cl[indx] - 1] = 1  # m:94

            if len(subset_cl[indx]) > 1:  # m:97
                # A merged cluster's mean is the weighted mean of its members' means.
                Up_weight[indx] = matlab.sum(weight[subset_cl[indx] - 1])  # m:100
                Up_eta[indx] = (  # m:101
                    matlab.sum(weight[subset_cl[indx] - 1, None] * eta[subset_cl[indx] - 1])
                    / Up_weight[indx]
                )
                Up_eta[indx] = repair.bounded(Up_eta[indx])

                ucp[:, indx] = matlab.sum(matlab.columns(cp, subset_cl[indx]), 2)  # m:115

                # After annihilateComp the labels still number the old components.
                for ijk in range(len(subset_cl[indx])):  # m:117
                    numClMerge += len(matlab.find(label == subset_cl[indx][ijk]))  # m:118
            else:
                Up_weight[indx] = weight[subset_cl[indx][0] - 1]  # m:122
                Up_eta[indx] = eta[subset_cl[indx][0] - 1]  # m:123

                ucp[:, indx] = cp[:, subset_cl[indx][0] - 1]  # m:137

            # From eta to kappa, theta and mu. The original has this in the middle of both branches.
            normUp_eta[indx] = np.sqrt(Up_eta[indx] @ Up_eta[indx])  # m:105,127
            normUp_theta[indx] = get_theta_from_eta(normUp_eta[indx])  # m:106,128

            R_norm_Up_theta[indx] = (  # m:109,131
                1 / np.tanh(normUp_theta[indx]) - 1 / normUp_theta[indx]
            ) / normUp_theta[indx]
            Up_theta_cl[indx] = Up_eta[indx] / R_norm_Up_theta[indx]  # m:110,132

            update_kappa[indx] = normUp_theta[indx]  # m:112,134
            update_mu[indx] = Up_theta_cl[indx] / normUp_theta[indx]  # m:113,135

            indx += 1  # m:140

        Clusters_Params[numClust - 1].src_params.mu = update_mu  # m:143
        Clusters_Params[numClust - 1].src_params.kappa = update_kappa  # m:144
        Clusters_Params[numClust - 1].weight = Up_weight  # m:145
        Clusters_Params[numClust - 1].exp_params = Up_eta  # m:146
        Clusters_Params[numClust - 1].nat_params = Up_theta_cl  # m:147

        prms = blank(Param)  # an empty struct
        prms.mu = update_mu  # m:152
        prms.kappa = update_kappa  # m:153
        prms.weight = Up_weight  # m:154

        normEta2, normTheta2, R_norm_theta2 = np.empty((3, numClust))
        Log_Normalizing_Function, Dual_Log_Normalizing_Function = np.empty((2, numClust))
        theta_cl2, gradDLNF = np.empty((2, numClust, 3))
        sufStat_minus_expectParam = matlab.empty(len(vectors), 3, numClust)
        innerProdTerm, divergence = matlab.empty(*ucp.shape), matlab.empty(*ucp.shape)

        for j in range(numClust):  # m:159
            normEta2[j] = np.sqrt(Up_eta[j] @ Up_eta[j])  # m:160
            normTheta2[j] = get_theta_from_eta(normEta2[j])  # m:161
            R_norm_theta2[j] = (  # m:162
                1 / np.tanh(normTheta2[j]) - 1 / normTheta2[j]
            ) / normTheta2[j]
            theta_cl2[j] = Up_eta[j] / R_norm_theta2[j]  # m:163

            Log_Normalizing_Function[j] = np.log(  # m:165
                4 * np.pi * np.sinh(normTheta2[j]) / normTheta2[j]
            )
            Log_Normalizing_Function[j] = repair.sinh_overflow(
                Log_Normalizing_Function[j], normTheta2[j]
            )
            Dual_Log_Normalizing_Function[j] = (  # m:166
                Up_eta[j] @ theta_cl2[j] - Log_Normalizing_Function[j]
            )
            gradDLNF[j] = theta_cl2[j]  # m:167

            # Each point's Bregman divergence from cluster j, less a term common to all j.
            sufStat_minus_expectParam[:, :, j] = vectors - Up_eta[j]  # m:169
            innerProdTerm[:, j] = sufStat_minus_expectParam[:, :, j] @ gradDLNF[j]  # m:170
            divergence[:, j] = -(Dual_Log_Normalizing_Function[j] + innerProdTerm[:, j])  # m:171

        # The hard labels ignore the weights.
        _, allClust_BD[:, numClust - 1] = matlab.min(divergence, dim=2)  # m:175
        del sufStat_minus_expectParam, innerProdTerm, divergence

        valIC2 = ic_values(  # m:177
            vectors, prms, allClust_BD[:, numClust - 1], ucp, literal=literal
        )

        allIC_BD.BIC[numClust - 1] = valIC2.BIC  # m:179
        allIC_BD.ICL[numClust - 1] = valIC2.ICL  # m:180
        allIC_BD.AIC[numClust - 1] = valIC2.AIC  # m:181
        allIC_BD.Beta_min[numClust - 1] = valIC2.beta_min  # m:182
        allIC_BD.Beta_range[numClust - 1] = valIC2.beta_range  # m:183
        allIC_BD.Beta_range_actVal[numClust - 1] = valIC2.beta_range_actVal  # m:184

        allIC_BD.tE[numClust - 1] = -np.sum(repair.zero_log_zero(ucp * matlab.log2(ucp)))  # m:186
        allIC_BD.numMerge[numClust - 1] = numClMerge  # m:187

    return Clusters_Params, allIC_BD, allClust_BD
