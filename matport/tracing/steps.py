"""`trace`: run a port, and keep what each of its statements assigned."""

import os
from collections.abc import Callable
from difflib import get_close_matches
from functools import partial
from typing import Any

from matport.files.atomic import PathLike, replacing
from matport.runtime.calls import collecting_deviations, warn_of_deviations
from matport.runtime.errors import MatportError
from matport.tracing.copies import read_target
from matport.tracing.limits import TraceTooLarge, require_small_data
from matport.tracing.page.build import framed, page
from matport.tracing.recorder import Recorder, Step
from matport.tracing.watch import port_source, watch


class Trace:
    """A recorded call of a port. In a notebook, it displays itself as a page to step through.

    Attributes:
        result: what a plain call returns, or None if the port raised.
        steps: a `Step` for each variable that each statement assigned, in order. The steps of a
            helper come before that of the statement which called it.
        fn: the name of the port's original, such as "SMM_EM".
        error: the message of the error that stopped the port, or None.
    """

    def __init__(self, recorded: Recorder, result: Any, error: str | None = None) -> None:
        self.result = result
        self.steps: list[Step] = [step for stop in recorded.stops for step in stop.steps]
        self.fn = recorded.stops[0].port.fn
        self.error = error
        self._recorded = recorded

    def values(self, name: str, line: int | None = None, *, fn: str | None = None) -> list[Any]:
        """A variable's value after each assignment to it, in order.

        Args:
            name: the original's name for it, such as "R" or "model_out.llh".
            line: take only the assignments on this line of the original.
            fn: take a helper's variable, as in `fn="logstudentpdf"`. This is needed only where
                the traced port or another helper has a variable of the same name.

        Returns:
            The `value` of each such step. The list is empty if the statement never ran.
        """
        owner = self._owner(name, line, fn)
        return [
            step.value
            for step in self.steps
            if step.name == name and step.fn == owner and line in (None, step.line)
        ]

    def save(
        self, path: PathLike, original: PathLike | None = None, *, at_event: bool = False
    ) -> None:
        """Write a page that steps through this trace in any browser, without a network.

        Args:
            path: the HTML file to write.
            original: your own .m file of the port or of a helper, to show beside it. The page
                then holds that file's text.
            at_event: open the page at its first event, such as a pruning, and not at the start.
        """
        text = page(self._recorded, self.error, original, at_event)
        if original is not None and os.path.exists(path) and os.path.samefile(path, original):
            raise MatportError(f"{path} is the .m file itself; choose another name for the page")
        with replacing(path) as file:
            file.write(text.encode())

    def _repr_html_(self) -> str:
        return framed(page(self._recorded, self.error))

    def __repr__(self) -> str:
        ending = ", stopped by an error" if self.error else ""
        return f"<Trace of {self.fn}: {len(self.steps):,} steps{ending}>"

    def _assignments(self) -> dict[str, dict[str, list[int]]]:
        """For each original that ran, the lines that can assign each of its variables."""
        found: dict[str, dict[str, list[int]]] = {}
        for port in dict.fromkeys(stop.port for stop in self._recorded.stops):
            lines = found[port.fn] = {}
            for number, tag in port.tag_at.items():
                for target in tag.targets if tag.assigns and number == tag.line else []:
                    lines.setdefault(read_target(target).name, []).extend(tag.cites)
        return found

    def _owner(self, name: str, line: int | None, fn: str | None) -> str:
        """The original whose variable `values` is asked for."""
        known = self._assignments()
        if fn is not None:
            if fn not in known:
                raise MatportError(f"fn={fn!r} is not in this trace, which has {', '.join(known)}")
            known = {fn: known[fn]}
        lines = {owner: variables[name] for owner, variables in known.items() if name in variables}
        if not lines:
            raise MatportError(_unknown(name, known))
        owners = [owner for owner in lines if line is None or line in lines[owner]]
        if not owners:
            places = [f"{owner} at {', '.join(map(str, lines[owner]))}" for owner in lines]
            raise MatportError(
                f"line {line!r} does not assign {name}; it is assigned by {' and '.join(places)} "
                "(lines of the .m file, which the port cites as `# m:12`)"
            )
        if self.fn not in owners and len(owners) > 1:
            raise MatportError(
                f'{" and ".join(owners)} each assign {name}; choose one, as in fn="{owners[0]}"'
            )
        return owners[0]  # the traced port comes first


def _unknown(name: str, known: dict[str, dict[str, list[int]]]) -> str:
    """The message for a name that no statement assigns."""
    names = list(dict.fromkeys(other for variables in known.values() for other in variables))
    fields = [other for other in names if other.startswith(f"{name}.")]
    if fields:
        return f"{name} is assigned field by field; ask for one of {', '.join(fields)}"
    alike = [other for other in names if other.lower() == str(name).lower()]
    alike = alike or get_close_matches(str(name), names, 1)
    guess = f" Did you mean {alike[0]!r}?" if alike else ""
    fn, variables = next(iter(known.items()))
    return (
        f"no statement assigns {name!r}.{guess} {fn} assigns {', '.join(variables)}. "
        "A loop's index is in each step's `indices`"
    )


def trace(port: Callable[..., Any], /, *args: Any, **options: Any) -> Trace:
    """Call a port, and keep a copy of what each of its statements assigns.

    Args:
        port: a port, such as `matport.smm_em`.
        *args, **options: its arguments.

    Returns:
        A `Trace`, whose `result` is that of `port(*args, **options)`, bit for bit.

    Raises:
        MatportError: if the trace would be too large (see `matport.tracing.limits`), or if the
            port raises one. The error's `trace` has the steps so far, or is None without any.
    """
    if not callable(port) or not port_source(str(getattr(port, "__module__", ""))):
        name = getattr(port, "__name__", f"a value of type {type(port).__name__}")
        raise MatportError(
            f"{name} is not a port of a .m file. Pass the port itself and then its arguments, "
            "as in trace(matport.smm_em, X, model_in, conf)"
        )
    require_small_data([*args, *options.values()])
    with collecting_deviations() as noted:
        traced = record(partial(port, *args, **options))
    warn_of_deviations(noted)
    return traced


def record(run: Callable[[], Any]) -> Trace:
    """The trace of the one port that `run` calls."""
    recorder = Recorder()
    try:
        return Trace(recorder, watch(run, recorder))
    except TraceTooLarge:
        recorder.stops.clear()  # a notebook keeps the last error, and with it these copies
        raise
    except MatportError as error:
        so_far = Trace(recorder, None, str(error)) if recorder.stops else None
        error.trace = so_far  # type: ignore[attr-defined]
        if so_far:
            error.add_note("The steps before this error are in its `trace` attribute.")
        raise
