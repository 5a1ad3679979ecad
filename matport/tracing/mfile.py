"""Split a .m file into statements, in MATLAB's dialect or in Octave's.

This is no parser: it knows only enough to tell code from comments and text, and to find where each
statement starts and ends. MATLAB itself is the judge of whether a file is valid.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

HEADS = ("function", "for", "parfor", "while", "if", "elseif")
"""The words that start a block and are followed by an expression."""
ENDS = (
    *("end", "endif", "endfor", "endparfor", "endwhile", "endswitch", "endfunction"),
    *("end_try_catch", "end_unwind_protect"),
)
BARE_WORDS = (*ENDS, "else", "otherwise", "try", "do", "unwind_protect", "unwind_protect_cleanup")
"""The words that are a whole statement, even if another follows without a comma."""
JUMPS = ("break", "continue", "return")
CLAUSES = (*HEADS, "switch", "case", "catch", "until")
KEYWORDS = {*CLAUSES, *BARE_WORDS, *JUMPS, "global", "persistent"}
OPENING, CLOSING = ("(", "[", "{"), (")", "]", "}")
ASSIGNMENT = re.compile(r"(\.?[-+*/^|&])?=")
"""`=`, or one of Octave's such as `+=`."""

NAME = re.compile(r"[A-Za-z_]\w*")
TOKEN = re.compile(
    rf"""{NAME.pattern}
    | (\d+(\.(?![.*/\\^']))?\d*|\.\d+)([eEdD][-+]?\d+)?\w*  # a number
    | "([^"\n\\]|""|\\.)*"(?=[ \t]*([-+,;)\]}}'"%#=~!&|\r\n]|\.\.\.))  # text, where \" is a quote
    | "([^"\n]|"")*"  # text, where \ is a character like any other
    | [=~!<>]= | {ASSIGNMENT.pattern} | \.' | .""",
    re.VERBOSE | re.DOTALL,
)
QUOTED = re.compile(r"'([^'\n]|'')*'")
IGNORED = re.compile(r"[ \t\r\f\ufeff]+|\.\.\..*\n([ \t]*[%#].*\n)*|[%#].*")
"""Spaces, a continuation or a comment."""
COMMAND = re.compile(
    rf"""!.* | {NAME.pattern}[ \t]+
    (?![ \t\r\n,;%#=({{] | \.\.\. | [-+*/\\^&|<>~!.:]+[= \t])  # neither an expression nor its end
    ('[^'\n]*' | "[^"\n]*" | \.\.\..*\n | \([^)\n]*\) | [^,;%#\r\n])+""",
    re.VERBOSE,
)
"""A shell escape, or a call such as `clear i j` or `disp 'done'`."""


class Token(NamedTuple):
    text: str
    start: int
    """Its position in the source."""


class Statement(NamedTuple):
    line: int
    """The number of its first line."""
    text: str
    """Its code on one line, without comments."""
    tokens: tuple[str, ...]
    start: int
    end: int
    """`source[start:end]` is the statement as it was written, without its comma or semicolon."""

    @property
    def word(self) -> str:
        """The name or keyword that it starts with, or nothing."""
        return root(self.text)

    @property
    def targets(self) -> list[str]:
        """The left sides of an assignment, without `~`."""
        if self.word in KEYWORDS:
            return []
        if self.tokens[-2:] in (("+", "+"), ("-", "-")):  # Octave's i++
            return ["".join(self.tokens[:-2])]
        left = self.tokens[: self.equals or 0]
        several = split_list(left[1:-1]) if left[:1] == ("[",) else [left]
        return ["".join(target) for target in several if target and NAME.match(target[0])]

    @property
    def equals(self) -> int | None:
        """The position among `tokens` of the sign that assigns, if there is one."""
        signs = (i for i, token in outermost(self.tokens) if ASSIGNMENT.fullmatch(token))
        return next(signs, None)


def read_source(path: Path) -> str:
    """A .m file's text. Bytes that are not UTF-8 are kept, so that `write_source` restores them."""
    return path.read_text("utf-8", "surrogateescape")


def write_source(path: Path, source: str) -> None:
    path.write_text(source, "utf-8", "surrogateescape")


def root(target: str) -> str:
    """The variable that a target such as `a{2}.b(:, k)` changes."""
    return re.split(r"\W", target)[0]


def names_in(tokens: Sequence[str]) -> set[str]:
    """The variables and functions among some tokens. The names of fields are left out."""
    pairs = zip(["", *tokens], tokens, strict=False)
    return {token for before, token in pairs if NAME.fullmatch(token) and before != "."}


def outermost(tokens: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The tokens that are not between brackets, with their positions."""
    depth = 0
    for position, token in enumerate(tokens):
        depth -= token in CLOSING
        if depth == 0:
            yield position, token
        depth += token in OPENING


def split_list(tokens: Sequence[str]) -> list[tuple[str, ...]]:
    """The items of a list such as `a, b(1, 2) ~`, which commas or spaces divide."""
    items, start = [], 0
    for position, token in outermost(tokens):
        if token == ",":
            items.append(tuple(tokens[start:position]))
            start = position + 1
        elif position > start and NAME.match(token) and _ends_value(tokens[position - 1]):
            items.append(tuple(tokens[start:position]))
            start = position
    return [*items, tuple(tokens[start:])]


def statements(source: str) -> Iterator[Statement]:
    """Each statement of a file's text."""
    code = _without_block_comments(source) + "\n"
    position = counted = 0
    line = 1
    while position < len(code):
        tokens, position = _next_statement(code, position)
        if not tokens:
            continue
        start, end = tokens[0].start, tokens[-1].start + len(tokens[-1].text)
        line += code.count("\n", counted, start)
        counted = start
        yield Statement(line, _on_one_line(tokens), tuple(t.text for t in tokens), start, end)


def _without_block_comments(source: str) -> str:
    """The source with spaces in place of `%{ ... %}`, so that every position stays the same."""
    lines, depth = source.split("\n"), 0
    for number, line in enumerate(lines):
        mark = line.strip().lstrip("\ufeff")
        depth += mark in ("%{", "#{")
        if depth:
            lines[number] = " " * len(line)
            depth -= mark in ("%}", "#}")
    return "\n".join(lines)


def _next_statement(code: str, position: int) -> tuple[list[Token], int]:
    """The tokens up to the end of the statement at `position`, and where to go on from."""
    tokens: list[Token] = []
    brackets: list[str] = []
    while position < len(code):
        if ignored := IGNORED.match(code, position):
            position = ignored.end()
            continue
        text = _token_at(code, position, tokens, brackets)
        if not brackets and text in (",", ";", "\n"):
            return tokens, position + 1
        if not brackets and tokens and _starts_another(tokens, text):
            break
        if text in OPENING:
            brackets.append(text)
        elif text in CLOSING:
            del brackets[-1:]
        tokens.append(Token(text, position))
        position += len(text)
    return tokens, position


def _token_at(code: str, position: int, before: list[Token], brackets: list[str]) -> str:
    command = None if before else COMMAND.match(code, position)
    if command and root(command[0]) not in KEYWORDS:
        return command[0].rstrip()
    if code[position] == "'" and before and _ends_value(before[-1].text):
        spaced = position > before[-1].start + len(before[-1].text)
        if not (spaced and brackets[-1:] in (["["], ["{"])):  # there, a space starts a new item
            return "'"  # a transpose
    token = QUOTED.match(code, position) or TOKEN.match(code, position)
    assert token  # its last alternative is any character
    return token[0]


def _ends_value(token: str) -> bool:
    """Whether an expression could end with this token."""
    return token not in CLAUSES and (token[-1].isalnum() or token[-1] in "_)]}'\"")


def _starts_another(tokens: list[Token], text: str) -> bool:
    """Whether `text` starts a statement with no comma before it, as in `if (a) b = 1 end`."""
    first, last = tokens[0].text, tokens[-1].text
    if first in BARE_WORDS or (text in (*ENDS, "else", "elseif") and last != "."):
        return True
    if first == "catch" and len(tokens) == 1:  # what follows is the error's name, or a statement
        return False
    return first in CLAUSES and _ends_value(last) and bool(NAME.match(text) or text == "[")


def _on_one_line(tokens: list[Token]) -> str:
    text, end = "", tokens[0].start
    for token in tokens:
        if token.start > end:
            text += " "
        text += ";" if token.text == "\n" else token.text  # a new line in a matrix starts a row
        end = token.start + len(token.text)
    return text
