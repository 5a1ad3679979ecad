"""Filtering an image, and indexing it by position."""

import numpy as np

from matport.matlab.arrays import Array


def conv2(X: Array, kernel: Array) -> Array:
    """`conv2(X, kernel, 'same')`. This one of scipy's convolutions skips the kernel's zeros."""
    from scipy.ndimage import convolve

    return convolve(X, kernel, mode="constant")


def at(X: Array, index: Array) -> Array:
    """`X(index)`: the entries with these numbers, counted from 1 down the columns."""
    # One entry in front makes the numbers 0-based without a pass over them.
    return np.concatenate([[0], X.ravel(order="F")]).take(index.T).T


def accumulate(index: Array, values: Array | None, size: tuple[int, ...]) -> Array:
    """An array of this size with each of the values, or else 1, added at its `index`.

    Entries are counted from 1 down the columns. A value whose index is 0 is left out.
    """
    weights = None if values is None else values.ravel(order="F")
    sums = np.bincount(index.ravel(order="F"), weights, int(np.prod(size)) + 1)
    return sums[1:].reshape(size, order="F")


def without_repeats(index: Array) -> Array:
    """A copy of `index` in which each page keeps only its last mention of a number; 0 elsewhere.

    `A(i) = A(i) + values` adds only the last of the values that share an index. `accumulate` does
    the same for each page of this copy.
    """
    pages = index.reshape(index.shape[0] * index.shape[1], -1, order="F").copy("F")
    rising = (pages[1:] > pages[:-1]).all(axis=0)  # as in every page from sampling_grid
    for page in np.flatnonzero(~rising):
        backwards = pages[::-1, page]
        repeated = np.ones(len(backwards), bool)
        repeated[np.unique(backwards, return_index=True)[1]] = False
        backwards[repeated] = 0
    return pages.reshape(index.shape, order="F")
