"""`--cache`: what it saves, and that nothing done to it changes a result."""

import json
import os
import random
import resource
import shutil
import subprocess
import time

import numpy as np
from command import MANE, PLUGINS, CommandTest, hair_shot, node


class DiskCache(CommandTest):
    def setUp(self):
        super().setUp()
        self.graph = self.save(hair_shot(), frames=[1, 40])

    def digests(self, *arguments, **options):
        """Leaves the counts in self.report."""
        done = self.mane(
            "dump", self.graph, "clumps", "--digest", "--report=r", *arguments, **options
        )
        self.report = json.loads((self.folder / "r").read_text())["nodes"]
        self.warnings = done.stderr
        return done.stdout

    def entries(self):
        return sorted((self.folder / "cache").glob("*/[0-9a-f]*.mane"))

    def survey(self, *arguments, status=0):
        return json.loads(
            self.mane("cache", *arguments, "--cache=cache", "--json", status=status).stdout
        )

    def test_only_what_an_edit_affects_is_simulated_again(self):
        fresh = self.digests()
        self.assertEqual(self.digests("--cache=cache"), fresh)
        self.assertEqual(self.report["sim"]["computed"], 40)
        self.assertEqual(self.digests("--cache=cache"), fresh)
        self.assertEqual((self.report["sim"]["computed"], self.report["roots"]["bound"]), (0, 0))

        self.assertNotEqual(self.digests("--cache=cache", "--set=clumps.weight=0.5"), fresh)
        self.assertEqual(self.report["sim"]["computed"], 0)

        keys = {"keys": [[29, [0, 0, 0]], [30, [0, 2, 0]]]}
        edit = f"--set=collider.translate={json.dumps(keys)}"
        edited = self.digests("--cache=cache", edit)
        self.assertEqual(self.report["sim"]["computed"], 11)
        self.assertEqual(edited, self.digests(edit))
        self.assertNotEqual(edited, fresh)

    def test_changed_files_and_plugins_are_never_served_stale(self):
        plugin = self.folder / "plugins/numbers.so"
        shutil.copytree(PLUGINS / "sound", plugin.parent)
        self.environment["MANE_PLUGIN_PATH"] = str(plugin.parent)
        nodes = {"r": node("read_number", path="n.txt"), "clumps": node("integral", {"in": "r"})}
        self.graph = self.save(nodes, frames=[1, 3])
        number = self.folder / "n.txt"
        number.write_text("1")
        first = self.digests("--cache=cache")

        def rewrite_unnoticeably(path, old, new):
            before = path.stat()
            path.write_bytes(path.read_bytes().replace(old, new))
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

        rewrite_unnoticeably(number, b"1", b"2")
        self.assertNotEqual(self.digests("--cache=cache"), first)
        rewrite_unnoticeably(plugin, b"as asked", b"as taken")
        self.digests("--cache=cache")
        self.assertEqual(self.report["clumps"]["computed"], 3)

    def test_equal_samples_blend_to_the_same_bits_shared_or_not(self):
        frames = np.random.default_rng(1).normal(size=(40, 4))
        frames /= np.linalg.norm(frames, axis=1, keepdims=True)
        hair = {"type": "curves", "offsets": list(range(41))}
        hair["curve"] = {"root_frame": frames.tolist()}
        lines = [json.dumps(hair | {"frame": f, "point": {"P": [[f, 0, 0]] * 40}}) for f in (1, 2)]
        (self.folder / "two.json").write_text("\n".join(lines))
        graph = self.save({"hair": node("read_curves", path="two.json")})
        whole, between = (self.dump(graph, "hair", f"--frames={f}")[0] for f in (1, 1.3))
        self.assertEqual(between["curve"]["root_frame"], whole["curve"]["root_frame"])

    def test_damaged_entries_are_recomputed(self):
        fresh = self.digests("--cache=cache")
        dice = random.Random(1)
        for _ in range(4):
            # One that was emptied stays so if no run has needed it since.
            entries = [path for path in self.entries() if path.stat().st_size]
            for path in dice.sample(entries, 20):
                data = bytearray(path.read_bytes())
                flipped = data.copy()
                flipped[dice.randrange(len(data))] ^= 1 << dice.randrange(8)
                other = entries[entries.index(path) - 1].read_bytes()
                path.write_bytes(
                    dice.choice([flipped, data[: dice.randrange(len(data))], b"", other])
                )
            self.assertEqual(self.digests("--cache=cache"), fresh)
            self.assertIn("cannot use the cache entry", self.warnings)

    def test_stats_verify_and_prune(self):
        self.digests("--cache=cache")
        entries = self.entries()
        size = sum(path.stat().st_size for path in entries)
        self.assertEqual(
            self.survey("stats"),
            {"entries": len(entries), "bytes": size, "damaged": 0, "pruned": 0},
        )
        entries[0].write_bytes(entries[0].read_bytes()[:-1])
        self.assertEqual(self.survey("verify", status=1)["damaged"], 1)
        self.assertEqual(self.survey("verify")["entries"], len(entries) - 1)

        foreign = entries[1].with_name("notes.mane")
        foreign.write_text("mine")
        os.utime(entries[1], (0, 0))
        os.utime(entries[2], (2e9, 2e9))
        self.assertLessEqual(self.survey("prune", f"--cache-size={size // 2}")["bytes"], size // 2)
        self.assertEqual([path.exists() for path in (entries[1], entries[2])], [False, True])
        self.assertEqual(self.survey("prune", "--cache-size=0")["entries"], 0)
        self.assertTrue(foreign.exists())

    def test_processes_share_one_bounded_cache(self):
        fresh = self.digests()
        command = [
            MANE,
            "dump",
            self.graph,
            "clumps",
            "--digest",
            "--cache=cache",
            "--cache-size=200K",
        ]
        processes = [
            subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True)
            for _ in range(4)
        ]
        self.assertEqual([process.communicate()[0] for process in processes], [fresh] * 4)
        self.digests("--cache=cache", "--cache-size=200K")
        self.assertLessEqual(self.survey("verify")["bytes"], 200 * 1024)

    def test_a_full_disk_costs_only_the_cache(self):
        def fill_the_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

        fresh = self.digests()
        self.assertEqual(self.digests("--cache=cache", preexec_fn=fill_the_disk), fresh)
        self.assertEqual(self.warnings.count("cannot write to the cache"), 1)
        self.assertEqual(list((self.folder / "cache").glob("*/.mane-*")), [])
        self.assertEqual(self.digests("--cache=cache"), fresh)

    def test_being_killed_at_any_moment_harms_nothing(self):
        began = time.monotonic()
        self.mane("run", self.graph, "--out=fresh", "--cache=timed")
        duration = time.monotonic() - began
        fresh = self.files_in("fresh")
        dice = random.Random(2)
        killed = 0
        while killed < 50:
            if killed % 5 == 0:
                shutil.rmtree(self.folder / "cache", ignore_errors=True)
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            command = [MANE, "run", self.graph, "--out=out", "--cache=cache", "--quiet"]
            with subprocess.Popen(command, cwd=self.folder) as process:
                time.sleep(dice.uniform(0, duration))
                process.kill()
            self.assertLessEqual(self.files_in("out").items(), fresh.items())
            if process.returncode == 0:
                duration *= 0.9
                continue
            killed += 1
            if killed % 5 == 0:
                self.assertEqual(self.mane(*command[1:]).stderr, "")
                self.assertEqual(self.files_in("out"), fresh)
