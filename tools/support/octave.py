"""Run the unmodified originals in Octave."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matport import save_mat
from matport.regression.jobs import Job, install_scripts, result, run_jobs
from matport.regression.suite import Call
from matport.tracing.programs import run_program
from support.originals import FILES

CALL_SECONDS = 600


def program() -> str:
    path = shutil.which("octave-cli")
    if path is None:
        raise SystemExit(
            "this needs GNU Octave (octave-cli) with its statistics and image packages"
        )
    return path


def copy_originals(originals: Path, folder: Path) -> None:
    """Only the ported files: others in MMPM's ToolKit shadow Octave's own."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in FILES.values():
        shutil.copy(originals / name, folder)


def run(script: str, originals: Path | None = None, /, **variables: Any) -> str:
    """What a script prints, given some variables, matport_capture and the originals."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        install_scripts(folder)
        save_mat(folder / "variables.mat", variables, ready=1)
        start = "warning('off', 'all'); load variables.mat;"
        if originals:
            copy_originals(originals, folder)
            start += "pkg load statistics image;"
        (folder / "job_script.m").write_text(f"{start}\n{script}")
        finished = run_program(program(), folder, "job_script")
    if finished.status:
        raise RuntimeError(f"Octave failed:\n{finished.errors}")
    return finished.output


def make_calls(jobs: Sequence[Job], work: Path, folder: Path) -> list[Path]:
    """Run the jobs in the folder `work`, which has their code, and copy their cases to `folder`."""
    run_jobs(program(), work, jobs, CALL_SECONDS)
    return [Path(shutil.copy(result(work, job.name, ".mat"), folder)) for job in jobs]


def capture(calls: Sequence[Call], originals: Path, folder: Path) -> list[Path]:
    """Record each call as a case file in the folder."""
    with tempfile.TemporaryDirectory() as work:
        copy_originals(originals, Path(work, "code"))
        jobs = [Job(call, Path(call.file).stem, "code", call.fn) for call in calls]
        return make_calls(jobs, Path(work), folder)


def versions() -> dict[str, str]:
    """The versions of Octave, its statistics package and its BLAS."""
    script = (
        "disp(version); s = pkg('list', 'statistics'); disp(s{1}.version); disp(version('-blas'))"
    )
    return dict(zip(("octave", "statistics", "blas"), run(script).splitlines(), strict=True))
