"""A cache that several users and machines share."""

import json
import os
import shutil
import stat

from command import BUILD, PLUGINS, CommandTest, hair_shot, node

GIGABYTE = 1 << 30


class SharedCache(CommandTest):
    def setUp(self):
        super().setUp()
        self.graph = self.save(hair_shot(), frames=[1, 6])
        self.cache = self.folder / "cache"
        self.cache.mkdir()
        self.edits = 0

    def steps(self, *flags, **options):
        """How many a run simulates. Its messages are left in self.said."""
        command = ["run", self.graph, "--node=sim", "--cache=cache", "--quiet", "--report=r"]
        self.said = self.mane(*command, *flags, **options).stderr
        report = json.loads((self.folder / "r").read_text())
        (self.folder / "r").unlink()
        return report["nodes"]["sim"]["computed"]

    def store_more(self, *flags):
        self.edits += 1
        self.assertEqual(self.steps(f"--set=sim.drag={self.edits / 100}", *flags), 6)

    def entries(self):
        return sorted(self.cache.glob("*/*.mane"))

    def add_old_entry(self, gigabytes):
        path = self.cache / "00" / f"{gigabytes:032x}.mane"
        path.parent.mkdir(exist_ok=True)
        with path.open("wb") as sparse:
            sparse.truncate(gigabytes * GIGABYTE)
        os.utime(path, (0, 0))
        return path

    def test_what_is_stored_is_as_open_as_the_folder(self):
        for mode, folders, files in (
            (0o755, 0o700, 0o600),
            (0o770, 0o770, 0o660),
            (0o1777, 0o777, 0o666),
        ):
            shutil.rmtree(self.cache)
            self.cache.mkdir()
            self.cache.chmod(mode)
            self.steps(umask=0o077)
            self.mane("farm", self.graph, "--dry-run", "--cache=cache", umask=0o077)
            self.assertTrue((self.cache / "jobs").is_dir())
            found = {
                (path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in self.cache.rglob("*")
            }
            self.assertEqual(found, {(True, folders), (False, files)})

    def test_a_second_user_reuses_and_adds(self):
        if os.geteuid() != 0:
            self.skipTest("it takes root to be two users")
        for part in "bin", "lib":
            shutil.copytree(BUILD / part, self.folder / part, symlinks=True)
        self.program = self.folder / "bin/mane"
        self.environment.update(LD_LIBRARY_PATH=str(self.folder / "lib"), MANE_PLUGIN_PATH="")
        for path in self.folder, self.cache:
            path.chmod(0o777)
        first, second = ({"user": n, "group": n, "umask": 0o077} for n in (40001, 40002))
        self.assertEqual(self.steps("--frames=1:200", **first), 200)
        self.assertEqual(self.steps("--frames=1:230", **second), 30)
        self.assertEqual(self.said, "")
        self.assertEqual(self.steps("--frames=1:230", **first), 0)

    def test_the_default_budget_does_not_shrink_a_larger_cache(self):
        old = self.add_old_entry(30)
        self.store_more()
        self.assertIn("more than the default budget", self.said)
        self.store_more("--cache-size=50G")
        self.store_more()
        self.assertEqual(self.said, "")
        self.mane("cache", "prune", "cache")
        self.assertTrue(old.exists())
        too_much = self.add_old_entry(60)
        self.store_more()
        self.assertFalse(too_much.exists())
        old = self.add_old_entry(30)
        self.store_more("--cache-size=1G")
        self.assertFalse(old.exists())
        old, small = self.add_old_entry(30), self.add_old_entry(10)
        os.utime(small)
        self.store_more()
        self.assertEqual((old.exists(), small.exists()), (False, True))

    def fail_reads(self, count):
        self.environment.update(
            LD_PRELOAD=str(PLUGINS / "preloaded/stale_handles.so"),
            STALE_READS=str(count),
            ASAN_OPTIONS=os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        )

    def test_a_stale_handle_is_retried(self):
        self.steps()
        self.fail_reads(2)
        self.assertEqual((self.steps(), self.said), (0, ""))
        self.assertIn("0 damaged", self.mane("cache", "verify", "cache").stdout)
        self.mane("bake", self.graph, "sim", "sim.bake")
        self.save({"play": node("animation_cache", path="sim.bake")}, "play.json")
        self.assertEqual(self.mane("dump", "play.json", "play", "--digest").stderr, "")

    def test_an_entry_that_cannot_be_read_is_never_deleted(self):
        self.steps("--frames=1:2")
        entries = self.entries()
        self.fail_reads(1 << 30)
        done = self.mane("cache", "verify", "cache", status=1)
        self.assertIn("Stale file handle; it stays in the cache", done.stderr)
        self.assertIn("0 damaged", done.stdout)
        self.assertEqual(self.entries(), entries)
        self.assertEqual(self.steps("--frames=1:2"), 2)
        self.assertIn("Stale file handle", self.said)
