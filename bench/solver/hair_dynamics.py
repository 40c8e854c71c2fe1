"""Blender's particle hair dynamics on a swaying head, with default solver settings.

Arguments: strands, points, frames. Strands 0.3 m long grow from the cap of a 0.1 m sphere and fall
onto a 0.09 m one; both sway sideways once a second.
"""

import math
import sys
from typing import Any

import blender_common as bc
import bmesh
import bpy

CAP_RADIUS, HEAD_RADIUS, LENGTH, SWAY = 0.1, 0.09, 0.3, 0.05


def swaying_sphere(radius: float, frames: int) -> Any:
    bpy.ops.mesh.primitive_uv_sphere_add(segments=32, ring_count=16, radius=radius)
    sphere = bpy.context.object
    for frame in range(frames + 1):
        sphere.location.x = SWAY * (1 - math.cos(frame * math.tau / 24))
        sphere.keyframe_insert("location", frame=frame + 1)
    return sphere


def keep_cap(sphere: Any) -> None:
    mesh = bmesh.new()
    mesh.from_mesh(sphere.data)
    below = [vertex for vertex in mesh.verts if vertex.co.z < 0.3 * CAP_RADIUS]
    bmesh.ops.delete(mesh, geom=below, context="VERTS")
    mesh.to_mesh(sphere.data)
    mesh.free()


def mean_tip_height(cap: Any, strands: int) -> float:
    posed = bc.evaluated(cap)
    hair = posed.particle_systems[0]
    heights = [hair.co_hair(posed, particle_no=i, step=32).z for i in range(strands)]
    return float(sum(heights)) / strands


def main() -> None:
    strands, points, frames = map(int, sys.argv[1:])
    scene = bc.empty_scene()
    head = swaying_sphere(HEAD_RADIUS, frames)
    head.modifiers.new("collision", "COLLISION")
    head.collision.thickness_outer = 0.002  # the default, 2 cm, would swallow the roots
    cap = swaying_sphere(CAP_RADIUS, frames)
    keep_cap(cap)
    hair = cap.modifiers.new("hair", "PARTICLE_SYSTEM").particle_system
    hair.settings.type = "HAIR"
    hair.settings.count = strands
    hair.settings.hair_length = LENGTH
    hair.settings.hair_step = points - 1
    hair.settings.display_step = 5
    scene.frame_set(1)
    hair.use_hair_dynamics = True
    scene.frame_set(1)
    frame = bc.time_frames(scene, 2, frames)
    bc.report(frame=bc.summary([frame]), tip_height_cm=100 * mean_tip_height(cap, strands))


main()
