"""The example hairstyles and coats keep their promises, on the mannequin and on real characters."""

import bodies
import mane
import numpy as np
import shapes
from bodies import DATA
from common import PythonTest
from outside import needs_data
from shapes import norm

GRAPHS = bodies.ROOT / "graphs"
FOX = f"character.path={DATA / 'gltf/Fox.glb'}"
SINTEL = [
    f"strands.path={DATA / 'groom/sintel_hair_16pt.tfx'}",
    f"head.path={DATA / 'mesh/sintel_head.obj'}",
    f"other.path={DATA / 'mesh/makehuman_base.obj'}",
]


def strands_of(hair):
    return hair.P.reshape(len(hair.offsets) - 1, -1, 3).astype(float)


def lengths_of(hair):
    return norm(np.diff(strands_of(hair), axis=1)).sum(1)


def surface_of(mesh):
    return mesh.P[bodies.triangles_of(mesh)].astype(float)


def carried(points, before, after):
    """The points, moved as a rigid mesh was."""
    move = np.linalg.lstsq(np.insert(before.P.astype(float), 3, 1, 1), after.P, rcond=None)[0]
    return points @ move[:3] + move[3]


class ExampleTest(PythonTest):
    def load(self, name, *overrides):
        return mane.Graph(GRAPHS / name, overrides=overrides, engine=self.engine(), out=self.folder)

    def assert_same_clumps(self, first, second):
        for name in "id", "clump_id":
            np.testing.assert_array_equal(first.curve[name], second.curve[name])
        self.assertGreater(len(set(first.curve["clump_id"])), 100)
        self.assertGreater(np.median(norm(first.P - second.P)), 0.1 * np.median(lengths_of(first)))


class Bob(ExampleTest):
    def test_the_fringe_clears_the_eyes_and_the_hem_the_shoulders(self):
        hair = self.load("bob.json", "scene.density=0.02").evaluate("hair", 1)
        x, y, z = hair.P[hair.tips].T
        fringe = y[(abs(x) < 3.5) & (z > 6)]
        self.assertGreater(fringe.min(), 155.5)
        self.assertGreater(fringe.std(), 0.7, "it is soft")
        self.assertGreater(y.min(), 143.5)

    def test_brows_lie_between_their_ends_in_any_units_and_axes(self):
        for units, per_cm, up in ("cm", 1, "y"), ("m", 0.01, "z"):
            with self.subTest(units=units):
                axes = per_cm * np.array(
                    [[1, 0, 0], [0, 0, 1], [0, -1, 0]] if up == "z" else np.eye(3)
                )
                builder = mane.Builder(units=units, up=up)
                head = builder.add(
                    "head", "read_mesh", path=GRAPHS / "assets/head.json", units="m", up="y"
                )
                inner, outer = ([[1, 156, 8.4], [5, 156, 6.2]] @ axes).tolist()
                builder.add_preset("brows", "brows", skin=head, inner=inner, outer=outer)
                brows = builder.build(engine=self.engine()).evaluate("brows", 1)
                P = strands_of(brows) @ np.linalg.inv(axes)
                x, y, z = P[:, 0].T
                self.assertAlmostEqual(len(P), 1650, delta=400)
                self.assertAlmostEqual((x > 0).mean(), 0.5, delta=0.05)
                self.assertTrue(((abs(abs(x) - 3) < 2) & (abs(y - 156.3) < 0.8) & (z > 5)).all())
                self.assertGreater(np.mean(abs(P[:, -1, 0]) > abs(x)), 0.99, "hairs lean outwards")


class TiedHair(ExampleTest):
    def test_it_holds_through_the_shot_while_the_rest_swings(self):
        for name, check in ("tied_back", "check"), ("braid", "check"), ("bun", "hair/check"):
            with self.subTest(name):
                strict = f"{check}.max_penetration=0.02"
                graph = self.load(f"{name}.json", "scene.density=0.02", strict)
                graph.run(check)
                first, head = graph.evaluate("hair", 1), graph.evaluate("head", 1)
                tied = first.point["tied"] > 0
                swing = 0
                for frame in np.arange(2, 48, 2.5):
                    rigid = carried(first.P, head, graph.evaluate("head", frame))
                    moves = norm(graph.evaluate("hair", frame).P - rigid)
                    self.assertLess(moves[tied].max(), 0.2)
                    swing = max(swing, moves.max())
                self.assertGreater(swing, 1)


@needs_data
class Fox(ExampleTest):
    def test_fur_stays_out_of_folded_armpits(self):
        """Few roots lie deep enough in a fold, so this needs the whole coat."""
        for path, clip, frame in ("Fox", "Run", 3), ("CesiumMan", "0", 6):
            character = f"character.path={DATA}/gltf/{path}.glb", f'character.animation="{clip}"'
            graph = self.load("fur_character.json", *character)
            points = strands_of(graph.evaluate("shot", frame))[:, 1:].reshape(-1, 3)
            body = surface_of(graph.evaluate("shot.skin", frame))
            self.assertEqual(bodies.count_inside(points, body), 0)

    def test_two_clips_get_the_same_clumps(self):
        shots = (
            self.load("characters/fox.json", FOX, "scene.density=0.1", *clip).evaluate("coat", 1)
            for clip in ([], ["character.animation=Walk", "character.time_offset=5"])
        )
        first, second = shots
        self.assert_same_clumps(first, second)
        np.testing.assert_allclose(first.point["color"], second.point["color"], atol=1e-4)
        np.testing.assert_allclose(lengths_of(first), lengths_of(second), atol=1e-3)

    def test_it_has_its_own_colours_and_short_fur_on_paws_and_nose(self):
        coat = self.load("characters/fox.json", FOX, "scene.density=0.1").evaluate("coat", 1)
        _, y, z = coat.curve["rest_root"].T
        paws, nose, back = y < 4, z > 62, (y > 58) & (z < 10)
        lengths, color = lengths_of(coat), coat.point["color"][coat.tips]
        self.assertLess(np.median(lengths[paws]), 0.25 * np.median(lengths[back]))
        self.assertLess(np.median(lengths[nose]), 0.1 * np.median(lengths[back]))
        red, green, blue = np.median(color[back], 0)
        self.assertTrue(red > 2 * green > 4 * blue, "the back is orange")
        self.assertLess(np.median(color[paws, 0]), 0.3 * red)

    def test_wet_fur_is_darker_and_its_tips_meet(self):
        dry, wet = (
            self.load("characters/fox_wet.json", FOX, "scene.density=0.1", wetness).evaluate(
                "coat", 1
            )
            for wetness in ("coat.wetness=0", "coat.wetness=1")
        )
        self.assertLess(wet.point["color"].mean(), 0.6 * dry.point["color"].mean())
        filled = [len(np.unique(np.floor(each.P[each.tips] / 1.5), axis=0)) for each in (dry, wet)]
        self.assertLess(filled[1], 0.85 * filled[0])


@needs_data
class Sintel(ExampleTest):
    def test_two_shots_get_the_same_groom(self):
        pose = "shot.rotate=[10,-40,5]", "shot.translate=[1,0,2]"
        shots = [self.load("characters/sintel.json", *SINTEL, *more) for more in ([], pose)]
        first, second = (shot.evaluate("hair", 1) for shot in shots)
        self.assert_same_clumps(first, second)
        moved = carried(first.P, *(shot.evaluate("shot", 1) for shot in shots))
        self.assertLess(norm(moved - second.P).max(), 1e-4)

    def test_on_makehuman_roots_are_on_the_skin_and_no_strand_is_inside(self):
        graph = self.load("characters/sintel.json", *SINTEL)
        old, new = graph.evaluate("hair", 1), graph.evaluate("transferred", 1)
        P = strands_of(new)
        body = graph.evaluate("other", 1)
        skin = surface_of(body)
        skin = skin[skin[..., 1].max(1) > P[..., 1].min()]
        along = [P[:, :-1] + share * np.diff(P, axis=1) for share in (0.25, 0.5, 0.75, 1)]
        self.assertEqual(bodies.count_inside(np.reshape(along, (-1, 3)), skin), 0)
        # A quad that is not flat has two surfaces, one for each diagonal.
        quads = body.P[body.whole["vertices"].reshape(-1, 4)]
        quads = quads[quads[..., 1].max(1) > P[..., 1].min()]
        skin = np.concatenate([skin, quads[:, [1, 2, 3]], quads[:, [1, 3, 0]]])
        low, high = skin.min(1) - 1e-6, skin.max(1) + 1e-6
        for root in P[:, 0]:
            near = np.flatnonzero((low[:, 1] < root[1]) & (root[1] < high[:, 1]))
            near = near[((low[near] < root) & (root < high[near])).all(1)]
            self.assertLess(shapes.distance_to_triangles(root, skin[near]), 1e-6)
        np.testing.assert_array_equal(old.curve["clump_id"], new.curve["clump_id"])
        stretch = lengths_of(new) / lengths_of(old)
        self.assertLess(abs(stretch / np.median(stretch) - 1).max(), 0.17)
