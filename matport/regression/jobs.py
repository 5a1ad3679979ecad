"""Have MATLAB or Octave make a list of calls, and leave a case file for each.

All that it needs is in one work folder, which may be taken to another machine:

    matport_run.m, matport_capture.m, matport_note.m
    jobs.mat     the calls
    code/...     folders with the .m files to call
    results/     for each call NAME.started, NAME.ended, NAME.mat and, if traced, NAME.notes
"""

import time
from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from matport.files.mat import save_mat
from matport.files.values import Cell
from matport.regression.suite import Call
from matport.runtime.errors import MatportError
from matport.runtime.wording import one_line
from matport.tracing.programs import run_program

SCRIPTS = {
    "matport_run.m": "matport.regression",
    "matport_capture.m": "matport.regression",
    "matport_note.m": "matport.tracing",
}
START_SECONDS = 120
"""How long the program may take to start. MATLAB may have to wait for a licence server."""


class Job(NamedTuple):
    call: Call
    name: str
    """The name of its files in results/."""
    code: str
    """The folder with the code to call, relative to the work folder."""
    entry: str
    """The function there that takes the call."""
    traced: bool = False
    """Whether that code is instrumented."""
    helpers: Sequence[str] = ()
    """Its helpers' folders. The job is skipped if a call in these, or in `code`, never ended."""
    most_values: int = 8_000_000
    """A traced job is cut short once its notes hold this many numbers, of 8 bytes each."""
    most_seconds: float = 60
    """A traced job is also cut short after this time, which is added to its `timeout`."""


def install_scripts(folder: Path) -> None:
    for name, package in SCRIPTS.items():
        (folder / name).write_bytes(files(package).joinpath(name).read_bytes())


def write_jobs(folder: Path, jobs: Sequence[Job]) -> None:
    """Make the work folder ready for `matport_run`, but for the code."""
    install_scripts(folder)
    (folder / "results").mkdir(exist_ok=True)
    save_mat(folder / "jobs.mat", jobs=Cell(map(_struct, jobs)))


def _struct(job: Job) -> dict[str, object]:
    seed = [] if job.call.seed is None else ["seed", job.call.seed]
    return {
        "fn": job.call.fn,
        "name": job.name,
        "code": job.code,
        "entry": job.entry,
        "traced": int(job.traced),
        "most_values": job.most_values,
        "most_seconds": job.most_seconds,
        "needs": Cell([job.code, *job.helpers]),
        "args": Cell([*job.call.inputs, *seed]),
    }


def result(folder: Path, name: str, suffix: str) -> Path:
    """The path of one of a job's files."""
    return folder / "results" / f"{name}{suffix}"


def run_jobs(
    program: str,
    folder: Path,
    jobs: Sequence[Job],
    timeout: float,
    on_start: Callable[[Job], object] = lambda job: None,
) -> None:
    """Make the calls. After one that does not end, the program starts again on the rest.

    Args:
        program: a path from `find_program`.
        folder: the work folder, with the code already in it.
        jobs: the calls to make.
        timeout: the seconds that one call may take. A call that is stopped leaves no NAME.ended.
        on_start: receives each job as it starts.
    """
    write_jobs(folder, jobs)
    clock = _Clock(folder, jobs, timeout, on_start)
    while True:
        clock.restart()
        finished = run_program(program, folder, "matport_run", clock.in_time)
        clock.in_time()  # to take note of the jobs that started last
        if "Done. " in finished.output:
            return
        if clock.running is None:
            raise MatportError(_not_started(program, finished.status, finished.errors))
        if finished.status is not None:
            ending = f"the program quit during the call, with exit status {finished.status}"
            result(folder, clock.running.name, ".started").write_text(ending)


def _not_started(program: str, status: int | None, errors: str) -> str:
    if status is None:
        return f"{program} made no call within {START_SECONDS} seconds"
    said = one_line(errors)[-400:] or "nothing"
    return f"{program} quit with exit status {status} before it made a call. It said: {said}"


class _Clock:
    """Follows the jobs as they start, and times the one that is running."""

    def __init__(
        self, folder: Path, jobs: Sequence[Job], timeout: float, on_start: Callable[[Job], object]
    ) -> None:
        self.results, self.timeout, self.on_start = folder / "results", timeout, on_start
        self.waiting = list(jobs)
        self.restart()

    def restart(self) -> None:
        self.running: Job | None = None
        self.deadline = time.monotonic() + START_SECONDS

    def in_time(self) -> bool:
        """Take note of any newly started jobs. Returns whether the latest has time left."""
        started = {path.stem for path in self.results.glob("*.started")}
        for job in [job for job in self.waiting if job.name in started]:
            seconds = self.timeout + job.most_seconds if job.traced else self.timeout
            self.running, self.deadline = job, time.monotonic() + seconds
            self.on_start(job)
        self.waiting = [job for job in self.waiting if job.name not in started]
        return time.monotonic() < self.deadline
