"""Find a folder's copies of the originals, and the other files that each of them needs."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from matport.regression.cases import PORTS
from matport.runtime.errors import MatportError
from matport.runtime.wording import spelled
from matport.tracing import mblocks, mfile

MANIFEST = "matport_audit.json"
"""The file that marks a work folder."""
CODE_SUFFIXES = (".m", ".p", ".oct", ".mex", ".mexa64", ".mexw64", ".mexmaci64", ".mexmaca64")
CALLS_BY_TEXT = {"feval", "str2func", "cellfun", "eval", "evalc", "run"}
"""In a statement with one of these, quoted text may name a function."""

Renamed = str | Mapping[str, str] | None


@dataclass
class Copy:
    """A user's version of one original."""

    fn: str
    """The original's name."""
    path: Path
    needs: dict[str, Path]
    """Itself and the files that it uses, directly or not, by their names in a folder of copies."""
    is_local: bool = False
    """Whether it is a local function in `path`, as a helper that was pasted into its caller is."""

    @property
    def name(self) -> str:
        """The name to call it by."""
        return self.fn if self.is_local else self.path.stem


def find_copies(path: Path, renamed: Renamed) -> tuple[Path, list[Copy]]:
    """The folder, and the copies in it. Each copy comes after those that it calls.

    If `path` is a file, the copies are that file and those that it calls.
    """
    if not path.exists():
        raise MatportError(f"{path} does not exist")
    folder = path if path.is_dir() else path.parent
    files = sorted(_files(folder))
    sources = [file for file in files if file.suffix == ".m"]
    named = {file: file.stem for file in sources if file.stem in PORTS}
    named |= _renamed(renamed, sources if path.is_dir() else [path], folder)

    by_name = defaultdict(list)
    for file in files:
        by_name[_called_as(file, folder)].append(file)
    copies = [Copy(fn, file, _needs(file, by_name, folder)) for file, fn in named.items()]
    if path.is_file():
        used = [file for copy in copies if copy.path == path for file in copy.needs.values()]
        copies = [copy for copy in copies if copy.path in used]
    if not copies:
        raise MatportError(
            f"{path} has no .m file with the name of an original. For a renamed copy, name its "
            f"original with {spelled('renamed')}. The originals are {', '.join(PORTS)}"
        )
    local = [function for copy in copies for function in _local_copies(copy)]
    return folder, sorted(local + copies, key=lambda copy: len(copy.needs))


def _local_copies(host: Copy) -> Iterator[Copy]:
    """The local functions of a copy that have the name of another original."""
    others = {name: path for name, path in host.needs.items() if path != host.path}
    for fn in mblocks.local_functions(mfile.read_source(host.path)):
        if fn in PORTS and fn != host.fn:
            yield Copy(fn, host.path, others | {f"{fn}.m": host.path}, is_local=True)


def _files(folder: Path) -> Iterator[Path]:
    """The files at any depth, but for those in hidden folders and in work folders."""
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        if real in seen or MANIFEST in names:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (file for name in names if (file := Path(parent, name)).is_file())


def _renamed(renamed: Renamed, sources: list[Path], folder: Path) -> dict[Path, str]:
    """The original of each renamed copy."""
    pairs = {"": renamed} if isinstance(renamed, str) else dict(renamed or {})
    found = {}
    for name, fn in pairs.items():
        if fn not in PORTS:
            raise MatportError(
                f"{spelled('renamed')}: {fn} is not an original; they are {', '.join(PORTS)}"
            )
        if not name:
            found[_only_candidate(fn, sources)] = fn
            continue
        name = name if name.endswith(".m") else f"{name}.m"
        matching = [file for file in sources if file.name == name or file.parts == Path(name).parts]
        matching += [file for file in sources if file == folder / name]
        if not matching:
            raise MatportError(f"{spelled('renamed')}: there is no file {name} in {folder}")
        found |= dict.fromkeys(matching, fn)
    return found


def _only_candidate(fn: str, sources: list[Path]) -> Path:
    """The one file that could be a renamed copy of `fn`."""
    candidates = sources
    if len(candidates) > 1:
        least = min(PORTS[fn].inputs)
        candidates = [file for file in sources if file.stem not in PORTS and _takes(file) >= least]
    if len(candidates) > 1:
        candidates = [file for file in candidates if fn.lower() in file.stem.lower()]
    if len(candidates) != 1:
        raise MatportError(
            f"{spelled('renamed')}: say which file is the copy of {fn}, as in "
            + spelled("renamed={'my_copy.m': 'NAME'}").replace("NAME", fn)
        )
    return candidates[0]


def _takes(file: Path) -> int:
    """How many inputs a file's function has. A script has none."""
    head = next(mfile.statements(mfile.read_source(file)), None)
    return len(mblocks.signature(head).inputs) if head and head.word == "function" else 0


def _in_copies(file: Path, folder: Path) -> Path:
    """A file's place in a flat folder of copies. One in a +package or a @class keeps its folder."""
    parts = file.relative_to(folder).parts
    first = next((i for i, part in enumerate(parts[:-1]) if part[0] in "+@"), -1)
    return Path(*parts[first:])


def _called_as(file: Path, folder: Path) -> str:
    """The name by which code refers to a file."""
    place = _in_copies(file, folder)
    if len(place.parts) > 1:
        return place.parts[0][1:]  # the name of its +package or @class
    return file.stem if file.suffix in CODE_SUFFIXES else file.name


def _needs(start: Path, by_name: Mapping[str, list[Path]], folder: Path) -> dict[str, Path]:
    """`start` and the files that it uses. No others are copied, as they might hide built-ins."""
    needs, unread = {start.name: start}, [start]
    while unread:
        caller = unread.pop()
        for name in sorted(_names_used(caller)):
            for file in sorted(by_name.get(name, []), key=lambda file: _distance(caller, file)):
                place = _in_copies(file, folder).as_posix()
                if place not in needs:
                    needs[place] = file
                    if file.suffix == ".m":
                        unread.append(file)
    return needs


def _distance(caller: Path, file: Path) -> tuple[int, bool, int]:
    """A key that sorts the files of one name, with the one nearest to the caller first."""
    shared = len(Path(os.path.commonpath([caller.parent, file.parent])).parts)
    is_private = file.parent == caller.parent / "private"
    return -shared, not is_private, len(file.parts)


def _names_used(file: Path) -> set[str]:
    """The functions that a .m file may call, and the data files that it may load."""
    used, own = set(), set()
    for statement in mfile.statements(mfile.read_source(file)):
        names = mfile.names_in(statement.tokens)
        own |= mblocks.defined_by(statement)
        used |= names | {statement.word}
        texts = [token[1:-1] for token in statement.tokens if token[0] in "'\""]
        if len(statement.tokens) == 1:  # a command, such as `load prior.mat`
            texts = statement.text.split()[1:]
        for text in texts:
            name = Path(text).name
            if "." in name:
                used.add(name)
            elif "load" in (*names, statement.word):
                used.add(f"{name}.mat")
            elif names & CALLS_BY_TEXT:
                used.add(name)
    return used - own
