"""A graph's settings as custom properties of the hair object, which Blender can key and drive."""

import json
import math
from collections.abc import Iterator
from typing import Any

import bpy
import mane
import numpy as np

from .recipe import Setting
from .space import Space

TEXT_KINDS = ("string", "channel", "path")
BLANKS: dict[str, Any] = {
    "bool": False,
    "int": 0,
    "float": 0.0,
    "vec3": [0.0, 0.0, 0.0],
    "ramp": [[0, 1], [1, 1]],
}


def data_path(setting: Setting) -> str:
    return f'["{bpy.utils.escape_identifier(setting.key)}"]'


def is_automatic(setting: Setting) -> bool:
    """Whether the graph works its value out unless there is a property."""
    info = setting.info
    unset = info.default is None and info.kind not in TEXT_KINDS and not info.required
    return unset or isinstance(info.default, dict)


def _default(info: mane.ParamInfo, space: Space) -> Any:
    plain = info.default is not None and not isinstance(info.default, dict)
    given = info.default if plain else BLANKS.get(info.kind, "")
    if info.kind == "enum":
        return info.choices.index(given) if given in info.choices else 0
    if info.kind == "ramp":
        return json.dumps(given)
    if info.kind not in ("float", "vec3"):
        return int(given) if info.kind == "int" else given
    numbers = np.array(given, float) / space.cm_per_blender_unit**info.cm_power
    if info.kind == "vec3":
        x, y, z = np.broadcast_to(numbers, 3)
        numbers = np.array([x, 0 - z, y] if info.y_up and space.up == "z" else [x, y, z])
    return numbers.tolist()


def _limits(info: mane.ParamInfo, space: Space) -> dict[str, float]:
    given = {"min": info.min, "max": info.max}
    limits = {end: limit for end, limit in given.items() if math.isfinite(limit)}
    if info.kind == "int":
        return {end: int(np.clip(limit, -(2**31), 2**31 - 1)) for end, limit in limits.items()}
    return {end: limit / space.scale**info.cm_power for end, limit in limits.items()}


def create(hair: Any, setting: Setting, space: Space) -> None:
    info = setting.info
    default = _default(info, space)
    hair[setting.key] = default
    looks: dict[str, Any] = {"description": info.help, "default": default}
    if info.kind in ("int", "float", "vec3"):
        looks |= _limits(info, space)
    if info.kind in ("float", "vec3"):
        looks |= {"precision": 4, "step": 0.1 if info.cm_power == 1 else 1}
        looks["subtype"] = "DISTANCE" if info.cm_power == 1 else "NONE"
    elif info.kind == "enum":
        looks["items"] = [(choice, choice, "") for choice in info.choices]
    elif info.kind == "path":
        looks["subtype"] = "FILE_PATH"
    hair.id_properties_ui(setting.key).update(**looks)


def read(hair: Any, setting: Setting, space: Space) -> Any:
    """As a graph writes it; None for the graph's own."""
    info, value = setting.info, hair.get(setting.key)
    if value is None or value == "":
        return None
    if info.kind in ("float", "vec3"):
        numbers = np.array(value, float) * space.scale**info.cm_power
        # Keyframes are single floats, so one at a limit may lie just beyond it.
        clipped = np.clip(numbers, info.min, info.max)
        return np.where(np.isclose(numbers, clipped, 1e-6, 0), clipped, numbers).tolist()
    if info.kind == "enum":
        return info.choices[value]
    if info.kind == "ramp":
        return json.loads(value)
    return bpy.path.abspath(value) if info.kind == "path" else value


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
