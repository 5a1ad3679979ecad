"""Replay a case, and say whether the port agrees and, if not, where and why."""

import logging
from dataclasses import dataclass, field, replace

from matport.files.atomic import PathLike
from matport.regression.cases import PORTS, Case, load_case, replay
from matport.regression.compare import Field, check_rtol, compare, without_extras
from matport.regression.overflow import after_overflow
from matport.regression.tolerances import RTOL
from matport.regression.verdicts import MATCH, UNUSABLE
from matport.regression.where import where
from matport.regression.why import explain, original_stopped, port_stopped
from matport.runtime.errors import MatportError
from matport.runtime.wording import one_line

log = logging.getLogger(__name__)
log.addHandler(logging.NullHandler())


@dataclass
class Report:
    """The verdict on one case. It is true only for a match."""

    path: str
    fn: str
    verdict: str
    cause: str = ""
    """Why the verdict is what it is."""
    where: str = ""
    """For EM, the first iteration that departs. For a hierarchy, whether its tree differs."""
    fields: list[Field] = field(default_factory=list)
    """Every field that was compared."""
    not_compared: list[str] = field(default_factory=list)
    """The outputs that the case lacks, and the outputs and fields that only the case has."""
    recorded_fn: str = ""
    """The function's name in the case, which a renamed copy does not share with `fn`."""
    producer: str = ""
    rtol: float = RTOL
    original_error: str | None = None
    original_error_id: str | None = None
    port_error: str | None = None

    @property
    def differences(self) -> list[Field]:
        return [field for field in self.fields if field.differs]

    @property
    def worst(self) -> Field | None:
        """The field with the largest relative error, if any was compared."""
        return max(self.fields, key=lambda field: (field.differs, field.relative), default=None)

    @property
    def ok(self) -> bool:
        return self.verdict == MATCH

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        if self.verdict == UNUSABLE:
            return f"{self.verdict:<12}  {self.cause}"
        name = self.fn if self.recorded_fn in ("", self.fn) else f"{self.recorded_fn} as {self.fn}"
        head = f"{self.verdict:<12}  {self.path}  ({name}"
        if not self.ok:
            lines = [f"{head})", *map(str, self.differences)]
            if self.where:
                lines.append(f"where: {self.where}")
            lines.append(f"why: {self.cause}")
        elif self.worst:
            lines = [f"{head}, error {self.worst.relative:.0e})"]
            if self.cause:
                lines.append(self.cause)
        else:
            lines = [f"{head}: {self.cause})"]
        if self.not_compared:
            lines.append(f"not compared: {', '.join(self.not_compared)}")
        return "\n    ".join(lines)


def check_case(path: PathLike, *, rtol: float | None = None, fn: str | None = None) -> Report:
    """Replay a case file through the port, and compare every field.

    Args:
        path: a file that matport_capture.m wrote.
        rtol: the relative tolerance, by default 1e-9. Labels and counts stay exact.
        fn: the original's name, if the case records a renamed copy of it.

    Returns:
        A `Report`, whose verdict is "match", "different" or "inconclusive". An unusable case raises
        MatportError.
    """
    report = judge(path, check_rtol(rtol), fn)
    if report.verdict == UNUSABLE:
        raise MatportError(report.cause)
    if not report:  # pytest shortens a failed assertion's value, but shows the log whole
        log.warning("%s", report)
    return report


def judge(path: PathLike, rtol: float, fn: str | None) -> Report:
    """The report on a case, usable or not."""
    report = Report(str(path), "", UNUSABLE, rtol=rtol)
    try:
        case = load_case(path, fn)
        report.fn, report.recorded_fn, report.producer = case.fn, case.recorded_fn, case.producer
        report.original_error, report.original_error_id = case.error, case.error_id or None
        report.verdict, report.cause = _verdict(case, report)
        if report.verdict == UNUSABLE:
            report.cause = f"{path}: {report.cause}"
    except MatportError as error:
        report.cause = one_line(str(error))
    return report


def _verdict(case: Case, report: Report) -> tuple[str, str]:
    """The verdict and its cause. What was found on the way is added to `report`."""
    rtol = report.rtol
    try:
        outputs = replay(case)
    except MatportError as error:
        report.port_error = str(error)
        verdict, cause = port_stopped(case, error)
        if verdict != MATCH and not case.error and (mended := after_overflow(case, None, rtol)):
            report.fields = mended.fields
            return mended.verdict, mended.cause
        return verdict, cause
    if case.error:
        return original_stopped(case, outputs)
    absent = [name for name in PORTS[case.fn].outputs if name not in case.outputs]
    extra: list[str] = []
    case = replace(case, outputs=without_extras(case.outputs, outputs, extra))
    report.not_compared = [f"{name} (not recorded)" for name in absent]
    report.not_compared += [f"{name} (not in the port)" for name in extra]
    report.fields = compare(outputs, case.outputs, rtol=rtol)
    if not report.differences:
        return MATCH, ""
    if judged := after_overflow(case, outputs, rtol):
        outputs, report.fields = judged.outputs, judged.fields
    if report.differences:
        report.where = where(case, outputs, report.fields, rtol)
    return (judged.verdict, judged.cause) if judged else explain(case, outputs, report.fields, rtol)
