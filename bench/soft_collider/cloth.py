"""Blender's cloth with self-collision, pinned to the animation, on the work of soft_collider.py."""

import argparse
import json
from pathlib import Path
from typing import Any

import blender_common as bc
import bpy
import makehuman
import numpy as np

METRES = 0.01
# Blender leaves fully pinned points out of collisions.
PIN_WEIGHT = 0.9


def animated_body(folder: Path) -> Any:
    source = json.loads((folder / "body.json").read_text())
    mesh = bpy.data.meshes.new("body")
    points = (METRES * np.array(source["point"]["P"])).tolist()
    mesh.from_pydata(points, [], np.reshape(source["vertices"], (-1, 3)).tolist())
    body = bpy.data.objects.new("body", mesh)
    bpy.context.collection.objects.link(body)
    makehuman.write_cache(folder / "metres.pc2", METRES * makehuman.read_cache(folder / "body.pc2"))
    cache = body.modifiers.new("animation", "MESH_CACHE")
    cache.cache_format, cache.filepath, cache.frame_start = "PC2", str(folder / "metres.pc2"), 1
    return body


def add_cloth(body: Any) -> None:
    body.vertex_groups.new(name="pin").add(range(len(body.data.vertices)), PIN_WEIGHT, "REPLACE")
    cloth = body.modifiers.new("cloth", "CLOTH")
    cloth.settings.vertex_group_mass = "pin"
    cloth.settings.use_dynamic_mesh = True
    cloth.settings.effector_weights.gravity = 0
    cloth.collision_settings.use_collision = False
    cloth.collision_settings.use_self_collision = True
    cloth.collision_settings.self_distance_min = 0.001  # Its least.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    scene = bc.empty_scene()
    body = animated_body(folder)
    add_cloth(body)
    poses, times = [], []
    for frame in range(1, makehuman.MOVING_FRAMES + 1):
        times.append(bc.time_frames(scene, frame, 1))
        poses.append(bc.coords(bc.evaluated(body).data.vertices) / METRES)
    makehuman.write_cache(folder / "cloth.pc2", np.array(poses))
    bc.report(frame={"wall_s": float(np.mean(times[1:], axis=0)[0])})


main()
