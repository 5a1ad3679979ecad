"""`matport check` and `matport capture-script`."""

import json
import math
import platform
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy
import scipy

import matport
from matport.cli.commands import command
from matport.files.atomic import replacing
from matport.regression.check import Report, judge
from matport.regression.compare import Field
from matport.regression.tolerances import RTOL
from matport.regression.verdicts import UNUSABLE, exit_status
from matport.runtime.arguments import non_negative
from matport.runtime.errors import MatportError
from matport.runtime.wording import spelling

RECORDED = (
    *("path", "fn", "recorded_fn", "producer", "verdict", "cause", "where", "not_compared"),
    *("original_error", "original_error_id", "port_error"),
)

CHECK = """
  matport check case.mat
  matport check cases --json
  matport check my_copy.mat --as SMM_EM

exit status: 0 all match, 1 a real difference, 2 unusable input, 3 only inconclusive ones"""
CAPTURE_SCRIPT = """
  matport capture-script my_matlab_project"""


def add_commands(commands: Any) -> None:
    add = command(
        commands, "check", check, "compare the port with recorded MATLAB calls", CHECK
    ).add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="case files, or folders of them")
    add("--rtol", type=float, help="the relative tolerance (1e-9); labels stay exact")
    add("--as", dest="fn", metavar="NAME", help="the original of a renamed copy, such as SMM_EM")
    add("--json", action="store_true", help="print a record for scripts or for filing")

    script = command(
        commands,
        "capture-script",
        capture_script,
        "write matport_capture.m",
        CAPTURE_SCRIPT,
    )
    script.add_argument("path", nargs="?", type=Path, default=Path(), metavar="DIR", help="(here)")
    script.add_argument("--force", action="store_true", help="replace a file that differs")


def check(args: Namespace) -> int:
    reports, rtol = [], RTOL if args.rtol is None else non_negative(args.rtol, "--rtol")
    for report in _reports(args.paths, rtol, args.fn):
        reports.append(report)
        if not args.json:
            print(report, file=sys.stderr if report.verdict == UNUSABLE else sys.stdout, flush=True)
    counts = Counter(report.verdict for report in reports)
    status = exit_status(counts)
    if args.json:
        print(json.dumps({"status": status, "cases": list(map(_case_json, reports))}, indent=2))
    elif len(reports) > 1:
        print(
            f"{len(reports)} cases:", ", ".join(f"{n} {verdict}" for verdict, n in counts.items())
        )
    return status


def _reports(paths: list[Path], rtol: float, fn: str | None) -> Iterator[Report]:
    for path in paths:
        cases = sorted(path.rglob("*.[mM][aA][tT]")) if path.is_dir() else [path]
        if not cases:
            cause = f"no cases (.mat files) found in {path}"
            yield Report(str(path), "", UNUSABLE, cause, rtol=rtol)
        for case in cases:
            with spelling({'fn="NAME"': "--as NAME"}):
                report = judge(case, rtol, fn)
            yield report


def _case_json(report: Report) -> dict[str, Any]:
    versions = {module.__name__: module.__version__ for module in (matport, numpy, scipy)}
    worst = report.worst
    return {name: getattr(report, name) for name in RECORDED} | {
        "versions": versions | {"python": platform.python_version()},
        "compared": [field.path for field in report.fields],
        "worst_field": worst and worst.path + worst.index,
        "worst_error": worst and worst.relative,
        "tolerance": report.rtol,
        "differences": list(map(_field_json, report.differences)),
    }


def _field_json(field: Field) -> dict[str, Any]:
    record: dict[str, Any] = {"path": field.path + field.index, "problem": field.problem}
    for name in ("actual", "expected", "error", "tolerance", "count") if field.count else ():
        value = getattr(field, name)
        record[name] = value if math.isfinite(value) else str(value)  # JSON has no NaN or Inf
    return record


def capture_script(args: Namespace) -> int:
    script = files("matport.regression").joinpath("matport_capture.m").read_bytes()
    target = args.path if args.path.suffix == ".m" else args.path / "matport_capture.m"
    if target.exists() and target.read_bytes() != script and not args.force:
        raise MatportError(f"{target} exists and differs; add --force to replace it")
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as file:
        file.write(script)
    print(f"wrote {target}")
    return 0
