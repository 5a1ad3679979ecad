"""Stop `kmeanspp` where its original would loop for ever."""

from matport.runtime.errors import Failure, MatportError
from matport.runtime.structs import Floats

MAX_STARTS = 100
"""After this many searches that each lost a cluster, the points are taken to be inseparable."""


class LoopGuard:
    """Counts the searches for k clusters, and remembers the centres that each has visited."""

    def __init__(self, k: int, max_iter: int | None) -> None:
        self.k, self.max_iter = k, max_iter
        self.starts = 0
        self.visited: set[bytes] = set()

    def start(self) -> None:
        """Begin another search."""
        self.starts += 1
        self.visited.clear()
        if self.starts > MAX_STARTS:
            raise self._endless()

    def allows_step(self, C: Floats) -> bool:
        """Whether `max_iter` leaves room for another step from the centres C."""
        if (centres := C.tobytes()) in self.visited:
            raise self._endless()
        self.visited.add(centres)
        return self.max_iter is None or len(self.visited) <= self.max_iter

    def _endless(self) -> MatportError:
        return MatportError(
            f"k-means cannot tell {self.k} clusters apart, and the original would loop for ever: "
            "the points are near-duplicates or lie far from the origin; use a smaller k, or centre "
            "the data",
            Failure.ENDLESS,
        )
