"""Nothing blends across a cut, and a jump that is not marked as one gets a warning."""

import itertools

import mane
import numpy as np
from common import PythonTest

SIMULATIONS = {"moov_physics": {"direct_rod_solve": True, "substep_count": 10}, "oscillator": {}}


def shot_with(op, places, interpolation="step", scale=1, units="cm", **params):
    """A head that nods, and goes to these places along x. At the last it has turned round."""
    shot = mane.Builder(frames=(1, 8), units=units)
    ball = shot.add("ball", "primitive", size=20 * scale, segments=8)
    nod = shot.add(
        "nod", "transform", geometry=ball, rotate=mane.keys({1: [0, 0, 0], 3: [9, 0, 0]})
    )
    moves = {frame: [x * scale, 0, 0] for frame, x in places.items()}
    turns = {frame: [0, 180 * (x >= 500), 0] for frame, x in places.items()}
    head = shot.add(
        "head",
        "transform",
        geometry=nod,
        translate=mane.keys(moves, interpolation),
        rotate=mane.keys(turns, interpolation),
    )
    roots = shot.add("roots", "scatter", mesh=head, count=20)
    hair = shot.add("hair", "grow", roots=roots, length=15 * scale, point_count=8)
    return shot, hair, shot.add("sim", op, hair=hair, **SIMULATIONS[op], **params)


class Cuts(PythonTest):
    def test_each_side_of_a_cut_holds_its_own_frame(self):
        for op, cut in itertools.product(SIMULATIONS, (4, 3.4)):
            with self.subTest(op=op, cut=cut):
                shot, _, _ = shot_with(op, {1: 0, cut: 500}, teleport_distance=100)
                graph = shot.build(engine=self.engine())
                for time in (3.25, 3.5, 3.9):
                    held = graph.evaluate("sim", 3 if time < cut else 4).P
                    np.testing.assert_allclose(graph.evaluate("sim", time).P, held, atol=1e-3)
                self.assertEqual(self.messages, [])

    def test_hair_rides_an_input_that_slides_through_the_cut(self):
        shot, _, _ = shot_with("moov_physics", {3: 0, 4: 500}, "linear", teleport_distance=100)
        graph = shot.build(engine=self.engine())
        sim, hair, before = (
            graph.evaluate(*at) for at in (("sim", 3.3), ("hair", 3.3), ("sim", 3))
        )
        np.testing.assert_array_equal(sim.P[sim.roots], hair.P[sim.roots])
        np.testing.assert_allclose(sim.arc_length, before.arc_length, atol=1e-3)

    def test_the_oscillator_swings_on_through_a_cut(self):
        still, cut = (
            shot_with("oscillator", places, teleport_distance=100)[0].build().evaluate("sim", 4).P
            for places in ({1: 0}, {1: 0, 4: 500})
        )
        np.testing.assert_allclose(cut, still * [-1, 1, -1] + [500, 0, 0], atol=1e-3)

    def test_a_bake_holds_until_the_frame_after_a_cut(self):
        for op, output, frames in itertools.product(
            SIMULATIONS, ("sim", "adopted"), ([3, 4], [3, 5], [3.5, 4])
        ):
            with self.subTest(op=op, output=output, frames=frames):
                shot, hair, sim = shot_with(op, {1: 0, 4: 500}, teleport_distance=100)
                shot.add("adopted", "adopt_guides", hair=hair, guides=sim)
                shot.build().bake(output, self.folder / "cut.bake", frames=frames)
                shot.add("played", "animation_cache", path=self.folder / "cut.bake")
                graph = shot.build()
                self.assertEqual(graph.digest("played", 3.9), graph.digest(output, frames[0]))

    def test_a_cut_upstream_is_one_downstream(self):
        shot, _, sim = shot_with("moov_physics", {1: 0, 4: 500}, teleport_distance=100)
        shot.add("marked", "oscillator", hair=sim, teleport_distance=100)
        shot.add("told", "oscillator", hair=sim)
        graph = shot.build(engine=self.engine())
        for frame in (3.5, 4, 6):
            self.assertEqual(graph.digest("told", frame), graph.digest("marked", frame))
        self.assertEqual(graph.evaluate("told", 6).whole["cut_count"], [1])

    def test_only_a_jump_gets_the_warning(self):
        paths = [
            ({3: 0, 4: 1000}, 1),
            ({3: 0, 4: 40}, 1),
            ({7: 0, 8: 1000}, 1),
            ({1: 0, 3: 40, 4: 240, 8: 320}, 1),
            ({3: 0, 4: 5}, 0),
            ({1: 0, 8: 140}, 0),
            ({3: 0, 6: 60}, 0),
            ({3: 0, 4: 60, 5: 0}, 0),
        ]
        for op, (places, count), (units, scale) in itertools.product(
            SIMULATIONS, paths, (("cm", 1), ("m", 0.01))
        ):
            with self.subTest(op=op, places=places, units=units):
                self.messages.clear()
                shot, _, _ = shot_with(op, places, "linear", scale, units)
                shot.build(engine=self.engine()).evaluate("sim", 8)
                self.assertEqual(sum("teleport_distance" in m for m in self.messages), count)
