"""Tell which of the original's lines each statement of an edited copy stands for.

The package holds none of the originals' text, but a port keeps their names and their order. So each
statement is paired with the port's statement that it resembles most: in the variable that it
assigns, in the other names that it uses and, after a run, in its values. The pairs are chosen
together, as the best set that keeps both files in order.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from matport.tracing.mblocks import CONDITIONS, LOOPS, Site
from matport.tracing.mfile import KEYWORDS, NAME, root
from matport.tracing.port_steps import PortStep, mismatch
from matport.tracing.records import Note, Record
from matport.tracing.tags import tags

# What each likeness is worth. The name outweighs all the rest, because the statement to blame is
# one whose values and words have changed.
SAME_NAME = 7.0
SAME_VALUES = 3.0
SAME_WORDS = 3.0
SAME_SIZE = 0.5
SAME_KIND_OF_BLOCK = 1.5
IN_MAIN_FUNCTION = 0.1
CHANCE = 1.3
"""What unrelated statements may score. A pair must do better."""
MOVED = SAME_NAME + SAME_WORDS / 3 - CHANCE
"""What a pair must score to be taken out of order: more than the name alone."""
VALUES_RTOL = 1e-4
"""Values this close are taken as the same quantity. It allows for single precision."""
FIRST_RECORDS, FIRST_STEPS = 3, 8
"""How many of each statement's first values are compared."""
FILLER = {*KEYWORDS, "_", "np", "math", "matlab", "bsxfun", "def", "in", "range", "int", "None"}
"""Words that say which language a statement is in, and nothing else."""


class Counterpart(NamedTuple):
    """An assignment or the head of a block in the original, as the port has it."""

    line: int
    kind: str
    """For a head, "if" or "loop"."""
    path: tuple[str, ...]
    """The variable and its fields, without subscripts."""
    words: frozenset[str]
    indent: int = 0
    """How deep in blocks it stands, in spaces."""

    @property
    def name(self) -> str:
        return self.path[0] if self.path else ""


Part = tuple[Site, str]
"""A statement and a variable that it assigns. The head of a block has none."""


class _CopyStatement(NamedTuple):
    site: Site
    variable: str
    description: Counterpart


def counterparts(
    sites: Sequence[Site], source: str, notes: Sequence[Note] = (), steps: Sequence[PortStep] = ()
) -> dict[Part, Counterpart]:
    """Pair a copy's statements with the original's.

    Args:
        sites: the copy's statements, from `mblocks.sites`, in the order of the text.
        source: the text of the port's module.
        notes, steps: what the copy and the port did on one call, if they were run.

    Returns:
        The counterpart of each assignment, `if` and loop that has one.
    """
    ours, theirs = list(_copy_statements(sites)), original_statements(source)
    evidence = _Evidence(ours, theirs, notes, steps)
    found = _best_pairs(evidence.scores({}))
    # Once it is known what a variable was renamed to, its other statements are easier to place.
    names = Counter((ours[i].variable, theirs[j].name) for i, j in found)
    renamed = {new: old for (new, old), _ in reversed(names.most_common()) if new != old}
    if renamed:
        found = _best_pairs(evidence.scores(renamed))
    return {(ours[i].site, ours[i].variable): theirs[j] for i, j in found}


def original_statements(source: str) -> list[Counterpart]:
    """The original's assignments and heads of blocks, in its own order."""
    lines, found = source.splitlines(), []
    for tag in tags(source):
        code = " ".join(lines[number - 1].partition("#")[0] for number in tag.statement)
        words = frozenset(NAME.findall(code)) - FILLER
        indent = len(code) - len(code.lstrip())
        for line in tag.cites:
            if tag.assigns:
                paths = map(_path, tag.targets)
                found += [Counterpart(line, "", path, words, indent) for path in paths]
            elif tag.kind in ("if", "for", "while"):
                kind = "if" if tag.kind == "if" else "loop"
                found.append(Counterpart(line, kind, (), words, indent))
    return sorted(found, key=lambda counterpart: counterpart.line)


def as_original(record: Record, counterpart: Counterpart) -> Record:
    """A copy's record, with the original's line and variable."""
    rest = record.name.removeprefix(root(record.name))
    if len(counterpart.path) == 1 and "." in rest:  # the copy keeps the variable in a struct
        rest = ""
    return record._replace(line=counterpart.line, name=counterpart.name + rest)


def _path(target: str) -> tuple[str, ...]:
    """`a{i}.b(:, k)` or `a[i].b[:, k]` as ("a", "b")."""
    innermost = re.compile(r"[(\[{][^()\[\]{}]*[)\]}]")
    while innermost.search(target):
        target = innermost.sub("", target)
    return tuple(target.split("."))


def _copy_statements(sites: Sequence[Site]) -> Iterator[_CopyStatement]:
    """The copy's assignments and heads of blocks, each described as the original's are."""
    for site in sites:
        line = site.statement.line
        words = frozenset(filter(NAME.fullmatch, site.statement.tokens)) - FILLER
        if site.word in (*CONDITIONS, *LOOPS):
            kind = "if" if site.word in CONDITIONS else "loop"
            yield _CopyStatement(site, "", Counterpart(line, kind, (), words))
        for target in site.statement.targets:
            yield _CopyStatement(site, root(target), Counterpart(line, "", _path(target), words))


class _Evidence:
    """How much each of the copy's statements (ours) resembles each of the original's (theirs)."""

    def __init__(
        self,
        ours: list[_CopyStatement],
        theirs: list[Counterpart],
        notes: Sequence[Note],
        steps: Sequence[PortStep],
    ) -> None:
        self.ours, self.theirs = ours, theirs
        self.original_names = {counterpart.name for counterpart in theirs}
        self.records: dict[Part, list[Record]] = defaultdict(list)
        for note in notes:
            if record := note.assignment:
                self.records[note.site, root(record.name)].append(record)
        self.steps: dict[tuple[int, str], list[PortStep]] = defaultdict(list)
        for step in steps:
            for line in step.tag.cites:
                self.steps[line, step.name].append(step)

    def scores(self, renamed: dict[str, str]) -> np.ndarray:
        """A row for each of the copy's statements. A pair that cannot be has no positive score."""
        scores = np.zeros((len(self.ours), len(self.theirs)))
        for i, (site, variable, our) in enumerate(self.ours):
            words = {renamed.get(word, word) for word in our.words}
            in_main = site.function is self.ours[0].site.function
            for j, their in enumerate(self.theirs):
                if our.kind != their.kind or not self._could_assign(our, their):
                    continue
                score = SAME_WORDS * len(words & their.words) / max(len(words | their.words), 1)
                if our.kind:
                    score += SAME_KIND_OF_BLOCK
                else:
                    score += self._values((site, variable), their)
                    if their.name in (our.name, our.path[-1]):
                        score += SAME_NAME
                    elif their.name == renamed.get(our.name):
                        score += SAME_NAME / 2
                scores[i, j] = score + IN_MAIN_FUNCTION * in_main - CHANCE
        return scores

    def _could_assign(self, our: Counterpart, their: Counterpart) -> bool:
        if len(their.path) > 1 and our.path[1:] != their.path[1:]:
            return False
        return our.name == their.name or our.name not in self.original_names

    def _values(self, part: Part, their: Counterpart) -> float:
        records = self.records[part][:FIRST_RECORDS]
        steps = self.steps[their.line, their.name][:FIRST_STEPS]
        if not records or not steps:
            return 0.0
        score = 0.0
        for record in records:
            record = as_original(record, their)
            found = [mismatch(record, step.value, VALUES_RTOL) for step in steps]
            if None in found:
                score += SAME_VALUES + SAME_SIZE
            elif any(wrong and not wrong.in_size for wrong in found):
                score += SAME_SIZE
            else:
                break
        return score / len(records)


def _best_pairs(scores: np.ndarray) -> list[tuple[int, int]]:
    """The pairs in order with the highest total, and then any statements that were moved."""
    rows, columns = scores.shape
    best = np.zeros((rows + 1, columns + 1))  # best[i, j] is the total for rows i: and columns j:
    for i in reversed(range(rows)):
        for j in reversed(range(columns)):
            best[i, j] = max(best[i + 1, j], best[i, j + 1], best[i + 1, j + 1] + scores[i, j])
    pairs, i, j = [], 0, 0
    while i < rows and j < columns:
        if scores[i, j] > 0 and best[i, j] == best[i + 1, j + 1] + scores[i, j]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        elif best[i, j] == best[i + 1, j]:
            i += 1
        else:
            j += 1

    left = scores.copy()
    for i, j in pairs:
        left[i], left[:, j] = 0, 0
    while left.size and left.max() >= MOVED:
        i, j = map(int, np.unravel_index(left.argmax(), left.shape))
        pairs.append((i, j))
        left[i], left[:, j] = 0, 0
    return pairs
