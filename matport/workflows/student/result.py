"""A fitted Student-t mixture, and what can be done with it."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from matport import matlab, smm_em
from matport.files.values import Cell
from matport.runtime import arguments as arg
from matport.runtime.errors import MatportError
from matport.runtime.memory import require_memory
from matport.runtime.structs import Bools, Floats, Ints, Model, StudentModelOut
from matport.workflows import densities, observations, samples, summary
from matport.workflows.student import criterion
from matport.workflows.student.climb import GAUSSIAN_DF, Climb


class Assessment(NamedTuple):
    """What a mixture says of N points."""

    labels: Ints
    memberships: Floats
    U: Floats
    log_density: Floats


def assess(rows: Floats, model: StudentModelOut) -> Assessment:
    """What the model says of N x d rows. U is EM's weight, averaged over a row's memberships."""
    require_memory(len(rows) * (6 * len(model.df) + 3 * rows.shape[1]), f"{len(rows):,} points")
    with matlab.session():
        logs, distances = densities.elliptical(rows.T, model)
        R, total = densities.posterior(logs, model.weights)
        if np.isnan(R[:, 0]).any():
            row = np.isnan(R[:, 0]).argmax() + 1
            raise MatportError(f"row {row} is so far from every cluster that its density overflows")
        U = np.vecdot(R / (model.df + distances), model.df + rows.shape[1])
        return Assessment(matlab.max(R, dim=2)[1], R, U, total)


@dataclass(eq=False, repr=False)
class SMMFit:
    """The result of `fit_smm` or `load_fit`. Clusters are numbered from 1."""

    model_in: Model
    conf: dict[str, Any]
    model_out: StudentModelOut
    """What `smm_em(data.T, model_in, conf)` returns."""
    labels: Ints
    """Each row's most probable cluster."""
    llh: float
    """The mean log-likelihood per row."""
    seed: int
    stop_reason: str
    """"converged", "iteration limit" or "collapse"."""
    scored: Bools
    """The rows on which `scores` were computed. `model_out` is always fitted to every row."""
    columns: list[str] | None = None
    scores: dict[int, float] = field(default_factory=dict)
    """The BIC of each k that was tried. It is NaN where there was no sound fit."""
    notes: list[str] = field(default_factory=list)
    """What may be wrong with the fit."""
    thin: tuple[int, ...] = ()
    """The components with no more points than dimensions."""
    flat: tuple[int, ...] = ()
    """The components with no spread in some direction, as on tied values."""
    rejections: list[tuple[int, int]] = field(default_factory=list)
    """The (iteration, component) of each covariance that the chol test rejected."""
    df_history: Floats = field(default_factory=lambda: np.empty((0, 0)))
    """Row i - 1 is df after iteration i; the first row is `model_in`'s."""
    approach: Climb | None = None
    """The default search's steps from its best start to `model_in`."""
    known: tuple[Floats, Assessment] | None = None
    """The fitted rows and their assessment. A saved fit does not keep them."""

    @property
    def n_clusters(self) -> int:
        """The number of components."""
        return len(self.model_out.weights)

    @property
    def data(self) -> Floats:
        """The fitted rows, N x d."""
        return self._known()[0]

    @property
    def memberships(self) -> Floats:
        """N x K: the probability that each point belongs to each cluster."""
        return self._known()[1].memberships

    @property
    def U(self) -> Floats:
        """Each point's weight in the fit: about 1 for a typical point, near 0 for an outlier."""
        return self._known()[1].U

    @property
    def bic(self) -> float:
        """The Bayesian information criterion on all the rows. Lower is better."""
        N, d = len(self.labels), len(self.model_out.means)
        return criterion.bic(N * self.llh, N, self.n_clusters, d)

    @property
    def converged(self) -> bool:
        """Whether EM stopped because the likelihood no longer rose."""
        return self.stop_reason == "converged"

    @property
    def collapsed(self) -> bool:
        """Whether a component has collapsed, or would if EM went on. That inflates `llh`."""
        return self.stop_reason == "collapse" or bool(self.thin or self.flat)

    def _known(self) -> tuple[Floats, Assessment]:
        if self.known is None:
            raise MatportError(
                "a loaded fit does not hold its data; pass them to predict, predict_proba or "
                "predict_u"
            )
        return self.known

    def assess(self, new: Any) -> Assessment:
        """Compute all that the next four methods return, in one pass.

        Args:
            new: rows with the fitted columns, which are matched by name where both have names.

        Returns:
            The rows' `labels`, `memberships`, `U` and `log_density`.
        """
        rows = observations.new_table(new, len(self.model_out.means), self.columns).values
        return assess(rows, self.model_out)

    def predict(self, new: Any) -> Ints:
        """Label new rows.

        Args:
            new: rows with the fitted columns, which are matched by name where both have names.

        Returns:
            The most probable cluster of each row, from 1.
        """
        return self.assess(new).labels

    def predict_proba(self, new: Any) -> Floats:
        """Find how probable each cluster is for new rows.

        Args:
            new: rows with the fitted columns, which are matched by name where both have names.

        Returns:
            The N x K memberships. Column k - 1 belongs to cluster k.
        """
        return self.assess(new).memberships

    def predict_u(self, new: Any) -> Floats:
        """Find how typical new rows are of their clusters.

        Args:
            new: rows with the fitted columns, which are matched by name where both have names.

        Returns:
            Each row's weight U: about 1 for a typical row, and near 0 for an outlier.
        """
        return self.assess(new).U

    def score_samples(self, new: Any) -> Floats:
        """Find how likely new rows are under the mixture.

        Args:
            new: rows with the fitted columns, which are matched by name where both have names.

        Returns:
            The log-density of each row.
        """
        return self.assess(new).log_density

    def sample(self, n_samples: int = 1, *, seed: int | None = None) -> tuple[Floats, Ints]:
        """Draw from the mixture.

        Args:
            n_samples: the number of rows.
            seed: for the draws; by default a fresh one.

        Returns:
            The rows, cluster by cluster, and their labels.
        """
        out = self.model_out
        return samples.from_mixture(
            n_samples,
            out.weights,
            seed,
            lambda rng, n, k: samples.student_t(
                rng, n, out.means[:, k], out.covs[:, :, k].T, out.df[k]
            ),
        )

    def model_at(self, iteration: int) -> StudentModelOut:
        """Run EM again, as far as an earlier iteration.

        Args:
            iteration: where to stop. Iteration 1 is `model_in`.

        Returns:
            The `model_out` after that iteration.
        """
        last = len(self.model_out.llh)
        if arg.whole(iteration, "iteration") > last:
            raise MatportError(f"EM stopped at iteration {last}, before {iteration}")
        return smm_em(self.data.T, self.model_in, self.conf | {"iter_em": iteration})

    def variables(self) -> dict[str, Any]:
        """Collect everything worth keeping, for `save_mat` and `load_fit`.

        Returns:
            The variables by name. `model_in` is called `model_start`.
        """
        return {
            "model_out": self.model_out,
            "labels": self.labels[:, None],
            "model_start": self.model_in,
            "conf": self.conf,
            "seed": self.seed,
            "columns": Cell(self.columns or []),
            "llh": self.llh,
            "scores": np.reshape(list(self.scores.items()), (-1, 2)),
            "scored": self.scored[:, None].astype(float),
            "stop_reason": self.stop_reason,
            "notes": Cell(self.notes),
        }

    def __repr__(self) -> str:
        out, (d, K) = self.model_out, self.model_out.means.shape
        stop = self.stop_reason.replace("collapse", "stopped before a collapse")
        if "Initialization" in self.conf:  # the authors' recipe, whose run is the whole fit
            stop += f" at iteration {len(out.llh)}"
        head = [
            f"Student-t mixture: K = {K}, N = {len(self.labels):,}, d = {d}, seed {self.seed}",
            f"{stop}; log-likelihood per point {self.llh:.6g}, BIC {self.bic:,.1f}",
        ]
        if len(self.scores) > 1:
            scores = {
                "K": list(map(str, self.scores)),
                "BIC": ["no fit" if math.isnan(s) else f"{s:,.1f}" for s in self.scores.values()],
                "": ["chosen" if k == K else "" for k in self.scores],
            }
            head += summary.aligned(scores)
        own = {
            "df": [f"{df:.3g}" if df < GAUSSIAN_DF else f"{GAUSSIAN_DF:.0f}+" for df in out.df],
            "mean": [summary.short_vector(mean, "9.4g") for mean in out.means.T],
        }
        return summary.summary(head, self.labels, out.weights, own, self.notes)
