"""The server and `mane run --watch` follow presets' files, and the server's rules cover them."""

import itertools
import signal
import subprocess

from command import node
from presetting import PresetTest, expr, instance
from serving import PATIENCE, ServerTest, graph_text

GAIN = {"type": "float", "default": 2, "unit": "mm", "help": "How much."}


class Presets(ServerTest, PresetTest):
    def test_an_instance_is_one_node_and_follows_its_file(self):
        self.preset("shot/p.json", {"n": node("constant", value=expr("$gain"))}, gain=GAIN)
        nodes = {"i": instance("p.json"), "other": node("constant", value=9)}
        self.serve(self.save(nodes, "shot/graph.json"))
        page = self.connect()
        text = page.hello["disk"]["text"]
        described = page.edit(text)["nodes"]["i"]
        (gain,) = described["preset"]["params"]
        self.assertEqual((gain["default"], gain["unit"], gain["help"]), (0.2, "cm", "How much."))
        self.assertEqual(described["outputs"], {"out": "numbers"})
        self.assertEqual(page.view("i", "other")["status"]["nodes"]["i"]["state"], "computed")

        (self.folder / "outside.txt").write_text("5")
        self.preset("shot/p.json", {"n": node("read_number", path="../outside.txt")})
        self.assertIn("p.json has changed", page.next("reload")["reason"])
        self.assertEqual(page.edit(text)["problems"], [])

        self.preset("shot/p.json", {"n": node("constant", value="much")})
        page.next("reload")
        verdict = page.edit(text)
        (problem,) = verdict["problems"]
        self.assertEqual(problem["node"], "i")
        self.assertRegex(problem["message"], r'p\.json:\d+: node "i/n": "value" must be a number')
        self.assertEqual([verdict["nodes"][name]["usable"] for name in nodes], [False, True])

    def test_a_page_gains_nothing_through_a_preset(self):
        self.preset("outside.json", {"n": node("constant")})
        self.preset("shot/script.json", {"n": node("echo", source="code.py")})
        self.preset("shot/alien.json", {"n": node("alien")})
        reader = {"n": node("read_number", path=expr("$file"))}
        self.preset("shot/reader.json", reader, file={"type": "path", "default": "n.txt"})
        self.serve(self.save({}, "shot/graph.json"))
        page = self.connect()
        stamp = page.hello["disk"]["stamp"]
        for added, reason in [
            (instance("../outside.json"), "outside the graph's folder"),
            (instance("${HOME}/p.json"), "cannot add one"),
            (instance("script.json"), "cannot add one"),
            (instance("reader.json", file="../n.txt"), "outside the graph's folder"),
            (instance("reader.json", None, {"n.path": "../n.txt"}), "outside the graph's folder"),
            (instance("missing.json", file="../n.txt"), "cannot be checked"),
            (instance("alien.json", None, {"n.path": "../n.txt"}), "cannot be checked"),
        ]:
            with self.subTest(added):
                text = graph_text({"i": added})
                self.assertFalse(page.edit(text)["nodes"]["i"]["usable"])
                self.assertIn(reason, page.ask("save", text=text, base=stamp)["message"])
        fur = instance("short_fur", {"skin": "ball"}, length=expr("1 + 1"))
        text = graph_text({"i": instance("reader.json"), "ball": node("primitive"), "fur": fur})
        self.assertEqual(page.edit(text)["problems"], [])
        self.assertEqual(page.ask("save", text=text, base=stamp)["type"], "saved")
        self.assertEqual((self.folder / "shot/graph.json").read_text(), text)

    def test_a_page_lists_presets_and_is_told_each_text_once(self):
        self.preset("shot/p.json", {"n": node("constant")})
        self.preset("outside.json", {"n": node("constant")})
        shot = self.folder / "shot"
        text = (shot / "p.json").read_text()
        (shot / "wide.json").write_text(text, encoding="utf-16")
        (shot / ".hidden.json").write_text(text)
        (shot / "broken.json").write_text(text[:-3])
        (shot / "link.json").symlink_to("../outside.json")
        self.serve(self.save({"i": instance("p.json")}, "shot/graph.json"))
        page = self.connect()
        listed = {each["name"]: each["text"] for each in page.ask("presets")["presets"]}
        self.assertIn("short_fur", listed)
        files = {name: found for name, found in listed.items() if "." in name}
        self.assertEqual(files, {"p.json": text, "wide.json": text})
        verdict = page.edit(page.hello["disk"]["text"])
        self.assertEqual(verdict["preset_texts"], {verdict["nodes"]["i"]["file"]: text})
        self.assertEqual(verdict["nodes"]["i/n"]["instance"], "i")
        self.assertEqual(page.edit(page.hello["disk"]["text"])["preset_texts"], {})

    def test_a_page_creates_only_new_presets_within_its_rules(self):
        def text_of(inner):
            self.preset("model.json", {"n": inner})
            return (self.folder / "model.json").read_text()

        good = text_of(node("constant"))
        self.serve(self.save({"i": instance("awaited.json")}, "shot/graph.json"))
        shot = self.folder / "shot"
        (shot / "out").symlink_to("..")
        (shot / "dangling.json").symlink_to("../absent.json")
        page = self.connect()
        for _ in range(2):
            self.assertEqual(page.ask("create_preset", name="p.json", text=good)["type"], "created")
        before = sorted(self.folder.iterdir()), sorted(shot.iterdir())
        for name, text, reason in [
            ("p.json", good + " ", "the file exists"),
            ("graph.json", good, "the file exists"),
            ("awaited.json", good, "names it already"),
            ("dangling.json", good, "only in the graph's folder"),
            ("out/q.json", good, "only in the graph's folder"),
            ("a/../../q.json", good, "only in the graph's folder"),
            ("../q.json", good, "is relative"),
            (str(shot / "q.json"), good, "is relative"),
            (".q.json", good, "not hidden"),
            ("q.py", good, "ends in .json"),
            ("q.json", "[]", "a preset has"),
            ("q.json", text_of(node("echo", source="code.py")), "cannot add one"),
            ("q.json", text_of(node("read_number", path="../n.txt")), "outside the graph's folder"),
            ("q.json", text_of(node("alien", path="../n.txt")), "cannot be checked"),
        ]:
            with self.subTest(name=name, reason=reason):
                self.assertIn(reason, page.ask("create_preset", name=name, text=text)["message"])
        self.assertEqual((sorted(self.folder.iterdir()), sorted(shot.iterdir())), before)
        self.assertEqual((shot / "p.json").read_text(), good)

    def test_run_watch_follows_a_preset_even_from_missing(self):
        graph = self.save({"i": instance("p.json"), "log": node("log", {"in": "i"}, path="log")})
        watch = subprocess.Popen(
            [self.program, "run", graph, "--watch"],
            cwd=self.folder,
            env=self.environment,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.addCleanup(watch.__exit__, None, None, None)
        self.addCleanup(watch.kill)

        def said():
            return "".join(itertools.takewhile(lambda line: "watching" not in line, watch.stderr))

        self.assertIn("cannot read the preset p.json", said())
        for value in 3, 4:
            self.preset("p.json", {"n": node("constant", value=value)})
            self.assertIn("p.json has changed", said())
            self.assertEqual((self.folder / "log").read_text(), f"1:{value} ")
        watch.send_signal(signal.SIGINT)
        self.assertEqual(watch.wait(PATIENCE), 130)
