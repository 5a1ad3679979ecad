"""Which of a copy's variables are wrong at the moment, and why."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from matport.regression.audit.cause import Cause, earliest
from matport.regression.audit.story import Variable
from matport.tracing.mblocks import Site, signature
from matport.tracing.mfile import names_in, root
from matport.tracing.records import Entry, Note, Record

MOST_PER_CAUSE = 50
"""The most doubts about one variable with one cause. A long, wrong run would add thousands."""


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
        """Take note of a new assignment to the variable. Returns whether a part stays wrong."""
        if record.places is None:  # it replaces a whole variable, with all its fields and cells
            parts = f"{record.name}.", f"{record.name}{{"
            return self.name != record.name and not self.name.startswith(parts)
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
    """The doubts about all the variables of a run."""

    def __init__(self, main: Site) -> None:
        self.of: dict[Variable, list[Doubt]] = defaultdict(list)
        self.running: list[Site] = [main]
        """The statement that each running function has reached, the innermost last."""
        self.returned: Cause | None = None
        """Why the result of a function of the user's is wrong, while its caller takes it."""

    def reach(self, note: Note) -> None:
        """Move on to a note. Doubts go into the user's own functions, and come back out."""
        function = note.site.function
        if all(site.function is not function for site in self.running):
            self._call(function)
            self.running.append(note.site)
        if note.record is None:
            self.returned = None
        while (left := self.running[-1].function) is not function:
            self.running.pop()
            results = signature(left.statement).outputs if left else []
            self.returned = earliest(self.returned, self.cause_of(left, results))
        self.running[-1] = note.site

    def _call(self, function: Site | None) -> None:
        """A call starts with new variables. If any argument is wrong, all are taken to be."""
        cause = earliest(self.read_by(self.running[-1]), self.returned)
        for variable in [variable for variable in self.of if variable[0] is function]:
            del self.of[variable]
        if function and cause:
            for name in signature(function.statement).inputs:
                self.add((function, name), Doubt(cause, name, whole=False))

    def assign(self, function: Site | None, record: Record, cause: Cause | None) -> None:
        """An assignment replaces what it overwrites. It is right if there is no cause."""
        variable = function, root(record.name)
        self.of[variable] = [doubt for doubt in self.of[variable] if doubt.survives(record)]
        if cause:
            self.add(variable, Doubt(cause, record.name, record))

    def add(self, variable: Variable, doubt: Doubt) -> None:
        if sum(other.cause is doubt.cause for other in self.of[variable]) < MOST_PER_CAUSE:
            self.of[variable].append(doubt)

    def cause_of(self, function: Site | None, names: list[str]) -> Cause | None:
        """Why any of these variables is wrong."""
        return earliest(*(doubt.cause for name in names for doubt in self.of[function, name]))

    def read_by(self, site: Site) -> Cause | None:
        """Why any of the variables that a statement reads is wrong."""
        tokens, causes = reads(site), []
        subscripted = {name for name, following in pairwise(tokens) if following == "("}
        for name in names_in(tokens):
            for doubt in self.of[site.function, name]:
                # A loop that fills an array reads the part that it has filled.
                if not (name in subscripted and doubt.being_refilled):
                    causes.append(doubt.cause)
        return earliest(*causes)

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
