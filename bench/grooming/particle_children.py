"""Blender's particle hair with interpolated, clumped children, on the work of grooming.c.

Blender evaluates a path at 2**steps + 1 points, which is why the hairs have 17.
"""

from typing import Any

import blender_common as bc
import bpy
import numpy as np

GUIDES = 1000
CHILDREN_PER_GUIDE = 100
GUIDE_POINTS = 16
STEPS = 4
FRAMES = 10
RUNS = 3


def add_hair(skin: Any) -> None:
    hair = skin.modifiers.new("hair", "PARTICLE_SYSTEM").particle_system.settings
    hair.type = "HAIR"
    hair.count = GUIDES
    hair.hair_length = 0.5
    hair.hair_step = GUIDE_POINTS - 1
    hair.display_step = hair.render_step = STEPS
    hair.child_type = "INTERPOLATED"
    hair.child_nbr = hair.rendered_child_count = CHILDREN_PER_GUIDE
    hair.clump_factor = 0.7


def last_tip(skin: Any) -> Any:
    posed = bc.evaluated(skin)
    last = GUIDES * (CHILDREN_PER_GUIDE + 1) - 1
    return posed.particle_systems[0].co_hair(posed, particle_no=last, step=2**STEPS).copy()


def main() -> None:
    scene = bc.empty_scene()
    bpy.ops.mesh.primitive_uv_sphere_add(segments=64, ring_count=32)
    skin = bpy.context.object
    bc.animate_shape(skin, lambda p: 0.2 * np.sin(2 * p[:, [1, 2, 0]]), FRAMES + 1)
    scene.frame_set(1)
    add_hair(skin)
    bind = bc.timed(lambda: scene.frame_set(1))

    rest_tip = last_tip(skin)
    frames = [bc.time_frames(scene, 2, FRAMES) for _ in range(RUNS)]
    if (last_tip(skin) - rest_tip).length < 1e-3:
        raise RuntimeError("the children did not follow the skin")
    bc.report(bind=bc.summary([bind]), frame=bc.summary(frames))


main()
