"""Writes face_sets.abc. Run it in Blender 4.5: a row of four quads with two materials."""

import bpy

bpy.ops.wm.read_factory_settings(use_empty=True)
mesh = bpy.data.meshes.new("row")
points = [(x, 0, z) for x in range(5) for z in (0, 1)]
mesh.from_pydata(points, [], [(2 * x, 2 * x + 2, 2 * x + 3, 2 * x + 1) for x in range(4)])
for name in "skin", "scalp":
    mesh.materials.append(bpy.data.materials.new(name))
mesh.polygons.foreach_set("material_index", [0, 1, 1, 0])
row = bpy.data.objects.new("row", mesh)
bpy.context.collection.objects.link(row)
for frame in 1, 3:
    row.location.x = frame - 1
    row.keyframe_insert("location", frame=frame)
bpy.ops.wm.alembic_export(filepath="face_sets.abc", start=1, end=3, face_sets=True)
