"""Change each port in many small ways, one at a time, and list the changes that no test notices.

It needs cosmic-ray and the test extra, on Linux. The exit status is 1 unless the survivors are
exactly those that support/survivors.txt explains.
"""

import argparse
import importlib
import inspect
import multiprocessing
import os
import resource
import signal
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import pytest
from support.mutants import HELPERS, Mutant, explained_survivors, mutants
from support.originals import FILES, ROOT

from matport.parallel.threads import in_turn

TESTS = ["test_goldens.py", "test_em.py", "test_directions.py", "test_enlarging.py"]
"""The files in tests/ports/ that judge a mutant. Traces are left out: only answers count."""
PYTEST_OPTIONS = ["-k", "not refused", "-qq", "-s", "--tb=no", "-p", "no:cacheprovider"]
"""These leave out the tests of refusals, and print nothing for each failure."""
MEMORY_LIMIT = 3 * 2**30
"""Bytes. Some mutants ask for enormous arrays."""
GRACE_SECONDS, SLOWDOWN = 1.0, 20
"""A mutant is endless if a test takes this long, plus this many times its usual CPU time."""

FORK = multiprocessing.get_context("fork")


def functions(module: ModuleType) -> dict[str, FunctionType]:
    """The functions that a module defines, without their decorators."""
    return {
        name: inspect.unwrap(value)
        for name, value in vars(module).items()
        if inspect.isfunction(value) and value.__module__ == module.__name__
    }


def install(mutant: Mutant, module: ModuleType) -> None:
    """Give the module's functions the mutant's code, which reaches everyone who imported them."""
    changed = ModuleType(module.__name__)
    exec(mutant.source, vars(changed))
    vars(module).update(HELPERS)
    for name, function in functions(module).items():
        function.__code__ = functions(changed)[name].__code__


def passes(test: pytest.Item) -> bool:
    test.ihook.pytest_runtest_protocol(item=test, nextitem=None)
    return not test.session.testsfailed


class MutationRun:
    """A pytest plugin that runs the collected tests on every mutant, each in a forked process."""

    def __init__(self, ports: list[str]) -> None:
        self.modules = {
            Path(port).name: importlib.import_module(f"matport.{port.replace('/', '.')}")
            for port in ports
        }
        self.seconds: dict[pytest.Item, float] = {}
        self.tests_of: dict[str, list[pytest.Item]] = defaultdict(list)
        self.counts: Counter[str] = Counter()
        self.survivors: Counter[str] = Counter()

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for test in session.items:
            self.learn(test)
        for port, module in self.modules.items():
            tests = sorted(self.tests_of[module.__name__], key=self.seconds.__getitem__)
            for mutant in mutants(inspect.getsource(module)):
                self.counts[port] += 1
                if killer := self.killer(mutant, module, tests):
                    tests.remove(killer)
                    tests.insert(0, killer)  # it is the likeliest to notice the next one too
                else:
                    self.survivors[f"{port}: {mutant.line}"] += 1
            print(f"{port}: {self.counts[port]} mutants", file=sys.stderr, flush=True)
        return True

    def learn(self, test: pytest.Item) -> None:
        """Run a test on the unchanged ports, to see how long it takes and which ports it calls."""
        called: set[str] = set()
        start = time.process_time()
        sys.settrace(lambda frame, *_: called.add(frame.f_globals.get("__name__", "")))
        passed = passes(test)
        sys.settrace(None)
        if not passed:
            pytest.exit(f"{test.nodeid} fails without any mutant", returncode=2)
        self.seconds[test] = time.process_time() - start
        for module in called:
            self.tests_of[module].append(test)

    def killer(
        self, mutant: Mutant, module: ModuleType, tests: list[pytest.Item]
    ) -> pytest.Item | None:
        """The first test that fails, crashes or runs out of time on the mutant."""
        passed: Any = FORK.RawValue("i", 0)

        def judge() -> None:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
            for stream in sys.__stdout__, sys.__stderr__:
                assert stream is not None
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            install(mutant, module)
            for test in tests:
                # Nothing handles this timer's signal, so it ends the process.
                signal.setitimer(signal.ITIMER_PROF, GRACE_SECONDS + SLOWDOWN * self.seconds[test])
                if not passes(test):
                    return
                passed.value += 1

        process = FORK.Process(target=judge)
        process.start()
        process.join()
        return tests[passed.value] if passed.value < len(tests) else None


def main() -> int:
    names = {Path(port).name: port for port in FILES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", action="append", choices=names, help="only this one; repeatable")
    chosen = parser.parse_args().port or list(names)

    run = MutationRun([names[name] for name in chosen])
    files = [str(ROOT / "tests" / "ports" / name) for name in TESTS]
    with in_turn():  # a forked process has none of its parent's other threads
        status = pytest.main([*files, *PYTEST_OPTIONS], [run])
    if status:
        return int(status)

    print(f"\n{run.counts.total():,} mutants, of which {run.survivors.total()} survived")
    known: Counter[str] = Counter()
    for kind, survivors in explained_survivors().items():
        own = Counter(line for line in survivors if line.partition(":")[0] in chosen)
        print(f"{own.total():5}  {kind}")
        known += own
    for line in (run.survivors - known).elements():
        print(f"not explained: {line}")
    for line in (known - run.survivors).elements():
        print(f"listed, but no survivor: {line}")
    return int(run.survivors != known)


if __name__ == "__main__":
    raise SystemExit(main())
