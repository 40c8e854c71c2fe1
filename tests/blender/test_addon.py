"""The add-on, installed from its zip and used as an artist's script would."""

import functools
import json
import random
import sys
import urllib.request
from unittest import mock

import numpy as np
import studio
from studio import (
    BlenderTest,
    add_hair,
    addon,
    attribute,
    bpy,
    distances_to,
    lengths,
    points,
    points_at,
    simulated,
    strands,
)

assert_equal, assert_close = np.testing.assert_array_equal, np.testing.assert_allclose


class GroomTest(BlenderTest):
    def use_graph(self, hair, nodes, **members):
        path = self.folder / "graph.json"
        skin = {"op": "input", "params": {"name": "skin"}}
        path.write_text(json.dumps({"mane": 1, "nodes": {"skin": skin, **nodes}, **members}))
        hair.mane.source, hair.mane.path = "GRAPH_FILE", str(path)

    def test_roots_follow_the_skin_at_any_time(self):
        for make in (studio.critter, studio.rigged_ball):
            studio.empty_scene()
            character = make()
            hair = add_hair(character, count=300)
            self.assert_sound(hair)
            first = points(hair)
            for frame in (6, 2.25, 8):
                self.assertGreater(abs(points_at(hair, frame) - first).max(), 1e-3)
                self.assertLess(distances_to(character, strands(hair)[:, 0]).max(), 1e-3)

    def test_radius_and_surface_uvs(self):
        bpy.ops.mesh.primitive_plane_add(size=1, location=(0.5, 0.5, 0))
        plane = bpy.context.object
        hair = add_hair(plane, count=100, guard_share=0.0, width=0.002)
        uvs = attribute(hair, "surface_uv_coordinate", width=2)
        assert_close(uvs, strands(hair)[:, 0, :2], atol=1e-6)
        assert_close(attribute(hair, "radius", "value", 1)[::6], 0.001, rtol=1e-5)
        self.assertEqual((hair.data.surface, hair.data.surface_uv_map), (plane, "UVMap"))

    def test_units_axes_and_frame_rate(self):
        """The tips of long, limp, level strands fall as far as Newton says, and down."""
        nodes = {
            "roots": {"op": "scatter", "inputs": {"mesh": "skin"}, "params": {"count": 5}},
            "stems": {"op": "grow", "inputs": {"roots": "roots"}},
            "hair": {"op": "transform", "inputs": {"geometry": "stems"}, "params": {"scale": 100}},
            "sim": {
                "op": "moov_physics",
                "inputs": {"hair": "hair"},
                "params": {"bending_stiffness": 0, "drag": 0},
            },
        }
        for units, up, metres, fps in (
            ("cm", "y", 1, 24),
            ("m", "z", 0.01, 30),
            ("in", "y", 2, 60),
        ):
            scene = studio.empty_scene()
            scene.unit_settings.scale_length, scene.render.fps = metres, fps
            bpy.ops.mesh.primitive_plane_add(size=0.001 / metres, rotation=(np.pi / 2, 0, 0))
            hair = add_hair(bpy.context.object)
            assert_close(hair["short_fur.length"] * metres, 0.04)
            self.use_graph(hair, nodes, scene={"units": units, "up": up})
            self.assert_sound(hair)
            start = points(hair)[-1] * metres
            assert_close(start, [0, -5, 0], atol=0.1)
            fall = start[2] - points_at(hair, 7)[-1, 2] * metres
            assert_close(fall, 9.81 / 2 * (6 / fps) ** 2, rtol=0.02)

    def test_a_mirrored_character_grows_hair_outwards(self):
        ball = studio.rigged_ball()
        ball.scale.x = -1
        hair = add_hair(ball, count=100)
        self.assertGreater(np.linalg.norm(strands(hair)[:, 1], axis=1).mean(), 0.1)

    def test_scrubbing_gives_the_frames_of_playing(self):
        hair = simulated(studio.rigged_ball())
        for frame, drag in ((2, 0.0), (6, 0.9)):
            hair["simulation.drag"] = drag
            hair.keyframe_insert('["simulation.drag"]', frame=frame)
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "shot.blend"))

        def shot():
            addon.session.engine.cache_clear()
            bpy.ops.wm.open_mainfile(filepath=str(self.folder / "shot.blend"))
            return bpy.context.object

        frames = [1, 2, 2.75, 3, 3.25, 4, 5, 6, 7, 8]
        hair = shot()
        played = {frame: points_at(hair, frame) for frame in frames}
        self.assert_sound(hair)
        hair = shot()
        for frame in [7, *random.Random(1).sample(frames, len(frames))]:
            assert_equal(points_at(hair, frame), played[frame], f"frame {frame}")
        hair.mane.simulate = False
        self.assertGreater(abs(points_at(hair, 8) - played[8]).max(), 1e-4)

    def test_sampling_leaves_the_scene_alone_and_is_not_repeated(self):
        critter = studio.critter()
        self.scene.frame_set(4)
        place = critter.matrix_world.copy()
        hair = simulated(critter)
        with mock.patch.object(addon.sources, "read_mesh", wraps=addon.sources.read_mesh) as read:
            self.assert_sound(hair)
            self.assertEqual((self.scene.frame_current, critter.matrix_world), (4, place))
            for frame in (5, 6, 2, 6, 7):
                self.scene.frame_set(frame)
        self.assertEqual(read.call_count, 3)

    def test_an_edit_of_an_earlier_frame_reaches_the_simulation(self):
        ball = studio.rigged_ball()
        hair = simulated(ball)
        before = points_at(hair, 8)
        bone = ball.find_armature().pose.bones[0]
        bone.location.x = 0.01
        bone.keyframe_insert("location", frame=7)
        edited = points_at(hair, 8)
        self.assertGreater(abs(edited - before).max(), 1e-4)
        bpy.ops.mane.reload()
        assert_equal(points(hair), edited)

    def test_settings_are_keyed_driven_and_automatic(self):
        ball = studio.rigged_ball()
        hair = add_hair(ball, count=100, guard_share=0.0)
        for frame, width in ((1, 0.001), (5, 0.003)):
            hair["short_fur.width"] = width
            hair.keyframe_insert('["short_fur.width"]', frame=frame)
        self.scene.frame_set(3)
        assert_close(attribute(hair, "radius", "value", 1).max(), 0.001, rtol=1e-4)
        hair.animation_data_clear()
        hair.driver_add('["short_fur.width"]').driver.expression = "frame / 1000"
        self.scene.frame_set(6)
        assert_close(attribute(hair, "radius", "value", 1).max(), 0.003, rtol=1e-4)
        hair.animation_data_clear()
        bpy.ops.mane.toggle_setting(key="short_fur.width")
        assert_close(attribute(hair, "radius", "value", 1).max(), 0.0002, rtol=1e-4)

    def test_vertex_groups_are_channels_and_follow_painting(self):
        ball = studio.rigged_ball()
        hair = add_hair(ball, count=200, density_channel="front")
        self.assertLess(strands(hair)[:, 0, 1].max(), -0.01)
        for vertex in ball.data.vertices:
            ball.vertex_groups["front"].add([vertex.index], float(vertex.co.y > 0.05), "REPLACE")
        ball.data.update_tag()
        self.assertGreater(strands(hair)[:, 0, 1].min(), 0.01)
        hair["short_fur.density_channel"] = "Bone"
        hair.update_tag()
        self.assertGreater(strands(hair)[:, 0, 2].min(), -1e-6)

    def test_sculpted_guides_shape_long_hair(self):
        on_top = {"count": 100, "lock_count": 10, "wave": 0.0, "density_channel": "Bone"}
        hair = add_hair(studio.rigged_ball(), "long_hair", **on_top)
        self.assertIn('choose "Guides"', self.error_of(hair))
        guides = bpy.data.objects.new("guides", bpy.data.hair_curves.new("guides"))
        self.scene.collection.objects.link(guides)
        guides.data.add_curves([4])
        hair.mane.inputs["guides"].object = guides
        for length in (0.2, 0.4):
            line = [[0, 0, 0.1 + length * step / 3] for step in range(4)]
            guides.data.attributes["position"].data.foreach_set("vector", np.ravel(line))
            guides.data.update_tag()
            self.assert_sound(hair)
            assert_close(np.median(lengths(hair)), length, rtol=0.1)

    def test_a_warning_goes_with_its_cause(self):
        hair = add_hair(studio.rigged_ball(), "long_hair", count=50, lock_count=5)
        guides = bpy.data.objects.new("guides", bpy.data.hair_curves.new("guides"))
        self.scene.collection.objects.link(guides)
        guides.data.add_curves([2])
        guides.data.attributes["position"].data.foreach_set("vector", [0, 0, 0.1, 0, 0, 0.3])
        hair.mane.inputs["guides"].object = guides
        self.assert_sound(hair)
        self.assertIn("have no guide", addon.session.session_of(hair).warnings[0])
        top = hair.mane.character.vertex_groups.new(name="top")
        top.add(
            [each.index for each in hair.mane.character.data.vertices if each.co.z > 0.09], 1, "ADD"
        )
        hair["long_hair.density_channel"] = "top"
        hair.mane.character.data.update_tag()
        self.assert_sound(hair)
        self.assertEqual(addon.session.session_of(hair).warnings, [])

    def test_colliders_keep_hair_out(self):
        hair = simulated(studio.rigged_ball(), lift=80.0)
        self.assertGreater(points_at(hair, 8)[:, 1].max(), 0.13)
        bpy.ops.mesh.primitive_cube_add(size=1)
        wall = bpy.context.object
        for frame, y in ((1, 0.7), (6, 0.615)):
            wall.location.y = y
            wall.keyframe_insert("location", frame=frame)
        walls = bpy.data.collections.new("walls")
        walls.objects.link(wall)
        hair.mane.inputs["collision_meshes"].collection = walls
        self.assertLess(points_at(hair, 8)[:, 1].max(), 0.116)

    def test_a_graph_gives_colour_and_shared_settings(self):
        hair = add_hair(studio.rigged_ball())
        size = {"type": "float", "default": 5, "unit": "cm"}
        nodes = {
            "roots": {"op": "scatter", "inputs": {"mesh": "skin"}, "params": {"count": 40}},
            "hair": {
                "op": "grow",
                "inputs": {"roots": "roots"},
                "params": {"length": {"expr": "$size"}},
            },
            "red": {"op": "color", "inputs": {"hair": "hair"}, "params": {"color": [1, 0, 0.5]}},
        }
        self.use_graph(hair, nodes, interface={"params": {"size": size}})
        self.assert_sound(hair)
        assert_close(attribute(hair, "strand_color", "color", 4)[0], [1, 0, 0.214, 1], atol=1e-3)
        assert_close(lengths(hair), 0.05, rtol=1e-4)
        hair["graph.size"], hair.mane.output = 0.2, "hair"
        self.assert_sound(hair)
        assert_close(lengths(hair), 0.2, rtol=1e-4)
        self.assertNotIn("strand_color", hair.data.attributes)

    def test_a_graph_reads_fbx(self):
        hair = add_hair(studio.rigged_ball())
        nodes = {
            "arm": {"op": "read_mesh", "params": {"path": str(studio.ROOT / "tests/fbx/arm.fbx")}},
            "roots": {"op": "scatter", "inputs": {"mesh": "arm"}, "params": {"count": 7}},
            "hair": {"op": "grow", "inputs": {"roots": "roots"}},
        }
        self.use_graph(hair, nodes)
        self.assert_sound(hair)
        self.assertEqual(len(hair.data.curves), 7)

    def test_cycles_shows_the_graphs_colour_even_black(self):
        ball = studio.rigged_ball()
        hair, ball.hide_render = add_hair(ball), True
        nodes = {
            "roots": {"op": "scatter", "inputs": {"mesh": "skin"}, "params": {"count": 300}},
            "stems": {"op": "grow", "inputs": {"roots": "roots"}},
            "wide": {"op": "width", "inputs": {"hair": "stems"}, "params": {"width": 1}},
            "blue": {"op": "color", "inputs": {"hair": "wide"}, "params": {"color": [0, 0, 1]}},
            "black": {"op": "color", "inputs": {"hair": "wide"}, "params": {"color": [0, 0, 0]}},
        }
        self.use_graph(hair, nodes)
        studio.set_up_render(self.folder / "hair.png", (16, 16), 8, (0, 0, 0), (0.6, 0, 0))
        self.scene.render.film_transparent = True
        redness = {}
        for hair.mane.output in ("wide", "blue", "black"):
            bpy.ops.render.render(write_still=True)
            red, _, blue, _ = studio.pixels(self.folder / "hair.png").mean(axis=(0, 1))
            redness[hair.mane.output] = red - blue
        self.assertGreater(redness["wide"], 0)  # the material's brown
        self.assertLessEqual(redness["black"], 0)  # only the sky, in the highlights
        self.assertLess(redness["blue"], redness["black"] - 0.05)

    def test_errors_are_kept_for_the_panel_and_pass(self):
        ball = studio.rigged_ball()
        hair = add_hair(ball, count=50)
        groom = hair.mane
        (self.folder / "bad.json").write_text('{"mane": 1, "nodes": {"a": {"op": "grwo"}}}')
        groom.path = str(self.folder / "bad.json")
        faults = [
            (groom, "preset", "short_fir", "short_fir"),
            (groom, "character", None, "choose a character"),
            (groom, "source", "GRAPH_FILE", "grwo"),
            (groom, "play_bake", True, "choose a bake"),
            (ball, "hide_viewport", True, "disabled in viewports"),
            (hair, '["short_fur.length_channel"]', "nowhere", "nowhere"),
            (groom, "preset", "", "choose a preset"),
        ]
        for owner, name, value, message in faults:
            with self.subTest(name):
                good = owner.path_resolve(name)
                setattr(owner, name, value)
                hair.update_tag()
                self.assertIn(message, self.error_of(hair))
                self.assertEqual(len(hair.data.curves), 0)
                setattr(owner, name, good)
                hair.update_tag()
                self.assert_sound(hair)
        for value in ("long", float("nan")):
            hair["short_fur.length"] = value
            hair.update_tag()
            self.assertEqual(self.error_of(hair), f'"short_fur.length" cannot be {value!r}')
        hair["short_fur.length"] = 0.04
        ball.data.clear_geometry()
        self.assertIn("has no points", self.error_of(hair))
        bpy.data.objects.remove(ball)
        self.assertIn("choose a character", self.error_of(hair))

    def test_a_bake_plays_the_same_frames_and_can_be_cancelled(self):
        hair = simulated(studio.rigged_ball())
        path = self.folder / "fur.bake"
        hair.mane.bake_path = str(path)
        live = points_at(hair, 6)
        bpy.ops.mane.bake()
        self.assertTrue(hair.mane.play_bake)
        hair.mane.character = None
        assert_equal(points_at(hair, 6), live)
        hair.mane.viewport_density = 0.5
        self.assertAlmostEqual(len(points(hair)) / len(live), 0.5, delta=0.15)

        hair.mane.character, self.scene.frame_end = bpy.data.objects["Sphere"], 300
        written, seen = path.read_bytes(), []
        steps = addon.bake.steps(hair, self.scene)
        while not seen or seen[-1] <= addon.bake.SAMPLING_SHARE:
            next(steps)
            seen.append(addon.bake.progress[hair.session_uid])
        steps.close()
        self.assertEqual(seen, sorted(seen))
        self.assertEqual((list(self.folder.iterdir()), path.read_bytes()), ([path], written))
        self.assert_sound(hair)

    def test_the_viewer_gets_the_graph_and_its_inputs(self):
        hair = simulated(studio.rigged_ball())
        self.addCleanup(addon.viewer.close_all)
        address = addon.viewer.serve(hair, self.scene)
        self.assertTrue(address.startswith("http://127.0.0.1:"))
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
            self.assertIn(b"<script", page.read())
        _, _, graph, *flags = addon.viewer._servers[hair.session_uid].args
        overrides = [text for flag, text in zip(flags, flags[1:], strict=False) if flag == "--set"]
        served = sys.modules["mane"].load(graph, overrides=overrides).evaluate("simulation", 7)
        assert_equal(served.P, points_at(hair, 7))

    def test_a_saved_file_renders_with_blur_at_the_render_density(self):
        critter = studio.critter()
        hair = simulated(critter, length=0.1, width=0.004)
        hair.mane.viewport_density = 0.01
        critter.hide_render = True
        critter.animation_data_clear()
        for frame in range(1, 9):
            critter.location.y = 0.3 * (frame - 4)
            critter.keyframe_insert("location", frame=frame)
        studio.set_up_render("//still", (64, 32), 64, (0, 0, 0.15), (2.5, 0, 0))
        self.scene.render.film_transparent, self.scene.render.motion_blur_shutter = True, 1
        self.scene.frame_set(4)
        still = strands(hair)
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "shot.blend"))
        studio.in_another_blender(f"""
bpy.ops.wm.open_mainfile(filepath={str(self.folder / "shot.blend")!r})
bpy.ops.render.render(write_still=True)
scene = bpy.context.scene
scene.render.filepath, scene.render.use_motion_blur, scene.frame_end = "//blur#", True, 4
scene.frame_step = 3
bpy.ops.render.render(animation=True)
""")
        sharp, blurred = (
            studio.pixels(self.folder / x)[..., 3] for x in ("still.png", "blur4.png")
        )
        self.assertLess(len(still), 10)
        self.assertGreater(sharp.sum(), 20)
        columns = [np.flatnonzero(alpha.sum(axis=0) > 0) for alpha in (sharp, blurred)]
        self.assertLess(columns[1][0], columns[0][0] - 2)
        self.assertGreater(columns[1][-1], columns[0][-1] + 2)

    def test_deleted_hair_leaves_nothing_in_the_file(self):
        add_hair(studio.rigged_ball(), count=10)
        bpy.ops.object.delete()
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "shot.blend"))
        self.assertEqual(list(bpy.data.scenes), [self.scene])

    def test_the_bake_button_ends_or_is_cancelled_by_escape(self):
        hair = simulated(studio.rigged_ball())
        hair.mane.bake_path = str(self.folder / "fur.bake")
        bake = addon.operators.Bake
        context = mock.Mock(object=hair, scene=self.scene, **{"screen.areas": []})
        for key, ending in (("ESC", "CANCELLED"), ("TIMER", "FINISHED")):
            button = mock.Mock()
            button._advance = functools.partial(bake._advance, button)
            button.cancel = functools.partial(bake.cancel, button)
            result = bake.invoke(button, context, None)
            next(button._steps)
            while result == {"RUNNING_MODAL"}:
                result = bake.modal(button, context, mock.Mock(type=key))
            self.assertEqual(result, {ending})
            self.assertEqual(hair.mane.play_bake, ending == "FINISHED")
            self.assertFalse(addon.handlers.busy.locked())

    def test_undo_and_a_copy_of_the_hair(self):
        hair = add_hair(studio.rigged_ball(), count=100, guard_share=0.0)
        before = points_at(hair, 5)
        bpy.ops.ed.undo_push()
        bpy.ops.object.duplicate()
        bpy.context.object["short_fur.count"] = 30
        self.assertEqual(len(points_at(bpy.context.object, 6)), 30 * 6)
        self.assertEqual(len(points(hair)), 100 * 6)
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()
        assert_equal(points_at(bpy.data.objects["Sphere hair"], 5), before)

    def test_a_preset_file_with_each_kind_of_setting_is_read_again_when_saved(self):
        ball = studio.rigged_ball()
        ball.modifiers.new("smooth", "SUBSURF")
        hair = add_hair(ball)
        params = {
            "size": {"type": "float", "default": 30, "unit": "mm"},
            "mode": {"type": "enum", "choices": ["share", "length"], "default": "length"},
            "shape": {"type": "ramp", "default": [[0, 1], [1, 0.5]]},
            "even": {"type": "bool", "default": True},
            "file": {"type": "path"},
            "where": {"type": "channel", "default": "front"},
        }
        interface = {"inputs": {"skin": {"type": "mesh"}}, "outputs": {"hair": "wide"}}
        scatter = {"count": 20, "density_channel": {"expr": "$where"}}
        nodes = {
            "roots": {"op": "scatter", "inputs": {"mesh": "$skin"}, "params": scatter},
            "stems": {"op": "grow", "inputs": {"roots": "roots"}},
            "wide": {"op": "width", "inputs": {"hair": "stems"}},
        }
        nodes["stems"]["params"] = {"length": {"expr": "$size"}}
        nodes["wide"]["params"] = {"width_curve": {"expr": "$shape"}}
        path = self.folder / "own.json"
        hair.mane.source, hair.mane.path = "PRESET_FILE", str(path)
        for count in (20, 35):
            scatter["count"] = count
            graph = {"mane": 1, "interface": interface | {"params": params}, "nodes": nodes}
            path.write_text(json.dumps(graph))
            addon.handlers.update_scene(self.scene)
            self.assert_sound(hair)
            self.assertEqual(len(hair.data.curves), count)
        assert_close(lengths(hair), 0.03, rtol=1e-4)
        radii = attribute(hair, "radius", "value", 1)
        assert_close(radii[-1] / radii[0], 0.5, rtol=1e-4)
        self.assertEqual((hair["own.mode"], hair["own.even"]), (1, True))

    def test_scripts_run_only_where_blender_allows_them(self):
        hair = add_hair(studio.rigged_ball())
        script = {"script": str(studio.ROOT / "graphs/scripts/underwater.py")}
        nodes = {
            "roots": {"op": "scatter", "inputs": {"mesh": "skin"}, "params": {"count": 5}},
            "hair": {"op": "grow", "inputs": {"roots": "roots"}},
            "sim": {"op": "moov_physics", "inputs": {"hair": "hair"}, "params": script},
        }
        self.use_graph(hair, nodes)
        self.assertIn("script", self.error_of(hair))
        paths = bpy.context.preferences.filepaths
        self.addCleanup(setattr, paths, "use_scripts_auto_execute", False)
        paths.use_scripts_auto_execute = True
        self.scene.frame_set(3)
        self.assert_sound(hair)

    def test_each_shipped_preset_is_offered_and_disabling_removes_the_handlers(self):
        offered = addon.properties.grooming_presets()
        self.assertLessEqual({"brows", "long_hair", "short_fur"}, set(offered))
        self.assertNotIn("simulate_and_follow", offered)
        ends = {"inner": [0.02, -0.095, 0.02], "outer": [0.06, -0.075, 0.02]}
        self.assert_sound(add_hair(studio.rigged_ball(), "brows", **ends))
        bpy.ops.preferences.addon_disable(module=studio.ADDON)
        self.addCleanup(bpy.ops.preferences.addon_enable, module=studio.ADDON)
        self.assertNotIn(addon.handlers._on_change, bpy.app.handlers.frame_change_post)
