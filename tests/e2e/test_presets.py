"""Presets, compared with their nodes written out, and what is refused of them."""

import copy
import json
import math
import os
import statistics

import jsonschema
from command import PLUGINS, ROOT, node
from presetting import PresetTest, expr, instance

FUR = {
    "interface": {
        "inputs": {"skin": {"type": "mesh"}},
        "outputs": {"hair": "stems"},
        "params": {"size": {"type": "float", "default": 4, "unit": "cm", "min": 0.5}},
    },
    "nodes": {
        "roots": node("scatter", {"mesh": "$skin"}, count=20),
        "stems": node("grow", {"roots": "roots"}, length=expr("$size * 2"), width=0.07),
    },
}
BODY = {"body": node("primitive", segments=6)}
COAT = {**BODY, "coat": instance("fur.json", {"skin": "body"})}


def written_out(**params):
    roots = node("scatter", {"mesh": "body"}, count=20)
    return {**BODY, "r": roots, "hair": node("grow", {"roots": "r"}, **{"width": 0.07, **params})}


class Meaning(PresetTest):
    def assert_same_work(self, plain, other, output, *flags):
        """The same bytes, and the same recipe: a bake of one is not stale for the other."""
        expected = self.mane("dump", plain, "hair").stdout
        self.assertEqual(self.mane("dump", other, output, *flags).stdout, expected)
        self.mane("bake", plain, "hair", "plain.bake")
        document = json.loads((self.folder / other).read_text())
        document["nodes"]["played"] = node("animation_cache", {"hair": output}, path="plain.bake")
        self.assertNotIn("stale", self.mane("check", self.write(other, document), *flags).stderr)

    def test_an_instance_is_its_nodes_written_out(self):
        self.write("fur.json", FUR)
        coat = instance("fur.json", {"skin": "body"}, {"stems.point_count": 12}, size=6)
        plain = self.save(written_out(length=12, point_count=12), "plain.json")
        for output in "coat", "coat.hair", "coat/stems", "coat/stems.hair":
            self.assert_same_work(plain, self.save({**BODY, "coat": coat}), output)
        flags = "--set", "coat.size=6", "--set", "coat/stems.point_count=12"
        self.assert_same_work(plain, self.save(COAT), "coat", *flags)
        self.write("fur.json", FUR, scene={"units": "mm"})
        self.assertIn("stale", self.mane("check", "graph.json", *flags).stderr)

    def test_each_file_has_its_own_units(self):
        self.write("fur.json", FUR)
        plain = self.save(written_out(length=0.08, width=0.0007), "plain.json", units="m")
        self.assert_same_work(plain, self.save(COAT, units="m"), "coat")
        plain = self.save(written_out(length=0.14, width=0.002), "plain.json", units="m")
        coat = instance("fur.json", {"skin": "body"}, {"stems.width": 0.002}, size=0.07)
        self.assert_same_work(plain, self.save({**BODY, "coat": coat}, units="m"), "coat")
        self.assertIn(
            "at least 0.005",
            self.mane("check", "graph.json", "--set", "coat.size=0.004", status=2).stderr,
        )

    def test_a_camera_stands_at_the_same_place_in_any_units(self):
        def look(path, away):
            view = {"camera_position": [0, 0, away], "camera_target": [away / 10, 0, 0]}
            return node("preview", {"geometry": "body"}, path=path, width=32, height=32, **view)

        self.write("p.json", {"interface": {}, "nodes": {**BODY, "look": look("a.png", 50)}})
        nodes = {**BODY, "look": look("b.png", 0.5), "i": instance("p.json")}
        self.mane("run", self.save(nodes, units="m"), "--out", "out")
        pictures = self.files_in("out")
        self.assertEqual(pictures["a.png"], pictures["b.png"])

    def test_units_with_powers_and_defaults_that_turn(self):
        params = {
            "dense": {"type": "float", "default": 3, "unit": "per mm²"},
            "pull": {"type": "vec3", "default": [1, 2, 3], "unit": "m/s²", "y_up": True},
        }
        self.preset(
            "p.json", {"n": node("echo", per_area=expr("$dense"), pull=expr("$pull"))}, **params
        )
        (value,) = self.dump(self.save({"i": instance("p.json")}, up="z"), "i")
        self.assertEqual((value["per_area"], value["pull"]), ([300], [100, -300, 200]))
        self.write("fur.json", FUR, scene={"up": "z"})
        self.assertIn("made for z up", self.refusal(COAT))

    def test_nesting_settings_and_overrides(self):
        gain = {"gain": {"type": "float", "default": 1}}
        self.preset("lib/inner.json", {"n": node("constant", value=expr("$gain * 10"))}, **gain)
        outer = {
            "a": instance("inner.json", gain=expr("$gain + 1")),
            "b": instance("inner.json", None, {"n.value": expr("$gain * 100")}),
            "n": node("sum", {"in": "a", "others": ["b"]}),
        }
        self.preset("lib/outer.json", outer, **gain)
        top = {"i": instance("lib/outer.json", gain=expr("$shared * frame"))}
        shared = {"params": {"shared": {"type": "int", "default": 2}}}
        graph = self.write("graph.json", {"interface": shared, "nodes": top})
        for flags, expected in [
            ([], 30 + 200),
            (["--frames", "2.5"], 60 + 500),
            (["--set", "interface.shared=3"], 40 + 300),
            (["--set", 'i.gain={"keys": [[1, 0], [3, 8]]}', "--frames", "2"], 50 + 400),
            (["--set", "i/b/n.value=5"], 30 + 5),
            (["--set", "i/a.gain=null"], 10 + 200),
            (["--set", "i/n.bypass=true"], 30),
        ]:
            self.assertEqual(self.number(graph, "i", *flags), expected, flags)

    def test_paths_belong_to_the_file_that_spells_them(self):
        nodes = {
            "own": node("read_number", path="n.txt"),
            "n": node("read_number", path=expr("$file")),
        }
        self.preset("lib/p.json", nodes, file={"type": "path", "default": "n.txt"})
        (self.folder / "n.txt").write_text("1")
        (self.folder / "lib/n.txt").write_text("2")
        graph = self.save(
            {
                "usual": instance("lib/p.json"),
                "given": instance("lib/p.json", None, None, file="n.txt"),
                "amended": instance("lib/p.json", None, {"own.path": "n.txt"}),
                "plain": node("read_number", path="lib/n.txt"),
            }
        )
        outputs = "usual", "given", "given/own", "amended/own"
        self.assertEqual([self.number(graph, output) for output in outputs], [2, 1, 2, 1])
        self.mane("run", graph, "--node", "usual", "--node", "plain", "--report", "r.json")
        report = json.loads((self.folder / "r.json").read_text())["nodes"]
        self.assertEqual(sum(each["computed"] for each in report.values()), 1, "they have one key")

    def test_settings_of_other_kinds_are_handed_on_and_unset_ones_leave_the_default(self):
        names = "rule", "taper", "steps"
        kinds = {
            "rule": {"type": "enum", "choices": ["same_group", "any"], "default": "Same Group"},
            "taper": {"type": "ramp", "default": [[0, 0], [1, 2]]},
            "steps": {"type": "int"},
        }
        self.preset("p.json", {"n": node("echo", **{n: expr(f"${n}") for n in names})}, **kinds)
        (value,) = self.dump(self.save({"i": instance("p.json")}), "i")
        self.assertEqual([value[name] for name in names], [[1], [0.5], [3]])

    def test_lists_optional_inputs_and_bypass(self):
        inputs = {
            "in": {"type": "numbers"},
            "more": {"type": "numbers", "list": True, "optional": True},
        }
        nodes = {
            "n": node("sum", {"in": "$in", "others": ["$more", "$in"]}),
            "log": node("log", {"in": "n"}, path="log"),
        }
        self.preset("p.json", nodes, inputs=inputs)
        sources = {"a": node("constant", value=1), "b": node("constant", value=10)}
        graph = self.save({**sources, "i": instance("p.json", {"in": "a"})})
        self.assertEqual(self.number(graph, "i"), 2)
        graph = self.save({**sources, "i": instance("p.json", {"in": "a", "more": ["b", "b"]})})
        self.assertEqual(self.number(graph, "i", "--set", "i.bypass=true"), 1)
        self.mane("run", graph, "--set", "i.bypass=true")
        self.assertFalse((self.folder / "log").exists())
        self.mane("run", graph)
        self.assertEqual((self.folder / "log").read_text(), "1:34 ")

    def test_released_names_keep_their_meaning(self):
        self.preset("p.json", {"n": node("constant", value=5), "m": node("sum", {"in": "n"})}, "m")
        nodes = {
            "i": instance("p.json"),
            "i/n": node("constant", value=7),
            "$x": node("constant", value=8),
            "user": node("sum", {"in": "$x", "others": ["i/n"]}),
            "json": node("echo", anything=expr("$x")),
        }
        graph = self.save(nodes)
        self.assertEqual([self.number(graph, name) for name in ("i", "i/n", "user")], [5, 7, 15])
        self.assertEqual(bytes(self.dump(graph, "json")[0]["anything"]), b'{"expr":"$x"}\0')

    def test_a_farm_simulates_inside_a_preset_before_it_writes(self):
        nodes = {**BODY, "coat": instance("short_fur", {"skin": "body"}, count=50, guide_strands=5)}
        links = {"hair": "coat", "guides": "coat.guides", "skin": "body"}
        nodes["shot"] = instance("simulate_and_follow", links, check=False)
        nodes["out"] = node("write", {"geometry": "shot"}, path="hair.####.json")
        plan = self.mane("farm", self.save(nodes, frames=[1, 3]), "--dry-run", "--json").stdout
        jobs = [(job["name"], job["after"]) for job in json.loads(plan)["jobs"]]
        body, sim = "1-simulate-shot_body", "2-simulate-shot_sim"
        self.assertEqual(jobs, [(body, []), (sim, [body]), ("3-frames", [body, sim])])


class Refusals(PresetTest):
    def test_errors_name_the_file_and_line_that_has_them(self):
        broken = copy.deepcopy(FUR)
        broken["nodes"]["stems"]["params"]["length"] = expr("2 * $sise")
        text = (self.folder / self.write("fur.json", broken)).read_text()
        line = text[: text.index("$sise")].count("\n") + 1
        self.assertIn(
            f'fur.json:{line}: node "coat/stems": "length" has an error at column 5: '
            'unknown name "$sise"; did you mean "$size"?',
            self.refusal(COAT),
        )
        self.write("fur.json", FUR)
        skin = {"skin": "body"}
        for coat, message in [
            (instance("fur.json", skin, sise=1), 'no parameter "sise"; did you mean "size"'),
            (instance("fur.json", skin, size="big"), '"size" must be a number'),
            (instance("fur.json"), 'needs a link to its input "skin"'),
            (instance("fur.json", skin, {"stem.length": 1}), 'did you mean "stems"'),
            (instance("fur.json", skin, {"stems.lenth": 1}), 'did you mean "length"'),
            (instance("fur.json", skin, {"stems.length": -1}), '"coat/stems": "length" is out of'),
            ({**instance("fur.json", skin), "bypass": True}, "cannot be bypassed"),
            (instance("furs.json"), "cannot read the preset furs.json"),
            (instance("short_fir"), 'did you mean "short_fur"'),
            (instance(3), '"preset" must be a string'),
        ]:
            with self.subTest(message):
                (said,) = self.refusal({**BODY, "coat": coat}).splitlines()
                self.assertIn(message, said)
                self.assertIn("graph.json:", said)
        self.assertIn("cycle", self.refusal({"coat": instance("fur.json", {"skin": "coat"})}))
        self.preset("p.json", {"n": node("constant", value=expr("1 / (2 - frame)"))})
        failed = self.mane(
            "dump", self.save({"i": instance("p.json")}), "i", "--frames", 2, status=1
        )
        self.assertRegex(failed.stderr, r'p\.json:\d+: node "i/n" \(constant\), frame 2: "value"')

    def test_what_is_no_preset(self):
        os.mkfifo(self.folder / "pipe.json")
        (self.folder / "cut.json").write_text("{\n[")
        self.save({}, "plain.json")
        self.write("typeless.json", {"interface": {"params": {"a": 1}}, "nodes": {}})
        self.write("blind.json", {"interface": {"outputs": {"a": "gone"}}, "nodes": {}})
        for name, message in [
            ("pipe.json", "cannot read the preset pipe.json"),
            ("cut.json", "cut.json:2: expected"),
            ("plain.json", 'needs an "interface"'),
            ("typeless.json", '"a" must be an object with a "type"'),
            ("blind.json", 'output "a": there is no node "gone"'),
        ]:
            self.assertIn(message, self.refusal({"i": instance(name)}))

    def test_circles_and_limits(self):
        self.preset("a.json", {"n": instance("lib/b.json")})
        self.preset("lib/b.json", {"n": instance("../a.json")})
        circle = "includes itself: a.json -> lib/b.json -> lib/../a.json"
        self.assertIn(circle, self.refusal({"i": instance("a.json")}))
        for level in range(17):
            self.preset(
                f"{level}.json", {"n": instance(f"{level - 1}.json") if level else node("constant")}
            )
        self.mane("check", self.save({"i": instance("15.json")}))
        self.assertIn("deeper than the limit of 16", self.refusal({"i": instance("16.json")}))
        for level in range(1, 9):
            self.preset(f"{level}.json", {n: instance(f"{level - 1}.json") for n in "nabcdefghi"})
        self.assertIn("limit of 100,000 nodes", self.refusal({"i": instance("8.json")}))
        many = {"in": {"type": "numbers", "list": True}}
        self.preset("0.json", {"n": node("constant")}, inputs=many)
        for level in range(1, 9):
            inner = instance(f"{level - 1}.json", {"in": ["$in"] * 100})
            self.preset(f"{level}.json", {"n": inner}, inputs=many)
        top = {"c": node("constant"), "i": instance("8.json", {"in": "c"})}
        self.assertIn("more links than the limit", self.refusal(top))
        doubling = {"s0": {"type": "float", "default": expr("frame")}}
        for level in range(1, 60):
            default = expr(f"($s{level - 1} + $s{max(level - 2, 0)}) / 2")
            doubling[f"s{level}"] = {"type": "float", "default": default}
        self.preset("p.json", {"n": node("constant")}, **doubling)
        self.assertIn("more operations than the limit", self.refusal({"i": instance("p.json")}))

    def test_scripts_and_outputs(self):
        self.preset("p.json", {"n": node("echo", source="code.py")})
        self.assertIn(
            "scripts are not allowed", self.refusal({"i": instance("p.json")}, "--no-scripts")
        )
        self.write("fur.json", FUR)
        before = (self.folder / "fur.json").read_bytes()
        graph = self.save({**COAT, "out": node("write", {"geometry": "coat"}, path="fur.json")})
        self.assertIn("which is a preset", self.mane("run", graph, status=2).stderr)
        self.mane("bake", graph, "coat", "fur.json", status=2)
        self.assertEqual((self.folder / "fur.json").read_bytes(), before)


class Shipped(PresetTest):
    def test_they_and_their_uses_fit_the_schema(self):
        validator = jsonschema.Draft7Validator(json.loads(self.mane("schema").stdout))
        for path in (ROOT / "presets").glob("*.json"):
            validator.validate(json.loads(path.read_text()))
        for wrong in {**instance("a"), "op": "grow"}, node("echo", steps={"expr": 1}):
            self.assertFalse(validator.is_valid({"mane": 1, "nodes": {"n": wrong}}))

    def test_fur_has_longer_guard_hairs_in_any_units(self):
        for units, per_cm in ("cm", 1), ("m", 0.01):
            coat = instance("short_fur", {"skin": "body"}, count=200, guard_share=0.1)
            (hair,) = self.dump(self.save({**BODY, "coat": coat}, units=units), "coat")
            strands = [hair["point"]["P"][start : start + 6] for start in hair["offsets"][:-1]]
            lengths = [sum(map(math.dist, each, each[1:])) / per_cm for each in strands]
            self.assertEqual(len(set(hair["curve"]["id"])), 220)
            self.assertTrue(min(lengths) > 2.3 and max(lengths[:200]) < 5.7, lengths)
            self.assertGreater(statistics.mean(lengths[200:]), 1.3 * statistics.mean(lengths[:200]))

    def test_a_coat_dries_and_keeps_its_tufts(self):
        few = {"count": 900, "guard_share": 0}
        drying = {"keys": [[1, 1], [2, 0]]}
        nodes = {**BODY, "coat": instance("short_fur", {"skin": "body"}, wetness=drying, **few)}
        nodes["dry"] = instance("short_fur", {"skin": "body"}, **few)
        graph = self.save(nodes, frames=[1, 2])
        wet, dried = self.dump(graph, "coat", "--frames", "1:2")
        (dry,) = self.dump(graph, "dry", "--frames", "2")
        self.assertEqual(wet["curve"]["clump_id"], dry["curve"]["clump_id"])
        self.assertEqual(dried["point"]["P"], dry["point"]["P"])
        self.assertGreater(
            statistics.mean(map(math.dist, wet["point"]["P"], dry["point"]["P"])), 0.2
        )

    def test_long_hair_follows_a_turning_head_and_passes_its_check(self):
        assets = ROOT / "graphs/assets"
        links = {"hair": "groom", "guides": "groom.guides", "skin": "turn"}
        nodes = {
            "head": node("read_mesh", path=str(assets / "head.json"), units="m"),
            "style": node("read_curves", path=str(assets / "guides.json"), units="m"),
            "groom": instance(
                "long_hair",
                {"skin": "head", "guides": "style"},
                count=200,
                lock_count=20,
                density_channel="scalp",
            ),
            "turn": node("transform", {"geometry": "head"}, translate=expr("[frame - 1, 0, 0]")),
            "shot": instance("simulate_and_follow", links, stiffness=3),
        }
        graph = self.save(nodes, frames=[1, 3])
        self.mane("run", graph)
        first, _, last = (
            value["point"]["P"] for value in self.dump(graph, "shot", "--frames", "1:3")
        )
        moved = [after[0] - before[0] for before, after in zip(first, last, strict=True)]
        self.assertAlmostEqual(statistics.mean(moved[::24]), 2, delta=0.01)
        self.assertLess(statistics.mean(moved[23::24]), 1.5, "the tips lag")

    def test_roots_stay_on_a_skin_that_is_dented_at_the_rest_frame(self):
        graph = json.loads((ROOT / "graphs/fur_character.json").read_text())
        nodes = graph["nodes"]
        nodes["character"]["params"]["path"] = str(ROOT / "graphs/assets/figure.glb")
        nodes["coat"]["params"] = {"count": 1000, "guard_share": 0, "guide_strands": 5}
        nodes["roots"] = node("scatter", {"mesh": "shot.skin", "rest_mesh": "body"}, count=1000)
        nodes["character"]["params"]["time_offset"] = 20
        name = self.save(nodes)
        groomed, followed = (
            self.dump(name, each)[0]["point"]["P"][::6] for each in ("coat", "shot")
        )
        expected = self.dump(name, "roots")[0]["point"]["P"]
        self.assertGreater(max(map(math.dist, groomed, expected)), 0.5)
        self.assertLess(max(map(math.dist, followed, expected)), 0.01)

    def test_a_plugin_keeps_a_name_that_mane_took_later(self):
        mine = "--plugins", PLUGINS / "rival"
        nodes = {**BODY, "own": node("soft_collider")}
        nodes["coat"] = instance("short_fur", {"skin": "body"}, count=20, guide_strands=5)
        links = {"hair": "coat", "guides": "coat.guides", "skin": "body"}
        graph = self.save({**nodes, "shot": instance("simulate_and_follow", links)})
        done = self.mane("dump", graph, "own", *mine)
        self.assertEqual(json.loads(done.stdout)["x"], [42])
        self.assertRegex(done.stderr, '"soft_collider" comes from .*rival.so, in place of')
        self.assertEqual(self.dump(graph, "shot.skin", *mine)[0]["type"], "mesh")
        names = [op["name"] for op in json.loads(self.mane("ops", "--json", *mine).stdout)]
        self.assertEqual(names.count("soft_collider"), 1)
