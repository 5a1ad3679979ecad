"""A made-up original with its port, so that the audit can be tested on every kind of edit."""

from types import SimpleNamespace

from support.traces import edited_port

from matport.regression.cases import PORTS, Port
from matport.regression.suite import Call

ORIGINAL = """function [fit, count] = settle(x, conf)
centre = 0;
fit.path = [];
n = numel(x);
w = zeros(1, n);
for step = 1:conf.steps
    old = centre;
    for i = 1:n
        gap = x(i) - old;
        w(i) = 1 / (1 + gap^2);
    end
    w = w / sum(w);
    proposal = sum(w .* x);
    if proposal < conf.limit
        centre = proposal;
    end
    fit.path(step) = centre;
    if abs(centre - old) < conf.tol, break; end
end
fit.centre = centre;
count = step;
end
"""
PORT = '''"""A robust centre: a port of toy/settle.m."""

import numpy as np

from matport.files.values import Struct
from matport.runtime.calls import port


@port
def settle(x, conf):  # m:1
    x, fit = np.ravel(x), Struct()
    centre = 0.0  # m:2
    fit.path = np.empty(0)  # m:3
    n = len(x)  # m:4
    w = np.zeros(n)  # m:5
    for step in range(1, int(conf.steps) + 1):  # m:6
        old = centre  # m:7
        for i in range(n):  # m:8
            gap = x[i] - old  # m:9
            w[i] = 1 / (1 + gap**2)  # m:10
        w = w / sum(w)  # m:12
        proposal = sum(w * x)  # m:13
        if proposal < conf.limit:  # m:14
            centre = proposal  # m:15
        fit.path = np.append(fit.path, centre)[None]  # m:17
        if abs(centre - old) < conf.tol:  # m:18
            break
    fit.centre = centre  # m:20
    count = step  # m:21
    return fit, count
'''
X = [0.4, 1.1, 1.5, 2.3, 9]
CALLS = [
    Call("settle", "converges", [X, {"steps": 30, "limit": 99, "tol": 1e-3}]),
    Call("settle", "runs_out", [X, {"steps": 4, "limit": 99, "tol": 0}]),
    Call("settle", "held_back", [X, {"steps": 6, "limit": 1.1, "tol": 0}]),
]


def install(patch):
    """Make `settle` an original, with CALLS as its suite."""
    patch.setitem(PORTS, "settle", Port("toy.settle", (2,), ("fit", "count"), (0,)))
    patch.setattr("matport.toy", SimpleNamespace(**edited_port(PORT)), raising=False)
    patch.setattr("matport.regression.audit.run.calls_by_function", lambda: {"settle": CALLS})


def edited(*changes):
    """The original after each (old, new) replacement."""
    text = ORIGINAL
    for old, new in changes:
        assert old in text, old
        text = text.replace(old, new)
    return text
