"""Traces: the value that an original assigns at each of its lines, recorded in Octave."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from matport.regression.cases import PORTS, Case, Port, replay
from matport.regression.jobs import Job, result
from matport.regression.suite import Call
from matport.tracing import mblocks, mfile
from matport.tracing.instrument import instrumented
from matport.tracing.pairing import merged_passes, pair
from matport.tracing.port_steps import PortRun, run_port
from matport.tracing.records import Record, read_notes
from matport.tracing.tags import listed
from matport.tracing.watch import read_port
from support import octave
from support.originals import GOLDEN

TRACES = GOLDEN / "traces"
STORED_DIGITS = 14
ALSO_TRACED = {
    "logstudentpdf-not_positive_definite",
    "loggausspdf-not_positive_definite",
    "logsumexp-default_dim",
    "logsumexp-scalar",
    "logsumexp-not_finite",
    "Initialization-chol_rejects",
    "kmeanspp-too_few_distinct_points",
}
"""These calls reach the lines that the ones named "traced" do not."""


def is_traced(call: Call) -> bool:
    """Whether it is one of the small calls that together reach every line of the originals."""
    return call.name.startswith("traced") or f"{call.fn}-{call.name}" in ALSO_TRACED


def save(path: Path, records: list[Record]) -> None:
    """Write one line of JSON for each record."""
    with path.open("w") as file:
        for record in records:
            short = record._replace(values=[_shortened(value) for value in record.values])
            print(json.dumps(short, separators=(",", ":"), default=list), file=file)


def load(path: Path) -> list[Record]:
    return [Record(*json.loads(line)) for line in path.read_text().splitlines()]


def _shortened(value: float) -> float:
    rounded = float(f"{value:.{STORED_DIGITS}g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 10**STORED_DIGITS else rounded


def stored(fn: str) -> dict[str, list[Record]]:
    """An original's traces, by the names of their cases in golden/."""
    return {path.stem: load(path) for path in sorted(TRACES.glob(f"{fn}-*.jsonl"))}


def agree(new: list[Record], old: list[Record]) -> bool:
    """Whether two traces make the same assignments, to rounding."""
    return len(new) == len(old) and all(
        a._replace(values=[]) == b._replace(values=[])
        and np.allclose(a.values, b.values, rtol=1e-6, atol=1e-9, equal_nan=True)
        for a, b in zip(new, old, strict=True)
    )


def edited_port(text: str) -> dict[str, Any]:
    """Run an edited copy of a port's module and return its names. `watch` follows its functions."""
    names = {"__name__": "edited", "__port__": read_port(text)}
    exec(compile(text, "<edited port>", "exec"), names)
    return names


def departures(source: str, case: Case, records: list[Record], rtol: float = 1e-9) -> list[str]:
    """How the port with this source departs from the records of the case, if at all."""
    function = edited_port(source)[PORTS[case.fn].name.rpartition(".")[2]]
    with mock.patch.object(Port, "function", staticmethod(function)):
        return run_departures(records, run_port(lambda: replay(case)), rtol)


def run_departures(records: list[Record], run: PortRun, rtol: float = 1e-9) -> list[str]:
    """Every way in which a port's run differs from its unedited original's records."""
    omitted = listed(run.source, "Omitted")
    records = [record for record in records if record.line not in omitted]
    records = list(merged_passes(dict(enumerate(records)), run.at_once).values())
    pairs = pair(records, run, rtol)

    faults = []
    for record, (step, wrong) in zip(records, pairs, strict=True):
        if step is None:
            faults.append(f"m:{record.line}: the port does not assign {record.name} here")
        elif wrong:
            entry = record.name + wrong.entry
            faults.append(f"m:{record.line}: {entry} is {wrong.port}, not {wrong.recorded}")
    paired = {step for step, _ in pairs}
    return faults + [
        f"m:{step.tag.cites[0]}: the original does not assign {step.name} here"
        for position, step in enumerate(run.steps)
        if step.name and position not in paired
    ]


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
            records = [note.assignment for note in notes if note.assignment]
            save(path.with_suffix(".jsonl"), records)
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
