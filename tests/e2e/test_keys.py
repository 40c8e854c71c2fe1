"""What is in a cache key or a recipe, and what is not."""

import itertools
import json

from command import CommandTest, hair_shot, node


class KeyTest(CommandTest):
    def counts(self, *arguments):
        """How many results each node computed or bound."""
        self.mane(*arguments, "--report=report.json")
        nodes = json.loads((self.folder / "report.json").read_text())["nodes"]
        return {name: each["computed"] + each["bound"] for name, each in nodes.items()}

    def numbers(self, *arguments):
        return [line["x"][0] for line in self.dump("graph.json", *arguments)]

    def is_stale(self, *arguments):
        return "is stale" in self.mane("check", "graph.json", *arguments).stderr


class Density(KeyTest):
    def save_shot(self, locked):
        nodes = hair_shot()
        nodes["roots"]["params"]["lock_density"] = locked
        nodes["played"] = node("animation_cache", {"hair": "sim"}, path="sim.bake")
        self.save(nodes, frames=[1, 4])

    def test_a_preview_simulates_only_guides_that_are_not_locked(self):
        for locked, steps in (True, 0), (False, 4):
            self.save_shot(locked)
            dump = ("dump", "graph.json", "sim", f"--cache=cache{locked}")
            self.assertEqual(self.counts(*dump)["sim"], 4)
            self.assertEqual(self.counts(*dump, "--set=scene.density=0.5")["sim"], steps)
            hair = self.dump(*dump[1:], "--set=scene.density=0.5")[-1]
            self.assertEqual(len(hair["offsets"]) - 1, 24 if locked else 12)

    def test_a_bake_is_stale_at_another_density_only_if_that_is_read(self):
        for locked, baked in itertools.product((True, False), (1, 0.5)):
            self.save_shot(locked)
            self.mane("bake", "graph.json", "sim", "sim.bake", f"--set=scene.density={baked}")
            for density in 1, 0.5, 0.1:
                stale = self.is_stale(f"--set=scene.density={density}")
                self.assertEqual(stale, not locked and density != baked, (locked, baked, density))
            self.assertTrue(self.is_stale("--set=scene.density=0.1", "--set=hair.length=11"))

    def test_an_operator_sees_the_density_only_where_its_key_has_it(self):
        self.save(
            {
                "unflagged": node("density"),
                "declared": node("declared_density", declares=True),
                "undeclared": node("declared_density"),
            },
            density=0.25,
        )
        seen = [self.numbers(name)[0] for name in ("unflagged", "declared", "undeclared")]
        self.assertEqual(seen, [0.25, 0.25, 1])


class OtherFramesFiles(KeyTest):
    def write(self, frame, number):
        (self.folder / f"[a] {frame:04}.txt").write_text(str(number))

    def save_reader(self, declares, **more):
        reader = node("read_next", path="[a] ####.txt", declares=declares)
        self.save({"next": reader, "sum": node("integral", {"in": "next"}), **more}, frames=[1, 3])
        for frame in range(1, 5):
            self.write(frame, frame)

    def test_a_changed_file_of_another_frame_is_never_served_stale(self):
        for declares in True, False:
            self.save_reader(declares)
            cached = ("sum", "--frames=3", "--cache=cache")
            self.assertEqual(self.numbers(*cached), [6])
            self.assertEqual(self.counts("dump", "graph.json", *cached)["sum"], 0)
            self.write(4, 40)
            self.assertEqual(self.numbers(*cached), [24])
            (self.folder / "[a] 0004.txt").unlink()
            self.assertEqual(self.numbers(*cached), [4])

    def test_declaring_the_file_keeps_the_earlier_frames_cached(self):
        for declares, steps in (True, 1), (False, 3):
            self.save_reader(declares)
            dump = ("dump", "graph.json", "sum", f"--cache=cache{declares}")
            said = self.mane(*dump).stderr
            self.assertEqual(said.count("covers the whole sequence"), not declares)
            self.write(4, 40)
            self.assertEqual(self.counts(*dump)["sum"], steps)


class Keyframes(KeyTest):
    def test_check_warns_of_keys_that_only_binding_reads(self):
        keys = {"keys": [[1, 0], [9, 1]]}
        for name, warned in ("bias", True), ("gain", False):
            offset = node("offset", {"in": "t"}, **{name: keys})
            self.save({"t": node("clock"), "moved": offset})
            said = self.mane("check", "graph.json").stderr
            self.assertEqual(f'node "moved": the keys on "{name}" animate nothing' in said, warned)


class OnePass(KeyTest):
    def test_the_first_frame_alone_takes_one_step_and_one_for_its_velocities(self):
        for memory, threads in itertools.product(("1G", "1"), (1, 2)):
            self.save(hair_shot(), frames=[1, 9])
            flags = ("--frames=1", f"--memory={memory}", f"--threads={threads}")
            self.assertEqual(self.counts("run", "graph.json", *flags)["sim"], 2)
            flags += ("--set=whole.velocities=none",)
            self.assertEqual(self.counts("run", "graph.json", *flags)["sim"], 1)

    def test_nothing_is_computed_twice(self):
        nodes = hair_shot()
        nodes["measured"] = node("write", {"geometry": "hair"}, path="guides.abc")
        nodes["check"] = node("check_shot", {"hair": "clumps"})
        nodes["look"] = node(
            "preview", {"geometry": "clumps"}, path="####.png", width=16, height=16
        )
        self.save(nodes, frames=[1, 6])
        counts = self.counts("run", "graph.json")
        bound = {"roots", "hair", "clumps"}
        for name in "turn", "roots", "hair", "sim", "clumps":
            self.assertEqual(counts[name], 6 + (name in bound), name)
        self.assertEqual(counts["collider"], 1)
