"""Which of a copy's variables are wrong at the moment, and why."""

from collections import defaultdict
from dataclasses import dataclass

from matport.regression.audit.cause import Cause, earliest
from matport.tracing.mblocks import Site
from matport.tracing.mfile import names_in, root
from matport.tracing.records import Entry, Record

Variable = tuple[Site | None, str]
"""The first line of a function, and the name of a variable in it."""


@dataclass
class Doubt:
    """A part of a variable that is wrong."""

    cause: Cause
    name: str
    """The variable, or a field or cell of it."""
    record: Record | None = None
    """The assignment that made it wrong. There is none if an assignment was left out."""
    whole: bool = True
    """For an assignment that was left out, whether it was to the whole variable."""
    left: set[Entry] | None = None
    """Its entries that are still wrong, once some of the variable has been assigned again."""

    def survives(self, record: Record) -> bool:
        """Take note of a new assignment to the variable. Returns whether some of this is left."""
        if record.places is None:
            inside = self.name == record.name or self.name.startswith(
                (record.name + ".", record.name + "{")
            )
            return not inside
        if record.name != self.name:
            return True
        if self.record is None:
            return not self.whole  # an array that was not allocated grows as it is filled
        entries = self.record.entries() if self.left is None else self.left
        self.left = entries - record.entries()
        return bool(self.left)

    @property
    def being_refilled(self) -> bool:
        """Whether it is a whole array that a loop is overwriting, as after another allocation."""
        return self.left is not None and self.record is not None and self.record.places is None


class Doubts:
    def __init__(self) -> None:
        self.of: dict[Variable, list[Doubt]] = defaultdict(list)

    def assign(self, function: Site | None, record: Record, cause: Cause | None) -> None:
        """An assignment replaces what it overwrites. It is right if there is no cause."""
        variable = function, root(record.name)
        self.of[variable] = [doubt for doubt in self.of[variable] if doubt.survives(record)]
        if cause:
            self.add(variable, Doubt(cause, record.name, record))

    def add(self, variable: Variable, doubt: Doubt) -> None:
        # A run that has gone wrong for good would otherwise gather thousands for one cause.
        same = [other for other in self.of[variable] if other.cause is doubt.cause]
        if len(same) < 2 or (doubt.record and len(same) < 50):
            self.of[variable].append(doubt)

    def cause_of(self, function: Site | None, names: set[str] | list[str]) -> Cause | None:
        """Why any of these variables is wrong."""
        return earliest(*(doubt.cause for name in names for doubt in self.of[function, name]))

    def read_by(self, site: Site) -> Cause | None:
        """Why any of the variables that a statement reads is wrong."""
        tokens = reads(site)
        bare = names_in(
            [t for t, after in zip(tokens, [*tokens[1:], ""], strict=True) if after != "("]
        )
        doubts = [
            (name, doubt) for name in names_in(tokens) for doubt in self.of[site.function, name]
        ]
        return earliest(
            *(doubt.cause for name, doubt in doubts if name in bare or not doubt.being_refilled)
        )

    def forget(self, function: Site | None) -> None:
        """A new call of a function starts with new variables."""
        for variable in [variable for variable in self.of if variable[0] is function]:
            del self.of[variable]

    def earliest(self) -> Cause | None:
        return earliest(*(doubt.cause for doubts in self.of.values() for doubt in doubts))


def reads(site: Site) -> tuple[str, ...]:
    """A statement's tokens, without the variables that it only assigns."""
    statement = site.statement
    equals = statement.equals
    if not statement.targets or equals is None or statement.tokens[equals] != "=":
        return statement.tokens
    assigned = set(map(root, statement.targets))
    subscripts = [token for token in statement.tokens[:equals] if token not in assigned]
    return (*subscripts, *statement.tokens[equals:])
