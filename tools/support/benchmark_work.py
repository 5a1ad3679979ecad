"""What the benchmark times: each job in Python, and the same job in Octave and in a peer."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

import matport as mp
from matport.files.values import Cell
from matport.regression.cases import PORTS
from matport.regression.suite import pictures, problems
from matport.runtime.structs import Floats
from support import peers
from support.frames import room_frame
from support.originals import GOLDEN
from support.simulation import stream

MBHC = """rand('twister', stream); params = annihilateComp(bd_vmfmm(V, 15));
[levels, ic, labels] = get_HC_IC_BD(V, params);
out = labels(:, wplr(1:numel(ic.BIC), ic.BIC, [1 30]));"""


@dataclass
class Work:
    """`octave` is a script that leaves in `out` what `python` returns.

    One of its `variables` that is costly to make can be given as a function.
    """

    name: str
    size: str
    python: Callable[[], Any]
    octave: str = ""
    variables: dict[str, Any] = field(default_factory=dict)
    peer: Callable[[], Any] | None = None
    peer_check: Callable[[], tuple[Floats, Floats]] | None = None
    traced: bool = True
    output: str = ""
    """The name by which the result's tolerance goes, if it has its own."""


def port(fn: str, size: str, *inputs: Any, **options: Any) -> Work:
    """One call of a port. A `seed` of 1 and `literal` are the only options."""
    function, outputs = PORTS[fn].function, len(PORTS[fn].outputs)
    script = f"out = cell(1, {outputs}); [out{{:}}] = {fn}(inputs{{:}});"
    script = f"rand('twister', stream); {script}"
    if outputs == 1:
        script += "out = out{1};"
    variables = {"inputs": Cell(inputs), "stream": stream(1)}
    return Work(function.__name__, size, partial(function, *inputs, **options), script, variables)


def em(X: Floats, model: dict[str, Any], steps: int, label: str = "") -> Iterator[Work]:
    size = f"{label}d {len(X)}, N {X.shape[1]:,}, K {len(model['df'])}, {steps} step"
    if steps > 1:
        size += "s"
    for fn, peer, agreeing in (
        ("SMM_EM", peers.studenttmixture_steps, 1),
        ("GMM_EM", peers.scikit_learn_steps, steps),
    ):
        work = port(fn, size, X, model, {"iter_em": steps + 1, "tol": 0})
        ours = partial(PORTS[fn].function, X, model, {"iter_em": agreeing + 1, "tol": 0})
        theirs = partial(peer, X, model, agreeing)
        work.peer = partial(peer, X, model, steps)
        work.peer_check = partial(lambda a, b: (a().means, b()), ours, theirs)
        yield work


def points(d: int, N: int, K: int) -> tuple[Floats, dict[str, Any]]:
    rng = np.random.default_rng([d, N, K])
    return problems.student_problem(rng, d, [N // K] * K, df=6)


def directions(N: int) -> Floats:
    rng = np.random.default_rng(N)
    return problems.direction_problem(rng, [N // 6] * 6, [8, 12, 20, 30, 40, 60])[0]


def all_work(data: Path | None, scratch: Path) -> Iterator[Work]:
    yield from em_work(data)
    yield from other_work(data, scratch)
    yield from frame_work()
    yield from tracing_work(scratch)
    yield from image_work()
    yield from growth_work()


def em_work(data: Path | None) -> Iterator[Work]:
    yield from em(*points(2, 501, 3), 100)
    yield from em(*points(5, 500, 2), 100)
    yield from em(*points(2, 200_000, 5), 10)
    yield from em(*points(6, 40_000, 4), 20)
    yield from em(*points(12, 100_000, 10), 10)
    yield from em(*points(50, 20_000, 5), 10)
    yield from em(*points(70, 30_000, 10), 5)
    if data and (data / "set5_patches.mat").exists():
        X = mp.load_mat(data / "set5_patches.mat").X.astype(float)
        start = mp.load_mat(data / "expected.mat").set5_patches.model_in
        model = {**start, "weights": start.weights.ravel(), "df": start.df.ravel()}
        yield from em(X, model, 26, "Set5: ")


def other_work(data: Path | None, scratch: Path) -> Iterator[Work]:
    image = directions(60_000)
    if data:
        image = mp.load_mat(data / "depImg.mat").depImg.imgNormals.reshape(-1, 3, order="F")
    for V, (X, model) in (directions(1500), points(2, 501, 3)), (image, points(12, 200_000, 5)):
        N, size = f"N {len(V):,}", f"d {len(X)}, N {X.shape[1]:,}"
        N = f"depth image: {N}" if data and V is image else N
        params = mp.bd_vmfmm(V, 15, seed=1)
        yield port("bd_vmfmm", f"{N}, k 15", V, 15, seed=1, literal=True)
        yield port("get_HC_IC_BD", f"{N}, K 15", V, mp.annihilate_comp(params), literal=True)
        yield port("kmeanspp", f"{N}, k 15", V.T, 15, seed=1)
        source = {**vars(params.source), "weight": params.weight}
        yield port(
            "getICvalues_phi_beta_vmfmm", N, V, source, params.label, params.cp, literal=True
        )
        yield port(
            "annihilateComp",
            N,
            {**vars(params), "label": params.label[:, None], "weight": np.r_[0, params.weight[1:]]},
        )
        yield port("logstudentpdf", size, *problems.density_inputs(X, model, True))
        yield port("loggausspdf", size, *problems.density_inputs(X, model, False))
        yield port("logsumexp", f"{X.shape[1]:,} x {len(X)}", X.T, 2)
        start = port("Initialization", size, X, 5, {"Initialization": "Random", "FLAG": "SMM"})
        start.octave += "out = out.covs;"  # the only field that does not depend on the draws
        start.python = partial(lambda draw: draw().covs, start.python)
        yield start
        length = 15 if len(V) < 2000 else 1000
        yield port(
            "wplr", f"{length:,} points", *problems.knee_curve(np.random.default_rng(0), length)
        )
        yield from drivers(V, N, X, model, size, scratch)
    yield port("getThetaFromEta", "D 0.99", 0.99)
    yield Work("matport --version", "", partial(command, "--version"), traced=False)
    yield Work("matport demo", "", partial(command, "demo"), traced=False)
    cases = f"{len(list(GOLDEN.glob('*.mat')))} goldens"
    yield Work("matport check", cases, partial(command, "check", GOLDEN), traced=False)


def command(*args: object) -> None:
    subprocess.run(
        [sys.executable, "-m", "matport", *map(str, args)], check=True, capture_output=True
    )


def drivers(
    V: Floats, N: str, X: Floats, model: dict[str, Any], size: str, scratch: Path
) -> Iterator[Work]:
    """The workflows and the command. Octave loads and saves the same files as the command."""
    K, smm = len(model["df"]), "out = SMM_EM(X, model, struct('iter_em', 100, 'tol', 1e-4));"
    variables = {"X": X, "model": model, "V": V, "stream": stream(1), "folder": str(scratch)}
    given = partial(mp.fit_smm, X.T, K, init=model)
    yield Work("fit_smm(init=model)", size, lambda: given().model_out, smm, variables)
    for init in "Search", "Random", "KMeans":
        yield Work(f'fit_smm(init="{init}")', size, partial(given, init=init, seed=1))
    yield Work(
        "fit_mbhc(literal=True)",
        N,
        lambda: mp.fit_mbhc(V, seed=1, literal=True).labels,
        MBHC,
        variables,
    )
    yield Work("fit_mbhc", N, lambda: mp.fit_mbhc(V, seed=1))

    mp.save_mat(scratch / "V.mat", V=V)
    mp.save_mat(scratch / "model.mat", model=model)
    np.savetxt(scratch / "X.csv", X.T, delimiter=",", fmt="%.17g")
    out = scratch / "out.mat"

    def run(variable: str, *args: object) -> Any:
        command(*args, "-o", out)
        return mp.load_mat(out, [variable])[variable]

    python = partial(run, "model_out", "smm", scratch / "X.csv", "--init", scratch / "model.mat")
    script = f"X = csvread([folder '/X.csv'])'; {smm} save -v6 saved.mat out"
    yield Work("matport smm (.csv)", size, python, script, variables, traced=False)
    python = partial(run, "finalClust", "mbhc", scratch / "V.mat", "--seed", 1, "--literal")
    script = f"load([folder '/V.mat']); {MBHC} save -v6 saved.mat params levels ic labels out"
    yield Work("matport mbhc --literal (.mat)", N, python, script, variables, traced=False)


def frame_work() -> Iterator[Work]:
    """The default fit on a camera's frames. Its peer is the two ports with 15 components."""
    frame = room_frame(480, 640)
    V = frame.reshape(-1, 3)
    V = V[V.any(axis=1)]

    def ports() -> Any:
        return mp.get_hc_ic_bd(V, mp.bd_vmfmm(V, 15, seed=1))

    yield Work("fit_mbhc", "640 x 480 frame", partial(mp.fit_mbhc, frame, seed=1), peer=ports)
    large = room_frame(1080, 1920)
    yield Work("fit_mbhc", "1920 x 1080 frame", partial(mp.fit_mbhc, large, seed=1))


def tracing_work(scratch: Path) -> Iterator[Work]:
    X, model = points(2, 501, 3)
    conf = {"iter_em": 21, "tol": 0}
    traced = partial(mp.trace, mp.smm_em, X, model, conf)
    yield Work("trace(smm_em)", "d 2, N 501, K 3, 20 steps", traced)
    page = partial(command, "trace", "--example", "chol", "-o", scratch / "page.html")
    yield Work("matport trace", "--example chol", page, traced=False)


def image_work() -> Iterator[Work]:
    """Enlarging generated pictures, with a model of the default size that was trained on others."""
    rng = np.random.default_rng(0)

    @cache
    def model() -> Any:
        photos = [pictures.picture(rng, 300, 400) for _ in range(5)]
        return mp.superres.train(photos, patches=100_000, iter_em=3, seed=1)

    for side in 64, 256:
        image = pictures.picture(rng, side, side)
        work = Work(
            "superres.upscale",
            f"{side} x {side}, scale 2",
            partial(lambda X: mp.superres.upscale(X, model()), image),
        )
        work.octave, work.output = (
            "out = min(max(SRFunc_MMPM_S(255 * X, conf, [1 3 4]), 0), 1);",
            "RecImage",
        )
        work.variables = {"X": image, "conf": model}
        yield work


def growth_work() -> Iterator[Work]:
    """Python alone, at the usual size and at ten times that, and at the paper's shape."""
    for d, N, K in (6, 200_000, 10), (6, 2_000_000, 10), (68, 100_000, 500):
        smm = next(em(*points(d, N, K), 5 if K < 500 else 1))
        yield Work(smm.name, smm.size, smm.python)
    for N in 30_720, 640 * 480:
        V = directions(N)
        # Split each of five groups at random in three. The sixth cluster joins the fifth group.
        group = np.minimum(np.arange(N) * 6 // N, 4)
        start = 3 * group + np.random.default_rng(0).integers(1, 4, N)
        steps: list[Any] = []
        params = mp.bd_vmfmm(V, 15, start, callback=steps.append)
        yield Work("bd_vmfmm", f"N {N:,}, {len(steps)} steps", partial(mp.bd_vmfmm, V, 15, start))
        yield Work("get_hc_ic_bd", f"N {N:,}", partial(mp.get_hc_ic_bd, V, params))
