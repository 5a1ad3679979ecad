"""docs/fidelity.md lists every place where a port is not its original, line for line."""

import ast
import re
from collections import defaultdict
from pathlib import Path

import pytest
from support.originals import FILES, ROOT

from matport.tracing.tags import expand, listed, tags

PAGE = (ROOT / "docs" / "fidelity.md").read_text("utf-8")
each_port = pytest.mark.parametrize("port", FILES)

COMMON_ADDITIONS = [
    r"\b(check|require)_\w+\(",
    r"^(del|return|break) ?",
    r"^continue$",
    r"empty\(|blank\(|for_levels\(|\[None\] \*|matlab.grow\(",
    r"\brepair\b",
    r"callback|^rejected\b|^now = |^logger\.",
]
"""The kinds of untagged statement that the page describes for all the ports together."""


def source(port):
    return (ROOT / "matport" / f"{port}.py").read_text("utf-8")


def table_after(heading):
    """The cells of each row of the first table below a heading."""
    table = re.search(rf"^#+ {heading}\n.*?\n(\|.*?)\n\n", PAGE, re.M | re.S)[1]
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in table.splitlines()[2:]]


def untagged(text):
    """The first line of each statement in the port's functions that translates no line."""
    tagged = {line for tag in tags(text) for line in tag.statement}
    for function in ast.parse(text).body:
        if isinstance(function, ast.FunctionDef):
            for node in (node for top in function.body[1:] for node in ast.walk(top)):
                if isinstance(node, ast.stmt) and node.lineno not in tagged:
                    yield ast.unparse(node).splitlines()[0]


@each_port
def test_the_page_lists_every_line_that_has_no_plain_counterpart(port):
    text = source(port)
    exceptions = {n for kind in ("Omitted", "Differs", "At once") for n in listed(text, kind)}
    exceptions |= {n for tag in tags(text) if len(tag.cites) > 1 for n in tag.cites}
    documented = defaultdict(set)
    for original, lines, _ in table_after("Exceptions"):
        if lines != "all":
            documented[original].update(expand(lines.replace(" ", "")))
    assert documented[Path(FILES[port]).stem] == exceptions


@each_port
def test_the_page_accounts_for_every_statement_without_a_tag(port):
    rows = [row for row in table_after("Additions") if row[0] == Path(FILES[port]).stem]
    names = {name for row in rows for name in re.findall(r"`(\w+)`", row[1])}
    for statement in untagged(source(port)):
        common = any(re.search(pattern, statement) for pattern in COMMON_ADDITIONS)
        assert common or names & set(re.findall(r"\w+", statement)), statement
