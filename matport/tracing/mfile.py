"""Read a .m file's statements, and make a copy of it that reports what each one assigns."""

import re
from collections.abc import Iterator
from typing import NamedTuple

TOKEN = re.compile(r"\.\.\..*\n|%.*|(?<![\w)\]}.'])'[^'\n]*'|.|\n")
"""A continuation, a comment, a string (a quote that is no transpose), or one character."""
HEADS = ("function", "for", "while", "if", "elseif")


class Statement(NamedTuple):
    line: int
    text: str

    @property
    def word(self) -> str:
        return re.split(r"\W", self.text)[0]

    @property
    def targets(self) -> list[str]:
        """The left sides of an assignment, without `~`."""
        sides = re.split(r"(?<![=~<>])=(?!=)", self.text, maxsplit=1)
        if len(sides) == 1 or self.word in HEADS or sides[0].count("(") != sides[0].count(")"):
            return []
        left = sides[0].strip()
        several = [part.text for part in statements(left[1:-1])] if left[0] == "[" else [left]
        return [target for target in several if target != "~"]


def statements(source: str) -> Iterator[Statement]:
    """Each statement, with the number of its first line."""
    line, first, depth, text = 1, 1, 0, ""
    for token in TOKEN.findall(source.replace("\r", "") + "\n"):
        if not text.strip():
            first = line
        line += token.endswith("\n")
        depth += (token in "([{") - (token in ")]}")
        if token in ",;\n" and not depth:
            if text.strip():
                yield Statement(first, text.strip())
            text = ""
        elif not token.startswith(("%", "...")):
            text += token


def executable(source: str) -> list[Statement]:
    """All but a bare `end` or `else`."""
    return [statement for statement in statements(source) if statement.text not in ("end", "else")]


def root(target: str) -> str:
    """The variable that a target such as `a{2}.b(:, k)` changes."""
    return re.split(r"\W", target)[0]


def _report(call: str, target: str, deleted: bool) -> str:
    """`a{i}.b(:, k)` is reported as the value of a{i}.b, and the places in it of (:, k)."""
    variable, subscripts = (re.findall(r"^([^(]*)(.*)$", target) or [("", "")])[0]
    cells = re.findall(r"\{(.*?)\}", variable)
    pattern = re.sub(r"\{.*?\}", "{%d}", variable)
    name = f"sprintf({', '.join([repr(pattern), *cells])})"
    if deleted or not subscripts:
        return f"{call}, {name}, {variable});"
    places = f"trace_places = reshape(1:numel({variable}), size({variable}));"
    return f"{places} {call}, {name}, {variable}, trace_places{subscripts});"


def instrumented(source: str, name: str) -> str:
    """The same program, calling trace_note as it reaches each line and after each assignment."""
    lines = []
    for statement in statements(source):
        call = f"trace_note('{name}', {statement.line}"
        if statement.text in ("end", "else"):
            lines.append(statement.text)
        elif statement.word in ("function", "elseif"):
            lines += [statement.text, f"{call});"]
        else:
            lines += [f"{call});", statement.text + ";" * (statement.word not in HEADS)]
            deleted = statement.text.replace(" ", "").endswith("=[]")
            lines += [_report(call, target, deleted) for target in statement.targets]
    return "\n".join(lines) + "\n"
