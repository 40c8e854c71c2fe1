"""Written velocities are those of the written points."""

import itertools

from command import node
from files import FileTest, strands, triangle

SLIDE = {"keys": [[-9, [0, 0, 0]], [31, [400, 0, 0]]], "interpolation": "linear"}
SHOT = {"frames": [1, 4]}


def simulated(skin):
    return {
        "ball": node("primitive", size=20, segments=8),
        "head": node("transform", {"geometry": "ball"}, translate=SLIDE),
        "roots": node("scatter", {"mesh": skin}, count=5),
        "hair": node("grow", {"roots": "roots"}, length=15, point_count=4),
        "sim": node("moov_physics", {"hair": "hair"}, substep_count=10),
    }


class VelocityTest(FileTest):
    def written(self, nodes, source):
        out = node("write", {"geometry": source}, path="out.abc")
        self.mane("run", self.save({**nodes, "out": out}, **SHOT))
        return self.play("curves", "out.abc", SHOT)

    def assert_roots_slide(self, values):
        for value in values:
            roots = [value["point"]["velocity"][i] for i in value["offsets"][:-1]]
            self.assert_close(roots, [[240, 0, 0]] * len(roots), 0.1)

    def speeds(self, lines, **params):
        scene = {"frames": [1, len(lines)]}
        path = self.copy("curves", self.lines("in.json", *lines), "out.abc", scene, **params)
        values = self.play("curves", path, scene)
        return [[v[0] / 24 for v in value["point"]["velocity"][::2]] for value in values]

    def test_simulated_hair_merged_with_hair_that_rides_the_skin(self):
        nodes = {**simulated("head"), "both": node("merge", {"geometry": ["sim", "hair"]})}
        self.assert_roots_slide(self.written(nodes, "both"))

    def test_a_moving_transform_after_the_simulation(self):
        moved = node("transform", {"geometry": "sim"}, translate=SLIDE)
        self.assert_roots_slide(self.written({**simulated("ball"), "moved": moved}, "moved"))

    def test_a_simulation_that_starts_late(self):
        nodes = simulated("head")
        nodes["sim"]["params"]["start_frame"] = 3
        self.assert_roots_slide(self.written(nodes, "sim"))

    def test_dense_hair_beside_a_cut(self):
        nodes = simulated("head")
        keys = [[1, [0, 0, 0]], [2, [10, 0, 0]], [3, [900, 0, 0]], [5, [920, 0, 0]]]
        nodes["head"]["params"]["translate"] = {**SLIDE, "keys": keys}
        nodes["sim"]["params"]["teleport_distance"] = 100
        nodes["many"] = node("scatter", {"mesh": "head"}, count=20, seed=2)
        nodes["fur"] = node("grow", {"roots": "many"}, point_count=4)
        nodes["dense"] = node("adopt_guides", {"hair": "fur", "guides": "sim"})
        for source in "sim", "dense":
            self.assert_roots_slide(self.written(nodes, source))

    def test_a_true_velocity_is_kept_and_a_false_one_is_not(self):
        def line(t):
            return strands([t * t, t], point={"velocity": [[48 * t, 0, 0]] * 4})

        self.assertEqual(self.speeds([line(t) for t in (3, 4, 5)]), [[6, 1], [8, 1], [10, 1]])

    def test_centred_differences_are_exact_under_constant_acceleration(self):
        lines = [strands([t * t]) for t in range(4)]
        self.assertEqual(self.speeds(lines, velocities="centered"), [[1], [2], [4], [5]])

    def test_beside_a_change_of_counts(self):
        lines = [strands([t, 10 + t, 30 + t][: 2 + (t > 1)]) for t in range(4)]
        self.assertEqual(self.speeds(lines), [[1, 1], [1, 1], [1, 1, 1], [1, 1, 1]])
        self.assertEqual(self.speeds(lines, shutter_samples=2, shutter_open=-0.75)[2], [1, 1, 1])

    def test_strands_that_come_and_go_on_every_frame_are_matched_by_id(self):
        lines = [strands([t * t + t, (t + 1) * t + t], curve={"id": [t, t + 1]}) for t in range(4)]
        self.assertEqual(self.speeds(lines), [[0, 2], [2, 3], [3, 4], [4, 0]])

    def test_strands_without_ids_are_not_mistaken_for_their_neighbours(self):
        self.assertEqual(self.speeds([strands([0, 10, 30]), strands([0, 30])]), [[0] * 3, [0] * 2])

    def test_a_chunk_beside_a_cut_matches_the_whole_run(self):
        lines = [strands([t + 100 * (t > 1)], cut_count=[int(t > 1)]) for t in range(4)]
        self.copy("curves", self.lines("in.json", *lines), "out/a.####.abc", SHOT)
        whole = self.files_in("out")
        self.mane("run", "graph.json", "--frames=3", "--set=out.path=part/a.####.abc")
        self.assertEqual(self.files_in("part"), {"a.0003.abc": whole["a.0003.abc"]})
        self.assertEqual(self.speeds(lines), [[1]] * 4)

    def test_a_cut_on_the_last_frame(self):
        nodes = simulated("head")
        keys = [[1, [0, 0, 0]], [3, [20, 0, 0]], [4, [900, 0, 0]], [5, [910, 0, 0]]]
        nodes["head"]["params"]["translate"] = {**SLIDE, "keys": keys}
        nodes["sim"]["params"]["teleport_distance"] = 100
        self.assert_roots_slide(self.written(nodes, "sim"))

    def test_files_that_end_with_a_cut_keep_their_own_velocities(self):
        own = {"velocity": [[24, 0, 0]] * 2}
        lines = [strands([t + 50 * (t > 1)], cut_count=[int(t > 1)], point=own) for t in range(3)]
        self.assertEqual(self.speeds(lines), [[1]] * 3)
        for frame, line in enumerate(lines, 1):
            self.lines(f"in.{frame:04}.json", line)
        self.copy("curves", "in.####.json", "out.abc", {"frames": [1, 3]})
        last = self.play("curves", "out.abc", {"frames": [3, 3]})[0]
        self.assertEqual(last["point"]["velocity"], own["velocity"])

    def test_a_teleport_that_nothing_marks(self):
        for frame, distance in (2, 900), (3, 40), (4, 40), (5, 900):
            nodes = simulated("head")
            xs = {f: 5 * f + distance * (f >= frame) for f in range(1, 7)}
            keys = [[f, [x, 0, 0]] for f, x in xs.items()]
            nodes["head"]["params"]["translate"] = {**SLIDE, "keys": keys}
            for mode in "auto", "centered":
                nodes["out"] = node("write", {"geometry": "hair"}, path="out.abc", velocities=mode)
                said = self.mane("run", self.save(nodes, frames=[1, 5])).stderr
                self.assertIn(f"jumps by {distance + 5} cm at frame {frame}", said)
                values = self.play("curves", "out.abc", {"frames": [1, 5]})
                expected = [0 if frame == 2 else 120] + [120] * 4
                self.assert_close([v["point"]["velocity"][0][0] for v in values], expected, 0.1)

    def test_a_teleport_while_the_shutter_is_open(self):
        nodes = simulated("head")
        for frame in 1.9, 2, 2.1:
            jump = {"keys": [[1, [0, 0, 0]], [frame, [0, 500, 0]]], "interpolation": "step"}
            nodes["moved"] = node("transform", {"geometry": "hair"}, translate=jump)
            for count in 2, 3, 6:
                out = node("write", {"geometry": "moved"}, path="out.abc", shutter_samples=count)
                self.mane("run", self.save({**nodes, "out": out}, **SHOT))
                self.play("curves", "out.abc", SHOT)
                values = self.dump("reader.json", "file", "--frames=1.75:2.25:0.25")
                self.assert_roots_slide(values)
                heights = [value["point"]["P"][0][1] for value in values]
                self.assert_close(heights, heights[:1] * 3)

    def test_fast_motion_that_starts_or_stops_at_once_is_no_teleport(self):
        for xs in [0, 0, 300, 600, 600], [0, 30, 30, 30, 60], [0, 900]:
            steps = [[b - a] for a, b in itertools.pairwise(xs)]
            self.assertEqual(self.speeds([strands([x]) for x in xs]), steps[:1] + steps)

    def test_chunks_beside_a_teleport_match_the_whole_run(self):
        lines = [triangle(x) for x in (0, 1, 50, 51, 90, 130, 131, 900)]
        self.copy("mesh", self.lines("in.json", *lines), "out/a.####.abc", {"frames": [1, 8]})
        for frames in ["1:8:2"], ["2:3", "4:5", "6:7", "8"], ["3:4"]:
            for each in frames:
                self.mane("run", "graph.json", f"--frames={each}", "--set=out.path=part/a.####.abc")
            self.assertLessEqual(self.files_in("part").items(), self.files_in("out").items())
