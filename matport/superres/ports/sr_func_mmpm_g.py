"""Super-resolution with Gaussian mixtures: a port of MMPM/SRFunc_MMPM_G.m, by Yuanfei Huang.

That file is SRFunc_MMPM_S.m with another density, for which it repeats `Means_LR` once per patch.
So the body is in `sr_func_mmpm_s.py`.
"""

from numpy.typing import ArrayLike

from matport.runtime.structs import Floats, StructLike
from matport.superres.ports.sr_func_mmpm_s import sr_func_mmpm


def sr_func_mmpm_g(imgs: ArrayLike, conf: StructLike, mix_match: ArrayLike) -> Floats:
    """Enlarge an image as `sr_func_mmpm_s` does, with a model whose mixtures are Gaussian."""
    return sr_func_mmpm(imgs, conf, mix_match, student=False)
