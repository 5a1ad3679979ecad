"""Run the unmodified originals in Octave."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from matport import save_mat
from matport.files.values import Cell
from matport.regression.suite import Call
from support.originals import FILES

CAPTURE = """
global current_job
for i = 1:numel(jobs)
  job = current_job = jobs{i};
  func = str2func(job.fn);
  try
    evalc('matport_capture(job.file, func, job.args{:});');
  catch failure
    if ~exist(job.file, 'file'), rethrow(failure); end
  end
end
"""


def run(script: str, originals: Path | None = None, /, **variables: Any) -> str:
    """What a script prints, given some variables, matport_capture and the originals.

    Only the ported files are put on the path: others in MMPM's ToolKit shadow Octave's own.
    """
    program = shutil.which("octave-cli")
    if program is None:
        raise SystemExit(
            "this needs GNU Octave (octave-cli) with its statistics and image packages"
        )
    with tempfile.TemporaryDirectory() as folder:
        for name in FILES.values() if originals else ():
            shutil.copy(Path(originals or "", name), folder)
        shutil.copy(str(files("matport.regression") / "matport_capture.m"), folder)
        shutil.copy(Path(__file__).with_name("trace_note.m"), folder)
        save_mat(Path(folder, "variables.mat"), variables, ready=1)
        start = "warning('off', 'all'); load variables.mat;" + "pkg load statistics image;" * bool(
            originals
        )
        Path(folder, "job_script.m").write_text(f"{start}\n{script}")
        command = [program, "--no-init-file", "--no-history", "--quiet", "job_script.m"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"Octave failed:\n{done.stderr}")
    return done.stdout


def capture(calls: Sequence[Call], originals: Path, folder: Path) -> list[Path]:
    """Record each call as a case file in the folder."""
    paths = [folder.resolve() / call.file for call in calls]
    jobs = Cell(
        {
            "fn": call.fn,
            "file": os.fspath(path),
            "args": Cell(call.inputs + ([] if call.seed is None else ["seed", call.seed])),
        }
        for call, path in zip(calls, paths, strict=True)
    )
    run(CAPTURE, originals, jobs=jobs)
    return paths


def versions() -> dict[str, str]:
    """The versions of Octave, its statistics package and its BLAS."""
    script = (
        "disp(version); s = pkg('list', 'statistics'); disp(s{1}.version); disp(version('-blas'))"
    )
    return dict(zip(("octave", "statistics", "blas"), run(script).splitlines(), strict=True))
