"""The base class of operators written in Python."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from mane._members import Declared
from mane.call import Call
from mane.ports import Output
from mane.value import Value


class Operator(Declared):
    """Declare inputs and parameters as class attributes, and read them on `self`.

    The operator is named after the class (TipCurl is tip_curl) unless the class statement gives
    `name=`; it may also give `version=`. The docstring is its help.

    Each call has a fresh instance. The attributes that `bind` sets on it are the binding, and those
    that `start` and `step` set are the state: the engine caches them, and later calls find them on
    `self`. A result must depend on nothing else, so keep nothing in globals.
    """

    # By default there is one output, named after the first input, whose type it has.
    outputs: ClassVar[Sequence[Output]] = ()
    _identity: ClassVar[tuple[str, int]]

    def __init_subclass__(cls, name: str = "", version: int = 1) -> None:
        cls._identity = (name, version)

    def declare(self, call: Call) -> None:
        """Says what results depend on besides parameters and inputs. It sees parameters only."""

    def bind(self, call: Call) -> None:
        """Runs once, on the parameters and inputs of the rest frame."""

    def start(self, call: Call) -> None:
        """Sets a simulation's state at its start frame."""

    def step(self, call: Call) -> None:
        """Makes the operator a simulation: advances the state by one frame, to `call.frame`."""

    def evaluate(self, call: Call) -> Value | Mapping[str, Value]:
        """Returns the output, or the outputs by name."""
        raise NotImplementedError
