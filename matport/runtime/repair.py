"""The `literal` switch: repairs to the few von Mises-Fisher statements that can break down.

A port first computes what its original does. A repair then replaces NaN or Inf with the right value
of the same formula, or keeps a concentration within its bounds, and notes that as a deviation.
"""

from typing import Any

import numpy as np

from matport import matlab
from matport.runtime.calls import deviations
from matport.runtime.structs import Floats

KAPPA_MIN = 3e-6
"""Below this, coth(x) - 1/x is mostly rounding error, and the original's x can be negative."""
KAPPA_OVERFLOW = 707.9448
"""Above this, the original's 4*pi*sinh(kappa) is Inf."""
KAPPA_UNRESOLVED = 1000.0
"""The bound where the data cannot show a concentration, as for a single point.

It is above KAPPA_OVERFLOW, so it never changes a result that the original could have given.
"""
KAPPA_MAX = 1e7
"""The concentration of a component that has shrunk onto one direction: a spread of 0.02 degrees."""
LARGEST_GAIN = 5.0
"""The most that a direction's log-density may gain because rounding made it longer than 1."""
ONE_POINT = 1.5
"""Memberships that add up to less than this amount to a single point."""


def kappa_limit(vectors: Floats) -> float:
    """The largest concentration that the N x 3 directions can support.

    Rounded coordinates can make a direction longer than 1. Its log-density then gains kappa times
    the excess, which rewards collapse. The limit keeps that gain small for 99% of the points.
    """
    squared_lengths = matlab.dot(vectors.T, vectors.T)
    percentile_99 = len(vectors) - 1 - len(vectors) // 100
    excess = float(np.sqrt(np.partition(squared_lengths, percentile_99)[percentile_99])) - 1
    if excess <= LARGEST_GAIN / KAPPA_MAX:
        return KAPPA_MAX
    return max(KAPPA_UNRESOLVED, LARGEST_GAIN / excess)


class Repair:
    """One call's repairs. With `literal`, each does nothing."""

    def __init__(self, literal: bool, kappa_max: float = KAPPA_MAX) -> None:
        self.literal = literal
        self.kappa_max = kappa_max
        self.overflowed = False

    def bounded(self, eta: Floats, points: float = np.inf) -> Floats:
        """The mean direction eta of some points, with a length that gives a finite kappa."""
        if self.literal:
            return eta
        # One point has no spread. Left to KAPPA_MAX it would be far from everything, merge last,
        # and so take one of the hierarchy's clusters for itself.
        limit = KAPPA_UNRESOLVED if points < ONE_POINT else self.kappa_max
        length = float(eta @ eta) ** 0.5
        # The length is about kappa / 3 for a small kappa, and 1 - 1 / kappa for a large one.
        allowed = min(max(length, KAPPA_MIN / 3), 1 - 1 / limit)
        # A length that is on its bound but for rounding stays as it is, and so does NaN.
        if not abs(allowed - length) > 1e-8 * min(allowed, 1 - allowed):
            return eta
        if length < allowed:
            deviations().add("a component has no mean direction")
        elif points < ONE_POINT or limit == KAPPA_MAX:
            deviations().add(
                "a component shrank onto one point or direction, and its kappa was bounded"
            )
        else:
            deviations().add(f"rows longer than 1 bounded kappa at {limit:,.0f} (normalize them)")
        direction = eta / length if length else np.array([0.0, 0, 1])
        return allowed * direction

    def after_m_step(self, eta: Floats, points: float, previous: Floats) -> Floats:
        """`bounded` after an M-step. A component that has no points left stays where it was."""
        if points < matlab.realmin and not self.literal:
            deviations().add("a component lost all its points (0/0)")
            eta = previous
        return self.bounded(eta, points)

    def components(self, eta: Floats, theta: Floats) -> tuple[Floats, Floats]:
        """`bounded` for each row of eta. Where that moves one, its theta moves with it."""
        bounded = np.array([self.bounded(row) for row in eta])
        length = np.linalg.norm(bounded, axis=1, keepdims=True)
        moved = (np.abs(bounded - eta) > 0).any(axis=1, keepdims=True)
        kappa = np.where(length > 0.5, KAPPA_MAX, KAPPA_MIN)  # a moved length is near 1 or near 0
        return bounded, np.where(moved, bounded / length * kappa, theta)

    def sinh_overflow(self, value: Any, kappa: Any) -> Any:
        """Mend `value`, which is plus or minus log(4*pi*sinh(kappa) / kappa), where it is infinite.

        For so large a kappa, sinh(kappa) is exp(kappa) / 2 to the last digit.
        """
        if self.literal or not (overflow := np.isinf(value)).any():
            return value
        self.overflowed = True
        deviations().add("4*pi*sinh(kappa) overflows above kappa = 707.94")
        return np.where(overflow, np.sign(value) * (kappa + np.log(2 * np.pi / kappa)), value)

    def row_sums(self, total: Floats, terms: Floats, alpha: Floats, divergence: Floats) -> Floats:
        """The row sums of terms = alpha .* exp(-divergence). Rows out of range are rescaled."""
        if self.literal or (total.min() >= matlab.realmin and total.max() < np.inf):
            return total
        if len(lost := self._lost(np.log(total))):
            logs = np.log(alpha) - divergence[lost]
            terms[lost] = np.exp(logs - logs.max(axis=1, keepdims=True))
            total[lost] = terms[lost].sum(axis=1)
        return total

    def log_of_sums(self, value: Floats, logs: Floats) -> Floats:
        """log(sum(exp(logs), 2)), in logarithms for the rows where `value` has failed."""
        if not self.literal and len(lost := self._lost(value)):
            value[lost] = np.logaddexp.reduce(logs[lost], axis=1)
        return value

    def zero_log_zero(self, terms: Floats) -> Floats:
        """p .* log2(p), which tends to 0 where it is NaN."""
        if not self.literal and (undefined := np.isnan(terms)).any():
            deviations().add("tE takes 0*log(0) where a membership is exactly 0")
            np.copyto(terms, 0, where=undefined)
        return terms

    def _lost(self, log_totals: Floats) -> np.ndarray:
        """The positions of the likelihoods that are out of range, given their logarithms.

        A likelihood below `realmin` has lost digits but is still finite. It is left as the original
        has it, unless the original has already failed somewhere else.
        """
        if not self.overflowed and np.isfinite(log_totals).all():
            return np.empty(0, int)
        lost = np.flatnonzero((log_totals < np.log(matlab.realmin)) | (log_totals == np.inf))
        if len(lost):
            deviations().add("the likelihood of a point underflows or overflows")
        return lost
