"""What a shot does to its hair: farms, linking, parenting, hiding, editing and deleting."""

import numpy as np
import studio
from studio import BlenderTest, add_hair, bpy, points, points_at, simulated, strands

assert_equal, assert_close = np.testing.assert_array_equal, np.testing.assert_allclose


def select_only(target):
    for each in bpy.context.view_layer.objects:
        each.select_set(each == target)
    bpy.context.view_layer.objects.active = target


def widest(hair):
    return 2 * max(each.value for each in hair.data.attributes["radius"].data)


class ProductionTest(BlenderTest):
    def render_and_note(self, measure):
        """What it gives after each frame of a render."""
        studio.set_up_render(self.folder / "frame", (4, 4), 1, (0, 0, 0), (1, 0, 0))
        noted = []
        bpy.app.handlers.render_post.append(lambda *_: noted.append(measure()))
        bpy.ops.render.render(animation=True)
        bpy.app.handlers.render_post.pop()
        return noted

    def assert_on_skin(self, hair, character):
        self.assert_sound(hair)
        self.assertLess(studio.distances_to(character, strands(hair)[:, 0]).max(), 1e-3)

    def test_a_farm_that_renders_a_part_of_the_shot_gets_the_same_hair(self):
        self.scene.frame_start = 2
        hair = simulated(studio.rigged_ball())
        whole = points_at(hair, 6)
        self.scene.frame_start, self.scene.frame_end = 5, 6  # as `blender -s 5 -e 6` does
        assert_equal(points_at(hair, 6), whole)
        hair.mane.frame_start = 1
        self.assertGreater(abs(points(hair) - whole).max(), 1e-4)

    def test_a_parent_does_not_move_the_hair(self):
        hair = add_hair(studio.rigged_ball(), count=50)
        free = points_at(hair, 5)
        bpy.ops.object.empty_add(rotation=(1, 2, 3))
        hair.parent = parent = bpy.context.object
        parent.scale = (-0.01, 0.02, 0.01)
        for frame in (1, 8):
            parent.location.x = frame
            parent.keyframe_insert("location", frame=frame)
        assert_close(points_at(hair, 5), free, atol=1e-6)

    def test_hair_that_the_viewport_hides_renders_with_its_keys(self):
        hair = add_hair(studio.rigged_ball(), count=20, guard_share=0.0)
        hair.hide_viewport = True
        for frame, width in ((5, 0.003), (1, 0.001)):
            hair["short_fur.width"] = width
            hair.keyframe_insert('["short_fur.width"]', frame=frame)
        for frame in (3, 1):
            hair.hide_render = frame == 1
            hair.keyframe_insert("hide_render", frame=frame)
        self.scene.frame_end, self.scene.frame_step = 5, 2
        assert_close(self.render_and_note(lambda: widest(hair))[1:], [0.002, 0.003], rtol=1e-4)

    def test_a_driver_follows_an_edit_of_what_it_reads(self):
        hair = add_hair(studio.rigged_ball(), count=20, guard_share=0.0, width=0.001)
        self.scene["coarseness"] = 0.002
        driver = hair.driver_add('["short_fur.width"]').driver
        driver.type = "SUM"
        target = driver.variables.new().targets[0]
        target.id_type = "SCENE"
        target.id, target.data_path = self.scene, '["coarseness"]'
        for width in (0.002, 0.004):
            self.scene["coarseness"] = width
            self.scene.update_tag()
            self.assert_sound(hair)
            assert_close(widest(hair), width, rtol=1e-4)

    def test_stretched_time_keeps_the_roots_on_the_skin(self):
        ball = studio.rigged_ball()
        hair = add_hair(ball, count=100)
        self.scene.render.frame_map_new = 200
        self.scene.frame_set(8)
        self.assert_on_skin(hair, ball)

    def test_the_unit_scale_counts_only_with_a_unit_system(self):
        units = self.scene.unit_settings
        units.scale_length, units.system = 0.01, "NONE"
        assert_close(add_hair(studio.rigged_ball(), count=10)["short_fur.length"], 0.04)

    def test_the_character_can_be_in_edit_mode(self):
        ball = studio.rigged_ball()
        hair = add_hair(ball, count=100, density_channel="front")
        before = points(hair)
        select_only(ball)
        bpy.ops.object.mode_set(mode="EDIT")
        self.addCleanup(bpy.ops.object.mode_set, mode="OBJECT")
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.transform.translate(value=(0, 0, 1))
        self.assert_sound(hair)
        assert_close(points(hair).mean(axis=0) - before.mean(axis=0), [0, 0, 1], atol=0.01)

    def test_odd_meshes(self):
        ball = studio.rigged_ball()
        hair = add_hair(ball, count=50)
        ball.data.uv_layers.remove(ball.data.uv_layers[0])
        self.scene.frame_set(2)
        self.assert_on_skin(hair, ball)
        growing = ball.modifiers.new("growing", "BUILD")
        growing.frame_start, growing.frame_duration = -5, 15
        self.scene.frame_set(4)
        self.assertIn("the count must not change", self.error_of(hair))

    def test_renaming_changes_nothing_and_deleting_is_reported(self):
        ball = studio.rigged_ball()
        hair = simulated(ball)
        before = points_at(hair, 5)
        ball.name, hair.name = 'Zoë "2"', "coat"
        self.scene.frame_set(6)
        assert_equal(points_at(hair, 5), before)
        select_only(ball)
        bpy.ops.object.delete()
        self.assertIn('"Zoë "2"" was deleted', self.error_of(hair))

    def test_a_linked_duplicate_gets_strands_of_its_own(self):
        hair = add_hair(studio.rigged_ball(), count=100, guard_share=0.0)
        bpy.ops.object.duplicate(linked=True)
        copy = bpy.context.object
        copy["short_fur.count"] = 30
        self.scene.frame_set(2)
        self.assertEqual((len(hair.data.curves), len(copy.data.curves)), (100, 30))

    def test_a_copy_does_not_bake_over_its_original(self):
        hair = add_hair(studio.rigged_ball(), count=10)
        hair.mane.bake_path = str(self.folder / "fur.bake")
        bpy.ops.mane.bake()
        bpy.ops.object.duplicate()
        with self.assertRaisesRegex(RuntimeError, '"Sphere hair" plays'):
            bpy.ops.mane.bake()

    def test_a_character_linked_from_another_file_moves_and_locks_the_interface(self):
        hair = simulated(studio.rigged_ball())
        expected = points_at(hair, 6)
        self.scene.frame_set(1)
        asset = bpy.data.collections.new("asset")
        self.scene.collection.children.link(asset)
        for each in self.scene.objects[:]:
            asset.objects.link(each)
        path = str(self.folder / "asset.blend")
        bpy.ops.wm.save_as_mainfile(filepath=path)
        for overridden in (False, True):
            scene = studio.empty_scene()
            bpy.ops.wm.link(directory=f"{path}/Collection/", filename="asset")
            if overridden:
                bpy.ops.object.make_override_library()
            scene.frame_set(6)
            hair = min(
                (x for x in bpy.data.objects if x.mane.enabled), key=lambda x: bool(x.library)
            )
            self.assertEqual(bool(hair.override_library), overridden)
            self.assert_sound(hair)
            assert_equal(points(hair), expected)
            self.assertTrue(scene.render.use_lock_interface)
