"""Read a port's `# m:12` tags, and the exceptions that its docstring lists."""

import ast
import io
import re
import tokenize
from typing import NamedTuple

from matport.tracing.mfile import root

KINDS = {ast.If: "if", ast.For: "for", ast.While: "while", ast.FunctionDef: "function"}


class Tag(NamedTuple):
    """A `# m:12` comment, and the statement of the port that it stands beside."""

    line: int
    """Where the tag is in the port."""
    statement: range
    """The port's lines that make up the tagged statement, without any body."""
    cites: list[int]
    """The original's lines."""
    kind: str
    """"if", "for", "while" or "function" for the head of such a block, and otherwise nothing."""
    assigns: set[str]
    """The variables that the statement changes."""
    whole: bool
    """Whether it assigns without subscripts."""
    targets: list[str]
    """What it assigns, as the port writes it: `R[:, k]`. For a loop, this is the loop's index."""
    body: range
    """The port's lines in the block that it opens, without any `else`."""
    parfor: bool
    """Whether it is a loop whose body is a function under `matlab.parfor`."""


def expand(citation: str) -> list[int]:
    """`12-14,20` as a list."""
    spans = [[int(end) for end in span.split("-")] for span in citation.split(",")]
    return [line for span in spans for line in range(span[0], span[-1] + 1)]


def _head(statement: ast.stmt) -> range:
    first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
    body = getattr(statement, "body", None)
    return range(first, body[0].lineno if body else (statement.end_lineno or 0) + 1)


def _targets(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.Assign(targets=[ast.Tuple(elts=targets)]) | ast.Assign(targets=targets):
            return list(map(ast.unparse, targets))
        case ast.AugAssign(target=target) | ast.AnnAssign(target=target):
            return [ast.unparse(target)]
        case ast.Expr(ast.Call(ast.Attribute(target, "append" | "at"), args)):  # or np.add.at
            return [ast.unparse(args[0] if len(args) > 1 else target)]
        case ast.FunctionDef(name=name, decorator_list=[]):
            return [name]
    return []


def _indices(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.For(target=target):
            return [ast.unparse(target)]
        case ast.FunctionDef(name="_", args=args):
            return [argument.arg for argument in args.args]
    return []


def _body(statement: ast.stmt) -> range:
    body = getattr(statement, "body", None)
    return range(body[0].lineno, body[-1].end_lineno + 1) if body else range(0)


def _tag(line: int, citation: str, statement: ast.stmt) -> Tag:
    targets = _targets(statement)
    parfor = isinstance(statement, ast.FunctionDef) and statement.name == "_"
    return Tag(
        line,
        _head(statement),
        expand(citation),
        kind="for" if parfor else KINDS.get(type(statement), ""),
        assigns={root(target) for target in targets} - {"_"},
        whole=not any(target.endswith("]") for target in targets),
        targets=[target for target in targets if target != "_"] + _indices(statement),
        body=_body(statement),
        parfor=parfor,
    )


def tags(source: str) -> list[Tag]:
    """Every tag. One that is malformed or stands beside no statement raises ValueError."""
    nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
    found = []
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT and "# m:" in token.string:
            line = token.start[0]
            around = [node for node in nodes if line in _head(node)]
            statement = min(around, key=lambda node: len(_head(node)))
            found.append(_tag(line, token.string.partition("# m:")[2], statement))
    return found


def listed(source: str, heading: str) -> dict[int, str]:
    """The reason for each line that the docstring lists under a heading, such as "Omitted"."""
    docstring = ast.get_docstring(ast.parse(source)) or ""
    listing = docstring.partition(f"{heading}:")[2].partition("\n\n")[0]
    entries = re.findall(r"m:([\d,-]+) +(\S.*)", listing)
    return {line: reason for citation, reason in entries for line in expand(citation)}
