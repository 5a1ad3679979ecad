"""How messages write numbers, other programs' errors and the names of arguments.

An argument is named as the reader typed it: `k_max` in Python, `--kmax` in a shell.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_spellings: ContextVar[Mapping[str, str] | None] = ContextVar("spellings", default=None)


def number_text(number: float, digits: int = 6) -> str:
    """A number with this many significant digits, and with MATLAB's spelling of NaN and Inf."""
    return f"{number:.{digits}g}".replace("nan", "NaN").replace("inf", "Inf")


def one_line(text: str) -> str:
    """The text with one space in place of each run of spaces and line breaks."""
    return " ".join(text.split())


def spelled(argument: str) -> str:
    """The caller's way to write an argument such as "k_max" or "normalize=True"."""
    return (_spellings.get() or {}).get(argument, argument)


@contextmanager
def spelling(names: Mapping[str, str]) -> Iterator[None]:
    """Inside this block, `spelled` gives these names in place of Python's."""
    token = _spellings.set(names)
    try:
        yield
    finally:
        _spellings.reset(token)
