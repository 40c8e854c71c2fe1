"""Usage: render_fox.py FOX.glb PICTURE. Renders the running Fox in Cycles, with motion blur."""

import sys

import studio
from studio import bpy

scene = studio.empty_scene(last_frame=28)
bpy.ops.import_scene.gltf(filepath=sys.argv[1], merge_vertices=True, import_shading="SMOOTH")
fox = bpy.data.objects["fox"]
rig = fox.find_armature()
rig.scale = (0.01, 0.01, 0.01)
rig.animation_data.action = next(each for each in bpy.data.actions if each.name.startswith("Run"))
rig.animation_data.action_slot = rig.animation_data.action.slots[0]

short = {each.index for each in fox.vertex_groups if "Hand" in each.name or "Foot" in each.name}
short |= {
    each.index for each in fox.vertex_groups if "ForeArm" in each.name or "Leg02" in each.name
}
head = {each.index for each in fox.vertex_groups if "Head" in each.name}
length = fox.vertex_groups.new(name="length")
for vertex in fox.data.vertices:
    cut = sum(each.weight * 0.7 for each in vertex.groups if each.group in short | head)
    length.add([vertex.index], 1 - cut, "REPLACE")

hair = studio.add_hair(fox, count=60000, length=0.06, width=0.0009, length_channel="length")
hair.mane.viewport_density, hair.mane.simulate = 0.1, True
scene.frame_set(9)
assert not studio.addon.session.session_of(hair).error

bpy.ops.object.light_add(type="SUN", rotation=(0.7, 0.6, 0))
bpy.context.object.data.energy = 3
studio.set_up_render(sys.argv[2], (720, 400), 32, (0, 0.08, 0.38), (2.1, -1.2, 0.45))
scene.view_settings.view_transform = "Standard"
scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 0.35
scene.render.image_settings.file_format, scene.render.image_settings.quality = "JPEG", 82
bpy.ops.render.render(write_still=True)
