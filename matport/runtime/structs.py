"""The originals' structs as dataclasses, and the records that callbacks receive.

Vectors are 1-D in memory. They are rows in MATLAB unless their field is marked `COLUMN`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
StructLike: TypeAlias = object
"""A dict, a struct from `load_mat` or `scipy.io.loadmat`, or an earlier result."""

COLUMN = {"column": True}
T = TypeVar("T")


def blank(struct: type[T]) -> T:
    """A struct whose fields are yet to be assigned, as MATLAB makes one on first use."""
    made = object.__new__(struct)
    for name, kind in struct.__annotations__.items():
        if kind is Source:
            setattr(made, name, blank(Source))
    return made


def in_memory(array: Floats) -> Floats | float:
    """A MATLAB array as a result: a number as a float, a vector 1-D, and no trailing axis of 1."""
    while array.ndim > 2 and array.shape[-1] == 1:
        array = array[..., 0]
    if array.size == 1:
        return array.item()
    return array.ravel() if array.ndim == 2 and 1 in array.shape else array


def fields_of(value: StructLike) -> dict[str, Any] | None:
    """The fields of a 1 x 1 struct in any of its Python forms, or None for anything else."""
    if isinstance(value, Mapping):
        return dict(value)
    if is_dataclass(value):
        return {f.name: item for f in fields(value) if (item := getattr(value, f.name)) is not None}
    if isinstance(value, np.ndarray | np.void):
        array = np.asarray(value)
        if array.size == 1 and array.dtype.names:
            return {name: array.flat[0][name] for name in array.dtype.names}
        if array.size == 1 and array.dtype == object:
            return fields_of(array.item())
    elif type(value).__name__ in ("mat_struct", "SimpleNamespace"):
        return {name: item for name, item in vars(value).items() if not name.startswith("_")}
    return None


@dataclass(eq=False)
class Model:
    """A mixture of K components in d dimensions. A Gaussian mixture has no `df`."""

    weights: Floats
    means: Floats
    covs: Floats
    df: Floats | None = None


@dataclass(eq=False)
class GaussianModelOut:
    """GMM_EM's `model_out`: `means` is d x K, `covs` d x d x K, and `llh[0]` is -inf."""

    llh: Floats
    weights: Floats
    means: Floats
    covs: Floats


@dataclass(eq=False)
class StudentModelOut(GaussianModelOut):
    """SMM_EM's `model_out`: GMM_EM's fields and each component's degrees of freedom."""

    df: Floats


@dataclass(eq=False)
class EMStep:
    """One iteration of `smm_em` or `gmm_em`. Component numbers count from 1."""

    iteration: int
    """MATLAB's `iter`: the first step is number 2."""
    llh: float
    """The log-likelihood per point, before this iteration's M-step."""
    model: Model
    """The parameters after this iteration's M-step."""
    kept: tuple[int, ...]
    """The columns of R that the pruning at the top of this iteration kept."""
    kept_u: tuple[int, ...]
    """The same for U. Empty for `gmm_em`, which has no U."""
    rejected: tuple[int, ...]
    """The components whose new covariance failed the chol test."""
    thin: tuple[int, ...]
    """The components with no more points than dimensions."""
    converged: bool


@dataclass(eq=False)
class Source:
    """Concentrations (K) and mean directions (K x 3)."""

    kappa: Floats
    mu: Floats


@dataclass(eq=False)
class Param(Source):
    """getICvalues_phi_beta_vmfmm's `param`: a `Source`, and the weights (K)."""

    weight: Floats


@dataclass(eq=False)
class Params:
    """bd_vmfmm's `params`: `expectation` and `natural` are K x 3 and `cp` is N x K."""

    expectation: Floats
    natural: Floats
    source: Source
    weight: Floats
    label: Ints = field(metadata=COLUMN)
    cp: Floats


@dataclass(eq=False)
class VMFStep:
    """One iteration of `bd_vmfmm`, counted from 1, with the total log-likelihood after it."""

    iteration: int
    llh: float
    weight: Floats
    source: Source
    converged: bool


@dataclass(eq=False)
class ClusterParams:
    """One cell of get_HC_IC_BD's `Clusters_Params`: the mixture at one level of the hierarchy."""

    src_params: Source
    weight: Floats = field(metadata=COLUMN)
    exp_params: Floats
    nat_params: Floats


@dataclass(eq=False)
class AllIC:
    """get_HC_IC_BD's `allIC_BD`. Entry or row k - 1 belongs to the level with k clusters."""

    BIC: Floats
    ICL: Floats
    AIC: Floats
    Beta_min: Floats
    Beta_range: Floats
    Beta_range_actVal: Floats
    tE: Floats
    numMerge: Ints

    @staticmethod
    def for_levels(K: int) -> "AllIC":
        """Room for K levels, each with its 24 values of beta."""
        BIC, ICL, AIC, Beta_min, tE = np.empty((5, K))
        Beta_range, actVal = np.empty((2, K, 24))
        return AllIC(BIC, ICL, AIC, Beta_min, Beta_range, actVal, tE, np.empty(K, np.int64))


@dataclass(eq=False)
class ValIC:
    """getICvalues_phi_beta_vmfmm's `valIC`."""

    BIC: float
    AIC: float
    ICL: float
    EME: float
    LLHT: float
    COMT: float
    beta_min: float
    beta_max: float
    beta_range: Floats
    beta_range_actVal: Floats
    llh: float
