"""Blender's hair curves and Geometry Nodes on the work of common/hair_shot.c, set up in three ways.

tuned        Mane's work, in plain nodes. Roots, guide indices and weights are stored beforehand.
essentials   Interpolate Hair Curves, Clump Hair Curves and Deform Curves on Surface, every frame.
baked        The first two of those applied once, which leaves hair that no guide can move.
"""

import argparse
import math
from typing import Any

import blender_common as bc
import bpy
import numpy as np
from mathutils import kdtree
from node_tree import NodeTree

GUIDES = 1000
NEAREST_GUIDES = 3
LENGTH = 0.5
DROOP = (0, -0.2, 0)
CLUMP_WEIGHT = 0.7
TIP_CELL = 0.025  # As in grooming.c.
RUNS = 3


def waving_skin(last_frame: int) -> Any:
    bpy.ops.mesh.primitive_uv_sphere_add(segments=64, ring_count=32)
    skin = bpy.context.object
    skin.data.shade_smooth()
    skin.add_rest_position_attribute = True
    shares = [math.sin(0.15 * frame) for frame in range(last_frame)]
    bc.animate_shape(skin, lambda p: 0.2 * np.sin(2 * p[:, [1, 2, 0]]), shares)
    return skin


def scatter(skin: Any, count: int) -> tuple[Any, Any]:
    """Places and UVs, spread evenly by area."""
    mesh = skin.data
    points = bc.coords(mesh.vertices)[[list(each.vertices) for each in mesh.loop_triangles]]
    uvs = np.array([[mesh.uv_layers[0].uv[i].vector for i in t.loops] for t in mesh.loop_triangles])
    areas = np.array([triangle.area for triangle in mesh.loop_triangles])
    random = np.random.default_rng(count)
    chosen = np.sort(random.choice(len(areas), count, p=areas / areas.sum()))
    weights = random.dirichlet([1, 1, 1], count)[:, :, None]
    return (weights * points[chosen]).sum(1), (weights * uvs[chosen]).sum(1)


def store(obj: Any, name: str, kind: str, domain: str, values: Any) -> None:
    data = obj.data.attributes.new(name, kind, domain).data
    data.foreach_set(
        "vector" if kind.startswith(("FLOAT2", "FLOAT_V")) else "value", values.ravel()
    )


def attach(curves: Any, skin: Any) -> Any:
    curves.surface, curves.surface_uv_map = skin, skin.data.uv_layers[0].name
    obj = bpy.data.objects.new(curves.name, curves)
    bpy.context.collection.objects.link(obj)
    return obj


def grow(skin: Any, count: int, points: int) -> Any:
    roots, uvs = scatter(skin, count)
    normals = roots / np.linalg.norm(roots, axis=1)[:, None]
    strands = roots[:, None] + np.linspace(0, LENGTH, points)[:, None] * normals[:, None]
    curves = bpy.data.hair_curves.new("hair")
    curves.add_curves([points] * count)
    curves.set_types(type="POLY")
    curves.position_data.foreach_set("vector", strands.astype(np.float32).ravel())
    hair = attach(curves, skin)
    store(hair, "surface_uv_coordinate", "FLOAT2", "CURVE", uvs)
    return hair


def strands_of(curves: Any) -> Any:
    points = np.empty(3 * len(curves.points), np.float32)
    curves.position_data.foreach_get("vector", points)
    return points.reshape(len(curves.curves), -1, 3)


def capture_position(nodes: NodeTree, curves: Any) -> tuple[Any, Any]:
    position = nodes.add("GeometryNodeInputPosition")[0]
    capture = nodes.add("GeometryNodeCaptureAttribute", {0: curves})[0].node
    capture.capture_items.new("VECTOR", "position")
    nodes.tree.links.new(position, capture.inputs[1])
    return capture.outputs[0], capture.outputs[1]


def droop(nodes: NodeTree, curves: Any, before: Any) -> Any:
    along = nodes.add("GeometryNodeSplineParameter")["Factor"]
    sag = nodes.vector("MULTIPLY", nodes.vector("MULTIPLY", along, along), DROOP)
    moved = nodes.add("GeometryNodeSetPosition", {0: curves, "Offset": sag})[0]
    return nodes.group("Restore Curve Segment Length", {0: moved, "Reference Position": before})[0]


def ride_skin(nodes: NodeTree, curves: Any) -> Any:
    return nodes.add("GeometryNodeDeformCurvesOnSurface", {0: curves})[0]


def bind_to_guides(hair: Any, guides: Any) -> None:
    """Stores with each point the guides' points that it follows, and how much."""
    strands, leaders = strands_of(hair.data), strands_of(guides.data)
    tree = kdtree.KDTree(len(leaders))
    for index, root in enumerate(leaders[:, 0]):
        tree.insert(root, index)
    tree.balance()
    near = np.array([[n[1:] for n in tree.find_n(root, NEAREST_GUIDES)] for root in strands[:, 0]])
    weights = 1 / (near[..., 1] + 1e-6) ** 2
    weights /= weights.sum(1, keepdims=True)
    count, points, _ = strands.shape
    for i in range(NEAREST_GUIDES):
        followed = near[:, i, :1].astype(np.int32) * points + np.arange(points, dtype=np.int32)
        store(hair, f"guide{i}", "INT", "POINT", followed)
        store(hair, f"weight{i}", "FLOAT", "POINT", np.repeat(weights[:, i], points))
    store(hair, "pull", "FLOAT", "POINT", np.tile(np.linspace(0, CLUMP_WEIGHT, points), count))


def store_segments(hair: Any) -> None:
    count, points, _ = strands_of(hair.data).shape
    indices = np.arange(count * points, dtype=np.int32)
    along = indices % points
    store(hair, "root", "INT", "POINT", indices - along)
    store(hair, "previous", "INT", "POINT", indices - (along > 0))
    store(hair, "segment", "FLOAT", "POINT", (along > 0) * LENGTH / (points - 1))


def restore_length(nodes: NodeTree, curves: Any) -> Any:
    """Restore Curve Segment Length, without the measuring that store_segments() has done."""
    position = nodes.add("GeometryNodeInputPosition")[0]

    def position_of(name: str) -> Any:
        inputs = {"Value": position, "Index": nodes.attribute(name, "INT")}
        return nodes.add("GeometryNodeFieldAtIndex", inputs, data_type="FLOAT_VECTOR")[0]

    way = nodes.vector("NORMALIZE", nodes.vector("SUBTRACT", position, position_of("previous")))
    step = nodes.vector("MULTIPLY", way, nodes.attribute("segment", "FLOAT"))
    inputs = {"Value": step, "Group ID": nodes.attribute("root", "INT")}
    walked = nodes.add("GeometryNodeAccumulateField", inputs, data_type="FLOAT_VECTOR")["Leading"]
    place = nodes.vector("ADD", position_of("root"), walked)
    return nodes.add("GeometryNodeSetPosition", {0: curves, "Position": place})[0]


def set_up_tuned(skin: Any, guides: Any, count: int, points: int) -> Any:
    nodes = NodeTree(guides)
    stiff, before = capture_position(nodes, ride_skin(nodes, nodes.input))
    motion = nodes.vector("SUBTRACT", nodes.add("GeometryNodeInputPosition")[0], before)
    stored = {0: droop(nodes, stiff, before), "Name": "motion", "Value": motion}
    nodes.finish(nodes.add("GeometryNodeStoreNamedAttribute", stored, data_type="FLOAT_VECTOR")[0])

    hair = grow(skin, count, points)
    bind_to_guides(hair, guides)
    store_segments(hair)
    nodes = NodeTree(hair)
    leaders = nodes.add("GeometryNodeObjectInfo", {"Object": guides})["Geometry"]

    def of_guide(i: int, name: str) -> Any:
        value, index = nodes.attribute(name, "FLOAT_VECTOR"), nodes.attribute(f"guide{i}", "INT")
        inputs = {0: leaders, "Value": value, "Index": index}
        return nodes.add("GeometryNodeSampleIndex", inputs, data_type="FLOAT_VECTOR")[0]

    place = nodes.add("GeometryNodeInputPosition")[0]
    for i in range(NEAREST_GUIDES):
        weight = nodes.attribute(f"weight{i}", "FLOAT")
        place = nodes.vector("MULTIPLY_ADD", of_guide(i, "motion"), weight, place)
    to_centre = nodes.vector("SUBTRACT", of_guide(0, "position"), place)
    place = nodes.vector("MULTIPLY_ADD", to_centre, nodes.attribute("pull", "FLOAT"), place)
    riding = ride_skin(nodes, nodes.input)
    nodes.finish(
        restore_length(
            nodes, nodes.add("GeometryNodeSetPosition", {0: riding, "Position": place})[0]
        )
    )
    return hair


def add_essentials(skin: Any, guides: Any, count: int) -> None:
    nodes = NodeTree(guides)
    settings = {
        0: droop(nodes, *capture_position(nodes, nodes.input)),
        2: skin,
        "Surface UV Map": nodes.attribute(guides.data.surface_uv_map, "FLOAT_VECTOR"),
        "Surface Rest Position": True,
        "Follow Surface Normal": True,
        "Part by Mesh Islands": False,
        "Poisson Disk Distribution": False,
        "Interpolation Guides": NEAREST_GUIDES,
        "Density": count / sum(face.area for face in skin.data.polygons),
    }
    dense = nodes.group("Interpolate Hair Curves", settings)
    settings = {"Guide Index": dense[1], "Factor": CLUMP_WEIGHT, "Preserve Length": True}
    clumped = nodes.group("Clump Hair Curves", {0: dense[0], **settings})[0]
    # It leaves Catmull-Rom curves, which Blender would also subdivide on every frame.
    nodes.finish(nodes.add("GeometryNodeCurveSplineType", {0: clumped}, spline_type="POLY")[0])


def add_deformation(hair: Any) -> Any:
    nodes = NodeTree(hair)
    nodes.finish(ride_skin(nodes, nodes.input))
    return hair


def set_up(way: str, skin: Any, count: int, points: int) -> Any:
    guides = grow(skin, GUIDES, points)
    if way == "tuned":
        return set_up_tuned(skin, guides, count, points)
    add_essentials(skin, guides, count)
    if way == "baked":
        bpy.context.view_layer.objects.active = guides
        bpy.ops.object.modifier_apply(modifier=guides.modifiers[0].name)
    return add_deformation(guides)


def describe(first: Any, last: Any) -> dict[str, float]:
    """What grooming.c holds against Mane's hair."""
    tips = last[:, -1]
    return {
        "points": last.size // 3,
        "length": float(np.linalg.norm(np.diff(last, axis=1), axis=2).sum(1).mean()),
        "tip_travel": float(np.linalg.norm(tips - first[:, -1], axis=1).mean()),
        "tip_cells": len(np.unique(np.floor(tips / TIP_CELL), axis=0)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("way", choices=["tuned", "essentials", "baked"])
    for name in ("strands", "points", "frames"):
        parser.add_argument(name, type=int)
    args = parser.parse_args()

    scene = bc.empty_scene()
    hair = set_up(args.way, waving_skin(1 + args.frames), args.strands, args.points)
    first_frame = bc.time_frames(scene, 1, 1)
    frames = [bc.time_frames(scene, 2, args.frames) for _ in range(RUNS)]
    peak = bc.peak_rss_mb()  # Before the strands are copied out.
    last = strands_of(bc.evaluated(hair).data)
    scene.frame_set(1)
    hair_found = describe(strands_of(bc.evaluated(hair).data), last)
    times = {"first_frame": bc.summary([first_frame]), "frame": bc.summary(frames)}
    bc.report(**times, **hair_found, peak_rss_mb=peak)


main()
