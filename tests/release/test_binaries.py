"""Every release's plugin and host work as they did, as binaries and compiled anew."""

import json
import unittest

from releases import BUILD, recorded, run_hosts, run_mane, working_copy


class Binaries(unittest.TestCase):
    maxDiff = None

    def for_each_release(self, check, headers=None):
        for release in recorded():
            with self.subTest(release=release.name), working_copy(release, headers) as probes:
                check(probes)

    def check_host(self, probes):
        self.assertEqual((probes.parent / "host.txt").read_text(), run_hosts(probes))

    def test_the_binaries_print_what_they_did(self):
        self.for_each_release(self.check_host)

    def test_their_sources_do_so_with_the_present_headers(self):
        self.for_each_release(self.check_host, BUILD / "include")

    def test_a_plugin_that_reads_the_density_is_not_served_from_the_cache(self):
        def check(probes):
            for density in 1, 0.5, 0.25:
                options = ["--frames", 2, "--cache", "kept", "--set", f"scene.density={density}"]
                hair, bound, stepped = (
                    json.loads(run_mane(probes, "dump", "host.json", node, *options).stdout)
                    for node in ("strands", "bound_density", "stepped_density")
                )
                self.assertEqual(len(hair["offsets"]) - 1, 4 * density)
                self.assertEqual((bound["number"], stepped["number"]), ([density], [density]))

        self.for_each_release(check)

    def test_a_loader_can_refuse_a_file(self):
        def check(probes):
            (probes / "plugins/refused.probe").write_text("0")
            self.assertIn("the probe refuses it", run_mane(probes, "check", "host.json").stderr)

        self.for_each_release(check)
