"""What may be wrong with a fit. An ordinary fit has no notes."""

from collections.abc import Iterable, Iterator

from matport.runtime.wording import spelled
from matport.workflows.student.criterion import parameters
from matport.workflows.student.runs import Run

ROWS_PER_DIMENSION = 3
"""With fewer rows than this for each component and dimension, chance shapes the covariances."""


def troubles(run: Run, N: int) -> Iterator[str]:
    """The notes on a run on N rows."""
    d, K = run.model_out.means.shape
    if run.stop_reason == "iteration limit":
        yield f"EM reached the iteration limit before converging; raise {spelled('iter_em')}"
    if run.stop_reason == "collapse":
        yield (
            "further EM steps would collapse a component onto tied values or too few points, so "
            "this fit stops before them; fewer components may converge"
        )
    elif run.thin:
        yield (
            f"component {listed(run.thin)}: too few points for {d} dimensions, so rounding "
            "decides the fit; use fewer components"
        )
    if flat := [k for k in run.flat if k not in run.thin]:
        yield (
            f"component {listed(flat)}: collapsed onto tied values, which inflates the "
            "likelihood; use fewer components or another start"
        )
    if rejected := sorted({k for _, k in run.rejections}):
        yield (
            f"component {listed(rejected)}: the chol test rejected a covariance and kept the "
            "old one"
        )
    if ROWS_PER_DIMENSION * K * d > N:
        yield (
            f"{N:,} rows are too few for {parameters(K, d):,} parameters, so the clusters may be "
            "due to chance; use fewer columns or fewer components"
        )


def listed(numbers: Iterable[int]) -> str:
    """Such as "2, 5"."""
    return ", ".join(map(str, numbers))
