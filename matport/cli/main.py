"""The command line: its arguments, its one-line errors and its exit status."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from matport import MatportError, __version__

EXAMPLES = {
    "smm": """
  matport smm faithful.csv -k 2 --seed 1 -o fit.mat
  matport smm crabs.csv --columns FL,RW,CL -k 4 --restarts 10 -o labels.csv
  matport smm patches.mat --var X --transpose --init model.mat""",
    "mbhc": """
  matport mbhc depImg.mat --var depImg.imgNormals --seed 1 -o fit.mat
  matport mbhc household.csv --columns 1,2,4 --normalize --kmax 5 --clusters 2""",
    "demo": """
  matport demo --plot pictures""",
    "check": """
  matport check case.mat
  matport check cases --json

exit status: 0 all match, 1 a real difference, 2 unusable input, 3 only inconclusive ones""",
    "capture-script": """
  matport capture-script my_matlab_project""",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise MatportError(f"{message} (see {self.prog} --help)")


def _add_fit_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", type=Path, help=".mat, .npy or a text table; a row per observation")
    add("--seed", type=int, metavar="S", help="as in rng(S) (default: a new one, which is printed)")
    add(
        "-o", "--output", type=Path, metavar="OUT", help=".mat for all results, .csv for the labels"
    )
    _add_plot_option(parser)
    add = parser.add_argument_group("reading FILE").add_argument
    add("--var", metavar="NAME", help="the array in a .mat file, such as depImg.imgNormals")
    add("--columns", metavar="LIST", help="names or 1-based numbers: x,y,z or 1,3-5")
    add("--transpose", action="store_true", help="FILE has a column per observation")
    add = parser.add_argument_group("only for a table that is refused as ambiguous").add_argument
    add("--delimiter", choices=["comma", "semicolon", "tab", "pipe", "space"])
    add("--decimal", choices=["point", "comma"])
    add("--header", action=argparse.BooleanOptionalAction, help="the first numbers are names")


def _add_plot_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plot", type=Path, metavar="DIR", help="write PNG pictures to DIR")


def build_parser() -> Parser:
    formatter = argparse.RawDescriptionHelpFormatter
    parser = Parser(
        prog="matport",
        description="Student-t mixtures (SMM_EM.m) and direction clustering (get_HC_IC_BD.m).",
        epilog="examples:\n" + "\n".join(text.splitlines()[1] for text in EXAMPLES.values()),
        formatter_class=formatter,
    )
    parser.add_argument("--version", action="version", version=f"matport {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, handler: str, summary: str) -> Any:
        epilog = f"examples:{EXAMPLES[name]}"
        sub = commands.add_parser(
            name, help=summary, description=summary, epilog=epilog, formatter_class=formatter
        )
        sub.set_defaults(handler=handler)
        return sub

    smm = command("smm", "fit.smm", "fit a mixture of Student-t distributions")
    add = smm.add_argument
    add("-k", type=int, metavar="K", help="the number of components")
    add("--init", default="Random", metavar="START", help="Random (default), KMeans or MODEL.mat")
    add("--restarts", type=int, default=1, metavar="R", help="keep the best of R starts (1)")
    add("--iter-em", type=int, default=100, metavar="N", help="the iteration limit (100)")
    add("--tol", type=float, default=1e-4, help="stop below this relative change in llh (1e-4)")
    _add_fit_options(smm)

    mbhc = command("mbhc", "fit.mbhc", "cluster 3-D directions and choose the number of clusters")
    add = mbhc.add_argument
    add("--kmax", type=int, default=15, metavar="K", help="components before merging (15)")
    add("--clusters", type=int, metavar="K", help="fix the number of clusters")
    add("--criterion", default="BIC", help="BIC (default), ICL, AIC or Beta_min")
    add("--normalize", action="store_true", help="scale each row to length 1")
    add("--literal", action="store_true", help="keep the original's NaN and Inf")
    _add_fit_options(mbhc)

    demo = command("demo", "demo.demo", "run both methods on generated data and score them")
    demo.add_argument("--seed", type=int, default=1, metavar="S", help="for data and fits (1)")
    _add_plot_option(demo)

    add = command(
        "check", "check.check", "compare the port with recorded MATLAB calls"
    ).add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="case files, or folders of them")
    add("--rtol", type=float, help="the relative tolerance (1e-9); labels stay exact")
    add("--json", action="store_true", help="print a report for scripts")

    script = command("capture-script", "check.capture_script", "write matport_capture.m")
    script.add_argument("path", nargs="?", type=Path, default=Path(), metavar="DIR", help="(here)")
    script.add_argument("--force", action="store_true", help="replace a file that differs")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    try:
        args = build_parser().parse_args(argv)
        module, handler = args.handler.split(".")
        status = getattr(import_module(f"matport.cli.{module}"), handler)(args)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        print("matport: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except MatportError as error:
        message = str(error)
    except MemoryError as error:
        message = f"out of memory. {error}"
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    print("matport: error:", *message.split(), file=sys.stderr)
    return 2
