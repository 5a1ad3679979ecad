"""The parser, and how a command joins it."""

import argparse
import re
from collections.abc import Callable
from typing import Any, NoReturn

from matport import MatportError

Handler = Callable[[argparse.Namespace], int]
"""It runs a command and returns the exit status."""


class Parser(argparse.ArgumentParser):
    """A parser whose errors are raised, and whose examples keep their lines."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, **settings)

    def error(self, message: str) -> NoReturn:
        raise MatportError(f"{message} (see {self.prog} --help)")


def command(
    commands: Any, name: str, handler: Handler | None, summary: str, examples: str
) -> Parser:
    """Add a command that runs `handler`, or with None a group of commands."""
    parser = commands.add_parser(
        name, help=summary, description=summary, epilog=f"examples:{examples}"
    )
    parser.set_defaults(handler=handler)
    return parser


def counts(text: str) -> list[int]:
    """`1,3-5` as a list."""
    if not re.fullmatch(r"\d{1,6}([-,] ?\d{1,6})*", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a list such as 3, 1-6 or 2,4,8")
    spans = [[int(end) for end in span.split("-")] for span in text.split(",")]
    return [n for span in spans for n in range(min(span), max(span) + 1)]
