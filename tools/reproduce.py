"""Print the tables of docs/reproducing.md: published figures, and a simulation study."""

import argparse
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from support import originals, simulation

import matport as mp
from matport.files.text.table import read_table
from matport.workflows.samples import accuracy, sample_mixture

MIXTURES = ("Samples_10000_3_Class_nws_mixture.mat", "Samples_10000_7_Class_ws_mixture.mat")
CHECKED = 5
"""How many draws of each kind are repeated in Octave, if the originals are given."""
Row = tuple[str, str, str]
"""What is measured, the reference figure, and ours."""


def sample_demo(path: Path) -> Iterator[Row]:
    data = mp.load_mat(path)
    fit = mp.fit_mbhc(data.vmfSample, seed=1, literal=True)
    yield "Demo 1: clusters", "3", str(fit.n_clusters)
    yield "Demo 1: correct", "98.9%", f"{accuracy(fit.labels, data.labels):.1%}"


def generated_demo(path: Path) -> Iterator[Row]:
    """The authors' sampler is not ported, so these are other draws from their mixture."""
    vectors, truth = sample_mixture(mp.load_mat(path).mixture, 10_000, seed=1)
    fit = mp.fit_mbhc(vectors, seed=1, literal=True)
    yield f"Demo 2, {truth.max()}-class mixture: clusters", str(truth.max()), str(fit.n_clusters)


def depth_demo(path: Path) -> Iterator[Row]:
    fit = mp.fit_mbhc(mp.load_mat(path).depImg.imgNormals, seed=1, literal=True)
    yield "Depth image: clusters", "9", str(fit.n_clusters)


def household(path: Path) -> Iterator[Row]:
    """The first 20 households are women's. movMF's densities are relative to the uniform one."""
    X = read_table(path, ["housing", "food", "service"]).values
    X = X / np.linalg.norm(X, axis=1, keepdims=True)
    N, gender = len(X), np.repeat([1, 2], 20)
    for who, group, kappa in ("women", 1, "96.4"), ("men", 2, "20.3"):
        params = mp.bd_vmfmm(X[gender == group], 1)
        yield f"Household: kappa of {who}", kappa, f"{params.source.kappa[0]:.1f}"
    for K, start, published in (
        (1, None, "-169.4291"),
        (2, gender, "-200.3364"),
        (3, None, "-211.5490"),
    ):
        params = mp.bd_vmfmm(X, K, start, seed=1)
        mixture = {**vars(params.source), "weight": params.weight}
        llh = mp.ic_values(X, mixture, params.label, params.cp).llh
        bic = -2 * (llh + N * np.log(4 * np.pi)) + (4 * K - 1) * np.log(N)
        yield f"Household: BIC, K = {K}", published, f"{bic:.4f}"


def one_t(path: Path) -> Iterator[Row]:
    out = mp.fit_smm(np.loadtxt(path), 1, seed=1).model_out
    yield "fitdistr: location", "-0.00965", f"{out.means.item():.5f}"
    yield "fitdistr: scale", "1.00617", f"{out.covs.item() ** 0.5:.5f}"
    yield "fitdistr: df", "6.627", f"{out.df.item():.3f}"


SOURCES = {
    "vmfmm_samp.mat": sample_demo,
    **dict.fromkeys(MIXTURES, generated_demo),
    "depImg.mat": depth_demo,
    "household.csv": household,
    "mass_t9.txt": one_t,
}


def print_figures(folder: Path) -> None:
    print("| Result | Reference | matport |\n|---|--:|--:|")
    for name, results in SOURCES.items():
        if not (folder / name).is_file():
            print(f"| {name} is missing | | |")
            continue
        for row in results(folder / name):
            print("|", " | ".join(row), "|")


def check_in_octave(mixtures: list[Any], count: int, folder: Path) -> bool:
    """Whether the originals agree on the study's first draws from each mixture at each size."""
    with tempfile.TemporaryDirectory() as scratch:
        agreeing = [
            simulation.agrees_with_octave(vectors, seed, folder, Path(scratch))
            for mixture in mixtures
            for size in simulation.SIZES
            for seed, vectors, _ in simulation.draws_from(mixture, size, count)
        ]
    print(f"\nThe originals in Octave agree on {sum(agreeing)} of {len(agreeing)} draws.")
    return all(agreeing)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, metavar="DIR", help=", ".join(SOURCES))
    add("--draws", type=int, default=50, metavar="N", help="for the study (50); 0 leaves it out")
    originals.add_argument(parser, required=False)
    args = parser.parse_args()
    if not any((args.data / name).is_file() for name in SOURCES):
        parser.error(f"{args.data} has none of {', '.join(SOURCES)}")
    warnings.simplefilter("ignore", mp.DeviationWarning)
    print_figures(args.data)

    paths = [args.data / name for name in MIXTURES if (args.data / name).is_file()]
    mixtures = [mp.load_mat(path).mixture for path in paths]
    if not mixtures or args.draws < 1:
        return 0
    print(f"\nOf {args.draws} draws, those with the true number of clusters (mean accuracy):\n")
    print(*simulation.table(mixtures, args.draws), sep="\n", flush=True)
    if args.originals and not check_in_octave(mixtures, min(CHECKED, args.draws), args.originals):
        return 1
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
