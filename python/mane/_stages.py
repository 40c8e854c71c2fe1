"""Runs the stages of an Operator class, and describes it to the engine."""

import ctypes
import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any

from mane import _abi, _state
from mane._export import Draft, build, draft
from mane._members import members_of
from mane._search_path import activate
from mane._source import Source
from mane.call import Call
from mane.operators import Operator
from mane.params import Param
from mane.ports import InputPort, Output
from mane.value import Value

Stage = Callable[[Call], None]


class NodeSource:
    """The parameters and inputs of the node that is being called."""

    def __init__(self, call: Call) -> None:
        self._call = call

    def numbers(self, name: str, count: int) -> list[float]:
        return list(self._call.ask("param_numbers", name)[:count])

    def text(self, name: str) -> str:
        return _abi.decode(self._call.ask("param_text", name))

    def ramp(self, name: str) -> list[list[float]]:
        ramp = self._call.ask("param_ramp", name)
        return [ramp.points[2 * i : 2 * i + 2] for i in range(ramp.count)]

    def links(self, name: str) -> list[Value]:
        return self._call.links(name)


def overrides(kind: type[Operator], method: str) -> bool:
    return getattr(kind, method) is not getattr(Operator, method)


class Stages:
    def __init__(
        self, kind: type[Operator], beside: Mapping[str, Source], on_path: Mapping[str, Source]
    ) -> None:
        self.kind = kind
        self.beside = beside
        self.on_path = on_path
        self.inputs: list[InputPort[Any]] = members_of(kind, InputPort)
        first = [Output(port.name, help=port.help, passes=port.name) for port in self.inputs[:1]]
        self.outputs = list(kind.outputs) or first
        self.simulates = overrides(kind, "step") or overrides(kind, "start")

    def describe(self, wrap: Callable[[Stage], object]) -> _abi.Operator:
        """The struct keeps alive all that it points to."""
        kind = self.kind
        name, version = kind._identity
        name = name or re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", kind.__name__).lower()
        params = [param.describe() for param in members_of(kind, Param)]
        op = _abi.Operator(
            struct_size=ctypes.sizeof(_abi.Operator),
            port_size=ctypes.sizeof(_abi.Port),
            param_size=ctypes.sizeof(_abi.Param),
            name=_abi.encode(name),
            version=version,
            help=_abi.encode(" ".join(inspect.cleandoc(kind.__doc__ or "").split())),
            inputs=(_abi.Port * len(self.inputs))(*(port.describe() for port in self.inputs)),
            input_count=len(self.inputs),
            outputs=(_abi.Port * len(self.outputs))(*(port.describe() for port in self.outputs)),
            output_count=len(self.outputs),
            params=(_abi.Param * len(params))(*params),
            param_count=len(params),
            evaluate=wrap(self.evaluate),
        )
        if overrides(kind, "declare") or self.beside:
            op.declare = wrap(self.declare)
        if overrides(kind, "bind"):
            op.bind = wrap(self.bind)
        if self.simulates:
            op.step = wrap(self.step)
        return op

    def declare(self, call: Call) -> None:
        for module in self.beside.values():  # as they were loaded, whatever their files now hold
            call.ask("need_bytes", module.text, len(module.text))
        self._instance(call).declare(call)

    def bind(self, call: Call) -> None:
        call.ask("keep", build(call, self._bind(call)))

    def step(self, call: Call) -> None:
        call.ask("keep", build(call, self._step(call)))

    def evaluate(self, call: Call) -> None:
        """Between two frames, a simulation's outputs at both are blended by their type's rule."""
        blend = ctypes.c_double()
        later = call.ask("next_state", blend)
        results = [build(call, plan) for plan in self._evaluate(call, call.ask("state"))]
        if later:
            results = [
                call.ask("interpolate", result, build(call, plan), blend)
                for result, plan in zip(results, self._evaluate(call, later), strict=True)
            ]
        for port, result in zip(self.outputs, results, strict=True):
            call.ask("output", port.name, result)

    # These return drafts, so that the instance and its arrays are gone when those are built.

    def _instance(self, call: Call, *attributes: Mapping[str, object]) -> Operator:
        activate(self.on_path)  # another engine may have loaded other versions since
        instance = self.kind(NodeSource(call))
        for some in attributes:
            vars(instance).update(some)
        return instance

    def _bind(self, call: Call) -> Draft | int:
        instance = self._instance(call)
        instance.bind(call)
        return draft(call, _state.pack(vars(instance)))

    def _step(self, call: Call) -> Draft | int:
        earlier = call.ask("state")
        bound = _attributes(call, call.ask("binding"))
        instance = self._instance(call, bound, _attributes(call, earlier, writable=True))
        (instance.step if earlier else instance.start)(call)
        state = {
            name: item
            for name, item in vars(instance).items()
            if name not in bound or bound[name] is not item or not _state.is_frozen(item)
        }
        return draft(call, _state.pack(state))

    def _evaluate(self, call: Call, state: int | None) -> list[Draft | int]:
        waiting = self.simulates and not state
        if waiting and all(port.passes and call.links(port.passes) for port in self.outputs):
            return [draft(call, call.links(port.passes)[0]) for port in self.outputs]
        bound = _attributes(call, call.ask("binding"))
        instance = self._instance(call, bound, _attributes(call, state))
        if waiting:
            instance.start(call)
        result = instance.evaluate(call)
        names = [port.name for port in self.outputs]
        results = result if isinstance(result, Mapping) else {names[0]: result}
        if set(results) != set(names):
            raise ValueError(f"evaluate must return the outputs {names}, not {list(results)}")
        return [draft(call, results[name]) for name in names]


def _attributes(call: Call, kept: int | None, writable: bool = False) -> dict[str, Any]:
    return _state.unpack(call.store.read(kept), writable=writable) if kept else {}
