"""Saving, and changes on disk to the graph, its inputs and the plugins, also without a page."""

import itertools
import os
import shutil
import signal
import subprocess

from command import PLUGINS, node
from serving import PATIENCE, ServerTest, graph_text

NUMBER = {"n": node("read_number", path="data/n.txt")}


class OnDisk(ServerTest):
    def replace(self, name, text):
        """As editors save: by renaming."""
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        (self.folder / "swap").write_text(text)
        (self.folder / "swap").rename(path)


class Saving(OnDisk):
    def test_a_new_graph_is_created_by_saving(self):
        self.serve("new/graph.json")
        page = self.connect()
        self.assertEqual(page.edit(page.hello["disk"]["text"])["problems"], [])
        text = "// Härchen\r\n" + graph_text({"p": node("primitive")})
        page.edit(text)
        saved = page.ask("save", text=text, base=page.hello["disk"]["stamp"])
        self.assertEqual(self.files_in("new"), {"graph.json": text.encode()})
        hello = self.connect().hello
        self.assertEqual(
            (hello["draft"], hello["disk"]), (None, {"text": text, "stamp": saved["stamp"]})
        )

    def test_saving_renames_and_keeps_the_link_the_permissions_and_the_encoding(self):
        text = "// 毛 \U0001f981\n" + graph_text({})
        for mark, encoding in itertools.product(
            ("\ufeff", ""), ("utf-8", "utf-16-le", "utf-16-be")
        ):
            real = self.folder / f"{encoding}{len(mark)}.json"
            link = real.with_suffix(".link")
            real.write_bytes((mark + text).encode(encoding))
            real.chmod(0o640)
            link.symlink_to(real)
            self.serve(link)
            page = self.connect()
            self.assertEqual(page.hello["disk"]["text"], text)
            with real.open("rb") as earlier:
                page.ask("save", text=text + "\n", base=page.hello["disk"]["stamp"])
                self.assertEqual(earlier.read(), (mark + text).encode(encoding))
            self.assertEqual(real.read_bytes(), (mark + text + "\n").encode(encoding))
            self.assertEqual((link.is_symlink(), real.stat().st_mode & 0o777), (True, 0o640))

    def test_a_save_never_overwrites_a_change_that_the_page_has_not_seen(self):
        page = self.open({})
        theirs = graph_text({"theirs": node("primitive")})
        self.replace("graph.json", theirs)
        failed = page.ask("save", text=graph_text({}), base=page.hello["disk"]["stamp"])
        self.assertIn("changed on disk", failed["message"])
        (disk,) = page.unread
        self.assertEqual((self.folder / "graph.json").read_text(), theirs)
        (self.folder / "graph.json").write_bytes(b"caf\xe9")
        self.assertEqual(page.ask("save", text=theirs, base=disk["stamp"])["type"], "failed")
        self.assertIn("not UTF-8", page.next("message")["text"])

    def test_nothing_is_lost_without_a_word(self):
        page = self.open({}, "--set", "scene.fps=30")
        self.assertIn("--set scene.fps=30", page.next("message")["text"])
        text, stamp = graph_text({"p": node("primitive")}), page.hello["disk"]["stamp"]
        self.assertIn("u0000", page.ask("save", text="\0" + text, base=stamp)["message"])
        (self.folder / "graph.json").chmod(0o444)
        self.assertIn("denied", page.ask("save", text="//\\u0000\n" + text, base=stamp)["message"])
        (self.folder / "graph.json").unlink()
        self.assertIn("has gone", page.next("message")["text"])
        page.edit(text)
        self.server.send_signal(signal.SIGINT)
        self.server.wait(PATIENCE)
        self.assertEqual((self.folder / "graph.json.unsaved").read_text(), text)

    def test_other_pages_follow(self):
        first, second = self.open({}), self.connect()
        text = graph_text({"p": node("primitive")})
        first.edit(text)
        second.edit(second.next("draft")["text"])
        saved = first.ask("save", text=text, base=first.hello["disk"]["stamp"])
        self.assertEqual(second.next("disk")["stamp"], saved["stamp"])
        self.assertEqual(first.unread, [])

    def test_a_file_that_is_no_text_is_refused(self):
        (self.folder / "graph.json").write_bytes(b"caf\xe9")
        self.assertIn("not UTF-8", self.mane("serve", "graph.json", status=2).stderr)
        self.assertIn("directory", self.mane("serve", ".", status=2).stderr)


class Journal(OnDisk):
    DRAFT = graph_text({"p": node("primitive")})

    def restart(self):
        self.server.send_signal(signal.SIGINT)
        self.server.wait(PATIENCE)
        self.serve("graph.json")
        return self.connect()

    def test_a_draft_comes_back_with_its_base_until_it_is_saved(self):
        self.open({}).edit(self.DRAFT)
        self.restart()
        self.replace("graph.json", "{")
        page = self.restart()
        hello = page.hello
        self.assertEqual((hello["draft"], hello["base"]["text"]), (self.DRAFT, graph_text({})))
        self.assertTrue(hello["restored"])
        page.ask("save", text=self.DRAFT, base=hello["disk"]["stamp"])
        self.assertIsNone(self.restart().hello["draft"])
        self.assertEqual(list(self.folder.glob("*graph.json.*")), [])

    def test_an_edit_is_acknowledged_with_why_it_could_not_be_journalled(self):
        self.serve("new/graph.json")
        page = self.connect()
        (self.folder / "new").write_text("in the way")
        page.send("edit", revision=1, text=self.DRAFT, base="{}")
        self.assertIn("error", page.next("kept"))
        (self.folder / "new").unlink()
        page.send("edit", revision=2, text=self.DRAFT, base="{}")
        self.assertEqual(page.next("kept"), {"type": "kept", "revision": 2})
        self.assertEqual(self.connect().hello["base"]["text"], "{}")

    def test_a_second_server_leaves_the_first_ones_journal_alone(self):
        self.open({}).edit(self.DRAFT)
        self.serve("graph.json")
        page = self.connect()
        self.assertIsNone(page.hello["draft"])
        page.edit(self.DRAFT + " ")
        self.assertEqual(len(list(self.folder.glob(".graph.json.draft-*"))), 2)

    def test_a_plain_copy_is_restored_unless_the_graph_is_newer(self):
        self.save({})
        self.replace("graph.json.unsaved", "old")
        os.utime(self.folder / "graph.json.unsaved", (1, 1))
        self.replace(".graph.json.draft-01234567", "damaged")
        self.serve("graph.json")
        self.assertIn("graph.json.unsaved.2", self.connect().next("message")["text"])
        aside = [(self.folder / f"graph.json.unsaved.{n}").read_text() for n in (1, 2)]
        self.assertEqual(aside, ["damaged", "old"])
        self.replace("graph.json.unsaved", self.DRAFT)
        self.assertEqual(self.restart().hello["draft"], self.DRAFT)


class Browsing(OnDisk):
    def test_only_the_named_folders_are_listed(self):
        for name in ("shot/graph.json", "cast/fox.obj", "cast/.hidden", "private/a.obj"):
            self.replace(name, graph_text({}))
        (self.folder / "cast/link").symlink_to(self.folder / "private")
        self.serve("shot/graph.json", "--browse", "cast")
        page = self.connect()
        _, cast = page.hello["folders"]
        listing = page.ask("list", folder=cast)
        self.assertEqual((listing["folders"], listing["files"]), ([], ["fox.obj"]))
        for outside in ("/..", "/link", "/../private"):
            self.assertIn("outside", page.ask("list", folder=cast + outside)["message"])
        refused = self.mane("serve", "shot/graph.json", "--browse", "absent", status=2)
        self.assertIn("not a folder", refused.stderr)

    def test_text_on_an_operator_that_is_not_installed_is_saved_only_as_it_was(self):
        page = self.open({"n": node("absent", path="../a.obj")})
        stamp = page.hello["disk"]["stamp"]
        changed = graph_text({"n": node("absent", path="../b.obj")})
        self.assertIn("n.path", page.ask("save", text=changed, base=stamp)["message"])
        renamed = graph_text({"m": node("absent", path="../a.obj", size=2)})
        self.assertEqual(page.ask("save", text=renamed, base=stamp)["type"], "saved")


class Reloading(OnDisk):
    def number(self, page):
        return page.view("n", attributes=["x"])["values"][0]["data"]["x"][0]

    def test_a_changed_graph_leaves_unsaved_edits_alone(self):
        page = self.open({"n": node("constant", value=1)})
        self.replace("graph.json", graph_text({"n": node("constant", value=2)}))
        base = page.next("disk")
        self.assertEqual(self.number(page), 2)
        draft = graph_text({"n": node("constant", value=3)})
        page.edit(draft)
        self.replace("graph.json", graph_text({}))
        self.assertEqual(page.next("disk")["text"], graph_text({}))
        self.assertEqual(self.number(page), 3)
        hello = self.connect().hello
        self.assertEqual((hello["draft"], hello["base"]["text"]), (draft, base["text"]))

    def test_an_input_that_appears_or_changes_is_read_again(self):
        page = self.open(NUMBER)
        self.assertEqual(self.number(page), 0)
        for number in (4, 5):
            self.replace("data/n.txt", str(number))
            self.assertIn("n.txt", page.next("reload")["reason"])
            self.assertEqual(self.number(page), number)

    def test_a_plugin_that_is_added_or_written_over_is_loaded(self):
        mine = self.folder / "mine"
        mine.mkdir()
        page = self.open({"n": node("older_descriptor")}, "--plugins", mine)

        def install(name):
            shutil.copyfile(PLUGINS / f"flawed/{name}.so", mine / "plugin.so")
            while True:
                offered = {op["name"] for op in page.next("reload")["operators"]}
                if f"beside_{name}" in offered:
                    return offered

        install("older_descriptor")
        self.assertEqual(self.number(page), 2.5)
        page.view("n", live=True)
        self.assertNotIn("older_descriptor", install("duplicate"))
        self.assertEqual(page.view("n")["type"], "failed")
        self.assertEqual([path.name for path in mine.iterdir()], ["plugin.so"])


class Watching(OnDisk):
    def test_run_watch_follows_the_graph_its_inputs_and_the_plugins(self):
        def logged(source):
            return graph_text({"n": source, "log": node("log", {"in": "n"}, path="log")})

        (self.folder / "mine").mkdir()
        self.replace("graph.json", "{")
        watch = subprocess.Popen(
            [self.program, "run", "graph.json", "--watch", "--plugins", "mine"],
            cwd=self.folder,
            env={**self.environment, "MANE_PLUGIN_PATH": ""},
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.addCleanup(watch.__exit__, None, None, None)
        self.addCleanup(watch.kill)

        def said():
            return "".join(itertools.takewhile(lambda line: "watching" not in line, watch.stderr))

        self.assertIn("graph.json:1: expected", said())
        self.replace("graph.json", logged(NUMBER["n"]))
        self.assertIn('"read_number"', said())
        shutil.copy(PLUGINS / "sound/numbers.so", self.folder / "swap")
        (self.folder / "swap").rename(self.folder / "mine/numbers.so")
        self.assertIn("a plugin has changed", said())
        self.assertEqual((self.folder / "log").read_text(), "1:0 ")
        self.replace("data/n.txt", "7")
        self.assertIn("n.txt has changed", said())
        self.assertEqual((self.folder / "log").read_text(), "1:7 ")
        watch.send_signal(signal.SIGINT)
        self.assertEqual(watch.wait(PATIENCE), 130)
