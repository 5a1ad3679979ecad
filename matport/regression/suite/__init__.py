"""Seeded calls that reach every branch of the originals.

`golden/` holds Octave's answers to them, and `matport audit` makes them on a user's own copies.
No port is used to make their inputs.
"""

from matport.regression.suite.call import Call
from matport.regression.suite.densities import density_calls
from matport.regression.suite.directions import mixture_calls
from matport.regression.suite.em import em_calls
from matport.regression.suite.hierarchy import hierarchy_calls
from matport.regression.suite.images import image_calls
from matport.regression.suite.starts import initialization_calls
from matport.regression.suite.thresholds import threshold_calls
from matport.regression.suite.ties import tie_calls
from matport.regression.suite.tiny import tiny_calls
from matport.regression.suite.unusual import unusual_calls

__all__ = ["Call", "calls"]


def calls() -> list[Call]:
    """Return every call of the suite, with the same inputs each time."""
    return [
        *em_calls(),
        *density_calls(),
        *initialization_calls(),
        *mixture_calls(),
        *hierarchy_calls(),
        *tiny_calls(),
        *image_calls(),
        *threshold_calls(),
        *tie_calls(),
        *unusual_calls(),
    ]
