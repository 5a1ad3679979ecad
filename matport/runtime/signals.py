"""Clean up when the process is asked to end, which Python does not do by itself."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType


@contextmanager
def on_termination(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    """Inside this block, SIGTERM and SIGHUP call `handler` instead of ending the process.

    A signal that the program already handles or ignores, as under nohup, is left as it is.
    """
    taken = []
    with suppress(ValueError):  # only the main thread may handle signals
        for name in "SIGTERM", "SIGHUP":
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, handler)
                taken.append(number)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
