"""The parameters of operators and scripts. A default of None makes one required."""

import difflib
import enum
import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt

from mane import _abi
from mane._json import to_json
from mane._members import Member, Source
from mane.scene import Scene
from mane.value import Array

Read = TypeVar("Read")


class Stage(enum.IntFlag):
    """The stages that read an input or a parameter. Changing it recomputes no other."""

    ALL = 0
    BIND = 1
    STEP = 2
    EVALUATE = 4


class Param(Member[Read]):
    """`min` and `max` are in scene units. The default is in cm to the power of `cm_power`, and is
    converted to them; `unit` is the label that is shown."""

    kind = ""
    wanted = "a string"
    choices: Sequence[str] = ()
    flags = 0

    def __init__(
        self,
        default: object,
        help: str = "",
        *,
        min: float = -math.inf,
        max: float = math.inf,
        unit: str = "",
        cm_power: int = 0,
        group: str = "",
        stages: Stage = Stage.ALL,
    ) -> None:
        self.default, self.help, self.group, self.stages = default, help, group, stages
        self.min, self.max, self.unit, self.cm_power = min, max, unit, cm_power

    def describe(self) -> _abi.Param:
        bounded = (self.min, self.max) != (-math.inf, math.inf)
        required = self.default is None
        return _abi.Param(
            name=_abi.encode(self.name),
            kind=_abi.KINDS.index(self.kind),
            default_json=None if required else _abi.encode(to_json(self.default)),
            help=_abi.encode(self.help),
            group=_abi.encode(self.group) or None,
            min=self.min if bounded else 0,
            max=self.max if bounded else 0,
            unit=_abi.encode(self.unit) or None,
            cm_power=self.cm_power,
            choices=_abi.encode("|".join(self.choices)) or None,
            flags=self.flags | (_abi.PARAM_REQUIRED if required else 0),
            stages=self.stages,
        )

    # The engine checks an operator's parameters. It never sees a script's, which these check.

    def parse(self, given: object) -> object:
        """The form in which a Source holds the value, or None when it is not one of this kind."""
        return given if isinstance(given, str) else None

    def parse_default(self, scene: Scene) -> object:
        return self.parse(json.loads(to_json(self.default)))


def _is_number(given: object) -> bool:
    return isinstance(given, int | float) and not isinstance(given, bool)


class _Numeric(Param[Read]):
    def parse_default(self, scene: Scene) -> object:
        numbers = np.asarray(super().parse_default(scene), float)
        return (numbers * scene.units_per_cm**self.cm_power).tolist()


class Bool(Param[bool]):
    kind, wanted = "bool", "true or false"

    def read(self, source: Source) -> bool:
        return source.numbers(self.name, 1)[0] != 0

    def parse(self, given: object) -> object:
        return [given] if isinstance(given, bool) else None


class Int(Param[int]):
    kind, wanted = "int", "a whole number"

    def read(self, source: Source) -> int:
        return int(source.numbers(self.name, 1)[0])

    def parse(self, given: Any) -> object:
        return [given] if _is_number(given) and given % 1 == 0 else None


class Float(_Numeric[float]):
    kind, wanted = "float", "a number"

    def read(self, source: Source) -> float:
        return float(source.numbers(self.name, 1)[0])

    def parse(self, given: object) -> object:
        return [given] if _is_number(given) else None


class Amount(Float):
    """A float that a graph may vary across the first input; read it with `Call.amounts`."""

    flags = _abi.PARAM_MAPPED | _abi.PARAM_RAMPED


class Vec3(_Numeric[Array]):
    """Its default is written for a scene whose up axis is y, and turned for one where it is z."""

    kind, wanted = "vec3", "three numbers"
    flags = _abi.PARAM_Y_UP

    def read(self, source: Source) -> Array:
        return np.array(source.numbers(self.name, 3), float)

    def parse(self, given: object) -> object:
        fits = isinstance(given, list) and len(given) == 3 and all(map(_is_number, given))
        return given if fits else None

    def parse_default(self, scene: Scene) -> object:
        x, y, z = np.asarray(super().parse_default(scene))
        return [x, -z, y] if scene.up == "z" else [x, y, z]


class String(Param[str]):
    kind = "string"

    def read(self, source: Source) -> str:
        return source.text(self.name)


class Channel(String):
    """An attribute's name, for `Value.channel`."""

    kind = "channel"


class Path(String):
    """A file that an operator reads, ready to open. Its contents are part of the cache key."""

    kind = "path"


class Enum(String):
    """One of `choices`, the first by default."""

    kind = "enum"

    def __init__(
        self, choices: Sequence[str], help: str = "", *, group: str = "", stages: Stage = Stage.ALL
    ) -> None:
        super().__init__(choices[0], help, group=group, stages=stages)
        self.choices = choices
        self.wanted = f"one of {', '.join(choices)}"

    def parse(self, given: object) -> object:
        def folded(name: object) -> str:
            return re.sub("[ _]", "", str(name).lower())

        return next((choice for choice in self.choices if folded(choice) == folded(given)), None)


class Json(Param[Any]):
    kind = "json"

    def read(self, source: Source) -> Any:
        return json.loads(source.text(self.name))

    def parse(self, given: object) -> object:
        return to_json(given)


class RampFunction:
    """Linear between its points, and held beyond its ends."""

    def __init__(self, points: npt.ArrayLike) -> None:
        self.points: Array = np.asarray(points, float)

    def __call__(self, u: npt.ArrayLike) -> Array:
        return np.asarray(np.interp(np.asarray(u, float), self.points[:, 0], self.points[:, 1]))


class Ramp(Param[RampFunction]):
    """Pairs of (u, value), from root to tip."""

    kind, wanted = "ramp", "a list of [u, value] pairs"

    def read(self, source: Source) -> RampFunction:
        return RampFunction(source.ramp(self.name))

    def parse(self, given: object) -> object:
        def is_pair(pair: object) -> bool:
            return isinstance(pair, list) and len(pair) == 2 and all(map(_is_number, pair))

        if isinstance(given, list) and given and all(map(is_pair, given)):
            return sorted(given, key=lambda pair: float(pair[0]))
        return None


def advice_for(wrong: str, names: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    known = list(names)
    nearest = difflib.get_close_matches(wrong, known, 1)
    return f'did you mean "{nearest[0]}"?' if nearest else f"there is {', '.join(known) or 'none'}"
