"""`matport mbhc`."""

from argparse import Namespace
from typing import Any

import matport
from matport.cli.commands import command
from matport.cli.fitting import add_fit_options, prepare_fit, read_directions
from matport.cli.messages import working
from matport.cli.output import deliver
from matport.files.images import is_image
from matport.runtime.errors import MatportError

EXAMPLES = """
  matport mbhc depImg.mat --var depImg.imgNormals --seed 1 -o fit.mat
  matport mbhc normal_map.png --plot pictures
  matport mbhc household.csv --columns 1,2,4 --normalize --kmax 5 --clusters 2"""


def add_commands(commands: Any) -> None:
    parser = command(
        commands,
        "mbhc",
        run,
        "cluster 3-D directions and choose the number of clusters",
        EXAMPLES,
    )
    add = parser.add_argument
    add("--kmax", type=int, default=15, metavar="K", help="the most clusters (15)")
    add("--clusters", type=int, metavar="K", help="fix the number of clusters")
    add("--criterion", default="BIC", help="BIC (default), ICL, AIC or Beta_min")
    add("--normalize", action="store_true", help="use only the direction of each row")
    add("--literal", action="store_true", help="run the authors' demo exactly")
    add_fit_options(parser)


def run(args: Namespace) -> int:
    prepare_fit(args, [])
    if args.literal and is_image(args.file):
        raise MatportError("--literal takes the rows as they are, so it cannot decode an image")
    vectors = read_directions(args, None)
    with working():
        fit = matport.fit_mbhc(
            vectors,
            args.kmax,
            seed=args.seed,
            literal=args.literal,
            criterion=args.criterion,
            n_clusters=args.clusters,
            normalize=args.normalize,
        )
    deliver(fit, args.output, ["memberships"] if args.details else [], args.plot)
    return 0
