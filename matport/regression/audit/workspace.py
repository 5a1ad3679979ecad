"""The work folder: for each of the user's copies, a plain and an instrumented set of files."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import matport
from matport.regression.audit.sources import MANIFEST, Copy
from matport.regression.audit.unattended import unattended
from matport.regression.cases import PORTS
from matport.regression.jobs import Job
from matport.regression.suite import Call
from matport.runtime.errors import MatportError
from matport.runtime.wording import spelled
from matport.tracing import mblocks, mfile
from matport.tracing.instrument import instrumented, without_parfor

ENTRY = "matport_entry"
ENTRY_SOURCE = """function [{outputs}] = {entry}(varargin)
% Asks for the original's outputs, and for none that the copy has added.
[{outputs}] = {name}(varargin{{:}});
end
"""


@dataclass
class Subject:
    """One of the user's copies, as the work folder has it."""

    number: int
    fn: str
    """The original's name."""
    name: str
    """The name of its own file."""
    files: dict[str, str]
    """The files in its folder of code, each with its path in the user's folder."""
    helpers: dict[str, int]
    """The number of each other subject that it calls, by file name. One may be a local function."""
    is_local: bool = False
    """A local function gets no verdict of its own. It is run to locate its caller's fault."""

    @property
    def file(self) -> str:
        return self.files[self.name]

    @property
    def own_sources(self) -> list[str]:
        """The files to instrument: itself, and the helpers that the user has written."""
        names = [name for name in self.files if name.endswith(".m") and "/" not in name]
        return [name for name in names if name not in self.helpers]

    def job(self, call: Call, traced: bool = False) -> Job:
        name = f"{self.number}-{call.name}{'-traced' if traced else ''}"
        helpers = [code_folder(number) for number in self.helpers.values()]
        return Job(call, name, code_folder(self.number, traced), ENTRY, traced, helpers)


def code_folder(number: int, traced: bool = False) -> str:
    return f"code/{number}-traced" if traced else f"code/{number}"


def fill(work: Path, folder: Path, copies: Sequence[Copy]) -> list[Subject]:
    """Copy the code from the user's `folder` to `work`."""
    subjects = []
    for number, copy in enumerate(copies, 1):
        files = {name: path.relative_to(folder).as_posix() for name, path in copy.needs.items()}
        helpers = {f"{c.name}.m": n for n, c in enumerate(copies, 1) if _calls(copy, c)}
        subjects.append(Subject(number, copy.fn, f"{copy.name}.m", files, helpers, copy.is_local))
        _write_plain(work / code_folder(number), copy)
        _write_traced(work, subjects[-1])
    manifest = {"version": matport.__version__, "subjects": list(map(asdict, subjects))}
    (work / MANIFEST).write_text(json.dumps(manifest, indent=2))
    return subjects


def _calls(caller: Copy, other: Copy) -> bool:
    if other.path == caller.path:
        return other.is_local and not caller.is_local
    return not other.is_local and other.path in caller.needs.values()


def read_subjects(work: Path) -> list[Subject]:
    """The subjects of a folder that `fill` has written."""
    try:
        manifest = json.loads((work / MANIFEST).read_text())
        version, subjects = manifest["version"], [Subject(**s) for s in manifest["subjects"]]
    except (ValueError, LookupError, TypeError):
        raise MatportError(f"{work / MANIFEST} is damaged; prepare the folder again") from None
    if version != matport.__version__:
        raise MatportError(
            f"{work} was prepared by matport {version}. Read it with that version, or use "
            f"{spelled('prepare_audit')} again"
        )
    return subjects


def sources_of(work: Path, subject: Subject) -> dict[str, str]:
    """The text of each file that is instrumented, by its path in the user's folder."""
    code = work / code_folder(subject.number)
    return {subject.files[name]: mfile.read_source(code / name) for name in subject.own_sources}


def sites_of(sources: dict[str, str]) -> list[mblocks.Site]:
    """The statements of those files, in the order in which the notes number them."""
    return [site for file, source in sources.items() for site in mblocks.sites(source, file)]


def _write_plain(code: Path, copy: Copy) -> None:
    for name, path in copy.needs.items():
        (code / name).parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".m":
            source = unattended(without_parfor(mfile.read_source(path)), copy.needs)
            if copy.is_local and path == copy.path:
                source = _starting_at(copy.fn, source)
            mfile.write_source(code / name, source)
        else:
            shutil.copyfile(path, code / name)
    name = copy.name
    if not (mfile.NAME.fullmatch(name) and name.isascii()):
        raise MatportError(f"{copy.path} cannot be called: its name is not valid for a function")
    outputs = ", ".join(f"output{i}" for i, _ in enumerate(PORTS[copy.fn].outputs, 1))
    (code / f"{ENTRY}.m").write_text(ENTRY_SOURCE.format(outputs=outputs, entry=ENTRY, name=name))


def _starting_at(name: str, source: str) -> str:
    """Make a local function the first in its file, so that it can be called from outside.

    It keeps its line numbers. The local functions that stood before it move to the end.
    """
    heads = mblocks.local_functions(source)
    head, first = heads[name], next(iter(heads.values()))
    return "\n" * (head.line - 1) + source[head.start :] + "\n" + source[first.start : head.start]


def _write_traced(work: Path, subject: Subject) -> None:
    code = work / code_folder(subject.number, traced=True)
    shutil.copytree(work / code_folder(subject.number), code)
    first = 1
    for name in subject.own_sources:
        source = mfile.read_source(code / name)
        sites = mblocks.sites(source)
        if sites and sites[0].word != "classdef":
            mfile.write_source(code / name, instrumented(source, sites, first))
        first += len(sites)
