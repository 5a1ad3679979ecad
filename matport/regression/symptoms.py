"""Which recorded errors are an original's documented failures, and which are no test at all.

MATLAB translates its messages, so its errors are known by their identifiers, or by their English
text in a case that has none. Octave's are known by their text, which is more exact.
"""

import re
from typing import NamedTuple

from matport.regression.cases import Case
from matport.runtime.errors import Failure
from matport.runtime.wording import one_line


class Symptom(NamedTuple):
    """Two patterns. An error shows the symptom if its identifier or its message matches."""

    identifier: str
    message: str

    def shown_by(self, case: Case) -> bool:
        text = one_line(case.error or "")
        return bool(re.fullmatch(self.identifier, case.error_id) or re.search(self.message, text))


NEVER = "(?!)"  # a pattern that matches nothing
NOT_PD = Symptom(NEVER, "Sigma is not PD")  # the originals' own, which has no identifier
FZERO = Symptom(
    "MATLAB:fzero:ValueAtInitGuessComplexOrNotFinite",
    "^fzero: (not a valid initial bracketing|zero point is not bracketed)"
    "|(starting guess|Initial function value) must be finite and real",
)
MISFIT = Symptom(
    "MATLAB:subsassigndimmismatch",
    "^=: nonconformant arguments|assignment dimension mismatch|size of the left side",
)
K_ABOVE_N = Symptom(
    "MATLAB:randperm:inputKTooLarge|stats:kmeans:TooManyClusters",
    "[KM] must be less than or equal to N|more rows than the number of clusters",
)
UNEQUAL_NAMES = Symptom(
    "MATLAB:(dimagree|sizeDimensionsMustMatch)",
    "^mx_el_eq: nonconformant|dimensions must agree|incompatible sizes",
)
NO_LINES = Symptom(NEVER, r"\blinearFit1\b")  # the variable that wplr's loop never sets
NO_PATCHES = Symptom(NEVER, r"\bRespons_1\b")  # the same in SRFunc, for a group without patches
NO_PAIRS = Symptom("stats:linkage:TooFewDistances", "^linkage: d cannot be empty|two observations")
BROKEN_TREE = Symptom(
    "stats:(linkage|cluster):.*", r"^bsxfun: nonconformant dimensions: \d+x\d+ and \d+x\d+$"
)
CANNOT_RUN = Symptom(
    "(MATLAB|Octave):.*",
    "(?i)undefined|unrecognized|out of memory|maximum array size|licen[cs]e|toolbox|requires"
    "|nonconformant|dimensions must agree|incompatible sizes|out of bound|exceeds|no member"
    "|non-existent field|cannot be indexed|indexing is not supported|(many|enough) (in|out)put",
)
"""A mistaken call, or a lack of functions, memory or licences, unless it is one of the above."""

SYMPTOMS: dict[str, dict[Failure, list[Symptom]]] = {
    "SMM_EM": {
        Failure.NOT_POSITIVE_DEFINITE: [NOT_PD],
        Failure.DEAD_COMPONENT: [FZERO],
        Failure.NOT_FINITE: [FZERO],
    },
    "GMM_EM": {Failure.NOT_POSITIVE_DEFINITE: [NOT_PD]},
    "logstudentpdf": {Failure.NOT_POSITIVE_DEFINITE: [NOT_PD]},
    "loggausspdf": {Failure.NOT_POSITIVE_DEFINITE: [NOT_PD]},
    "Initialization": {
        Failure.LONE_FIRST_CLUSTER: [MISFIT],
        Failure.TOO_FEW_POINTS: [K_ABOVE_N, MISFIT],
        Failure.UNKNOWN_METHOD: [UNEQUAL_NAMES],
    },
    "bd_vmfmm": {
        Failure.LONE_FIRST_CLUSTER: [MISFIT],
        Failure.TOO_FEW_POINTS: [MISFIT],
        Failure.NOT_FINITE: [MISFIT],
    },
    "kmeanspp": {Failure.NOT_FINITE: [MISFIT]},
    "wplr": {Failure.TOO_FEW_POINTS: [NO_LINES]},
}
"""How each original stops on each failure."""
RETURNS_NAN = {
    Failure.NOT_FINITE,
    Failure.DEAD_COMPONENT,
    Failure.EMPTY_START_CLUSTER,
    Failure.TOO_FEW_POINTS,
    Failure.NO_ROOT,
}
"""The failures on which an original may go on and return NaN or Inf."""


def failures_shown(case: Case) -> list[Failure]:
    """The documented failures that would give the recorded error."""
    known = SYMPTOMS.get(case.fn, {})
    return [failure for failure, signs in known.items() if any(s.shown_by(case) for s in signs)]
