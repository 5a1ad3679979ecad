"""The audit from start to end."""

import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from matport.files.atomic import PathLike
from matport.regression.audit.calls import calls_by_function
from matport.regression.audit.outcomes import ENDLESS, Outcome, outcome_of
from matport.regression.audit.report import AuditReport, FunctionReport
from matport.regression.audit.sources import MANIFEST, Renamed, find_copies
from matport.regression.audit.summary import report_on, to_trace
from matport.regression.audit.workspace import Subject, fill, read_subjects
from matport.regression.jobs import Job, run_jobs, write_jobs
from matport.runtime.errors import MatportError
from matport.runtime.wording import spelled
from matport.tracing.programs import find_program

TIMEOUT = 20.0
"""The seconds that one call may take. The slowest of the suite takes about one."""
PREPARED_VALUES, LONG_RUN_VALUES = 100_000, 1_500_000
"""The most numbers that a call notes in a prepared folder, which must stay small enough to carry.
The calls named "long_run" look for a limit on the iterations, so they need more."""
ENDLESS_SECONDS = 3
"""An endless call is noted for this long, which is enough to see which loop it is in."""

Progress = Callable[[str, int, int], object]


def audit(
    folder: PathLike,
    *,
    renamed: Renamed = None,
    program: PathLike | None = None,
    timeout: float = TIMEOUT,
    progress: Progress | None = None,
) -> AuditReport:
    """Tell whether a folder of MATLAB code computes what the originals do, and if not, where.

    It runs temporary copies of the code in MATLAB or Octave, and writes nothing in the folder.

    Args:
        folder: a folder with copies of any of the originals, at any depth, or one .m file. It may
            also be a folder from `prepare_audit` that has been run, which needs no program here.
        renamed: the originals of renamed copies, as in `{"my_em.m": "SMM_EM"}`. The original's name
            alone will do if only one file can be meant.
        program: the MATLAB or Octave to run; by default the first of them on the PATH.
        timeout: the seconds after which one call counts as endless.
        progress: is called as each call starts, with its original's name, the number of calls so
            far and the number planned.

    Returns:
        An `AuditReport`, with `status` and a `FunctionReport` for each file in `functions`.
    """
    path = Path(os.path.abspath(folder))
    if not timeout > 0:
        raise MatportError(f"{spelled('timeout')} must be a positive number of seconds")
    if (path / MANIFEST).is_file():
        if not any((path / "results").glob("*.started")):
            raise MatportError(f"{path} has not been run yet: run matport_run.m there in MATLAB")
        return _reported(path, read_subjects(path), lambda jobs: None)

    root, copies = find_copies(path, renamed)
    command = find_program(program)
    with tempfile.TemporaryDirectory(prefix="matport-audit-") as name:
        work = Path(name)
        done = 0

        def make(jobs: Sequence[Job]) -> None:
            planned = done + len(jobs)

            def on_start(job: Job) -> None:
                nonlocal done
                done += 1
                if progress:
                    progress(job.call.fn, done, planned)

            if jobs:
                run_jobs(command, work, jobs, timeout, on_start)

        return _reported(work, fill(work, root, copies), make)


def prepare_audit(folder: PathLike, out: PathLike, *, renamed: Renamed = None) -> None:
    """Write a folder that makes the audit's calls on another machine.

    There, `matport_run` in MATLAB or Octave fills it with results. Then `audit(out)` reads them.

    Args:
        folder, renamed: as for `audit`.
        out: the folder to write. It must be new or empty, and outside `folder`.
    """
    root, copies = find_copies(Path(os.path.abspath(folder)), renamed)
    work = Path(out)
    if work.resolve().is_relative_to(root.resolve()):
        raise MatportError(f"{work} is inside {root}, and the audit never writes there")
    if work.exists() and (not work.is_dir() or any(work.iterdir())):
        raise MatportError(f"{work} exists and is not an empty folder; choose another name")
    work.mkdir(parents=True, exist_ok=True)
    subjects, calls = fill(work, root, copies), calls_by_function()
    plain = [subject.job(call) for subject in subjects for call in calls[subject.fn]]
    # It cannot be known here which calls will differ, so all are also made with the instruments.
    traced = [
        subject.job(call, traced=True)._replace(
            most_values=LONG_RUN_VALUES if call.name == "long_run" else PREPARED_VALUES
        )
        for subject in subjects
        for call in calls[subject.fn]
    ]
    write_jobs(work, plain + traced)


def _reported(
    work: Path, subjects: list[Subject], make: Callable[[Sequence[Job]], None]
) -> AuditReport:
    """Have the calls made, judge them, have a few made again with the instruments, and report."""
    calls = calls_by_function()
    jobs = {subject.number: list(map(subject.job, calls[subject.fn])) for subject in subjects}
    make([job for of_subject in jobs.values() for job in of_subject])
    outcomes = {number: [outcome_of(work, job) for job in jobs[number]] for number in jobs}
    witnesses = [(s, outcome) for s in subjects for outcome in to_trace(outcomes[s.number])]
    make([_traced_job(subject, outcome) for subject, outcome in witnesses])
    reports: dict[int, FunctionReport] = {}
    for subject in subjects:  # a helper comes before its callers
        reports[subject.number] = report_on(work, subject, outcomes[subject.number], reports)
    cases = [outcome.case for made in outcomes.values() for outcome in made if outcome.case]
    functions = [reports[subject.number] for subject in subjects if not subject.is_local]
    functions.sort(key=lambda report: report.audited)
    return AuditReport(functions, cases[0].producer if cases else "")


def _traced_job(subject: Subject, outcome: Outcome) -> Job:
    job = subject.job(outcome.call, traced=True)
    return job._replace(most_seconds=ENDLESS_SECONDS) if outcome.verdict == ENDLESS else job
