"""Hair between frames, simulated and from a bake: length, roots, colliders and continuity."""

import itertools
import json

import mane
import numpy as np
import shapes
from common import PythonTest
from outside import DATA

DIRECT = {"direct_rod_solve": True, "substep_count": 10}
TIMES = (0.1, 0.25, 0.5, 0.8)


def lengths(P):
    return np.linalg.norm(np.diff(P, axis=-2), axis=-1).sum(-1)


def points(graph, output, frame):
    value = graph.evaluate(output, frame)
    return value.P.reshape(len(value.offsets) - 1, -1, 3).astype(float)


def along(corners, length, count):
    """Points evenly along the first `length` of a polyline."""
    corners = np.array(corners, float)
    arcs = np.cumsum([0, *np.linalg.norm(np.diff(corners, axis=0), axis=1)])
    return np.transpose([np.interp(np.linspace(0, length, count), arcs, c) for c in corners.T])


def hairy_ball(shot, turns, count, strands=12, scale=1):
    """A ball of radius 10, which swings about a point 15 below its centre."""
    ball = shot.add("ball", "primitive", size=20 * scale, segments=16)
    pivot = [0, -15 * scale, 0]
    head = shot.add("head", "transform", geometry=ball, pivot=pivot, rotate=mane.keys(turns))
    roots = shot.add("roots", "scatter", mesh=head, count=strands)
    return head, shot.add("hair", "grow", roots=roots, length=20 * scale, point_count=count)


class SubFrameTest(PythonTest):
    def with_player(self, shot, output, frames, **keywords):
        """Bakes an output, and gives the graph with a node `played`."""
        path = self.folder / "hair.bake"
        shot.build(engine=self.engine()).bake(output, path, frames=frames)
        shot.add("played", "animation_cache", path=path, **keywords)
        return shot.build(engine=self.engine())

    def drawn(self, *frames):
        """A shot whose node `hair` has these strands on frames 1, 2 and so on."""
        for frame, strands in enumerate(frames, 1):
            offsets = np.cumsum([0, *map(len, strands)]).tolist()
            P = np.concatenate(strands).tolist()
            text = json.dumps({"type": "curves", "offsets": offsets, "point": {"P": P}})
            (self.folder / f"drawn.{frame:04}.json").write_text(text)
        shot = mane.Builder(frames=(1, len(frames)))
        shot.add("hair", "read_curves", path=self.folder / "drawn.####.json")
        return shot

    def assert_keeps_length(self, graph, output, frame):
        first, last = (lengths(points(graph, output, frame + end)) for end in (0, 1))
        for time in TIMES:
            found = lengths(points(graph, output, frame + time))
            np.testing.assert_allclose(found, first + (last - first) * time, rtol=1e-3)

    def assert_continuous(self, graph, output, frame, speed):
        """Closes in on the largest move between samples, which must shrink with the interval."""
        times = np.linspace(frame, frame + 1, 9)
        for _ in range(4):
            P = np.array([points(graph, output, time) for time in times])
            moves = np.linalg.norm(np.diff(P, axis=0), axis=-1).max((1, 2))
            self.assertLess(moves.max(), speed * (times[1] - times[0]) + 1e-3)
            times = np.linspace(times[moves.argmax()], times[moves.argmax() + 1], 9)
        for end, near in ((frame, frame + 1e-5), (frame + 1, frame + 1 - 1e-5)):
            np.testing.assert_allclose(
                points(graph, output, near), points(graph, output, end), atol=speed * 1e-5 + 1e-3
            )

    def deepest(self, graph, output, skin, frame):
        """For each strand, of its free points."""
        mesh = graph.evaluate(skin, frame)
        triangles = mesh.P[shapes.triangles_of(mesh.offsets, mesh.whole["vertices"])]
        P = points(graph, output, frame)[:, 2:]
        P = P[:, :: 1 + P.shape[1] // 24]
        return shapes.depth_in_mesh(P.reshape(-1, 3), triangles).reshape(len(P), -1).max(1)

    def assert_stays_outside(self, graph, output, skin, frame, within=0.05):
        """Of the strands that are outside on both frames."""
        ends = [self.deepest(graph, output, skin, frame + end) for end in (0, 1)]
        clear = np.max(ends, 0) < 0.01
        self.assertGreater(clear.mean(), 0.5)
        for time in TIMES:
            self.assertLess(self.deepest(graph, output, skin, frame + time)[clear].max(), within)


class Swing(SubFrameTest):
    def test_a_bake_of_rigid_hair_follows_the_true_arc(self):
        for count, (units, scale) in itertools.product((4, 255), (("cm", 1), ("m", 0.01))):
            with self.subTest(count=count, units=units):
                shot = mane.Builder(frames=(1, 2), units=units)
                _, hair = hairy_ball(shot, {1: [0, 0, 0], 2: [0, 0, 120]}, count, scale=scale)
                shot.add("curls", "curl", hair=hair)
                graph = self.with_player(shot, "curls", [1, 2])
                for time in TIMES:
                    played, true = (graph.evaluate(name, 1 + time) for name in ("played", "curls"))
                    np.testing.assert_allclose(played.P, true.P, atol=0.25 * scale)
                    skins = (value.references["mesh"].P for value in (played, true))
                    np.testing.assert_allclose(*skins, atol=0.25 * scale)

    def test_with_base_mesh_a_bake_follows_any_path(self):
        shot = mane.Builder(frames=(1, 2))
        head, _ = hairy_ball(shot, {1: [0, 0, 0], 1.5: [50, 0, 0], 2: [0, 60, 20]}, 8)
        graph = self.with_player(shot, "hair", [1, 2], base_mesh=head)
        for time in TIMES:
            played, true = (points(graph, name, 1 + time) for name in ("played", "hair"))
            np.testing.assert_allclose(played, true, atol=1e-3)

    def test_base_mesh_must_be_the_skin(self):
        shot = mane.Builder(frames=(1, 2))
        hairy_ball(shot, {1: [0, 0, 0], 2: [0, 60, 0]}, 4)
        other = shot.add("other", "primitive", segments=5)
        graph = self.with_player(shot, "hair", [1, 2], base_mesh=other)
        with self.assertRaisesRegex(mane.EvaluationError, "base_mesh has .* the skin in the bake"):
            graph.evaluate("played", 1.5)

    def test_a_coil_that_winds_up_does_not_shoot_out(self):
        along_it = np.linspace(0, 1, 255)
        coils = [
            np.transpose([radius * (np.cos(a) - 1), -6 * along_it, radius * np.sin(a)])
            for radius, a in ((0.6, 20 * np.pi * along_it), (0.4, 30 * np.pi * along_it))
        ]
        graph = self.with_player(self.drawn(*([coil] for coil in coils)), "hair", [1, 2])
        self.assert_keeps_length(graph, "played", 1)
        for time in TIMES:
            tip = points(graph, "played", 1 + time)[0, -1]
            self.assertLess(np.linalg.norm(tip - [0, -6, 0]), 1.5, time)

    def test_a_pinned_tip_stays_on_the_input(self):
        shot = mane.Builder(frames=(1, 6))
        arch = [[10 * np.cos(a), 10 * np.sin(a), 0] for a in np.linspace(0, np.pi, 16)]
        point = {"P": arch, "pin": [0.0] * 15 + [1.0]}
        path = self.folder / "arch.json"
        path.write_text(json.dumps({"type": "curves", "offsets": [0, 16], "point": point}))
        still = shot.add("still", "read_curves", path=path)
        turn = mane.keys({1: [0, 0, 0], 6: [0, 200, 0]})
        hair = shot.add("hair", "transform", geometry=still, rotate=turn)
        shot.add("sim", "moov_physics", hair=hair, pin_channel="pin", **DIRECT)
        graph = shot.build(engine=self.engine())
        self.assert_keeps_length(graph, "sim", 4)
        for time in TIMES:
            tips = (points(graph, name, 4 + time)[0, -1] for name in ("sim", "hair"))
            np.testing.assert_allclose(*tips, atol=0.01)

    def test_strands_of_one_point_or_no_length(self):
        first = [np.zeros((1, 3)), np.ones((3, 3)), np.array([[0, 0, 0], [0, 0, 0], [0, 2, 0]])]
        shot = self.drawn(first, [strand + [4, 0, 0] for strand in first])
        ball = shot.add("ball", "primitive", size=2, center=[0, -3, 0])
        graph = self.with_player(shot, "hair", [1, 2], collision_meshes=[ball])
        expected = np.concatenate(first) + [1, 0, 0]
        np.testing.assert_allclose(graph.evaluate("played", 1.25).P, expected, atol=1e-4)


class Colliders(SubFrameTest):
    def whip(self, count):
        shot = mane.Builder(frames=(1, 5))
        turns = {1: [0, 0, 0], 3: [0, 120, 0], 5: [40, -120, 0]}
        head, hair = hairy_ball(shot, turns, count)
        settings = {"collide_with_base_mesh": True, "particle_radius": 0.3, "pre_roll": 8}
        sim = shot.add("sim", "moov_physics", hair=hair, **settings, **DIRECT)
        shot.add("adopted", "adopt_guides", hair=hair, guides=sim, rest_guides=hair)
        return self.with_player(shot, "sim", range(1, 6), base_mesh=head)

    def test_a_whipping_head(self):
        for count in (4, 24, 255):
            graph = self.whip(count)
            for output in ("sim", "played", "adopted"):
                with self.subTest(count=count, output=output):
                    for frame in (2, 4):
                        self.assert_keeps_length(graph, output, frame)
                        self.assert_stays_outside(graph, output, "head", frame)
                    roots = (points(graph, name, 4.3)[:, 0] for name in (output, "hair"))
                    np.testing.assert_allclose(*roots, rtol=0, atol=1e-4 * (output == "played"))
                    if count == 24:
                        self.assert_continuous(graph, output, 4, speed=400)

    def test_the_bytes_do_not_depend_on_the_threads(self):
        shot = mane.Builder(frames=(1, 3))
        _, hair = hairy_ball(shot, {1: [0, 0, 0], 3: [0, 120, 40]}, 12, strands=100)
        shot.add("sim", "moov_physics", hair=hair, collide_with_base_mesh=True, **DIRECT)
        digests = {shot.build(engine=self.engine(threads=n)).digest("sim", 2.4) for n in (1, 3)}
        self.assertEqual(len(digests), 1)

    def test_hair_slides_over_a_fast_thin_bar(self):
        """On both frames the strand bends round the bar, at different points of its length."""
        for count, travel in itertools.product((12, 32, 64, 128, 255), (4, 20)):
            with self.subTest(count=count, travel=travel):
                clear = 0.5 + 40 / count
                places = (5, 5 + travel)
                bends = [[[0, 0, 0], [x + clear, -10, 0], [x - 30, -40, 0]] for x in places]
                shot = self.drawn(*([along(bend, 45, count)] for bend in bends))
                rod = shot.add("rod", "primitive", shape="cylinder", size=[0.4, 400, 0.4])
                path = mane.keys({1: [places[0], -10, 0], 2: [places[1], -10, 0]})
                bar = shot.add("bar", "transform", geometry=rod, rotate=[90, 0, 0], translate=path)
                graph = self.with_player(shot, "hair", [1, 2], collision_meshes=[bar])
                for time in np.linspace(0, 1, 21):
                    flat = points(graph, "played", 1 + time)[0, :, :2] - [5 + travel * time, -10]
                    angle = np.unwrap(np.arctan2(flat[:, 1], flat[:, 0]))
                    self.assertLess(angle[-1], angle[0] - np.pi, time)
                    self.assertGreater(shapes.distance_to_segments(flat[:-1], flat[1:]).min(), 0.17)
                self.assert_keeps_length(graph, "played", 1)
                self.assert_continuous(graph, "played", 1, speed=10 * travel)

    def test_hair_stays_on_its_side_of_a_fast_sheet(self):
        """The sheet does all its rising in the first half of the frame, face up or face down."""
        for count, flip in itertools.product((4, 32, 255), (0, 180)):
            with self.subTest(count=count, flip=flip):
                ends = ([3, -20, 0], [20, -4, 0])
                shot = self.drawn(*([along([[0, 0, 0], end], 20, count)] for end in ends))
                plane = shot.add("plane", "primitive", shape="plane", size=200)
                rise = mane.keys({1: [0, -45, 0], 1.5: [0, -5, 0]})
                sheet = shot.add(
                    "sheet", "transform", geometry=plane, rotate=[flip, 0, 0], translate=rise
                )
                graph = self.with_player(shot, "hair", [1, 2], collision_meshes=[sheet])
                for time in np.linspace(0, 1, 21):
                    lowest = points(graph, "played", 1 + time)[..., 1].min()
                    self.assertGreater(lowest, min(-45 + 80 * time, -5) - 0.02, time)
                self.assert_keeps_length(graph, "played", 1)

    def test_hair_resting_on_either_side_of_a_sheet_stays_there(self):
        """Its end lies on the sheet with no clearance, and is dragged round."""
        for count, flip in itertools.product((5, 41), (0, 180)):
            with self.subTest(count=count, flip=flip):
                bends = [[[0, 0, 0], [0, -10, 0], end] for end in ([10, -10, 0], [6, -10, 8])]
                shot = self.drawn(*([along(bend, 20, count)] for bend in bends))
                plane = shot.add("plane", "primitive", shape="plane", size=200)
                bump = mane.keys({1: [0, -10, 0], 1.5: [0, -9, 0], 2: [0, -10, 0]})
                sheet = shot.add(
                    "sheet", "transform", geometry=plane, rotate=[flip, 0, 0], translate=bump
                )
                graph = self.with_player(shot, "hair", [1, 2], collision_meshes=[sheet])
                for time in TIMES:
                    lowest = points(graph, "played", 1 + time)[..., 1].min()
                    self.assertGreater(lowest, -9 - 2 * abs(time - 0.5) - 0.05, time)

    def test_a_strand_that_has_let_go_stays_inside(self):
        ends = ([-3, -20, 0], [3, -20, 0])
        shot = self.drawn(*([along([[0, 0, 0], end], 20, 32)] for end in ends))
        ball = shot.add("ball", "primitive", size=10, center=[0, -10, 0])
        graph = self.with_player(shot, "hair", [1, 2], collision_meshes=[ball])
        first, last = (points(graph, "played", frame)[0] for frame in (1, 2))
        buried = np.linalg.norm([first, last] - np.array([0, -10, 0]), axis=-1).max(0) < 4.5
        self.assertGreater(buried.sum(), 10)
        for time in TIMES:
            P = points(graph, "played", 1 + time)[0]
            np.testing.assert_allclose(P[buried], (first + (last - first) * time)[buried], atol=0.6)
        self.assert_continuous(graph, "played", 1, speed=30)

    def test_fur_on_characters(self):
        for name, clip in (("Fox", "Run"), ("Fox", "Walk"), ("CesiumMan", "0")):
            path = DATA / f"gltf/{name}.glb"
            if not path.exists():
                self.skipTest(f"{path} is missing; set MANE_TEST_DATA")
            shot = mane.Builder(frames=(1, 6))
            character = shot.add("character", "read_mesh", path=path, animation=clip)
            body = shot.add("body", "fit", geometry=character, size=100)
            roots = shot.add("roots", "scatter", mesh=body, count=150 if name == "Fox" else 30)
            hair = shot.add("hair", "grow", roots=roots, length=4, point_count=6)
            settings = {"collide_with_base_mesh": True, "particle_radius": 0.2}
            shot.add("sim", "moov_physics", hair=hair, bending_stiffness=0.1, **settings, **DIRECT)
            graph = self.with_player(shot, "sim", range(1, 7), base_mesh=body)
            for output in ("sim", "played"):
                with self.subTest(name=name, clip=clip, output=output):
                    self.assert_keeps_length(graph, output, 5)
                    self.assert_stays_outside(graph, output, "body", 5)
