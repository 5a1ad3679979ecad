"""What sets the user's call of a port apart from the calls that it makes to other ports.

The outermost call checks its arguments, opens a session and gives the one `DeviationWarning`.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

from matport import matlab
from matport.runtime.errors import DeviationWarning
from matport.runtime.wording import spelled

P = ParamSpec("P")
T = TypeVar("T")
Check = TypeVar("Check", bound=Callable[..., Any])

_depth: ContextVar[int] = ContextVar("depth", default=0)
"""How many ports are running, one inside the other."""
_deviations: ContextVar[set[str] | None] = ContextVar("deviations", default=None)
"""The repairs so far, each in words, by which the running call deviates from its original."""


def warn_of_deviations(noted: set[str]) -> None:
    """Give one warning for these deviations, if there are any, at the user's own line."""
    if noted:
        warnings.warn(
            f"the original would have met NaN or Inf here: {'; '.join(sorted(noted))}. "
            f"This result is finite; {spelled('literal=True')} gives the original's.",
            DeviationWarning,
            stacklevel=3,
        )


def port(function: Callable[P, T]) -> Callable[P, T]:
    """Mark a function as the port of a .m file."""

    @wraps(function)
    def call(*args: P.args, **options: P.kwargs) -> T:
        depth = _depth.get()
        token = _depth.set(depth + 1)
        try:
            if depth:
                return function(*args, **options)
            with matlab.session(), collecting_deviations() as noted:
                result = function(*args, **options)
        finally:
            _depth.reset(token)
        warn_of_deviations(noted)
        return result

    return call


def outermost(check: Check) -> Check:
    """Skip a port's opening check, and hand back its arguments, when another port is the caller."""

    @wraps(check)
    def call(*args: Any, **options: Any) -> Any:
        if _depth.get() > 1:
            return args if len(args) > 1 else args[0]
        return check(*args, **options)

    return cast(Check, call)


@contextmanager
def already_checked() -> Iterator[None]:
    """Ports that are called inside skip their opening checks, as when another port calls them.

    The caller opens the session, and passes float64 arrays of the right shapes.
    """
    token = _depth.set(_depth.get() + 1)
    try:
        yield
    finally:
        _depth.reset(token)


@contextmanager
def collecting_deviations() -> Iterator[set[str]]:
    """Gather what the ports inside would warn about. In nested blocks, the outermost gets all."""
    noted: set[str] = set()
    outer = _deviations.get()
    token = _deviations.set(noted if outer is None else outer)
    try:
        yield noted
    finally:
        _deviations.reset(token)


def deviations() -> set[str]:
    """The running call's deviations so far, to be added to."""
    noted = _deviations.get()
    return set() if noted is None else noted


def notify(callback: Callable[..., object], *report: Any) -> None:
    """Run the user's callback. A port that it calls is again an outermost one."""
    depth, noted = _depth.set(0), _deviations.set(None)
    try:
        callback(*report)
    finally:
        _depth.reset(depth)
        _deviations.reset(noted)
