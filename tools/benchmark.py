"""Time the ports, workflows and command beside the originals in Octave and the Python peers.

Then score the default fit's labels beside the peers'.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from support import octave, originals, quality
from support.benchmark_work import Work, all_work

from matport import DeviationWarning, load_mat
from matport.parallel.count import usable_cpus
from matport.regression.compare import compare

PATIENCE = 1.5
"""Each job is run twice, and again until this many seconds have passed; the best time counts."""
TIMER = f"""
best = Inf; runs = 0; start = tic;
while runs < 2 || toc(start) < {PATIENCE}
  evalc(['watch = tic; ' script ', seconds = toc(watch);']);
  best = min(best, seconds); runs = runs + 1;
end
save('-v6', result, 'out', 'best');
"""


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    times: list[float] = []
    while len(times) < 2 or sum(times) < PATIENCE:
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result


def peak_bytes(job: Callable[[], Any]) -> int:
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def in_octave(work: Work, folder: Path, scratch: Path) -> tuple[float, Any]:
    """Octave's time, without its start-up, and its result."""
    result = scratch / "timed.mat"
    variables = {name: x() if callable(x) else x for name, x in work.variables.items()}
    octave.run(TIMER, folder, script=work.octave, result=str(result), **variables)
    saved = load_mat(result)
    return saved.best, saved.out


def measure(work: Work, folder: Path | None, scratch: Path) -> tuple[list[str], bool]:
    """One row of the table, and whether all the answers agree."""
    seconds, result = timed(work.python)
    memory = f"{peak_bytes(work.python) / 1e6:,.1f}" if work.traced else ""
    versus_octave, versus_peer, agrees = "", "", True
    if folder and work.octave:
        theirs, expected = in_octave(work, folder, scratch)
        versus_octave = f"{theirs / seconds:.1f}x"
        agrees = not any(field.differs for field in compare(result, expected, work.output))
    if work.peer:
        versus_peer = f"{timed(work.peer)[0] / seconds:.1f}x"
    if work.peer_check:
        agrees &= np.allclose(*work.peer_check(), rtol=1e-6, atol=1e-8)
    milliseconds = f"{1e3 * seconds:,.0f}" if seconds > 0.1 else f"{1e3 * seconds:.3g}"
    name = f"`{work.name}`" if agrees else f"`{work.name}` ANSWERS DIFFER"
    return [name, work.size, milliseconds, versus_octave, versus_peer, memory], agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    originals.add_argument(parser, required=False)
    add = parser.add_argument
    add("--data", type=Path, metavar="DIR", help="real data; see docs/performance.md")
    add("--labelled", type=Path, metavar="DIR", help="labelled CSV files; see docs/fit-smm.md")
    add("--only", default="", metavar="REGEX", help="only the rows that match, or quality")
    add("--busy", action="store_true", help="keep every core busy with another process")
    args = parser.parse_args()
    warnings.simplefilter("ignore", DeviationWarning)

    print("| Call | Input | ms | vs Octave | vs peer | Peak MB |\n|---|---|--:|--:|--:|--:|")
    all_agree = True
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for _ in range(usable_cpus() if args.busy else 0):
            hog = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(hog.kill)
        for work in all_work(args.data, scratch):
            if re.search(args.only, f"{work.name} {work.size}"):
                row, agrees = measure(work, args.originals, scratch)
                print("|", " | ".join(row), "|", flush=True)
                all_agree &= agrees
    if re.search(args.only, "quality"):
        print("", *quality.table(args.labelled), sep="\n")
    return int(not all_agree)


if __name__ == "__main__":
    raise SystemExit(main())
