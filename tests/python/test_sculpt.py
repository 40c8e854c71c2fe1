"""The brushes of `sculpt`, on a ball whose distances are known, and on real characters."""

import os
import pathlib
import struct

import mane
import numpy as np
from brushing import RADIUS, BrushTest, on_ball, roots_of, segments_of, strands_of, tips_of, turned
from command import ROOT

TOP = [on_ball(0, 1, 0)]
ACROSS = [[-8, 14, 0], [12, 12, 0], [16, 0, 0]]
RESHAPING = ("comb", "grab", "smooth", "puff", "pinch", "part")
DATA = pathlib.Path(os.environ.get("MANE_TEST_DATA", ROOT.parent / "shared/data"))


class SculptTest(BrushTest):
    def bare(self, **params):
        skin = self.ball()
        self.builder.add("s", "sculpt", mesh=skin, path="s.sculpt", **params)
        return self.load()

    def hairy(self, count=300, **options):
        skin = self.ball()
        roots = self.builder.add("roots", "scatter", mesh=skin, count=count)
        hair = self.builder.add("hair", "grow", roots=roots, length=8, point_count=9)
        self.builder.add("s", "sculpt", mesh=skin, hair=hair, path="s.sculpt")
        return self.load(**options)

    def brush(self, brush, points=(), node="s", **settings):
        self.graph.stroke(node, brush, points, **settings)
        return self.graph.evaluate(node)

    def moves(self, hair):
        return np.abs(strands_of(hair) - strands_of(self.graph.evaluate("hair"))).max(axis=(1, 2))


class Planting(SculptTest):
    def test_strands_stand_on_the_skin_under_the_brush_and_keep_their_spacing(self):
        self.bare(point_count=6)
        hair = self.brush("plant", TOP, radius=5, spacing=1, length=7)
        roots = roots_of(hair)
        self.assertGreater(len(roots), 35)
        self.assertLess(np.linalg.norm(roots - TOP[0], axis=1).max(), 5)
        np.testing.assert_allclose(np.linalg.norm(roots, axis=1), RADIUS, atol=0.1)
        np.testing.assert_allclose(tips_of(hair), roots * 1.7, atol=0.25)
        np.testing.assert_allclose(segments_of(hair), 7 / 5, rtol=1e-4)
        apart = np.linalg.norm(roots[:, None] - roots[None], axis=2) + 9 * np.eye(len(roots))
        self.assertGreaterEqual(apart.min(), 0.9999)
        self.assertEqual(len(set(hair.curve["id"])), len(roots))

    def test_a_click_plants_one_that_is_shaped_like_its_neighbours(self):
        self.bare()
        for x in (-0.1, 0.1):
            self.brush(
                "draw", [on_ball(x, 1, 0) + step for step in ([0, 0, 0], [0, 2, 0], [0, 2, 6])]
            )
        hair = self.brush("plant", TOP, radius=0.5, spacing=0.5)
        shapes = strands_of(hair) - roots_of(hair)[:, None]
        np.testing.assert_allclose(shapes[0, -1], [0, 2, 6], atol=1e-3)
        self.assertEqual(len(shapes), 3)
        np.testing.assert_allclose(shapes[2], shapes[0], atol=0.15)
        alone = self.brush(
            "plant", [on_ball(0, 1, -0.1)], radius=0.5, spacing=0.5, interpolate=False
        )
        np.testing.assert_allclose(tips_of(alone)[3], 2 * roots_of(alone)[3], atol=0.3)

    def test_among_other_strands_they_get_new_ids_and_every_attribute(self):
        before = self.hairy().evaluate("hair")
        hair = self.brush("plant", TOP, radius=4, spacing=0.7)
        self.assertGreater(len(roots_of(hair)), 310)
        self.assertEqual(len(set(hair.curve["id"])), len(roots_of(hair)))
        self.assertEqual(set(hair.curve), set(before.curve))
        np.testing.assert_array_equal(hair.P[: len(before.P)], before.P)
        np.testing.assert_allclose(np.linalg.norm(tips_of(hair)[300:], axis=1), 18, atol=0.15)

    def test_only_within_a_map_and_in_the_mirror_image_too(self):
        skin = self.builder_with_map()
        self.builder.add("s", "sculpt", mesh=skin, path="s.sculpt")
        self.load().stroke("map", "paint", [on_ball(1, 1, 0)], falloff="constant", mirror="x")
        roots = roots_of(
            self.brush("plant", [on_ball(1, 1, 0)], radius=6, within="mask", mirror="x")
        )
        right, left = roots[roots[:, 0] > 0], roots[roots[:, 0] < 0]
        self.assertGreater(len(right), 5)
        self.assertLess(np.linalg.norm(right - on_ball(1, 1, 0), axis=1).max(), 3.2)
        np.testing.assert_allclose(left * [-1, 1, 1], right, atol=0.05)

    def builder_with_map(self):
        skin = self.ball()
        return self.builder.add("map", "paint", geometry=skin, path="m.paint")


class Brushes(SculptTest):
    def test_seeded_strokes_keep_lengths_and_roots_and_stay_out_of_the_body(self):
        random = np.random.default_rng(1)
        before = self.hairy().evaluate("hair")
        for brush in RESHAPING * 4:
            earlier = self.graph.evaluate("s")
            ends = [on_ball(*random.normal(size=3), height=random.uniform(0, 2)) for _ in range(3)]
            hair = self.brush(
                brush,
                ends,
                radius=random.uniform(4, 9),
                invert=random.random() < 0.5,
                projected=random.random() < 0.5,
                eye=on_ball(*random.normal(size=3), height=80),
                mirror=random.choice(["none", "x", "y"]),
            )
            self.assertGreater(np.abs(hair.P - earlier.P).max(), 1e-3, brush)
            np.testing.assert_allclose(segments_of(hair), 1, atol=2e-4)
            np.testing.assert_array_equal(roots_of(hair), roots_of(before))
            self.assertGreater(np.linalg.norm(strands_of(hair)[:, 1:], axis=2).min(), RADIUS)

    def test_unless_they_are_told_otherwise(self):
        self.hairy()
        down = [on_ball(0, 1, 0, height=8), [0, 0, 0]]
        hair = self.brush(
            "grab", down, radius=4, falloff="constant", collide=False, keep_length=False
        )
        self.assertLess(np.linalg.norm(hair.P, axis=1).min(), 5)
        self.assertGreater(segments_of(hair).max(), 2)

    def test_grab_takes_a_tip_where_it_is_dragged(self):
        self.bare()
        self.brush("plant", TOP, radius=1, spacing=1, length=10)
        hair = self.brush("grab", [[0, 20, 0], [5, 16, 0]], radius=0.5, falloff="constant")
        np.testing.assert_allclose(tips_of(hair)[0], [5, 16, 0], atol=0.5)

    def test_radius_strength_pressure_and_falloff_all_tell(self):
        self.hairy()
        line = [[0, 17, 0], [1, 17, 0]]

        def effect(points=line, **settings):
            moved = self.moves(self.brush("comb", points, **{"radius": 6, **settings}))
            (self.folder / "s.sculpt").unlink()
            self.graph.refresh()
            return moved

        whole = effect()
        self.assertLess(np.count_nonzero(effect(radius=3)), np.count_nonzero(whole))
        self.assertEqual(whole[roots_of(self.graph.evaluate("hair"))[:, 1] < 5].max(), 0)
        half = effect(strength=0.5)
        self.assertAlmostEqual(half.sum() / whole.sum(), 0.5, delta=0.1)
        np.testing.assert_array_equal(effect([[*at, 0.5] for at in line]), half)
        self.assertLess(effect(falloff="sharp").sum(), effect(falloff="linear").sum())
        self.assertLess(whole.sum(), effect(falloff="constant").sum())

    def test_cut_ends_strands_at_the_rim_and_lengthen_grows_them(self):
        self.hairy()
        hair = self.brush("cut", [[0, 24, 0]], radius=10)
        cut = self.moves(hair) > 0
        self.assertGreater(cut.sum(), 5)
        np.testing.assert_allclose(
            np.linalg.norm(tips_of(hair)[cut] - [0, 24, 0], axis=1), 10, atol=2e-3
        )
        line = [[-1, -15, 0], [1, -15, 0]]
        lengths = segments_of(hair).sum(axis=1)
        longer = segments_of(self.brush("lengthen", line, radius=4, falloff="constant")).sum(axis=1)
        self.assertAlmostEqual((longer - lengths).max(), 1.5, places=3)
        back = self.brush("lengthen", line, radius=4, falloff="constant", invert=True)
        self.assertLess(np.abs(segments_of(back).sum(axis=1) - lengths).max(), 0.6)

    def test_puff_lifts_and_pinch_gathers(self):
        self.hairy()
        scrub = [on_ball(x, 1, 0, height=2) for x in (0.3, -0.3) * 4]
        combed = self.brush("comb", ACROSS, radius=8)
        lifted = self.brush("puff", scrub, radius=8)
        self.assertGreater(
            np.linalg.norm(tips_of(lifted), axis=1).sum(),
            np.linalg.norm(tips_of(combed), axis=1).sum() + 10,
        )

        def near(hair):
            return (np.linalg.norm(tips_of(hair) - [0, -17, 0], axis=1) < 2).sum()

        pinched = self.brush("pinch", [[0, -17 + y, 0] for y in (0.5, -0.5) * 10], radius=8)
        self.assertGreater(near(pinched), near(lifted) + 3)

    def test_smooth_takes_out_frizz(self):
        self.hairy()
        self.builder.add("frizzy", "frizz", hair=mane.Link("hair"), amount=0.5, scale=2)
        self.builder.nodes["s"]["inputs"]["hair"] = "frizzy"
        frizzy = self.load().evaluate("s")
        on_top = roots_of(frizzy)[:, 1] > 9

        def kinks(hair):
            return np.square(np.diff(strands_of(hair)[on_top], 2, axis=1)).sum()

        scrub = [[x, 14, 0] for x in (3, -3) * 3]
        self.assertLess(kinks(self.brush("smooth", scrub, radius=10)), kinks(frizzy) / 5)

    def test_part_sends_each_side_its_own_way_and_numbers_them(self):
        before = self.hairy().evaluate("hair")
        hair = self.brush("part", [on_ball(0, 1, z) for z in np.linspace(-1, 1, 9)], radius=4)
        parted = hair.curve["part"] != 0
        sides = np.sign(roots_of(hair)[parted, 0])
        self.assertEqual(len(set(zip(sides, hair.curve["part"][parted], strict=True))), 2)
        outwards = (tips_of(hair) - tips_of(before))[parted, 0] * sides
        self.assertGreater(outwards.min(), -1e-3)
        self.assertGreater(outwards.max(), 2)

    def test_part_throws_back_what_has_fallen_across_the_line(self):
        self.hairy()
        before = self.brush("comb", ACROSS, radius=9, falloff="constant")
        hair = self.brush("part", [on_ball(0, 1, z) for z in np.linspace(-1, 1, 9)], radius=5)
        x, y, z = roots_of(hair).T
        crossed = (x > -2) & (x < 0) & (y > 0) & (np.abs(z) < 4)
        self.assertGreater(tips_of(before)[crossed, 0].min(), 3)
        self.assertLess(tips_of(hair)[crossed, 0].max(), -3)
        np.testing.assert_allclose(tips_of(hair)[crossed, 2], tips_of(before)[crossed, 2], atol=1.5)

    def test_selecting_freezing_and_deleting(self):
        self.hairy()
        chosen = self.brush("select", [[0, 15, 0]], radius=6).curve["selected"] > 0
        held = self.brush("freeze", [[4, 15, 0]], radius=3).curve["frozen"] > 0
        self.assertTrue((chosen & held).any())
        hair = self.brush("comb", [[0, 0, 0], [0, 0, 2]], radius=40)
        np.testing.assert_array_equal(self.moves(hair) > 0, chosen & ~held)
        left = self.brush("delete")
        np.testing.assert_array_equal(left.curve["id"], hair.curve["id"][~chosen | held])
        np.testing.assert_array_equal(strands_of(left), strands_of(hair)[~chosen | held])
        self.assertNotIn("selected", self.brush("select", invert=True).curve)
        self.assertEqual(len(roots_of(self.brush("delete"))), len(roots_of(left)))

    def test_front_only_spares_what_the_body_hides(self):
        roots = roots_of(self.hairy().evaluate("hair"))
        behind = (roots[:, 2] < -9) & (np.abs(roots[:, :2]).max(axis=1) < 3)
        view = {"radius": 6, "projected": True, "eye": [0, 0, 100]}
        moved = self.moves(self.brush("comb", [[0, 0, 0], [1, 0, 0]], front_only=True, **view))
        self.assertEqual(moved[behind].max(), 0)
        self.assertGreater(moved.max(), 0.3)
        self.assertGreater(
            self.moves(self.brush("comb", [[0, 0, 0], [1, 0, 0]], **view))[behind].max(), 0.3
        )

    def test_any_thread_count_gives_the_same_file(self):
        revisions = set()
        for threads in (1, 3):
            self.hairy(2000, threads=threads)
            self.graph.stroke("s", "plant", TOP, spacing=0.5)
            revisions.add(self.graph.stroke("s", "smooth", ACROSS, radius=9, mirror="x"))
            (self.folder / "s.sculpt").unlink()
        self.assertEqual(len(revisions), 1)

    def test_a_bad_stroke_is_refused_by_name_and_changes_nothing(self):
        self.hairy()
        for brush, points, settings, words in [
            ("paint", TOP, {}, '"brush" of a stroke must be one of plant'),
            ("comb", [[0, 0]], {}, '"points"'),
            ("comb", [[0, 0, 0, 2]], {}, "pressure"),
            ("comb", TOP * 4097, {}, "4096"),
            ("comb", TOP, {"radius": 0}, '"radius"'),
            ("comb", TOP, {"raduis": 1}, 'no "raduis"'),
            ("comb", TOP, {"front_only": True}, '"eye"'),
            ("comb", [[0, 0, 0], [1e6, 0, 0]], {}, "limit of 5000 radii"),
            ("plant", TOP, {"within": "scalp"}, 'no attribute "scalp"'),
        ]:
            with self.assertRaisesRegex(mane.EvaluationError, words):
                self.graph.stroke("s", brush, points, **settings)
        for points in (TOP[0], ["123"], [[0, np.nan, 0]], [[0, None, 0]]):
            with self.assertRaisesRegex(ValueError, "points of a stroke"):
                self.graph.stroke("s", "comb", points)
        with self.assertRaisesRegex(mane.GraphError, "cannot be edited by hand"):
            self.graph.stroke("hair", "comb", TOP)
        self.assertFalse((self.folder / "s.sculpt").exists())


class Layers(SculptTest):
    def test_strength_blends_without_changing_lengths(self):
        self.hairy()
        whole = self.moves(self.brush("comb", ACROSS, radius=8))
        self.graph.set("s.strength", 0.5)
        half = self.graph.evaluate("s")
        self.assertAlmostEqual(self.moves(half).sum() / whole.sum(), 0.55, delta=0.1)
        np.testing.assert_allclose(segments_of(half), 1, atol=1e-4)
        self.graph.set("s.strength", 0)
        self.assertEqual(self.graph.digest("s"), self.graph.digest("hair"))

    def test_a_layer_follows_the_one_under_it(self):
        self.bare()
        skin, under = mane.Link("skin"), mane.Link("s")
        self.builder.add("over", "sculpt", mesh=skin, hair=under, path="over.sculpt")
        self.load()
        self.brush("plant", TOP, radius=5, length=8)
        combed = self.brush("comb", ACROSS, "over", radius=8)
        self.brush("cut", [[0, 1000, 0]], radius=986)
        shorter = self.graph.evaluate("over")
        np.testing.assert_allclose(
            segments_of(shorter), segments_of(self.graph.evaluate("s")), atol=1e-4
        )
        ways = [
            np.diff(strands_of(h), axis=1) / segments_of(h)[..., None] for h in (combed, shorter)
        ]
        np.testing.assert_allclose(*ways, atol=2e-3)

    def test_strokes_ride_the_animation_and_can_be_made_at_any_frame(self):
        results = []
        for frame, place in ((1, np.array), (5, turned)):
            self.hairy().set("s.point_count", 9)
            self.brush("plant", place([on_ball(1, 2, 0)]), radius=0.3, spacing=0.3, frame=frame)
            self.brush("comb", place(ACROSS), radius=8, mirror="x", frame=frame)
            results.append(self.graph.evaluate("s").P)
            np.testing.assert_allclose(
                self.graph.evaluate("s", 5).P, turned(results[-1]), atol=1e-3
            )
            (self.folder / "s.sculpt").unlink()
        self.assertEqual(len(results[0]), 301 * 9)
        self.assertLess(np.percentile(np.abs(results[0] - results[1]), 99), 0.01)

    def test_the_file_does_not_grow_with_the_strokes(self):
        self.hairy()
        sizes = set()
        for _ in range(5):
            self.brush("comb", [[0, 0, 0], [0, -1, 0]], radius=40)
            sizes.add((self.folder / "s.sculpt").stat().st_size)
        self.assertEqual(sizes, {104 + 300 * (76 + 8 * 16) + 16})


class UpstreamChanges(SculptTest):
    def lean(self):
        """How far the tips on top have been combed."""
        hair, given = self.graph.evaluate("s"), self.graph.evaluate("hair")
        self.assertEqual(self.moves(hair)[roots_of(given)[:, 1] < -3].max(), 0)
        return (tips_of(hair) - tips_of(given))[roots_of(given)[:, 1] > 9, 0].mean()

    def test_edits_outlive_a_change_of_density_seed_or_mesh_and_come_back_whole(self):
        self.hairy()
        self.brush("comb", [[-8, 15, 0], [8, 15, 0]], radius=7)
        digest, lean = self.graph.digest("s"), self.lean()
        self.assertGreater(lean, 3)
        for target, value, usual, words in [
            ("roots.count", 900, 300, "new strands are shaped like"),
            ("roots.count", 200, 300, "no longer apply"),
            ("roots.seed", 5, 0, "no longer apply"),
            ("fine.bypass", False, True, "no longer apply"),
        ]:
            self.graph.set(target, value)
            self.graph.refresh()
            self.assertAlmostEqual(self.lean() / lean, 1, delta=0.3)
            self.assert_told(words)
            self.graph.set(target, usual)
            self.assertEqual(self.graph.digest("s"), digest)

    def test_without_spread_only_the_same_strands_are_edited(self):
        self.hairy().set("s.spread", False)
        before = self.brush("comb", ACROSS, radius=7)
        self.graph.set("roots.count", 900)
        hair = self.graph.evaluate("s")
        self.assertEqual(self.moves(hair)[hair.curve["id"] >= 300].max(), 0)
        np.testing.assert_array_equal(strands_of(hair)[hair.curve["id"] < 300], strands_of(before))

    def test_a_stroke_keeps_the_edits_that_do_not_apply_just_then(self):
        self.hairy()
        self.brush("delete", [[0, 15, 0]], radius=5)
        kept = self.graph.evaluate("s").curve["id"]
        self.graph.set("roots.seed", 1)
        self.assertEqual(len(roots_of(self.brush("comb", [[0, -15, 0], [3, -15, 0]]))), 300)
        self.graph.set("roots.seed", 0)
        np.testing.assert_array_equal(self.graph.evaluate("s").curve["id"], kept)

    def test_planted_strands_follow_a_moved_scaled_or_finer_mesh_and_wait_for_a_lost_one(self):
        self.bare()
        self.brush("plant", TOP, radius=5)
        P = self.brush("comb", ACROSS, radius=8).P
        self.graph.set("fine.bypass", False)
        np.testing.assert_allclose(self.graph.evaluate("s").P, P, atol=0.15)
        for name, value in (("rotate", [0, 0, 90]), ("scale", 2), ("translate", [5, 0, 0])):
            self.graph.set(f"skin.{name}", value)
        moved = 2 * turned(P) + [5, 0, 0]
        np.testing.assert_allclose(self.graph.evaluate("s").P, moved, atol=0.3)
        self.graph.set("fine.bypass", True)
        np.testing.assert_allclose(self.graph.evaluate("s").P, moved, atol=1e-3)
        self.graph.set("ball.shape", "plane")
        self.assertEqual(len(self.brush("select").P), 0)
        self.assert_told(f"{len(P) // 16} planted strands are left out")
        self.graph.set("ball.shape", "sphere")
        np.testing.assert_allclose(self.graph.evaluate("s").P, moved, atol=1e-2)

    def test_a_groom_is_the_same_in_other_units_and_no_longer_on_a_reshaped_mesh(self):
        self.hairy()
        self.brush("plant", TOP, radius=5, spacing=0.5)
        self.brush("delete", [on_ball(0, -1, 0)])
        P = self.brush("comb", ACROSS, radius=8).P
        for factor in (0.01, 1 / 2.54, 10):
            self.graph.set("ball.size", 2 * RADIUS * factor)
            self.graph.set("hair.length", 8 * factor)
            np.testing.assert_allclose(self.graph.evaluate("s").P / factor, P, atol=1e-2)
        self.graph.set("ball.size", 3 * RADIUS)
        planted = np.diff(self.graph.evaluate("s").P[-16:], axis=0)
        np.testing.assert_allclose(planted, np.diff(P[-16:], axis=0), atol=1e-3)

    def test_a_rest_mesh_makes_the_groom_the_same_in_a_shot_that_starts_elsewhere(self):
        skin, rest = self.ball(), mane.Link("fine")
        roots = self.builder.add("roots", "scatter", mesh=skin, rest_mesh=rest, count=100)
        hair = self.builder.add("hair", "grow", roots=roots, point_count=16)
        self.builder.add("s", "sculpt", mesh=skin, rest_mesh=rest, hair=hair, path="s.sculpt")
        self.load()
        self.brush("plant", TOP)
        P = self.brush("comb", ACROSS, radius=8).P
        self.graph.set("skin.rotate", [0, 0, 90])
        np.testing.assert_allclose(self.graph.evaluate("s").P, turned(P), atol=1e-3)
        del self.builder.nodes["roots"]["inputs"]["rest_mesh"]
        self.load().set("skin.rotate", [0, 0, 90])
        np.testing.assert_allclose(self.graph.evaluate("s").P, turned(P), atol=1e-3)


class Files(SculptTest):
    def test_a_damaged_file_is_refused_by_name_and_left_alone(self):
        self.bare()
        self.brush("plant", TOP)
        path = self.folder / "s.sculpt"
        whole = path.read_bytes()
        flipped = [whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :] for i in (0, 9, 99, 900)]
        for damaged in [b"", whole[:50], whole[:-1], whole + b"\n", *flipped]:
            path.write_bytes(damaged)
            self.graph.refresh()
            for attempt in (lambda: self.graph.evaluate("s"), lambda: self.brush("plant", TOP)):
                with self.assertRaisesRegex(mane.EvaluationError, r"s\.sculpt is damaged"):
                    attempt()
            self.assertEqual(path.read_bytes(), damaged)

    def test_a_stroke_on_a_cached_revision_spares_a_damaged_or_read_only_file(self):
        self.bare()
        self.graph.set("s.revision", self.graph.stroke("s", "plant", TOP))
        self.graph.evaluate("s")
        path = self.folder / "s.sculpt"
        whole = path.read_bytes()
        damaged = whole[:200] + b"x" + whole[200:]
        for contents, mode, words in ((damaged, 0o644, "is damaged"), (whole, 0o444, "read-only")):
            path.write_bytes(contents)
            path.chmod(mode)
            with self.assertRaisesRegex(mane.Error, rf"s\.sculpt.* {words}"):
                self.brush("comb", ACROSS, radius=8)
            self.assertEqual(path.read_bytes(), contents)

    def test_wrong_contents_do_no_harm(self):
        self.hairy(3)
        self.brush("plant", TOP, radius=2)
        self.brush("comb", ACROSS, radius=40)
        path = self.folder / "s.sculpt"
        self.assert_survives_scrambling(path, "s", lambda: self.brush("comb", ACROSS, radius=40))

    def test_the_layout_is_as_documented(self):
        self.bare(point_count=3)
        revision = self.graph.stroke("s", "plant", TOP, radius=1, spacing=1, length=4)
        data = (self.folder / "s.sculpt").read_bytes()
        magic, version, next_id, _, records, numbers = struct.unpack_from("<8sIIQII", data)
        self.assertEqual((magic, version, next_id, records, numbers), (b"MANESCPT", 1, 1, 1, 9))
        np.testing.assert_allclose(struct.unpack_from("<3f", data, 104 + 24), TOP[0], atol=1e-4)
        self.assertEqual(struct.unpack_from("<iIifII", data, 104 + 52), (0, 1, 0, 0, 0, 9))
        (area,) = struct.unpack_from("<d", data, 96)
        self.assertAlmostEqual(area / (4 * np.pi * RADIUS**2), 1, delta=0.02)
        shape = struct.unpack_from("<9f", data, 104 + 76)
        np.testing.assert_allclose(shape, [0, 0, 0, 0, 2, 0, 0, 4, 0], atol=1e-3)
        self.assertEqual(data[-16:-8].hex(), revision)

    def test_a_graph_that_names_a_revision_gets_that_one_or_none(self):
        self.bare()
        first = self.graph.stroke("s", "plant", TOP)
        digest = self.graph.digest("s")
        self.graph.set("s.revision", first)
        self.brush("comb", ACROSS, radius=8)
        self.assertNotEqual(self.graph.digest("s"), digest)
        self.assertEqual(
            self.dump("graph.json", "s", "--set", f's.revision="{first}"'), self.dump_first(first)
        )
        self.graph.set("s.revision", "0123456789abcdef")
        with self.assertRaisesRegex(mane.EvaluationError, "but the graph goes with 0123"):
            self.graph.evaluate("s")

    def dump_first(self, revision):
        saved = f".s.sculpt.revisions/{revision}.saved"
        return self.dump("graph.json", "s", "--set", f"s.path={saved}")


class Characters(SculptTest):
    def test_fur_is_combed_on_a_walking_fox_and_a_head_in_metres(self):
        for name, frame, scene in [
            ("gltf/Fox.glb", 9, {}),
            ("mesh/sintel_head.obj", 1, {"units": "m"}),
        ]:
            if not (DATA / name).exists():
                self.skipTest(f"{name} is not in the shared data")
            self.builder = mane.Builder(frames=[1, 12], **scene)
            skin = self.builder.add("skin", "read_mesh", path=DATA / name)
            self.builder.add("s", "sculpt", mesh=skin, path=f"{frame}.sculpt", point_count=6)
            P = self.load().evaluate("skin", frame).P
            size = float(np.linalg.norm(np.ptp(P, axis=0))) / 25
            spots = P[P[:, 1].argsort()[[-1, -len(P) // 10]]]
            posed = {"frame": frame, "mirror": "x", "radius": 3 * size, "distance": size / 20}
            before = self.brush("plant", spots, spacing=size / 2, length=size, **posed)
            self.assertGreater(len(roots_of(before)), 40)
            shown = self.graph.evaluate("s", frame)
            after = self.brush("comb", [spots[0], spots[0] - [0, 0, size]], **posed)
            moves = tips_of(self.graph.evaluate("s", frame)) - tips_of(shown)
            self.assertLess(moves[:, 2].min(), -size / 3)
            np.testing.assert_allclose(segments_of(after), segments_of(before), rtol=5e-3)
