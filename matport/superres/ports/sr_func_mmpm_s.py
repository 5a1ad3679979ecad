"""Super-resolution with Student-t mixtures: a port of MMPM/SRFunc_MMPM_S.m, by Yuanfei Huang.

Each mixture models a joint vector: first the patch_size^2 pixels of detail that bicubic enlargement
misses (HR), then the features of the enlarged patch (LR). Given LR, it predicts HR. The original
stops on a group without patches, which the port passes over.

Omitted:
    m:44,62  `clear`

At once:
    m:39-40  for all the patches and their likeliest components
"""

import numpy as np
from numpy.typing import ArrayLike

from matport import matlab
from matport.loggausspdf import loggausspdf
from matport.logstudentpdf import logstudentpdf
from matport.logsumexp import logsumexp
from matport.runtime.calls import port
from matport.runtime.structs import Floats, StructLike
from matport.superres.imresize import imresize
from matport.superres.ports.checks import check_sr_func
from matport.superres.ports.extract import extract
from matport.superres.ports.fea_curv_extract import fea_curv_extract
from matport.superres.ports.overlap_add import overlap_add
from matport.superres.ports.sampling_grid import sampling_grid
from matport.superres.ports.spp_test import spp_test


def sr_func_mmpm_s(imgs: ArrayLike, conf: StructLike, mix_match: ArrayLike) -> Floats:
    """Enlarge a grey image by `conf.scale`.

    Args:
        imgs: the image, a matrix of grey levels from 0 to 255.
        conf: a trained model, with a mixture for each group of patches.
        mix_match: for each group, how many of a patch's likeliest components to blend.

    Returns:
        `RecImage`, the enlarged image, with grey levels from about 0 to 1.
    """
    return sr_func_mmpm(imgs, conf, mix_match, student=True)


@port
def sr_func_mmpm(  # m:4
    imgs: ArrayLike, conf: StructLike, mix_match: ArrayLike, *, student: bool
) -> Floats:
    """The body of both SRFunc files, with the line numbers of SRFunc_MMPM_S.m.

    The arguments and the result are those of `sr_func_mmpm_s`. `student` chooses the Student-t
    density, and otherwise the Gaussian.
    """
    imgs, conf, mix_match = check_sr_func(imgs, conf, mix_match, student=student)
    patch_size = conf.scale * 3  # m:9
    imgs = imgs / 255  # m:10
    # conf.interpolate_kernel has been checked to be bicubic.
    midres = imresize(imgs, conf.scale)  # m:11
    fea_lr = extract(conf, midres, conf.scale, conf.curv_filters)  # m:12
    RecPatches_1 = matlab.zeros(patch_size**2, fea_lr.shape[1])  # m:13

    # v is large on an edge and small on a smooth or noisy patch. It decides the patch's group.
    fea_curv1, fea_curv2 = fea_curv_extract(fea_lr, patch_size**2)  # m:15
    C = np.abs(np.abs(fea_curv1) - np.abs(fea_curv2))  # m:16
    v = matlab.median(C)  # m:17
    del fea_curv1, fea_curv2, C
    HR, LR = slice(patch_size**2), slice(patch_size**2, None)

    for ii in range(len(conf.maxK)):  # m:19
        fea_lr_spp, idx_high = spp_test(fea_lr, v, conf.SPPthres[ii])  # m:21
        if not len(idx_high):  # the original stops on a group without patches
            continue
        ModelMeans = conf.model[ii].means  # m:22
        ModelCovs = conf.model[ii].covs  # m:23
        ModelWeights = conf.model[ii].weights  # m:24
        ModelDf = np.asarray(conf.model[ii].df)  # m:25

        Patches = matlab.mtimes(conf.V_pca[ii].T, fea_lr_spp)  # m:27
        Respons = np.zeros((ModelMeans.shape[1], fea_lr_spp.shape[1]))  # m:28
        del fea_lr_spp

        # Each patch's memberships, from the LR part of each component alone.
        @matlab.parfor(ModelMeans.shape[1], size=Patches.size)  # m:30
        def _(k: int) -> None:
            Means_LR = ModelMeans[LR, k]  # m:31
            Covs_LR = ModelCovs[LR, LR, k]  # m:32
            Respons[k] = np.log(ModelWeights[k]) + (  # m:33
                logstudentpdf(Patches, ModelDf[k], Means_LR, Covs_LR)[0]
                if student
                else loggausspdf(Patches, Means_LR, Covs_LR)[0]
            )

        T = np.reshape(logsumexp(Respons, 1), -1)  # m:35
        Respons = matlab.exp(matlab.bsxfun(np.subtract, Respons, T))  # m:36
        # The likeliest components are sorted last. Their memberships are rescaled to sum to 1.
        idx = matlab.sort_index(Respons)  # m:37
        max_Respons = idx[len(idx) - mix_match[ii] :].copy()  # m:38
        Respons_1 = np.take_along_axis(Respons, max_Respons - 1, axis=0)  # m:41
        del Respons, idx
        Respons_mean = matlab.sum(Respons_1, 1)  # m:45
        Respons_1 /= Respons_mean  # m:46
        RecPatches = matlab.zeros(patch_size**2, Patches.shape[1])  # m:47
        Cond_means = matlab.zeros(patch_size**2, Patches.shape[1])  # m:48

        # Within a component, the expected HR is linear in LR: the Wiener filter.
        for j in range(mix_match[ii]):  # m:50
            for k in range(ModelMeans.shape[1]):  # m:51
                Indx = matlab.find(max_Respons[j] == k + 1)  # m:52
                Patches_1 = Patches.take(Indx - 1, axis=1)  # m:53
                Patches_diff = Patches_1 - ModelMeans[LR, k, None]  # m:54
                WienFilter = matlab.mrdivide(ModelCovs[HR, LR, k], ModelCovs[LR, LR, k])  # m:55
                Cond_means[:, Indx - 1] = (
                    WienFilter @ Patches_diff + ModelMeans[HR, k, None]
                )  # m:57
            Recon = Cond_means * Respons_1[j]  # m:59
            RecPatches += Recon  # m:60
        RecPatches_1[:, idx_high - 1] = RecPatches  # m:63

    imHR_size = np.array(imgs.shape) * conf.scale  # m:65
    grid = sampling_grid(imHR_size, conf.window, conf.overlap, conf.border, conf.scale)  # m:66
    RecImg = overlap_add(RecPatches_1, imHR_size, grid)  # m:67
    RecImage = RecImg + midres  # m:68
    return RecImage  # m:70
