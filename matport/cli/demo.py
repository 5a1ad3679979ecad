"""`matport demo`."""

from argparse import Namespace
from typing import Any

from matport import fit_mbhc, fit_smm
from matport.cli.commands import command
from matport.cli.fitting import add_plot_option
from matport.cli.output import deliver, prepare_plots
from matport.runtime.arguments import random_seed
from matport.workflows.samples import accuracy, direction_clusters, heavy_tailed_clusters

EXAMPLES = """
  matport demo --plot pictures"""


def add_commands(commands: Any) -> None:
    parser = command(
        commands, "demo", run, "run both methods on generated data and score them", EXAMPLES
    )
    parser.add_argument("--seed", type=int, default=1, metavar="S", help="for data and fits (1)")
    add_plot_option(parser)


def run(args: Namespace) -> int:
    prepare_plots(args.plot)
    seed = random_seed(args.seed, "--seed") or 0

    def show(fit: Any, truth: Any) -> None:
        deliver(fit, None, [], args.plot)
        print(
            f"against the truth ({truth.max()} clusters): {accuracy(fit.labels, truth):.1%} correct"
        )

    points, truth = heavy_tailed_clusters(seed)
    show(fit_smm(points, 3, seed=seed), truth)
    print()
    vectors, truth = direction_clusters(seed)
    show(fit_mbhc(vectors, seed=seed), truth)
    return 0
