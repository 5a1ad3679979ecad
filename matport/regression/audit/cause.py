"""A point at which a copy departs from its original."""

from typing import NamedTuple

from matport.tracing.mblocks import Site
from matport.tracing.port_steps import Mismatch

CHANGED = "changed"
"""A statement assigns another value than its counterpart."""
ADDED = "added"
"""A statement that has no counterpart changes a variable, or the course of the run."""
MISSING = "missing"
"""The original has a statement here that the copy lacks."""
CONDITION = "condition"
"""An `if` goes the other way."""
LOOP = "loop"
"""A loop makes other passes."""
ERROR = "error"
"""The copy stops here, and the original goes on."""


class Cause(NamedTuple):
    time: int
    """Its position among the copy's notes."""
    kind: str
    site: Site
    """The statement. For a missing one, the statement that it would follow."""
    original_line: int | None = None
    variable: str | None = None
    mismatch: Mismatch | None = None


def earliest(*causes: Cause | None) -> Cause | None:
    return min(filter(None, causes), key=lambda cause: cause.time, default=None)
