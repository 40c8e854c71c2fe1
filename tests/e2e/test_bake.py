"""`mane bake` and `animation_cache`."""

import json
import random
import shutil
import struct
import subprocess

import numpy as np
from command import BUILD, MANE, CommandTest, hair_shot, node


class Bake(CommandTest):
    def setUp(self):
        super().setUp()
        nodes = {**hair_shot(), "play": node("animation_cache", {"hair": "sim"}, path="sim.bake")}
        self.graph = self.save(nodes, frames=[1, 8])
        self.mane("bake", self.graph, "sim", "sim.bake")

    def points(self, output, frame, *settings, name="P"):
        overrides = [f"--set={setting}" for setting in settings]
        return np.array(
            self.dump(self.graph, output, f"--frames={frame}", *overrides)[0]["point"][name]
        )

    def test_it_plays_the_very_bytes_and_evaluates_nothing_upstream(self):
        played = self.mane("dump", self.graph, "play", "--digest", "--report=r")
        self.assertEqual(played.stdout, self.mane("dump", self.graph, "sim", "--digest").stdout)
        self.assertEqual(played.stderr, "")
        report = json.loads((self.folder / "r").read_text())["nodes"]
        self.assertEqual([name for name, entry in report.items() if entry["computed"]], ["play"])

    def test_playing_outside_its_frames_is_reported_also_by_check(self):
        self.assertNotIn("warning", self.mane("check", self.graph).stderr)
        for frames, frozen, warning in (
            ("4:8", 1, "starts at its frame 4"),
            ("1:5", 8, "ends at its frame 5"),
        ):
            self.mane("bake", self.graph, "sim", "sim.bake", f"--frames={frames}")
            self.assertIn(warning, self.mane("check", self.graph).stderr)
            dump = ["dump", self.graph, "play", "--digest"]
            self.assertIn(warning, self.mane(*dump, f"--frames={frozen}").stderr)
            self.assertEqual(self.mane(*dump).stderr.count("warning"), 1)
            self.assertEqual(self.mane(*dump, "--frames=3.75:5.25:0.25").stderr, "")

    def test_a_writer_that_looks_past_a_cut_on_the_last_frame_is_no_freeze(self):
        nodes = hair_shot()
        leap = {"interpolation": "step", "keys": [[1, [0, 0, 0]], [8, [500, 0, 0]]]}
        nodes["turn"]["params"]["translate"] = leap
        nodes["play"] = node("animation_cache", {"hair": "sim"}, path="sim.bake")
        nodes["out"] = node("write", {"geometry": "play"}, path="out.abc")
        self.save(nodes, frames=[1, 8])
        self.mane("bake", self.graph, "sim", "sim.bake")
        run = ["run", self.graph, "--node=out"]
        self.assertNotIn("freezes", self.mane(*run).stderr)
        self.assertIn("freezes", self.mane(*run, "--frames=1:10").stderr)
        self.assertIn("freezes", self.mane(*run, "--frames=9").stderr)

    def test_time_and_blend(self):
        at = {frame: self.points("sim", frame) for frame in (1, 3, 4, 5, 8)}
        np.testing.assert_array_equal(self.points("play", 5, "play.time_offset=2"), at[3])
        np.testing.assert_array_equal(self.points("play", 3, "play.time_scale=2"), at[5])
        np.testing.assert_array_equal(self.points("play", -4), at[1])
        np.testing.assert_array_equal(self.points("play", 20), at[8])
        np.testing.assert_allclose(self.points("play", 3.25), self.points("sim", 3.25), atol=0.02)
        blended = self.points("play", 5, "play.time_offset=2", "play.blend=0.25")
        np.testing.assert_allclose(blended, 0.75 * at[5] + 0.25 * at[3], atol=1e-5)
        velocity = self.points("sim", 5, name="velocity")
        np.testing.assert_allclose(
            self.points("play", 3, "play.time_scale=2", name="velocity"), 2 * velocity, rtol=1e-6
        )
        self.assertFalse(self.points("play", 20, name="velocity").any())
        done = self.mane(
            "dump", self.graph, "play", "--set=play.blend=0.5", "--set=roots.count=7", status=1
        )
        self.assertIn("cannot blend", done.stderr)

    def test_it_is_converted_to_another_scene(self):
        x, y, z = self.points("sim", 4).T
        played = self.points("play", 4, "scene.units=m", "scene.up=z")
        np.testing.assert_allclose(played, np.array([x, -z, y]).T / 100, atol=1e-7)

    def test_a_bake_that_no_longer_matches_is_stale(self):
        keys = json.dumps({"keys": [[6, [0, 0, 0]], [7, [0, 1, 0]]]})
        for command in (["check", self.graph], ["dump", self.graph, "play", "--digest"]):
            warnings = self.mane(*command, f"--set=collider.translate={keys}").stderr
            self.assertEqual(warnings.count("is stale"), 1)
            self.assertIn("its frame 7", warnings)
            unrelated = ["--set=clumps.weight=0", "--set=scene.frames=[1,9]", "--set=sim.mass=1"]
            self.assertNotIn("stale", self.mane(*command, *unrelated).stderr)

    def test_a_rebuilt_plugin_does_not_make_it_stale(self):
        shutil.copytree(BUILD / "lib", self.folder / "lib", symlinks=True)
        with (self.folder / "lib/mane/moov_physics.so").open("ab") as plugin:
            plugin.write(b"rebuilt")
        cached = ["run", self.graph, "--node=sim", "--cache=cache", "--report=r"]
        self.mane(*cached)
        self.environment["LD_LIBRARY_PATH"] = str(self.folder / "lib")
        self.mane(*cached)
        self.assertEqual(json.loads((self.folder / "r").read_text())["nodes"]["sim"]["computed"], 8)
        self.assertEqual(self.mane("check", self.graph, "--quiet").stderr, "")

    def test_a_bake_replaced_in_mid_run_does_not_poison_the_cache(self):
        nodes = {"play": node("animation_cache", path="sim.bake")}
        nodes["sim"] = node("oscillator", {"hair": "play"})
        self.mane("bake", self.graph, "hair", "other.bake")
        original = (self.folder / "sim.bake").read_bytes()
        command = ["dump", self.save(nodes, frames=[1, 60]), "sim"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen([MANE, *command, "--cache=cache"], cwd=self.folder, **pipes) as run:
            run.stdout.readline()
            (self.folder / "other.bake").replace(self.folder / "sim.bake")
            self.assertIn(b"changed while it was in use", run.communicate()[1])
        (self.folder / "sim.bake").write_bytes(original)
        cached = self.mane(*command, "--digest", "--cache=cache")
        self.assertEqual(cached.stdout, self.mane(*command, "--digest").stdout)

    def test_strands_with_other_ids_are_not_blended_and_files_may_move(self):
        def line(frame, ids):
            points = {"P": [[10 * i, 0, 0] for i in ids]}
            curves = {"offsets": [0, 1, 2], "point": points, "curve": {"id": ids}}
            return json.dumps({"frame": frame, "type": "curves", **curves}) + "\n"

        for name in ("here.json", "there.json"):
            (self.folder / name).write_text(line(1, [0, 1]) + line(2, [1, 2]))
        self.save(
            {
                "sim": node("read_curves", path="here.json"),
                "play": node("animation_cache", {"hair": "sim"}, path="sim.bake"),
            },
            frames=[1, 2],
        )
        self.mane("bake", self.graph, "sim", "sim.bake")
        self.assertEqual(list(self.points("play", 1.25)[:, 0]), [0, 10])
        done = self.mane("dump", self.graph, "play", "--set=sim.path=there.json", "--frames=3")
        self.assertNotIn("stale", done.stderr)
        self.assertIn("ends at its frame 2", done.stderr)

    def test_the_format_is_as_documented(self):
        data = (self.folder / "sim.bake").read_bytes()
        self.assertEqual(data[:16], b"MANEBAKE" + struct.pack("<Q", 1))
        index, size = struct.unpack_from("<QQ", data, len(data) - 32)
        self.assertEqual(struct.unpack_from("<5dQ", data, index), (24, 1, 1, 1, 1, 1))
        records = list(struct.iter_unpack("<d16xQQ16x", data[index + 48 : index + size]))
        self.assertEqual([record[0] for record in records], list(range(1, 9)))
        outline = data[records[3][1] :][: records[3][2]]
        self.assertTrue(outline.startswith(b"curves\0"))
        at = outline.index(b"point\0P\0") + 8
        scalar, components, count, offset = struct.unpack_from("<IIQQ", outline, at)
        self.assertEqual((scalar, components), (0, 3))
        stored = np.frombuffer(data, "<f4", 3 * count, offset).reshape(-1, 3)
        np.testing.assert_array_equal(stored, self.points("sim", 4).astype("f4"))

    def test_a_damaged_bake_is_refused_by_name(self):
        path = self.folder / "sim.bake"
        data = path.read_bytes()
        dice = random.Random(3)
        for trial in range(40):
            damaged = bytearray(data[: dice.randrange(len(data))] if trial % 2 else data)
            if trial % 2 == 0:
                damaged[dice.choice([dice.randrange(len(data)), -dice.randrange(600)])] ^= 0x10
            path.write_bytes(damaged)
            done = self.mane("dump", self.graph, "play", "--digest", status=1)
            self.assertIn("cannot read the bake sim.bake", done.stderr)
        path.write_bytes(data[:8] + struct.pack("<Q", 2) + data[16:])
        self.assertIn("format version 2", self.mane("dump", self.graph, "play", status=1).stderr)

    def test_a_failed_bake_leaves_the_earlier_one(self):
        before = self.files_in(".")
        self.mane("bake", self.graph, "sim", "sim.bake", "--set=sim.mass_channel=absent", status=1)
        self.assertEqual(self.files_in("."), before)
        self.assertEqual(list(self.folder.glob(".*")), [])
