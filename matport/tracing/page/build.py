"""Put a recording into one HTML file, with its styles and scripts."""

import json
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np

from matport.files.atomic import PathLike
from matport.tracing.page.events import events
from matport.tracing.page.original import beside
from matport.tracing.page.pictures import picture
from matport.tracing.page.values import view
from matport.tracing.recorder import Recorder, Step, Stop, main_loop
from matport.tracing.tags import listed
from matport.tracing.watch import PortSource

MOST_STOPS = 8000
"""The most statements on a page. It keeps the page to a few MB, which a notebook can hold."""
SCRIPTS = ("source.js", "values.js", "picture.js", "stepper.js")


def page(
    recorded: Recorder, error: str | None, original: PathLike | None = None, at_event: bool = False
) -> str:
    """The whole page. See `Trace.save`."""
    ports = list(dict.fromkeys(stop.port for stop in recorded.stops))
    with np.errstate(all="ignore"):
        data = _timeline(recorded)
    listed_events = [i for i, stop in enumerate(data["stops"]) if stop.get("event")]
    data |= {
        "fn": ports[0].fn,
        "ports": {port.fn: _source(port) for port in ports},
        "original": None if original is None else beside(original, ports),
        "error": error,
        "start": listed_events[0] if at_event and listed_events else 0,
    }
    # With no "<" in it, no text from a file can end the script element that holds the data.
    encoded = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return Template(_read("page.html")).substitute(
        fn=ports[0].fn,
        style=_read("page.css"),
        data=encoded,
        script="\n".join(map(_read, SCRIPTS)),
    )


def framed(page: str) -> str:
    """The page for a notebook. The frame keeps its styles and its keys to itself."""
    # The data are full of double quotes. Between single ones they need no escape, at 6 bytes each.
    quoted = escape(page, quote=False).replace("'", "&#39;")
    return (
        '<iframe title="A trace to step through" style="width: 100%; height: 680px; border: 0" '
        f"srcdoc='{quoted}'></iframe>"
    )


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _source(port: PortSource) -> dict[str, Any]:
    """A port's text, the main loop's index, and the lines whose values differ from MATLAB's."""
    loop = main_loop(port)
    return {
        "text": port.text,
        "counter": loop.targets[0] if loop and loop.targets else "iteration",
        "differs": listed(port.text, "Differs"),
    }


def _timeline(recorded: Recorder) -> dict[str, Any]:
    """The `stops` that fit on a page, the `views` of values that they share, and the `picture`."""
    kept, left_out = _selection(recorded.stops)
    found, drawn = events(recorded.stops), picture(recorded)
    stops, views = [], dict[str, int]()
    latest: list[dict[str, Step]] = []  # for each running port, each variable's last step
    changes: dict[str, Any] = {}  # to the picture, since the last stop that was kept

    for position, stop in enumerate(recorded.stops):
        if stop.tag.kind == "function" and not stop.steps:
            latest[stop.depth :] = [{}]
        changes |= drawn.changes.get(position, {}) if drawn else {}
        if position in kept:
            shown = [json.dumps(view(s, latest[stop.depth].get(s.name))) for s in stop.steps]
            entry = _stop(stop) | {"views": [views.setdefault(v, len(views)) for v in shown]}
            if position in found:
                entry["event"], entry["caption"] = found[position]
            if changes:
                entry["draw"], changes = changes, {}
            stops.append(entry)
        latest[stop.depth] |= {step.name: step for step in stop.steps}

    return {
        "stops": stops,
        "views": list(map(json.loads, views)),
        "picture": drawn and {"kind": drawn.kind, "points": drawn.points},
        "leftOut": left_out,
    }


def _stop(stop: Stop) -> dict[str, Any]:
    entry = {
        "fn": stop.port.fn,
        "line": stop.line,
        "span": [stop.tag.statement[0], stop.tag.statement[-1]],
        "depth": stop.depth,
        "iteration": stop.iteration,
        "indices": stop.indices,
    }
    if not stop.steps:
        entry |= {"kind": stop.tag.kind, "entered": stop.entered}
    return entry


def _selection(stops: list[Stop]) -> tuple[set[int], str]:
    """The positions of the stops that a page has room for, and a sentence about the others."""
    if len(stops) <= MOST_STOPS:
        return set(range(len(stops))), ""
    own = [position for position, stop in enumerate(stops) if stop.depth == 0]
    if len(own) <= MOST_STOPS:
        return set(own), "This trace is long, so the page leaves out the helpers' statements."
    last = MOST_STOPS // 5
    first = MOST_STOPS - last
    return {*own[:first], *own[-last:]}, (
        f"This trace is long, so the page has only the first {first:,} and the last {last:,} of "
        f"the port's {len(own):,} statements, and none of its helpers'."
    )
