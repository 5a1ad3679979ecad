"""Generated directions for the tests of `fit_mbhc`."""

import numpy as np

from matport.workflows.samples import labelled, von_mises_fisher

AXES = [*np.eye(3), *-np.eye(3), [1, 1, 1]]
TILTED = (1, 0, 0.5), (0, 1, 0.5), (-1, -1, 2)


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def separated(sizes, seed=0, kappa=60, means=AXES):
    rng = np.random.default_rng(seed)
    parts = zip(sizes, means, np.broadcast_to(kappa, len(sizes)), strict=False)
    return labelled([von_mises_fisher(rng, *part) for part in parts])


def scattered(n, seed=0):
    return unit(np.random.default_rng(seed).normal(size=(n, 3)))


def pair(sigmas, kappa):
    """Two means, so many standard deviations apart."""
    angle = sigmas / np.sqrt(kappa)
    return [[1, 0, 0], [np.cos(angle), np.sin(angle), 0]]


def compass(rows, step):
    """Azimuth and elevation, read to so many degrees."""
    angles = np.degrees([np.arctan2(rows[:, 1], rows[:, 0]), np.arcsin(rows[:, 2])])
    a, e = np.radians(step * np.round(angles / step))
    return np.c_[np.cos(e) * np.cos(a), np.cos(e) * np.sin(a), np.sin(e)]


def ridges(n=1000, seed=0):
    """Three walls whose normals are each smeared along an arc."""
    rows, truth = separated([n] * 3, seed, kappa=3000)
    along = np.roll(np.eye(3), 1, axis=1)[truth - 1]
    return unit(rows + 0.12 * np.random.default_rng(seed).normal(size=(3 * n, 1)) * along), truth


def whole_millimetres(seed=0, noise=0.3, scale=1):
    """The normals of three planes by differences of a rounded depth image, and each one's plane."""
    down, across = np.mgrid[-60 * scale : 30 * scale, -60 * scale : 60 * scale]
    plane = np.where(down > 0, 0, np.where(across < 0, 1, 2))
    depth = 2000 + np.choose(plane, [-6.3 * down, 2.4 * across, -1.7 * across])
    slopes = np.gradient(np.random.default_rng(seed).normal(depth, noise).round())
    return unit(np.dstack([-slopes[1], -slopes[0], np.full(plane.shape, 4)])), plane
