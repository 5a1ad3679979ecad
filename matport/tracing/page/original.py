"""Read the user's .m file, and find in it the lines that a port cites.

The file may have been edited, so that its lines have moved. Statements are recognised by their
order, and by the variables that they assign or the blocks that they open.
"""

from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from matport.files.atomic import PathLike
from matport.runtime.errors import MatportError
from matport.tracing import mfile
from matport.tracing.watch import PortSource

MOST_BYTES = 200_000
"""The largest file to show. The longest original has 7 kB."""
BLOCKS = {"elseif": "if", "parfor": "for"} | {w: w for w in ("function", "for", "while", "if")}
"""The kind of tag that belongs to each of MATLAB's words for a block."""

Outline = list[tuple[int, str]]
"""The line of each statement, and what it assigns or opens."""


def beside(path: PathLike, ports: list[PortSource]) -> dict[str, Any]:
    """A file's `name` and `text`, the `fn` that it is a copy of, and its `lines` by the original's.

    `ports` are those of the trace, with the traced one first.
    """
    file = Path(path)
    text = _read(file)
    theirs = _file_outline(text)
    for port in [port for port in ports if port.fn == file.stem] or ports:
        ours = _port_outline(port)
        lines, recognised = _aligned(ours, theirs)
        if 2 * recognised > len(ours):
            return {"name": file.name, "text": text, "fn": port.fn, "lines": lines}
    raise MatportError(
        f"{file} does not look like a copy of {' or '.join(f'{port.fn}.m' for port in ports)}: "
        "most of the statements are missing"
    )


def _read(file: Path) -> str:
    try:
        with file.open("rb") as opened:
            content = opened.read(MOST_BYTES + 1)
    except OSError as error:
        raise MatportError(f"cannot read {file}: {error.strerror}") from None
    if len(content) > MOST_BYTES:
        raise MatportError(f"{file} is too large to show: the limit is {MOST_BYTES // 1000} kB")
    # Older MATLABs save in the system's encoding. That can affect only comments and strings.
    return b"\n".join(content.splitlines()).decode("utf-8-sig", "replace")


def _port_outline(port: PortSource) -> Outline:
    tags = [tag for number, tag in port.tag_at.items() if number == tag.line]
    outline = [
        (line, " ".join(sorted(tag.assigns)) or tag.kind) for tag in tags for line in tag.cites
    ]
    return sorted(outline, key=lambda statement: statement[0])


def _file_outline(text: str) -> Outline:
    outline = []
    for statement in mfile.executable(text):
        assigns = " ".join(sorted(set(map(mfile.root, statement.targets))))
        outline.append((statement.line, assigns or BLOCKS.get(statement.word, "")))
    return outline


def _aligned(ours: Outline, theirs: Outline) -> tuple[dict[int, int], int]:
    """The file's line for each of the original's, and how many statements were recognised."""
    matcher = SequenceMatcher(None, [what for _, what in ours], [what for _, what in theirs], False)
    lines, recognised = dict[int, int](), 0
    for change, start, end, their_start, their_end in matcher.get_opcodes():
        if change == "equal":
            recognised += end - start
        # As many other statements in the same place are the same ones with a variable renamed.
        if end - start == their_end - their_start:
            pairs = zip(ours[start:end], theirs[their_start:their_end], strict=True)
            lines |= {line: their_line for (line, _), (their_line, _) in pairs}
    return lines, recognised
