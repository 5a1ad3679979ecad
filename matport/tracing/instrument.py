"""Make a copy of a .m file that calls matport_note.m as it runs.

The calls are added to the lines that are there, so the copy keeps the file's line numbers.
"""

import re
from collections.abc import Callable, Iterable, Sequence

from matport.tracing import mfile
from matport.tracing.mblocks import Site, loop_index
from matport.tracing.mfile import Statement

PART = re.compile(r"(\w+(?:\.\w+|\{[\w+-]+\})*)(\(.*\))?")
"""A variable with any fields and single cells, and then subscripts, as in `a{i}.b(:,k)`."""
UNREPEATABLE = {"end", "rand", "randi", "randn", "randperm"}
"""Subscripts with these mean something else when the note evaluates them a second time."""
UNNOTED = ("function", "case", "catch", "until", "persistent", "global")
"""These get no note: either no statement may stand before them, or they do not run."""
ENDED = re.compile(r"[ \t]*([,;%#\r\n]|$)")


def instrumented(source: str, sites: Sequence[Site], first: int = 1) -> str:
    """The same program, noting each statement that it reaches and each value that it assigns.

    Args:
        source: the file's text, without `parfor`.
        sites: its statements, from `mblocks.sites`. The notes name them by number.
        first: the number of the first of them.
    """
    numbers = {site.statement: number for number, site in enumerate(sites, first)}
    return rewritten(source, numbers, lambda s, code: _noted(s, code, numbers[s]))


def without_parfor(source: str) -> str:
    """The same program with `for` in place of `parfor`, for which MATLAB would start workers."""
    loops = [statement for statement in mfile.statements(source) if statement.word == "parfor"]
    return rewritten(source, loops, _as_for)


def rewritten(
    source: str, statements: Iterable[Statement], rewrite: Callable[[Statement, str], str]
) -> str:
    """The source with new code for some of its statements."""
    pieces, position = [], 0
    for statement in statements:
        code = source[statement.start : statement.end]
        pieces += [source[position : statement.start], rewrite(statement, code)]
        position = statement.end
        if not ENDED.match(source, position):  # as in `if (a) b = 1 end`
            pieces.append(";")
    return "".join([*pieces, source[position:]])


def _noted(statement: Statement, code: str, number: int) -> str:
    """One statement's code with its notes. A negative number says that a block was entered."""
    reached, entered = f"matport_note({number})", f"matport_note({-number})"
    if statement.word in UNNOTED:
        return code
    if statement.word == "elseif":  # matport_note returns false, so the empty branch is never taken
        return f"elseif {reached}, {code}, {entered}"
    if statement.word in ("if", "while"):
        return f"{reached}; {code}, {entered}"
    if index := loop_index(statement):
        return f"{reached}; {code}, matport_note({-number}, '{index}', {index})"
    if not statement.targets:
        return f"{reached}; {code}"
    deletes = statement.tokens[-3:] == ("=", "[", "]")
    notes = [_assigned(number, target, deletes) for target in statement.targets]
    return "; ".join([reached, code, *notes])


def _as_for(parfor: Statement, code: str) -> str:
    """`parfor k = 1:K` or `parfor (k = 1:K, workers)` as `for k = 1:K`, on as many lines."""
    tokens = parfor.tokens[1:]
    if tokens[:1] != ("(",):
        return code.removeprefix("par")
    return "for " + "...\n" * code.count("\n") + "".join(mfile.split_list(tokens[1:-1])[0])


def _assigned(number: int, target: str, deletes: bool) -> str:
    """The note for one target. `a{i}.b(:,k)` gives the name 'a{2}.b', its value, ':' and k.

    If evaluating the subscripts again could give other entries, it notes the whole variable.
    """
    variable, subscripts = _parts(target)
    cells = re.findall(r"\{(.*?)\}", variable)
    pattern = re.sub(r"\{.*?\}", "{%d}", variable)
    name = f"sprintf('{pattern}', {', '.join(cells)})" if cells else f"'{variable}'"
    used = mfile.names_in([token for subscript in subscripts for token in subscript])
    if deletes or used & {*UNREPEATABLE, mfile.root(target)}:
        subscripts = []
    arguments = ["':'" if tokens == (":",) else "".join(tokens) for tokens in subscripts]
    return f"matport_note({', '.join([str(number), name, variable, *arguments])})"


def _parts(target: str) -> tuple[str, list[tuple[str, ...]]]:
    """A target's variable with its fields and cells, and the tokens of each subscript."""
    part = PART.fullmatch(target)
    # A target has no spaces, and a list in square brackets may have needed them.
    if not part or "[" in target or "\n" in target or re.search(r"\{[^}]*\bend\b", part[1]):
        return mfile.root(target), []
    if not part[2]:
        return part[1], []
    (brackets,) = mfile.statements(part[2])
    if len(list(mfile.outermost(brackets.tokens))) > 2:  # more follows, as in a(1).b(2)
        return mfile.root(target), []
    return part[1], mfile.split_list(brackets.tokens[1:-1])
