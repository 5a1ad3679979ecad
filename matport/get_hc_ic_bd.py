"""A hierarchy of von Mises-Fisher mixtures: a port of MBHC-FMM/get_HC_IC_BD.m, by Md Abul Hasnat.

The original recomputes every cluster at every level, but K levels hold only 2K - 1 different
subsets of the components. Here each subset is computed once, and a level is a list of `rows` into
the subsets' arrays. Inside, the directions X are 3 x N and have one column per point.

With K = 3, and components 1 and 3 merging first, the subsets are {1}, {2}, {3}, {1,3} and {1,2,3}.
The levels with 1, 2 and 3 clusters are then the rows [4], [3, 1] and [0, 1, 2].

Omitted:
    m:36-37,50-51,65,69,76-80,82  preallocation
    m:46,61,151,157               `clear`
    m:49,58,83,140                running indices
"""

import numpy as np
from numpy.typing import ArrayLike

from matport.get_theta_from_eta import newton
from matport.ic_values import ClassLikelihood, scores, sum_log_cp
from matport.runtime import matlab
from matport.runtime.blocks import Blocks
from matport.runtime.checks_mbhc import check_get_hc_ic_bd
from matport.runtime.products import with_ones
from matport.runtime.structs import AllIC, ClusterParams, Floats, Ints, Source, StructLike
from matport.runtime.vmf import Arithmetic


def get_hc_ic_bd(  # m:1
    vectors: ArrayLike, params: StructLike, *, literal: bool = False
) -> tuple[list[ClusterParams], AllIC, Ints]:
    """Merge the K components of `params`, fitted to `vectors` (N x 3), down to one.

    Returns `Clusters_Params`, `allIC_BD` and the N x K labels `allClust_BD`. Position k - 1 of each
    belongs to the level with k clusters.
    """
    X, mixture = check_get_hc_ic_bd(vectors, params, literal)
    eta, theta_cl, weight = mixture.expectation, mixture.natural, mixture.weight  # m:26-28
    cp, label = mixture.cp, mixture.label  # m:30-31
    numberOfCluster = len(weight)  # m:29,34
    N = X.shape[1]

    with Arithmetic(literal) as arithmetic, Blocks(N, 2 * numberOfCluster) as blocks:
        Z = merge_tree(eta, theta_cl, weight, arithmetic)  # m:64
        member, levels = subsets_by_level(Z)  # m:72

        # A merged cluster is the weighted mean of its members' expectation parameters.
        Up_weight = np.array([weight[subset].sum() for subset in member])  # m:100,122
        Up_eta = np.array([weight[subset] @ eta[subset] for subset in member])  # m:101
        Up_eta /= Up_weight[:, None]  # m:101
        merged = member.sum(axis=1) > 1  # m:97
        Up_eta[~merged] = eta  # m:123
        Up_eta, Up_theta_cl, source = from_expectation(Up_eta, arithmetic)  # m:105-106
        # After annihilateComp the labels still count the old components; the original ignores that.
        labelled = np.bincount(label[label <= numberOfCluster] - 1, minlength=numberOfCluster)
        numClMerge = merged * (member @ labelled)  # m:85,117-118

        Clusters_Params = [
            ClusterParams(
                src_params=Source(mu=source.mu[rows], kappa=source.kappa[rows]),  # m:143-144
                weight=Up_weight[rows],  # m:145
                exp_params=Up_eta[rows],  # m:146
                nat_params=Up_theta_cl[rows],  # m:147
            )
            for rows in levels
        ]

        likelihood = ClassLikelihood(source, Up_weight, arithmetic)  # m:152-154
        divergence_of = Divergence(Up_eta, arithmetic)
        allClust_BD = np.empty((numberOfCluster, N), dtype=np.int64)

        def point_sums(n: slice) -> tuple[Floats, Floats, Floats]:
            ucp = member @ cp[n].T  # m:115,137
            X1 = with_ones(X[:, n])
            divergence = divergence_of(X1)  # m:171
            terms = likelihood(X1)  # m:177
            llh, sumLCPOp = np.empty((2, numberOfCluster))
            for level, rows in enumerate(levels):  # m:68
                # The hard labels ignore the weights.
                labels = allClust_BD[level, n] = matlab.argmin(divergence[rows])  # m:175
                llh[level] = likelihood.mixture(terms[rows], X1, rows)[1].sum()  # m:177
                subset = rows[labels - 1] + 1  # each point's cluster, numbered among the subsets
                sumLCPOp[level] = sum_log_cp(subset, ucp)  # m:177
            return llh, sumLCPOp, arithmetic.entropy(ucp)  # m:186

        llh, sumLCPOp, entropy = blocks.sum(point_sums)

    valIC2 = [scores(N, k + 1, llh[k], sumLCPOp[k]) for k in range(numberOfCluster)]  # m:177
    allIC_BD = AllIC(
        BIC=np.array([valIC.BIC for valIC in valIC2]),  # m:179
        ICL=np.array([valIC.ICL for valIC in valIC2]),  # m:180
        AIC=np.array([valIC.AIC for valIC in valIC2]),  # m:181
        Beta_min=np.array([valIC.beta_min for valIC in valIC2]),  # m:182
        Beta_range=np.array([valIC.beta_range for valIC in valIC2]),  # m:183
        Beta_range_actVal=np.array([valIC.beta_range_actVal for valIC in valIC2]),  # m:184
        tE=np.array([entropy[rows].sum() for rows in levels]),  # m:186
        numMerge=np.array([numClMerge[rows].sum() for rows in levels]),  # m:187
    )
    return Clusters_Params, allIC_BD, allClust_BD.T


def merge_tree(eta: Floats, theta_cl: Floats, weight: Floats, arithmetic: Arithmetic) -> Floats:
    """Z: average linkage on the weighted Bregman divergences between the components."""
    bounded_eta, bounded_theta, source = from_expectation(eta, arithmetic)  # m:39-41
    # Only a collapsed component is moved by the bounds, and its theta has to move with it.
    eta, theta_cl = bounded_eta, np.where(bounded_eta == eta, theta_cl, bounded_theta)
    LNF = arithmetic.log_normalizer(source.kappa)  # m:43
    DLNF = np.vecdot(eta, theta_cl) - LNF  # m:44

    # The divergence is not symmetric and only i < j is taken, so the components' order matters.
    i, j = np.triu_indices(len(weight), 1)  # m:53-54
    Div_G = DLNF[i] - DLNF[j] - np.vecdot(eta[i] - eta[j], theta_cl[j])  # m:56
    distMat = weight[i] * weight[j] * Div_G  # m:57
    return matlab.linkage(distMat)  # m:64


def subsets_by_level(Z: Floats) -> tuple[np.ndarray, list[Ints]]:
    """The 2K - 1 subsets as rows of a mask over the components, and each level's rows of it."""
    numberOfCluster = len(Z) + 1
    member = np.zeros((2 * numberOfCluster - 1, numberOfCluster), dtype=bool)
    levels = []
    for numClust in range(numberOfCluster, 0, -1):  # m:68
        T = matlab.cluster(Z, numClust)  # m:72
        # Clusters are numbered in the order of their first members.
        cl_labels = np.array(list(dict.fromkeys(T.tolist())))  # m:73,88-89,91,94
        member[T - 1, np.arange(numberOfCluster)] = True  # m:93
        levels.append(cl_labels - 1)
    return member, levels[::-1]


def from_expectation(eta: Floats, arithmetic: Arithmetic) -> tuple[Floats, Floats, Source]:
    """Each row of eta, within bounds, with its natural parameter and its kappa and mu."""
    eta = arithmetic.bounded(eta)
    normEta = np.sqrt(np.vecdot(eta, eta))  # m:105,127
    normTheta = np.array([newton(D) for D in normEta.tolist()])  # m:106,128
    R_norm_theta = (1 / np.tanh(normTheta) - 1 / normTheta) / normTheta  # m:109,131
    theta_cl = eta / R_norm_theta[:, None]  # m:110,132
    mu = theta_cl / normTheta[:, None]  # m:113,135
    return eta, theta_cl, Source(kappa=normTheta, mu=mu)  # m:112,134


class Divergence:
    """The Bregman divergence of X1 = `with_ones(X)` from each row of eta, less a common term."""

    def __init__(self, eta: Floats, arithmetic: Arithmetic) -> None:
        eta, theta_cl2, source = from_expectation(eta, arithmetic)  # m:159-163
        LNF = arithmetic.log_normalizer(source.kappa)  # m:165
        DLNF = np.vecdot(eta, theta_cl2) - LNF  # m:166
        gradDLNF = theta_cl2  # m:167
        # -(DLNF + (x - eta) . gradDLNF) is linear in x.
        self.coefficients = -np.column_stack([gradDLNF, DLNF - np.vecdot(eta, gradDLNF)])  # m:169

    def __call__(self, X1: Floats) -> Floats:
        return self.coefficients @ X1  # m:170-171
