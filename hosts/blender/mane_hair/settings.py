"""A graph's settings as custom properties of the hair object, which Blender can key and drive."""

import json
import math
import os
from collections.abc import Iterator
from typing import Any

import bpy
import mane
import numpy as np

from .recipe import Setting
from .space import Space

TEXT_TYPES = ("string", "channel", "path")
BLANKS: dict[str, Any] = {
    "bool": False,
    "int": 0,
    "float": 0.0,
    "vec3": [0.0, 0.0, 0.0],
    "ramp": [[0, 1], [1, 1]],
}


def data_path(setting: Setting) -> str:
    return f'["{bpy.utils.escape_identifier(setting.key)}"]'


def absolute_path(hair: Any, path: str) -> str:
    """A relative path starts at the .blend file that the hair comes from."""
    return os.path.abspath(str(bpy.path.abspath(path, library=hair.library)))


def is_automatic(setting: Setting) -> bool:
    """Whether the graph works its value out unless there is a property."""
    info = setting.info
    unset = info.default is None and info.type not in TEXT_TYPES and not info.required
    return unset or isinstance(info.default, dict)


def _default(info: mane.ParamInfo, space: Space) -> Any:
    plain = info.default is not None and not isinstance(info.default, dict)
    given = info.default if plain else BLANKS.get(info.type, "")
    if info.type == "enum":
        return info.choices.index(given) if given in info.choices else 0
    if info.type == "ramp":
        return json.dumps(given)
    if info.type not in ("float", "vec3"):
        return int(given) if info.type == "int" else given
    numbers = np.array(given, float) / space.cm_per_blender_unit**info.cm_power
    if info.type == "vec3":
        x, y, z = np.broadcast_to(numbers, 3)
        numbers = np.array([x, 0 - z, y] if info.y_up and space.up == "z" else [x, y, z])
    return numbers.tolist()


def _limits(info: mane.ParamInfo, space: Space) -> dict[str, float]:
    given = {"min": info.min, "max": info.max}
    limits = {end: limit for end, limit in given.items() if math.isfinite(limit)}
    if info.type == "int":
        return {end: int(np.clip(limit, -(2**31), 2**31 - 1)) for end, limit in limits.items()}
    return {end: limit / space.scale**info.cm_power for end, limit in limits.items()}


def create(hair: Any, setting: Setting, space: Space) -> None:
    info = setting.info
    default = _default(info, space)
    hair[setting.key] = default
    looks: dict[str, Any] = {"description": info.help, "default": default}
    if info.type in ("int", "float", "vec3"):
        looks |= _limits(info, space)
    if info.type in ("float", "vec3"):
        looks |= {"precision": 4, "step": 0.1 if info.cm_power == 1 else 1}
        looks["subtype"] = "DISTANCE" if info.cm_power == 1 else "NONE"
    elif info.type == "enum":
        looks["items"] = [(choice, choice, "") for choice in info.choices]
    elif info.type == "path":
        looks["subtype"] = "FILE_PATH"
    hair.id_properties_ui(setting.key).update(**looks)


def read(hair: Any, setting: Setting, space: Space) -> Any:
    """As a graph writes it; None for the graph's own."""
    value = hair.get(setting.key)
    if value is None or value == "":
        return None
    try:
        return _convert(hair, setting.info, value, space)
    except (TypeError, ValueError, IndexError):
        raise mane.GraphError(f'"{setting.key}" cannot be {value!r}') from None


def _convert(hair: Any, info: mane.ParamInfo, value: Any, space: Space) -> Any:
    if info.type in ("float", "vec3"):
        numbers = np.asarray_chkfinite(value, float) * space.scale**info.cm_power
        # Keyframes are single floats, so one at a limit may lie just beyond it.
        clipped = np.clip(numbers, info.min, info.max)
        return np.where(np.isclose(numbers, clipped, 1e-6, 0), clipped, numbers).tolist()
    if info.type == "enum":
        return info.choices[value]
    if info.type == "ramp":
        return json.loads(value)
    return absolute_path(hair.original, value) if info.type == "path" else value


def _curves(animation: Any) -> Iterator[Any]:
    strips = (strip for track in animation.nla_tracks for strip in track.strips)
    for user in (animation, *strips):
        for layer in user.action.layers if user.action and user.action_slot else ():
            for strip in layer.strips:
                channels = strip.channelbag(user.action_slot)
                yield from channels.fcurves if channels else ()


def animated(hair: Any) -> dict[str, str]:
    """The data paths that have keyframes or drivers, the latter with their expressions."""
    animation = hair.animation_data
    if not animation:
        return {}
    driven = {curve.data_path: curve.driver.expression for curve in animation.drivers}
    return {curve.data_path: "" for curve in _curves(animation)} | driven
