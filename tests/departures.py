"""Run a port, and compare what each tagged statement assigns with its original's trace."""

import re
import sys
from collections import defaultdict, deque
from contextlib import suppress
from unittest import mock

import numpy as np

from matport import MatportError
from matport.regression.cases import PORTS, Port, replay
from matport.runtime.structs import fields_of
from matport.tracing.mfile import root
from matport.tracing.tags import listed, tags

FILE = "<traced port>"


def lookup(names, path):
    """The Python value of a MATLAB name such as `Clusters_Params{2}.weight`."""
    value = names[root(path)]
    for cell, field in re.findall(r"\{(\d+)\}|\.(\w+)", path):
        value = value[int(cell) - 1] if cell else getattr(value, field)
    return value


def assigned_part(value, record):
    """The numbers in `value` that stand where the record's do. Another shape raises."""
    if callable(value):
        return np.array([value(x) for x in (0.5, 3, 20)])
    if isinstance(value, list) and not record.values and not record.places:  # an empty cell array
        assert len(value) == np.prod(record.size), f"has {len(value)} cells"
        return np.empty(0)
    if fields := fields_of(value):
        return np.hstack([fields[name] for name in sorted(fields)])
    array = np.asarray([] if value is None else value, float)
    if record.places is None:
        ours, theirs = ([n for n in size if n != 1] for size in (array.shape, record.size))
        assert ours == theirs or not (array.size or record.values), f"has the shape {array.shape}"
        return array.ravel(order="F")
    return array[subscripts(record, array.ndim)]


def subscripts(record, ndim):
    """The record's places in an array with `ndim` axes, which may be larger than it was then."""
    places = np.array(record.places, int) - 1
    return np.unravel_index(places, [*record.size, 1][:ndim], "F") if ndim > 1 else (places,)


def in_order_of_appearance(labels):
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return first[inverse]


def all_at_once(records, lines):
    """For each of these lines, one record of all its passes: what they leave, or their stack."""
    merged = []
    for line in lines:
        passes = [record for record in records if record.line == line]
        if passes and passes[0].places:
            last = {i: x for r in passes for i, x in zip(r.places, r.values, strict=True)}
            merged.append(passes[-1]._replace(places=list(last), values=list(last.values())))
        elif passes:
            values = [x for record in passes for x in record.values]
            merged.append(passes[0]._replace(size=[*passes[0].size, len(passes)], values=values))
    return [record for record in records if record.line not in lines] + merged


class Watch:
    """Takes the original's records off their queues as the port's statements finish."""

    def __init__(self, source, records, rtol):
        self.differs, self.rtol, self.faults = listed(source, "Differs"), rtol, []
        self.tags = {line: tag for tag in tags(source) for line in tag.statement}
        self.waiting, self.scale = defaultdict(deque), defaultdict(float)
        omitted = listed(source, "Omitted")
        for number, record in enumerate(all_at_once(records, listed(source, "At once"))):
            if record.line not in omitted:
                self.waiting[record.line, root(record.name)].append((number, record))
                # A residual is known only as well as the largest value that its line assigns.
                finite = [abs(x) for x in record.values if np.isfinite(x)]
                key = record.line, record.name
                self.scale[key] = max([self.scale[key], *finite])

    def trace(self, frame, event, arg):
        if frame.f_code.co_filename != FILE or frame.f_code.co_name.startswith("<"):
            return None
        running = None

        def on_event(frame, event, arg):
            nonlocal running
            tag = self.tags.get(frame.f_lineno) if event == "line" else None
            if running and running is not tag and event != "exception":
                for name in running.assigns:
                    self.finished(running, name, frame.f_locals)
            running = tag
            return on_event

        return on_event

    def finished(self, tag, name, names):
        queues = [queue for line in tag.cites if (queue := self.waiting.get((line, name)))]
        if not queues:
            self.faults.append(f"m:{tag.cites[0]}: the original does not assign {name} here")
            return
        queue = min(queues, key=lambda queue: queue[0][0])
        record = queue.popleft()[1]
        self.compare(record, names)
        if not (tag.whole and record.places):
            return
        # One statement on a whole array may stand for all the passes of a loop that fills it.
        empty = np.ones(np.shape(lookup(names, record.name)), bool)
        with suppress(IndexError):  # there is no next record, or it lies beyond the array
            empty[subscripts(record, empty.ndim)] = False
            while empty[places := subscripts(queue[0][1], empty.ndim)].all():
                empty[places] = False
                self.compare(queue.popleft()[1], names)

    def compare(self, record, names):
        reason = self.differs.get(record.line, "")
        try:
            ours, theirs = assigned_part(lookup(names, record.name), record), record.values
            if reason.startswith("0-based:"):
                ours = ours + 1
            elif reason.startswith("renumbered:"):
                ours, theirs = map(in_order_of_appearance, (ours, theirs))
            elif reason.startswith("up to sign:"):
                ours, theirs = np.abs(ours), np.abs(theirs)
            elif reason:
                return
            atol = self.rtol * self.scale[record.line, record.name]
            assert np.allclose(ours, theirs, 0, atol, equal_nan=True), f"is {ours}, not {theirs}"
        except (AssertionError, AttributeError, LookupError, TypeError, ValueError) as error:
            self.faults.append(f"m:{record.line}: {record.name} {error}")


def departures(source, case, records, rtol=1e-9):
    """How the port with this source departs from the records of the case, if at all."""
    module, port = {"__name__": "traced"}, PORTS[case.fn]
    exec(compile(source, FILE, "exec"), module)
    watch, previous = Watch(source, records, rtol), sys.gettrace()
    name = port.name.rpartition(".")[2]
    with mock.patch.object(Port, "function", staticmethod(module[name])):
        sys.settrace(watch.trace)
        try:
            with suppress(MatportError):
                replay(case)
        finally:
            sys.settrace(previous)
    left = [queue[0][1] for queue in watch.waiting.values() if queue]
    return watch.faults + [f"m:{r.line}: the port does not assign {r.name} here" for r in left]
