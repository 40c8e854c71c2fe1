"""Which moment of a file each frame shows, and what is said when it would freeze or slip."""

import itertools
import math
import struct

from command import node
from files import FileTest, gltf, strands, triangle
from outside import HAS_USD_MODULE

RATES = 24000 / 1001, 24, 25, 30
TIMED = ["abc", "gltf", *["usda"] * HAS_USD_MODULE]


class TimingTest(FileTest):
    def shot(self, extension, first, rate, count=6):
        """A file whose first point is at x = 0, 1, 2 ... from its frame `first`."""
        if extension == "gltf":
            return self.lines("shot.gltf", gltf([(first + i) / rate for i in range(count)], "STEP"))
        source = self.lines("source.json", *(triangle(i, frame=first + i) for i in range(count)))
        scene = {"fps": rate, "frames": [first, first + count - 1]}
        return self.copy("mesh", source, f"shot.{extension}", scene)

    def xs(self, path, first, last, fps=24, **params):
        values = self.play("mesh", path, {"fps": fps, "frames": [first, last]}, **params)
        return [round(value["point"]["P"][0][0], 2) for value in values]

    def test_a_shot_at_1001_plays_by_number_at_any_pair_of_rates(self):
        for extension, rate in itertools.product(TIMED, RATES):
            path = self.shot(extension, 1001, rate)
            for fps in 24, 25:
                with self.subTest(extension=extension, rate=rate, fps=fps):
                    self.assertEqual(self.xs(path, 1001, 1006, fps), [0, 1, 2, 3, 4, 5])
                    named = f"at {rate:.5g} fps, and the scene 1001 to 1006 at {fps} fps"
                    self.assertEqual(named in self.said, rate != fps, self.said)
                    self.assertEqual(bool(self.said), rate != fps)

    def test_each_explicit_timing(self):
        for extension in TIMED:
            path = self.shot(extension, 10, 48)
            self.assertEqual(self.xs(path, 11, 13, timing="frames"), [1, 2, 3])
            self.assertEqual((self.xs(path, 5, 7, timing="seconds"), self.said), ([0, 2, 4], ""))
            self.assertEqual(
                (self.xs(path, 70, 72, timing="first_key"), self.said), ([0, 2, 4], "")
            )

    def test_check_names_both_ranges_and_the_cure_in_every_format(self):
        for extension in *TIMED, "json", "pc2":
            path = self.shot(extension, 500, 24)
            self.assertEqual(self.xs(path, 1001, 1002), [5, 5])
            said = self.mane("check", "reader.json").stderr
            for part in "warning", "frames 500 to 505", "scene 1001 to 1002", "first_key":
                self.assertIn(part, said)
            self.assertEqual(
                (self.xs(path, 1001, 1002, timing="first_key"), self.said), ([0, 1], "")
            )

    def test_a_point_cache_is_timed_like_a_file(self):
        mesh = self.lines("mesh.json", triangle(0))
        cache = self.shot("pc2", 1, 24)
        self.assertEqual(self.xs(mesh, 1001, 1002, point_cache=cache), [5, 5])
        self.assertIn("shot.pc2 has frames 1 to 6", self.mane("check", "reader.json").stderr)
        self.assertEqual(self.xs(mesh, 1001, 1002, point_cache=cache, timing="first_key"), [0, 1])
        cache = self.shot("mdd", 1, 24)
        self.assertEqual(self.xs(mesh, 1005, 1011, point_cache=cache), [0, 1, 2, 3, 4, 5, 5])
        self.assertIn("freezes", self.said)

    def test_a_slip_within_handles_is_reported(self):
        self.xs(self.shot("abc", 991, 24000 / 1001, count=30), 1001, 1005)
        self.assertIn("frame 1001 shows the file's frame 1000;", self.said)

    def test_a_clip_keyed_from_frame_1_starts_at_once_and_loops_evenly(self):
        path = self.shot("gltf", 1, 24, count=4)
        for first in 1, 1001:
            self.assertEqual(self.xs(path, first, first + 7, loop=True), [0, 1, 2, 0, 1, 2, 0, 1])

    def test_an_offset_that_makes_up_for_the_difference_keeps_its_meaning(self):
        path = self.shot("gltf", 1001, 24)
        self.assertEqual(self.xs(path, 1001, 1003, time_offset=-1001), [0, 1, 2])
        self.assertEqual(self.xs(path, 1001, 1003, time_offset=1), [0, 0, 1])
        self.assertEqual(self.xs(self.shot("gltf", 1, 24), 1, 3, time_offset=-1), [0, 1, 2])

    def test_velocities_follow_the_speed_and_stop_with_the_file(self):
        path = self.shot("abc", 1001, 30)
        values = self.play("mesh", path, {"frames": [1001, 1007]})
        self.assert_close([v["point"]["velocity"][0][0] for v in values], [24] * 6 + [0])

    def test_frames_beyond_the_scene_warn_too(self):
        self.xs(self.shot("abc", 1, 24), 1, 6)
        self.assertIn("freezes", self.mane("dump", "reader.json", "file", "--frames=20").stderr)

    def test_a_run_of_the_files_own_frames_does_not_warn_of_the_scenes(self):
        for extension in TIMED:
            nodes = {
                "file": node("read_mesh", path=self.shot(extension, 1001, 24)),
                "roots": node("scatter", {"mesh": "file"}, count=3),
                "out": node("write", {"geometry": "roots"}, path="roots.abc"),
            }
            graph = self.save(nodes)
            for command in ["dump", graph, "file"], ["dump", graph, "roots"], ["run", graph]:
                self.assertNotIn("freezes", self.mane(*command, "--frames=1001:1005").stderr)
                self.assertIn("freezes", self.mane(*command, "--frames=1001:1009").stderr)
            self.assertIn("freezes", self.mane("check", graph).stderr)

    def test_check_follows_a_keyed_offset(self):
        for extension in TIMED:
            path = self.shot(extension, 1001, 24)
            for last, shown in (2, [0, 0.5, 1, 1.5, 2]), (-4, [0, 2, 4, 5, 5]):
                offset = {"keys": [[1001, 0], [1005, last]], "interpolation": "linear"}
                xs = self.xs(path, 1001, 1005, time_offset=offset)
                self.assertEqual(xs[::2], shown[::2])
                for said in self.said, self.mane("check", "reader.json").stderr:
                    self.assertEqual("warning" in said, last < 0)
                    self.assertEqual(
                        "On frame 1004 the keyed `time_offset` of -3" in said, last < 0
                    )

    def test_a_keyed_offset_that_changes_the_timing_is_reported(self):
        offset = {"keys": [[1001, 0], [1003, -1001]], "interpolation": "step"}
        self.xs(self.shot("gltf", 1001, 24), 1001, 1005, time_offset=offset)
        self.assertIn("From frame 1003", self.mane("check", "reader.json").stderr)

    def test_a_bake_that_starts_late(self):
        nodes = {
            "hair": node("read_curves", path=self.lines("hair.json", strands([0]))),
            "played": node("animation_cache", path="hair.bake"),
        }
        graph = self.save(nodes, frames=[1, 8])
        self.mane("bake", graph, "hair", "hair.bake", "--frames=5:8")
        for said in self.mane("check", graph), self.mane("dump", graph, "played", "--frames=1"):
            self.assertRegex(said.stderr, "frame 5 and .* frame 8.*frames 1 to 8.*time_offset")
        self.assertNotIn("warning", self.mane("check", graph, "--set=scene.frames=[5,8]").stderr)
        for offset in -1, -9:
            keyed = f'--set=played.time_offset={{"keys": [[5, 0], [6, {offset}], [8, 0]]}}'
            said = self.mane("check", graph, "--set=scene.frames=[5,8]", keyed).stderr
            self.assertEqual("freezes" in said, offset == -9)


class LostPointTest(FileTest):
    def test_a_strand_with_a_nan_on_one_frame_stays(self):
        for bad, mended in (0, 1), (1, 1), (3, 2):
            roots = [[math.nan if frame == bad else frame, 7] for frame in range(4)]
            self.lines("hair.json", *map(strands, roots))
            for frame, each in enumerate(roots):
                self.lines(f"hair.{frame + 1:04}.json", strands(each))
            for path in "hair.json", "hair.####.json":
                values = self.play("curves", path, {"frames": [1, 4]})
                expected = [mended if frame == bad else frame for frame in range(4)]
                self.assertEqual([value["point"]["P"][0][0] for value in values], expected)
                self.assertEqual({len(value["offsets"]) for value in values}, {3})
                self.assertIn("taken from other frames", self.said)

    def test_so_does_a_mesh_under_a_point_cache(self):
        header = b"POINTCACHE2\0" + struct.pack("<IIffI", 1, 3, 1, 1, 3)
        samples = [struct.pack("<9f", x, 0, 0, 9, 0, 0, 0, 9, 0) for x in (0, math.inf, 4)]
        (self.folder / "skin.pc2").write_bytes(header + b"".join(samples))
        mesh = self.lines("mesh.json", triangle(0))
        values = self.play("mesh", mesh, {"frames": [1, 3]}, point_cache="skin.pc2")
        self.assertEqual([value["point"]["P"][0][0] for value in values], [0, 2, 4])
        self.assertIn("skin.pc2: `P` is a NaN", self.said)
