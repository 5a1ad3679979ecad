"""One call of an original, before it is made."""

from dataclasses import dataclass
from typing import Any


@dataclass
class Call:
    """A call to make in MATLAB or Octave."""

    fn: str
    """The original's name, such as "SMM_EM"."""
    name: str
    """What the call is about. No two calls of one original have the same name."""
    inputs: list[Any]
    """The arguments, in the form that `save_mat` writes."""
    seed: int | None = None
    """The seed of MATLAB's `rng`, for an original that draws random numbers."""
    exact: bool = False
    """Whether it depends on the last bit of its data, as a call with a tie does."""

    @property
    def file(self) -> str:
        """The name of its case file."""
        return f"{self.fn}-{self.name}.mat"
