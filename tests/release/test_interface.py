"""The build keeps all that each release offered. Additions pass."""

import json
import pathlib
import tempfile
import unittest

import abi
import interface
import protocol
import python_names
from releases import BUILD, MACHINE, MANE, build_setting, read_json, recorded, run


def left_out_of_this_build():
    """The words in the names of what is installed only on request."""
    usd = [] if build_setting("MANE_USD_ROOT") else ["usd.so"]
    usd += [] if (BUILD / "lib/mane/hydra").exists() else ["lib/mane/hydra"]
    fbx = [] if build_setting("MANE_UFBX_ROOT") else ["fbx.so"]
    return usd + fbx + ([] if (BUILD / "share/mane/viewer").exists() else ["share/mane/viewer"])


class Interface(unittest.TestCase):
    def assert_none(self, release, breaks):
        if breaks:
            self.fail("\n".join([f"this breaks release {release.name}:", *breaks]))

    def assert_kept(self, table, now, left_out=()):
        for release in recorded():
            if not (path := release / "interface" / f"{table}.json").exists():
                continue  # the release had nothing of that kind
            then = read_json(path)
            then = {key: then[key] for key in then if not any(word in key for word in left_out)}
            with self.subTest(release=release.name):
                self.assert_none(release, list(interface.breaks(then, now)))

    def test_operators(self):
        self.assert_kept("operators", interface.operators(recorded()[-1]))

    def test_presets(self):
        self.assert_kept("presets", interface.presets())

    def test_commands(self):
        self.assert_kept("commands", interface.commands())

    def test_python(self):
        self.assert_kept("python", python_names.facts())

    def test_protocol(self):
        self.assert_kept("protocol", protocol.facts())

    def test_installation(self):
        self.assert_kept("installation", interface.installation(), left_out_of_this_build())

    def test_headers(self):
        now = abi.facts(BUILD / "include")
        for release in recorded():
            table = release / MACHINE / "abi.json"
            then = read_json(table) if table.exists() else abi.facts(release / "include")
            with self.subTest(release=release.name):
                breaks = [*interface.breaks(then, now), *abi.fields_in_padding(then, now)]
                self.assert_none(release, breaks)

    def test_what_took_keys_still_loads_with_them(self):
        for release in recorded():
            with self.subTest(release=release.name), tempfile.TemporaryDirectory() as folder:
                graph = pathlib.Path(folder, "keyed.json")
                nodes = read_json(release / "interface/keyed_nodes.json")
                graph.write_text(json.dumps({"mane": 1, "nodes": nodes}))
                run(MANE, "check", graph)


class Rules(unittest.TestCase):
    def test_what_only_widens_passes_and_its_reverse_fails(self):
        for old, new in [
            ({}, {"grow v1 param lean": {"type": "float"}}),
            ({"p (min)": [0, True]}, {"p (min)": [0, False]}),
            ({"p (min)": [0, False]}, {"p (min)": [-1, True]}),
            ({"p (max)": 8}, {"p (max)": 9}),
            ({"op (required)": ["input a", "param b"]}, {"op (required)": ["input a"]}),
            ({"input (accepts)": ["mesh"]}, {"input (accepts)": ["curves", "mesh"]}),
            ({"struct mane_scene (size)": 64}, {"struct mane_scene (size)": 72}),
        ]:
            with self.subTest(old=old):
                self.assertEqual(list(interface.breaks(old, new)), [])
                self.assertEqual(len(list(interface.breaks(new, old))), 1)

    def test_a_struct_without_a_size_cannot_grow(self):
        key = "struct mane_error (size)"
        self.assertIn(key, next(interface.breaks({key: 16}, {key: 24})))
