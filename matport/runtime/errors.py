"""The package's errors and its one warning."""

from enum import Enum


class Failure(Enum):
    """The documented ways in which an original stops, hangs or returns NaN, or a replay fails."""

    NOT_POSITIVE_DEFINITE = "a covariance that is not positive definite"
    DEAD_COMPONENT = "a component with no points"
    NOT_FINITE = "NaN or Inf in the data or the densities"
    LONE_FIRST_CLUSTER = "a first start cluster of one point"
    EMPTY_START_CLUSTER = "an empty start cluster"
    TOO_FEW_POINTS = "too few points"
    NO_ROOT = "a mean longer than 1"
    ENDLESS = "points that k-means cannot tell apart"
    UNKNOWN_METHOD = "an unknown method of initialization"
    OTHER_DRAWS = "calls of randperm or kmeans that are not the recorded ones"


class MatportError(ValueError):
    """The input is unusable, or the original would stop, hang or give a meaningless answer."""

    def __init__(self, message: str, failure: Failure | None = None) -> None:
        super().__init__(message)
        self.failure = failure


class MalformedArgument(MatportError):
    """An argument has the wrong type, shape or fields, whatever its values."""


class DeviationWarning(UserWarning):
    """The original's arithmetic would have broken down here; the port gave the right value."""
