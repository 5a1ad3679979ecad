"""The package's layers."""

import ast

from support.originals import ROOT

RANKS = [
    "parallel",
    "matlab",
    "runtime",
    "files matport",
    "tracing",
    "regression workflows superres",
    "plots",
    "cli",
]
RANK = {name: rank for rank, names in enumerate(RANKS) for name in names.split()}


def imported(path):
    """The layers that a module imports from. The ports count as "matport"."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("matport"):
            for alias in node.names:
                layer = f"{node.module}.{alias.name}".split(".")[1]
                yield layer if layer in RANK else "matport"


def test_imports_run_one_way():
    for path in (ROOT / "matport").rglob("[a-z]*.py"):
        own = path.relative_to(ROOT).parts[1]
        own = own if own in RANK else "matport"
        assert all(used == own or RANK[used] < RANK[own] for used in imported(path)), path
