"""Runs one hook of a Moov script, from the controls and state that the last one left."""

import contextlib
import json
import os
import pathlib
from typing import Any

from mane import _abi, _host, _state
from mane._export import build, draft
from mane._json import to_json
from mane._members import members_of
from mane._search_path import activate, modules_on_path
from mane._source import Refusal, Source, classes_in, modules_beside
from mane.call import Call
from mane.params import Param, Path, advice_for
from mane.scene import Scene
from mane.script import Script, Simulation, after_setup, after_step
from mane.value import WHOLE, Value


class ScriptSource:
    """`script_params`, checked against what the script declares. Lists every problem."""

    def __init__(self, kind: type[Script], given: object, scene: Scene) -> None:
        if not isinstance(given, dict):
            raise Refusal('script_params must be an object, such as {"strength": 2}')
        params: dict[str, Param[Any]] = {param.name: param for param in members_of(kind, Param)}
        problems = [
            f'the script has no parameter "{name}"; {advice_for(name, params)}'
            for name in given
            if name not in params
        ]
        self._values: dict[str, Any] = {}
        for name, param in params.items():
            if problem := _problem_with(param, given):
                problems.append(f'"{name}" {problem}')
            elif name in given:
                self._values[name] = param.parse(given[name])
            else:
                self._values[name] = param.parse_default(scene)
        if problems:
            raise Refusal("\n".join(f"script_params: {problem}" for problem in problems))

    def numbers(self, name: str, count: int) -> list[float]:
        return list(self._values[name])

    def text(self, name: str) -> str:
        return str(self._values[name])

    def ramp(self, name: str) -> list[list[float]]:
        return list(self._values[name])

    def links(self, name: str) -> list[Value]:
        raise TypeError("a script has no ports; wire script_inputs, and read sim.inputs")


def _problem_with(param: Param[Any], given: dict[str, object]) -> str:
    if isinstance(param, Path):
        return "is a path, whose file the cache would not see; read it with a node of script_inputs"
    if param.name not in given and param.default is None:
        return "is required"
    written = to_json(given.get(param.name, param.default))
    value: Any = param.parse(json.loads(written))
    if value is None:
        return f"must be {param.wanted}, not {written}"
    ranged = param.name in given and param.kind in ("int", "float", "vec3")
    if ranged and not param.min <= min(value) <= max(value) <= param.max:
        return f"must be from {param.min:g} to {param.max:g}, not {written}"
    return ""


def need_modules(path: str, call: Call) -> bool:
    """Runs none of the script. One that cannot be read is left for its first hook to report."""
    with contextlib.suppress(Refusal):
        main = Source.read(pathlib.Path(path))
        beside = modules_beside(main)
        for module in beside.values():
            call.need_file(module.path)
        service = call.ask("service", _host.CodeFileService.NAME, 1)
        for module in modules_on_path(main, beside).values():
            _host.CodeFileService.from_address(service).need(call.address, os.fsencode(module.path))
    return True


def _script_in(path: str) -> type[Script]:
    main = Source.read(pathlib.Path(path))
    beside = modules_beside(main)
    activate(modules_on_path(main, beside))
    kinds = classes_in(main, beside, Script)
    if len(kinds) != 1:
        raise Refusal(f"{path} must define one subclass of mane.Script, and has {len(kinds)}")
    return kinds[0]


def run_hook(request: _host.ScriptRequest, call: Call) -> int:
    hook = _abi.decode(request.hook)
    kind = _script_in(_abi.decode(request.path))
    script = kind(ScriptSource(kind, json.loads(request.params or "{}"), call.scene))
    controls = {}
    if request.controls:
        earlier = call.store.read(request.controls)
        controls = after_step(earlier.whole) if hook == "after_frame" else dict(earlier.whole)
        vars(script).update(_state.unpack(earlier.references["state"], writable=True))
    sim = Simulation(call, call.store.read(request.hair), controls)
    getattr(script, hook)(sim)
    controls = after_setup(sim._controls) if hook == "setup" else sim._controls
    result = Value("record", {WHOLE: controls}, {"state": _state.pack(vars(script))})
    return build(call, draft(call, result))
