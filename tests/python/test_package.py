"""The `mane` package as a host of the engine, `mane console`, and the wheel."""

import copy
import gc
import os
import pathlib
import pickle
import pty
import signal
import subprocess
import sys
import venv
import weakref

import mane
import numpy as np
from command import MANE, ROOT
from common import PythonTest, groom


def shot(frames=(1, 6)):
    builder = mane.Builder(frames=frames)
    turn = mane.keys({1: [0, 0, 0], 6: np.array([0, 90, 0])})
    moved = builder.add("moved", "transform", geometry=groom(builder), rotate=turn)
    sim = builder.add("sim", "moov_physics", hair=moved, substep_count=4)
    builder.add("out", "write", geometry=sim.port("hair"), path="hair.####.json")
    return builder


class Package(PythonTest):
    def test_a_preset_is_built_used_and_followed(self):
        ball = mane.Builder()
        ball.interface = {
            "outputs": {"mesh": "p"},
            "params": {"r": {"type": "float", "default": 1}},
        }
        ball.add("p", "primitive", size=mane.expr("$r * 2"))
        ball.save(self.folder / "ball.json")
        user = mane.Builder()
        user.add_preset("ball", self.folder / "ball.json", {"p.center": [0, 10, 0]}, r=3)
        graph = user.build()
        self.assertEqual([bool(each.preset) for each in graph.nodes.values()], [True, False])
        self.assertAlmostEqual(graph.evaluate("ball").P[:, 1].max(), 13, 4)
        ball.nodes["p"]["params"] = {"size": mane.expr("$r * 4")}
        ball.save(self.folder / "ball.json")
        graph.refresh()
        self.assertAlmostEqual(graph.evaluate("ball/p").P[:, 1].max(), 16, 4)

    def test_arrays_are_what_the_command_dumps(self):
        shot().save(self.folder / "graph.json")
        graph = mane.load(self.folder / "graph.json", overrides={"roots.count": 7})
        arguments = ("graph.json", "sim", "--frames=3.5", "--set=roots.count=7")
        [dumped] = self.dump(*arguments)
        hair = graph.evaluate("sim", 3.5)
        np.testing.assert_array_equal(hair.P, np.float32(dumped["point"]["P"]))
        np.testing.assert_array_equal(hair.offsets, dumped["offsets"])
        self.assertEqual((hair.type, hair.references["mesh"].type), ("curves", "mesh"))
        self.assertIn(graph.digest("sim", 3.5), self.mane("dump", *arguments, "--digest").stdout)

    def test_setting_recomputes_only_what_depends_on_it(self):
        graph = shot().build(engine=self.engine())
        graph.evaluate("hair")
        graph.set("hair.length", np.float32(3))
        hair = graph.evaluate("hair")
        np.testing.assert_allclose(hair.arc_length[hair.tips], 3, rtol=1e-5)
        self.assertEqual((graph.nodes["roots"].computed, graph.nodes["hair"].computed), (1, 2))
        self.assertEqual(graph.engine.operators["grow"].params["length"], 5)

    def test_values_can_go_to_other_processes_and_graphs_cannot_be_copied(self):
        graph = shot().build(engine=self.engine())
        hair = graph.evaluate("sim", 3)
        for twin in pickle.loads(pickle.dumps(hair)), copy.deepcopy(hair):
            np.testing.assert_array_equal(twin.P, hair.P)
            np.testing.assert_array_equal(twin.references["mesh"].P, hair.references["mesh"].P)
            self.assertFalse(np.shares_memory(twin.P, hair.P))
        self.assertEqual(twin.with_references(mesh=None).references, {})
        self.assertRaisesRegex(TypeError, "load it again", copy.copy, graph)

    def test_a_live_simulation_carries_on_through_a_change(self):
        graph = shot().build(engine=self.engine())
        live = mane.Live(graph)
        for frame in (2, 3):
            [hair] = live.step(frame, "sim")
            np.testing.assert_array_equal(hair.P, graph.evaluate("sim", frame).P)
        graph.set("sim.gravity", {"keys": [[3, [0, -981, 0]], [4, [500, 0, 0]]]})
        keyed = graph.evaluate("sim", 4)
        graph.set("sim.gravity", [500, 0, 0])
        np.testing.assert_array_equal(live.step(4, "sim")[0].P, keyed.P)

    def test_errors_are_exceptions(self):
        graph = shot().build()
        with self.assertRaisesRegex(mane.GraphError, "length"):
            graph.set("hair.lenght", 3)
        with self.assertRaisesRegex(mane.GraphError, "nowhere"):
            graph.evaluate("nowhere")
        builder = mane.Builder()
        builder.add("file", "read_mesh", path=self.folder / "absent.obj")
        with self.assertRaisesRegex(mane.EvaluationError, "absent.obj"):
            builder.build().evaluate("file")

    def test_a_view_keeps_its_engine_and_no_longer(self):
        graph = shot().build(engine=self.engine())
        handle = weakref.ref(graph.engine.handle)
        P = graph.evaluate("hair").P[1:]
        self.assertTrue(np.shares_memory(P, graph.evaluate("hair").P))
        with self.assertRaises(ValueError):
            P.flags.writeable = True
        expected = P.copy()
        del graph
        gc.collect()
        np.testing.assert_array_equal(P, expected)
        self.assertIsNotNone(handle())
        del P
        self.assertIsNone(handle())

    def test_run_and_bake(self):
        graph = shot().build(out=self.folder / "out")
        seen = []
        graph.run(frames=[2, 4], progress=lambda *counts: seen.append(counts))
        self.assertEqual(sorted(self.files_in("out")), ["hair.0002.json", "hair.0004.json"])
        self.assertEqual(seen[-1], (2, 2))
        graph.bake("sim", self.folder / "sim.bake")
        player = mane.Builder(frames=(1, 6))
        player.add("play", "animation_cache", hair=groom(player), path=self.folder / "sim.bake")
        played = player.build(engine=self.engine()).evaluate("play", 5)
        np.testing.assert_array_equal(played.P, graph.evaluate("sim", 5).P)

    def test_ctrl_c_and_cancel_stop_a_run_and_leave_the_graph_usable(self):
        graph = shot(frames=(1, 900000)).build(engine=self.engine())
        with self.assertRaises(KeyboardInterrupt):
            graph.run(["sim"], progress=lambda *_: signal.raise_signal(signal.SIGINT))
        with self.assertRaises(mane.Cancelled):
            graph.run(["sim"], progress=lambda *_: graph.engine.cancel())
        with self.assertRaisesRegex(mane.GraphError, "callback"):
            graph.run(["sim"], progress=lambda *_: graph.evaluate("hair"))
        self.assertEqual(len(graph.evaluate("sim", 2).P), 120)


class Console(PythonTest):
    def setUp(self):
        super().setUp()
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"  # the process becomes python
        shot().save(self.folder / "graph.json")

    def test_it_honours_the_flags(self):
        flags = [
            "--set",
            "roots.count=3",
            "--frames",
            "2:4:2",
            "--out",
            "there",
            "--cache",
            "kept",
            "--memory",
            "2G",
        ]
        typed = "len(graph.evaluate('hair').tips)\ngraph.frames\ngraph.run()"
        done = self.mane("console", "graph.json", *flags, input=typed)
        self.assertEqual(done.stdout, "3\n[2, 4]\n")
        self.assertEqual(len(self.files_in("there")), 2)
        self.assertTrue((self.folder / "kept").is_dir())

    def test_failures_have_the_exit_codes_of_the_command(self):
        flags = ("--set=sim.script=any.py", "--no-scripts")
        self.assertIn("script", self.mane("console", "graph.json", *flags, status=2).stderr)
        done = self.mane("console", "graph.json", input="1 / 0", status=1)
        self.assertIn("ZeroDivisionError", done.stderr)

    def test_a_terminal_gets_a_prompt_that_survives_errors(self):
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        os.write(keyboard, b"1 / 0\nlen(graph.nodes) * 111\nexit()\n")
        done = self.mane("console", "graph.json", stdin=terminal, timeout=120)
        self.assertIn("666", done.stdout)
        self.assertIn("`graph` is graph.json", done.stderr)


class Wheel(PythonTest):
    def pip_install(self, python, *flags):
        pip = [python, "-m", "pip", "install", "-q", "--no-index", "--no-deps", "--no-compile"]
        prebuilt = f"--config-settings=prebuilt={pathlib.Path(MANE).parents[1]}"
        plain = {"PATH": os.defpath, "PYTHONDONTWRITEBYTECODE": "1"}
        plain["PIP_ROOT_USER_ACTION"] = "ignore"
        subprocess.run([*pip, prebuilt, *flags, ROOT], env=plain, check=True)

    def test_pip_installs_a_package_that_stands_alone(self):
        site = self.folder / "site"
        self.pip_install(sys.executable, f"--target={site}")
        shot().save(self.folder / "graph.json")
        code = (
            "import mane; print(len(mane.load('graph.json').evaluate('sim', 2).P));"
            "print(open('/proc/self/maps').read())"
        )
        output = subprocess.check_output(
            [sys.executable, "-c", code],
            cwd=self.folder,
            env={**os.environ, "PYTHONPATH": str(site)},
            text=True,
        )
        self.assertEqual(output.split()[0], "120")
        self.assertIn(f"{site}/mane/_prefix/lib/libmane.so.1", output)
        self.assertTrue((site / "mane/py.typed").exists())
        self.assertTrue((site / "mane/_prefix/lib/mane/presets/short_fur.json").exists())

    def test_pip_puts_the_command_on_the_path(self):
        home = self.folder / "environment"
        venv.create(home, system_site_packages=True, symlinks=True)
        self.pip_install(home / "bin/python")
        site = next(home.glob("lib/*/site-packages"))
        (site / "only_here.py").write_text("")
        plugin = """
            import only_here

            class Maps(mane.Operator):
                "Prints the files that are loaded."
                hair = mane.Input("curves", "Passes through.")

                def evaluate(self, call):
                    print(open("/proc/self/maps").read())
                    return self.hair
        """
        builder = mane.Builder()
        builder.add("maps", "maps", hair=groom(builder))
        builder.save(self.folder / "graph.json")
        self.write("plugins/maps.py", plugin)

        def command(*arguments, status=0, **options):
            environment = {**self.environment, "PATH": str(home / "bin")}
            options |= {"cwd": self.folder, "env": environment, "capture_output": True}
            done = subprocess.run(["mane", *arguments], text=True, timeout=120, **options)
            self.assertEqual(done.returncode, status, done.stderr)
            return done

        loaded = command("dump", "graph.json", "maps", "--plugins", "plugins").stderr
        self.assertIn(f"{site}/mane/_prefix/lib/libmane.so.1", loaded)
        self.assertNotIn(f"{pathlib.Path(MANE).parents[1]}/lib/", loaded)
        self.assertIn("missing.json", command("run", "missing.json", status=2).stderr)
        command("plugin", "new", "own")
        self.assertTrue((self.folder / "own/own.c").exists())
