"""Train a super-resolution model, by the steps of MMPM's learn_model_PCA.m."""

import logging
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from matport import gmm_em, initialization, matlab, smm_em
from matport.files.atomic import PathLike
from matport.files.values import Cell, Struct, plain
from matport.runtime import arguments as arg
from matport.runtime.checks.mmpm import em_doubles
from matport.runtime.errors import MatportError
from matport.runtime.memory import require_memory
from matport.runtime.structs import EMStep, Floats, fields_of
from matport.superres import images as files
from matport.superres.conf import settings
from matport.superres.patches import BATCH, draw, survey
from matport.superres.ports.checks import Features
from matport.superres.ports.fea_curv_extract import fea_curv_extract
from matport.superres.ports.spp_pca import spp_pca
from matport.superres.shapes import from_shapes

logger = logging.getLogger(__name__)

GROUPS = ("smooth", "middle", "detailed")
STARTS = ("Shapes", "Random", "KMeans")
MOST_PATCHES = 10**8
FLAT = 1e-9
"""A curvature below this is rounding error."""
AXES = 36
"""About how many principal axes a group keeps, at any scale."""


def train(
    images: PathLike | Sequence[files.Source],
    *,
    scale: int = 2,
    patches: int = 500_000,
    components: Sequence[int] = (1, 20, 64),
    gaussian: bool = False,
    init: str = "Shapes",
    iter_em: int | None = None,
    seed: int | None = None,
    callback: Callable[[EMStep], object] | None = None,
) -> Struct:
    """Learn how to enlarge by `scale`. Returns the authors' `conf` struct.

    Args:
        images: a folder of sharp images, or a list of files or arrays.
        patches: how many patches to draw from them, if they have so many.
        components: the number of components for the smooth, middle and detailed patches.
        gaussian: use Gaussian mixtures instead of Student-t ones.
        init: "Shapes" starts from k-means on the patches' shapes. "Random" and "KMeans" are the
            authors' starts, with their rule that up to three components get no EM.
        iter_em: EM's iteration limit: by default 30, or 100 from the authors' starts.
        seed: for the sample and the starts.
        callback: receives an `EMStep` after each step of each group.
    """
    conf = settings(arg.whole(scale, "scale", least=2))
    counts = [arg.whole(K, "components") for K in arg.vector(components, "components", len(GROUPS))]
    patches, seed = arg.whole(patches, "patches"), arg.chosen_seed(seed)
    conf.FLAG = "GMM" if gaussian else "SMM"
    conf.Initialization = arg.choice(init, "init", *STARTS)
    usual = 30 if conf.Initialization == "Shapes" else 100
    conf.iter_em = usual if iter_em is None else arg.whole(iter_em, "iter_em")
    conf.training = Path(images).name if isinstance(images, str | os.PathLike) else ""
    if patches > MOST_PATCHES:
        raise MatportError(f"patches must be at most {MOST_PATCHES:,}: 230 GB of memory or more")
    supply = survey(files.collection(images), conf, patches)
    patches = min(patches, sum(lot.patches for lot in supply))
    _require_memory(conf, patches, counts)

    with matlab.session():
        joint = _groups(conf, *draw(supply, conf, patches, seed))
        conf.model = Cell()
        for group, K in zip(GROUPS, counts, strict=True):
            try:
                conf.model.append(_mixture(joint.pop(0), K, conf, group, seed, callback))
            except MatportError as error:
                raise MatportError(f"the {group} patches cannot be fitted: {error}") from None
    conf.maxK = np.array([np.size(model.weights) for model in conf.model])
    conf.seed = seed
    return conf


def _require_memory(conf: Struct, patches: int, counts: list[int]) -> None:
    """The peak is either in PCA, beside all the features, or in one group's EM."""
    pixels = 9 * conf.scale**2
    sizes = (patches * np.diff(conf.delta)).astype(int).tolist()
    fits = [em_doubles(pixels + AXES, N, K) for N, K in zip(sizes, counts, strict=True)]
    peak = max(patches * (7 * pixels + AXES), patches * (pixels + AXES) // 2 + max(fits))
    require_memory(peak, f"training {max(counts):,} components on {patches:,} patches")


def _groups(conf: Struct, fea_hr: Features, fea_lr: Features) -> list[Floats]:
    """Each group's joint vectors: detail above features. `conf` gains their axes and thresholds."""
    v = np.empty(fea_lr.shape[1])
    for first in range(0, len(v), BATCH):
        n = slice(first, first + BATCH)
        along, across = fea_curv_extract(fea_lr[:, n], len(fea_hr))
        v[n] = matlab.median(np.abs(np.abs(along) - np.abs(across)))
    if 0.25 < np.mean(v < FLAT) < 1:  # a blank background would fill the smooth group
        fea_hr, fea_lr, v = (array.compress(v >= FLAT, axis=-1) for array in (fea_hr, fea_lr, v))
        logger.info("%s of them are not flat, and are used", f"{len(v):,}")
    joint, conf.V_pca, conf.SPPthres = [], Cell(), Cell()
    for i, group in enumerate(GROUPS):
        try:
            features, V_pca, idx, thres = spp_pca(fea_lr, v, *conf.delta[i : i + 2])
        except MatportError as error:
            raise MatportError(f"the {group} patches cannot be fitted: {error}") from None
        joint.append(np.vstack([fea_hr.take(idx - 1, axis=1), features]))
        conf.V_pca.append(V_pca)
        conf.SPPthres.append(np.append(thres, len(idx)))
    return joint


def _mixture(
    X: Floats, K: int, conf: Struct, group: str, seed: int, callback: Callable[[EMStep], Any] | None
) -> Struct:
    (d, N), em = X.shape, smm_em if conf.FLAG == "SMM" else gmm_em
    if d >= N:
        raise MatportError(f"{N:,} are too few for {d} dimensions; use more or larger images")
    ours = conf.Initialization == "Shapes"
    start = from_shapes(X, K, conf, seed) if ours else initialization(X, K, conf, seed=seed)
    logger.info(
        "%s patches: %s in %d dimensions, with %d of %d components",
        *(group, f"{N:,}", d, len(start.weights), K),
    )
    model: Any = em(X, start, conf, callback=callback) if ours or K > 3 else start
    # A component of no more patches than dimensions predicts them exactly, and nothing else.
    sound = (model.weights * N > d) | (model.weights == max(model.weights)) | (not ours)
    LR = slice(9 * conf.scale**2, None)
    kept = np.flatnonzero(sound & [not matlab.chol(cov[LR, LR].T)[1] for cov in model.covs.T])
    if not len(kept):
        raise MatportError("every component has collapsed; use more patches or fewer components")
    # SRFunc_MMPM_S.m sorts a single row along its length and stops, so one component becomes two.
    kept = kept.repeat(2) if len(kept) == 1 else kept
    for name, values in (fields_of(model) or {}).items():
        setattr(model, name, values if name == "llh" else values[..., kept])
    model.weights /= model.weights.sum()
    return plain(model)
