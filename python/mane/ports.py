"""The inputs and outputs of operators."""

import dataclasses
from typing import TypeVar

from mane import _abi
from mane._members import Member, Source
from mane.params import Stage
from mane.value import Value

Read = TypeVar("Read")


class InputPort(Member[Read]):
    """`type` is a type's name, several joined by "|", or "*" for any."""

    flags = 0

    def __init__(self, type: str, help: str = "", *, stages: Stage = Stage.ALL) -> None:
        self.type, self.help, self.stages = type, help, stages

    def describe(self) -> _abi.Port:
        return _abi.Port(
            name=_abi.encode(self.name),
            type=_abi.encode(self.type),
            help=_abi.encode(self.help),
            flags=self.flags,
            stages=self.stages,
        )


class Input(InputPort[Value]):
    def read(self, source: Source) -> Value:
        return source.links(self.name)[0]


class OptionalInput(InputPort[Value | None]):
    flags = _abi.PORT_OPTIONAL

    def read(self, source: Source) -> Value | None:
        return next(iter(source.links(self.name)), None)


class InputList(InputPort[list[Value]]):
    """Takes any number of links."""

    flags = _abi.PORT_OPTIONAL | _abi.PORT_LIST

    def read(self, source: Source) -> list[Value]:
        return source.links(self.name)


@dataclasses.dataclass(frozen=True)
class Output:
    """`passes` names the input that a bypassed node hands on, and gives its type to an output that
    states none."""

    name: str
    type: str = ""
    help: str = ""
    passes: str = ""

    def describe(self) -> _abi.Port:
        return _abi.Port(
            name=_abi.encode(self.name),
            type=_abi.encode(self.type) or None,
            help=_abi.encode(self.help),
            passes=_abi.encode(self.passes) or None,
        )
