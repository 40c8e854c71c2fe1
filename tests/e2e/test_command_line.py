"""The subcommands, their flags and their exit codes."""

import json
import os
import pty
import resource
import signal
import subprocess
import time

from command import MANE, CommandTest, hair_shot, node

LOGGED = {
    "t": node("clock"),
    "c": node("constant", value=10),
    "s": node("sum", {"in": "t", "others": ["c"]}),
    "m": node("misbehave", {"in": "s"}),
    "out": node("log", {"in": "m"}, path="shots/log.txt"),
}


class Run(CommandTest):
    def test_run_writes_under_out_and_reports_every_node(self):
        graph = self.save({**LOGGED, "idle": node("echo")}, frames=[1, 3])
        done = self.mane("run", graph, "--out", "renders", "--report", "report.json")
        self.assertEqual(done.stdout, "")
        self.assertIn("3 of 3 frames", done.stderr)
        self.assertEqual((self.folder / "renders/shots/log.txt").read_text(), "1:11 2:12 3:13 ")
        report = json.loads((self.folder / "report.json").read_text())
        computed = {name: entry["computed"] for name, entry in report["nodes"].items()}
        self.assertEqual(computed, {"t": 3, "c": 1, "s": 3, "m": 3, "out": 3, "idle": 0})
        self.assertEqual(set(report["nodes"]["c"]), {"computed", "bound", "cached", "seconds"})
        self.assertEqual(report["nodes"]["c"]["cached"], 2)
        self.assertGreater(report["seconds"], 0)

    def test_named_nodes_replace_the_sinks(self):
        done = self.mane("run", self.save(LOGGED), "--node", "s", "--quiet", "--report=r.json")
        self.assertEqual(done.stderr, "")
        self.assertFalse((self.folder / "shots").exists())
        self.assertEqual(
            json.loads((self.folder / "r.json").read_text())["nodes"]["s"]["computed"], 1
        )

    def test_frames_and_overrides(self):
        graph = self.save(LOGGED)
        lines = self.dump(
            graph, "s", "--frames", "1:2:0.5", "--frames=9:8:-1", "--set", "c.value=0"
        )
        self.assertEqual(
            [(v["frame"], v["x"]) for v in lines], [(f, [f]) for f in (1, 1.5, 2, 9, 8)]
        )
        digests = self.mane("dump", graph, "c", "--digest", "--set", "scene.frames=[4,5]").stdout
        self.assertRegex(digests, r"^4 ([0-9a-f]{32})\n5 \1\n$")

    def test_numbers_may_be_typed_without_a_zero(self):
        graph = self.save(hair_shot(), "typed.json")

        def digest(setting):
            return self.mane("dump", graph, "hair", "--digest", f"--set={setting}").stdout

        for typed, proper in (".5", "0.5"), ("+.5", "0.5"), ("2.", "2"), ("5.e-1", "0.5"):
            self.assertEqual(digest(f"scene.density={typed}"), digest(f"scene.density={proper}"))
        self.assertEqual(digest("head.center=[.5,-.5,+1.]"), digest("head.center=[0.5,-0.5,1]"))
        self.mane("check", graph, "--set=scene.density=.5x", status=2)
        self.mane(
            "run", graph, "--node=whole", '--set=whole.path=".5 [.5].usda"', "--set=whole.name=.5"
        )
        self.assertTrue((self.folder / ".5 [.5].usda").exists())

    def test_input_paths_start_at_the_graph(self):
        graph = self.save({"r": node("read_number", path="n.txt")}, "shot/graph.json")
        for path, number in (("shot/n.txt", "1"), ("n.txt", "2"), ("mine.txt", "3")):
            (self.folder / path).write_text(number)
        self.assertEqual(self.dump(graph, "r")[0]["x"], [1])
        self.assertEqual(self.dump(graph, "r", "--set", "r.path=n.txt")[0]["x"], [1])
        self.assertEqual(self.dump(graph, "r", "--set", "r.path=mine.txt")[0]["x"], [3])

    def test_scripts_can_be_refused(self):
        graph = self.save({"e": node("echo")})
        self.mane("check", graph, "--no-scripts")
        done = self.mane("check", graph, "--no-scripts", "--set=e.source=a.py", status=2)
        self.assertIn('"source" names a script', done.stderr)

    def test_a_shot_computes_each_frame_once(self):
        self.mane("run", self.save(hair_shot(), frames=[1, 12]), "--report=r.json")
        report = json.loads((self.folder / "r.json").read_text())["nodes"]
        self.assertEqual({entry["computed"] for entry in report.values()}, {1, 12})

    def test_a_shot_of_one_frame_looks_ahead_only_for_velocities_that_it_lacks(self):
        for source, steps in (("sim", 1), ("turn", 2)):
            nodes = {**hair_shot(), "whole": node("write", {"geometry": source}, path="hair.usda")}
            done = self.mane("run", self.save(nodes), "--node=whole", "--report=r.json", "--quiet")
            report = json.loads((self.folder / "r.json").read_text())["nodes"]
            self.assertEqual((report[source]["computed"], done.stderr), (steps, ""))

    def test_check_looks_at_files_and_formats(self):
        graph = self.save({**hair_shot(), "head": node("read_mesh", path="absent.obj")})
        self.assertIn("cannot read absent.obj", self.mane("check", graph).stderr)
        self.mane("check", graph, "--set=whole.path=hair.xyz", status=2)

    def test_an_output_that_is_a_link_stays_one(self):
        (self.folder / "target").write_text("")
        (self.folder / "link").symlink_to("target")
        self.mane("run", self.save(LOGGED), "--set=out.path=link")
        self.assertEqual((self.folder / "target").read_text(), "1:11 ")

    def test_bad_calls(self):
        graph = self.save(LOGGED)
        for arguments, message in [
            (["frobnicate"], "unknown command"),
            (["run"], "too few arguments"),
            (["run", "absent.json"], "cannot read the graph"),
            (["run", graph, "--digest"], "unknown flag"),
            (["run", graph, "--threads"], "needs a value"),
            (["run", graph, "--threads", "0"], "--threads takes"),
            (["run", graph, "--memory", "lots"], "--memory takes"),
            (["run", graph, "--frames", "1:x"], "--frames takes"),
            (["run", graph, "--frames", "5:1"], "never reaches its end"),
            (["run", graph, "--frames", "1e9"], "beyond the limit"),
            (["run", graph, "--plugins", "absent"], "cannot read absent"),
            (["run", graph, "--node", "ot"], 'did you mean "out"?'),
            (["run", graph, "--set", "c.valu=1"], 'did you mean "value"?'),
            (["run", graph, "--set", "cc.value=1"], 'did you mean "c"?'),
            (["run", graph, "--set", "c.value=[1,"], "the text ends here"),
            (["run", graph, "--set", "c"], "expected node.param=JSON"),
            (["dump", graph, "out"], "is a sink"),
            (["ops", "clok"], 'did you mean "clock"?'),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.mane(*arguments, status=2).stderr)
        self.environment["MANE_SIMD"] = "sse9"
        self.assertIn("MANE_SIMD", self.mane("run", graph, status=2).stderr)

    def test_failures_and_failed_checks(self):
        graph = self.save(LOGGED, frames=[1, 500])
        self.assertIn("as asked", self.mane("run", graph, "--set", "m.fault=fail", status=1).stderr)
        self.mane("check", graph, "--set", "m.fault=fail")

        def fill_the_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.mane("run", graph, status=1, preexec_fn=fill_the_disk)
        self.assertEqual(os.listdir(self.folder / "shots"), [])
        self.mane("run", graph, "--set", "out.limit=509", status=3)

    def test_a_crash_names_the_plugin_node_and_frame(self):
        graph = self.save(LOGGED, frames=[1, 5])
        for threads in (1, 3):
            done = self.mane(
                "run",
                graph,
                "--set=m.fault=crash",
                "--set=m.from=13",
                "--threads",
                threads,
                status=1,
            )
            self.assertRegex(
                done.stderr, r'node "m" \(misbehave\), frame 3: plugin \S+/numbers.so crashed'
            )

    def test_an_interrupted_run_leaves_the_earlier_file_whole(self):
        self.mane("run", self.save(LOGGED))
        command = [MANE, "run", "graph.json", "--quiet", "--frames", "1:1000000"]
        with subprocess.Popen(command, cwd=self.folder, env=self.environment) as process:
            while process.poll() is None and len(os.listdir(self.folder / "shots")) < 2:
                time.sleep(0.005)
            process.send_signal(signal.SIGINT)
        self.assertEqual(process.returncode, 130)
        self.assertEqual(os.listdir(self.folder / "shots"), ["log.txt"])
        self.assertEqual((self.folder / "shots/log.txt").read_text(), "1:11 ")

    def test_a_terminal_gets_a_bar(self):
        screen, terminal = pty.openpty()
        command = [MANE, "run", self.save(LOGGED, frames=[1, 3])]
        subprocess.run(command, cwd=self.folder, env=self.environment, stderr=terminal, check=True)
        self.assertRegex(os.read(screen, 4096).decode(), r"\r\[ +\] 0/3 frames")
        os.close(screen)
        os.close(terminal)


class Descriptions(CommandTest):
    def test_ops(self):
        self.assertRegex(self.mane("ops").stdout, r"(?m)^scatter +\w")
        self.assertIn("steps  (int from 1 to 100; default 3)", self.mane("ops", "echo").stdout)
        described = json.loads(self.mane("ops", "--json").stdout)
        defaults = [op["params"][0]["default"] for op in described if op["name"] == "versioned"]
        self.assertEqual(defaults, [10, 20])
        params = json.loads(self.mane("ops", "echo", "--json").stdout)["params"]
        commented = [param["default"] for param in params if param["name"] == "taper"]
        self.assertEqual(commented, [[[0, 1], [1, 1]]])

    def test_every_operator_explains_itself(self):
        del self.environment["MANE_PLUGIN_PATH"]
        for op in json.loads(self.mane("ops", "--json").stdout):
            for part in (op, *op["inputs"], *op["outputs"], *op["params"]):
                self.assertTrue(part["help"], f"{op['name']}: {part['name']} has no help")

    def test_graphviz_reads_the_graph_whatever_its_names(self):
        name = 'a "b" \\ <c> &amp;\n'
        graph = self.save({name: node("clock"), "s": node("sum", {"in": name, "others": name})})
        dot = self.mane("graph", graph).stdout
        drawn = subprocess.run(
            ["dot", "-Tjson"], input=dot, capture_output=True, text=True, check=True
        )
        drawing = json.loads(drawn.stdout)
        self.assertEqual((len(drawing["objects"]), len(drawing["edges"])), (2, 2))
        shown = [item["text"] for item in drawing["objects"][0]["_ldraw_"] if "text" in item]
        self.assertEqual(shown, [name.replace("\n", "␊"), "clock"])
