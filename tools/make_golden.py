"""Rebuild golden/ by running the unmodified originals in Octave on seeded synthetic inputs.

A temporary, instrumented copy of them then records the traces.
"""

import argparse
import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from support import octave, originals, traces
from support.originals import COMMITS, FILES, GOLDEN, sha256

from matport.files.values import Cell
from matport.regression import suite
from matport.regression.cases import Case, load_case
from matport.regression.compare import compare
from matport.regression.noise import nudged_inputs
from matport.regression.suite import Call
from matport.regression.tolerances import RTOL


def differences(new: Case, old: Case, rtol: float, whole: bool) -> list[str]:
    """How two cases differ in their outputs or, if `whole`, in their inputs and draws too."""
    if bool(new.error) != bool(old.error):
        return [f"only one run stops: {new.error or old.error}"]
    fields = compare(new.outputs, old.outputs, rtol=rtol)
    if whole:
        new_draws, old_draws = (Cell(d._asdict() for d in case.draws) for case in (new, old))
        fields += compare(new.inputs, old.inputs, "inputs", rtol)
        fields += compare(new_draws, old_draws, "draws", rtol)
    return [str(field) for field in fields if field.differs]


def unstable(calls: list[Call], paths: list[Path], folder: Path) -> list[str]:
    """Where an original does not repeat itself, to a tenth of the tolerance, on nudged data.

    Such a call would make a poor golden, because a correct port could fail it.
    """
    rng = np.random.default_rng(0)
    cases, nudged = [], []
    for call, path in zip(calls, paths, strict=True):
        if not call.exact:
            cases.append(load_case(path))
            nudged.append(replace(call, inputs=nudged_inputs(cases[-1], rng)))
    problems = []
    with tempfile.TemporaryDirectory() as scratch:
        for path, case in zip(octave.capture(nudged, folder, Path(scratch)), cases, strict=True):
            for difference in differences(load_case(path), case, RTOL / 10, whole=False):
                problems.append(f"{path.name} moves with its last bit: {difference}")
    return problems


def changed(paths: list[Path]) -> dict[str, list[str]]:
    """How each fresh case differs from the one in golden/, and which are in only one of the two."""
    stored, fresh = {path.name for path in GOLDEN.glob("*.mat")}, {path.name for path in paths}
    changes = {name: ["it is in only one of the two sets"] for name in sorted(stored ^ fresh)}
    for path in paths:
        if path.name in stored:
            old = load_case(GOLDEN / path.name)
            if found := differences(load_case(path), old, RTOL, whole=True):
                changes[path.name] = found
    return changes


def trace(calls: list[Call], folder: Path, plain: Path, traced: Path) -> list[str]:
    """Record the traces. Returns the lines that they miss, and any effect of the instruments."""
    calls = [call for call in calls if traces.is_traced(call)]
    problems = [f"no trace reaches {line}" for line in traces.record(calls, folder, traced)]
    for call in calls:
        instrumented, unmodified = load_case(traced / call.file), load_case(plain / call.file)
        for difference in differences(instrumented, unmodified, rtol=0, whole=True):
            problems.append(f"instrumenting changes {call.file}: {difference}")
    return problems


def changed_traces(folder: Path) -> list[str]:
    """Which fresh traces are not those in golden/traces/."""
    return [
        f"the trace {path.name} differs"
        for path in folder.glob("*.jsonl")
        if not (traces.TRACES / path.name).exists()
        or not traces.agree(traces.load(path), traces.load(traces.TRACES / path.name))
    ]


def store(calls: list[Call], paths: list[Path], folder: Path) -> None:
    """Write the cases, the manifest and the line map. An unchanged case keeps its file."""
    GOLDEN.mkdir(exist_ok=True)
    for name in changed(paths):
        (GOLDEN / name).unlink(missing_ok=True)
    for path in paths:
        if not (GOLDEN / path.name).exists():
            shutil.copy(path, GOLDEN)
    manifest = {
        **octave.versions(),
        "commits": COMMITS,
        "originals": {name: sha256(folder / name) for name in FILES.values()},
        "cases": {path.name: sha256(GOLDEN / path.name) for path in sorted(paths)},
        "exact": sorted(call.file for call in calls if call.exact),
    }
    (GOLDEN / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")
    originals.write_linemap(folder)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    originals.add_argument(parser)
    parser.add_argument("--verify", action="store_true", help="compare with golden/; write nothing")
    args = parser.parse_args()

    calls = suite.calls()
    with tempfile.TemporaryDirectory() as plain, tempfile.TemporaryDirectory() as traced:
        paths = octave.capture(calls, args.originals, Path(plain))
        problems = unstable(calls, paths, args.originals)
        problems += trace(calls, args.originals, Path(plain), Path(traced))
        if args.verify:
            problems += [f"{name}: {'; '.join(found)}" for name, found in changed(paths).items()]
            problems += changed_traces(Path(traced))
        if problems:
            print(*problems, "golden/ is unchanged", sep="\n")
            return 1
        if not args.verify:
            store(calls, paths, args.originals)
            traces.store(Path(traced))
    print(f"{len(calls)} cases {'verified' if args.verify else 'written'}")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
