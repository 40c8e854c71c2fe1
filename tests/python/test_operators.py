"""Operators written in Python, inside this Python and inside the command."""

import builtins
import gc
import json
import re
import weakref

import mane
import numpy as np
from command import ROOT
from common import PythonTest, groom
from outside import needs_usd_module

LAG = """
    class Lag(mane.Operator):
        hair = mane.Input("curves")
        lift = mane.Float(1, stages=mane.Stage.BIND)
        noise = mane.Float(0)

        def declare(self, call):
            call.need_start(2)

        def bind(self, call):
            self.offset = np.float32([0, self.lift, 0])

        def start(self, call):
            self.P = self.hair.P
            self.memo = {"steps": (0,), 5: np.random.default_rng(1), "on": np.ones((2, 2, 2), bool)}

        def step(self, call):
            self.P += call.before("hair").P - self.P + self.noise * self.memo[5].random()
            self.memo["steps"] = (self.memo["steps"][0] + 1,)

        def evaluate(self, call):
            steps = np.full(len(self.P), self.memo["steps"][0] * self.memo["on"].all())
            return self.hair.with_point(P=self.P + self.offset, steps=steps)
"""


class Operators(PythonTest):
    def graph(self, code, op="probe", engine=None, **params):
        self.builder = mane.Builder(frames=(1, 9))
        slide = mane.keys({1: [0, 0, 0], 9: [8, 0, 0]})
        moved = self.builder.add(
            "moved", "transform", geometry=groom(self.builder), translate=slide
        )
        self.builder.add("it", op, hair=moved, **params)
        self.builder.save(self.folder / "graph.json")
        plugin = self.write("plugins/plugin.py", code)
        return self.builder.build(engine=self.engine(plugins=[plugin], **(engine or {})))

    def probe(self, *lines):
        head = (
            "class Probe(mane.Operator):\n hair = mane.Input('curves')\n def evaluate(self, call):"
        )
        return self.graph("\n  ".join([head, *lines]))

    def test_the_operator_of_the_manual(self):
        manual = (ROOT / "docs/python.md").read_text()
        code = re.search(r"```python\n(# wave.py.*?)```", manual, re.DOTALL)[1]
        graph = self.graph(code, "wave", amplitude=2, direction=[0, 0, 1])
        before, after = graph.evaluate("moved", 7), graph.evaluate("it", 7)
        u = np.tile(np.linspace(0, 1, 6), 20)
        expected = np.outer(2 * u * np.sin(2 * np.pi * (u - 0.25)), [0, 0, 1])
        np.testing.assert_allclose(after.P - before.P, expected, atol=1e-4)
        self.assertTrue(np.shares_memory(before.point["width"], after.point["width"]))
        printed = self.mane("dump", "graph.json", "it", "--digest", "--plugins", "plugins").stdout
        self.assertIn(f"7 {graph.digest('it', 7)}", printed)

    def test_every_kind_of_parameter_and_port(self):
        code = """
            class Probe(mane.Operator):
                hair = mane.Input("curves")
                none = mane.OptionalInput("mesh")
                many = mane.InputList("*")
                outputs = [mane.Output("hair", passes="hair"), mane.Output("line", "curves")]
                b, i, f = mane.Bool(True), mane.Int(2, max=5), mane.Float(None)
                v, s, c = mane.Vec3((1, 2, 3)), mane.String("é"), mane.Channel("id")
                e, r, j = mane.Enum(["a", "b_c"]), mane.Ramp([[0, 2], [1, 4]]), mane.Json({"k": 1})

                def evaluate(self, call):
                    seen = [self.b, self.i, self.f, list(self.v), self.s, self.c, self.e]
                    call.note(str([*seen, float(self.r(0.5)), self.j, self.none, len(self.many)]))
                    line = mane.Value.curves([0, 2], [[0, 0, 0], [0, self.f, 0]])
                    return {"hair": self.hair, "line": line}
        """
        graph = self.graph(code, f=0.5, e="BC", many=[mane.Link("head"), mane.Link("roots")])
        self.assertEqual(graph.evaluate("it.line").P[1, 1], 0.5)
        seen = "[True, 2, 0.5, [1.0, 2.0, 3.0], 'é', 'id', 'b_c', 3.0, {'k': 1}, None, 2]"
        self.assertIn(seen, self.messages[-1])
        self.assertEqual(graph.digest("it"), graph.digest("moved"))
        for target, wrong in (("it.i", 6), ("it.f", None)):
            self.assertRaises(mane.GraphError, graph.set, target, wrong)

    def test_a_simulation_binds_steps_and_blends(self):
        graph = self.graph(LAG, "lag")
        self.assertEqual(graph.digest("it", 1), graph.digest("moved", 1))
        for frame in (6, 4.5):
            expected = graph.evaluate("moved", frame - 1).P + [0, 1, 0]
            np.testing.assert_allclose(graph.evaluate("it", frame).P, expected, atol=1e-5)
        self.assertEqual(graph.evaluate("it", 6).point["steps"][0], 4)
        self.assertEqual(graph.nodes["it"].bound, 1)

    def test_a_resumed_simulation_is_the_same_and_an_edit_is_not_served_stale(self):
        whole = self.graph(LAG, "lag", noise=1).digest("it", 8)
        cached = {"cache": self.folder / "cache", "threads": 3}
        self.graph(LAG, "lag", cached, noise=1).evaluate("it", 5)
        gc.collect()
        resumed = self.graph(LAG, "lag", cached, noise=1)
        self.assertEqual(resumed.digest("it", 8), whole)
        self.assertEqual(resumed.nodes["it"].computed, 3)
        edited = self.graph(LAG.replace("rng(1)", "rng(2)"), "lag", cached, noise=1)
        self.assertNotEqual(edited.digest("it", 8), whole)

    def test_modules_beside_the_file_are_imported_and_are_in_the_key(self):
        self.write("plugins/_shapes.py", "from tools import lift\nclass Base(mane.Operator): pass")
        self.write("plugins/tools/__init__.py", "from .sizes import lift")
        self.write("plugins/math.py", "raise SystemExit")
        for lift, late, computed in ((1, 10, 1), (2, 10, 1), (2, 20, 1), (1, 10, 0)):
            self.write("plugins/tools/sizes.py", f"from . import deep\nlift = {lift}")
            self.write("plugins/tools/deep/late.py", f"lift = {late}")
            code = """
                import math, _shapes
                class Probe(_shapes.Base):
                    hair = mane.Input("curves")
                    def evaluate(self, call):
                        import tools.deep.late
                        lift = math.fsum([_shapes.lift, tools.deep.late.lift])
                        __import__("time").sleep(0.01)  # dear enough for the disk cache
                        return self.hair.with_point(P=self.hair.P + lift)
            """
            before = self.graph(code).evaluate("moved").P
            flags = ("--frames=1", "--plugins=plugins", "--cache=cache", "--report=r")
            done = self.mane("dump", "graph.json", "it", *flags)
            self.assertEqual(done.stderr, "")
            after = json.loads(done.stdout)["point"]["P"]
            np.testing.assert_allclose(after - before, lift + late, atol=1e-4)
            report = json.loads((self.folder / "r").read_text())
            self.assertEqual(report["nodes"]["it"]["computed"], computed)

    def test_faults_become_node_errors(self):
        for line, expected in {
            "return 1 / 0": r'(?s)node "it".*ZeroDivisionError.*plugin.py", line 6.*1 / 0',
            "self.hair.P[0] = 1": "read-only",
            "raise SystemExit(3)": "SystemExit",
            "return None": "must be a mane.Value",
            "return {'fur': self.hair}": "must return the outputs",
            "return self.hair.with_point(P=self.hair.P * np.nan)": "NaN in strand 0",
            "return self.hair.with_curve(id=[0.5] * 20)": "cannot hold",
            "return self.hair.with_point(a=np.zeros((2, 2, 2)))": "shape",
            "return call.frame": "need_time",
        }.items():
            with self.subTest(line), self.assertRaisesRegex(mane.EvaluationError, expected):
                self.probe(line).evaluate("it")

    def test_inputs_and_empty_arrays_are_not_copied(self):
        graph = self.probe(
            "P = np.add(self.hair.P, 1, out=call.empty(self.hair.P.shape))",
            "call.note(f'{self.hair.P.ctypes.data} {P.ctypes.data}')",
            "return self.hair.with_point(P=P)",
        )
        addresses = [str(graph.evaluate(name).P.ctypes.data) for name in ("moved", "it")]
        self.assertEqual(self.messages[-1].split()[-2:], addresses)

    def test_hoarded_views_outlive_the_engine_and_cannot_change_a_result(self):
        graph = self.probe(
            "P = np.add(self.hair.P, 1, out=call.empty(self.hair.P.shape))",
            "__import__('builtins').hoard = [self.hair.P[:], P[:], call]",
            "return self.hair.with_point(P=P)",
        )
        digest, expected = graph.digest("it"), graph.evaluate("moved").P.copy()
        read, written, call = vars(builtins).pop("hoard")
        written[:] = 0
        self.assertEqual(graph.digest("it"), digest)
        handle = weakref.ref(graph.engine.handle)
        del graph
        gc.collect()
        self.assertIsNone(handle())
        np.testing.assert_array_equal(read, expected)
        self.assertRaises(RuntimeError, call.need_time)

    def test_many_nodes_on_many_threads_beside_broken_files(self):
        self.graph(LAG + "\n    print('chatter')", "lag")
        self.write("plugins/broken.py", "class Operator(:")
        self.write("plugins/other.py", "open('ran', 'w')")
        lags = [
            self.builder.add(f"lag{i}", "lag", hair=mane.Link("moved"), noise=i) for i in range(6)
        ]
        self.builder.add("sim", "moov_physics", hair=lags[0], script_inputs=lags, substep_count=1)
        self.builder.save(self.folder / "graph.json")
        dump = ("dump", "graph.json", "sim", "--frames=5", "--plugins=plugins")
        alone, together = self.mane(*dump, "--threads=1"), self.mane(*dump, "--threads=6")
        self.assertEqual(json.loads(alone.stdout), json.loads(together.stdout))
        self.assertRegex(together.stderr, r"(?s)skipping plugin \S*broken.py.*SyntaxError")
        self.assertFalse((self.folder / "ran").exists())

    @needs_usd_module
    def test_openusd_stays_quiet_beside_python(self):
        self.graph(LAG, "lag")
        self.builder.add("out", "write", geometry=mane.Link("it"), path="hair.usdc")
        self.builder.save(self.folder / "graph.json")
        self.assertEqual(self.mane("run", "graph.json", "--plugins=plugins", "--quiet").stderr, "")

    def test_python_starts_only_when_it_is_used(self):
        self.environment["PYTHONHOME"] = str(self.folder)
        self.graph(LAG, "lag")
        self.assertEqual(self.mane("ops").stderr, "")
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"  # a Python that has failed to start
        self.assertIn("Python does not start", self.mane("ops", "--plugins=plugins").stderr)
