"""The verdict on one call, from its outputs alone.

`check` must allow for a capture that rounding decides. The audit chooses its own calls, so any
difference in them is real.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from matport.files.values import Struct
from matport.regression import symptoms
from matport.regression.cases import Case, load_case, replay
from matport.regression.compare import Field, compare, without_extras
from matport.regression.jobs import Job, result
from matport.regression.noise import MARGIN, df_noise
from matport.regression.overflow import after_overflow, has_nan_or_inf
from matport.regression.suite import Call
from matport.regression.tolerances import RTOL
from matport.regression.verdicts import DIFFERENT, MATCH, UNUSABLE
from matport.regression.why import original_stopped, port_stopped
from matport.runtime.errors import MatportError

ENDLESS, NOT_RUN = "endless", "not run"
INVALID_CODE = symptoms.Symptom(
    "MATLAB:(UndefinedFunction|nonExistentField|minrhs|TooMany(In|Out)puts|nomem|scriptNotAFunction"
    "|ErrorRecovery:.*|m_.*|.*[Ll]icense.*)|Octave:(undefined-function|syntax-error)",
    "(?i)parse error|Line: \\d+ Column|undefined|unrecognized|has no member|invalid call to script"
    "|called with too many|out of memory|licen[cs]e|belongs to the \\w+ package"
    "|unable to find|graphics|user.input",
)
"""Errors that say that the code is incomplete or invalid, and not that it computes wrongly."""
UNDEFINED = re.compile(r"'(\w+)' undefined|(?:[Uu]ndefined|[Uu]nrecognized) .*?'(\w+)'")


@dataclass
class Outcome:
    """What came of one call."""

    call: Call
    verdict: str
    """One of `check`'s, or ENDLESS or NOT_RUN."""
    cause: str = ""
    case: Case | None = None
    worst: Field | None = None
    """The output that differs most, if both sides returned finite results."""


def outcome_of(work: Path, job: Job) -> Outcome:
    """Read a job's result from the work folder, and judge it."""
    call = job.call
    started, ended = result(work, job.name, ".started"), result(work, job.name, ".ended")
    path = result(work, job.name, ".mat")
    if not started.exists():
        return Outcome(call, NOT_RUN)
    if not ended.exists():
        quit_message = started.read_text()  # `run_jobs` writes one if the program quit
        return Outcome(call, UNUSABLE if quit_message else ENDLESS, quit_message)
    if not path.exists():
        return Outcome(call, UNUSABLE, ended.read_text("utf-8", "replace"))
    try:
        case = load_case(path, call.fn)
    except MatportError as error:
        return Outcome(call, UNUSABLE, str(error))
    return _judge(call, case)


def undefined_name(case: Case) -> str | None:
    """The function or variable that the call's error says is missing, if it does."""
    found = UNDEFINED.search(case.error or "")
    return found and (found[1] or found[2])


def _judge(call: Call, case: Case) -> Outcome:
    if case.error and INVALID_CODE.shown_by(case) and not symptoms.failures_shown(case):
        return Outcome(call, UNUSABLE, case.error, case)
    try:
        outputs = replay(case)
    except MatportError as error:
        # Both stop. The copy may have words of its own for it.
        if case.error or port_stopped(case, error)[0] == MATCH:
            return Outcome(call, MATCH, "", case)
        if mended := after_overflow(case, None, RTOL):
            return Outcome(call, mended.verdict, mended.cause, case)
        return Outcome(call, DIFFERENT, f"it returns a result where the port stops: {error}", case)
    if case.error:
        if original_stopped(case, outputs)[0] == MATCH:
            return Outcome(call, MATCH, "", case)
        return Outcome(call, DIFFERENT, f"it stops with an error: {case.error}", case)
    return _compare(call, case, outputs)


def _compare(call: Call, case: Case, outputs: Struct) -> Outcome:
    rtol = max(RTOL, MARGIN * df_noise(case, outputs))
    fields = compare(outputs, without_extras(case.outputs, outputs), rtol=rtol)
    differences = [field for field in fields if field.differs]
    if not differences:
        return Outcome(call, MATCH, "", case)
    if judged := after_overflow(case, outputs, rtol):
        return Outcome(call, judged.verdict, judged.cause, case)
    worst = max(differences, key=lambda field: field.relative)
    finite = not has_nan_or_inf(outputs) and np.isfinite(worst.error)
    return Outcome(call, DIFFERENT, _described(worst), case, worst if finite else None)


def _described(field: Field) -> str:
    """A difference in the audit's words, in which the port stands for the original."""
    if field.problem:
        problem = field.problem.replace("original", "copy").replace("port", "original")
        return f"{field.path}: {problem}"
    return (
        f"{field.path}{field.index} is {field.expected:.12g} here "
        f"and {field.actual:.12g} in the original"
    )
