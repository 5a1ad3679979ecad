"""Score a model as MMPM's SR_demo.m and Test_Performance.m do."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from matport.files.atomic import PathLike
from matport.files.images import Pixels, require_extra
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats, Ints, StructLike
from matport.superres.conf import Conf, read_conf
from matport.superres.contrast import NO_STRETCH, sharp_brightness, stretch_for
from matport.superres.images import Source, collection, modcrop, quantised, read
from matport.superres.imresize import imresize
from matport.superres.upscaling import components_to_blend, enlarged

SSIM_WINDOW, SSIM_SIGMA = 11, 1.5
"""The side and the standard deviation of SSIM's Gaussian window, as in MMPM's cal_ssim.m."""


class Score(NamedTuple):
    """How close two enlargements of one image come to the truth. Higher is better.

    Attributes:
        name: the image's file name, or "image 3" for the third array of a list.
        bicubic_psnr, bicubic_ssim: bicubic enlargement's PSNR in decibels, and its SSIM.
        psnr, ssim: the model's.
    """

    name: str
    bicubic_psnr: float
    bicubic_ssim: float
    psnr: float
    ssim: float


class Comparison(NamedTuple):
    """One image's score and pictures, which `evaluate` passes to its callback.

    Attributes:
        score: the image's `Score`.
        truth, bicubic, result: the 8-bit brightness of the image and of its two enlargements.
    """

    score: Score
    truth: Pixels
    bicubic: Pixels
    result: Pixels


@dataclass(repr=False)
class Evaluation:
    """The result of `evaluate`. It prints as a table.

    Attributes:
        scores: a `Score` for each image.
    """

    scores: list[Score]

    @property
    def mean(self) -> Score:
        """The mean of each measure over the images."""
        return Score("mean", *np.mean([score[1:] for score in self.scores], axis=0).tolist())

    def __repr__(self) -> str:
        width = max(len("image"), *(len(score.name) for score in self.scores))
        row = "{:<{width}}  {:12.2f}  {:12.4f}  {:9.2f}  {:9.4f}"
        head = f"{'image':<{width}}  bicubic PSNR  bicubic SSIM  MMPM PSNR  MMPM SSIM"
        return "\n".join([head, *(row.format(*s, width=width) for s in [*self.scores, self.mean])])


def evaluate(
    images: PathLike | Sequence[Source],
    model: StructLike,
    *,
    mix_match: ArrayLike | None = None,
    callback: Callable[[Comparison], object] | None = None,
) -> Evaluation:
    """Shrink each image, enlarge it again with the model and bicubically, and score both.

    Only brightness is scored, in 8 bits and without the border that no patch covers. A faint
    16-bit or float image is stretched to the usual contrast first, and is not cut to 8 bits.

    Args:
        images: a folder of sharp images, or a list of files or arrays.
        model: a `conf` struct, as `train` returns it, or the path of a .mat file that holds one.
        mix_match: how many components to blend in each group; by default the authors' 1, 3 and 4.
        callback: receives a `Comparison` after each image.

    Returns:
        An `Evaluation`, with the `scores` of the images and their `mean`.
    """
    require_extra()
    conf = read_conf(model)
    counts, scores = components_to_blend(conf, mix_match), []
    for name, source in collection(images).items():
        comparison = _compare(name, read(source, name), conf, counts)
        scores.append(comparison.score)
        if callback:
            callback(comparison)
    return Evaluation(scores)


def _compare(name: str, pixels: Pixels, conf: Conf, mix_match: Ints) -> Comparison:
    stretch = stretch_for(pixels)
    sharp = modcrop(sharp_brightness(pixels, stretch), conf.scale)
    (H, W), (rows, columns) = sharp.shape, conf.border * conf.scale
    if min(H - 2 * rows, W - 2 * columns) < SSIM_WINDOW:
        raise MatportError(
            f"{name} is too small to score: SSIM needs {SSIM_WINDOW} x {SSIM_WINDOW} pixels "
            "inside the border"
        )

    def as_scored(image: Floats) -> Pixels:
        inside = image[rows : H - rows, columns : W - columns]
        # A stretch takes the darkest and brightest pixels outside the range of 8 bits.
        return quantised(inside, np.uint8) if stretch == NO_STRETCH else inside

    small = imresize(sharp, 1 / conf.scale)
    truth = as_scored(sharp)
    bicubic = as_scored(imresize(small, conf.scale))
    result = as_scored(255 * enlarged(small / 255, conf, mix_match, NO_STRETCH))
    score = Score(Path(name).name, *_psnr_and_ssim(truth, bicubic), *_psnr_and_ssim(truth, result))
    return Comparison(score, *(quantised(image, np.uint8) for image in (truth, bicubic, result)))


def _psnr_and_ssim(truth: Pixels, image: Pixels) -> tuple[float, float]:
    from skimage.metrics import structural_similarity

    error = np.mean((truth.astype(float) - image) ** 2)
    psnr = 10 * math.log10(255**2 / error) if error else math.inf
    ssim = structural_similarity(
        truth,
        image,
        data_range=255,
        gaussian_weights=True,
        sigma=SSIM_SIGMA,
        use_sample_covariance=False,
    )
    return psnr, float(ssim)
