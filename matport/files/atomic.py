"""Write a file whole or not at all."""

import os
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from matport.runtime.errors import MatportError
from matport.runtime.signals import on_termination

PathLike: TypeAlias = str | os.PathLike[str]


def check_writable(path: PathLike) -> Path:
    """The real place of `path`, if a file can be written there."""
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise MatportError(f"cannot write {path}: the folder {target.parent} does not exist")
    if target.exists() and not target.is_file():
        raise MatportError(f"cannot write {path}: it is a folder or a device, not a file")
    if not all(os.access(place, os.W_OK) for place in (target.parent, target) if place.exists()):
        raise MatportError(f"cannot write {path}: permission denied")
    return target


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once the block has finished."""
    target = check_writable(path)
    partial = target.with_name(f".matport-{os.urandom(6).hex()}.part")
    try:
        with _temporary(partial):
            with partial.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
    except OSError as error:
        raise MatportError(f"cannot write {path}: {error.strerror or error}") from None


@contextmanager
def _temporary(path: Path) -> Iterator[None]:
    """Remove `path` after the block, and before a signal ends the process without unwinding."""

    def end(number: int, frame: object) -> None:
        path.unlink(missing_ok=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        raise SystemExit(128 + number)  # a container's first process ignores the signal

    with on_termination(end):
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
