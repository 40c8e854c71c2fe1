"""Finding plugins, and going on without the broken ones."""

import json
import shutil

from command import PLUGINS, CommandTest, node


class Plugins(CommandTest):
    def test_each_broken_plugin_is_named_and_the_others_work(self):
        mine = self.folder / "mine"
        shutil.copytree(PLUGINS / "flawed", mine)
        (mine / "notes.so").write_text("not a shared object\n" * 9)
        (mine / "cut.so").write_bytes((mine / "duplicate.so").read_bytes()[:5000])
        done = self.mane("ops", "--json", "--plugins", mine)
        warnings = done.stderr.splitlines()
        expected = [
            ("bad_default.so", 'the default of "first" is wrong'),
            ("cut.so", "truncated"),
            ("duplicate.so", 'operator "primitive" is offered by both'),
            ("malformed.so", 'operator "malformed" is malformed'),
            ("newer_abi.so", "needs ABI version 2"),
            ("no_entry.so", "no `mane_plugin` symbol"),
            ("notes.so", "does not load as a shared object"),
        ]
        self.assertEqual(len(warnings), len(expected), done.stderr)
        for warning, (name, message) in zip(warnings, expected, strict=True):
            self.assertIn(name, warning)
            self.assertIn(message, warning)
        names = [op["name"] for op in json.loads(done.stdout)]
        self.assertEqual(
            [name for name in names if name.startswith("beside_")],
            ["beside_duplicate", "beside_older_descriptor"],
        )
        graph = self.save({"p": node("primitive"), "old": node("older_descriptor")})
        self.assertEqual(self.dump(graph, "p", "--plugins", mine)[0]["type"], "mesh")
        self.assertEqual(self.dump(graph, "old", "--plugins", mine)[0]["x"], [2.5])

    def test_a_loader_turns_files_into_operators_that_use_a_service(self):
        (self.folder / "seven.op").write_text("1234567")
        (self.folder / "empty.op").write_text("")
        graph = self.save({"n": node("seven")})
        done = self.mane("dump", graph, "n", "--plugins", ".", "--plugins", PLUGINS / "loader")
        self.assertEqual(json.loads(done.stdout)["x"], [14])
        self.assertIn("empty.op: it is empty", done.stderr)

    def test_a_service_that_is_not_in_the_key_is_refused(self):
        (self.folder / "forgetful.op").write_text("1234567")
        graph = self.save({"n": node("forgetful")})
        done = self.mane(
            "dump", graph, "n", "--plugins", ".", "--plugins", PLUGINS / "loader", status=1
        )
        self.assertIn('uses the service "test.doubler" without asking', done.stderr)

    def test_plugins_never_come_from_the_graphs_folder(self):
        shutil.copy(PLUGINS / "flawed/older_descriptor.so", self.folder)
        self.mane("check", self.save({"old": node("older_descriptor")}), status=2)

    def test_a_folder_named_twice_loads_once(self):
        self.assertEqual(self.mane("ops", "--plugins", PLUGINS / "sound").stderr, "")
