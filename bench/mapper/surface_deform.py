"""Blender's Surface Deform modifier on the work of mapper.c."""

import argparse
from typing import Any

import blender_common as bc
import bpy
import numpy as np


def height_field(name: str, side: int, size: float, lift: float, triangles: bool) -> Any:
    x, y = np.meshgrid(*[np.linspace(-size / 2, size / 2, side)] * 2)
    z = 0.1 * np.sin(3 * x) * np.cos(3 * y) + lift
    i = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()
    faces = np.stack([i, i + 1, i + side + 1, i + side], 1)
    if triangles:
        faces = np.concatenate([faces[:, [0, 1, 2]], faces[:, [0, 2, 3]]])
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.stack([x, y, z], -1).reshape(-1, 3).tolist(), [], faces.tolist())
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.collection.objects.link(obj)
    return obj


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("guide_side", "driven_side", "frames", "runs"):
        parser.add_argument(name, type=int)
    args = parser.parse_args()

    scene = bc.empty_scene()
    guide = height_field("guide", args.guide_side, 2.0, 0.0, True)
    driven = height_field("driven", args.driven_side, 1.96, 0.005, False)
    shares = np.linspace(0, 1, args.frames + 1)
    bc.animate_shape(guide, lambda p: 0.2 * np.sin(2 * p[:, [1, 2, 0]]), shares)
    bpy.context.view_layer.objects.active = driven
    rest = bc.coords(driven.data.vertices)

    binds, frames = [], []
    for _ in range(args.runs):
        driven.modifiers.clear()
        modifier = driven.modifiers.new("bind", "SURFACE_DEFORM")
        modifier.target = guide
        scene.frame_set(1)
        binds.append(bc.timed(lambda: bpy.ops.object.surfacedeform_bind(modifier="bind")))
        scene.frame_set(1)  # Untimed: copies the binding to the evaluated object.
        frames.append(bc.time_frames(scene, 2, args.frames))

    moved = bc.coords(bc.evaluated(driven).data.vertices) - rest
    motion = float(np.linalg.norm(moved, axis=1).mean())
    bc.report(bind=bc.summary(binds), frame=bc.summary(frames), mean_motion=motion)


main()
