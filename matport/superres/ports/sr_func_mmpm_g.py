"""Super-resolution with Gaussian mixtures: a port of MMPM/SRFunc_MMPM_G.m, by Yuanfei Huang.

That file is SRFunc_MMPM_S.m with another density, for which it repeats `Means_LR` once per patch.
So the body is in `sr_func_mmpm_s.py`.
"""

from numpy.typing import ArrayLike

from matport.runtime.structs import Floats, StructLike
from matport.superres.ports.sr_func_mmpm_s import sr_func_mmpm


def sr_func_mmpm_g(imgs: ArrayLike, conf: StructLike, mix_match: ArrayLike) -> Floats:
    """Enlarge an image as `sr_func_mmpm_s` does, with a model whose mixtures are Gaussian.

    Args:
        imgs: the image, a matrix of grey levels from 0 to 255.
        conf: a trained model, with a mixture for each group of patches. It needs no `df`.
        mix_match: for each group, how many of a patch's likeliest components to blend.

    Returns:
        `RecImage`, the enlarged image, with grey levels from about 0 to 1.
    """
    return sr_func_mmpm(imgs, conf, mix_match, student=False)
