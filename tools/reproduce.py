"""Print each published or reference figure beside this package's. See docs/reproducing.md."""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import matport as mp
from matport.files.text.table import read_table
from matport.workflows.samples import accuracy, labelled, von_mises_fisher

Row = tuple[str, str, str]
"""What is measured, the reference figure, and ours."""


def sample_demo(path: Path) -> Iterator[Row]:
    data = mp.load_mat(path)
    fit = mp.fit_mbhc(data.vmfSample, seed=1, literal=True)
    yield "Demo 1: clusters", "3", str(fit.numComp)
    yield "Demo 1: correct", "98.9%", f"{accuracy(fit.labels, data.labels):.1%}"


def generated_demo(path: Path) -> Iterator[Row]:
    """The authors' sampler is not ported, so these are other draws from their mixture."""
    mixture, rng = mp.load_mat(path).mixture, np.random.default_rng(1)
    sizes = rng.multinomial(10_000, mixture.priors.ravel())
    parts = zip(sizes, mixture.centers, mixture.kappas.ravel(), strict=True)
    vectors, _ = labelled([von_mises_fisher(rng, *part) for part in parts])
    fit = mp.fit_mbhc(vectors, seed=1, literal=True)
    yield f"Demo 2, {len(sizes)}-class mixture: clusters", str(len(sizes)), str(fit.numComp)


def depth_demo(path: Path) -> Iterator[Row]:
    fit = mp.fit_mbhc(mp.load_mat(path).depImg.imgNormals, seed=1, literal=True)
    yield "Depth image: clusters", "9", str(fit.numComp)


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
    "Samples_10000_3_Class_nws_mixture.mat": generated_demo,
    "Samples_10000_7_Class_ws_mixture.mat": generated_demo,
    "depImg.mat": depth_demo,
    "household.csv": household,
    "mass_t9.txt": one_t,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR", help=", ".join(SOURCES))
    folder = parser.parse_args().data
    missing = [name for name in SOURCES if not (folder / name).is_file()]
    if len(missing) == len(SOURCES):
        parser.error(f"{folder} has none of {', '.join(SOURCES)}")
    warnings.simplefilter("ignore", mp.DeviationWarning)
    print("| Result | Reference | matport |\n|---|--:|--:|")
    for name, results in SOURCES.items():
        for row in [(f"{name} is missing", "", "")] if name in missing else results(folder / name):
            print("|", " | ".join(row), "|")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
