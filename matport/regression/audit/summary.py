"""The verdict on one of the user's files, from the outcomes of all its calls."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from matport.regression.audit.calls import size_of
from matport.regression.audit.cause import ERROR
from matport.regression.audit.findings import with_place
from matport.regression.audit.outcomes import ENDLESS, NOT_RUN, Outcome, undefined_name
from matport.regression.audit.report import FunctionReport
from matport.regression.audit.workspace import Subject
from matport.regression.verdicts import DIFFERENT, INCONCLUSIVE, MATCH, UNUSABLE
from matport.runtime.wording import one_line, spelled

WITNESSES = 3
"""How many of the differing calls are made again with the instruments, to vote on the cause."""
CLEAR = 1e-5
"""A relative difference this large stands well above rounding all the way from its statement."""
SYNTAX_ERROR = re.compile(
    r"parse error.*?near line (?P<line>\d+) of file (?P<file>.*?\.m)\s*\n"
    r"|File: (?:<a [^>]*>)?(?P<matlab_file>[^\n]*?\.m) Line: (?P<matlab_line>\d+)",
    re.DOTALL,
)
"""The file and line in Octave's or MATLAB's message for a syntax error."""


def to_trace(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """The calls that best show what is wrong: small ones that differ clearly, if any differ."""

    def rank(outcome: Outcome) -> tuple[float, int]:
        clearness = min(outcome.worst.relative, CLEAR) if outcome.worst else 0
        return -clearness, size_of(outcome.call, outcome.case)

    differing = [outcome for outcome in outcomes if outcome.verdict == DIFFERENT]
    failed = [outcome for outcome in outcomes if outcome.verdict in (UNUSABLE, ENDLESS)]
    return sorted(differing, key=rank)[:WITNESSES] or failed[:1]


def report_on(
    work: Path, subject: Subject, outcomes: Sequence[Outcome], helpers: Mapping[int, FunctionReport]
) -> FunctionReport:
    """Judge a subject. `helpers` has the reports on those that it calls, by their numbers."""
    verdicts = [outcome.verdict for outcome in outcomes]
    report = FunctionReport(subject.fn, subject.file, MATCH, subject.file)
    report.calls = len(outcomes) - verdicts.count(NOT_RUN)
    report.differing_calls = verdicts.count(DIFFERENT)
    outcomes = [replace(outcome, cause=_cause(outcome, subject)) for outcome in outcomes]
    report.notes = _notes(outcomes)
    faulty = {
        Path(name).stem: helpers[number]
        for name, number in subject.helpers.items()
        if number in helpers and helpers[number].verdict != MATCH
    }

    witnesses = to_trace(outcomes)
    if not witnesses and NOT_RUN in verdicts:
        return _not_run(report, list(faulty.values()))
    if not witnesses:
        for helper in faulty.values():
            if helper.audited != report.audited:  # a local function need serve only its caller
                report.notes.append(f"none of these calls brings out the fault in {helper.audited}")
        return report
    first = witnesses[0]
    report.verdict = DIFFERENT if first.verdict == DIFFERENT else UNUSABLE
    report.call, report.cause = first.call.name, first.cause
    if syntax := SYNTAX_ERROR.search((first.case and first.case.error) or ""):
        name = re.split(r"[/\\]", syntax["file"] or syntax["matlab_file"])[-1]
        line = int(syntax["line"] or syntax["matlab_line"])
        return replace(report, file=subject.files.get(name, name), line=line, call=None)

    report, names = with_place(report, work, subject, witnesses)
    if first.verdict == UNUSABLE and report.kind not in (None, ERROR):  # an edit is to blame
        report.verdict, report.differing_calls = DIFFERENT, verdicts.count(UNUSABLE)
    if report.line is None and report.verdict == DIFFERENT:
        report.notes.append("the statement that departs could not be found")
    called = [helper for name, helper in faulty.items() if name in names or report.line is None]
    return _in_helper(report, called[0]) if called and called[0].line else report


def _not_run(report: FunctionReport, faulty: list[FunctionReport]) -> FunctionReport:
    """Calls are left out once a helper has failed to end, or if the run was broken off."""
    if not faulty:
        cause = "some of its calls were not made; run matport_run.m again"
        return replace(report, verdict=UNUSABLE, cause=cause)
    report.notes.append(
        f"its calls were not made, because a call of {faulty[0].audited} never ended"
    )
    return _in_helper(replace(report, verdict=faulty[0].verdict), faulty[0])


def _in_helper(report: FunctionReport, helper: FunctionReport) -> FunctionReport:
    """The report with a helper's faulty statement, and the call that shows it, for its own."""
    return replace(
        helper,
        fn=report.fn,
        verdict=report.verdict,
        audited=report.audited,
        calls=report.calls,
        differing_calls=report.differing_calls,
        notes=report.notes,
    )


def _cause(outcome: Outcome, subject: Subject) -> str:
    """The outcome's cause on one line, in terms of the user's files and not of their copies."""
    if outcome.verdict == ENDLESS:
        return f"it did not end within the time limit, which {spelled('timeout')} sets"
    cause = outcome.cause
    for name, file in subject.files.items():
        copy = rf"(file |File: |\()[^\n]*?[/\\]code[/\\]\d+[/\\]{re.escape(name)}"
        cause = re.sub(copy, lambda found, file=file: found[1] + file, cause)  # type: ignore[misc]
    cause = one_line(cause)
    missing = outcome.case and undefined_name(outcome.case)
    if outcome.verdict == UNUSABLE and missing:
        return (
            f"it uses {missing}, which is no variable there, no file in the folder and no "
            f"function on the program's path: {cause}"
        )
    return f"it cannot run: {cause}" if outcome.verdict == UNUSABLE else cause


def _notes(outcomes: Sequence[Outcome]) -> list[str]:
    """What the verdict and its cause leave unsaid."""
    notes = []
    matches = [outcome for outcome in outcomes if outcome.verdict == MATCH]
    if mended := [outcome.call.name for outcome in matches if outcome.cause]:
        notes.append(
            "it avoids the original's NaN or Inf, and matches the port's repaired result, on "
            + ", ".join(mended)
        )
    differs = any(outcome.verdict == DIFFERENT for outcome in outcomes)
    worth_a_note = (UNUSABLE, ENDLESS) if differs else (INCONCLUSIVE,)
    for verdict in worth_a_note:
        if first := next((outcome for outcome in outcomes if outcome.verdict == verdict), None):
            notes.append(f"call {first.call.name} was not compared: {first.cause}")
    return notes
