"""`mane plugin test` passes Mane's own operators and catches faulty ones."""

import re

from command import BUILD, PLUGINS, ROOT, CommandTest, hair_shot

STROKES = min(ROOT.glob("tests/release/*/probes/graphs/by_hand.sculpt"))

# Besides what is required, whatever an operator leaves undone at its defaults.
SETTINGS = [
    "read_mesh.path=turn.json",
    "read_curves.path=hair.json",
    "animation_cache.path=hair.bake",
    "input.name=skin",
    "input.path=turn.bake",
    "write.path=hair.abc",
    "write.character=null",
    "write.baked=null",
    "preview.path=hair.####.png",
    "preview.width=32",
    "preview.height=32",
    "cards.atlas_size=128",
    "channel.name=mask",
    "expression.name=mask",
    "expression.expr=sin(P.y * frame) + rand(index) + noise(P)",
    f"sculpt.path={STROKES}",
    f"paint.path={STROKES.with_suffix('.paint')}",
    "bend.lift=20",
    "bend.rotate=30",
    "bend.turn_under=50",
    "smooth.radius=3",
    "cut.softness=1",
    "color.source=melanin",
    "color.tip_color=[1, 0, 0]",
    "color.variation=0.5",
    "pick_guides.count=9",
    "adopt_guides.parting_distance=1",
    "resolve_collisions.return_time=0.2",
    "check_shot.check_spans=true",
    "check_shot.check_strand_crossings=true",
    "moov_physics.prevent_crossing=true",
    "moov_physics.substep_count=4",
    "moov_physics.collide_with_hair=true",
    "moov_physics.use_cohesion=true",
    "moov_physics.use_group_holder=true",
    "moov_physics.use_wetness=true",
]


class Validator(CommandTest):
    def test_every_operator_of_mane_passes(self):
        graph = self.save(hair_shot(), frames=[1, 4])
        for name in ("turn", "hair"):
            (self.folder / f"{name}.json").write_text(self.mane("dump", graph, name).stdout)
            self.mane("bake", graph, name, f"{name}.bake")
        del self.environment["MANE_PLUGIN_PATH"]
        tested = 0
        for plugin in sorted((BUILD / "lib/mane").glob("*.so")):
            with self.subTest(plugin.name):
                done = self.mane(
                    "plugin", "test", plugin, "--quiet", *(f"--set={s}" for s in SETTINGS)
                )
                tested += int(done.stdout.split()[0])
        self.assertEqual(tested, len(self.mane("ops").stdout.splitlines()))
        stage = [each for each in SETTINGS if not each.startswith("write.")]
        stage += ["write.path=hair.usda", "write.preset=procedural"]
        self.mane("plugin", "test", BUILD / "lib/mane/formats.so", *(f"--set={s}" for s in stage))

    def test_each_fault_is_caught_by_its_check(self):
        done = self.mane("plugin", "test", PLUGINS / "faulty/faulty.so", status=1)
        first_failures = dict(reversed(re.findall(r"(?m)^FAIL (\w+): (.*)$", done.stdout)))
        self.assertEqual(
            first_failures,
            {
                "nondeterministic": "repeatable",
                "uninitialised": "repeatable",
                "counts_threads": "thread counts",
                "writes_input": "inputs unchanged",
                "hides_state": "cached against fresh",
                "hides_step_state": "resumed against uninterrupted",
                "crashes": "runs",
                "exits": "runs",
                "crashes_when_empty": "empty and awkward inputs",
                "crashes_at_zero": "parameter extremes",
                "trusts_requests": "edits by hand",
                "trusts_maps": "parameter extremes",
                "trusts_memory": "failing allocations",
                "reads_pending": "chained against alone",
                "mixes_lanes": "repeatable",
            },
        )
        self.assertIn("with crashes_at_zero.parts=0: it crashed", done.stdout)

    def test_a_plugin_that_does_not_load_fails(self):
        for flaw in ("malformed", "newer_abi", "no_entry", "duplicate"):
            done = self.mane("plugin", "test", PLUGINS / f"flawed/{flaw}.so", status=1)
            self.assertIn("FAIL descriptors", done.stdout)
        (self.folder / "notes.txt").write_text("no plugin")
        self.assertIn("FAIL descriptors", self.mane("plugin", "test", "notes.txt", status=1).stdout)
