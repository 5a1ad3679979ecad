"""Read the user's .m file, and find in it the lines that a port cites. They may have moved."""

from pathlib import Path
from typing import Any

from matport.files.atomic import PathLike
from matport.runtime.errors import MatportError
from matport.tracing.counterparts import counterparts, original_statements
from matport.tracing.mblocks import Site, sites
from matport.tracing.watch import PortSource

MOST_BYTES = 50_000
"""The largest file to show. The longest original has under 10 kB."""


def beside(path: PathLike, ports: list[PortSource]) -> dict[str, Any]:
    """A file's `name` and `text`, the `fn` that it is a copy of, and its `lines` by the original's.

    `ports` are those of the trace, with the traced one first.
    """
    file = Path(path)
    text = _read(file)
    statements = sites(text)
    for port in [port for port in ports if port.fn == file.stem] or ports:
        pairs = counterparts(statements, port.text)
        if len(pairs) > len(original_statements(port.text)) / 2:
            lines = {theirs.line: site.statement.line for (site, _), theirs in pairs.items()}
            lines |= _the_rest(lines, statements, port)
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


def _the_rest(paired: dict[int, int], statements: list[Site], port: PortSource) -> dict[int, int]:
    """The lines that names cannot place, such as the function's head and a call that prints.

    Each is taken to be the statement after the one that was last placed, if that is still free.
    """
    head, *cited = sorted({line for tag in port.tag_at.values() for line in tag.cites})
    starts = [site.statement.line for site in statements]
    found, last = {head: starts[0]}, starts[0]
    for line in cited:
        following = next((start for start in starts if start > last), None)
        if line in paired:
            last = paired[line]
        elif following and following not in paired.values():
            found[line] = last = following
    return found
