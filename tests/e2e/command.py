"""Runs the `mane` command, as a user would, in a folder of the test's own."""

import json
import os
import pathlib
import subprocess
import tempfile
import unittest

MANE = os.environ["MANE"]
PLUGINS = pathlib.Path(os.environ["MANE_TEST_PLUGINS"])
ROOT = pathlib.Path(__file__).resolve().parents[2]


class CommandTest(unittest.TestCase):
    """The operators of tests/plugins/numbers.h are on the plugin path."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.environment = {**os.environ, "MANE_PLUGIN_PATH": str(PLUGINS / "sound")}

    def mane(self, *arguments, status=0, **options):
        done = subprocess.run(
            [MANE, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            check=False,
            **options,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def save(self, nodes, name="graph.json", **scene):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"mane": 1, "scene": scene, "nodes": nodes}, indent=1))
        return name

    def dump(self, *arguments):
        return [json.loads(line) for line in self.mane("dump", *arguments).stdout.splitlines()]


def node(op, inputs=None, **params):
    return {"op": op, "inputs": inputs or {}, "params": params}
