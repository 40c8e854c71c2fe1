"""Strokes through the server: their parts, their revisions, saving, and a hand in live mode."""

import json
import math
import resource
import shutil
import signal

from command import node
from serving import ServerTest, graph_text

PLANT = {"brush": "plant", "points": [[0, 10, 0]], "radius": 4}
COMB = {"brush": "comb", "points": [[-5, 17, 0], [5, 17, 0]], "radius": 6}


class StrokeTest(ServerTest):
    def setUp(self):
        super().setUp()
        self.nodes = {
            "ball": node("primitive", size=20),
            "s": node("sculpt", {"mesh": "ball"}),
            "roots": node("scatter", {"mesh": "ball"}, count=400),
            "stems": node("grow", {"roots": "roots"}),
            "hair": node("comb", {"hair": "stems", "guides": "s"}),
        }
        self.page = self.open(self.nodes)
        self.stamp = self.page.hello["disk"]["stamp"]

    def part(self, stroke, path="s.sculpt", name="s", page=None):
        return (page or self.page).ask("stroke", node=name, frame=1, path=path, stroke=stroke)

    def name(self, revision):
        """As the page does after a stroke, or to undo one. Returns `kept`."""
        self.nodes["s"]["params"] = {"path": "s.sculpt", "revision": revision}
        self.page.send(
            "edit", revision=0, text=graph_text(self.nodes), base=self.page.hello["disk"]["text"]
        )
        self.assertEqual(self.page.next("graph")["missing"], [])
        return self.page.next("kept")

    def stroke(self, stroke):
        revision = self.part(stroke)["revision"]
        self.name(revision)
        return revision

    def shown(self, output="hair"):
        return self.page.ask("digest", output=output, frame=1)["digest"]

    def headless(self, graph="graph.json"):
        return self.mane("dump", graph, "hair", "--digest").stdout.split()[-1]

    def write(self):
        answer = self.page.ask("save", text=graph_text(self.nodes), base=self.stamp)
        self.stamp = answer.get("stamp", self.stamp)
        return answer

    def revisions(self):
        return {path.name for path in (self.folder / ".s.sculpt.revisions").glob("*")}

    def restart(self, how):
        self.server.send_signal(how)
        self.server.wait()
        self.server.returncode = 130
        self.serve("graph.json")
        self.page = self.connect()
        self.stamp = self.page.hello["disk"]["stamp"]
        self.page.edit(self.page.hello["draft"] or self.page.hello["disk"]["text"])


class Parts(StrokeTest):
    def test_views_follow_a_stroke_and_its_end_changes_nothing_that_they_showed(self):
        self.stroke(PLANT)
        seen = [self.shown()]
        for i in range(4):
            part = {**COMB, "points": [[3 * i - 4, 17, 0], [3 * i - 3, 17, 0]]}
            self.assertNotIn(
                "revision", self.part({**part, "continued": i > 0, "unfinished": True})
            )
            seen.append(self.shown())
        self.assertEqual((len(set(seen)), len(self.revisions())), (5, 1))
        points = self.page.view("s")["values"][0]["data"]["P"]
        self.stroke({**COMB, "points": [], "continued": True})
        after = self.connect().view("s")["values"][0]["data"]["P"]
        self.assertLess(max(abs(a - b) for a, b in zip(points, after, strict=True)), 1e-5)

    def test_a_stroke_ends_without_a_trace_when_it_is_dropped_or_its_page_goes(self):
        self.stroke(PLANT)
        before = self.shown()
        self.part({**COMB, "unfinished": True})
        self.page.ask("drop_stroke")
        self.assertEqual(self.shown(), before)
        self.assertIn("has ended", self.part({**COMB, "continued": True})["message"])
        other = self.connect()
        self.part({**COMB, "unfinished": True}, page=other)
        self.assertNotEqual(self.shown(), before)
        self.assertIn("has ended", self.part({**COMB, "continued": True})["message"])
        other.close()
        self.assertTrue(any(self.shown() == before for _ in range(500)))

    def test_a_change_upstream_ends_a_stroke_and_one_downstream_does_not(self):
        self.part({**PLANT, "unfinished": True})
        self.nodes["stems"]["params"]["length"] = 3
        self.page.edit(graph_text(self.nodes))
        self.assertEqual(
            self.part({**PLANT, "continued": True, "unfinished": True})["type"], "stroked"
        )
        self.nodes["ball"]["params"]["size"] = 21
        self.page.edit(graph_text(self.nodes))
        self.assertIn("changed under it", self.part({**PLANT, "continued": True})["message"])

    def test_the_hair_is_thinned_during_a_stroke_unless_that_would_hide_the_stroke(self):
        def total(output):
            return self.page.view(output, stroke_density=0.25)["values"][0]["total"]

        self.assertEqual(total("hair"), 400)
        self.part({**PLANT, "unfinished": True})
        self.assertEqual(total("hair"), 100)
        self.assertEqual(self.page.view("hair")["values"][0]["total"], 400)
        self.nodes["over"] = node("sculpt", {"mesh": "ball", "hair": "stems"})
        self.page.edit(graph_text(self.nodes))
        self.part({**COMB, "unfinished": True}, name="over")
        self.assertEqual(total("over"), 400)

    def test_files_are_kept_only_where_a_page_may_and_messages_are_limited(self):
        (self.folder / "out").symlink_to(self.folder.parent)
        (self.folder / ".far.sculpt.revisions").symlink_to(self.folder.parent)
        before = set(self.folder.iterdir())
        for path in (
            "../s.sculpt",
            "out/s.sculpt",
            "far.sculpt",
            ".s.sculpt",
            "s.py",
            "graph.json",
            "${HOME}/s.sculpt",
            f"{self.folder}/s.sculpt",
        ):
            self.assertIn("cannot be kept in", self.part(PLANT, path)["message"])
        self.assertIn("extension", self.part(PLANT, "s.paint")["message"])
        self.assertIn("by hand", self.part(PLANT, name="ball")["message"])
        self.assertIn("an object", self.part([])["message"])
        self.assertIn("65536 bytes", self.part({**PLANT, "points": [[0, 10, 0]] * 6000})["message"])
        self.assertEqual(set(self.folder.iterdir()), before)


class Keeping(StrokeTest):
    def test_save_makes_the_file_match_and_undo_reaches_back_past_it(self):
        planted = self.stroke(PLANT)
        first = self.shown()
        self.assertFalse((self.folder / "s.sculpt").exists())
        self.write()
        self.stroke(COMB)
        self.assertEqual(self.headless(), first)
        self.write()
        self.assertEqual(self.headless(), self.shown())
        self.assertNotEqual(self.shown(), first)
        self.name(planted)
        self.write()
        (self.folder / "farm").mkdir()
        for name in ("graph.json", "s.sculpt"):
            shutil.copy(self.folder / name, self.folder / "farm")
        self.assertEqual(self.headless("farm/graph.json"), first)

    def test_a_save_that_is_cut_off_after_the_graph_still_gives_its_strokes(self):
        self.stroke(PLANT)
        self.write()
        earlier = (self.folder / "s.sculpt").read_bytes()
        self.stroke(COMB)
        self.write()
        (self.folder / "s.sculpt").write_bytes(earlier)
        self.assertEqual(self.headless(), self.shown())

    def test_unsaved_strokes_come_back_after_a_kill_and_after_an_exit(self):
        self.stroke(PLANT)
        for how in (signal.SIGKILL, signal.SIGINT):
            undone = self.stroke(COMB)
            latest = self.stroke(COMB)
            shown = self.shown()
            self.restart(how)
            self.assertEqual(self.shown(), shown)
            self.assertIn(latest, self.page.hello["draft"])
        self.assertNotIn(undone, self.revisions())

    def test_on_a_full_disk_strokes_go_on_and_are_saved_later(self):
        self.stroke(PLANT)
        self.write()
        saved = self.files_in(".")
        journalled = self.stroke(COMB)
        self.limit_files(2000)
        for _ in range(2):
            answer = self.part(COMB)
            self.assertIn("error", answer)
            self.assertIn("error", self.name(answer["revision"]))
        (journal,) = self.folder.glob(".graph.json.draft-*")
        self.assertIn(journalled, journal.read_text())
        shown = self.shown()
        self.assertIn("cannot write", self.write()["message"])
        self.assertEqual({**self.files_in("."), "server.log": b""}, {**saved, "server.log": b""})
        self.limit_files(resource.RLIM_INFINITY)
        self.assertEqual(self.write()["type"], "saved")
        self.assertEqual(self.headless(), shown)

    def limit_files(self, size):
        resource.prlimit(self.server.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def test_a_damaged_or_read_only_file_stops_the_save_and_is_left_alone(self):
        self.stroke(PLANT)
        self.write()
        self.stroke(COMB)
        shown, path = self.shown(), self.folder / "s.sculpt"
        graph = (self.folder / "graph.json").read_text()
        path.chmod(0o444)
        self.assertIn("s.sculpt: Permission denied", self.write()["message"])
        path.chmod(0o644)
        damaged = path.read_bytes()[:-3]
        path.write_bytes(damaged)
        self.assertIn("s.sculpt is damaged", self.write()["message"])
        self.assertIn("s.sculpt is damaged", self.mane("dump", "graph.json", "s", status=1).stderr)
        self.assertEqual(
            (path.read_bytes(), (self.folder / "graph.json").read_text()), (damaged, graph)
        )
        path.unlink()
        self.write()
        self.assertEqual(self.headless(), shown)

    def test_save_says_when_it_cannot_make_a_file_match(self):
        self.stroke(PLANT)
        self.write()
        path = self.folder / "s.sculpt"
        path.write_bytes(path.read_bytes()[:-3])
        self.assertIn("s.sculpt is damaged", self.part(COMB)["message"])
        self.assertEqual(self.write()["type"], "saved")
        self.assertRegex(self.page.next("message")["text"], "saved, but .*s.sculpt is damaged")
        path.unlink()
        shutil.rmtree(self.folder / ".s.sculpt.revisions")
        self.assertEqual(self.write()["type"], "saved")
        self.assertRegex(self.page.next("message")["text"], "s.sculpt is missing")

    def test_save_brings_the_strokes_to_a_new_path(self):
        self.stroke(PLANT)
        shown = self.shown()
        for name in ("unsaved.sculpt", "checked_out.sculpt"):
            self.nodes["s"]["params"]["path"] = name
            self.write()
            for folder in self.folder.glob(".*.revisions"):
                shutil.rmtree(folder)
            self.assertEqual(self.headless(), shown)

    def test_save_spares_another_file_that_a_node_is_pointed_at(self):
        self.stroke(PLANT)
        self.write()
        other = shutil.copy(self.folder / "s.sculpt", self.folder / "other.sculpt")
        contents = other.read_bytes()
        self.stroke(COMB)
        self.nodes["s"]["params"]["path"] = "other.sculpt"
        self.assertEqual(self.write()["type"], "saved")
        self.assertEqual(other.read_bytes(), contents)

    def test_two_nodes_cannot_save_different_strokes_in_one_file(self):
        self.stroke(PLANT)
        self.nodes["copy"] = json.loads(json.dumps(self.nodes["s"]))
        self.assertEqual(self.write()["type"], "saved")
        self.stroke(COMB)
        self.assertIn("s and copy keep different strokes", self.write()["message"])

    def test_a_new_preset_takes_its_unsaved_strokes_along(self):
        revision = self.stroke(PLANT)
        inner = node("sculpt", {"mesh": "$skin"}, path="../s.sculpt", revision=revision)
        ports = {"inputs": {"skin": {"type": "mesh"}}, "outputs": {"hair": "s"}}
        text = json.dumps({"mane": 1, "interface": ports, "nodes": {"s": inner}})
        (self.folder / "parts").mkdir()
        self.assertEqual(
            self.page.ask("create_preset", name="parts/p.json", text=text)["type"], "created"
        )
        self.assertEqual((self.folder / "s.sculpt").read_bytes()[-16:-8].hex(), revision)

    def test_only_so_many_unsaved_revisions_are_kept(self):
        self.stroke(PLANT)
        named = self.stroke(COMB)
        for i in range(270):
            self.part({**COMB, "strength": (i + 1) / 300})
        self.assertIn(named, self.revisions())
        self.assertIn(len(self.revisions()), range(256, 260))


class Hand(StrokeTest):
    def test_live_hair_is_held_pulled_no_longer_than_it_is_and_let_go(self):
        self.stroke({**PLANT, "radius": 1})
        self.nodes["sim"] = node(
            "moov_physics",
            {"hair": "s"},
            gravity=[0, 0, 0],
            drag=0.5,
            direct_rod_solve=True,
            substep_count=10,
        )
        self.page.edit(graph_text(self.nodes))

        def tip_after(steps, to=None):
            hand = to and {"from": [0, 20, 0], "to": to, "radius": 0.3}
            for _ in range(steps):
                data = self.page.view("sim", live=True, hand=hand)["values"][0]["data"]
                self.tip = data["P"][-3:] if "P" in data else self.tip
            return self.tip

        self.assertLess(math.dist(tip_after(8, [5, 16, 0]), [5, 16, 0]), 0.5)
        pulled = tip_after(8, [0, 60, 100])
        self.assertGreater(pulled[2], 7.5)
        self.assertLess(math.dist(pulled, [0, 10, 0]), 10)
        self.assertLess(math.dist(tip_after(40), [0, 20, 0]), 0.5)
