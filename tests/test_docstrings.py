"""Every public function documents its arguments and what it returns."""

import inspect
import re

import pytest

import matport
from matport import plots, superres
from matport.workflows import depth, samples

PUBLIC = [
    getattr(module, name) for module in (matport, plots, superres) for name in module.__all__
] + [depth.normals_from_depth, samples.accuracy, samples.sample_mixture, samples.von_mises_fisher]
METHODS = [
    method
    for kind in (matport.SMMFit, matport.MBHCFit, matport.Trace)
    for name, method in vars(kind).items()
    if not name.startswith("_")
]
FUNCTIONS = list(filter(inspect.isfunction, PUBLIC + METHODS))


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__qualname__)
def test_each_argument_and_the_result_are_described(function):
    signature, text = inspect.signature(function), inspect.getdoc(function)
    described = " ".join(re.findall(r"^    ([\w*, ]+):", text.partition("Args:")[2], re.MULTILINE))
    assert set(signature.parameters) - {"self"} <= set(re.findall(r"\w+", described))
    assert signature.return_annotation in (None, "None") or "Returns:" in text
