"""The audit's result, for programs and in words."""

import math
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from matport.regression.audit import cause as kinds
from matport.regression.verdicts import MATCH, exit_status
from matport.runtime.wording import number_text


@dataclass
class FunctionReport:
    """The verdict on one of the user's files, and where it departs from its original."""

    fn: str
    """The original's name, such as "SMM_EM"."""
    file: str
    """The file that holds the statement that departs. If none was found, this is `audited`."""
    verdict: str
    """One of "match", "different" and "unusable"."""
    audited: str = ""
    """The user's copy of `fn`. This and `file` are relative to the audited folder."""
    line: int | None = None
    """The statement's first line in `file`."""
    text: str | None = None
    """The statement."""
    kind: str | None = None
    """How it departs: "changed", "added", "missing", "condition", "loop" or "error"."""
    original: str | None = None
    """The original that `original_line` refers to: `fn`, or a helper that `fn` calls."""
    original_line: int | None = None
    """The line that the statement stands for. For an added one, the line whose result it alters."""
    variable: str | None = None
    """The variable that goes wrong, by the user's name for it."""
    entry: str = ""
    """The subscript of its worst entry, such as "(2,1)"."""
    value: float | str | None = None
    original_value: float | str | None = None
    iteration: float | None = None
    """The index of the outermost loop around the statement, or the pass of a `while`."""
    loops: str = ""
    """The indices of all the loops around the statement, such as "iter = 2, k = 1"."""
    uses: list[str] = field(default_factory=list)
    """The variables that the statement reads and the port has no value for, with their lines."""
    call: str | None = None
    """The name of the suite's call on which this was seen."""
    cause: str = ""
    """How that call's outputs differ, or why the file is unusable."""
    calls: int = 0
    differing_calls: int = 0
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        name = self.audited
        if not f"/{name}".endswith(f"/{self.fn}.m"):
            name += f" as {self.fn}"
        count = "1 call" if self.calls == 1 else f"{self.calls} calls"
        if self.differing_calls:
            count = f"{self.differing_calls} of {count} differ"
        lines = [f"{self.verdict:<10} {name}  ({count})", *self._statement()]
        if self.cause:
            call = f"call {self.call}"
            if self.original not in (None, self.fn):
                call += f" of {self.original}"
            lines.append(f"{call}: {self.cause}" if self.call else self.cause)
        lines += self.notes
        return "\n    ".join(map(_printable, lines))

    def _statement(self) -> list[str]:
        if self.line is None:
            return []
        original = f"line {self.original_line} of the original"
        if self.original not in (None, self.fn):
            original += f" {self.original}.m"
        place = f"{self.file}:{self.line}"
        if self.kind == kinds.MISSING:
            what = f"which assigns {self.variable}" if self.variable else "which is a condition"
            return [f"{place} is where {original}, {what}, is missing", f"  {self.text}"]
        if self.kind == kinds.ADDED:
            place += " was added"
            if self.original_line:
                place += f", and alters the result of {original}"
        elif self.original_line:
            place += f" is {original}"
        lines = [place, f"  {self.text}"] if self.text else [place]
        if difference := self._difference():
            lines.append(f"{difference}, at {self.loops}" if self.loops else difference)
        if self.uses:
            lines.append(f"it reads {', '.join(self.uses)}, for which the port has no value")
        return lines

    def _difference(self) -> str:
        if self.kind == kinds.LOOP:
            return "the loop does not make the original's passes"
        if self.kind == kinds.ADDED and self.variable is None:
            return "it changes which statements run"
        if self.value is None:
            return ""
        subject = f"{self.variable}{self.entry}" if self.variable else "the condition"
        value, original_value = _number(self.value), _number(self.original_value)
        return f"{subject} is {value} here and {original_value} in the original"


@dataclass
class AuditReport:
    """The verdicts on a folder. It is true only if every function matches."""

    functions: list[FunctionReport]
    producer: str = ""
    """The program that ran the code, and its version."""

    @property
    def status(self) -> int:
        """0 if all match, 2 if any is unusable, and otherwise 1."""
        return exit_status(function.verdict for function in self.functions)

    def __bool__(self) -> bool:
        return all(function.verdict == MATCH for function in self.functions)

    def __repr__(self) -> str:
        counts = Counter(function.verdict for function in self.functions)
        total = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
        if self.producer:
            total += f", in {_printable(self.producer)}"
        return "\n".join([*map(str, self.functions), total])

    def as_json(self) -> dict[str, Any]:
        """The same fields, for `json.dumps`. JSON has no NaN or Inf, so those become text."""
        functions = [asdict(function) for function in self.functions]
        for function in functions:
            for name, value in function.items():
                if isinstance(value, float) and not math.isfinite(value):
                    function[name] = _number(value)
        return {"status": self.status, "producer": self.producer, "functions": functions}


def _number(value: float | str | None) -> str:
    return number_text(value, digits=12) if isinstance(value, float) else str(value)


def _printable(text: str) -> str:
    """A file's name or code must not be able to steer the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
