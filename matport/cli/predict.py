"""`matport predict`."""

import sys
from argparse import Namespace
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

import matport
from matport.cli.commands import command
from matport.cli.fitting import add_file_options, read_directions, read_table
from matport.cli.messages import working
from matport.cli.output import csv_text, prepare_output, write
from matport.workflows.student.result import SMMFit
from matport.workflows.summary import aligned

EXAMPLES = """
  matport predict fit.mat new.csv --details -o labels.csv"""


def add_commands(commands: Any) -> None:
    parser = command(commands, "predict", run, "label new data with a saved fit", EXAMPLES)
    parser.add_argument("fit", type=Path, metavar="FIT.mat", help="from smm or mbhc with -o")
    parser.add_argument("--normalize", action="store_true", help="as for mbhc")
    add_file_options(parser, ".csv or .mat (default: print the labels)")


def run(args: Namespace) -> int:
    prepare_output(args.output, [args.file, args.fit])
    fit = matport.load_fit(args.fit)
    with redirect_stdout(sys.stdout if args.output else sys.stderr):  # which then holds the table
        if isinstance(fit, SMMFit):
            found = read_table(args, fit.columns)
        else:
            found = read_directions(args, fit.columns, fit.white)
        if found.columns and not fit.columns:
            print(f"{args.fit} has no column names, so the columns are taken in this order")
    with working():
        if isinstance(fit, SMMFit):
            labels, memberships, U, _ = fit.assess(found.values)
            details = {"memberships": memberships, "U": U}
        else:
            fit.normalize |= args.normalize
            labels = fit.predict(found.values)
            details = {"memberships": fit.predict_proba(found.values)} if args.details else {}
    results = {"labels": labels} | (details if args.details else {})
    if not args.output:
        sys.stdout.writelines(csv_text(results))
        return 0
    image = (
        {"label_image": labels.reshape(found.image_shape, order="F")} if found.image_shape else {}
    )
    write(args.output, results, image)
    counts = dict(zip(*np.unique(labels, return_counts=True), strict=True))
    clusters = [str(k) if k else "0 (holes)" for k in counts]
    print(*aligned({"cluster": clusters, "points": [f"{n:,}" for n in counts.values()]}), sep="\n")
    print(f"wrote {args.output}")
    return 0
