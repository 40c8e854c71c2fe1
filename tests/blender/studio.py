"""Installs the add-on's zip in a Blender with preferences of its own, and builds small shots."""

import os
import pathlib
import subprocess
import sys
import tempfile
import unittest

if "MANE_BLENDER_HOME" not in os.environ:  # A second Blender shares the first one's.
    _home = tempfile.TemporaryDirectory()
    os.environ["MANE_BLENDER_HOME"] = os.environ["BLENDER_USER_RESOURCES"] = _home.name

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

ROOT = pathlib.Path(__file__).resolve().parents[2]
CRITTER = ROOT / "graphs/assets/critter.glb"
ADDON = "bl_ext.user_default.mane_hair"

if ADDON not in bpy.context.preferences.addons:
    bpy.ops.extensions.package_install_files(
        filepath=os.environ["MANE_ADDON"], repo="user_default", enable_on_install=True
    )
    bpy.ops.wm.save_userpref()
addon = sys.modules[ADDON]


def empty_scene(last_frame=8):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = last_frame
    return bpy.context.scene


def add_hair(character, preset="short_fur", **settings):
    bpy.context.view_layer.objects.active = character
    bpy.ops.mane.add_hair(preset=preset)
    hair = bpy.context.object
    for name, value in settings.items():
        hair[f"{preset}.{name}"] = value
    hair.mane.viewport_density = 1
    bpy.context.view_layer.update()
    return hair


def critter():
    """The project's own animal, which hops."""
    bpy.ops.import_scene.gltf(filepath=str(CRITTER))
    return bpy.data.objects["critter"]


def _sort_faces(mesh):
    """Blender orders a sphere's faces differently in each run, which would move the roots."""
    places = [vertex.co[:] for vertex in mesh.vertices]
    faces = sorted(face.vertices[:] for face in mesh.polygons)
    mesh.clear_geometry()
    mesh.from_pydata(places, [], faces)
    mesh.uv_layers.new()


def rigged_ball():
    """A ball of 10 cm radius whose top a bone bends over, with the vertex group `front`."""
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.1, segments=16, ring_count=8)
    ball = bpy.context.object
    _sort_faces(ball.data)
    bone, front = ball.vertex_groups.new(name="Bone"), ball.vertex_groups.new(name="front")
    for vertex in ball.data.vertices:
        bone.add([vertex.index], float(vertex.co.z > 0), "REPLACE")
        front.add([vertex.index], float(vertex.co.y < -0.05), "REPLACE")
    ball.modifiers.new("rig", "ARMATURE").object = rig
    for frame, shift in ((1, 0), (8, 0.08)):
        rig.pose.bones[0].location.x = shift
        rig.pose.bones[0].keyframe_insert("location", frame=frame)
    return ball


def simulated(character, **settings):
    hair = add_hair(character, count=200, guide_strands=20, **settings)
    hair.mane.simulate = True
    bpy.context.view_layer.update()
    hair["simulation.soften"] = False
    return hair


def distances_to(character, places):
    skin = character.evaluated_get(bpy.context.evaluated_depsgraph_get())
    corners = [skin.matrix_world @ vertex.co for vertex in skin.data.vertices]
    tree = BVHTree.FromPolygons(corners, [face.vertices for face in skin.data.polygons])
    return np.array([tree.find_nearest(place)[3] for place in places])


def lengths(hair):
    return np.linalg.norm(np.diff(strands(hair), axis=1), axis=2).sum(axis=1)


def attribute(hair, name, field="vector", width=3):
    data = hair.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.attributes[name].data
    array = np.empty(len(data) * width, np.float32)
    data.foreach_get(field, array)
    return array.reshape(-1, width)


def points(hair):
    """In the world."""
    matrix = np.array(hair.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world)
    return attribute(hair, "position") @ matrix[:3, :3].T + matrix[:3, 3]


def strands(hair):
    return points(hair).reshape(len(hair.data.curves), -1, 3)


def points_at(hair, frame):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    return points(hair)


def set_up_render(path, size, samples, target, offset):
    scene = bpy.context.scene
    bpy.ops.object.camera_add(location=Vector(target) + Vector(offset))
    scene.camera = bpy.context.object
    scene.camera.rotation_euler = Vector(offset).to_track_quat("Z", "Y").to_euler()
    scene.world = bpy.data.worlds.new("sky")
    scene.world.color = (0.55, 0.6, 0.68)
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising = samples, False
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.filepath = str(path)


def pixels(path):
    image = bpy.data.images.load(str(path))
    return np.array(image.pixels).reshape(image.size[1], image.size[0], 4)


def in_another_blender(code):
    start = "import bpy\nbpy.ops.wm.read_userpref()\n"
    subprocess.run([sys.executable, "-B", "-c", start + code], check=True, timeout=300)


class BlenderTest(unittest.TestCase):
    def setUp(self):
        self.scene = empty_scene()
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def error_of(self, hair):
        bpy.context.view_layer.update()
        return addon.session.session_of(hair).error

    def assert_sound(self, hair):
        self.assertEqual(self.error_of(hair), "")
        self.assertGreater(len(hair.data.curves), 0)
