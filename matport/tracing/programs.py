"""Find MATLAB or Octave, and run it so that it can always be stopped."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from matport.runtime.errors import MatportError
from matport.runtime.wording import spelled

PROGRAMS = ("matlab", "octave-cli", "octave")
"""The commands to look for, in order of preference."""
POLL_SECONDS = 0.1


class Finished(NamedTuple):
    status: int | None
    """The program's exit status, or None if it had to be stopped."""
    output: str
    errors: str


def find_program(name: str | os.PathLike[str] | None = None) -> str:
    """The path of the command `name`, or by default of MATLAB or else Octave."""
    for command in PROGRAMS if name is None else [name]:
        if path := shutil.which(command):
            return os.path.abspath(path)
    if name is not None:
        raise MatportError(f"{spelled('program')}: there is no program {name} to run")
    raise MatportError(
        "neither MATLAB nor Octave is on the PATH. Install one, give its path as "
        f"{spelled('program')}, or use {spelled('prepare_audit')} to run the audit on a machine "
        "that has one"
    )


def run_program(
    program: str, folder: Path, command: str, keep_going: Callable[[], bool] = lambda: True
) -> Finished:
    """Run one MATLAB command in a folder, which also takes the program's temporary files.

    Args:
        program: a path from `find_program`. It is taken as Octave if its name says so.
        folder: the folder to run in.
        command: the name of a script or function there.
        keep_going: is asked several times a second. If it says no, or raises, the program and all
            that it has started are stopped.
    """
    # The user's startup.m may go elsewhere. A path in the environment needs no quoting.
    command = f"cd(getenv('MATPORT_FOLDER')); {command}"
    if "octave" in Path(program).name.lower():
        arguments = [program, "--no-init-file", "--no-history", "--quiet", "--eval", command]
    else:
        arguments = [program, "-batch", command]
    output, errors = folder / "output.txt", folder / "errors.txt"
    with output.open("wb") as stdout, errors.open("wb") as stderr:
        process = subprocess.Popen(
            arguments,
            cwd=folder,
            env=os.environ | {"TMPDIR": str(folder), "MATPORT_FOLDER": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
    status = None
    try:
        while status is None and keep_going():
            with suppress(subprocess.TimeoutExpired):
                status = process.wait(POLL_SECONDS)
    finally:
        _stop(process)
    return Finished(status, *(path.read_text("utf-8", "replace") for path in (output, errors)))


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End a process and those that it started."""
    if sys.platform == "win32":
        if process.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):  # they have all ended
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
