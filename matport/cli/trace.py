"""`matport trace` and `matport lessons`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from matport.cli.commands import command
from matport.cli.output import prepare_output
from matport.regression.cases import load_case, replay
from matport.runtime.errors import MatportError
from matport.runtime.wording import spelling
from matport.tracing.examples import EXAMPLES
from matport.tracing.lessons.notebooks import write_notebooks
from matport.tracing.limits import require_small_data
from matport.tracing.steps import Trace, record

TRACE = """
  matport trace --example pruning -o pruning.html
  matport trace case.mat -o page.html --original SMM_EM.m

pruning: R loses a column and regains it
chol:    the chol test rejects a covariance
tree:    clusters of directions merge"""
LESSONS = """
  matport lessons my_lessons"""


def add_commands(commands: Any) -> None:
    parser = command(
        commands, "trace", trace, "write a page that steps through a port line by line", TRACE
    )
    call = parser.add_mutually_exclusive_group(required=True)
    call.add_argument("case", nargs="?", type=Path, metavar="CASE.mat", help="a recorded call")
    call.add_argument("--example", choices=EXAMPLES, help="a built-in call instead")
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="PAGE.html", help="the page to write")
    add("--original", type=Path, metavar="FILE.m", help="your .m file, to show beside the port")
    add("--as", dest="fn", metavar="NAME", help="the original of a renamed copy, such as SMM_EM")

    parser = command(commands, "lessons", lessons, "write the two lessons as notebooks", LESSONS)
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or an existing folder")


def trace(args: Namespace) -> int:
    inputs = [path for path in (args.case, args.original) if path]
    prepare_output(args.output, inputs, (".html", ".htm"))
    traced = EXAMPLES[args.example]() if args.example else _trace_case(args.case, args.fn)
    traced.save(args.output, args.original, at_event=bool(args.example))
    if traced.error:
        print(f"the page ends where the port stops: {traced.error}")
    print(f"wrote {args.output}: {len(traced.steps):,} steps of {traced.fn}; open it in a browser")
    return 0


def _trace_case(path: Path, fn: str | None) -> Trace:
    """Replay a case as `check` does. If the port stops part of the way, that is worth seeing."""
    with spelling({'fn="NAME"': "--as NAME"}):
        case = load_case(path, fn)
    require_small_data(case.inputs)
    try:
        return record(lambda: replay(case))
    except MatportError as error:
        if so_far := getattr(error, "trace", None):
            return so_far
        raise


def lessons(args: Namespace) -> int:
    for path, written in write_notebooks(args.folder):
        print(f"wrote {path}" if written else f"kept {path}, which is there already")
    print("open them in Jupyter; they need matplotlib, which is matport's plot extra")
    return 0
