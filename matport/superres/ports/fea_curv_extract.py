"""Curvature from derivatives: a port of MMPM/fea_curv_extract.m, by Yuanfei Huang."""

from numpy.typing import ArrayLike

from matport.matlab import eps
from matport.runtime.calls import port
from matport.superres.ports.checks import Features, check_fea_curv_extract


@port
def fea_curv_extract(fea: ArrayLike, patch_size: int) -> tuple[Features, Features]:  # m:5
    """Each pixel's second derivatives along its gradient and across it.

    Args:
        fea: 5 * patch_size x N: the derivatives x, y, xx, yy and xy of N patches, from `extract`.
        patch_size: the number of pixels in a patch.

    Returns:
        `fea_curv1` (along) and `fea_curv2` (across), patch_size x N. They are single if `fea` is.
    """
    fea, patch_size = check_fea_curv_extract(fea, patch_size)
    fea_x = fea[:patch_size]  # m:10
    fea_y = fea[patch_size : 2 * patch_size]  # m:11
    fea_xx = fea[2 * patch_size : 3 * patch_size]  # m:12
    fea_yy = fea[3 * patch_size : 4 * patch_size]  # m:13
    fea_xy = fea[4 * patch_size : 5 * patch_size]  # m:14

    fea_down = (fea_x * fea_x + fea_y * fea_y) + eps  # m:16
    fea_curv1 = fea_x * fea_x * fea_xx + 2 * fea_x * fea_y * fea_xy + fea_y * fea_y * fea_yy  # m:17
    fea_curv2 = fea_y * fea_y * fea_xx - 2 * fea_x * fea_y * fea_xy + fea_x * fea_x * fea_yy  # m:18
    fea_curv1 /= fea_down  # m:19
    fea_curv2 /= fea_down  # m:20
    return fea_curv1, fea_curv2
