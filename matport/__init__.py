"""Line-for-line ports of SMM_EM.m and get_HC_IC_BD.m, with the rest of their pipelines."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from matport.annihilate_comp import annihilate_comp
from matport.bd_vmfmm import bd_vmfmm
from matport.get_hc_ic_bd import get_hc_ic_bd
from matport.get_theta_from_eta import get_theta_from_eta
from matport.gmm_em import gmm_em
from matport.ic_values import ic_values
from matport.initialization import initialization
from matport.kmeanspp import kmeanspp
from matport.loggausspdf import loggausspdf
from matport.logstudentpdf import logstudentpdf
from matport.logsumexp import logsumexp
from matport.runtime.errors import DeviationWarning, MatportError
from matport.smm_em import smm_em
from matport.wplr import wplr

__version__ = "0.3.0"

__all__ = [
    "AuditReport",
    "DeviationWarning",
    "MBHCFit",
    "MatportError",
    "SMMFit",
    "Trace",
    "annihilate_comp",
    "assert_matches",
    "audit",
    "bd_vmfmm",
    "check_case",
    "fit_mbhc",
    "fit_smm",
    "get_hc_ic_bd",
    "get_theta_from_eta",
    "gmm_em",
    "ic_values",
    "initialization",
    "kmeanspp",
    "load_fit",
    "load_mat",
    "loggausspdf",
    "logstudentpdf",
    "logsumexp",
    "prepare_audit",
    "save_mat",
    "smm_em",
    "trace",
    "wplr",
]

if TYPE_CHECKING:
    from matport.files.mat import load_mat, save_mat
    from matport.regression.audit import AuditReport, audit, prepare_audit
    from matport.regression.check import check_case
    from matport.regression.compare import assert_matches
    from matport.tracing.steps import Trace, trace
    from matport.workflows.directions.fit import fit_mbhc
    from matport.workflows.directions.result import MBHCFit
    from matport.workflows.saved import load_fit
    from matport.workflows.student.fit import fit_smm
    from matport.workflows.student.result import SMMFit

# Imported on first use. The ports cannot be: each function has to replace its module's name here.
_DEFERRED = {
    "AuditReport": "regression.audit",
    "MBHCFit": "workflows.directions.result",
    "SMMFit": "workflows.student.result",
    "Trace": "tracing.steps",
    "assert_matches": "regression.compare",
    "audit": "regression.audit",
    "check_case": "regression.check",
    "fit_mbhc": "workflows.directions.fit",
    "fit_smm": "workflows.student.fit",
    "load_fit": "workflows.saved",
    "load_mat": "files.mat",
    "prepare_audit": "regression.audit",
    "save_mat": "files.mat",
    "trace": "tracing.steps",
}


def __getattr__(name: str) -> Any:
    if name in ("plots", "superres"):
        return import_module(f"matport.{name}")
    if name in _DEFERRED:
        return getattr(import_module(f"matport.{_DEFERRED[name]}"), name)
    raise AttributeError(f"module 'matport' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_DEFERRED})
