"""Scripts of moov_physics: each control against theory, and the three that are shipped."""

import gc
import math
import pathlib
import shutil

import mane
import numpy as np
from command import MANE, ROOT
from common import PythonTest, groom

SCRIPTS = ROOT / "graphs/scripts"
DIRECT = {"direct_rod_solve": True, "substep_count": 10}
ADRIFT = {**DIRECT, "root_vertex_count": 0, "gravity": [0, 0, 0], "drag": 0}


def hanging(x, length=10):
    return np.linspace([x, 0, 0], [x, -length, 0], 8)


class ScriptTest(PythonTest):
    def script(self, **hooks):
        members = hooks.pop("members", "pass")
        methods = "".join(f" def {name}(self, sim): {code}\n" for name, code in hooks.items())
        return self.write("script.py", f"class It(mane.Script):\n {members}\n{methods}")

    def graph(self, script, strands=None, builder=None, engine=None, **params):
        self.builder = builder or mane.Builder(frames=(1, 100))
        hair = self.strands(self.builder, *strands) if strands else groom(self.builder)
        self.builder.add("sim", "moov_physics", hair=hair, script=script, **params)
        return self.builder.build(engine=self.engine(**(engine or {})))

    def assert_close(self, actual, expected, tolerance):
        np.testing.assert_allclose(actual, np.broadcast_to(expected, actual.shape), atol=tolerance)


class Controls(ScriptTest):
    def test_a_force_lasts_one_step_or_from_setup_for_good(self):
        script = self.script(
            setup="sim.add_force([2, 0, 0])",
            before_frame="sim.add_force([0, 0, 1 * (sim.frame <= 13)], np.arange(8))",
        )
        for units, scale in (("cm", 1), ("m", 0.01)):
            strands = [hanging(0) * scale, hanging(5) * scale]
            graph = self.graph(script, strands, mane.Builder(units=units), **ADRIFT)
            velocity = graph.evaluate("sim", 25).point["velocity"]
            self.assert_close(velocity[:8], [2, 0, 0.5], 0.02)
            self.assert_close(velocity[8:], [2, 0, 0], 0.02)

    def test_a_script_reads_the_scene_and_the_material(self):
        script = self.script(setup="sim.add_force(sim.scene.up_vector * sim.node_material('mass'))")
        graph = self.graph(script, [hanging(0)], mane.Builder(up="z"), **ADRIFT, mass=3)
        self.assert_close(graph.evaluate("sim", 25).point["velocity"], [0, 0, 3], 0.02)

    def test_wind_carries_a_strand(self):
        graph = self.graph(self.script(setup="sim.add_wind([30, 0, 0])"), [hanging(0)], **ADRIFT)
        self.assert_close(graph.evaluate("sim", 25).point["velocity"], [30, 0, 0], 0.1)

    def test_materials_give_the_bytes_of_the_parameters(self):
        base = {**DIRECT, "use_wetness": True, "use_cohesion": True, "mass_channel": "width"}
        base |= {"cohesion_capture_distance": 3, "cohesion_break_distance": 9}
        plain = self.graph(None, **base).digest("sim", 3)
        self.assertEqual(self.graph(self.script(), **base).digest("sim", 3), plain)
        for name in mane.script.MATERIALS:
            with self.subTest(name):
                same = {"gravity": [0, -981 / 4, 0]} if name == "gravity" else {name: 0.25}
                script = self.script(setup=f"sim.set_material({name}=0.25)")
                scripted = self.graph(script, **base).digest("sim", 3)
                self.assertEqual(scripted, self.graph(None, **base, **same).digest("sim", 3))
                self.assertNotEqual(scripted, plain)

    def test_a_pin_follows_its_target_until_it_is_taken_back(self):
        script = self.script(
            before_frame="sim.pin(sim.hair.tips, [sim.frame / 4, sim.frame / 4 - 10, 0])",
            after_frame="sim.note(str(sim.hair.P[-1]))",
        )
        for solver in (DIRECT, {}):
            hair = self.graph(script, [hanging(0)], **solver).evaluate("sim", 20)
            np.testing.assert_array_equal(hair.P[-1], [5, -5, 0])
            self.assertLess(abs(hair.point["strain"]).max(), 0.02)
            self.assertIn("[ 5. -5.  0.]", self.messages[-1])
        script = self.script(
            setup="sim.pin([7], [4, -6, 0], 0.9)", after_frame="sim.frame < 20 or sim.unpin()"
        )
        graph = self.graph(script, [hanging(0)], **DIRECT, drag=0.4)
        self.assert_close(graph.evaluate("sim", 20).P[-1], [4, -6, 0], 0.3)
        self.assert_close(graph.evaluate("sim", 70).P[-1], [0, -10, 0], 0.1)

    def test_a_spring_holds_its_length_until_it_is_removed(self):
        script = self.script(
            setup="sim.add_springs(7, 15, length=1, stiffness=10)",
            after_frame="sim.frame < 20 or sim.remove_springs()",
        )
        graph = self.graph(script, [hanging(0), hanging(3), [[9, 9, 9]]], **DIRECT, drag=0.4)
        for frame, gap, bonds in ((20, 1, 1), (70, 3, 0)):
            P = graph.evaluate("sim", frame).P
            self.assertAlmostEqual(math.dist(P[7], P[15]), gap, delta=0.05)
            self.assertEqual(len(graph.evaluate("sim.bonds", frame).tips), bonds)

    def test_a_resumed_run_is_the_same_run(self):
        script = self.script(
            setup="self.random = np.random.default_rng(3); self.push = np.zeros(3)",
            before_frame="sim.add_force(self.push); sim.add_springs(5, 6 + int(sim.frame))",
            after_frame="self.push += 300 * self.random.normal(size=3)",
        )
        whole = self.graph(script, engine={"threads": 1}, **DIRECT).digest("sim", 9)
        cached = {"cache": self.folder / "cache", "threads": 3}
        self.graph(script, engine=cached, **DIRECT).evaluate("sim", 5)
        gc.collect()
        resumed = self.graph(script, engine=cached, **DIRECT)
        self.assertEqual(resumed.digest("sim", 9), whole)
        self.assertEqual(resumed.nodes["sim"].computed, 4)
        self.builder.save(self.folder / "graph.json")
        self.assertIn(
            whole, self.mane("dump", "graph.json", "sim", "--frames=9", "--digest").stdout
        )

    def test_an_edited_module_beside_the_script_is_not_served_stale(self):
        script = self.script(setup="import forces; sim.add_force([forces.push, 0, 0])")
        self.write("forces.py", "from strength import push")
        graph = self.graph(script, [hanging(0)], engine={"cache": self.folder / "cache"}, **ADRIFT)
        for push in (2, 3):
            self.write("strength.py", f"push = {push}")
            graph.refresh()
            self.assert_close(graph.evaluate("sim", 25).point["velocity"], [push, 0, 0], 0.02)

    def test_faults_are_named(self):
        members = "size = mane.Float(1, max=2); count = mane.Int(1)"
        for code, params, expected in (
            ("pass", {"sise": 1, "count": 1.5}, '(?s)did you mean "size".*whole number'),
            ("pass", {"size": 3}, "from -inf to 2"),
            ("pass", [1], "must be an object"),
            ("1 / 0", {}, 'script.py", line 5'),
            ("sim.pin([999])", {}, "outside the 120 points"),
            ("sim.add_force([np.nan, 0, 0])", {}, "not nan"),
            ("sim.set_material(mas=1)", {}, 'did you mean "mass"'),
            ("self.file = open", {}, "self.file holds"),
        ):
            script = self.script(members=members, setup=code)
            with self.subTest(expected), self.assertRaisesRegex(mane.EvaluationError, expected):
                self.graph(script, script_params=params).evaluate("sim")

    def test_check_and_no_scripts_run_nothing_and_an_absent_module_is_named(self):
        self.write("module.py", "open('ran', 'w')")
        self.graph(self.write("script.py", "open('ran', 'w'); import module"))
        self.builder.save(self.folder / "graph.json")
        self.mane("check", "graph.json")
        self.mane("dump", "graph.json", "sim", "--no-scripts", status=2)
        bare = self.folder / "lib"
        without = shutil.ignore_patterns("python*", "*usd*")
        shutil.copytree(pathlib.Path(MANE).parents[1] / "lib", bare, ignore=without)
        self.environment["LD_LIBRARY_PATH"] = str(bare)
        self.assertIn("python3-dev", self.mane("dump", "graph.json", "sim", status=1).stderr)
        self.assertFalse((self.folder / "ran").exists())


class Shipped(ScriptTest):
    def test_the_example_graphs_are_changed_by_their_scripts(self):
        for name in ("underwater", "static_charge", "attached_tips"):
            with self.subTest(name):
                few = {"guide_roots.count": 30, "sim.pre_roll": 2}
                graph = mane.load(ROOT / f"graphs/{name}.json", engine=self.engine(), overrides=few)
                scripted = graph.evaluate("sim", 16)
                self.assertLess(abs(scripted.point["strain"]).max(), 0.05)
                graph.set("sim.script", None)
                self.assertGreater(abs(scripted.P - graph.evaluate("sim", 16).P).max(), 5)

    def test_the_script_of_the_manual(self):
        code = (ROOT / "docs/scripting.md").read_text().split("```")[1].removeprefix("python")
        graph = self.graph(self.write("gust.py", code), [hanging(0)], **DIRECT, drag=0.4)
        self.assert_close(graph.evaluate("sim", 12).P[-1], [0, -10, 0], 0)
        x, y, _ = graph.evaluate("sim", 70).P[-1] - graph.evaluate("sim", 70).P[-2]
        self.assertGreater(x / -y, 0.1)

    def test_underwater_hair_sinks_at_its_terminal_speed_with_the_current(self):
        water = {"density": 1.3, "drag": 0.5, "swell": 0, "current": [7, 0, 0]}
        sinking = {**DIRECT, "root_vertex_count": 0, "script_params": water}
        graph = self.graph(SCRIPTS / "underwater.py", [hanging(0)], **sinking)
        terminal = 981 * (1 - 1 / 1.3) / (24 * math.log(2))
        self.assert_close(graph.evaluate("sim", 20).point["velocity"], [7, -terminal, 0], 0.05)

    def test_underwater_swell_sways_with_its_period(self):
        water = {"period": 1, "wavelength": 1e5, "density": 1}
        graph = self.graph(SCRIPTS / "underwater.py", [hanging(0)], **ADRIFT, script_params=water)
        early, opposite, again = (graph.evaluate("sim", f).point["velocity"] for f in (20, 32, 44))
        self.assertGreater(np.linalg.norm(early[0]), 3)
        self.assert_close(opposite, -early, 0.1)
        self.assert_close(again, early, 0.1)

    def test_static_charge_spreads_hair_until_it_leaks_away(self):
        charge = {"charge_until": 30, "leak_time": 0.2, "strength": 1}
        strands = [hanging(-1), hanging(1)]
        params = {**DIRECT, "drag": 0.4, "script_params": charge}
        graph = self.graph(SCRIPTS / "static_charge.py", strands, **params)
        left, right = graph.evaluate("sim", 30).P[[7, 15], 0]
        self.assertGreater(right, 3)
        self.assertAlmostEqual(left, -right, delta=0.01)
        self.assert_close(graph.evaluate("sim", 80).P[[7, 15], 0], [-1, 1], 0.05)

    def test_tips_ride_a_mesh_until_it_is_out_of_reach(self):
        builder = mane.Builder()
        plate = builder.add("plate", "primitive", shape="plane", size=4, center=[0, -9, 0])
        path = mane.keys({1: [0, 0, 0], 15: [3, 3, 0], 40: [40, 3, 0]})
        moved = builder.add("moved", "transform", geometry=plate, translate=path)
        strands = [hanging(0.3), hanging(2.5), hanging(30)]
        params = {**DIRECT, "drag": 0.4, "script_inputs": moved}
        graph = self.graph(SCRIPTS / "attach_tips.py", strands, builder, **params)
        hair = graph.evaluate("sim", 15)
        self.assert_close(hair.P[hair.tips], [[3.3, -6, 0], [5, -6, 0], [30, -10, 0]], 0.01)
        self.assert_close(graph.evaluate("sim", 70).P[7], [0.3, -10, 0], 0.1)
