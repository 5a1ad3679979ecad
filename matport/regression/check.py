"""Replay a case, and say whether the port agrees and, if not, where and why."""

from dataclasses import dataclass, field

from matport.files.atomic import PathLike
from matport.regression.cases import load_case, replay
from matport.regression.compare import Field, check_rtol, compare
from matport.regression.where import locate
from matport.regression.why import MATCH, UNUSABLE, explain, original_stopped, port_stopped
from matport.runtime.errors import MalformedArgument, MatportError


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
        if isinstance(error, MalformedArgument) and not case.error:
            raise MatportError(f"{path} cannot be replayed: {error}") from None
        return Report(str(path), case.fn, *port_stopped(case, error))
    if case.error:
        verdict, cause = original_stopped(case, outputs)
        if verdict == UNUSABLE:
            raise MatportError(f"{path}: {cause}")
        return Report(str(path), case.fn, verdict, cause)
    fields = compare(outputs, case.outputs, rtol=rtol)
    if not any(field.differs for field in fields):
        return Report(str(path), case.fn, MATCH, fields=fields)
    verdict, cause = explain(case, outputs, fields, rtol)
    return Report(str(path), case.fn, verdict, cause, locate(case, outputs, rtol), fields)
