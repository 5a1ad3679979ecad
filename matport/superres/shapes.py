"""The default start for training: components from the shapes of the patches.

Patches of one shape share a regression whatever their contrast, and every shape is common. So no
component starts on a few bright patches, onto which it would collapse.
"""

import math

import numpy as np

from matport import gmm_em, kmeanspp, matlab, smm_em
from matport.files.values import Struct
from matport.runtime.structs import Floats, Ints, Model
from matport.superres.conf import patch_pixels

PATCHES_PER_DIMENSION = 4
"""A component needs this many patches for each dimension, or its covariance is mostly noise."""
SAMPLE, KMEANS_STEPS = 200, 30
"""k-means sees this many patches per cluster, for this many steps. EM refines what it finds."""
START_DF = 4.0
"""The degrees of freedom to start from. Patches have heavy tails, so they are few."""
FAMILY = 32
"""A mixture of over twice this many components starts as several mixtures of about this many."""
FAMILY_EM = {"iter_em": 25, "tol": 1e-4}  # a short run, since EM on the joined mixture follows


def from_shapes(X: Floats, K: int, conf: Struct, seed: int) -> Model:
    """A start of up to K components for the joint vectors X, which are its columns."""
    d, N = X.shape
    K = max(min(K, N // (PATCHES_PER_DIMENSION * d)), 1)
    if K > 2 * FAMILY:
        return _from_families(X, K, conf, seed)
    return _from_clusters(X, K, conf, seed)


def _from_families(X: Floats, K: int, conf: Struct, seed: int) -> Model:
    """Fit a small mixture to each family of similar shapes, and join the mixtures.

    EM's time grows with patches times components, so this is far quicker than one large fit.
    """
    N = X.shape[1]
    em = smm_em if conf.FLAG == "SMM" else gmm_em
    families = _shape_labels(X, math.ceil(K / FAMILY), conf, seed)
    # Each family gets components by its size. Rounding the running total makes them add up to K.
    running_share = np.cumsum(np.bincount(families)) / N
    counts = np.diff(np.round(K * running_share)).astype(int)
    mixtures = []
    for family, count in enumerate(counts, 1):
        if count:
            members = X.compress(families == family, axis=1)
            mixture = em(members, _from_clusters(members, count, conf, seed), FAMILY_EM)
            mixture.weights *= members.shape[1] / N
            mixtures.append(vars(mixture))
    names = [name for name in mixtures[0] if name != "llh"]
    return Model(**{name: np.concatenate([m[name] for m in mixtures], axis=-1) for name in names})


def _from_clusters(X: Floats, K: int, conf: Struct, seed: int) -> Model:
    """A component for each of up to K clusters of shapes."""
    labels = _shape_labels(X, K, conf, seed)
    pooled, present = matlab.cov(X.T), matlab.unique(labels)
    (d, N), K = X.shape, len(present)
    model = Model(np.empty(K), np.empty((d, K)), matlab.empty(d, d, K))
    for k, label in enumerate(present):
        members = X.compress(labels == label, axis=1)
        count = members.shape[1]
        model.weights[k], model.means[:, k] = count / N, members.mean(axis=1)
        members -= model.means[:, k, None]
        # The covariance of all the patches counts as d more members, so that none is singular.
        model.covs[:, :, k] = (members @ members.T + d * pooled) / (count + d)
    model.covs += matlab.eps * np.eye(d)[:, :, None]
    model.df = np.full(K, START_DF) if conf.FLAG == "SMM" else None
    return model


def _shape_labels(X: Floats, K: int, conf: Struct, seed: int) -> Ints:
    """Each patch's cluster, from k-means on the features scaled to length 1."""
    features = X[patch_pixels(conf.scale) :]
    lengths = np.sqrt(matlab.dot(features, features))
    shapes = features / np.maximum(lengths, matlab.realmin)
    step = max(X.shape[1] // (SAMPLE * K), 1)
    _, centres = kmeanspp(shapes[:, ::step], K, seed=seed, max_iter=KMEANS_STEPS)
    return matlab.nearest(centres, shapes)
