"""Settings that are amounts, read by longer expressions, and those of the shipped presets."""

import json
from pathlib import Path

import mane
import numpy as np
import test_amounts

FLOAT = {"type": "float"}


class SettingTest(test_amounts.AmountTest):
    def graph(self, nodes, **more):
        in_order = self.attribute("id", "index", "grown", integer=True)
        return super().graph(
            {"grown": test_amounts.HEAD["stems"], "stems": in_order, **nodes}, **more
        )

    def preset(self, name, settings, node, units="cm"):
        ports = {"inputs": {"hair": {"type": "curves"}}, "outputs": {"hair": "w"}}
        interface = {**ports, "params": settings}
        document = {"mane": 1, "scene": {"units": units}, "interface": interface}
        (self.folder / name).write_text(json.dumps({**document, "nodes": {"w": node}}))

    def use(self, name, source="stems", **params):
        return {"preset": name, "inputs": {"hair": source}, "params": params}

    def widen(self, text, units="cm", **size):
        """Writes a preset with the setting `size`, a length."""
        setting = {**FLOAT, "default": 1, "unit": "cm", "ramped": True, **size}
        node = self.node("width", "$hair", width={"expr": text}, taper=0)
        self.preset("widen.json", {"size": setting}, node, units)

    def widths(self, size, frame=1, source="stems", more=None, **document):
        nodes = {**(more or {}), "p": self.use("widen.json", source, size=size)}
        return self.graph(nodes, **document).evaluate("p", frame).point["width"].reshape(-1, 10)


ID, U = np.meshgrid(np.arange(37.0), np.linspace(0, 1, 10), indexing="ij")


class InLongerExpressions(SettingTest):
    def test_every_form_keeps_its_maps_in_any_units(self):
        forms = (
            ({"expr": "a = id; a * 2 # of $nothing"}, ID * 2),
            ({"expr": "u * strand_length"}, U * 8),
            ({"value": 3, "channel": "id"}, ID * 3),
            ({"value": 3, "curve": [[0, 1], [1, 0]]}, 3 - 3 * U),
            ({"value": {"expr": "u"}, "channel": "id", "curve": [[0, 0], [1, 2]]}, 2 * U * U * ID),
        )
        for units, one_cm in (("cm", 1), ("m", 0.01)):
            self.widen(f"max($size * 0.25, {one_cm}) + $size", units)
            for size, cm in forms:
                with self.subTest(units=units, size=size):
                    expected = np.maximum(cm / 4, 1) + cm
                    np.testing.assert_allclose(self.widths(size), expected, 1e-4, 1e-4)

    def test_one_that_is_not_ramped_is_read_at_the_root_and_within_its_range(self):
        for text in ("$size", "$size * 1"):
            self.widen(text, ramped=False, mapped=True)
            np.testing.assert_allclose(self.widths({"expr": "u + id"}), ID)
            self.widen(text, min=1, max=20)
            np.testing.assert_allclose(self.widths({"value": 1, "channel": "id"}), ID.clip(1, 20))
            with self.assertRaisesRegex(mane.Error, '"size" is out of range at curve 0'):
                self.widths({"expr": "id"})

    def test_it_draws_the_numbers_that_it_would_alone(self):
        self.widen("$size")
        alone = self.widths({"expr": "rand(1, 2)"})
        self.widen("0 * rand() + $size")
        np.testing.assert_array_equal(self.widths({"expr": "rand(1, 2)"}), alone)

    def test_time_keys_and_channels_animate_it(self):
        self.widen("$size * 2")
        keyed = {"keys": [[1, 1], [5, 5]]}
        interface = {"params": {"k": {**FLOAT, "default": keyed}}}
        more = {"wet": self.attribute("wet", "id * frame", "stems")}
        for size in (
            {"expr": "id * frame"},
            {"expr": "id * $k"},
            {"value": keyed, "channel": "id"},
            {"value": 1, "channel": "wet"},
        ):
            for frame in (1, 2.5, 4):
                got = self.widths(size, frame, "wet", more, interface=interface)
                np.testing.assert_allclose(got, 2 * ID * frame, err_msg=str(size))

    def test_a_static_one_is_computed_once(self):
        self.widen("$size * 2")
        graph = self.graph({"p": self.use("widen.json", size={"expr": "id # not time or u"})})
        for frame in (1, 2, 3):
            graph.evaluate("p", frame)
        self.assertEqual(graph.nodes["p/w/width"].computed, 1)

    def test_nested_presets_and_defaults_carry_it(self):
        self.widen("$size + 1", "mm")
        settings = {
            "size": {**FLOAT, "mapped": True, "unit": "cm"},
            "half": {**FLOAT, "mapped": True, "unit": "cm", "default": {"expr": "$size / 2"}},
        }
        inner = self.use("widen.json", "$hair", size={"expr": "$half + $size"})
        self.preset("outer.json", settings, inner, "m")
        graph = self.graph({"p": self.use("outer.json", size={"value": 2, "channel": "id"})})
        np.testing.assert_allclose(
            graph.evaluate("p", 2).point["width"], 3 * ID.ravel() + 0.1, 1e-5
        )

    def test_the_expression_operator_reads_it(self):
        node = self.attribute("x", "$size + 1", "$hair")
        self.preset("write.json", {"size": {**FLOAT, "ramped": True}}, node)
        graph = self.graph({"p": self.use("write.json", size={"value": 2, "channel": "id"})})
        np.testing.assert_array_equal(graph.evaluate("p", 2).curve["x"], 2 * ID[:, 0] + 1)

    def test_each_edit_of_a_map_is_seen_and_tidying_is_free(self):
        self.widen("$size * 2")
        more = {"odd": self.attribute("odd", "id % 2", "stems")}
        sizes = [{"expr": "id"}, {"expr": "odd"}, {"value": 1, "channel": "odd"}]
        sizes += [{"value": 2, "channel": "odd"}, {"value": 2, "channel": "id"}]
        sizes += [{"value": 2, "channel": "id", "curve": [[0, k]]} for k in (3, 4)]
        totals = [self.widths(size, 1, "odd", more).sum() / 20 for size in sizes]
        self.assertEqual(totals, [666, 18, 18, 36, 1332, 3996, 5328])
        self.widen("$size * 2", max=2)
        self.assertEqual(self.widths(sizes[4], 1, "odd", more).sum() / 20, 72)

        self.widen("$size*2 # twice", max=1000)
        self.widths({"expr": "id*3"})
        self.widen("$size * 2", max=1000)
        graph = self.graph({"p": self.use("widen.json", size={"expr": "id * 3\n# thrice"})})
        graph.evaluate("p", 1)
        self.assertEqual(graph.nodes["p/w"].computed, 0)

    def test_strands_of_one_point_or_none(self):
        self.strands(mane.Builder(), [], [[0, 0, 0]], [[1, 0, 0], [1, 2, 0]], [])
        nodes = {"read": {"op": "read_curves", "params": {"path": "strands.json"}}}
        nodes["tall"] = self.attribute("tall", "P.y + 1", "read")
        size = {"value": {"expr": "1 + strand_length"}, "channel": "tall"}
        for ramped, expected in ((True, [2, 4, 10]), (False, [2, 4, 4])):
            self.widen("$size + 1", ramped=ramped, mapped=True)
            graph = self.graph({**nodes, "p": self.use("widen.json", "tall", size=size)})
            np.testing.assert_allclose(graph.evaluate("p", 1).point["width"], expected)

    def test_what_is_the_same_everywhere_refuses_it(self):
        for text in ("$size", "$size * 2"):
            node = self.node("detail", "$hair", distance={"expr": text})
            self.preset("plain.json", {"size": {**FLOAT, "mapped": True}}, node)
            for size in ({"expr": "id"}, {"value": 1, "channel": "id"}):
                with self.assertRaisesRegex(mane.Error, r'"distance" is the same .* \$size'):
                    self.graph({"p": self.use("plain.json", size=size)})

    def test_check_finds_unknown_names_in_it(self):
        self.widen("$size * 2")
        self.graph({"p": self.use("widen.json", size={"expr": "2 * tall"})})
        self.assertRegex(
            self.mane("check", "graph.json", status=2).stderr, '"size" .* column 5: .*"tall"'
        )

    def test_maps_that_multiply_through_settings_are_refused_at_once(self):
        params = {"s0": {**FLOAT, "mapped": True, "default": {"expr": "id"}}}
        for i in range(1, 60):
            params[f"s{i}"] = {**params["s0"], "default": {"expr": f"$s{i - 1} + $s{i - 1}"}}
        with self.assertRaisesRegex(mane.Error, "more maps than the limit of 256"):
            self.graph({}, interface={"params": params})


class KeyedSettings(SettingTest):
    def test_one_handed_on_has_the_keys_of_the_plain_node(self):
        keyed = {"keys": [[1, 0.1], [4, 1 / 3], [9, 0.2]], "interpolation": "smooth"}
        for units in ("cm", "m"):
            self.widen("$size", units)
            plain = self.node("width", "stems", width=keyed, taper=0)
            graph = self.graph({"p": self.use("widen.json", size=keyed), "w": plain})
            for frame in (1, 2.37, 5):
                self.assertEqual(graph.digest("p", frame), graph.digest("w", frame))
            self.assertEqual(graph.nodes["w"].computed, 0)

    def test_one_that_leaves_the_range_fails_at_that_frame(self):
        self.widen("$size")
        keyed = {"keys": [[1, 1], [3, -1]]}
        self.assertEqual(self.widths(keyed, 1).max(), 1)
        with self.assertRaisesRegex(mane.Error, "out of range"):
            self.widths(keyed, 3)


class Shipped(SettingTest):
    PRESETS = {
        "short_fur": ({"skin": "head"}, {"count": 150, "guard_share": 0.2, "length": 12}),
        "long_hair": ({"skin": "head", "guides": "sagging"}, {"count": 60, "lock_count": 8}),
        "brows": ({"skin": "head"}, {"inner": [1, 0, 4.8], "outer": [4, 0, 3], "density": 50}),
        "simulate_and_follow": ({"hair": "groom", "guides": "sagging", "skin": "head"}, {}),
    }

    def groom(self, preset, **params):
        inputs, usual = self.PRESETS[preset]
        marks = {
            "marked": self.attribute("half", "0.5", "ball"),
            "head": {**test_amounts.HEAD["head"], "inputs": {"geometry": "marked"}},
            "it": {"preset": preset, "inputs": inputs, "params": {**usual, **params}},
        }
        return self.graph(marks).evaluate("it", 2)

    def test_a_map_on_any_amount_is_as_its_plain_number(self):
        folder = Path(__file__).parents[2] / "presets"
        for preset in self.PRESETS:
            settings = json.loads((folder / f"{preset}.json").read_text())["interface"]["params"]
            amounts = [name for name, it in settings.items() if {"mapped", "ramped"} & set(it)]
            self.assertGreater(len(amounts), 2)
            for name in amounts:
                value = {"length": 8, "density": 64, "lift": 32, "wavelength": 4}.get(name, 0.5)
                plain = test_amounts.numbers_of(self.groom(preset, **{name: value}))
                for same in (
                    {"expr": f"{value} + 0 * root.x"},
                    {"value": 2 * value, "channel": "half"},
                ):
                    with self.subTest(preset=preset, name=name, same=same):
                        got = test_amounts.numbers_of(self.groom(preset, **{name: same}))
                        np.testing.assert_allclose(got, plain, 1e-4, 2e-3)

    def test_all_that_follows_the_length_of_fur_follows_its_map(self):
        length = {"expr": "root.x > 0 ? 4 : root.y > 0 ? 1 : 0"}
        hair = self.groom("short_fur", count=6000, guard_share=0, length=length)
        first = hair.offsets[:-1]
        x, y, _ = (hair.P[first] - [1.5, 0.5, 0]).T
        long, short = x > 0.01, (x < -0.01) & (y > 0.01)
        np.testing.assert_allclose(hair.point["width"][first][long], 0.04, 1e-5)
        np.testing.assert_allclose(hair.point["width"][first][short], 0.01, 1e-5)
        tufts = [len(set(hair.curve["clump_id"][side])) / side.sum() for side in (long, short)]
        self.assertGreater(tufts[1], 4 * tufts[0])
