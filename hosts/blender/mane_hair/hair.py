"""Writes Mane's strands into Blender's hair curves. Only what has changed is copied."""

import ctypes
import math
from typing import Any

import bpy
import mane
import numpy as np

from .space import Space

UV = "surface_uv_coordinate"
COLOR = "strand_color"  # Cycles takes "color" for a volume's, and does not look for it on curves.

# Blender's name for each of Mane's attributes, its type, and the field that holds it.
ATTRIBUTES = {
    "P": ("position", "FLOAT_VECTOR", "vector"),
    "width": ("radius", "FLOAT", "value"),
    "color": (COLOR, "FLOAT_COLOR", "color"),
    "root_uv": (UV, "FLOAT2", "vector"),
    "id": ("strand_id", "INT", "value"),
    "clump_id": ("clump_id", "INT", "value"),
}
DEFAULT_WIDTH_CM = 0.01
DARKEST = 1e-9  # A material cannot tell black from an attribute that is absent.


def create(name: str) -> Any:
    hair = bpy.data.objects.new(name, bpy.data.hair_curves.new(name))
    hair.lock_location = hair.lock_rotation = hair.lock_scale = (True, True, True)
    # Cycles looks at the points across the shutter only if the object has a modifier.
    hair.modifiers.new("Mane motion blur", "NODES").node_group = _passing_nodes()
    return hair


def _passing_nodes() -> Any:
    tree = bpy.data.node_groups.new("Mane motion blur", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    start, end = tree.nodes.new("NodeGroupInput"), tree.nodes.new("NodeGroupOutput")
    end.location.x = 300
    tree.links.new(start.outputs[0], end.inputs[0])
    return tree


def make_single_user(hair: Any) -> None:
    """Linked duplicates would overwrite each other's strands."""
    curves = hair.data
    sharers = (each for each in bpy.data.objects if each.data == curves and each != hair)
    if curves.users > 1 and not hair.library and any(sharers):
        hair.data = curves.copy()


def clear(hair: Any) -> None:
    if len(hair.data.curves):
        make_single_user(hair)
        hair.data.remove_curves()


def show(hair: Any, strands: mane.Value, shown: mane.Value | None, space: Space) -> None:
    """`shown` is what the object holds now, if that is known."""
    if strands.type != "curves":
        raise mane.GraphError(f"the output is {strands.type}, not curves")
    curves = hair.data
    if not (shown and _holds(curves, shown) and _is_same(strands.offsets, shown.offsets)):
        _resize(curves, strands.offsets)
        shown = None
    for name in ATTRIBUTES if len(strands.P) else ():
        _write(curves, name, strands, shown)
    if len(strands.P) and "width" not in strands.point and "width" not in strands.curve:
        radii = np.full(len(strands.P), DEFAULT_WIDTH_CM / 2 * space.units_per_cm, np.float32)
        _fill(_attribute(curves, "radius", "FLOAT", "POINT"), "value", radii)
    curves.update_tag()
    # The object's matrix converts units and axes, so the points need not be.
    _fix(hair, "location", (0, 0, 0))
    _fix(hair, "rotation", (math.pi / 2 if space.up == "y" else 0, 0, 0))
    _fix(hair, "scale", (1 / space.scale,) * 3)


def _fix(hair: Any, part: str, values: tuple[float, ...]) -> None:
    """Holds a part of the matrix in the world with a constraint, whatever the object's parent."""
    name = f"Mane {part}"
    limit = hair.constraints.get(name)
    if not limit:
        limit = hair.constraints.new(f"LIMIT_{part.upper()}")
        limit.name = name
        for switch in ("limit",) if part == "rotation" else ("min", "max"):
            for axis in "xyz":
                setattr(limit, f"use_{switch}_{axis}", True)
    for axis, value in zip("xyz", values, strict=True):
        for end in (f"min_{axis}", f"max_{axis}"):
            if getattr(limit, end) != np.float32(value):
                setattr(limit, end, value)


def _holds(curves: Any, strands: mane.Value) -> bool:
    return (len(curves.points), len(curves.curves) + 1) == (len(strands.P), len(strands.offsets))


def _is_same(array: mane.Array, other: mane.Array | None) -> bool:
    """The engine shares what stays the same between frames, so most are told by their address."""
    if other is None or array.shape != other.shape:
        return False
    return array.ctypes.data == other.ctypes.data or np.array_equal(array, other)


def _resize(curves: Any, offsets: mane.Array) -> None:
    if len(curves.curves):
        curves.remove_curves()
    sizes = np.diff(offsets)
    if not sizes.all():
        raise mane.GraphError(f"strand {sizes.argmin()} has no points, which Blender cannot show")
    if len(sizes):
        curves.add_curves(sizes.tolist())


def _attribute(curves: Any, name: str, kind: str, domain: str) -> Any:
    found = curves.attributes.get(name)
    if found and (found.data_type, found.domain) != (kind, domain):
        curves.attributes.remove(found)
        found = None
    return found or curves.attributes.new(name, kind, domain)


def _write(curves: Any, name: str, strands: mane.Value, shown: mane.Value | None) -> None:
    own_name, kind, field = ATTRIBUTES[name]
    domain = "point" if name in strands.point else "curve"
    array = strands.domains.get(domain, {}).get(name)
    if array is None:
        if own_name in curves.attributes:
            curves.attributes.remove(curves.attributes[own_name])
        return
    if name != "P" and shown and _is_same(array, shown.domains.get(domain, {}).get(name)):
        return
    if name == "width":
        array = array * np.float32(0.5)
    elif name == "color":
        opaque = np.ones((len(array), 4), np.float32)
        opaque[:, :3] = np.maximum(array.reshape(len(array), -1)[:, :3], DARKEST)
        array = opaque
    _fill(_attribute(curves, own_name, kind, domain.upper()), field, array)


def _fill(attribute: Any, field: str, array: mane.Array) -> None:
    items, curves = attribute.data, attribute.id_data
    if not (curves.library or curves.override_library):
        items.foreach_set(field, array.ravel())
        return
    # On data that is linked from another file, `foreach_set` does nothing and says nothing.
    rows = np.ascontiguousarray(array, np.int32 if attribute.data_type == "INT" else np.float32)
    first, last = items[0].as_pointer(), items[-1].as_pointer()
    if len(rows) != len(items) or last - first != rows[:-1].nbytes:
        raise mane.GraphError(f'cannot write "{attribute.name}" to linked curves; make them local')
    ctypes.memmove(first, rows.ctypes.data, rows.nbytes)
