"""Runs the `mane` command, as a user would, in a folder of the test's own."""

import json
import os
import pathlib
import subprocess
import tempfile
import unittest

MANE = os.environ["MANE"]
PLUGINS = pathlib.Path(os.environ["MANE_TEST_PLUGINS"])
BUILD = pathlib.Path(MANE).parents[1]
ROOT = pathlib.Path(__file__).resolve().parents[2]


class CommandTest(unittest.TestCase):
    """The operators of tests/plugins/numbers.h are on the plugin path."""

    program = MANE

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.environment = {**os.environ, "MANE_PLUGIN_PATH": str(PLUGINS / "sound")}

    def mane(self, *arguments, status=0, **options):
        done = subprocess.run(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            check=False,
            **options,
        )
        self.assertEqual(done.returncode, status, done.stderr + done.stdout[-2000:])
        return done

    def save(self, nodes, name="graph.json", **scene):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"mane": 1, "scene": scene, "nodes": nodes}, indent=1))
        return name

    def files_in(self, name):
        """The contents of the files in a folder that are not hidden."""
        return {path.name: path.read_bytes() for path in (self.folder / name).glob("[!.]*")}

    def skip_outside_ci(self, reason):
        self.assertFalse(os.environ.get("CI"), reason)
        self.skipTest(reason)

    def dump(self, *arguments):
        return [json.loads(line) for line in self.mane("dump", *arguments).stdout.splitlines()]


def node(op, inputs=None, **params):
    return {"op": op, "inputs": inputs or {}, "params": params}


def hair_shot():
    """A small simulated groom with a collider, written a file a frame and as one file."""
    turn = {"keys": [[1, [0, 0, 0]], [40, [0, 90, 0]]]}
    return {
        "head": node("primitive", size=10, segments=8),
        "turn": node("transform", {"geometry": "head"}, rotate=turn),
        "floor": node("primitive", shape="plane", size=60, segments=2, center=[0, -9, 0]),
        "collider": node("transform", {"geometry": "floor"}),
        "roots": node("scatter", {"mesh": "turn"}, count=24),
        "hair": node("grow", {"roots": "roots"}, length=12, point_count=6),
        "sim": node(
            "moov_physics", {"hair": "hair", "collision_meshes": "collider"}, substep_count=10
        ),
        "clumps": node("clumping", {"hair": "sim"}, clump_radius=5),
        "files": node("write", {"geometry": "clumps"}, path="hair.####.json"),
        "whole": node("write", {"geometry": "clumps"}, path="hair.usda"),
    }
