"""Find the function and the blocks that each statement of a .m file stands in."""

from dataclasses import dataclass, field
from typing import NamedTuple

from matport.tracing import mfile
from matport.tracing.mfile import NAME, Statement

LOOPS = ("for", "parfor", "while", "do")
CONDITIONS = ("if", "elseif")
OPENERS = ("function", "if", "switch", "try", "spmd", "unwind_protect", *LOOPS)


@dataclass(eq=False)
class Site:
    """A statement, with the file and the blocks that it stands in."""

    file: str
    statement: Statement
    within: list["Site"] = field(repr=False)
    """The first lines (*heads*) of those blocks, outermost first. An `else` belongs to its `if`."""

    @property
    def word(self) -> str:
        return self.statement.word

    @property
    def loops(self) -> "list[Site]":
        """The heads of the loops around it, outermost first."""
        return [head for head in self.within if head.word in LOOPS]

    @property
    def function(self) -> "Site | None":
        """The head of its outermost function, whose variables any nested function shares."""
        outermost = (self.within or [self])[0]
        return outermost if outermost.word == "function" else None


class Signature(NamedTuple):
    inputs: list[str]
    outputs: list[str]


def sites(source: str, file: str = "") -> list[Site]:
    """The statements of a file that run, in order. `file` is the name to give them."""
    statements = _without_argument_blocks(list(mfile.statements(source)))
    opened = sum(statement.word in OPENERS for statement in statements)
    closed = sum(statement.word in (*mfile.ENDS, "until") for statement in statements)
    functions_end = opened == closed  # either all of a file's functions have an `end`, or none has

    found: list[Site] = []
    within: list[Site] = []
    for statement in statements:
        if statement.word in (*mfile.ENDS, "elseif", "until"):
            within = within[:-1]
        elif statement.word == "function" and not functions_end:
            within = []
        site = Site(file, statement, within)
        if statement.word in (*OPENERS, "elseif"):
            within = [*within, site]
        if statement.text not in mfile.BARE_WORDS:
            found.append(site)
    return found


def local_functions(source: str) -> dict[str, Statement]:
    """The first line of each function after a file's own, by name. Nested ones are left out."""
    heads = [site.statement for site in sites(source) if site.function is site]
    return {function_name(head): head for head in heads[1:]}


def signature(head: Statement) -> Signature:
    """The names of the inputs and of the outputs in a function's first line."""
    equals = head.equals or 0
    outputs = [token for token in head.tokens[1:equals] if NAME.match(token)]
    name_and_inputs = head.tokens[equals + 1 :]
    inputs = mfile.split_list(name_and_inputs[2:-1])
    return Signature([tokens[0] for tokens in inputs if tokens], outputs)


def function_name(head: Statement) -> str:
    """The name in a function's first line."""
    name_and_inputs = head.tokens[(head.equals or 0) + 1 :]
    return name_and_inputs[0] if name_and_inputs else ""


def loop_index(head: Statement) -> str | None:
    """The variable of a `for` or `parfor`."""
    if head.word not in ("for", "parfor"):
        return None
    return next((token for token in head.tokens[1:] if NAME.match(token)), None)


def defined_by(statement: Statement) -> set[str]:
    """The variables that a statement assigns, or all the names in a function's first line."""
    if statement.word in ("function", "global", "persistent"):
        return mfile.names_in(statement.tokens)
    index = loop_index(statement)
    return {index} if index else set(map(mfile.root, statement.targets))


def _without_argument_blocks(statements: list[Statement]) -> list[Statement]:
    """Drop the `arguments ... end` declarations, which may follow a function's first line."""
    kept: list[Statement] = []
    declaring = False
    for statement in statements:
        if declaring:
            declaring = statement.text != "end"
        elif statement.word == "arguments" and not statement.targets:
            declaring = True
        else:
            kept.append(statement)
    return kept
