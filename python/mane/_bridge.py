"""Where the engine's Python module enters this package: see operators/python/interpreter.h.

ctypes takes the GIL for each callback, on whichever thread it comes. No exception
leaves a callback: it becomes the failure of the call, or the reason for skipping a plugin.
"""

import ctypes
import functools
import gc
import os
import pathlib
import sys
import threading
import traceback
from collections.abc import Callable, Iterable
from typing import TypeVar

from mane import _abi, _host, _script_run
from mane._search_path import activate, modules_on_path
from mane._source import Refusal, Source, classes_in, modules_beside
from mane._stages import Stage, Stages, overrides
from mane._views import Store, ValueFunctions
from mane.call import Call, Stopped
from mane.operators import Operator

Result = TypeVar("Result")

_PACKAGE = os.path.dirname(__file__)
_connections: list["Connection"] = []


def connect(address: int, owns_interpreter: bool) -> None:
    if owns_interpreter:
        sys.stdout = sys.stderr  # the command's standard output is for data
    _connections.append(Connection(_host.Bridge.from_address(address)))


def explain(error: BaseException) -> bytes:
    """The exception, and then its traceback through the user's code."""
    if isinstance(error, Refusal):
        return _abi.encode(str(error))
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        entry for entry in report.stack if os.path.dirname(entry.filename) != _PACKAGE
    ]
    lines = list(report.format())
    summary = [f"{type(error).__name__}: {error}\n"] if len(lines) > 1 else []
    return "".join(summary + lines).rstrip().replace("\0", "?").encode(errors="backslashreplace")


def _add_code_files(registrar: int, modules: Iterable[Source]) -> None:
    add_service = _host.Registrar.from_address(registrar).add_service
    for module in modules:
        file = _host.CodeFile(os.fsencode(module.path), module.text, len(module.text))
        add_service(registrar, _host.CodeFileInterface(file.NAME, 1, ctypes.pointer(file)))


class Guest:
    """The Python operators and array views of one engine."""

    def __init__(self, bridge: _host.Bridge) -> None:
        self.operators: list[_abi.Operator] = []
        self._bridge = bridge
        self._store: Store | None = None
        self._lock = threading.Lock()

    def load(self, registrar: int, path: str) -> bool:
        # Scripts and the operators' own modules lie on the plugin path too, and must not run.
        main = Source.read(pathlib.Path(path))
        beside = modules_beside(main)
        texts = (source.text for source in (main, *beside.values()))
        if main.path.name.startswith("_") or not any(b"Operator" in text for text in texts):
            return True
        search_path = list(sys.path)
        on_path = modules_on_path(main, beside)
        # Before it runs, so that the files of a plugin that fails to load are watched too.
        _add_code_files(registrar, [*beside.values(), *on_path.values()])
        activate(on_path)
        kinds = classes_in(main, beside, Operator)
        if sys.path != search_path:  # the plugin has added a folder
            on_path = modules_on_path(main, beside) | on_path
            _add_code_files(registrar, on_path.values())
        complete = [kind for kind in kinds if overrides(kind, "evaluate")]
        if not complete:
            raise Refusal("it has no subclass of mane.Operator with an `evaluate` method")
        described = [Stages(kind, beside, on_path).describe(self._as_callback) for kind in complete]
        self.operators += described
        add_operator = _host.Registrar.from_address(registrar).add_operator
        return all(add_operator(registrar, op) for op in described)

    def run(self, address: int, work: Callable[[Call], Result], failed: Result) -> Result:
        call = Call(address, self._store_for(address), self._bridge)
        try:
            return work(call)
        except Stopped:
            return failed
        except BaseException as error:
            self._bridge.fail(address, explain(error))
            return failed
        finally:
            call.close()

    def leave(self) -> None:
        """Collects garbage first, since a plugin's globals may hold views in a reference cycle."""
        self.operators.clear()
        if self._store:
            if self._store.holds:
                gc.collect()
            self._store.close()

    def _as_callback(self, stage: Stage) -> object:
        def work(call: Call) -> bool:
            stage(call)
            return True

        return _abi.StageFunction(lambda address: self.run(address, work, False))

    def _store_for(self, call: int) -> Store:
        with self._lock:
            if not self._store:
                host = _host.Call.from_address(call).host.contents
                functions = (host.type_of, host.attribute, host.referred, host.reference_name)
                self._store = Store(ValueFunctions(*functions, host.retain, host.release))
            return self._store


class Connection:
    """The callbacks of one copy of python.so, shared by all engines that have loaded it."""

    def __init__(self, bridge: _host.Bridge) -> None:
        self._bridge = bridge
        self._guests: dict[int, Guest] = {}
        bridge.load = _host.LoadFunction(self._load)
        bridge.declare_script = _host.DeclareScriptFunction(self._declare_script)
        bridge.run_script = _host.RunScriptFunction(self._run_script)
        bridge.unload = _host.UnloadFunction(self._unload)

    def _guest(self, engine: int) -> Guest:
        return self._guests.setdefault(engine, Guest(self._bridge))

    def _load(self, engine: int, registrar: int, path: bytes) -> bool:
        try:
            return self._guest(engine).load(registrar, _abi.decode(path))
        except BaseException as error:
            _host.Registrar.from_address(registrar).refuse(registrar, explain(error))
            return False

    def _declare_script(self, engine: int, call: int, path: bytes) -> bool:
        work = functools.partial(_script_run.need_modules, _abi.decode(path))
        return self._guest(engine).run(call, work, False)

    def _run_script(self, engine: int, call: int, request: int) -> int:
        work = functools.partial(_script_run.run_hook, _host.ScriptRequest.from_address(request))
        return self._guest(engine).run(call, work, 0)

    def _unload(self, engine: int) -> None:
        if guest := self._guests.pop(engine, None):
            guest.leave()
