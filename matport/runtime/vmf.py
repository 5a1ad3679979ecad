"""The few von Mises-Fisher operations on which the originals' arithmetic can break down.

Each does what the original does. Unless `literal` is set, it then repairs any overflow, underflow
or 0/0 and notes the fact, and the call ends with one `DeviationWarning`.
"""

import warnings
from contextvars import ContextVar

import numpy as np

from matport.runtime import matlab
from matport.runtime.errors import DeviationWarning
from matport.runtime.structs import Floats

KAPPA_MIN = 3e-6
"""Below this, coth(x) - 1/x is mostly rounding error, and the original's x can be negative."""
KAPPA_OVERFLOW = 707.9448
"""Above this, the original's 4*pi*sinh(kappa) is Inf."""
KAPPA_UNRESOLVED = 1000.0
"""The bound where the data cannot show a concentration. It never binds a finite original."""
KAPPA_MAX = 1e7
"""The concentration of a component that has shrunk onto one direction: a spread of 0.02 degrees."""

_deviations: ContextVar[set[str] | None] = ContextVar("deviations", default=None)


def kappa_limit(X: Floats) -> float:
    """The largest concentration that the 3 x N directions X can support.

    A direction whose rounded coordinates make it e too long gains kappa * e in log-density, which
    rewards collapse. The limit keeps that gain small for 99% of the points.
    """
    longer = X.shape[1] - 1 - X.shape[1] // 100
    excess = np.sqrt(np.partition(np.einsum("dn,dn->n", X, X), longer)[longer]) - 1
    return max(KAPPA_UNRESOLVED, 5 / max(float(excess), 5 / KAPPA_MAX))


class Arithmetic:
    """One call's switch between the original's arithmetic and the repaired one.

    As a context manager it warns on leaving; nested ones leave that to the outermost.
    """

    def __init__(self, literal: bool, kappa_max: float = KAPPA_MAX) -> None:
        self.literal = literal
        self.kappa_max = kappa_max
        self._noted: set[str] = set()

    def __enter__(self) -> "Arithmetic":
        outer = _deviations.get()
        self._token = _deviations.set(self._noted if outer is None else outer)
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        _deviations.reset(self._token)
        outer = _deviations.get()
        if outer is not None:
            outer |= self._noted
        elif self._noted and failure is None:
            warnings.warn(
                f"the original would have met NaN or Inf here: {'; '.join(sorted(self._noted))}. "
                "This result is finite; literal=True gives the original's.",
                DeviationWarning,
                stacklevel=3,
            )

    def bounded(self, eta: Floats, kappa_max: Floats | None = None) -> Floats:
        """Rows of eta, scaled where needed to the lengths of KAPPA_MIN and `kappa_max`."""
        length = np.sqrt(np.vecdot(eta, eta))
        longest = 1 - 1 / (self.kappa_max if kappa_max is None else kappa_max)
        allowed = np.minimum(np.maximum(length, KAPPA_MIN / 3), longest)
        moved = np.abs(allowed - length) > 1e-8 * np.minimum(allowed, 1 - allowed)
        if self.literal or not moved.any():
            return eta
        if (length > allowed).any():
            self._noted.add(
                "a component shrank onto one point or direction, and its kappa was bounded"
                if kappa_max is not None or self.kappa_max == KAPPA_MAX
                else f"rows longer than 1 bounded kappa at {self.kappa_max:,.0f} (normalize them)"
            )
        if (length < allowed).any():
            self._noted.add("a component has no mean direction")
        direction = np.where(length[:, None] > 0, eta / length[:, None], [0, 0, 1])
        return np.where(moved[:, None], direction * allowed[:, None], eta)

    def mean(self, total: Floats, mass: Floats, previous: Floats) -> Floats:
        """`total ./ mass` by rows. A component whose mass has underflowed stays where it was."""
        eta, lone = total / mass[:, None], mass < 1.5
        if self.literal or not lone.any():
            return eta
        dead = mass < matlab.realmin
        if dead.any():
            self._noted.add("a component lost all its points (0/0)")
            eta[dead] = previous[dead]
        # One point has no spread. Left to KAPPA_MAX it would be far from everything, merge last,
        # and so take one of the hierarchy's clusters for itself.
        return self.bounded(eta, np.where(lone, KAPPA_UNRESOLVED, np.inf))

    def log_normalizer(self, kappa: Floats) -> Floats:
        """`log(4*pi*sinh(kappa) / kappa)`."""
        value = np.log(4 * np.pi * np.sinh(kappa) / kappa)
        overflow = np.isinf(value)
        if self.literal or not overflow.any():
            return value
        self._noted.add("4*pi*sinh(kappa) overflows above kappa = 707.94")
        return np.where(overflow, kappa + np.log(2 * np.pi / kappa), value)

    def total(self, terms: Floats, A: Floats, X: Floats) -> tuple[Floats, Floats]:
        """The column sums of `terms = exp(A @ X)`, and their logarithms.

        A column that has left the range of a double is rescaled in place, and its sum with it.
        """
        total = terms.sum(axis=0)
        log_total = np.log(total)
        if self.literal or (total.min() >= matlab.realmin and total.max() < np.inf):
            return total, log_total
        self._noted.add("the likelihood of a point underflows or overflows")
        lost = np.flatnonzero((total < matlab.realmin) | (total == np.inf))
        logs = A @ X[:, lost]
        top = logs.max(axis=0)
        terms[:, lost] = np.exp(logs - top)
        total[lost] = terms[:, lost].sum(axis=0)
        log_total[lost] = top + np.log(total[lost])
        return total, log_total

    def entropy(self, p: Floats) -> Floats:
        """`-sum(p .* log2(p))` of each row."""
        if self.literal or p.min() > 0:
            return -np.vecdot(p, np.log2(p))
        self._noted.add("tE takes 0*log(0) where a membership is exactly 0")
        return -np.vecdot(p, np.log2(np.maximum(p, matlab.realmin)))
