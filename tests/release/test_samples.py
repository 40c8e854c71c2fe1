"""Every release's graphs still give what they gave, but for rounding."""

import unittest

import samples
from releases import read_json, recorded, working_copy


class Samples(unittest.TestCase):
    def test_the_graphs_keep_their_look(self):
        report, changed = [], set()
        for release in recorded():
            with working_copy(release) as probes:
                engine = samples.open_engine(probes)
                for name, path in samples.graph_paths(probes).items():
                    table = read_json(release / "samples" / path.name)
                    with self.subTest(release=release.name, graph=name):
                        for node, how in samples.differences(samples.Shot(engine, path), table):
                            report.append(f"{release.name} {name}/{how}")
                            changed.add(f"{name}/{node}")
        if changed:
            command = f"scripts/record-release --samples {' '.join(sorted(changed))}"
            self.fail("\n".join(["results have changed:", *report, "If that is meant:", command]))
