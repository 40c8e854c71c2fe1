"""What ports and parameters have in common: they are declared in a class and read on `self`."""

from typing import Any, Generic, Protocol, TypeVar, overload

from mane.value import Value

Read = TypeVar("Read")
Chosen = TypeVar("Chosen")
Self = TypeVar("Self")


class Source(Protocol):
    """Where an instance's members get their values."""

    def numbers(self, name: str, count: int) -> list[float]: ...

    def text(self, name: str) -> str: ...

    def ramp(self, name: str) -> list[list[float]]: ...

    def links(self, name: str) -> list[Value]: ...


class Declared:
    """The Source is kept in __slots__, so that vars() gives only what the user's code has set."""

    __slots__ = ("__dict__", "_source")

    def __init__(self, source: Source) -> None:
        self._source = source


class Member(Generic[Read]):
    name = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self: Self, instance: None, owner: type) -> Self: ...

    @overload
    def __get__(self, instance: Declared, owner: type) -> Read: ...

    def __get__(self, instance: Declared | None, owner: type) -> Any:
        return self if instance is None else self.read(instance._source)

    def __set__(self, instance: Declared, value: object) -> None:
        raise AttributeError(f"self.{self.name} is set by the graph; use another name")

    def read(self, source: Source) -> Read:
        raise NotImplementedError


def members_of(owner: type, kind: type[Chosen]) -> list[Chosen]:
    """In the order of their declaration, those of base classes first."""
    names = {name: item for base in reversed(owner.__mro__) for name, item in vars(base).items()}
    return [item for item in names.values() if isinstance(item, kind)]
