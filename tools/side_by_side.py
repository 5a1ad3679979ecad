"""Write HTML pages that show your copy of each .m file beside its port, with each line's values."""

import argparse
from collections import defaultdict
from html import escape
from itertools import groupby
from pathlib import Path
from string import Template

import numpy as np
from support import originals, traces
from support.traces import Record

from matport.tracing.tags import listed, tags

Traces = dict[str, list[Record]]
MOST_SIZES = 8


def _template(name: str) -> Template:
    return Template((Path(__file__).parent / "support" / name).read_text("utf-8"))


def _size(record: Record) -> str:
    return "×".join(map(str, record.size))


def _value(record: Record) -> str:
    """What was assigned, in its own shape, with its subscripts if it is only a part."""
    title, shape = f"{record.name}: {_size(record)}", record.size
    if record.places:
        axes = [np.unique(i) + 1 for i in np.unravel_index(np.array(record.places) - 1, shape, "F")]
        sides = zip(axes, shape, strict=True)
        parts = [":" if len(i) == n > 1 else " ".join(map(str, i)) for i, n in sides]
        title, shape = f"{title}, at ({', '.join(parts)})", [len(i) for i in axes]
    values = np.array(record.values)
    rows = shape[0] if values.size == np.prod(shape) and values.size else 1
    table = values.reshape(rows, -1, order="F")
    text = "\n".join(" ".join(f"{x:10.5g}" for x in row) for row in table)
    return f"<figure><figcaption>{escape(title)}</figcaption><pre>{text}</pre></figure>"


def _summary(records: list[Record]) -> str:
    """Each variable's sizes, or its values if it is one number, in the order of the passes."""
    steps = defaultdict(list)
    for r in records:
        scalar = r.size == [1, 1] and len(r.values) == 1 and not r.places
        steps[r.name].append(f"{r.values[0]:.5g}" if scalar else _size(r))
    parts = []
    for name, states in steps.items():
        changes = [state for state, _ in groupby(states)]
        parts.append(
            f"{name}: {' → '.join(changes[:MOST_SIZES])}" + " …" * bool(changes[MOST_SIZES:])
        )
    return "; ".join(parts)


def _notes(stored: Traces, reasons: dict[int, str]) -> dict[int, str]:
    """The HTML under each line of the original."""
    notes = defaultdict(str, {n: f"<em>{escape(reason)}</em>" for n, reason in reasons.items()})
    for case, records in stored.items():
        for line, group in groupby(sorted(records, key=lambda r: r.line), lambda r: r.line):
            own = list(group)
            notes[line] += (
                f'<details data-case="{escape(case)}"><summary>{escape(_summary(own))}</summary>'
                f"{''.join(map(_value, own))}</details>"
            )
    return notes


def _column(text: str, side: str, links: dict[int, list[str]], notes: dict[int, str]) -> str:
    lines = []
    for number, line in enumerate(text.splitlines(), 1):
        attributes = f'class="line" id="{side}{number}" data-n="{number}"'
        if number in links:
            attributes += f' tabindex="0" data-to="{" ".join(links[number])}"'
        lines.append(f"<div {attributes}>{escape(line.expandtabs(4))}</div>{notes.get(number, '')}")
    return "\n".join(lines)


def page(title: str, matlab: str, python: str, stored: Traces) -> str:
    """A self-contained page for the text of an original and of its port."""
    to_python, to_matlab = defaultdict(list), defaultdict(list)
    for tag in tags(python):
        for cited in tag.cites:
            to_python[cited].append(f"p{tag.line}")
            to_matlab[tag.line].append(f"m{cited}")
    reasons = {
        line: f"{heading} in the port: {reason}"
        for heading in ("Omitted", "Differs", "At once")
        for line, reason in listed(python, heading).items()
    }
    fullest_first = sorted(stored, key=lambda case: -len(stored[case]))
    return _template("side_by_side.html").substitute(
        title=escape(title),
        cases="".join(f"<option>{escape(case)}</option>" for case in fullest_first),
        matlab=_column(matlab, "m", to_python, _notes(stored, reasons)),
        python=_column(python, "p", to_matlab, {}),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    originals.add_argument(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help="a folder")
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    rows = []
    for port, name in originals.FILES.items():
        matlab = (args.originals / name).read_text("utf-8")
        python = (originals.ROOT / "matport" / f"{port}.py").read_text("utf-8")
        html = page(
            f"{name} beside matport/{port}.py", matlab, python, traces.stored(Path(name).stem)
        )
        target = args.output / f"{Path(port).name}.html"
        target.write_text(html, "utf-8")
        about = escape(python.removeprefix('"""').partition(": a port")[0])
        rows.append(f'<tr><td><a href="{target.name}">{name}</a><td>{port}.py<td>{about}')
    index = args.output / "index.html"
    index.write_text(_template("index.html").substitute(rows="\n".join(rows)), "utf-8")
    print(f"wrote {len(rows)} pages; open {index}")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
