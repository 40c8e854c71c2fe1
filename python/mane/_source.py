"""Runs a plugin's or a script's file, and the modules that it imports from beside itself.

Those modules are found by parsing, not running, so that they can enter the cache key beforehand.
They never reach `sys.path` or stay in `sys.modules`: an edit shows in the next run, and two folders
may each have their own `helpers.py`.
"""

import builtins
import dataclasses
import functools
import importlib.util
import itertools
import pathlib
import sys
import threading
import types
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from mane._imports import top_level_imports_of

Base = TypeVar("Base")

# So that a plugin named random.py does not shadow the standard module for the files beside it.
_NEVER_BESIDE = sys.stdlib_module_names | {"mane", "numpy"}
_serial = itertools.count()


class Refusal(Exception):
    """An error that is shown without a traceback."""


@dataclasses.dataclass(frozen=True)
class Source:
    path: pathlib.Path
    text: bytes

    @classmethod
    def read(cls, path: pathlib.Path) -> "Source":
        try:
            return cls(path, path.read_bytes())
        except OSError as error:
            raise Refusal(f"cannot read {path}: {error.strerror}") from None


@functools.lru_cache(maxsize=256)
def compiled(source: Source) -> types.CodeType:
    code: types.CodeType = compile(source.text, str(source.path), "exec", dont_inherit=True)
    return code


def _files_of(folder: pathlib.Path, name: str) -> list[pathlib.Path]:
    """Every file of the package of that name, or the module's file, or nothing."""
    if (folder / name / "__init__.py").is_file():
        return sorted((folder / name).rglob("*.py"))
    module = folder / f"{name}.py"
    return [module] if module.is_file() else []


def modules_beside(main: Source) -> dict[str, Source]:
    """By dotted name, the modules that the file imports from its own folder, transitively."""
    folder = main.path.parent
    found: dict[str, Source] = {}
    seen = {main.path.stem}
    unread = [main]
    while unread:
        for name in sorted(top_level_imports_of(unread.pop().text) - _NEVER_BESIDE - seen):
            seen.add(name)
            for path in _files_of(folder, name):
                parts = path.relative_to(folder).with_suffix("").parts
                unread.append(Source.read(path))
                found[".".join(parts).removesuffix(".__init__")] = unread[-1]
    return found


class _Run:
    """One run of a file, with its own copy of each module beside it."""

    def __init__(self, beside: Mapping[str, Source]) -> None:
        self._prefix = f"mane_file_{next(_serial)}"
        self._beside = beside
        self._modules: dict[str, types.ModuleType] = {}
        self._lock = threading.RLock()
        self._builtins = vars(builtins) | {"__import__": self._import}

    def execute(self, name: str, source: Source | None) -> types.ModuleType:
        """The file itself has no name. A package's folder without `__init__.py` has no source."""
        module = self._modules[name] = types.ModuleType(f"{self._prefix}.{name}".rstrip("."))
        if not source:
            return module
        is_package = source.path.name == "__init__.py"
        module.__package__ = name if is_package else name.rpartition(".")[0]
        vars(module).update(__file__=str(source.path), __builtins__=self._builtins)
        sys.modules[module.__name__] = module  # dataclasses look their module up
        try:
            exec(compiled(source), vars(module))
        except BaseException:
            del self._modules[name]
            raise
        finally:
            del sys.modules[module.__name__]
        return module

    def _exists(self, name: str) -> bool:
        return any(f"{other}.".startswith(f"{name}.") for other in self._beside)

    def _module(self, name: str) -> types.ModuleType:
        if not self._exists(name):
            raise ModuleNotFoundError(f"No module named '{name}'")
        above, _, own = name.rpartition(".")
        package = self._module(above) if above else None
        if name not in self._modules:
            module = self.execute(name, self._beside.get(name))
            if package:
                setattr(package, own, module)
        return self._modules[name]

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> types.ModuleType:
        name = importlib.util.resolve_name("." * level + name, (globals or {}).get("__package__"))
        top = name.partition(".")[0]
        if top not in self._beside:
            return __import__(name, fromlist=fromlist or ())
        with self._lock:
            module = self._module(name)
            for member in fromlist or ():
                if not hasattr(module, member) and self._exists(f"{name}.{member}"):
                    setattr(module, member, self._module(f"{name}.{member}"))
            return module if fromlist else self._modules[top]


def classes_in(main: Source, beside: Mapping[str, Source], base: type[Base]) -> list[type[Base]]:
    """The subclasses of `base` that the file defines, apart from those named with an underscore.

    Each call runs the file anew, so two engines share none of its globals.
    """
    module = _Run(beside).execute("", main)
    found = (item for item in vars(module).values() if isinstance(item, type))
    return [
        kind
        for kind in dict.fromkeys(found)
        if issubclass(kind, base) and kind.__module__ == module.__name__ and kind.__name__[0] != "_"
    ]
