"""The modules that operators and scripts import: in cache keys, reloaded, and not in recipes."""

import importlib
import itertools
import os
import py_compile
import signal
import subprocess
import sys
from unittest import mock

import mane
from common import PythonTest
from serving import ServerTest

# Each file adds its own digit to the number that the operator or script computes.
LIBRARY = {
    "direct.py": "import transitive\nn = {} + transitive.n",
    "transitive.py": "n = {}0",
    "studio/__init__.py": "from .relative import n as below\nn = {}00 + below",
    "studio/relative.py": "n = {}000",
    "studio/late/inner.py": "n = {}0000",
    "starred/member.py": "n = {}00000",
    "by_call.py": "n = {}000000",
}
TOTAL = """
    import direct, importlib
    from starred import *

    def total():
        from studio.late import inner
        import studio
        return direct.n + studio.n + inner.n + member.n + importlib.import_module("by_call").n
"""
OPERATOR = """
    import _total, time

    class Probe(mane.Operator):
        hair = mane.Input("curves")

        def evaluate(self, call):
            time.sleep(0.01)  # slow enough for the disk cache to keep the result
            call.note(f"total {_total.total()}")
            return self.hair.with_point(P=self.hair.P + _total.total())
"""
SCRIPT = """
    import _total

    class Probe(mane.Script):
        def setup(self, sim):
            sim.note(f"total {_total.total()}")
            sim.add_force([_total.total() / 1000, 0, 0])
"""


class ImportTests:
    """For both operators and scripts, whose node is `it`."""

    def setUp(self):
        super().setUp()
        self.library = self.folder / "library"
        self.environment["PYTHONPATH"] = str(self.library)
        self.write("library/starred/__init__.py", "__all__ = ['member']")
        for name in LIBRARY:
            self.edit(name, 1)
        self.write("code/_total.py", TOTAL)
        self.builder = mane.Builder(frames=(1, 2))
        it = self.add_node(self.strands(self.builder, [[0, 0, 0], [0, -1, 0], [0, -2, 0]]))
        self.builder.add("out", "write", geometry=it, path="out.json")
        self.builder.save(self.folder / "graph.json")

    def edit(self, name, digit):
        """Keeps the size and the time stamp, by which Python would trust the old .pyc file."""
        path = self.library / name
        if path.exists():
            py_compile.compile(path, quiet=2)
        self.write("swap", LIBRARY[name].format(digit))
        os.utime(self.folder / "swap", (1e9, 1e9))
        path.parent.mkdir(parents=True, exist_ok=True)
        (self.folder / "swap").rename(path)

    def edits(self):
        """Edits one file after another, and gives each new total."""
        for count, name in enumerate(LIBRARY, 1):
            self.edit(name, 2)
            yield "1" * (len(LIBRARY) - count) + "2" * count

    def run_cached(self):
        """What the node says, which is nothing if it comes from the cache."""
        return self.mane("dump", "graph.json", "it", "--plugins=code", "--cache=cache").stderr

    def test_each_edit_misses_the_disk_cache(self):
        self.assertIn("total 1111111", self.run_cached())
        for total in self.edits():
            self.assertIn(f"total {total}", self.run_cached())
        self.write("library/studio/unused.py", "")
        self.assertEqual(self.run_cached(), "")

    def test_installed_packages_are_not_in_the_key(self):
        self.write("library/by_call-1.0.dist-info/RECORD", "by_call.py,,")
        (self.folder / "site-packages").mkdir()
        (self.library / "transitive.py").rename(self.folder / "site-packages/transitive.py")
        self.environment["PYTHONPATH"] += f":{self.folder / 'site-packages'}"
        self.assertIn("total 1111111", self.run_cached())
        self.edit("by_call.py", 2)
        self.write("site-packages/transitive.py", "n = 20")
        self.assertEqual(self.run_cached(), "")

    def test_watch_reloads_each_edit_and_recovers_from_a_broken_one(self):
        watch = subprocess.Popen(
            [self.program, "run", "graph.json", "--watch", "--plugins=code"],
            cwd=self.folder,
            env=self.environment,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(watch.__exit__, None, None, None)
        self.addCleanup(watch.kill)
        signal.alarm(120)  # a missed edit would wait for ever
        self.addCleanup(signal.alarm, 0)

        def said():
            return "".join(itertools.takewhile(lambda line: "watching" not in line, watch.stderr))

        self.assertIn("total 1111111", said())
        for total in self.edits():
            self.assertIn(f"total {total}", said())
        self.edit("transitive.py", "(")
        self.assertIn("SyntaxError", said())
        self.edit("transitive.py", 3)
        self.assertIn("total 2222232", said())
        (self.library / "transitive.py").unlink()
        self.assertIn("No module named 'transitive'", said())

    def test_serve_reloads_a_module_outside_the_folders_that_pages_may_read(self):
        for name in ("graph.json", "strands.json"):
            text = (self.folder / name).read_text()
            (self.folder / "code" / name).write_text(text.replace(str(self.folder), "."))
        (self.folder / "code/code").symlink_to(".")
        self.serve("code/graph.json", "--plugins=code")
        page = self.connect()

        def points():
            return page.view("it", frame=2)["values"][0]["data"]["P"]

        before = points()
        for digit in (2, 1):
            self.edit("by_call.py", digit)
            page.next("reload")
            self.assertEqual(points() == before, digit == 1)

    def test_only_an_edit_beside_the_file_makes_a_bake_stale(self):
        self.mane("bake", "graph.json", "it", "it.bake", "--plugins=code")
        self.builder.add("played", "animation_cache", hair=mane.Link("it"), path="it.bake")
        self.builder.save(self.folder / "graph.json")
        check = ("check", "graph.json", "--plugins=code")
        self.edit("direct.py", 2)
        self.assertNotIn("stale", self.mane(*check).stderr)
        self.write("code/_total.py", TOTAL + "\n")
        self.assertIn("stale", self.mane(*check).stderr)

    def test_a_python_host_gets_the_edit_of_a_module_that_it_has_imported(self):
        self.enterContext(mock.patch.dict(sys.modules))
        self.enterContext(mock.patch.object(sys, "path", [str(self.library), *sys.path]))
        importlib.import_module("direct")
        for total in self.edits():
            self.builder.build(engine=self.engine(plugins=[self.folder / "code"])).evaluate("it")
            self.assertIn(f"total {total}", self.messages[-1])


class Operators(ImportTests, PythonTest, ServerTest):
    def add_node(self, hair):
        self.write("code/probe.py", OPERATOR)
        return self.builder.add("it", "probe", hair=hair)

    def test_a_late_import_gives_the_source_that_is_in_the_key(self):
        self.enterContext(mock.patch.dict(sys.modules))
        self.enterContext(mock.patch.object(sys, "path", [str(self.library), *sys.path]))
        before = self.builder.build(engine=self.engine(plugins=[self.folder / "code"]))
        self.edit("studio/late/inner.py", 2)
        after = self.builder.build(engine=self.engine(plugins=[self.folder / "code"]))
        self.assertEqual(after.evaluate("it").P[0, 0], 1121111)
        self.assertEqual(before.evaluate("it").P[0, 0], 1111111)

    def test_a_folder_that_the_plugin_adds_to_the_path_is_in_the_key(self):
        del self.environment["PYTHONPATH"]
        self.write("code/probe.py", f"    import sys; sys.path.append('library'){OPERATOR}")
        self.assertIn("total 1111111", self.run_cached())
        self.write("library/transitive.py", "n = 20")
        self.assertIn("total 1111121", self.run_cached())


class Scripts(ImportTests, PythonTest, ServerTest):
    def add_node(self, hair):
        script = self.write("code/script.py", SCRIPT)
        return self.builder.add("it", "moov_physics", hair=hair, script=script)

    def test_check_runs_no_module(self):
        for name in LIBRARY:
            self.edit(name, "open('ran', 'w') and 1")
        self.mane("check", "graph.json")
        self.assertFalse((self.folder / "ran").exists())
