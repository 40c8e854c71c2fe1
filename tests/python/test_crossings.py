"""`prevent_crossing`, tested in exact arithmetic. One substep a frame shows every substep."""

import json
import pathlib
import tempfile
import unittest

import mane
import numpy as np
from crossings import crossings

SUBSTEPS = {True: 10, False: 50}  # In 1/24 s, by `direct_rod_solve`.


def braid(point_count):
    """Three locks of three strands, hanging 20 cm."""
    u = np.linspace(0, 1, point_count)
    strands = []
    for lock in range(3):
        phase = 2 * np.pi * (2.5 * u + lock / 3)
        middle = np.stack([0.7 * np.sin(phase), -20 * u, 0.42 * np.sin(2 * phase)], axis=1)
        strands += [middle + aside for aside in ([0, 0, 0], [-0.12, 0, 0.11], [0.02, 0, -0.23])]
    return np.array(strands)


def tuft(seed):
    """Strands that leave the top of a ball."""
    out = np.random.default_rng(seed).normal(size=(40, 1, 3))
    out[..., 1] = np.abs(out[..., 1]) + 1
    return out / np.linalg.norm(out, axis=-1, keepdims=True) * np.linspace(3, 21, 8)[:, None]


def whip(time):
    swing = np.sin(np.pi * time / np.array([4, 3, 5])) * min(time / 2, 1)
    return {"translate": (swing * [25, 10, 12]).tolist()}


def shake(time):
    return {"rotate": [0, 120 * np.sin(time * 0.7), 80 * np.sin(time * 0.5)]}


def simulate(P, motion, frames, direct=True, pins=None, hidden=1, **params):
    """The points after every substep of so many 1/24 s, and what the node said.

    With `hidden` substeps to a frame, only the frames are seen.
    """
    substeps = SUBSTEPS[direct] // hidden
    point = {"P": P.reshape(-1, 3).tolist()}
    if pins is not None:
        point["pin"] = np.repeat(pins, P.shape[1]).tolist()
        params["pin_channel"] = "pin"
    offsets = list(range(0, P.size // 3 + 1, P.shape[1]))
    poses = {1 + frame * substeps: motion(frame) for frame in range(frames + 1)}
    keys = {name: mane.keys({at: pose[name] for at, pose in poses.items()}) for name in poses[1]}
    said = []
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder) / "strands.json"
        path.write_text(json.dumps({"type": "curves", "offsets": offsets, "point": point}))
        shot = mane.Builder(frames=(1, max(poses)), fps=24 * substeps)
        hair = shot.add(
            "hair", "transform", geometry=shot.add("in", "read_curves", path=path), **keys
        )
        shot.add(
            "sim",
            "moov_physics",
            hair=hair,
            direct_rod_solve=direct,
            substep_count=hidden,
            **params,
        )
        graph = shot.build(engine=mane.Engine(on_message=lambda _, text: said.append(text)))
        steps = [graph.evaluate("sim", at).P.reshape(P.shape) for at in range(1, max(poses) + 1)]
    return np.array(steps), " ".join(said)


def count_crossings(steps):
    return sum(len(crossings(*pair)) for pair in zip(steps[:-1], steps[1:], strict=True))


def mean_tip_move(steps):
    return np.linalg.norm(np.diff(steps[:, :, -1], axis=0), axis=-1).mean()


class TheMeasure(unittest.TestCase):
    def meets(self, start, end):
        rail = [[-1, 0, 0], [1, 0, 0]]
        return bool(crossings(np.array([rail, start], float), np.array([rail, end], float)))

    def test_it_tells_a_crossing_from_a_near_miss(self):
        for x, expected in (0, True), (1 - 1e-9, True), (1 + 1e-9, False):
            self.assertEqual(
                self.meets([[x, 1, -1], [x, 1, 1]], [[x, -2, -1], [x, -2, 1]]), expected
            )
        self.assertFalse(self.meets([[0, 1, -1], [0, 1, 1]], [[0, 1e-12, -1], [0, 1e-12, 1]]))

    def test_it_clears_parallel_segments_that_pass_each_other(self):
        self.assertFalse(self.meets([[0, 1, -0.5], [2, 1, -0.5]], [[0, -0.5, 1], [2, -0.5, 1]]))
        self.assertTrue(self.meets([[0, 1, -1], [2, 1, -1]], [[0, -1, 1], [2, -1, 1]]))


class PreventCrossing(unittest.TestCase):
    def assert_prevented(self, *scene, **params):
        """Plain contact must fail, or the scene proves nothing."""
        plain, _ = simulate(*scene, collide_with_hair=True, **params)
        steps, said = simulate(*scene, prevent_crossing=True, **params)
        self.assertGreater(count_crossings(plain), 0)
        self.assertEqual(count_crossings(steps), 0)
        self.assertNotIn("prevent_crossing", said)
        self.assertAlmostEqual(mean_tip_move(steps) / mean_tip_move(plain), 1, delta=0.15)

    def test_a_braid_stays_a_braid_in_a_whip(self):
        tied = {"use_group_holder": True, "group_position_min": 0.95, "group_position_max": 1}
        for point_count, direct, radius in (16, True, 0.1), (48, True, 0.1), (16, False, 0.01):
            with self.subTest(point_count=point_count, direct=direct):
                self.assert_prevented(
                    braid(point_count), whip, 8, direct, collide_with_hair_radius=radius, **tied
                )

    def test_a_whipped_braid_keeps_its_length(self):
        steps, said = simulate(braid(48), whip, 8, hidden=10, prevent_crossing=True)
        lengths = np.linalg.norm(np.diff(steps, axis=2), axis=-1).sum(-1)
        self.assertLess(np.abs(lengths / lengths[0] - 1).max(), 0.03)
        self.assertEqual(said, "")

    def test_thin_strands_on_a_shaken_root_stay_on_their_sides(self):
        for seed in range(3):
            with self.subTest(seed=seed):
                self.assert_prevented(tuft(seed), shake, 8, collide_with_hair_radius=0.02)

    def test_strands_that_cross_at_rest_part_freely(self):
        P = np.array([np.linspace([-4, 0, 0], [4, 0, 0], 4), np.linspace([0, 0, -4], [0, 0, 4], 4)])
        still = lambda _: {"translate": [0, 0, 0]}  # noqa: E731
        steps, _ = simulate(P, still, 6, pins=[1, 0], root_vertex_count=0, prevent_crossing=True)
        self.assertLess(steps[-1, 1, :, 1].max(), -25)

    def test_it_warns_when_the_input_forces_a_crossing(self):
        P = np.array([[[-4, 1, 0], [4, 1, 0]], [[0, -1, -4], [0, -1, 4]]], float)
        _, said = simulate(
            P, lambda time: {"scale": [1, 1 - 0.7 * time, 1]}, 2, prevent_crossing=True
        )
        self.assertIn("prevent_crossing cannot stop", said)
