"""Turn the instrumented runs of one of the user's files into the place that its report names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mode

from matport.regression.audit.cause import ADDED, CHANGED, CONDITION, ERROR, LOOP, MISSING, Cause
from matport.regression.audit.doubts import reads
from matport.regression.audit.latest import FINEST_RTOL
from matport.regression.audit.locate import CUT_SHORT, locate
from matport.regression.audit.outcomes import ENDLESS, Outcome, undefined_name
from matport.regression.audit.report import FunctionReport
from matport.regression.audit.story import Story
from matport.regression.audit.workspace import Subject, sites_of, sources_of
from matport.regression.cases import PORTS, load_case
from matport.regression.jobs import result
from matport.regression.tolerances import RTOL
from matport.regression.verdicts import UNUSABLE
from matport.runtime.errors import MatportError
from matport.tracing import mblocks
from matport.tracing.counterparts import original_statements
from matport.tracing.mblocks import LOOPS, Site
from matport.tracing.mfile import names_in, root
from matport.tracing.records import read_notes

SINGLE_RTOL = 1e-4
"""The tolerance inside the SRFunc files, which compute in single from their features on."""
GROWTH = 1000
"""How much a difference may grow between its statement and the outputs, and still be seen."""


def with_place(
    report: FunctionReport, work: Path, subject: Subject, outcomes: Sequence[Outcome]
) -> tuple[FunctionReport, set[str]]:
    """Add to the report the statement that most of these calls blame.

    Also returns the names that the statement uses, and the name of the function that it is in.
    """
    sources = sources_of(work, subject)
    sites = sites_of(sources)
    found = []
    for outcome in outcomes:
        story = _story(work, subject, sites, outcome)
        if story and (cause := _cause(story, outcome)):
            found.append((cause, story, outcome))
    if not found:
        return _where_it_quit(report, work, subject, sites, outcomes[0]), set()
    # A run that was cut short cannot show which of its departures reach the outputs.
    found = [(c, story, o) for c, story, o in found if story.case.error_id != CUT_SHORT] or found
    blamed = [cause.site for cause, _, _ in found]
    cause, story, outcome = found[blamed.index(mode(blamed))]

    site = cause.site
    line, text = site.statement.line, site.statement.text
    if cause.kind == MISSING:
        line, text = _gap(story, cause, sources[site.file])
    loops = story.loops_at(cause.time, site)
    entry, value, original_value = cause.mismatch or ("", None, None)
    located = replace(
        report,
        file=site.file,
        line=line,
        text=_as_unicode(text),
        kind=cause.kind,
        original=subject.fn,
        original_line=original_line(subject.fn, cause.original_line),
        variable=cause.variable,
        entry=entry,
        value=value,
        original_value=original_value,
        iteration=loops[0][1] if loops else None,
        loops=", ".join(f"pass {n}" if name == "pass" else f"{name} = {n}" for name, n in loops),
        uses=[] if cause.kind in (MISSING, ERROR) else _own_variables(story, cause),
        call=outcome.call.name,
        cause=outcome.cause,
    )
    names = set() if cause.kind == MISSING else names_in(site.statement.tokens)
    if site.function:
        names.add(mblocks.function_name(site.function.statement))
    return located, names


def _where_it_quit(
    report: FunctionReport, work: Path, subject: Subject, sites: list[Site], outcome: Outcome
) -> FunctionReport:
    """A call that ends the program, as `exit` does, leaves notes but no case. Name the last."""
    path = result(work, subject.job(outcome.call, traced=True).name, ".notes")
    notes = read_notes(path, sites) if outcome.verdict == UNUSABLE and path.exists() else []
    if not notes or notes[-1].site.word not in ("exit", "quit"):
        return report
    file, statement = notes[-1].site.file, notes[-1].site.statement
    text = _as_unicode(statement.text)
    return replace(report, file=file, line=statement.line, text=text, kind=ERROR)


def _as_unicode(text: str) -> str:
    """Source text with a mark in place of each byte that is not UTF-8."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _story(work: Path, subject: Subject, sites: list[Site], outcome: Outcome) -> Story | None:
    """The instrumented run of a call, if it was made."""
    name = subject.job(outcome.call, traced=True).name
    try:
        case = load_case(result(work, name, ".mat"), subject.fn)
        notes = read_notes(result(work, name, ".notes"), sites)
    except (MatportError, OSError):
        return None
    if not notes:
        return None
    rtol = RTOL
    if subject.fn.startswith("SRFunc"):
        rtol = SINGLE_RTOL
    elif outcome.worst:  # a small difference in the outputs is looked for more closely
        rtol = min(max(outcome.worst.relative / GROWTH, FINEST_RTOL), RTOL)
    return Story(case, sites, notes, rtol)


def _cause(story: Story, outcome: Outcome) -> Cause | None:
    last, site = len(story.notes) - 1, story.notes[-1].site
    if outcome.verdict == UNUSABLE:
        # A variable may be undefined because its assignment was deleted, or was passed over.
        cause, undefined = locate(story), undefined_name(story.case)
        if cause and cause.kind == MISSING and undefined in (None, cause.variable):
            return cause
        if cause and cause.kind in (CONDITION, LOOP) and undefined in _variables(story):
            return cause
        return Cause(last, ERROR, site)
    if outcome.verdict == ENDLESS:
        return _endless_loop(story)
    return locate(story) or _last_assignment(story, outcome)


def _variables(story: Story) -> set[str]:
    """The copy's variables that have counterparts."""
    return {name for _, name in story.counterparts}


def _endless_loop(story: Story) -> Cause | None:
    """The innermost loop that was running all through the second half of the notes."""
    late = story.notes[len(story.notes) // 2 :]
    restarted = {note.site for note in late if not note.entered}
    loops = [note.site for note in late if note.site.word in LOOPS and note.site not in restarted]
    if not loops:
        return None
    loop = max(loops, key=lambda site: len(site.within))
    counterpart = story.counterparts.get((loop, ""))
    return Cause(len(story.notes) - 1, LOOP, loop, counterpart and counterpart.line)


def _last_assignment(story: Story, outcome: Outcome) -> Cause | None:
    """If every value agreed, the output differs in its form, as a row does from a column."""
    if not outcome.worst or story.case.error:
        return None
    # The path of the output that differs, with the copy's name for it in place of the original's.
    path = outcome.worst.path
    names = mblocks.signature(story.main.statement).outputs
    name = dict(zip(PORTS[story.case.fn].outputs, names, strict=False)).get(root(path), "")
    path = name + path.removeprefix(root(path))
    for time, note in reversed(list(enumerate(story.notes))):
        if note.record and note.site.function is story.main and note.record.name in (name, path):
            counterpart = story.counterpart(note)
            if counterpart:
                return Cause(time, CHANGED, note.site, counterpart.line, note.record.name)
            return Cause(time, ADDED, note.site, None, note.record.name)
    return None


def _gap(story: Story, cause: Cause, source: str) -> tuple[int, str]:
    """Where a missing statement belongs: a comment that looks like it, or the next code."""
    before, lines = cause.site, source.split("\n")
    end = before.statement.end
    paired = [site.statement for site, _ in story.counterparts if site.file == before.file]
    later = [statement.line for statement in paired if statement.start > end]
    last_line = source.count("\n", 0, end) + 1
    between = range(last_line + 1, min(later, default=len(lines)) + 1)
    text = {number: lines[number - 1].strip() for number in between}

    like_it = rf"[%#].*\b{cause.variable}\b.*=.*;" if cause.variable else r"[%#]+\s*if\b"
    comments = [number for number in between if re.match(like_it, text[number])]
    code = [number for number in between if re.match(r"(?!clear\b)[^%#]", text[number])]
    # What comes next may be the `end` of a block. The missing statement may belong after that.
    indents = {other.line: other.indent for other in original_statements(story.run.source)}
    earlier = [other.indent for (site, _), other in story.counterparts.items() if site is before]
    if max(earlier, default=0) > indents.get(cause.original_line or 0, 0):
        code = code[1:] or code
    found = comments[::-1] + code
    return (found[0], text[found[0]]) if found else (before.statement.line, before.statement.text)


def _own_variables(story: Story, cause: Cause) -> list[str]:
    """The variables that the blamed statement reads and the port lacks. One may hold the edit."""
    compared = _variables(story) | set(mblocks.signature(story.main.statement).inputs)
    wanted = names_in(reads(cause.site)) - compared
    lines = {
        name: note.site.statement.line
        for note in story.notes[: cause.time + 1]
        if note.assignment and (name := root(note.assignment.name)) in wanted
        if note.site.function is cause.site.function and note.site is not cause.site
    }
    return [f"{name} (line {line})" for name, line in lines.items()]


def original_line(fn: str, line: int | None) -> int | None:
    """The line in `fn` for a line that its port cites.

    They differ only for SRFunc_MMPM_G.m, whose port is shared with SRFunc_MMPM_S.m and cites that
    file. From line 10 on, the same statements stand one or two lines lower in SRFunc_MMPM_G.m.
    """
    if fn != "SRFunc_MMPM_G" or line is None or line <= 9:
        return line
    return line + 2 if 11 <= line <= 24 else line + 1
