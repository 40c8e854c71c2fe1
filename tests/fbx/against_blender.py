#!/usr/bin/env python3
"""Usage: against_blender.py MANE FILE...

Compares the poses that read_mesh gives with those of Blender's importer, on five frames of each
file. Run it with a Python that has `bpy`. Prints the largest distance from a point of either to the
nearest of the other, as a share of the character's size.
"""

import json
import pathlib
import subprocess
import sys
import tempfile

import bpy
import numpy
from mathutils.kdtree import KDTree

TOLERANCE = 1e-3


def import_file(path):
    """The whole frames to compare: the ends of the first take, and three between."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0, use_image_search=False)
    ranges = [action.frame_range for action in bpy.data.actions] or [(0, 0)]
    first, last = min(r[0] for r in ranges), max(r[1] for r in ranges)
    return sorted({round(frame) for frame in numpy.linspace(first, last, 5)})


def blender_points(frame):
    bpy.context.scene.frame_set(frame)
    graph = bpy.context.evaluated_depsgraph_get()
    shown = [item for item in bpy.data.objects if item.type == "MESH" and not item.hide_viewport]
    meshes = [item.evaluated_get(graph) for item in shown]
    return numpy.array([m.matrix_world @ v.co for m in meshes for v in m.data.vertices])


def mane_points(mane, path, frame):
    render = bpy.context.scene.render
    scene = {"fps": render.fps / render.fps_base, "frames": [frame, frame], "units": "m", "up": "z"}
    params = {"path": str(path.resolve()), "timing": "seconds"}
    graph = {"mane": 1, "scene": scene, "nodes": {"file": {"op": "read_mesh", "params": params}}}
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(graph, file)
        file.flush()
        done = subprocess.run([mane, "dump", file.name, "file"], capture_output=True, text=True)
    if done.returncode != 0:
        raise ValueError(done.stderr.strip())
    return numpy.array(json.loads(done.stdout)["point"]["P"])


def farthest(points, others):
    tree = KDTree(len(others))
    for index, point in enumerate(others):
        tree.insert(point, index)
    tree.balance()
    return max(tree.find(point)[2] for point in points)


def difference(mane, path, frame):
    theirs, ours = blender_points(frame), mane_points(mane, path, frame)
    size = numpy.linalg.norm(numpy.ptp(theirs, axis=0))
    return max(farthest(ours, theirs), farthest(theirs, ours)) / size


def compare(mane, path):
    try:
        frames = import_file(path)
    except RuntimeError:
        return "skipped", "Blender cannot import it"
    if len(blender_points(frames[0])) == 0:
        return "skipped", "Blender finds no mesh"
    try:
        worst, frame = max((difference(mane, path, frame), frame) for frame in frames)
    except ValueError as error:
        return "refused", str(error)
    return "same" if worst < TOLERANCE else "differs", f"{worst:.1e} on frame {frame} of {frames}"


if __name__ == "__main__":
    for name in sys.argv[2:]:
        verdict, detail = compare(sys.argv[1], pathlib.Path(name))
        print(f"{verdict}: {name}: {detail}", flush=True)
