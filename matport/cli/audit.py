"""`matport audit`."""

import json
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matport.cli.commands import command
from matport.regression.audit import audit, prepare_audit
from matport.regression.audit.run import TIMEOUT
from matport.regression.cases import PORTS
from matport.runtime.signals import on_termination
from matport.runtime.wording import spelling

AUDIT = """
  matport audit my_matlab_project
  matport audit my_matlab_project --as my_em.m=SMM_EM --json
  matport audit my_matlab_project --prepare for_matlab

exit status: 0 all match, 1 a real difference, 2 code that cannot be run"""
FLAGS = {
    "program": "--program",
    "prepare_audit": "--prepare",
    "renamed": "--as",
    "renamed={'my_copy.m': 'NAME'}": "--as my_copy.m=NAME",
    "timeout": "--timeout",
}


def add_commands(commands: Any) -> None:
    summary = "find where your MATLAB code departs from the published code"
    add = command(commands, "audit", run_audit, summary, AUDIT).add_argument
    add("folder", type=Path, metavar="DIR", help="a folder of .m files, or one from --prepare")
    add(
        "--as",
        dest="renamed",
        action="append",
        default=[],
        metavar="FILE=NAME",
        help="a renamed copy and its original, such as my_em.m=SMM_EM; may be repeated",
    )
    add("--program", help="the MATLAB or Octave to run (the first of them on the PATH)")
    add(
        "--timeout",
        type=float,
        default=TIMEOUT,
        metavar="SECONDS",
        help=f"how long one call may take before it counts as endless ({TIMEOUT:g})",
    )
    add("--prepare", type=Path, metavar="OUT", help="write a folder to run on another machine")
    add("--json", action="store_true", help="print a record for scripts or for filing")


def run_audit(args: Namespace) -> int:
    renamed = dict(map(_file_and_original, args.renamed))
    # A request to terminate acts as Ctrl-C, so that MATLAB is stopped and its files are removed.
    with spelling(FLAGS), on_termination(signal.default_int_handler):
        if args.prepare:
            prepare_audit(args.folder, args.prepare, renamed=renamed)
            print(
                f"wrote {args.prepare}\n"
                "In that folder, on any machine, run: matlab -batch matport_run\n"
                "Then bring the folder back and give it to matport audit."
            )
            return 0
        with _progress() as progress:
            report = audit(
                args.folder,
                renamed=renamed,
                program=args.program,
                timeout=args.timeout,
                progress=progress,
            )
    print(json.dumps(report.as_json(), indent=2) if args.json else report)
    return report.status


def _file_and_original(text: str) -> tuple[str, str]:
    """`my_em.m=SMM_EM`, in either order, or the original's name alone."""
    file, _, original = text.rpartition("=")
    return (original, file) if file in PORTS and original not in PORTS else (file, original)


@contextmanager
def _progress() -> Iterator[Any]:
    """A bar on a terminal. In a log, a line for each function."""
    from tqdm import tqdm

    with tqdm(desc="starting", unit=" calls", leave=False, disable=not sys.stderr.isatty()) as bar:
        last = ""

        def show(fn: str, done: int, planned: int) -> None:
            nonlocal last
            if not bar.disable:
                bar.total, bar.desc = planned, fn
                bar.update()
            elif fn != last:
                print(f"running {fn} (call {done} of {planned})", file=sys.stderr, flush=True)
            last = fn

        yield show
