"""Run a command: its one-line errors and its exit status."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from matport import MatportError, __version__
from matport.cli.commands import Parser

MODULES = {
    "smm": "smm",
    "mbhc": "mbhc",
    "predict": "predict",
    "demo": "demo",
    "sr": "sr",
    "check": "check",
    "capture-script": "check",
    "audit": "audit",
    "trace": "trace",
    "lessons": "trace",
}
"""The module of `matport.cli` that holds each command."""


def build_parser(first_word: str = "") -> Parser:
    """If the first word is a command, only its module is imported, so that it starts quickly."""
    parser = Parser(
        prog="matport",
        description="Student-t mixtures (SMM_EM.m) and direction clustering (get_HC_IC_BD.m).",
    )
    parser.add_argument("--version", action="version", version=f"matport {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    modules = [MODULES[first_word]] if first_word in MODULES else dict.fromkeys(MODULES.values())
    for module in modules:
        import_module(f"matport.cli.{module}").add_commands(commands)
    examples = [str(command.epilog).splitlines()[1] for command in commands.choices.values()]
    parser.epilog = "\n".join(["examples:", *examples])
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    _prepare_streams()
    words = sys.argv[1:] if argv is None else argv
    try:
        try:
            args = build_parser(*words[:1]).parse_args(words)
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
