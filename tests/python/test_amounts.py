"""Amounts that differ by strand or point, against the same graphs with plain numbers."""

import json

import mane
import numpy as np
from common import PythonTest

HEAD = {
    "ball": {"op": "primitive", "params": {"size": 10, "segments": 8}},
    "head": {
        "op": "transform",
        "inputs": {"geometry": "ball"},
        "params": {"translate": {"keys": [[1, [0, 0, 0]], [3, [3, 1, 0]]]}},
    },
    "roots": {"op": "scatter", "inputs": {"mesh": "head"}, "params": {"count": 37}},
    "stems": {"op": "grow", "inputs": {"roots": "roots"}, "params": {"length": 8}},
    "sagging": {"op": "gravity", "inputs": {"hair": "stems"}, "params": {"force": 3}},
    "groom": {"op": "frizz", "inputs": {"hair": "sagging"}, "params": {"amount": 0.2}},
    "hair": {"op": "clumping", "inputs": {"hair": "groom"}, "params": {"weight": 0.1}},
}

# What it takes for all of an operator's amounts to matter, or for one of them.
SETTINGS = {
    "bend": {"lift": 20, "turn_under": 40},
    "clumping": {"enable_opposing_attraction": True, "clump_radius": 8},
    **{
        f"clumping.{name}": {"flatness": 0.8, "twist": 0.5, "rotation": 0.2}
        for name in ("flatness_random", "rotation", "rotation_random", "twist_random")
    },
    "color": {"source": "melanin", "tip_color": [1, 0, 0], "tip_amount": 0.5},
    "comb": {"part_plane": [1, 0, 0], "direction": [0, -1, 0]},
    "curl": {"wavelength": 6},
    "cut": {"mode": "length", "length": 0.5},
    "cut.share": {"mode": "share"},
    "cut.min_length": {"length": 0.1},
    "cut.lengthen": {"length": 100},
    "frizz": {"stray_share": 0.9},
    "moov_physics.wetness": {"use_wetness": True},
    "moov_physics.cohesion_stiffness": {"use_cohesion": True, "cohesion_capture_distance": 5},
    "smooth": {"radius": 6},
    "soft_collider": {"thickness": 0.5},
    "width": {"taper": 0.5},
}
INPUTS = {
    "grow": {"roots": "roots"},
    "scatter": {"mesh": "head"},
    "select": {"geometry": "hair"},
    "soft_collider": {"mesh": "head", "collision_meshes": ["wall"]},
}
WALL = {
    "cube": {"op": "primitive", "params": {"size": 4, "segments": 8}},
    "wall": {
        "op": "transform",
        "inputs": {"geometry": "cube"},
        "params": {"translate": [8.5, 1, 0]},
    },
}
# In these, one strand's amount changes other strands.
COUPLED = ("scatter", "select", "soft_collider", "moov_physics", "clumping.fly_away")
COUPLED += ("gather.lift", "braid.lift", "clumping.clump_radius", "clumping.clump_weight_random")
COUPLED += tuple(f"clumping.{name}_random" for name in ("flatness", "rotation", "twist"))
COUPLED += ("clumping.rotation",)


def numbers_of(value):
    names = [name for name in ("P", "width", "color") if name in value.point]
    columns = [value.point[name].reshape(len(value.P), -1) for name in names]
    if "color" in value.curve:
        columns.append(np.repeat(value.curve["color"], np.diff(value.offsets), axis=0))
    return np.hstack(columns)


class AmountTest(PythonTest):
    def graph(self, nodes, **more):
        path = self.folder / "graph.json"
        path.write_text(json.dumps({"mane": 1, "nodes": {**HEAD, **nodes}, **more}))
        if not hasattr(self, "shared"):
            self.shared = self.engine()
        return mane.Graph(path, engine=self.shared)

    def node(self, op, source="hair", **params):
        return {"op": op, "inputs": {"hair": source}, "params": params}

    def attribute(self, name, text, source="hair", **params):
        params = {"name": name, "expr": text, **params}
        return {"op": "expression", "inputs": {"geometry": source}, "params": params}

    def result(self, op, frame=3, **params):
        return self.graph({"it": self.node(op, **params)}).evaluate("it", frame)


class EveryAmount(AmountTest):
    def run_with(self, op, name, amount):
        inputs = dict(INPUTS.get(op, {"hair": "hair"}))
        port = next(iter(inputs))
        marks = {"marked": self.attribute("half", "0.5", inputs[port])}
        inputs[port] = "marked"
        params = {**SETTINGS.get(op, {}), **SETTINGS.get(f"{op}.{name}", {}), name: amount}
        it = {"op": op, "inputs": inputs, "params": params}
        return self.graph({**WALL, **marks, "it": it}).evaluate("it", 3)

    def check(self, op, name):
        a, b = 0.25, 0.75
        if name in ("stray_amount", "wavelength", "clump_radius"):
            a, b = 4, 8
        elif name == "rotation":
            b = 0.125
        first, second = (numbers_of(self.run_with(op, name, amount)) for amount in (a, b))
        self.assertFalse(first.shape == second.shape and np.allclose(first, second, 0, 1e-6))
        tolerance = 0.02 * abs(first - second).max() if first.shape == second.shape else 0
        for same in ({"expr": f"{a} + 0 * P.x"}, {"value": 2 * a, "channel": "half"}):
            if "channel" not in same or f"{op}.{name}" not in ("gather.lift", "braid.lift"):
                got = numbers_of(self.run_with(op, name, same))
                np.testing.assert_allclose(got, first, 0, tolerance, err_msg=str(same))
        if op not in COUPLED and f"{op}.{name}" not in COUPLED:
            mixed = self.run_with(op, name, {"expr": f"id % 2 ? {a} : {b}"})
            odd = np.repeat(mixed.curve["id"] % 2, np.diff(mixed.offsets))[:, None]
            np.testing.assert_allclose(
                numbers_of(mixed), np.where(odd, first, second), 0, tolerance
            )

    def test_each_strand_is_as_with_its_own_plain_number(self):
        operators = json.loads(self.mane("ops", "--json").stdout)
        amounts = [
            (op["name"], p["name"]) for op in operators for p in op["params"] if "mapped" in p
        ]
        self.assertGreater(len(amounts), 70)
        for op, name in amounts:
            with self.subTest(f"{op}.{name}"):
                self.check(op, name)


class Forms(AmountTest):
    def test_the_object_gives_the_bytes_of_the_siblings(self):
        curve, keyed = [[0, 0], [0.5, 1], [1, 0.2]], {"keys": [[1, 0], [5, 2]]}
        nodes = {
            "tall": self.attribute("tall", "rand(id) + u"),
            "a": self.node(
                "frizz", "tall", amount=keyed, amount_channel="tall", amount_curve=curve
            ),
            "b": self.node(
                "frizz", "tall", amount={"value": keyed, "channel": "tall", "curve": curve}
            ),
        }
        graph = self.graph(nodes)
        for frame in (1, 2.5):
            self.assertEqual(graph.digest("a", frame), graph.digest("b", frame))

    def test_all_factors_multiply(self):
        width = {"value": {"expr": "1 + u"}, "channel": "id", "curve": [[0, 1], [1, 0]]}
        it = self.node(
            "width", "stems", width=width, width_curve=[[0, 0], [1, 2]], width_channel="id", taper=0
        )
        hair = self.graph({"it": it}).evaluate("it", 1)
        u = np.linspace(0, 1, 10)
        expected = np.outer(hair.curve["id"] ** 2, (1 + u) * (1 - u) * 2 * u).ravel()
        np.testing.assert_allclose(hair.point["width"], expected, 1e-3, 1e-2)

    def test_a_channel_cannot_take_an_amount_out_of_its_range(self):
        hair = self.result(
            "curl", wavelength={"value": 3, "channel": "id"}, flatness={"value": 1, "channel": "id"}
        )
        self.assertLess(abs(hair.P - self.result("curl", radius=0).P).max(), 0.51)

    def test_a_static_one_is_computed_once_and_sticks_to_the_hair(self):
        graph = self.graph({"it": self.node("width", width={"expr": "abs(root.x)"}, taper=0)})
        widths = [graph.evaluate("it", frame).point["width"] for frame in (1, 2, 3)]
        self.assertTrue(np.shares_memory(widths[0], widths[2]))
        stats = graph.nodes["it/width"]
        self.assertEqual((stats.bound, stats.computed), (1, 1))

    def test_time_and_keyed_settings_animate_it(self):
        interface = {"params": {"k": {"type": "float", "default": {"keys": [[1, 1], [5, 9]]}}}}
        nodes = {
            "it": self.node("width", width={"expr": "id * $k + frame"}, taper=0),
            "keyed": self.node("width", width={"expr": "id * $k"}, taper=0),
            "written": self.attribute("x", "id * $k"),
        }
        graph = self.graph(nodes, interface=interface)
        for frame, k in ((1, 1), (2.5, 4), (5, 9), (1, 1)):
            hair = graph.evaluate("written", frame)
            np.testing.assert_array_equal(hair.curve["x"], hair.curve["id"] * k)
            for name, added in (("it", frame), ("keyed", 0)):
                got = graph.evaluate(name, frame).point["width"][::10]
                np.testing.assert_array_equal(got, hair.curve["x"] + added)

    def test_chains_and_threads_change_no_byte(self):
        nodes = {
            "a": self.node("curl", wavelength={"expr": "rand(5, 9) + time"}),
            "b": self.node("frizz", "a", amount={"expr": "u * noise(P)"}),
            "it": self.node("clumping", "b", twist={"value": 0.1, "channel": "id"}),
        }
        digest = self.graph(nodes).digest("it", 3)
        for simd, threads in (("baseline", 1), ("avx2", 3)):
            self.environment["MANE_SIMD"] = simd
            options = ["--frames", "2:3", "--digest", "--threads", threads]
            self.assertIn(digest, self.mane("dump", "graph.json", "it", *options).stdout)

    def test_a_python_operator_takes_them(self):
        plugin = self.write(
            "plugins/mark.py",
            """
            class Mark(mane.Operator):
                hair = mane.Input("curves")
                size = mane.Amount(2, min=0, max=30)

                def evaluate(self, call):
                    marked = self.hair.with_point(along=call.amounts("size", "hair"))
                    return marked.with_curve(own=call.amounts("size", "hair", "curve"))
            """,
        )
        self.shared = self.engine(plugins=[plugin])
        self.assertEqual(set(self.result("mark").point["along"]), {2})
        size = {"value": {"expr": "1 + u"}, "channel": "id", "curve": [[0, 1], [1, 3]]}
        hair = self.graph({"it": self.node("mark", "stems", size=size)}).evaluate("it", 2)
        u = np.linspace(0, 1, 10)
        expected = np.outer(hair.curve["id"], (1 + u) * (1 + 2 * u)).clip(0, 30)
        np.testing.assert_allclose(hair.point["along"], expected.ravel(), 1e-4)
        np.testing.assert_allclose(hair.curve["own"], expected[:, 0])


class InPresets(AmountTest):
    def instance(self, width, units="cm", **params):
        settings = {"size": {"type": "float", "default": -2, "unit": "cm", "ramped": True}}
        preset = {
            "mane": 1,
            "scene": {"units": units},
            "interface": {
                "inputs": {"hair": {"type": "curves"}},
                "outputs": {"hair": "w"},
                "params": settings,
            },
            "nodes": {"w": self.node("width", "$hair", width=width, taper=0)},
        }
        (self.folder / "preset.json").write_text(json.dumps(preset))
        return {"preset": "preset.json", "inputs": {"hair": "stems"}, "params": params}

    def test_it_has_the_keys_of_its_nodes_written_out(self):
        written = self.node("width", "stems", width={"expr": "(-2) ^ 2 * id"}, taper=0)
        graph = self.graph({"p": self.instance({"expr": "$size ^ 2 * id"}), "w": written})
        self.assertEqual(graph.digest("p", 1), graph.digest("w", 1))
        self.assertEqual(graph.nodes["w"].computed + graph.nodes["w/width"].bound, 0)
        graph.set("p.size", 3)
        self.assertEqual(graph.evaluate("p", 1).point["width"].max(), 9 * 36)

    def test_lengths_are_in_the_units_of_the_file(self):
        it = self.instance({"expr": "(strand_length > 50 ? 1 : 2) - $size"}, "mm")
        np.testing.assert_allclose(self.graph({"p": it}).evaluate("p", 1).point["width"], 2.1, 1e-6)

    def test_a_setting_hands_its_maps_on(self):
        for size in ({"expr": "id * 2"}, {"value": 2, "channel": "id"}):
            hair = self.graph({"p": self.instance({"expr": "$size"}, "m", size=size)}).evaluate(
                "p", 1
            )
            np.testing.assert_allclose(hair.point["width"][::10], hair.curve["id"] * 2)


class Errors(AmountTest):
    def test_each_names_its_cause(self):
        for params, message in (
            ({"amount": {"expr": "id +"}}, '"amount" has an error at column 5: expected a value'),
            ({"amount": {"expr": "id * $k"}}, r'column 6: unknown name "\$k"'),
            (
                {"amount": {"expr": "2 * idd"}},
                r'"it" \(frizz\).*"amount" .* column 5: .*"idd".*"id"',
            ),
            ({"amount": {"expr": "P"}}, "must be a number, but its expression gives a vector"),
            ({"amount": {"expr": "[id, 1, 2]"}}, "gives a vector"),
            ({"amount": {"expr": "-1 - id"}}, '"amount" is out of range at curve 0: .* at least 0'),
            ({"scale": {"expr": "0 * id"}}, "must be above 0"),
            ({"coherence": {"expr": "2 + 0 * u"}}, "at curve 0: 2 must be at most 1"),
            ({"amount": {"expr": "1 / u"}}, '"amount" is infinite at point 0'),
            ({"amount": {"channel": "id"}}, 'needs a "value"'),
            ({"amount": {"value": 1, "chanel": "id"}}, 'chanel.*"channel"'),
            (
                {"amount": {"value": 1, "channel": "tall"}},
                'amount: the input has no attribute "tall"',
            ),
            ({"scale": {"value": 1, "curve": [[0, 1]]}}, 'takes no "curve"'),
            ({"seed": {"value": 1, "channel": "id"}}, "is the same everywhere"),
            ({"seed": {"expr": "id"}}, 'unknown name "id"'),
        ):
            with self.subTest(message), self.assertRaisesRegex(mane.Error, message):
                self.result("frizz", **params)

    def check(self, nodes, status=0):
        self.graph(nodes)
        return self.mane("check", "graph.json", "--quiet", status=status).stderr

    def test_check_finds_unknown_names_where_it_can_know(self):
        tall = {"tall": self.attribute("tall", "clump_id + root_uv.x + width")}
        sound = self.node("frizz", "tall", amount={"expr": "tall * u"})
        self.assertEqual(self.check({**tall, "it": sound}), "")
        wrong = self.node("frizz", "tall", amount={"expr": "2 * tal"})
        self.assertRegex(
            self.check({**tall, "it": wrong}, 2), 'column 5: unknown name "tal".*"tall"'
        )
        self.assertIn('unknown name "tall"', self.check({"it": self.attribute("x", "tall")}, 2))

        self.strands(mane.Builder(), [[0, 0, 0], [0, 1, 0]])
        read = {"read": {"op": "read_curves", "params": {"path": "strands.json"}}}
        self.assertEqual(self.check({**read, "it": self.attribute("x", "own_map", "read")}), "")
        slip = self.check({**read, "it": self.attribute("x", "clumpid", "read")})
        self.assertRegex(slip, 'unless a file.*"clumpid".*"clump_id"')

    def test_names_of_curves_are_refused_on_roots(self):
        it = {"op": "grow", "inputs": {"roots": "roots"}, "params": {"length": {"expr": "1 + u"}}}
        message = "column 5: u is known only on curves"
        self.assertIn(message, self.check({"it": it}, 2))
        with self.assertRaisesRegex(mane.Error, message):
            self.graph({"it": it}).evaluate("it", 1)

    def test_a_cycle_is_reported_once(self):
        nodes = {a: self.node("frizz", b, amount={"expr": "id"}) for a, b in ("ab", "ba")}
        with self.assertRaises(mane.Error) as raised:
            self.graph(nodes)
        self.assertEqual(str(raised.exception).count("cycle"), 1)

    def test_check_knows_every_attribute_that_operators_add(self):
        for op in json.loads(self.mane("ops", "--json").stdout):
            ports = [port["name"] for port in op["inputs"] if not port["optional"]]
            if op["outputs"] and ports == ["hair"] and not any(p["required"] for p in op["params"]):
                nodes = {"made": self.node(op["name"])}
                made = self.graph(nodes).evaluate("made", 2)
                text = " + ".join(f"length({name})" for name in (*made.point, *made.curve))
                with self.subTest(op["name"]):
                    self.check({**nodes, "it": self.attribute("x", text, "made")})
