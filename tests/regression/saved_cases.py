"""Alter a golden case, and write it as matport_capture.m would."""

import matport as mp
from matport.files.values import Cell


def save(case, path="case.mat"):
    extras = {name: value for name in ("error", "error_id") if (value := getattr(case, name))}
    extras |= {} if case.seed is None else {"seed": case.seed}
    outputs = Cell(case.outputs.values())
    mp.save_mat(
        path, extras, fn=case.fn, inputs=Cell(case.inputs), outputs=outputs, producer="Octave"
    )
    return path


def leaves(value, path=""):
    """The path, container and key of each field."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        inner = f"{path}{{{key + 1}}}" if isinstance(key, int) else f"{path}.{key}".lstrip(".")
        if isinstance(item, dict | list):
            yield from leaves(item, inner)
        else:
            yield inner, value, key
