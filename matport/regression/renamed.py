"""Tell which original a case with an unknown function's name is a copy of, if that is clear."""

from collections.abc import Mapping, Sequence
from typing import Any

from matport.runtime.structs import fields_of


def original_of(
    name: str, inputs: Sequence[Any], outputs: Any, takes: Mapping[str, Sequence[int]]
) -> str | None:
    """The one original that fits, or None.

    The fields of the call's structs are surer than its name, so they are asked first.

    Args:
        name, inputs, outputs: what the case records.
        takes: the numbers of inputs that each original takes.
    """
    given = [fields_of(value) or {} for value in inputs]
    returned = (fields_of(outputs[0]) if isinstance(outputs, list) and outputs else None) or {}

    def has(position: int, field: str) -> bool:
        return position < len(given) and field in given[position]

    by_fields = {
        "SMM_EM": has(2, "iter_em") and "df" in returned,
        "GMM_EM": has(2, "iter_em") and "covs" in returned and "df" not in returned,
        "Initialization": has(2, "Initialization") and not has(1, "means"),
        "get_HC_IC_BD": has(1, "expectation"),
        "getICvalues_phi_beta_vmfmm": has(1, "kappa"),
        "bd_vmfmm": "expectation" in returned,
        "annihilateComp": has(0, "expectation"),
    }
    possible = [fn for fn, counts in takes.items() if len(inputs) in counts]
    fitting = [fn for fn in possible if by_fields.get(fn)]
    fitting = fitting or [fn for fn in possible if fn.lower() in name.lower()]
    return fitting[0] if len(fitting) == 1 else None
