"""The next release could be recorded: its probes leave nothing out, and work."""

import os
import pathlib
import tempfile
import unittest
from unittest import mock

import interface
import mane
import record
import releases
import samples
import stored


class Next(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        release = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()), "next")
        releases.gather_probes(release / "probes")
        record.freeze_sources(release)
        cls.probes = cls.enterClassContext(releases.working_copy(release))
        cls.graphs = samples.graph_paths(cls.probes)

    def test_every_function_is_called(self):
        self.assertEqual(record.uncalled_functions(self.probes), set())

    def test_every_operator_and_preset_is_sampled(self):
        self.assertEqual(record.unsampled_operators(self.graphs.values()), set())

    def test_the_hosts_work(self):
        self.assertIn("the edits hold", releases.run_hosts(self.probes))

    def test_every_graph_can_be_nudged(self):
        engine = samples.open_engine(self.probes)
        for name, path in self.graphs.items():
            with self.subTest(name):
                shot = samples.Shot(engine, path, seed=1)
                self.assertIn("nudge", {node.operator.name for node in shot.graph.nodes.values()})

    def test_all_that_takes_keys_loads_with_them(self):
        keyed = self.probes / "keyed.json"
        releases.write_table(keyed, {"mane": 1, "nodes": interface.keyed_graph()})
        self.assertNotIn("error:", releases.run(releases.MANE, "check", keyed).stderr)

    @unittest.skipUnless(stored.PRINT_CURVES.exists(), "built without OpenUSD's imaging")
    def test_the_stage_gives_its_hair(self):
        stored.write_stage(self.probes)
        self.assertEqual(stored.stage_error(self.probes), 0)

    def test_what_no_example_uses_gives_the_same_bytes_everywhere(self):
        path = self.probes / "graphs/by_hand.json"
        results = []
        for threads, simd in (1, "baseline"), (2, "avx2"), (7, "avx512"):
            with mock.patch.dict(os.environ, MANE_SIMD=simd):
                graph = mane.load(path, engine=mane.Engine(threads=threads))
            results.append({name: graph.digest(name, 3.5) for name in graph.nodes})
        self.assertEqual(results[1:], results[:1] * 2)
