"""Every release's bakes play exactly and are stale only after an edit; its cache does no harm."""

import json
import unittest

from releases import read_json, recorded, run_mane, working_copy
from stored import CACHED_GRAPH, PRINT_CURVES, digests, stage_error


class Stored(unittest.TestCase):
    def for_each_bake(self, check):
        for release in recorded():
            with working_copy(release) as probes:
                for name, edits in read_json(probes / "bakes.json").items():
                    with self.subTest(release=release.name, bake=name):
                        check(probes, name, edits)

    def warnings(self, probes, name, *options):
        return run_mane(probes, "check", f"bakes/{name}.json", *options).stderr

    def test_a_bake_plays_exactly_and_is_not_stale(self):
        def check(probes, name, _):
            played, warnings = digests(probes, f"bakes/{name}.json", "played")
            self.assertEqual(played, read_json(probes.parent / "played.json")[name])
            self.assertNotIn("stale", warnings + self.warnings(probes, name))

        self.for_each_bake(check)

    def test_a_bake_is_stale_after_an_edit_upstream(self):
        def check(probes, name, edits):
            for override in edits["overrides"]:
                self.assertIn("stale", self.warnings(probes, name, "--set", override), override)
            for file in edits["files"]:
                before = (probes / file).read_bytes()
                (probes / file).write_bytes(before + b"\n")
                warnings = self.warnings(probes, name)
                (probes / file).write_bytes(before)
                self.assertIn("stale", warnings, file)

        self.for_each_bake(check)

    @unittest.skipUnless(PRINT_CURVES.exists(), "built without OpenUSD's imaging")
    def test_a_stage_gives_its_hair(self):
        for release in recorded():
            if (release / "probes/stage").exists():
                self.assertLess(stage_error(release / "probes"), 1e-3, release.name)

    def test_a_cache_verifies_and_does_no_harm(self):
        for release in recorded():
            with self.subTest(release=release.name), working_copy(release) as probes:
                cache = ["--cache", "../cache"]
                survey = json.loads(run_mane(probes, "cache", "verify", "--json", *cache).stdout)
                entries = len(list(release.glob("cache/*/*.mane")))
                self.assertGreater(entries, 0)
                self.assertEqual((survey["entries"], survey["damaged"]), (entries, 0))
                for edit in [], ["--set", "baked.drag=0.5"], ["--set", "scene.density=0.5"]:
                    fresh, _ = digests(probes, CACHED_GRAPH, "baked", *edit)
                    cached = digests(probes, CACHED_GRAPH, "baked", *edit, *cache)
                    self.assertEqual(cached, (fresh, ""))
                run_mane(probes, "cache", "prune", "--cache-size", "0", *cache)
                self.assertEqual(list(probes.glob("../cache/*/*.mane")), [])
