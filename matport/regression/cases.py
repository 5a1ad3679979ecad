"""Case files, and the table of ports through which they are replayed."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

import matport
from matport.files.atomic import PathLike
from matport.files.mat import load_mat
from matport.files.values import Struct, plain
from matport.regression.draws import Draw, as_inferred, as_recorded, read_draws
from matport.regression.renamed import original_of
from matport.runtime.arguments import random_seed
from matport.runtime.errors import MatportError
from matport.runtime.structs import EMStep, fields_of
from matport.runtime.wording import spelled


@dataclass(frozen=True)
class Port:
    """How to call a port with a case's inputs."""

    name: str
    """Its public name, which is looked up only when a case needs it."""
    inputs: tuple[int, ...]
    """The numbers of arguments that it takes."""
    outputs: tuple[str, ...]
    """The original's names for its outputs."""
    data: tuple[int, ...]
    """The positions of the arguments that hold measured numbers, not counts or settings."""
    keywords: tuple[str, ...] = ()
    columns: bool = False
    """Whether the vectors among its outputs are columns in MATLAB."""

    @property
    def function(self) -> Callable[..., Any]:
        return attrgetter(self.name)(matport)


PORTS = {
    "SMM_EM": Port("smm_em", (3,), ("model_out",), (0, 1), ("callback",)),
    "GMM_EM": Port("gmm_em", (3,), ("model_out",), (0, 1), ("callback",)),
    "Initialization": Port("initialization", (3,), ("model",), (0,), ("seed",)),
    "logstudentpdf": Port("logstudentpdf", (4,), ("Y", "var"), (0, 1, 2, 3), columns=True),
    "loggausspdf": Port("loggausspdf", (3,), ("y", "var"), (0, 1, 2), columns=True),
    "logsumexp": Port("logsumexp", (1, 2), ("s",), (0,)),
    "get_HC_IC_BD": Port(
        "get_hc_ic_bd",
        (2,),
        ("Clusters_Params", "allIC_BD", "allClust_BD"),
        (0, 1),
        ("literal",),
    ),
    "getThetaFromEta": Port("get_theta_from_eta", (1,), ("x",), (0,)),
    "getICvalues_phi_beta_vmfmm": Port("ic_values", (4,), ("valIC",), (0, 1, 3), ("literal",)),
    "bd_vmfmm": Port("bd_vmfmm", (2, 3), ("params",), (0,), ("seed", "literal")),
    "annihilateComp": Port("annihilate_comp", (1,), ("params",), ()),
    "kmeanspp": Port("kmeanspp", (2,), ("L", "C"), (0,), ("seed",)),
    "wplr": Port("wplr", (2, 3), ("cf", "line1", "line2"), (1,)),
    "SRFunc_MMPM_S": Port("superres.sr_func_mmpm_s", (3,), ("RecImage",), (0,)),
    "SRFunc_MMPM_G": Port("superres.sr_func_mmpm_g", (3,), ("RecImage",), (0,)),
    "extract": Port("superres.extract", (4,), ("features",), (1,)),
    "sampling_grid": Port("superres.sampling_grid", (2, 3, 4, 5), ("grid",), ()),
    "overlap_add": Port("superres.overlap_add", (3,), ("result",), (0,)),
    "fea_curv_extract": Port("superres.fea_curv_extract", (2,), ("fea_curv1", "fea_curv2"), (0,)),
    "SPP_PCA": Port("superres.spp_pca", (4,), ("fea_spp_pca", "V_pca", "idx", "thres"), (0,)),
    "SPPTest": Port("superres.spp_test", (3,), ("fea_spp", "idx"), (0,)),
}


@dataclass(frozen=True)
class Case:
    """One recorded call of an original."""

    fn: str
    inputs: list[Any]
    outputs: Struct
    """By the original's names for them; any further ones as "output 2" and so on."""
    producer: str
    seed: int | None
    error: str | None
    error_id: str = ""
    recorded_fn: str = ""
    """The name in the file, which may be that of a renamed copy."""
    draws: tuple[Draw, ...] = ()
    """Initialization's calls of `randperm` and `kmeans`, if the case recorded them."""

    @property
    def unseeded(self) -> bool:
        """Whether the original drew random numbers that were not recorded."""
        return self.seed is None and self.fn in ("kmeanspp", "bd_vmfmm") and len(self.inputs) == 2


def load_case(path: PathLike, original: str | None = None) -> Case:
    """Read a case file, or raise MatportError with what is wrong with it.

    If the recorded function has no port, it is taken as a copy of `original`.
    """
    if original is not None and original not in PORTS:
        raise MatportError(f"{_as(original)} names no original; there are {', '.join(PORTS)}")
    variables = ["fn", "inputs", "outputs", "producer", "seed", "error", "error_id", "draws"]
    found = load_mat(path, variables)
    fn, inputs, outputs = found.get("fn"), found.get("inputs"), found.get("outputs", [])
    error, error_id = _text(found.get("error")), _text(found.get("error_id"))
    if not isinstance(fn, str) or not isinstance(inputs, list):
        raise MatportError(
            f"{path} is not a case file: it needs the text fn and the cells inputs and outputs, "
            "as matport_capture.m writes them"
        )
    recorded = fn
    fn = recorded if recorded in PORTS else original
    if fn is None:
        counts = {name: port.inputs for name, port in PORTS.items()}
        hint = _as(original_of(recorded, inputs, outputs, counts) or "NAME")
        raise MatportError(
            f"{path} records {recorded!r}, which has no port. If it is a renamed copy, name its "
            f"original, as in {hint}; there are {', '.join(PORTS)}"
        )
    port = PORTS[fn]
    if len(inputs) not in port.inputs:
        takes = " or ".join(map(str, port.inputs))
        raise MatportError(f"{path} has {len(inputs)} inputs, but {fn} takes {takes}")
    if not error and not (isinstance(outputs, list) and outputs):
        raise MatportError(f"{path} must have a cell outputs that holds {', '.join(port.outputs)}")
    outputs = [] if error else outputs
    names = [*port.outputs, *(f"output {i + 1}" for i in range(len(port.outputs), len(outputs)))]
    seed = found.get("seed", [])
    return Case(
        fn=fn,
        inputs=inputs,
        outputs=Struct(zip(names, outputs, strict=False)),
        producer=str(found.get("producer", "an unknown program")),
        seed=random_seed(seed, f"{path}: seed") if np.size(seed) else None,
        error=error or None,
        error_id=error_id,
        recorded_fn=recorded,
        draws=read_draws(found.get("draws", []), f"{path}: draws"),
    )


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _as(original: str) -> str:
    """The argument that names a renamed copy's original."""
    return spelled('fn="NAME"').replace("NAME", original)


def replay(
    case: Case,
    inputs: Sequence[Any] | None = None,
    *,
    literal: bool = True,
    callback: Callable[[EMStep], object] | None = None,
) -> Struct:
    """The port's outputs, named and shaped as the case's are."""
    port, inputs = PORTS[case.fn], inputs or case.inputs
    # A program that never calls rng starts on the stream of seed 0.
    options = {"literal": literal, "seed": case.seed or 0, "callback": callback}
    with _draws(case, inputs):
        result = port.function(*inputs, **{name: options[name] for name in port.keywords})
    outputs = Struct()
    values = result if len(port.outputs) > 1 else [result]
    for name, value in zip(port.outputs, values, strict=True):
        if isinstance(value, np.ndarray) and value.ndim == 1:
            sums_rows = case.fn == "logsumexp" and len(inputs) == 2 and inputs[1] != 1
            column = port.columns or sums_rows
            value = value[:, None] if column else value[None]
        if case.error or name in case.outputs:
            outputs[name] = plain(value)
    if case.fn == "annihilateComp":
        outputs.params = _passed_through(inputs[0], outputs.params)
    if case.fn == "SMM_EM":
        outputs.model_out.df = _passed_through(inputs[1]["df"], outputs.model_out.df)
    if case.fn == "SPP_PCA" and np.shape(case.outputs.get("V_pca", 0)) == result[1].shape:
        # The sign of each principal axis is LAPACK's choice, so the recorded signs are taken.
        features, axes = result[:2]
        signs = np.sign(np.sum(axes * case.outputs.V_pca, axis=0))
        outputs.fea_spp_pca, outputs.V_pca = features * signs[:, None], axes * signs
    return outputs


def _passed_through(given: Any, result: Any) -> Any:
    """What the original edits in place keeps the user's own fields and orientation."""
    if isinstance(result, dict):
        return Struct(given | {name: _passed_through(given[name], result[name]) for name in result})
    if np.ndim(given) == np.ndim(result) == 2 and 1 in given.shape and result.size:
        return result.reshape((1, -1) if len(given) == 1 else (-1, 1))
    return result


def _draws(case: Case, inputs: Sequence[Any]) -> AbstractContextManager[None]:
    """Where Initialization's draws come from in a replay."""
    if case.fn != "Initialization":
        return nullcontext()
    method = (fields_of(inputs[2]) or {}).get("Initialization")
    if case.producer.startswith("MATLAB") and case.seed is not None and method == "Random":
        return nullcontext()  # the port draws what MATLAB's randperm does, so that is checked too
    if case.draws:
        return as_recorded(case.draws)
    return nullcontext() if case.error else as_inferred(inputs, case.outputs["model"])
