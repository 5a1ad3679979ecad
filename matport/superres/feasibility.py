"""Refuse a training job that cannot succeed, before the work begins."""

import math
from collections.abc import Sequence
from itertools import pairwise

from matport.runtime.checks.mmpm import em_doubles
from matport.runtime.errors import MatportError
from matport.runtime.memory import require_memory
from matport.runtime.wording import spelled
from matport.superres.conf import FILTERS, QUANTILES, patch_pixels
from matport.superres.patches import Lot

MOST_PATCHES = 10**8
"""The limit even where the memory is not known. So many need 230 GB at scale 2."""
AXES = 36
"""About how many principal axes a group keeps, at any scale."""
EIG_COPIES = 5
"""The matrices that finding the principal axes holds: input, its copy, result and workspace."""
IMAGE_COPIES = 6
"""The float64 copies of one image that exist while it is shrunk and enlarged."""
SHARES = [high - low for low, high in pairwise(QUANTILES)]
"""Each group's share of the patches."""


def check_request(scale: int, patches: int) -> None:
    """Refuse what no images could make possible, so that none need be read."""
    if patches > MOST_PATCHES:
        raise MatportError(
            f"{spelled('patches')} must be at most {MOST_PATCHES:,}: 230 GB of memory or more"
        )
    least = _least_patches(scale)
    job, remedy = f"training at scale {scale:,}", f"use a smaller {spelled('scale')}"
    require_memory(_axes_doubles(scale, least), job, remedy)
    if patches < least:
        raise MatportError(
            f"{patches:,} patches are too few for scale {scale}; "
            f"{spelled('patches')} must be at least {least:,}"
        )


def check_supply(supply: list[Lot], scale: int, patches: int, components: Sequence[int]) -> None:
    """Refuse too few patches, and a job of which any stage would not fit in memory."""
    if patches < _least_patches(scale):
        raise MatportError(
            f"the images have {patches:,} patches, which are too few for scale {scale}: it needs "
            f"at least {_least_patches(scale):,}; use more or larger images"
        )
    pixels = patch_pixels(scale)
    joint_vectors = patches * (pixels + AXES)
    fits = [
        em_doubles(pixels + AXES, int(patches * share), K)
        for share, K in zip(SHARES, components, strict=True)
    ]
    # While one group is fitted, the groups that wait hold at most half of the joint vectors.
    require_memory(
        max(_axes_doubles(scale, patches), joint_vectors // 2 + max(fits)),
        f"training {max(components):,} components on {patches:,} patches at scale {scale}",
        f"lower {spelled('patches')}, {spelled('components')} or {spelled('scale')}",
    )

    largest = max(supply, key=lambda lot: math.prod(lot.size))
    features = patches * (1 + FILTERS) * pixels // 2  # they are single precision
    require_memory(
        features + IMAGE_COPIES * math.prod(largest.size),
        f"training on {largest.name}",
        f"crop that image, or lower {spelled('patches')}",
    )


def _least_patches(scale: int) -> int:
    """With fewer, the smallest group has no more patches than a patch has pixels."""
    return round((patch_pixels(scale) + 1) / min(SHARES))


def _axes_doubles(scale: int, patches: int) -> int:
    """The memory at the peak of `spp_pca`."""
    pixels = patch_pixels(scale)
    # All the features are held in single precision, and the largest group's are copied twice.
    per_patch = 7 * pixels + AXES
    return patches * per_patch + EIG_COPIES * (FILTERS * pixels) ** 2
