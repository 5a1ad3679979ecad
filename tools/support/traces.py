"""Traces: the value that an original assigns at each of its lines, recorded in Octave."""

import shutil
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

from matport.regression.cases import PORTS, Case, Port, replay
from matport.regression.jobs import Job, result
from matport.regression.suite import Call
from matport.tracing import mblocks, mfile, pairing
from matport.tracing.instrument import instrumented
from matport.tracing.port_steps import run_port
from matport.tracing.records import Record, load_records, read_notes, save_records
from matport.tracing.watch import edited_port
from support import octave
from support.originals import GOLDEN

TRACES = GOLDEN / "traces"
load = load_records


def stored(fn: str) -> dict[str, list[Record]]:
    """An original's traces, by the names of their cases in golden/."""
    return {path.stem: load(path) for path in sorted(TRACES.glob(f"{fn}-*.jsonl"))}


def agree(new: list[Record], old: list[Record]) -> bool:
    """Whether two traces make the same assignments, to rounding."""
    return [a[:4] for a in new] == [b[:4] for b in old] and all(
        np.allclose(a.values, b.values, 1e-6, 1e-9, equal_nan=True)
        for a, b in zip(new, old, strict=True)
    )


def departures(source: str, case: Case, records: list[Record], rtol: float = 1e-9) -> list[str]:
    """How the port with this source departs from the records of the case, if at all."""
    function = edited_port(source)[PORTS[case.fn].name.rpartition(".")[2]]
    with mock.patch.object(Port, "function", staticmethod(function)):
        return pairing.departures(records, run_port(lambda: replay(case)), rtol)


def record(calls: list[Call], originals: Path, folder: Path) -> list[str]:
    """Run a temporary, instrumented copy of the originals; return the lines that it never reached.

    The folder gets each call's case, and beside it its trace as a .jsonl file.
    """
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        called = {call.fn for call in calls}
        sites = {fn: _instrument(fn, originals, work / "code" / fn) for fn in called}
        jobs = [Job(c, Path(c.file).stem, f"code/{c.fn}", c.fn, traced=True) for c in calls]
        unreached = {_line(site) for of_file in sites.values() for site in of_file if site.within}
        for job, path in zip(jobs, octave.make_calls(jobs, work, folder), strict=True):
            notes = read_notes(result(work, job.name, ".notes"), sites[job.call.fn])
            unreached -= {_line(note.site) for note in notes}
            records = [note.record for note in notes if note.record and not note.entered]
            save_records(path.with_suffix(".jsonl"), records)
    return sorted(unreached)


def _line(site: mblocks.Site) -> str:
    return f"{site.file}:{site.statement.line}"


def _instrument(fn: str, originals: Path, code: Path) -> list[mblocks.Site]:
    """Copy the originals to the folder `code`, with one of them instrumented."""
    octave.copy_originals(originals, code)
    path = code / f"{fn}.m"
    source = mfile.read_source(path)
    sites = mblocks.sites(source, path.name)
    mfile.write_source(path, instrumented(source, sites))
    return sites


def store(folder: Path) -> None:
    shutil.rmtree(TRACES, ignore_errors=True)
    TRACES.mkdir()
    for path in folder.glob("*.jsonl"):
        shutil.copy(path, TRACES)
