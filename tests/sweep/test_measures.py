"""The sweep's own measures, on motion whose answer is known."""

import itertools
import types
import unittest

import cases
import measures
import numpy as np
import shapes
from shapes import Track


def polyline(*corners):
    """One strand in the plane z = 0."""
    pairs = itertools.pairwise(np.pad(np.array(corners, float), ((0, 0), (0, 1))))
    return np.concatenate([np.linspace(a, b, 8) for a, b in pairs])[None]


def pendulum(damping):
    frames = np.arange(1, 50)
    seconds = (frames - 1) / 24
    angle = 0.2 * (1 - np.cos(7 * seconds) * np.exp(-damping * seconds / 2))
    tip = np.stack([np.sin(angle), -np.cos(angle), 0 * angle], -1)
    whole = types.SimpleNamespace(frames=frames, P=np.stack([0 * tip, tip], 1)[:, None])
    stage = types.SimpleNamespace(busy_from=1, case=types.SimpleNamespace(fps=24))
    return types.SimpleNamespace(whole=whole, stage=stage)


class MeasuresTest(unittest.TestCase):
    bar = shapes.Bar(Track([(1, (-5, -10, 0)), (2, (5, -10, 0))]), 0.2)
    hanging = polyline((0, 0), (0, -15), (0, -40))

    def crosses(self, after):
        return self.bar.crossings(np.array([self.hanging, after]), [1, 2]).item()

    def test_a_strand_that_stays_as_a_bar_passes_has_crossed(self):
        self.assertTrue(self.crosses(self.hanging))

    def test_a_strand_that_drapes_or_slides_off_has_not(self):
        self.assertFalse(self.crosses(polyline((0, 0), (6, -10), (6, -38))))
        self.assertFalse(self.crosses(polyline((0, 0), (3, -4), (3, -12))))

    def test_a_span_is_inside_a_bar_between_its_points(self):
        P = np.array([[[(-5.05, 0, 0), (-5.05, -20, 0)]]])
        self.assertAlmostEqual(self.bar.depth(P, [1]).max(), 0.15)

    def test_depth_in_a_mesh_is_that_in_the_same_box(self):
        points = np.array(list(itertools.product((-1.0, 1.0), (-2.0, 2.0), (-3.0, 3.0))))
        faces = [0, 1, 3, 2, 4, 6, 7, 5, 0, 4, 5, 1, 2, 3, 7, 6, 0, 2, 6, 4, 1, 5, 7, 3]
        triangles = points[shapes.triangles_of(np.arange(0, 25, 4), np.array(faces))]
        P = np.random.RandomState(1).uniform(-3, 3, (1, 1, 200, 3))
        expected = shapes.Box(Track.still((0, 0, 0)), (2, 4, 6)).depth(P, [1]).clip(0).ravel()
        self.assertGreater(np.count_nonzero(expected), 20)
        np.testing.assert_allclose(shapes.depth_in_mesh(P[0, 0], triangles), expected, atol=1e-9)

    def test_a_swing_that_is_damped_twice_over_is_broken(self):
        for factor, broken in ((1, []), (2, ["swing"])):
            values = dict(measures.swing(pendulum(factor * measures.DRAG_RATE), 0.2))
            self.assertEqual(measures.broken(values), broken)

    def test_each_solver_meets_every_point_count(self):
        counts = cases.CHOICES["points"]
        drawn = [cases.draw("floor", seed) for seed in range(2 * len(counts))]
        met = {(case.solver, case.points) for case in drawn}
        self.assertEqual(met, set(itertools.product(cases.SOLVERS, counts)))
