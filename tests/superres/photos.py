"""Generated photographs, and a small model of them."""

from functools import cache

import numpy as np

from matport import superres as sr
from matport.regression.suite.pictures import picture

_rng = np.random.default_rng(0)
PHOTOS = [(255 * picture(_rng, 90, 110)).round().astype(np.uint8) for _ in range(5)]
UNSEEN = PHOTOS.pop()
GREY = UNSEEN[:40, :30]
COLOUR = np.dstack([GREY, GREY // 2 + 60, 255 - GREY // 3])
SMALL = {"patches": 8000, "components": (1, 3, 4), "iter_em": 6, "seed": 1}


@cache
def small_model():
    return sr.train(PHOTOS, **SMALL)
