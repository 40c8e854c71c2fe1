"""`soft_collider`, with crossings counted by CGAL."""

import json
import os
import unittest
from unittest import mock

import bodies
import makehuman
import mane
import numpy as np
import shapes
from bodies import count_crossings, play, triangles_of
from common import PythonTest
from mane import Link
from shapes import norm

needs_cgal = unittest.skipUnless(bodies.COUNTER.exists(), "it needs CGAL, and no sanitizer")
MAKEHUMAN = bodies.DATA / "mesh/makehuman_base.obj"


def quarters(last):
    return np.arange(1, last + 0.1, 0.25)


def moving_ball(builder, keys, size=10, name="ball"):
    shape = builder.add(f"{name}_shape", "primitive", size=size, segments=16)
    return builder.add(name, "transform", geometry=shape, translate=mane.keys(keys))


def two_balls(keys, **params):
    """`body` is a large ball at the origin and a small one that moves; `soft` resolves it."""
    builder = mane.Builder(frames=(1, max(keys)))
    torso = builder.add("torso", "primitive", size=30, segments=24)
    for name, value in ("hard", 20), ("pin", 1):
        torso = builder.add(name, "channel", geometry=torso, name=name, value=value)
    limb = builder.add("limb", "channel", geometry=moving_ball(builder, keys), name="hard", value=1)
    body = builder.add("body", "merge", geometry=[torso, limb])
    builder.add("soft", "soft_collider", mesh=body, **params)
    return builder


PRESS = {1: [23, 1, 0], 6: [17, 1, 0], 9: [17, 1, 0], 14: [23, 1, 0]}


class SoftColliderTest(PythonTest):
    def build(self, builder):
        return builder.build(engine=self.engine())

    def crossings(self, graph, node, frames):
        return count_crossings(triangles_of(graph.evaluate(node, 1)), play(graph, node, frames))

    def offsets(self, graph, frames):
        return np.array([graph.evaluate("soft", frame).point["offset"] for frame in frames])

    def said(self, part):
        return [text for text in self.messages if part in text]


class Characters(SoftColliderTest):
    def assert_resolved(self, graph, frames):
        self.assertGreater(self.crossings(graph, "body", frames[::16]).max(), 5)
        self.assertEqual(self.crossings(graph, "soft", frames).max(), 0)
        moved = (play(graph, "soft", frames[::4]) != play(graph, "body", frames[::4])).any(-1)
        self.assertLess(moved.mean(), 0.3)
        self.assertEqual(self.said("soft_collider"), [])

    @needs_cgal
    def test_no_faces_cross_on_any_quarter_frame(self):
        for name, (path, _, _) in bodies.CHARACTERS.items():
            if path.exists():
                with self.subTest(name):
                    builder = mane.Builder()
                    last = bodies.add_character(builder, name)
                    self.assert_resolved(self.build(builder), quarters(last))

    @needs_cgal
    @unittest.skipUnless(MAKEHUMAN.exists(), "it needs the test data")
    def test_makehuman_presses_its_arms_in_and_kneels(self):
        makehuman.write_shot(MAKEHUMAN, self.folder)
        builder = mane.Builder()
        files = {"path": self.folder / "body.json", "point_cache": self.folder / "body.pc2"}
        builder.add("soft", "soft_collider", mesh=builder.add("body", "read_mesh", **files))
        graph = self.build(builder)
        self.assert_resolved(graph, quarters(makehuman.FRAMES))
        self.assertEqual(np.ptp(play(graph, "soft", range(20, 25)), axis=0).max(), 0)

    @needs_cgal
    def test_a_tangled_first_frame_is_reached_from_the_rest_pose(self):
        path = bodies.CHARACTERS["figure"][0]
        builder = mane.Builder()
        pressed = {"path": path, "time_offset": -24, "bind_pose_attribute": "bind"}
        read = builder.add("read", "read_mesh", **pressed)
        body = builder.add("body", "transform", geometry=read, rotate=[0, 170, 0], scale=[2, 2, 2])
        builder.add("soft", "soft_collider", mesh=body, rest_channel="bind")
        builder.add("unaided", "soft_collider", mesh=body)
        graph = self.build(builder)
        self.assertEqual(self.crossings(graph, "soft", [1, 2]).max(), 0)
        self.assertEqual(self.messages, [])
        self.assertGreater(self.crossings(graph, "unaided", [1])[0], 100)
        self.assertIn("wire the bind pose to rest_mesh", self.messages[0])


class Jumps(SoftColliderTest):
    def figure(self, **motion):
        builder = mane.Builder()
        source = {"path": bodies.CHARACTERS["figure"][0], "bind_pose_attribute": "bind"}
        read = builder.add("read", "read_mesh", time_offset=-24, **source)
        body = builder.add("body", "transform", geometry=read, **motion)
        builder.add("soft", "soft_collider", mesh=body, rest_channel="bind")
        return self.build(builder)

    @needs_cgal
    def test_turning_round_or_a_mirror_changes_no_dent(self):
        depth = norm(self.offsets(self.figure(), [1])).max()
        for motion in (
            {"rotate": mane.keys({1: [0, 0, 0], 2: [0, 180, 0]})},
            {"scale": [-1, 1, 1]},
            {"scale": {"keys": [[1, [1, 1, 1]], [2, [-1, 1, 1]]], "interpolation": "step"}},
        ):
            with self.subTest(motion):
                graph = self.figure(**motion)
                self.assertEqual(self.crossings(graph, "soft", quarters(3)).max(), 0)
                self.assertAlmostEqual(norm(self.offsets(graph, [2, 3])).max(), depth, delta=0.4)
                self.assertEqual(self.said("soft_collider"), [])

    def test_a_shutter_before_the_start_sees_the_same_dent(self):
        self.assertLess(norm(np.diff(self.offsets(self.figure(), [0.75, 1]), axis=0)).max(), 0.3)

    def test_a_limb_that_is_cut_to_the_far_side_does_not_pass_through(self):
        keys = {1: [23, 1, 0], 2: [-23, 1, 0]}
        self.assertFalse(self.offsets(self.build(two_balls(keys, teleport_distance=20)), [2]).any())
        self.assertEqual(self.messages, [])
        self.offsets(self.build(two_balls(keys, release_distance=5)), [2])
        self.assertTrue(self.said("is let through"))


class Dents(SoftColliderTest):
    def test_a_dent_keeps_the_thickness_is_local_and_goes_away(self):
        graph = self.build(two_balls(PRESS, thickness=0.5))
        count = len(graph.evaluate("torso", 1).P)
        mesh, given = graph.evaluate("soft", 7), graph.evaluate("body", 7)
        triangles = triangles_of(mesh)
        torso = mesh.P[triangles[triangles[:, 0] < count]].astype(float)
        gaps = [shapes.distance_to_triangles(point, torso) for point in mesh.P[count:]]
        self.assertAlmostEqual(min(gaps), 0.5, delta=0.03)
        np.testing.assert_allclose(mesh.P - given.P, mesh.point["offset"], atol=1e-5)
        far = given.P[:, 0] < 0
        np.testing.assert_array_equal(mesh.P[far], given.P[far])
        np.testing.assert_array_equal(mesh.P, graph.evaluate("soft", 9).P)
        np.testing.assert_array_equal(graph.evaluate("soft", 14).P, graph.evaluate("body", 14).P)

    def test_the_smoothing_distance_and_the_stiffness_set_a_dents_width(self):
        def width(**params):
            return norm(self.offsets(self.build(two_balls(PRESS, **params)), [7])).sum()

        self.assertGreater(width(smoothing_distance=4), 1.3 * width())
        self.assertAlmostEqual(width(smoothing_distance=4, stiffness=4) / width(), 1, delta=0.02)

    def test_a_harder_part_gives_way_less_and_a_pinned_one_not_at_all(self):
        def depth(**params):
            graph = self.build(two_balls(PRESS, **params))
            return norm(self.offsets(graph, [7])[0, : len(graph.evaluate("torso", 1).P)]).max()

        self.assertLess(depth(stiffness_channel="hard"), 0.3 * depth())
        self.assertEqual(depth(pin_channel="pin"), 0)

    def test_a_held_dent_on_a_travelling_body_is_still(self):
        builder = two_balls({1: [23, 1, 0], 6: [17, 1, 0], 30: [17, 1, 0]})
        trip = mane.keys({1: [0, 0, 0], 30: [300, 0, 90]})
        moved = builder.add("moved", "transform", geometry=Link("body"), translate=trip)
        builder.add("carried", "soft_collider", mesh=moved)
        graph = self.build(builder)
        offsets = [graph.evaluate("carried", frame).point["offset"] for frame in range(14, 31)]
        self.assertLess(norm(np.diff(offsets, axis=0)).max(), 0.01)

    @needs_cgal
    def test_more_substeps_or_other_units_give_the_same_dent(self):
        dents = []
        for units, cm, substeps in ("cm", 1, 1), ("cm", 1, 4), ("m", 0.01, 1):
            builder = two_balls(PRESS)
            builder.scene["units"] = units
            small = builder.add("small", "transform", geometry=Link("body"), scale=[cm] * 3)
            builder.add("other", "soft_collider", mesh=small, substep_count=substeps)
            graph = self.build(builder)
            self.assertEqual(self.crossings(graph, "other", quarters(14)).max(), 0)
            dents.append(graph.evaluate("other", 7).point["offset"] / cm)
        self.assertLess(np.ptp(dents, axis=0).max(), 0.25)
        self.assertTrue((dents[0] != dents[1]).any())

    def test_the_bytes_are_the_same_everywhere(self):
        results = set()
        for threads, simd in (1, "baseline"), (2, "avx2"), (7, "avx512"):
            with mock.patch.dict(os.environ, MANE_SIMD=simd):
                graph = two_balls(PRESS).build(engine=self.engine(threads=threads))
            results.add(graph.evaluate("soft", 6.5).P.tobytes())
        self.assertEqual(len(results), 1)


class HardCases(SoftColliderTest):
    def test_a_limb_right_through_is_let_go_and_caught_again(self):
        for speed in 1, 4, 15:
            with self.subTest(speed=speed):
                self.messages.clear()
                through = 1 + 60 // speed
                keys = {1: [30, 2, 1], through: [-30, 2, 1]}
                keys |= {through + 10: [-30, 2, 1], through + 20: [-17, 2, 1]}
                graph = self.build(two_balls(keys, release_distance=5))
                sizes = norm(self.offsets(graph, range(1, through + 21))).max(1)
                self.assertLess(sizes.max(), 6.5)
                self.assertEqual(sizes[through + 9], 0)
                self.assertGreater(sizes[-1], 1)
                self.assertEqual(len(self.said("is let through")), 1)
                self.assertRegex(self.messages[0], r"near \(.* from frame \d+")
                if bodies.COUNTER.exists():
                    self.assertEqual(self.crossings(graph, "soft", [through + 20])[0], 0)

    def test_crossings_that_pins_force_are_reported(self):
        builder = two_balls(PRESS)
        pinned = builder.add("pinned", "channel", geometry=Link("body"), name="pin", value=1)
        builder.add("held", "soft_collider", mesh=pinned, pin_channel="pin")
        graph = self.build(builder)
        np.testing.assert_array_equal(graph.evaluate("held", 7).P, graph.evaluate("body", 7).P)
        self.assertTrue(self.said("force faces through each other"))

    @needs_cgal
    def test_a_ball_presses_two_open_layers_and_passes_neither(self):
        builder = mane.Builder()
        sheet = {"shape": "plane", "size": 40, "segments": 12}
        layers = [builder.add(f"l{y}", "primitive", center=[0, -y, 0], **sheet) for y in (0, 1)]
        ball = moving_ball(builder, {1: [1, 8, 1], 5: [1, 0, 1], 9: [8, 0, 4]})
        body = builder.add("body", "merge", geometry=layers)
        soft = builder.add("soft", "soft_collider", mesh=body, collision_meshes=[ball])
        builder.add("all", "merge", geometry=[soft, ball])
        graph = self.build(builder)
        self.assertEqual(self.crossings(graph, "all", quarters(9)).max(), 0)
        self.assertLess(graph.evaluate("soft", 5).P[:, 1].min(), -4.5)

    def test_an_eye_that_crosses_at_rest_is_reported_and_turns_freely(self):
        builder = mane.Builder()
        head = builder.add("head", "primitive", size=30, segments=24)
        eye = builder.add("eye", "primitive", size=4, segments=10, center=[14, 0, 0])
        turn = mane.keys({1: [0, 0, 0], 12: [20, 60, 0]})
        eye = builder.add("turned", "transform", geometry=eye, pivot=[14, 0, 0], rotate=turn)
        builder.add("soft", "soft_collider", mesh=builder.add("m", "merge", geometry=[head, eye]))
        self.assertEqual(np.abs(self.offsets(self.build(builder), range(1, 13))).max(), 0)
        self.assertEqual(len(self.messages), 1)
        self.assertIn("cross in the rest pose", self.messages[0])

    @needs_cgal
    def test_split_seams_and_faces_without_area_do_no_harm(self):
        builder = two_balls(PRESS)
        torso = self.build(builder).evaluate("torso", 1)
        soup = torso.P[triangles_of(torso)]
        slivers = np.stack([soup[:, 0], soup[:, 1], soup[:, :2].mean(1)], 1)[::7]
        P = np.concatenate([soup, slivers, soup[::5, [0, 0, 1]]]).reshape(-1, 3)
        faces = {"offsets": list(range(0, len(P) + 1, 3)), "vertices": list(range(len(P)))}
        path = self.folder / "soup.json"
        path.write_text(json.dumps({"type": "mesh", **faces, "point": {"P": P.tolist()}}))
        rough = builder.add("rough", "read_mesh", path=path)
        builder.add("mended", "soft_collider", mesh=rough, collision_meshes=[Link("ball")])
        graph = self.build(builder)
        ball = graph.evaluate("ball", 7)
        skin = graph.evaluate("mended", 7).P[: soup.size // 3]
        triangles = [*np.arange(len(skin)).reshape(-1, 3), *(triangles_of(ball) + len(skin))]
        self.assertEqual(count_crossings(triangles, [[*skin, *ball.P]])[0], 0)

    def test_a_floor_holds_a_body_that_starts_on_it_or_in_it(self):
        for height in -5, -4:
            builder = mane.Builder()
            floor = builder.add("floor", "primitive", shape="plane", size=100, segments=1)
            rise = mane.keys({1: [0, height, 0], 4: [0, -3, 0]})
            floor = builder.add("risen", "transform", geometry=floor, translate=rise)
            box = builder.add("box", "primitive", shape="box", size=10, segments=4)
            builder.add("soft", "soft_collider", mesh=box, collision_meshes=[floor])
            lowest = play(self.build(builder), "soft", [1, 4])[..., 1].min(1)
            np.testing.assert_allclose(lowest, [height + 0.3, -2.7], atol=0.03)
            self.assertEqual(self.messages, [])

    @needs_cgal
    def test_parts_that_touch_at_rest_collide_once_they_have_parted(self):
        for gap in 0, 0.001:
            builder = mane.Builder()
            box = builder.add("box", "primitive", shape="box", size=10, segments=4)
            way = mane.keys({1: [10 + gap, 0, 0], 3: [12, 1, 0.7], 7: [9, 1, 0.7]})
            other = builder.add("other", "transform", geometry=box, translate=way)
            builder.add(
                "soft", "soft_collider", mesh=builder.add("m", "merge", geometry=[box, other])
            )
            self.assertEqual(self.crossings(self.build(builder), "soft", range(2, 8)).max(), 0)

    def test_bad_rest_poses_are_named(self):
        builder = two_balls(PRESS)
        builder.add("other", "soft_collider", mesh=Link("body"), rest_mesh=Link("torso"))
        builder.add("unknown", "soft_collider", mesh=Link("body"), rest_channel="hard")
        graph = self.build(builder)
        with self.assertRaisesRegex(mane.Error, "two poses of one mesh"):
            graph.evaluate("other", 1)
        with self.assertRaisesRegex(mane.Error, '"hard" of three floats'):
            graph.evaluate("unknown", 1)
