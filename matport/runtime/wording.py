"""Let a message name an argument as its reader typed it: `k_max` in Python, `--kmax` in a shell."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_spellings: ContextVar[Mapping[str, str] | None] = ContextVar("spellings", default=None)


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
