"""The user's modules on `sys.path` that a plugin or a script imports.

They are found by parsing import statements, without running anything, so that their source can
enter the cache key. The standard library and installed packages are left out.

Python's own import system loads them, because they may have data files and extension modules, and
may be shared with a host program. `activate` makes it use the source that was put in the key.
"""

import contextlib
import functools
import os
import pathlib
import pkgutil
import sys
import threading
import time
import types
from collections.abc import Iterable, Mapping, Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader

from mane._imports import imports_of
from mane._source import Refusal, Source, compiled

_STANDARD_LIBRARY = pathlib.Path(os.__file__).parent


@functools.cache
def _installed_names(folder: pathlib.Path) -> frozenset[str]:
    """The top-level files and folders that pip has put there, as with `--target`."""
    records = (path.read_text(errors="replace") for path in folder.glob("*.dist-info/RECORD"))
    lines = (line for record in records for line in record.splitlines())
    return frozenset(line.partition(",")[0].partition("/")[0] for line in lines)


def _is_installed(path: pathlib.Path) -> bool:
    """`path` is a top-level module's file or package's folder."""
    return (
        path.parent == _STANDARD_LIBRARY
        or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        or path.name in _installed_names(path.parent)
    )


def _top_level_spec(name: str) -> ModuleSpec | None:
    """Unlike importlib.util.find_spec, this ignores what `sys.modules` holds."""
    finders = (finder for finder in sys.meta_path if hasattr(finder, "find_spec"))
    specs = (finder.find_spec(name, None) for finder in finders)
    return next(filter(None, specs), None)


class _Search:
    """A walk over the import graph."""

    def __init__(self) -> None:
        self.found: dict[str, Source] = {}
        # For each module visited, the folders of its submodules. These three are never followed.
        self._folders: dict[str, list[str]] = {"__main__": [], "mane": [], "numpy": []}
        self._unread: list[str] = []

    def follow(self, names: Iterable[str]) -> None:
        self._unread += names
        while self._unread:
            name = self._unread.pop()
            if name.endswith(".*"):
                members = pkgutil.iter_modules(self._visit(name[:-2]), prefix=name[:-1])
                self._unread += [member.name for member in members]
            else:
                self._visit(name)

    def _visit(self, name: str) -> list[str]:
        """Records a module and its parent packages, and returns the folders of its submodules."""
        if name not in self._folders:
            parent, _, own = name.rpartition(".")
            # By its dotted name, a namespace package would look for its parent in sys.modules.
            spec = (
                PathFinder.find_spec(own, self._visit(parent)) if parent else _top_level_spec(own)
            )
            self._folders[name] = self._record(name, spec) if spec else []
        return self._folders[name]

    def _record(self, name: str, spec: ModuleSpec) -> list[str]:
        folders = list(spec.submodule_search_locations or ())
        places = folders or [spec.origin or ""]
        if "." not in name and all(_is_installed(pathlib.Path(place)) for place in places):
            return []
        if isinstance(spec.loader, SourceFileLoader):
            with contextlib.suppress(Refusal):  # importing it will say why
                source = self.found[name] = Source.read(pathlib.Path(spec.loader.path).absolute())
                self._unread += imports_of(
                    source.text, name if folders else name.rpartition(".")[0]
                )
        return folders


def modules_on_path(main: Source, beside: Mapping[str, Source]) -> dict[str, Source]:
    """By sorted dotted name, those that `main` and the modules beside it import, transitively."""
    names = (name for source in (main, *beside.values()) for name in imports_of(source.text))
    search = _Search()
    search.follow(name for name in names if name.partition(".")[0] not in beside)
    return dict(sorted(search.found.items()))


class _Loader(SourceFileLoader):
    """Ignores .pyc files, which miss an edit that keeps a file's size and second."""

    def __init__(self, name: str, source: Source) -> None:
        super().__init__(name, str(source.path))
        self.source = source

    def get_code(self, fullname: str) -> types.CodeType:
        return compiled(self.source)


class _Finder(MetaPathFinder):
    def __init__(self) -> None:
        self.active: dict[str, Source] = {}
        self.lock = threading.Lock()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: types.ModuleType | None = None
    ) -> ModuleSpec | None:
        """There is a `target` in importlib.reload, which must read the file again."""
        source = self.active.get(name)
        spec = PathFinder.find_spec(name, path) if source and not target else None
        if not (
            source and spec and spec.origin and os.path.abspath(spec.origin) == str(source.path)
        ):
            return None
        spec.loader = _Loader(name, source)
        return spec


_finder = _Finder()


@functools.cache
def _process_start() -> float:
    ticks = int(pathlib.Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[19])
    return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) + ticks / os.sysconf("SC_CLK_TCK")


def _is_outdated(name: str, source: Source) -> bool:
    if name in _finder.active:
        return _finder.active[name] != source
    # The host has imported it, at an unknown time: it is current if the file predates the process.
    return name in sys.modules and source.path.stat().st_ctime > _process_start()


def activate(modules: Mapping[str, Source]) -> None:
    """Makes later imports of these modules give this source."""
    with _finder.lock:
        others = _finder.active.keys() - modules.keys()
        deleted = [name for name in others if not _finder.active[name].path.exists()]
        if deleted or any(_is_outdated(name, source) for name, source in modules.items()):
            # An unchanged module may hold names from a changed one, so all are imported again.
            packages = {name.partition(".")[0] for name in (*_finder.active, *modules)}
            for name in list(sys.modules):
                if name.partition(".")[0] in packages:
                    del sys.modules[name]
        for name in deleted:
            del _finder.active[name]
        _finder.active.update(modules)
        if modules and _finder not in sys.meta_path:
            sys.meta_path.insert(0, _finder)
