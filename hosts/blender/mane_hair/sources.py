"""Reads Blender's evaluated meshes and hair curves as Mane's values."""

import contextlib
from collections.abc import Collection, Iterator
from typing import Any

import mane
import numpy as np

from .space import Space

DOMAINS = {"POINT": "point", "FACE": "face"}


def _read(items: Any, field: str, dtype: type, width: int = 1) -> mane.Array:
    array: mane.Array = np.empty(len(items) * width, dtype)
    items.foreach_get(field, array)
    return array.reshape(-1, width) if width > 1 else array


@contextlib.contextmanager
def mesh_of(evaluated: Any) -> Iterator[Any]:
    """In Edit Mode, the object's own `data` has no arrays."""
    try:
        yield evaluated.to_mesh()
    finally:
        evaluated.to_mesh_clear()


def _points(evaluated: Any, data: Any, space: Space) -> mane.Array:
    positions = data.attributes.get("position")
    if not positions or not len(positions.data):
        raise mane.GraphError(f'"{evaluated.name}" has no points')
    return space.place(_read(positions.data, "vector", np.float32, 3), evaluated.matrix_world)


def read_curves(evaluated: Any, space: Space) -> mane.Value:
    points = _points(evaluated, evaluated.data, space)
    offsets = _read(evaluated.data.curve_offset_data, "value", np.int32)
    return mane.Value.curves(offsets, points).with_curve(id=np.arange(len(offsets) - 1))


def read_weights(
    evaluated: Any, mesh: Any, named: Collection[str], joints: bool
) -> dict[str, mane.Array]:
    """The vertex groups. Those of bones are many, so they come only if `named`, or as `joints`."""
    rig = evaluated.original.find_armature()
    bones = rig.data.bones if rig else ()
    indices = {}
    for group in evaluated.vertex_groups:
        if group.name not in bones or group.name in named:
            indices[group.name] = group.index
        if group.name in bones and joints:
            indices[f"joint:{group.name}"] = group.index
    vertices = mesh.vertices
    weights = {index: np.zeros(len(vertices), np.float32) for index in indices.values()}
    for vertex in vertices if weights else ():
        for member in vertex.groups:
            if member.group in weights:
                weights[member.group][vertex.index] = member.weight
    return {name: weights[index] for name, index in indices.items()}


def read_mesh(
    evaluated: Any, mesh: Any, space: Space, weights: dict[str, mane.Array]
) -> mane.Value:
    points = _points(evaluated, mesh, space)
    vertices = _read(mesh.loops, "vertex_index", np.int32)
    offsets = np.append(_read(mesh.polygons, "loop_start", np.int32), np.int32(len(vertices)))
    order: slice | mane.Array = slice(None)
    if evaluated.matrix_world.is_negative:  # A mirror would turn the faces inside out.
        ends = np.repeat(offsets[:-1] + offsets[1:] - 1, np.diff(offsets))
        order = ends - np.arange(len(vertices))
    domains: dict[str, dict[str, mane.Array]] = {"point": dict(weights), "face": {}, "corner": {}}
    for each in mesh.attributes:
        if each.data_type == "FLOAT" and each.domain in DOMAINS and not each.is_internal:
            domains[DOMAINS[each.domain]][each.name] = _read(each.data, "value", np.float32)
    if uv_map := render_uv_map(mesh):
        domains["corner"]["uv"] = _read(uv_map.uv, "vector", np.float32, 2)[order]
    matrix = space.to_graph @ np.array(evaluated.matrix_world) @ space.to_blender
    domains["point"]["P"] = points
    domains[""] = {
        "offsets": offsets,
        "vertices": vertices[order],
        "matrix": matrix.T.ravel().astype(np.float32),
    }
    return mane.Value("mesh", domains)


def render_uv_map(mesh: Any) -> Any:
    return next((layer for layer in mesh.uv_layers if layer.active_render), None)
