"""Final hair among meshes: collision and parting in `adopt_guides`, and `drape`."""

import json

import bodies
import mane
import numpy as np
import shapes
from common import PythonTest
from mane import Link
from shapes import norm


def lengths(P):
    return norm(np.diff(P, axis=-2))


class Fur(PythonTest):
    def fur(self, name):
        """The shipped graph, with `loose`: the same hair without collision."""
        path, clip, _ = bodies.CHARACTERS[name]
        graph = json.loads((bodies.ROOT / "graphs/fur_character.json").read_text())
        nodes = graph["nodes"]
        nodes["character"]["params"].update(path=str(path), animation=clip)
        nodes["coat"]["params"].update(length=6, count=10000, guide_strands=250)
        links = {"hair": "shot/riding_hair", "guides": "shot/sim"}
        links["rest_guides"] = "shot/riding_guides"
        nodes["loose"] = {"op": "adopt_guides", "inputs": links}
        (self.folder / "fur.json").write_text(json.dumps(graph))
        return mane.Graph(self.folder / "fur.json", engine=self.engine())

    def test_it_stays_out_of_the_body_and_keeps_its_length(self):
        for name in "figure", "fox_run", "cesium_man":
            graph = self.fur(name) if bodies.CHARACTERS[name][0].exists() else None
            for frame in (1, 8.5, 16) if graph else ():
                with self.subTest(name, frame=frame):
                    body = graph.evaluate("shot.skin", frame)
                    triangles = body.P[bodies.triangles_of(body)]
                    takes = [
                        graph.evaluate(n, frame).P.reshape(-1, 6, 3) for n in ("loose", "shot")
                    ]
                    points = [P[:, 1:].reshape(-1, 3) for P in takes]
                    loose, kept = (bodies.count_inside(P, triangles) / len(P) for P in points)
                    self.assertGreater(loose, 0.001)
                    self.assertLess(kept, 0.0002)
                    np.testing.assert_allclose(*map(lengths, takes), atol=1e-4)


class Parting(PythonTest):
    def spanning(self, **params):
        """The strands that run through a shoulder between two guides, which swing apart."""
        builder = mane.Builder()
        down = np.linspace([0, 0, 0], [0, -30, 0], 10)
        rest = [down + [x, 0, 0] for x in (-1, 1)]
        moved = [
            P + np.outer(down[:, 1], [-0.5 * x, 0, 0]) for P, x in zip(rest, (-1, 1), strict=True)
        ]
        dense = [down + [x, 0, 0] for x in np.linspace(-0.99, 0.99, 100)]
        for name, strands in ("rest", rest), ("moved", moved), ("dense", dense):
            self.strands(builder, *strands, name=name)
        builder.add(
            "hair",
            "adopt_guides",
            hair=Link("dense"),
            guides=Link("moved"),
            rest_guides=Link("rest"),
            **params,
        )
        tips = builder.build().evaluate("hair", 1).P[9::10]
        return np.count_nonzero(np.abs(tips[:, 0]) < 10)

    def test_no_strand_spans_guides_that_have_parted(self):
        self.assertGreater(self.spanning(), 50)
        self.assertEqual(self.spanning(parting_distance=10), 0)
        self.assertEqual(self.spanning(parting_distance=200), self.spanning())


class Returning(PythonTest):
    """A ball of radius 5 sweeps through a curtain of hair, and on until that has come back."""

    CURTAIN = np.array([np.linspace([0, 0, z], [0, -30, z], 12) for z in np.linspace(-5, 5, 21)])

    def sweep(self, frames, **params):
        builder = mane.Builder()
        ball = builder.add("ball", "primitive", size=10, segments=16)
        path = mane.keys({1: [-8, -15, 0], 121: [52, -15, 0]})
        builder.add(
            "out",
            "resolve_collisions",
            hair=self.strands(builder, *self.CURTAIN),
            collision_meshes=[builder.add("moving", "transform", geometry=ball, translate=path)],
            **params,
        )
        graph = builder.build()
        return np.array([graph.evaluate("out", f).P.reshape(-1, 12, 3) for f in frames])

    def test_hair_keeps_its_side_and_comes_back_without_a_pop(self):
        frames = np.arange(1, 121, 0.5)
        centres = np.array([[-8.5 + f / 2, -15, 0] for f in frames])[:, None, None]
        for mode in "soft", "bend", "stiff", "drape":
            with self.subTest(mode):
                alone, P = (self.sweep(frames, mode=mode, return_time=t) for t in (0, 0.25))
                jumps = [norm(np.diff(Q, axis=0)).max() for Q in (alone, P)]
                self.assertLess(jumps[1], jumps[0] / 3)
                self.assertGreater(norm(P - centres).min(), 4.9)
                np.testing.assert_allclose(lengths(P), 30 / 11, atol=1e-4)
                np.testing.assert_array_equal(P[-1], alone[-1])

    def test_without_a_return_time_still_hair_is_resolved_once(self):
        builder = mane.Builder()
        hair = self.strands(builder, *self.CURTAIN)
        ball = builder.add("ball", "primitive", size=10, center=[1, -15, 0])
        builder.add("out", "resolve_collisions", hair=hair, collision_meshes=[ball])
        graph = builder.build()
        first, late = (graph.evaluate("out", frame).P for frame in (1, 50))
        self.assertTrue(np.shares_memory(first, late))


class Drape(PythonTest):
    """Layers of hanging hair, by a wall with a thin ear that stands out 2 cm."""

    HEIGHTS = np.linspace(0.3, 1.5, 4)
    PLACES = np.linspace(-3, 3, 13)

    def resolve(self, mode, frames=(1,), wave=0, **params):
        builder = mane.Builder()
        y = np.linspace(15, -15, 61)
        strands = [
            np.stack([height + wave * (1 + np.sin(2 * y)), y, z + 0 * y], 1)
            for z in self.PLACES
            for height in self.HEIGHTS
        ]
        slide = mane.keys({1: [0, 0, 0], 21: [0, 0, 2]})
        hair = builder.add(
            "slid", "transform", geometry=self.strands(builder, *strands), translate=slide
        )
        wall = builder.add("wall", "primitive", shape="box", size=[20, 80, 80], center=[-10, 0, 0])
        ear = builder.add("ear", "primitive", size=[4, 5, 1.5], segments=16)
        builder.add(
            "out",
            "resolve_collisions",
            hair=hair,
            collision_meshes=[wall, ear],
            mode=mode,
            **params,
        )
        graph = builder.build()
        P = bodies.play(graph, "out", frames).reshape(len(frames), len(self.PLACES), -1, len(y), 3)
        np.testing.assert_allclose(
            lengths(P[0]).reshape(len(strands), -1), lengths(np.array(strands)), atol=1e-4
        )
        return P

    def test_hair_goes_over_the_ear_in_order_and_without_kinks(self):
        P = self.resolve("drape")[0]
        self.assertGreater(norm(P / [2, 2.5, 0.75]).min(), 1)
        self.assertGreater(P[6, :, :, 0].max(-1).min(), 2)
        self.assertGreaterEqual(np.diff(P[..., 0], axis=1).min(), 0)
        self.assertLess(np.abs(P[..., 2] - self.PLACES[:, None, None]).max(), 1)
        kinks = [norm(np.diff(Q, 2, axis=-2)).max() for Q in (P, self.resolve("soft")[0])]
        self.assertLess(kinks[0], kinks[1] / 2)

    def test_hair_that_slides_over_the_ear_does_not_pop(self):
        moves = norm(np.diff(self.resolve("drape", range(1, 22)), axis=0))
        self.assertLess(moves.max(), 0.25)

    def test_waves_survive(self):
        waves = np.diff(self.resolve("drape", wave=0.3)[0, 6, 0, 25:36, 0], 2)
        given = np.diff(0.3 * np.sin(2 * np.linspace(0, 5, 11)), 2)
        self.assertGreater(waves.std(), 0.6 * given.std())

    def test_the_radius_widens_the_drape_and_the_depth_thickens_it(self):
        def lift(**params):
            return self.resolve("drape", **params)[0, ..., 0].sum()

        self.assertGreater(lift(drape_radius=16), lift())
        self.assertGreater(lift(drape_depth=2), lift())
        with self.assertRaisesRegex(mane.Error, "raise"):
            lift(drape_radius=0.05, drape_depth=0.01, distance=0.01)


class TheMeasure(PythonTest):
    def test_counting_along_rays_agrees_with_solid_angles(self):
        builder = mane.Builder()
        builder.add("ring", "primitive", shape="torus", size=[10, 3, 10], segments=12)
        ring = builder.build().evaluate("ring", 1)
        triangles = ring.P[bodies.triangles_of(ring)]
        points = np.random.RandomState(1).uniform(-4, 4, (500, 3))
        inside = np.count_nonzero(shapes.winding_numbers(points, triangles) > 0.5)
        self.assertGreater(inside, 50)
        self.assertEqual(bodies.count_inside(points, triangles), inside)
