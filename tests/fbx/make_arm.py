#!/usr/bin/env python3
"""Has Blender write arm.fbx, a skinned bar with a shape key, two takes and an embedded texture, and
arm.json, the points that Blender itself computes for it. Run it with a Python that has `bpy`."""

import json
import pathlib

import bpy

HERE = pathlib.Path(__file__).resolve().parent
FRAMES = [1, 4, 9]


def add_skeleton():
    bpy.ops.object.armature_add(location=(0.2, 0, 0.1), rotation=(0, 0.3, 0), enter_editmode=True)
    rig = bpy.context.object
    upper, lower = rig.data.edit_bones[0], rig.data.edit_bones.new("lower")
    upper.name = "upper"
    lower.parent, lower.head, lower.tail = upper, (0, 0, 1), (0, 0.1, 2)
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def add_skin(rig):
    ring = [(-0.1, -0.1), (0.1, -0.1), (0.1, 0.1), (-0.1, 0.1)]
    faces = [(i, i - i % 4 + (i + 1) % 4) for i in range(8)]
    mesh = bpy.data.meshes.new("bar")
    points = [(x, y, z) for z in range(3) for x, y in ring]
    mesh.from_pydata(points, [], [(a, b, b + 4, a + 4) for a, b in faces])
    mesh.uv_layers.new()
    bar = bpy.data.objects.new("bar", mesh)
    bpy.context.collection.objects.link(bar)
    bar.parent = bar.modifiers.new("skin", "ARMATURE").object = rig
    for name, weights in ("upper", [1, 0.5, 0]), ("lower", [0, 0.5, 1]):
        group = bar.vertex_groups.new(name=name)
        for index in range(len(points)):
            group.add([index], weights[index // 4], "REPLACE")
    bar.shape_key_add()
    bulge = bar.shape_key_add(name="bulge")
    bulge.data[5].co.x += 0.3
    bulge.value = 0.5
    return bar


def paint(bar):
    material = bpy.data.materials.new("skin")
    material.use_nodes = True
    tree = material.node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.load(str(HERE.parent / "e2e/images/short.png"))
    texture.image.pack()
    texture.image.filepath_raw = "/short.png"
    tree.links.new(texture.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    bar.data.materials.append(material)


def add_take(rig, bar, name, turn):
    """The points on FRAMES."""
    rig.animation_data_create().action = bpy.data.actions.new(name)
    bone = rig.pose.bones["lower"]
    bone.rotation_mode = "XYZ"
    for frame, angles in (FRAMES[0], (0, 0, 0)), (FRAMES[-1], turn):
        bone.rotation_euler = angles
        bone.keyframe_insert("rotation_euler", frame=frame)
    poses = {}
    for frame in FRAMES:
        bpy.context.scene.frame_set(frame)
        posed = bar.evaluated_get(bpy.context.evaluated_depsgraph_get())
        points = (posed.matrix_world @ vertex.co for vertex in posed.data.vertices)
        poses[frame] = [[round(number, 5) for number in point] for point in points]
    return poses


if __name__ == "__main__":
    bpy.ops.wm.read_factory_settings(use_empty=True)
    rig = add_skeleton()
    bar = add_skin(rig)
    paint(bar)
    turns = {"Bend": (1.2, 0, 0), "Wave": (0, 0.5, -0.9)}
    takes = {name: add_take(rig, bar, name, turn) for name, turn in turns.items()}
    (HERE / "arm.json").write_text(json.dumps(takes) + "\n")
    bpy.ops.export_scene.fbx(
        filepath=str(HERE / "arm.fbx"), path_mode="COPY", embed_textures=True, add_leaf_bones=False
    )
