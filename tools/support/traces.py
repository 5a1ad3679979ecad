"""Traces: the value that an original assigns at each of its lines, recorded in Octave."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from matport.tracing import mfile
from support import octave
from support.originals import FILES, GOLDEN

TRACES = GOLDEN / "traces"


class Record(NamedTuple):
    """One assignment."""

    line: int
    name: str
    """A variable, or a part of one such as `Clusters_Params{2}.weight`."""
    size: list[int]
    """Its size afterwards."""
    places: list[int] | None
    """The entries that were assigned, counted from 1 down the columns, if not the whole."""
    values: list[float]


def load(path: Path) -> list[Record]:
    return [Record(*json.loads(line)) for line in path.read_text().splitlines()]


def stored(fn: str) -> dict[str, list[Record]]:
    """An original's traces, by the names of their cases in golden/."""
    return {path.stem: load(path) for path in sorted(TRACES.glob(f"{fn}-*.jsonl"))}


def agree(new: list[Record], old: list[Record]) -> bool:
    """Whether two traces make the same assignments, to rounding."""
    return [a[:4] for a in new] == [b[:4] for b in old] and all(
        np.allclose(a.values, b.values, 1e-6, 1e-9, equal_nan=True)
        for a, b in zip(new, old, strict=True)
    )


def record(calls: list[octave.Call], originals: Path, folder: Path) -> list[str]:
    """Run a temporary, instrumented copy of the originals; return the lines that it never reached.

    The folder gets each call's case, and beside it its trace as a .jsonl file.
    """
    unreached = set()
    with tempfile.TemporaryDirectory() as copy:
        for name in FILES.values():
            source, target = (originals / name).read_text("utf-8"), Path(copy, name)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(mfile.instrumented(source, target.stem), "utf-8")
            unreached |= {(target.stem, statement.line) for statement in mfile.executable(source)}
        paths = octave.capture(calls, Path(copy), folder)
    for call, path in zip(calls, paths, strict=True):
        notes = Path(f"{path}.trace").read_text().splitlines(keepends=True)
        unreached -= {(call.fn, json.loads(note)[0]) for note in notes}
        path.with_suffix(".jsonl").write_text("".join(note for note in notes if "," in note))
    return [f"{fn}.m:{line}" for fn, line in sorted(unreached)]


def store(folder: Path) -> None:
    shutil.rmtree(TRACES, ignore_errors=True)
    TRACES.mkdir()
    for path in folder.glob("*.jsonl"):
        shutil.copy(path, TRACES)
