"""Make the calls that the ports refuse on the originals in Octave, and say what those do.

The exit status is 1 if a group of calls is in the wrong table of docs/fidelity.md.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from support import octave, originals
from support.refused_calls import ANSWERED, NOT_ANSWERED

from matport.files.values import Unreadable
from matport.regression.cases import load_case

ANSWERS = "answers"


def finite(value: Any) -> Iterator[bool]:
    """For each array in a result, whether it is real and finite. EM's `llh` starts with -Inf."""
    if isinstance(value, dict):
        for name, field in value.items():
            history = name == "llh" and "weights" in value and not isinstance(field, Unreadable)
            yield from finite(np.ravel(field)[1:] if history else field)
    elif isinstance(value, list):
        for item in value:
            yield from finite(item)
    else:
        yield not isinstance(value, Unreadable) and np.isrealobj(value) and np.isfinite(value).all()


def outcome(path: Path) -> str:
    case = load_case(path)
    if case.error:
        return "stops"
    return ANSWERS if all(finite(case.outputs)) else "returns NaN, Inf or complex numbers"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    originals.add_argument(parser)
    folder = parser.parse_args().originals

    groups = NOT_ANSWERED | ANSWERED
    calls = [call for group in groups.values() for call in group]
    with tempfile.TemporaryDirectory() as scratch:
        outcomes = {
            path.name: outcome(path) for path in octave.capture(calls, folder, Path(scratch))
        }

    misplaced = []
    for name, group in groups.items():
        print(name)
        for call in group:
            print(f"    {call.fn}-{call.name}: {outcomes[call.file]}")
        if any(outcomes[call.file] == ANSWERS for call in group) != (name in ANSWERED):
            misplaced.append(name)
    print(f"{len(calls)} calls; in the wrong table: {'; '.join(misplaced) or 'none'}")
    return int(bool(misplaced))


if __name__ == "__main__":
    raise SystemExit(main())
