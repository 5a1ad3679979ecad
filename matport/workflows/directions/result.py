"""A fitted hierarchy of directions, and what can be done with it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from matport import matlab
from matport.files.values import Cell
from matport.runtime.errors import MatportError
from matport.runtime.structs import ClusterParams, Floats, Ints
from matport.workflows import densities, observations, samples, summary
from matport.workflows.directions import rows as directions
from matport.workflows.directions.rows import Directions
from matport.workflows.directions.runs import Run

SETTINGS = "selection criterion wt iterations stop_reason literal weighted normalize white tree"
"""The fields that a saved fit keeps in its struct `settings`."""


def most_probable(rows: Directions, level: ClusterParams, weighted: bool) -> Ints:
    """Each row's cluster, or 0 in a hole. The authors' labels are not `weighted`."""
    with matlab.session():
        logs = densities.directional(rows.vectors, level.src_params)
        logs += np.log(level.weight) if weighted else 0
        return matlab.max(logs, dim=2)[1] * rows.present


@dataclass(eq=False, repr=False)
class MBHCFit(Run):
    """The result of `fit_mbhc` or `load_fit`.

    `params`, `Clusters_Params`, `allIC_BD`, `allClust_BD`, `numComp` and `finalClust` are the
    variables of the authors' demo. They hold what the originals compute on `vectors[used]`.
    """

    labels: Ints
    """The most probable cluster of each row, from 1, or 0 in a hole. With `literal`, the demo's."""
    seed: int
    criterion: str
    wt: Floats
    literal: bool
    weighted: bool
    """Whether `labels` take the clusters' weights into account. The authors' do not."""
    normalize: bool
    white: float
    """If the input was a normal map, its value for +1, and otherwise 0."""
    columns: list[str] | None = None
    image_shape: tuple[int, ...] | None = None
    notes: list[str] = field(default_factory=list)
    """What may be wrong with the fit. An ordinary one has none."""
    known: Directions | None = None
    """The data. A saved fit does not keep them."""

    @property
    def n_clusters(self) -> int:
        """The number of clusters: the demo's `numComp`."""
        return self.numComp

    @property
    def finalClust(self) -> Ints:
        """The demo's labels for the fitted rows, which ignore the clusters' weights."""
        return self.allClust_BD[:, self.numComp - 1]

    @property
    def label_image(self) -> Ints:
        """The labels of an H x W x 3 input, as H x W."""
        if self.image_shape is None:
            raise MatportError("label_image needs a fit to an H x W x 3 image")
        return self.labels.reshape(self.image_shape, order="F")

    @property
    def clusters(self) -> ClusterParams:
        """The mixture at the chosen level."""
        return self.Clusters_Params[self.numComp - 1]

    @property
    def bic(self) -> float:
        """The authors' BIC of the chosen level. Lower is better."""
        return float(self.allIC_BD.BIC[self.numComp - 1])

    @property
    def llh(self) -> float:
        """The mean log-likelihood of the fitted rows."""
        N = int(self.used.sum())
        return float(((5 * self.numComp - 1) * np.log(N) - self.bic) / (2 * N))

    @property
    def converged(self) -> bool:
        """Whether EM settled."""
        return self.stop_reason == "converged"

    @property
    def vectors(self) -> Floats:
        """The directions, N x 3, with zeros in the holes."""
        return self._known().vectors

    @property
    def memberships(self) -> Floats:
        """N x numComp: the probability that each row belongs to each cluster, or 0 in a hole."""
        return self._posterior(self._known())[0]

    def _known(self) -> Directions:
        if self.known is None:
            raise MatportError("a loaded fit does not hold its data; pass them to predict_proba")
        return self.known

    def _new(self, new: Any) -> Directions:
        rows = observations.new_table(new, 3, self.columns, holes=True).values
        return directions.prepared(
            rows, "new", white=self.white, normalize=self.normalize, literal=self.literal
        )

    def _posterior(self, rows: Directions) -> tuple[Floats, Floats]:
        logs = densities.directional(rows.vectors, self.clusters.src_params)
        R, total = densities.posterior(logs, self.clusters.weight)
        return R * rows.present[:, None], np.where(rows.present, total, np.nan)

    def predict(self, new: Any) -> Ints:
        """Label new directions, by the rule that gave `labels`.

        Args:
            new: directions, or pixels of a normal map with the scale of the fitted one.

        Returns:
            The cluster of each row, from 1, or 0 in a hole.
        """
        return most_probable(self._new(new), self.clusters, self.weighted)

    def predict_image(self, new: Any) -> Ints:
        """Label the pixels of a new image.

        Args:
            new: H x W x 3, of the kind that `predict` takes.

        Returns:
            The H x W labels.
        """
        if np.ndim(new) != 3:
            raise MatportError("predict_image needs an H x W x 3 image")
        return self.predict(new).reshape(np.shape(new)[:2], order="F")

    def predict_proba(self, new: Any) -> Floats:
        """Find how probable each cluster is for new directions.

        Args:
            new: directions, or pixels of a normal map with the scale of the fitted one.

        Returns:
            The N x K memberships, which are 0 in a hole. Column k - 1 belongs to cluster k.
        """
        return self._posterior(self._new(new))[0]

    def score_samples(self, new: Any) -> Floats:
        """Find how likely new directions are under the mixture.

        Args:
            new: directions, or pixels of a normal map with the scale of the fitted one.

        Returns:
            The log-density of each row on the sphere, or NaN in a hole.
        """
        return self._posterior(self._new(new))[1]

    def sample(self, n_samples: int = 1, *, seed: int | None = None) -> tuple[Floats, Ints]:
        """Draw directions from the chosen mixture.

        Args:
            n_samples: how many to draw.
            seed: makes the draws repeatable.

        Returns:
            The unit vectors, one cluster's after another, and their labels.
        """
        source = self.clusters.src_params
        return samples.from_mixture(
            n_samples,
            self.clusters.weight,
            seed,
            lambda rng, n, k: samples.von_mises_fisher(rng, n, source.mu[k], source.kappa[k]),
        )

    def variables(self) -> dict[str, Any]:
        """Collect everything worth keeping.

        Returns:
            The variables by name, for `save_mat`. `load_fit` rebuilds the fit from that file.
        """
        names = "params", "Clusters_Params", "allIC_BD", "allClust_BD", "numComp", "seed"
        variables = {name: getattr(self, name) for name in names}
        for name in "finalClust", "labels", "used", "start":
            if (values := getattr(self, name)) is not None:
                variables[name] = values[:, None]
        if self.image_shape:
            variables["label_image"] = self.label_image
        return variables | {
            "scores": np.array(list(self.scores.items())),
            "columns": Cell(self.columns or []),
            "notes": Cell(self.notes),
            "settings": {name: getattr(self, name) for name in SETTINGS.split()},
        }

    def _heading(self) -> list[str]:
        holes = int(np.sum(self.labels == 0))
        strays = len(self.labels) - holes - int(self.used.sum())
        size = f"N = {self.used.sum():,}"
        if holes:
            size += f" and {summary.counted(holes, 'hole')} (label 0)"
        if strays:
            size += f" and {summary.counted(strays, 'stray')} (left out, but labelled)"
        if self.white:
            size += f", decoded as x/{self.white / 2:g} - 1"
        how = {
            "WPLR": f" by the knee of {self.criterion} (WPLR)",
            "minimum": f" by the lowest {self.criterion}",
            "peaks": f" by the density's peaks, as {self.criterion} has no clear minimum",
            "fixed": " by request",
        }.get(self.selection, "")
        if self.selection == "minimum" and self.scores[self.numComp] > min(self.scores.values()):
            how += " of a smoothed sample"  # the rows themselves score lower at another number
        if self.selection in ("minimum", "peaks") and self.numComp == len(self.scores) > 1:
            how += "; no more were tried"
        tried = summary.counted(len(self.scores), "component")
        return [
            f"von Mises-Fisher hierarchy: {size}, seed {self.seed}",
            f"{tried if self.literal else 'up to ' + tried}; {self.numComp} chosen{how}",
        ]

    def __repr__(self) -> str:
        source = self.clusters.src_params
        own = {
            "kappa": [f"{kappa:,.1f}" for kappa in source.kappa],
            "direction": [summary.short_vector(mu, "z6.3f") for mu in source.mu],
        }
        return summary.summary(self._heading(), self.labels, self.clusters.weight, own, self.notes)
