"""Standard units, in which the search works whatever a column's own units, sign and origin."""

from dataclasses import dataclass, replace

import numpy as np

from matport.runtime.structs import Floats, Model

MAD_TO_SD = 1.4826
"""A Gaussian's standard deviation, divided by its median absolute deviation."""
GRID = 2.0**-32
"""Standard values are rounded to this step, which hides the rounding of a change of units."""


@dataclass(frozen=True)
class Units:
    """Each column's median and robust spread, both d x 1."""

    centre: Floats
    scale: Floats

    @staticmethod
    def of(X: Floats) -> "Units":
        """The units of d x N data, in which no column is constant."""
        centre = np.median(X, axis=1, keepdims=True)
        scale = np.empty_like(centre)
        for i, deviations in enumerate(X - centre):
            # Without the ties at the median, the spread cannot be 0.
            deviations = deviations[deviations != 0]
            # Taking the sign of the first deviation makes a column and its negative the same.
            scale[i] = np.sign(deviations[0]) * MAD_TO_SD * np.median(np.abs(deviations))
        return Units(centre, scale)

    def standard(self, X: Floats) -> Floats:
        """The data in standard units."""
        return np.rint((X - self.centre) / (self.scale * GRID)) * GRID

    def restored(self, model: Model) -> Model:
        """A model of the standard data, in the data's own units."""
        covs = model.covs * (self.scale * self.scale.T)[:, :, None]
        return replace(model, means=model.means * self.scale + self.centre, covs=covs)

    def restored_llh(self, llh: float) -> float:
        """A log-likelihood per point of the standard data, in the data's own units."""
        return llh - float(np.log(np.abs(self.scale)).sum())
