"""Run the originals in Octave on random problems, and check the ports and the fits against that."""

import argparse
import shutil
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from support import octave, originals
from support.random_calls import draw
from support.repeat_directions import repeat_directions
from support.repeat_student import repeat_student

from matport import check_case
from matport.regression.check import Report
from matport.regression.verdicts import DIFFERENT, INCONCLUSIVE

BATCH = 200
"""Problems for one start of Octave."""
WORKFLOWS = {"fit_smm": repeat_student, "fit_mbhc": repeat_directions}
"""For each workflow, the function that repeats its default fits with the originals."""


def table(reports: list[Report]) -> str:
    """Errors are those of the matching cases: each case's worst entry, relative to its size."""
    by_function = defaultdict(list)
    for report in reports:
        by_function[report.fn].append(report)
    lines = [
        "| Original | Cases | Match | Original fails | Inconclusive | Different | Median error "
        "| Worst error |",
        "|---|--:|--:|--:|--:|--:|--:|--:|",
    ]
    for fn, own in by_function.items():
        verdicts = Counter(report.verdict for report in own)
        errors = [max(f.relative for f in r.fields) for r in own if r.ok and r.fields]
        lines.append(
            f"| {fn} | {len(own)} | {len(errors)} | {sum(r.ok and not r.fields for r in own)} "
            f"| {verdicts[INCONCLUSIVE]} | {verdicts[DIFFERENT]} "
            f"| {np.median(errors or np.nan):.0e} | {max(errors, default=np.nan):.0e} |"
        )
    return "\n".join(lines).replace("0e+00", "0")


def check_ports(folder: Path, count: int, seed: int, keep: Path | None) -> bool:
    """Print the table for `count` random calls. Returns whether none is different."""
    reports = []
    for start in range(0, count, BATCH):
        calls = [draw(seed, number) for number in range(start, min(start + BATCH, count))]
        with tempfile.TemporaryDirectory() as scratch:
            for path in octave.capture(calls, folder, Path(scratch)):
                report = check_case(path)
                report.path = path.name
                reports.append(report)
                if report.verdict == DIFFERENT:
                    print(report, flush=True)
                if keep and not report.ok:
                    keep.mkdir(parents=True, exist_ok=True)
                    shutil.copy(path, keep)
    print(table(reports))
    return all(report.verdict != DIFFERENT for report in reports)


def check_fits(folder: Path, count: int, seed: int) -> bool:
    """Print how `count` default fits of each workflow repeat. Returns whether they all do."""
    all_repeat = True
    for workflow, repeat in WORKFLOWS.items():
        found = repeat(folder, count, seed)
        different = {name: fields for name, fields in found.items() if fields}
        for name, fields in different.items():
            print(f"{workflow}, {name}:", *fields, sep="\n    ")
        print(
            f"{workflow}: {len(found) - len(different)} fits repeat, {len(different)} differ, "
            f"{count - len(found)} cannot be compared"
        )
        all_repeat = all_repeat and not different
    return all_repeat


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    originals.add_argument(parser)
    parser.add_argument("--cases", type=int, default=1550, metavar="N", help="calls of the ports")
    parser.add_argument("--fits", type=int, default=60, metavar="N", help="fits of each workflow")
    parser.add_argument("--seed", type=int, default=1, metavar="S")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save the cases that do not match")
    args = parser.parse_args()

    ports_agree = args.cases < 1 or check_ports(args.originals, args.cases, args.seed, args.keep)
    fits_agree = args.fits < 1 or check_fits(args.originals, args.fits, args.seed)
    return 0 if ports_agree and fits_agree else 1


if __name__ == "__main__":
    raise SystemExit(main())
