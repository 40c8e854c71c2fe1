"""Runs a plugin's or a script's file as a module of its own."""

import functools
import itertools
import sys
import types
from typing import TypeVar

Base = TypeVar("Base")

_serial = itertools.count()


class Refusal(Exception):
    """A fault that its message explains, without a traceback."""


@functools.lru_cache(maxsize=64)
def _compiled(path: str, source: bytes) -> types.CodeType:
    code: types.CodeType = compile(source, path, "exec", dont_inherit=True)
    return code


def classes_in(path: str, source: bytes, base: type[Base]) -> list[type[Base]]:
    """The subclasses of `base` that the file defines, apart from those named with an underscore.

    Each call runs the file anew, so two engines share none of its globals.
    """
    module = types.ModuleType(f"mane_file_{next(_serial)}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # dataclasses look their module up
    try:
        exec(_compiled(path, source), vars(module))
    finally:
        del sys.modules[module.__name__]
    found = (item for item in vars(module).values() if isinstance(item, type))
    return [
        kind
        for kind in dict.fromkeys(found)
        if issubclass(kind, base) and kind.__module__ == module.__name__ and kind.__name__[0] != "_"
    ]
