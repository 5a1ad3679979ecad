"""Train a super-resolution model, by the steps of MMPM's learn_model_PCA.m."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from matport import gmm_em, initialization, matlab, smm_em
from matport.files.atomic import PathLike
from matport.files.values import Cell, Struct, plain
from matport.runtime import arguments as arg
from matport.runtime.errors import MatportError
from matport.runtime.structs import EMStep, Floats, Ints, fields_of
from matport.runtime.wording import spelled
from matport.superres.conf import MIX_MATCH, patch_pixels, settings
from matport.superres.feasibility import check_request, check_supply
from matport.superres.images import Source, collection
from matport.superres.patches import batch_length, draw, survey
from matport.superres.ports.checks import Features
from matport.superres.ports.fea_curv_extract import fea_curv_extract
from matport.superres.ports.spp_pca import spp_pca
from matport.superres.shapes import from_shapes

logger = logging.getLogger(__name__)

GROUPS = ("smooth", "middle", "detailed")
ITERATIONS = {"Shapes": 30, "Random": 100, "KMeans": 100}
"""The starts, each with its default limit on EM's iterations. 100 is that of Train_MMPM.m."""
MOST_WITHOUT_EM = 3
"""The authors keep the start of a mixture of up to this many components, and run no EM."""
BLANK_CURVATURE = 1e-9
"""A curvature below this is rounding error."""
MOST_BLANK = 0.25
"""A larger share of blank patches would be over half of the smooth group, so they are left out."""


def train(
    images: PathLike | Sequence[Source],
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
    """Learn from sharp images how to enlarge others.

    Args:
        images: a folder of sharp images, or a list of files or arrays.
        scale: the factor to enlarge by, a whole number from 2.
        patches: how many patches to draw from the images, if they have so many.
        components: the number of components for the smooth, middle and detailed patches.
        gaussian: use Gaussian mixtures instead of Student-t ones.
        init: "Shapes" starts from k-means on the patches' shapes. "Random" and "KMeans" are the
            authors' starts, with their rule that up to three components get no EM.
        iter_em: EM's iteration limit: by default 30, or 100 from the authors' starts.
        seed: for the sample and the starts. By default a new one, which the result holds.
        callback: receives an `EMStep` after each step of each group.

    Returns:
        The model, which is the authors' struct `conf`. `save_mat(path, conf=model)` saves it.
    """
    scale = arg.whole(scale, spelled("scale"), least=2)
    patches = arg.whole(patches, spelled("patches"))
    name = spelled("components")
    counts = [arg.whole(K, name) for K in arg.vector(components, name, len(GROUPS))]
    init = arg.choice(init, spelled("init"), *ITERATIONS)
    iter_em = ITERATIONS[init] if iter_em is None else arg.whole(iter_em, spelled("iter_em"))
    seed = arg.chosen_seed(seed)

    check_request(scale, patches)
    supply = survey(collection(images), scale, patches)
    patches = min(patches, sum(lot.patches for lot in supply))
    check_supply(supply, scale, patches, counts)

    conf = settings(scale)
    conf.FLAG, conf.Initialization, conf.iter_em = "GMM" if gaussian else "SMM", init, iter_em
    conf.training = Path(images).name if isinstance(images, str | os.PathLike) else ""
    with matlab.session():
        joint = _joint_vectors(conf, *draw(supply, conf, patches, seed))
        conf.model = Cell()
        for group, K, blended in zip(GROUPS, counts, MIX_MATCH, strict=True):
            with _naming(group):
                # Taking the group's vectors off the list frees them as soon as they are fitted.
                mixture = _mixture(joint.pop(0), K, conf, group, seed, callback)
            # The authors' SRFunc files stop on a mixture of one component, and on one with fewer
            # components than they are to blend.
            _split_until(mixture, max(2, min(K, blended)))
            conf.model.append(plain(mixture))
    conf.maxK = np.array([np.size(mixture.weights) for mixture in conf.model])
    conf.seed = seed
    return conf


@contextmanager
def _naming(group: str) -> Iterator[None]:
    """Add the group's name to an error."""
    try:
        yield
    except MatportError as error:
        raise MatportError(f"the {group} patches cannot be fitted: {error}") from None


def _joint_vectors(conf: Struct, fea_hr: Features, fea_lr: Features) -> list[Floats]:
    """For each group, a column for each patch: its missing detail above its features.

    This also gives `conf` each group's principal axes and thresholds.
    """
    curvature = _curvature(fea_lr, conf.scale)
    textured = curvature >= BLANK_CURVATURE
    if textured.any() and np.mean(~textured) > MOST_BLANK:
        fea_hr, fea_lr = fea_hr.compress(textured, axis=1), fea_lr.compress(textured, axis=1)
        curvature = curvature[textured]
        logger.info("%s of them are not flat, and are used", f"{len(curvature):,}")
    joint, conf.V_pca, conf.SPPthres = [], Cell(), Cell()
    for i, group in enumerate(GROUPS):
        with _naming(group):
            features, V_pca, idx, thres = spp_pca(fea_lr, curvature, *conf.delta[i : i + 2])
        joint.append(np.vstack([fea_hr.take(idx - 1, axis=1), features]))
        conf.V_pca.append(V_pca)
        conf.SPPthres.append(np.append(thres, len(idx)))
    return joint


def _curvature(fea_lr: Features, scale: int) -> Floats:
    """The authors' `v`, which is large for a patch on an edge and decides its group."""
    curvature, batch = np.empty(fea_lr.shape[1]), batch_length(scale)
    for first in range(0, len(curvature), batch):
        columns = slice(first, first + batch)
        along, across = fea_curv_extract(fea_lr[:, columns], patch_pixels(scale))
        curvature[columns] = matlab.median(np.abs(np.abs(along) - np.abs(across)))
    return curvature


def _mixture(
    X: Floats, K: int, conf: Struct, group: str, seed: int, callback: Callable[[EMStep], Any] | None
) -> Any:
    """Fit up to K components to one group's joint vectors, and drop any that has collapsed."""
    d, N = X.shape
    if d >= N:
        raise MatportError(f"{N:,} are too few for {d} dimensions; use more or larger images")
    authors_start = conf.Initialization != "Shapes"
    start = (
        initialization(X, K, conf, seed=seed) if authors_start else from_shapes(X, K, conf, seed)
    )
    logger.info(
        "%s patches: %s in %d dimensions, with %d of %d components",
        *(group, f"{N:,}", d, len(start.weights), K),
    )
    mixture: Any = start
    if not authors_start or K > MOST_WITHOUT_EM:
        em = smm_em if conf.FLAG == "SMM" else gmm_em
        mixture = em(X, start, conf, callback=callback)

    # Enlarging factorises the covariance of each component's features.
    features = slice(patch_pixels(conf.scale), None)
    covs = mixture.covs[features, features]
    usable = np.array([matlab.chol(covs[:, :, k])[1] == 0 for k in range(covs.shape[2])])
    if not authors_start:
        # A component of no more patches than dimensions predicts those exactly, and nothing else.
        usable &= (mixture.weights * N > d) | (mixture.weights == mixture.weights.max())
    if not usable.any():
        raise MatportError("every component has collapsed; use more patches or fewer components")
    _keep(mixture, np.flatnonzero(usable))
    mixture.weights /= mixture.weights.sum()
    return mixture


def _split_until(mixture: Any, least: int) -> None:
    """Split components into identical halves until there are `least`. The density is unchanged."""
    while len(mixture.weights) < least:
        heaviest = mixture.weights.argmax()
        mixture.weights[heaviest] /= 2
        _keep(mixture, np.append(np.arange(len(mixture.weights)), heaviest))


def _keep(mixture: Any, components: Ints) -> None:
    """Give the mixture the components at these positions, in this order."""
    for name, values in (fields_of(mixture) or {}).items():
        if name != "llh":
            setattr(mixture, name, values[..., components])
