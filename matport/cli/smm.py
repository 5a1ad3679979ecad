"""`matport smm`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import matport
from matport.cli.commands import command, counts
from matport.cli.fitting import add_fit_options, prepare_fit, read_table
from matport.cli.messages import working
from matport.cli.output import deliver
from matport.files.data import read_model
from matport.runtime.arguments import numbers
from matport.runtime.errors import MatportError

EXAMPLES = """
  matport smm faithful.csv -k 2 --seed 1 -o fit.mat
  matport smm crabs.csv --columns FL,RW,CL -k 1-6 --details -o labels.csv
  matport smm patches.mat --var X --transpose --init model.mat"""


def add_commands(commands: Any) -> None:
    parser = command(commands, "smm", run, "fit a mixture of Student-t distributions", EXAMPLES)
    add = parser.add_argument
    add("-k", type=counts, metavar="K", help="the number of components, or a range for BIC: 1-6")
    starts = "Search (default), or the authors' recipe from Random, KMeans or MODEL.mat"
    add("--init", default="Search", metavar="START", help=starts)
    add("--restarts", type=int, default=1, metavar="R", help="try R times as many starts (1)")
    add("--iter-em", type=int, metavar="N", help="the iteration limit (1000; the authors' is 100)")
    add("--tol", type=float, help="the least gain in llh (1e-6; the authors' is 1e-4, relative)")
    add_fit_options(parser)


def run(args: Namespace) -> int:
    init, k, fitted = args.init, args.k, None
    from_file = init.lower() not in ("search", "random", "kmeans")
    if k is None and not from_file:
        raise MatportError("give the number of components with -k, or a model with --init")
    prepare_fit(args, [Path(init)] if from_file else [])
    if from_file:
        name, init = read_model(Path(init))
        stored = matport.load_mat(args.init, ["columns"]).get("columns")
        fitted = list(map(str, stored)) if isinstance(stored, list) else None
        k = numbers(init.get("weights", 1), "weights").size if k is None else k
    data = read_table(args, fitted)
    with working():
        fit = matport.fit_smm(
            data,
            k,
            seed=args.seed,
            init=init,
            restarts=args.restarts,
            iter_em=args.iter_em,
            tol=args.tol,
        )
    deliver(fit, args.output, ["memberships", "U"] if args.details else [], args.plot)
    if from_file:
        print(f"started from {name} in {args.init}")
    return 0
