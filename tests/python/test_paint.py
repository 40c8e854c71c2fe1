"""The brushes of `paint`, seen through the roots that are scattered on a plane of one face."""

import mane
import numpy as np
from brushing import BrushTest, on_ball

HARD = {"falloff": "constant", "radius": 4}
CENTRE = [[2, 0, 1]]


class PaintTest(BrushTest):
    def plane(self, **params):
        self.builder = mane.Builder()
        mesh = self.builder.add("plane", "primitive", shape="plane", size=20, segments=1)
        mesh = self.builder.add("fine", "subdivide", geometry=mesh, levels=2)
        self.builder.nodes["fine"]["bypass"] = True
        painted = self.builder.add("p", "paint", geometry=mesh, path="p.paint", **params)
        self.builder.add("roots", "scatter", mesh=painted, count=4000)
        self.builder.add("dense", "scatter", mesh=painted, density=40, density_channel="mask")
        return self.load()

    def brush(self, brush, points=(), **settings):
        self.graph.stroke("p", brush, points, **settings)
        return self.sampled()

    def sampled(self, node="roots"):
        """Each root's distance from CENTRE, and its value."""
        roots = self.graph.evaluate(node)
        return np.linalg.norm(roots.P - CENTRE, axis=1), roots.point["mask"]

    def assert_disc(self, sampled, inside, outside):
        distance, value = sampled
        for chosen, wanted in ((distance < 3.7, inside), (distance > 4.3, outside)):
            self.assertTrue(chosen.any())
            np.testing.assert_allclose(value[chosen] - wanted, 0, atol=1e-6)


class Brushes(PaintTest):
    def test_roots_get_the_falloff_where_they_lie(self):
        self.plane()
        for falloff, shape in [
            ("linear", lambda left: left),
            ("sharp", np.square),
            ("smooth", lambda left: left * left * (3 - 2 * left)),
        ]:
            self.brush("fill", invert=True)
            distance, value = self.brush("paint", CENTRE, radius=5, falloff=falloff, value=2)
            np.testing.assert_allclose(value, 2 * shape(np.clip(1 - distance / 5, 0, 1)), atol=0.06)

    def test_fill_paint_and_erase_over_the_base_at_the_strength_of_the_node(self):
        self.plane(base=0.25)
        self.assertEqual(set(self.brush("fill", value=0.5)[1]), {0.5})
        self.assertLess((self.folder / "p.paint").stat().st_size, 400)
        self.assert_disc(self.brush("paint", [[*CENTRE[0], 0.5]], **HARD), 0.75, 0.5)
        self.assert_disc(self.brush("erase", CENTRE, **HARD), 0.25, 0.5)
        self.graph.set("p.strength", 0.5)
        self.assert_disc(self.sampled(), 0.25, 0.375)

    def test_the_density_of_roots_follows_the_paint_inside_a_face(self):
        self.plane().stroke("p", "paint", CENTRE, radius=5, falloff="linear")
        distance, _ = self.sampled("dense")
        self.assertAlmostEqual(len(distance), 40 * np.pi * 25 / 3, delta=5)
        self.assertLess(distance.max(), 5.2)
        self.assertAlmostEqual(distance.mean(), 2.5, delta=0.1)
        self.graph.set("dense.density", {"value": 40, "channel": "mask"})
        self.assertAlmostEqual(len(self.sampled("dense")[0]), 40 * np.pi * 25 / 6, delta=5)

    def test_smooth_softens_an_edge_and_keeps_the_sum(self):
        self.plane()
        distance, hard = self.brush("paint", CENTRE, **HARD)
        _, soft = self.brush("smooth", CENTRE, radius=8, falloff="constant")
        self.assertAlmostEqual(soft[np.abs(distance - 4) < 0.2].mean(), 0.45, delta=0.1)
        self.assertGreater(soft[np.abs(distance - 5) < 0.2].min(), 0.05)
        self.assertAlmostEqual(soft.sum() / hard.sum(), 1, delta=0.1)

    def test_colours(self):
        self.plane(kind="color", base=[0, 0, 1])
        self.assert_disc(
            self.brush("paint", CENTRE, value=[1, 0.5, 0], **HARD), [1, 0.5, 0], [0, 0, 1]
        )
        self.graph.set("p.kind", "amount")
        with self.assertRaisesRegex(mane.EvaluationError, 'was painted as "color"'):
            self.sampled()

    def test_a_colour_is_refused_for_an_amount(self):
        self.plane()
        with self.assertRaisesRegex(mane.EvaluationError, "is a colour"):
            self.brush("paint", CENTRE, value=[1, 0.5, 0])

    def test_regions_are_never_blended_and_smoothing_removes_a_speck(self):
        self.plane(kind="region", base=1)
        self.brush("paint", CENTRE, radius=4, value=7)
        self.assertEqual(set(self.brush("paint", CENTRE, radius=0.5, value=3)[1]), {1, 3, 7})
        distance, value = self.brush("smooth", CENTRE, radius=3)
        self.assertEqual(value.dtype, np.int32)
        self.assert_disc((distance, value), 7, 1)

    def test_a_mirrored_stroke_and_one_from_behind(self):
        self.plane()
        self.assertFalse(self.brush("paint", CENTRE, front_only=True, eye=[0, -50, 0])[1].any())
        self.brush("paint", [[6, 0, 0]], front_only=True, eye=[0, 50, 0], mirror="x", **HARD)
        roots = self.graph.evaluate("roots")
        distance = np.linalg.norm(np.abs(roots.P) - [6, 0, 0], axis=1)
        self.assert_disc((distance, roots.point["mask"]), 1, 0)

    def test_a_slow_stroke_paints_what_a_quick_one_does(self):
        self.plane()
        results = []
        for count in (2, 100):
            self.brush("fill", invert=True)
            line = np.linspace([-6, 0, 0], [6, 0, 0], count)
            results.append(self.brush("paint", line, strength=0.2)[1].sum())
        self.assertAlmostEqual(results[0] / results[1], 1, delta=0.05)


class Layers(PaintTest):
    def test_a_node_paints_over_another_as_finely_and_on_strands_too(self):
        self.plane().stroke("p", "paint", CENTRE, **HARD)
        over = self.builder.add(
            "over", "paint", geometry=mane.Link("p"), path="over.paint", strength=0.5
        )
        roots = self.builder.add("both", "scatter", mesh=over, count=2000)
        hair = self.builder.add("hair", "grow", roots=roots)
        self.builder.add("dyed", "paint", geometry=hair, path="dyed.paint")
        self.load().stroke("over", "fill", value=3)
        self.assert_disc(self.sampled("both"), 2, 1.5)
        self.graph.stroke("dyed", "paint", CENTRE, value=9, **HARD)
        self.assert_disc(
            (self.sampled("both")[0], self.graph.evaluate("dyed").curve["mask"]), 9, 1.5
        )

    def test_a_later_node_that_replaces_the_attribute_wins(self):
        self.plane().stroke("p", "paint", CENTRE, **HARD)
        flat = self.builder.add(
            "flat", "expression", geometry=mane.Link("p"), name="mask", expr="0.5"
        )
        self.builder.add("after", "scatter", mesh=flat, count=200)
        self.load()
        np.testing.assert_allclose(self.sampled("after")[1], 0.5, atol=1e-6)

    def test_paint_moves_to_a_finer_mesh_and_waits_for_a_lost_one(self):
        self.plane().stroke("p", "paint", CENTRE, radius=5, falloff="linear")

        def check():
            distance, value = self.sampled()
            np.testing.assert_allclose(value, np.clip(1 - distance / 5, 0, 1), atol=0.05)

        self.graph.set("fine.bypass", False)
        check()
        self.graph.set("plane.shape", "box")
        self.assertFalse(self.brush("erase", [[0, 10, 0]])[1].any())
        self.assert_told("is left out, since the mesh has no skin")
        self.graph.set("plane.shape", "plane")
        check()

    def test_a_stroke_at_any_frame_lands_on_the_skin_that_was_under_it(self):
        skin = self.ball()
        painted = self.builder.add("p", "paint", geometry=skin, path="p.paint")
        self.builder.add("roots", "scatter", mesh=painted, count=3000)
        self.load().stroke("p", "paint", [on_ball(-1, 1, 0)], frame=5, mirror="x", **HARD)
        roots = self.graph.evaluate("roots")
        folded = np.column_stack([np.abs(roots.P[:, 0]), roots.P[:, 1:]])
        distance = np.linalg.norm(folded - on_ball(1, 1, 0), axis=1)
        self.assert_disc((distance, roots.point["mask"]), 1, 0)
        np.testing.assert_array_equal(
            self.graph.evaluate("roots", 5).point["mask"], roots.point["mask"]
        )

    def test_a_resolution_past_the_limit_is_refused(self):
        self.plane(resolution=1e-4).set("plane.segments", 64)
        with self.assertRaisesRegex(mane.EvaluationError, "raise `resolution`"):
            self.graph.stroke("p", "paint", CENTRE, radius=50)

    def test_wrong_contents_do_no_harm(self):
        self.plane(resolution=5).set("roots.count", 50)
        self.brush("paint", CENTRE, radius=20)
        path = self.folder / "p.paint"
        self.assert_survives_scrambling(path, "roots", lambda: self.brush("smooth", CENTRE))

    def test_a_painted_mesh_is_written_with_the_values_at_its_points(self):
        self.plane().stroke("p", "paint", [[10, 0, 10]], **HARD)
        for extension in ("abc", "usda", "obj", "json"):
            path = self.folder / f"mesh.{extension}"
            self.builder.add(extension, "write", geometry=mane.Link("p"), path=path)
        self.load().run()
        self.builder.add("again", "read_mesh", path="mesh.json")
        for extension in ("abc", "usda", "obj", "json"):
            del self.builder.nodes[extension]
        self.assertEqual(sorted(self.load().evaluate("again").point["mask"]), [0, 0, 0, 1])
