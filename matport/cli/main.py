"""Run a command: its one-line errors and its exit status."""

import io
import os
import sys
from collections.abc import Sequence

from matport import MatportError, __version__
from matport.cli import audit, check, demo, mbhc, predict, smm, sr, trace
from matport.cli.commands import Parser


def build_parser() -> Parser:
    parser = Parser(
        prog="matport",
        description="Student-t mixtures (SMM_EM.m) and direction clustering (get_HC_IC_BD.m).",
    )
    parser.add_argument("--version", action="version", version=f"matport {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for group in smm, mbhc, predict, demo, sr, check, audit, trace:
        group.add_commands(commands)
    examples = [str(command.epilog).splitlines()[1] for command in commands.choices.values()]
    parser.epilog = "\n".join(["examples:", *examples])
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    _prepare_streams()
    try:
        try:
            args = build_parser().parse_args(argv)
            return args.handler(args)
        finally:
            _flush()
    except KeyboardInterrupt:
        print("matport: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return 141
    except MatportError as error:
        message = str(error)
    except MemoryError as error:
        message = f"out of memory. {error}"
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    print("matport: error:", *message.split(), file=sys.stderr)
    return 2


def _prepare_streams() -> None:
    """Let a closed stream take anything, and an open one any file's name."""
    for name in "stdout", "stderr":
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _flush() -> None:
    """Write what is pending. If that fails, drop it, or Python would fail again as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
