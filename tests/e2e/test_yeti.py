"""The example that uses every part together, at a low density and up to its first squeeze."""

import json
import subprocess

from command import BUILD, ROOT, CommandTest
from outside import needs_pxr, numpy

YETI = ROOT / "graphs/yeti.json"
THIN = ["--set", "scene.density=0.004", "--set", "scene.frames=[1,9]"]
PRINT_CURVES = BUILD / "tests/print_curves"


@needs_pxr
class YetiTest(CommandTest):
    def run_nodes(self, *names, options=(), status=0):
        nodes = [word for name in names for word in ("--node", name)]
        return self.mane("run", YETI, *THIN, *nodes, *options, "--cache", "cache", status=status)

    def points(self, output, *options):
        (value,) = self.dump(YETI, output, *THIN, "--frames", 9, "--cache", "cache", *options)
        return numpy.float32(value["point"]["P"])

    def test_the_shot(self):
        self.run_nodes("check", "stage")
        hair = self.points("hair")
        self.check_the_body_gives_way()
        self.check_the_mane_swings()
        self.check_a_bake_plays(hair)
        if PRINT_CURVES.exists():
            self.check_the_procedural(hair)

    def check_the_body_gives_way(self):
        dents = numpy.linalg.norm(self.points("body") - self.points("animated"), axis=1)
        self.assertGreater(dents.max(), 1.5)
        self.assertLess(numpy.median(dents), 0.001)
        unresolved = ["--set", "soft.bypass=true", "--frames", 9]
        done = self.run_nodes("check", options=unresolved, status=3)
        self.assertIn("crossing faces: 1 of 1 frames fail", done.stderr)

    def check_the_mane_swings(self):
        swing = numpy.linalg.norm(self.points("mane") - self.points("mane/riding_hair"), axis=1)
        strands = swing.reshape(480, -1)
        self.assertLess(strands[:, 0].max(), 0.001)
        self.assertGreater(numpy.median(strands[:, -1]), 3)

    def check_a_bake_plays(self, hair):
        self.mane("bake", YETI, "mane/sim", "mane.bake", *THIN, "--cache", "cache")
        played = ["--set", "mane/played.path=mane.bake", "--set", "mane/played.bypass=false"]
        limp = ["--set", "mane.stiffness=0.1"]
        numpy.testing.assert_array_equal(self.points("hair", *played, *limp), hair)

    def check_the_procedural(self, hair):
        plugins = {"PXR_PLUGINPATH_NAME": str(BUILD / "lib/mane/hydra")}
        command = [PRINT_CURVES, self.folder / "yeti.usda", "index", "9"]
        printed = subprocess.check_output(command, env=self.environment | plugins)
        samples = dict(json.loads(printed)["/yeti/groom/curves"]["samples"])
        numpy.testing.assert_array_equal(numpy.float32(samples[0]), hair)
