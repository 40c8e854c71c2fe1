"""No output replaces the graph, an input or another output, and killed runs leave nothing."""

import json
import os
import signal
import struct
import subprocess
import time

from command import MANE, CommandTest, hair_shot, node

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


class Overwrites(CommandTest):
    def setUp(self):
        super().setUp()
        (self.folder / "in.obj").write_text(TRIANGLE)
        self.nodes = {
            "mesh": node("read_mesh", path="in.obj"),
            "roots": node("scatter", {"mesh": "mesh"}, count=3),
            "hair": node("grow", {"roots": "roots"}),
            "out": node("write", {"geometry": "hair"}, path="out.obj"),
        }
        self.graph = self.save(self.nodes, frames=[1, 3])

    def everything(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

    def refused(self, reason, *arguments):
        before = self.everything()
        self.assertIn(reason, self.mane(*arguments, status=2).stderr)
        self.assertEqual(self.everything(), before)

    def spellings(self, name):
        """Of a file that need not exist."""
        stem, extension = os.path.splitext(name)
        (self.folder / f"{stem}_link{extension}").symlink_to(name)
        (self.folder / f"{stem}_deep/er").mkdir(parents=True)
        (self.folder / f"{stem}_short").symlink_to(f"{stem}_deep/er")
        yield from (name, f".//{name}", f"{self.folder}/{name}", f"missing/../{name}")
        yield from (f"{stem}_link{extension}", f"{stem}_short/../../{name}")
        if (self.folder / name).exists():
            os.link(self.folder / name, self.folder / f"{stem}_hard{extension}")
            yield f"{stem}_hard{extension}"

    def test_the_graph_and_its_inputs_survive_every_kind_of_output(self):
        for victim, reason in (self.graph, "which is the graph"), ("in.obj", "which the run reads"):
            for path in self.spellings(victim):
                with self.subTest(path=path):
                    self.refused(reason, "run", self.graph, f"--set=out.path={path}")
                    self.refused(reason, "bake", self.graph, "hair", path)
                    self.refused(reason, "run", self.graph, f"--report={path}")
            self.refused(reason, "dump", self.graph, "hair", f"--report={victim}")
            self.refused(reason, "bake", self.graph, "hair", "b.bake", f"--report={victim}")
            for sink, port in ("preview", "geometry"), ("check_shot", "hair"):
                nodes = {**self.nodes, "out": node(sink, {port: "hair"}, path=victim)}
                self.refused(reason, "run", self.save(nodes))
            self.save(self.nodes)

    def test_outputs_do_not_replace_each_other(self):
        self.save({**self.nodes, "other": node("write", {"geometry": "mesh"}, path="other.obj")})
        for path in list(self.spellings("out.obj"))[1:]:
            for command in ["run"], ["check"], ["farm", "--dry-run"]:
                self.refused('"out" writes', *command, self.graph, f"--set=other.path={path}")
        self.refused('"out" writes', "run", self.graph, "--report=out.obj")
        self.refused("another output", "bake", self.graph, "hair", "b", "--report=./b")
        sequence = ["run", self.graph, "--set=out.path=f.####.obj", "--set=other.path=f.0003.obj"]
        self.refused("f.0003.obj", *sequence, "--frames=1:3")
        self.mane(*sequence, "--frames=1:2")

    def test_files_that_no_parameter_spells_out_are_inputs_too(self):
        for frame in 1, 2, 3:
            (self.folder / f"in{frame}.obj").write_text(TRIANGLE)
        sequence = ["run", self.graph, "--set=mesh.path=in####.obj"]
        self.refused("in3.obj, which the run reads", *sequence, "--set=out.path=in3.obj")
        for _ in range(2):
            self.mane(*sequence, "--set=out.path=in2####.obj")

        points = struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)
        (self.folder / "points.bin").write_bytes(points)
        gltf = {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": len(points)}],
            "buffers": [{"uri": "points.bin", "byteLength": len(points)}],
        }
        (self.folder / "in.gltf").write_text(json.dumps(gltf))
        self.refused("reads", "bake", self.graph, "hair", "points.bin", "--set=mesh.path=in.gltf")

    def test_frames_of_an_input_sequence_that_the_run_does_not_read_survive(self):
        unread = ["in.0050.obj", "in.51.obj", "in.-0002.obj", "in.0007.25.obj"]
        for name in "in.0001.obj", "in.0002.obj", "in.0003.obj", "in.old.obj", *unread:
            (self.folder / name).write_text(TRIANGLE)
        run = ["run", self.graph, "--set=mesh.path=in.####.obj"]
        for path in *unread, *self.spellings("in.0050.obj"):
            self.refused("a frame of a sequence", *run, f"--set=out.path={path}", "--frames=1")
        self.refused("a frame of a sequence", *run, "--report=in.0050.obj")
        self.mane(*run, "--set=out.path=in.old.obj", "--frames=1")

    def test_a_bake_may_replace_what_only_a_later_node_plays(self):
        self.save({**self.nodes, "play": node("animation_cache", {"hair": "hair"}, path="h.bake")})
        for _ in range(2):
            self.mane("bake", self.graph, "hair", "h.bake", "--report=/dev/null")
        self.refused("which the run reads", "bake", self.graph, "play", "h.bake")

    def test_frames_that_are_hard_links_to_each_other_are_written_again(self):
        (self.folder / "f.0001.obj").write_text("")
        os.link(self.folder / "f.0001.obj", self.folder / "f.0002.obj")
        self.mane("run", self.graph, "--set=out.path=f.####.obj")
        self.assertEqual((self.folder / "f.0002.obj").stat().st_nlink, 1)

    def test_a_later_run_clears_what_a_killed_one_left_but_not_what_a_live_one_holds(self):
        shot = self.save(hair_shot(), "long.json", frames=[1, 100000])
        command = [MANE, "run", shot, "--node=whole", "--quiet"]
        with subprocess.Popen(command, cwd=self.folder) as process:
            try:
                while not (held := list(self.folder.glob(".mane-*"))) and process.poll() is None:
                    time.sleep(0.01)
                process.send_signal(signal.SIGSTOP)
                self.mane("run", self.graph)
                self.assertTrue(held[0].exists())
            finally:
                process.kill()
        foreign = [self.folder / f".mane-{digit * 32}.abc" for digit in "ab"]
        users = self.folder / ".mane-notes.txt"
        for path in *foreign, users:
            path.write_text("")
        for path in foreign[0], users:
            os.utime(path, (0, time.time() - 25 * 3600))
        self.mane("run", self.graph)
        self.assertEqual(sorted(self.folder.glob(".mane-*")), [foreign[1], users])
