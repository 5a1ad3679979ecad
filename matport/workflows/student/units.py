"""Data in standard units, which are the same whatever a column's own units and origin."""

from dataclasses import dataclass, replace

import numpy as np

from matport.runtime.structs import Floats, Model


@dataclass(frozen=True)
class Units:
    """Each column's median, and its robust spread with the sign of its first deviation."""

    centre: Floats
    scale: Floats

    @staticmethod
    def of(X: Floats) -> "Units":
        centre = np.median(_some(X), axis=1, keepdims=True)
        # Ties at the median do not count, so the spread is 0 only for a constant column.
        deviations = [row[row != c] - c for row, c in zip(X, centre[:, 0], strict=True)]
        scale = [np.sign(row[0]) * np.median(np.abs(_some(row))) for row in deviations]
        return Units(centre, 1.4826 * np.array(scale)[:, None])

    def standard(self, X: Floats) -> Floats:
        """The grid is far below any real spread. It hides the rounding of a change of units."""
        return np.rint((X - self.centre) * (2.0**32 / self.scale)) * 2.0**-32

    def restored(self, model: Model) -> Model:
        """A model of the standard data, in the data's own units."""
        covs = model.covs * (self.scale * self.scale.T)[:, :, None]
        return replace(model, means=model.means * self.scale + self.centre, covs=covs)


def _some(values: Floats) -> Floats:
    return values[..., :: max(values.shape[-1] // 20_000, 1)]
