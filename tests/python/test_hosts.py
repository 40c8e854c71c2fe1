"""A host that provides its own arrays to `input` nodes, and asks what presets take."""

import mane
import numpy as np
from common import PythonTest, groom


class HostTest(PythonTest):
    def hosted(self, kind, engine=None):
        builder = mane.Builder()
        builder.add("given", "input", name="thing", type=kind)
        return builder.build(engine=engine or self.engine())

    def test_a_value_arrives_whole_from_any_engine(self):
        builder = mane.Builder()
        groom(builder)
        source = builder.build(engine=self.engine())
        hair = source.evaluate("hair")
        self.assertIn("mesh", hair.references)
        for engine in (source.engine, self.engine()):
            graph = self.hosted("curves", engine)
            graph.provide("thing", hair)
            self.assertEqual(graph.digest("given", 7), source.digest("hair"))

    def test_arrays_are_copied_whatever_their_layout(self):
        graph = self.hosted("curves")
        P = np.arange(12, dtype=np.float32).reshape(3, 4).T
        graph.provide("thing", mane.Value.curves([0, 4], P), 1)
        expected = P + 1
        P += 4
        graph.provide("thing", mane.Value.curves([0, 4], P), 2)
        np.testing.assert_array_equal(graph.evaluate("given", 1.25).P, expected)
        self.assertEqual(graph.forecast_inputs("given", [2, 1.5]), [("thing", 1.5), ("thing", 2)])
        node = graph.nodes["given"]
        self.assertEqual((node.input_name, node.output_types), ("thing", {"value": "curves"}))

    def test_failures_name_their_cause(self):
        graph = self.hosted("curves")
        with self.assertRaisesRegex(TypeError, '"P" holds float16'):
            graph.provide("thing", mane.Value("curves", {"point": {"P": np.zeros(3, "f2")}}))
        with self.assertRaisesRegex(mane.GraphError, 'type "wig"'):
            graph.provide("thing", mane.Value("wig"))
        graph.provide("thing", mane.Value.curves([0, 5], np.zeros((4, 3))))
        with self.assertRaisesRegex(mane.EvaluationError, "offsets"):
            graph.evaluate("given")
        graph.withdraw("thing")
        with self.assertRaisesRegex(mane.EvaluationError, "nothing was provided"):
            graph.evaluate("given")

    def test_a_replaced_output_is_played_or_provided(self):
        builder = mane.Builder()
        groom(builder)
        builder.add(
            "stage", "write", geometry=mane.Link("hair"), path="a.usda", preset="procedural"
        )
        path, bake = self.folder / "graph.json", self.folder / "hair.bake"
        builder.save(path)
        longer = mane.load(path, overrides={"hair.length": 33})
        longer.bake("hair", bake, frames=[1])
        graph = mane.load(path, out=self.folder, replaced=["hair"], replacement_bake=bake)
        self.assertEqual(graph.digest("hair"), longer.digest("hair"))
        graph.provide("hair", mane.Value.curves([0, 2], np.eye(2, 3)))
        np.testing.assert_array_equal(graph.evaluate("hair").P, np.eye(2, 3))
        with self.assertRaisesRegex(mane.Error, "outputs that this host has replaced"):
            graph.run(frames=[1])

    def test_a_preset_is_described_before_it_is_wired(self):
        self.assertIn("long_hair", mane.shipped_presets())
        about = mane.describe_preset("long_hair", units="m")
        self.assertEqual(about.input_info["guides"].type, "curves")
        self.assertTrue(about.input_info["rest_skin"].optional)
        ports = mane.describe_preset("simulate_and_follow").input_info
        self.assertEqual((ports["skin"].list, ports["collision_meshes"].list), (False, True))
        length = about.param_info["wavelength"]
        self.assertEqual((length.type, length.default, length.cm_power), ("float", 12, 1))
        self.assertAlmostEqual(length.min, 0.0001)
        with self.assertRaisesRegex(mane.GraphError, "missing.json"):
            mane.describe_preset(self.folder / "missing.json")
