"""Replay a case, and say whether the port agrees and, if not, where and why."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from matport.files.atomic import PathLike
from matport.files.values import Struct
from matport.regression.cases import PORTS, Case, load_case, replay
from matport.regression.compare import Field, check_rtol, compare, entry_errors
from matport.regression.noise import noise_floor, noisy_replays
from matport.regression.renumber import renumbered
from matport.runtime.errors import MatportError
from matport.runtime.vmf import KAPPA_OVERFLOW

MATCH, DIFFERENT, INCONCLUSIVE, UNUSABLE = "match", "different", "inconclusive", "unusable"
SINGLE_RTOL = 3e-3
"""What single-precision sums over many points and iterations can lose."""


@dataclass
class Report:
    """The verdict on one case. It is true only for a match."""

    path: str
    fn: str
    verdict: str
    cause: str = ""
    """Why the verdict is what it is."""
    where: str = ""
    """For EM, the first iteration that departs and what happened there."""
    fields: list[Field] = field(default_factory=list)
    """Every field that was compared."""

    @property
    def differences(self) -> list[Field]:
        return [field for field in self.fields if field.differs]

    @property
    def ok(self) -> bool:
        return self.verdict == MATCH

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        if self.verdict == UNUSABLE:
            return f"{self.verdict:<12}  {self.cause}"
        head = f"{self.verdict:<12}  {self.path}  ({self.fn}"
        if self.ok:
            worst = max((field.relative for field in self.fields), default=0.0)
            return f"{head}: {self.cause})" if self.cause else f"{head}, error {worst:.0e})"
        lines = [f"{head})", *map(str, self.differences)]
        lines += [f"where: {self.where}"] * bool(self.where) + [f"why: {self.cause}"]
        return "\n    ".join(lines)


def check_case(path: PathLike, *, rtol: float | None = None) -> Report:
    """Replay the case file at `path` with `literal=True` and compare every field.

    The verdict is "match", "different" or "inconclusive". An unusable file raises MatportError.
    """
    rtol, case = check_rtol(rtol), load_case(path)
    try:
        outputs = replay(case)
    except MatportError as error:
        return Report(str(path), case.fn, *_port_stopped(case, error))
    if case.error:
        return Report(str(path), case.fn, *_original_stopped(case, outputs))
    fields = compare(outputs, case.outputs, rtol=rtol)
    if not any(field.differs for field in fields):
        return Report(str(path), case.fn, MATCH, fields=fields)
    verdict, cause = _explain(case, outputs, fields, rtol)
    return Report(str(path), case.fn, verdict, cause, _locate(case, outputs, rtol), fields)


def _arrays(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _arrays(item)
    elif np.asarray(value).dtype.kind == "f":
        yield np.asarray(value)


def _broken(outputs: Struct) -> bool:
    """Whether there is a NaN or +Inf. The -Inf that starts `llh` is normal."""
    return not all((array < np.inf).all() for array in _arrays(outputs))


def _one_line(text: object) -> str:
    return " ".join(str(text).split())


def _port_stopped(case: Case, error: MatportError) -> tuple[str, str]:
    if case.error:
        return MATCH, "both stop with an error"
    if _broken(case.outputs):
        return MATCH, "the original gives NaN or Inf, and the port an error"
    if any(outputs is not None for outputs in noisy_replays(case)):
        return INCONCLUSIVE, f"rounding decides whether the port stops ({error})"
    return DIFFERENT, f"the original returned a result and the port stops: {error}"


def _original_stopped(case: Case, outputs: Struct) -> tuple[str, str]:
    stopped = f"the original stopped ({_one_line(case.error)}) and the port returns a result"
    if _broken(outputs):
        return MATCH, "the original stops, and the port's literal result is NaN or Inf"
    if case.fn == "get_HC_IC_BD" and len(outputs.Clusters_Params) == 1:
        return MATCH, "the original stops on one component, and the port gives its one level"
    if "Octave" in case.producer and str(case.error).startswith("fzero"):
        return INCONCLUSIVE, f"{stopped}; Octave's fzero gives up on a root far from its start"
    if case.unseeded or case.fn == "Initialization":
        return INCONCLUSIVE, f"{stopped}; its random draws cannot be replayed"
    if any(other is None for other in noisy_replays(case)):
        return INCONCLUSIVE, f"{stopped}; rounding decides whether it does"
    return DIFFERENT, stopped


def _explain(case: Case, outputs: Struct, fields: list[Field], rtol: float) -> tuple[str, str]:
    different = [field for field in fields if field.differs]
    if any(field.problem and not field.relative for field in different):
        return DIFFERENT, "the two results do not have the same fields"
    if not any(field.problem for field in different):
        reordered = compare(renumbered(outputs, case.outputs), case.outputs, rtol=rtol)
        if not any(field.differs for field in reordered):
            return INCONCLUSIVE, "the results are equal up to a renumbering of the clusters"
    if case.unseeded:
        return INCONCLUSIVE, "the call drew random numbers; capture it with 'seed', S at the end"
    if case.fn == "get_HC_IC_BD" and _overflowed(outputs):
        return INCONCLUSIVE, "a concentration above 707.94 gave linkage distances of NaN or Inf"
    if case.fn == "Initialization" and _kmeans_unfinished(case, different):
        return INCONCLUSIVE, "kmeans stopped early, so its clusters cannot be told from its means"

    single = any(a.dtype == np.float32 for a in _arrays([case.inputs, case.outputs]))
    if single:
        advice = "the capture was in single precision and the port computes in double"
        if _within_single(different) or noise_floor(case, outputs, fields, 1e-6, np.float32)[0]:
            return INCONCLUSIVE, f"{advice}; capture the call on double(X)"
        return DIFFERENT, f"{advice}, but that does not explain a difference this large"

    explained, floor = noise_floor(case, outputs, fields, rtol, np.float64)
    noise = f"moving the data by one ulp moves these fields by {floor:.1g} of their size"
    if explained:
        return INCONCLUSIVE, f"rounding noise: {noise}, so the original would not repeat itself"
    return DIFFERENT, f"this does not look like rounding noise: {noise}"


def _overflowed(outputs: Struct) -> bool:
    return not np.max(outputs.Clusters_Params[-1].src_params.kappa) <= KAPPA_OVERFLOW


def _kmeans_unfinished(case: Case, different: list[Field]) -> bool:
    """Whether the recorded means are clearly not the centres of the points nearest to them."""
    moved = any(field.path == "model.means" and field.relative > 1e-4 for field in different)
    return moved and case.inputs[2]["Initialization"] == "KMeans"


def _within_single(different: list[Field]) -> bool:
    """An EM run that stops a step sooner or later has only its log-likelihood to be judged by."""
    runs = [field for field in different if field.path.endswith("llh") and field.problem]
    return all(field.relative <= SINGLE_RTOL or not field.count for field in runs or different)


def _locate(case: Case, outputs: Struct, rtol: float) -> str:
    if "callback" not in PORTS[case.fn].keywords or not isinstance(case.outputs.model_out, dict):
        return ""
    ours, theirs = (np.ravel(o.model_out.get("llh", "")) for o in (outputs, case.outputs))
    if theirs.dtype.kind != "f":
        return ""
    both = min(len(ours), len(theirs))
    with np.errstate(all="ignore"):
        size, error, _ = entry_errors(ours[:both], theirs[:both].astype(float), "llh", {})
    departs = np.flatnonzero(error > rtol * size)
    if departs.size:
        last = int(departs[0]) + 1
        where = f"the log-likelihood first departs at iteration {last}"
    elif len(ours) != len(theirs):
        last = both
        where = f"the log-likelihoods agree until one run stops, at iteration {both}"
    else:
        last = both
        where = "the log-likelihood agrees at every iteration"

    events: dict[str, list[int]] = {}

    def note(step: Any) -> None:
        if step.iteration <= last:
            for k in step.thin:
                events.setdefault(f"component {k} had too few points", []).append(step.iteration)
            for k in step.rejected:
                events.setdefault(f"chol rejected component {k}", []).append(step.iteration)

    replay(case, callback=note)
    happened = [f"{event} (first at iteration {at[0]})" for event, at in events.items()]
    return "; ".join([where, *(happened[:6] or ["nothing unusual had happened by then"])])
