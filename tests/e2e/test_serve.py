"""The messages of docs/protocol.md, against what the other commands print."""

import array
import itertools
import json

from command import hair_shot, node
from serving import ServerTest, graph_text


def floats(rows):
    return array.array("f", itertools.chain.from_iterable(rows))


def states(view):
    return {name: entry["state"] for name, entry in view["status"]["nodes"].items()}


def strands(value):
    data = value["data"]
    ends = itertools.pairwise(data["offsets"])
    return {id: data["P"][3 * a : 3 * b] for id, (a, b) in zip(data["id"], ends, strict=True)}


class Viewing(ServerTest):
    def test_hello_has_the_operators_and_the_file(self):
        hello = self.open(hair_shot()).hello
        self.assertEqual(hello["operators"], json.loads(self.mane("ops", "--json").stdout))
        self.assertEqual(hello["types"]["wind"], "force")
        self.assertEqual(hello["disk"]["text"], (self.folder / "graph.json").read_text())
        self.assertEqual((hello["file"], hello["draft"]), ("graph.json", None))

    def test_geometry_and_digest_are_those_of_dump(self):
        page = self.open(hair_shot(), frames=[1, 8])
        (dumped,) = self.dump("graph.json", "clumps", "--frames", 5.5)
        hair, mesh = page.view("clumps", frame=5.5, attributes=["root_uv"])["values"]
        self.assertEqual(
            (hair["type"], hair["total"], mesh["output"]), ("curves", 24, "clumps/mesh")
        )
        self.assertEqual(set(hair["data"]), {"offsets", "P", "width", "root_uv"})
        self.assertEqual(hair["data"]["P"], floats(dumped["point"]["P"]))
        self.assertEqual(hair["data"]["root_uv"], floats(dumped["curve"]["root_uv"]))
        self.assertEqual(list(hair["data"]["offsets"]), dumped["offsets"])
        self.assertEqual(
            list(mesh["data"]["vertices"]), self.dump("graph.json", "head")[0]["vertices"]
        )
        digest = self.mane("dump", "graph.json", "clumps", "--frames", 7, "--digest").stdout
        self.assertEqual(page.ask("digest", output="clumps", frame=7)["digest"], digest.split()[1])

    def test_a_force_is_sampled_around_the_outputs_before_it(self):
        winds = {
            "steady": node("wind", direction=[0, 3, 4], speed=50),
            "gusty": node("wind", turbulence=0.5),
            "ball": node("primitive", shape="box", size=10, center=[100, 0, 0]),
        }
        page = self.open(winds)
        alone, around = page.view("steady", "ball", "gusty")["fields"]
        self.assertEqual((alone["output"], alone["spacing"], around["spacing"]), ("steady", 4, 2))
        self.assertEqual((around["P"][:3], around["P"][-3:]), ([95, -5, -5], [105, 5, 5]))
        self.assertEqual([round(x, 3) for x in alone["air_velocity"]], [0, 30, 40] * 216)
        self.assertEqual(alone["acceleration"], [0] * 648)
        (later,) = page.view("ball", "gusty", frame=9)["fields"]
        self.assertEqual(later["P"], around["P"])
        self.assertNotEqual(later["air_velocity"], around["air_velocity"])

    def test_only_arrays_that_changed_are_sent_again(self):
        page = self.open(hair_shot(), frames=[1, 8])
        page.view("sim", frame=2)
        self.assertEqual([set(v["data"]) for v in page.view("sim", frame=3)["values"]], [{"P"}] * 2)
        self.assertEqual(
            set(page.view("sim", frame=3, attributes=["id"])["values"][0]["data"]), {"id"}
        )
        thinner = page.view("sim", frame=3, density=0.5)["values"]
        self.assertEqual([set(v["data"]) for v in thinner], [{"offsets", "P", "width"}, set()])

    def test_thinning_keeps_whole_strands_and_the_same_ones(self):
        nodes = hair_shot()
        nodes["roots"]["params"]["count"] = 4000
        self.serve(self.save(nodes))

        def shown(**members):
            return strands(self.connect().view("hair", attributes=["id"], **members)["values"][0])

        whole, half, tenth = shown(), shown(density=0.5), shown(max_points=2400)
        self.assertAlmostEqual(len(half), 2000, delta=130)
        self.assertAlmostEqual(len(tenth), 400, delta=80)
        self.assertEqual(half, {id: whole[id] for id in half})
        self.assertLessEqual(set(tenth), set(half))
        self.assertEqual(set(shown(density=0.5, frame=9)), set(half))

    def test_a_half_built_graph_shows_what_it_can(self):
        nodes = hair_shot()
        page = self.open(nodes)
        nodes["hair"]["params"]["lenght"] = 3
        graph = page.edit(graph_text(nodes))
        (problem,) = graph["problems"]
        self.assertEqual(problem["node"], "hair")
        self.assertIn('"length"', problem["message"])
        unusable = {name for name, entry in graph["nodes"].items() if not entry["usable"]}
        self.assertEqual(unusable, {"hair", "sim", "clumps", "files", "whole"})
        self.assertEqual(graph["nodes"]["turn"]["outputs"], {"geometry": "mesh"})
        self.assertEqual(page.view("roots")["values"][0]["total"], 24)
        self.assertIn('node "hair" has a problem', page.view("clumps")["message"])
        self.assertIsNone(page.edit("{")["problems"][0]["node"])

    def test_status_tells_what_was_computed_and_which_frames_are_cached(self):
        nodes = hair_shot()
        page = self.open(nodes, frames=[1, 12])
        first = page.view("clumps", frame=4)
        self.assertEqual(first["status"]["cached"], [1, 2, 3, 4])
        self.assertEqual((states(first)["sim"], states(first)["files"]), ("computed", "idle"))
        nodes["clumps"]["params"]["clump_radius"] = 3
        page.edit(graph_text(nodes, frames=[1, 12]))
        second = page.view("clumps", frame=4)
        self.assertEqual((states(second)["sim"], states(second)["clumps"]), ("cached", "computed"))
        self.assertEqual(second["status"]["cached"], [1, 2, 3, 4])
        self.assertEqual(*(view["status"]["nodes"]["sim"]["seconds"] for view in (first, second)))
        nodes["sim"]["params"]["substep_count"] = 5
        page.edit(graph_text(nodes, frames=[1, 12]))
        self.assertEqual(page.view("clumps", frame=2)["status"]["cached"], [1, 2])

    def test_a_failure_names_its_node(self):
        reader = node("read_mesh", path="absent.obj")
        failed = self.open({"in": reader, "out": node("transform", {"geometry": "in"})}).view("out")
        self.assertEqual((failed["type"], failed["node"]), ("failed", "in"))
        self.assertIn("absent.obj", failed["status"]["nodes"]["in"]["error"])

    def test_an_edit_cancels_a_view_and_has_it_answered_anew(self):
        nodes = hair_shot()
        nodes["sim"]["params"]["substep_count"] = 1000
        page = self.open(nodes)
        endless = page.send("view", outputs=["sim"], frame=20000)
        self.connect()
        nodes["sim"]["bypass"] = True
        revision = page.edit(graph_text(nodes))["revision"]
        self.assertEqual(page.answer(endless)["revision"], revision)

    def test_a_newer_view_replaces_an_unanswered_one(self):
        nodes = hair_shot()
        nodes["sim"]["params"]["substep_count"] = 1000
        page = self.open(nodes)
        page.send("view", outputs=["sim"], frame=20000)
        self.assertEqual(page.view("hair")["type"], "geometry")
        self.assertEqual(page.unread, [])

    def test_live_mode_carries_on_through_an_edit_and_leaves_the_cache_exact(self):
        nodes = hair_shot()
        page = self.open(nodes, frames=[1, 3])

        def step(frame):
            view = page.view("sim", frame=frame, live=True)
            self.assertEqual((view["live"], states(view)["sim"]), (True, "live"))
            return view["values"][0]["data"]["P"]

        exact = [floats(d["point"]["P"]) for d in self.dump("graph.json", "sim", "--frames", "2:6")]
        self.assertEqual([step(frame) for frame in range(2, 6)], exact[:4])
        nodes["sim"]["params"]["drag"] = 0.9
        page.edit(graph_text(nodes, frames=[1, 3]))
        changed = step(6)
        (restarted,) = self.dump(self.save(nodes, "b.json"), "sim", "--frames", 6)
        self.assertNotIn(changed, [exact[4], floats(restarted["point"]["P"])])
        after = page.view("sim", frame=6)["values"][0]["data"]["P"]
        self.assertEqual(after, floats(restarted["point"]["P"]))

    def test_a_run_writes_what_mane_run_writes(self):
        page = self.open(hair_shot(), "--out", "served", frames=[1, 6])
        self.assertEqual(page.ask("run", frames=[2, 4])["type"], "ran")
        self.assertEqual(page.unread[-1]["done"], 3)
        self.mane("run", "graph.json", "--out", "run", "--frames", "2:4")
        self.assertEqual(len(self.files_in("run")), 4)
        self.assertEqual(self.files_in("served"), self.files_in("run"))

    def test_a_run_can_be_cancelled_and_does_not_hold_up_a_save(self):
        page = self.open(hair_shot(), frames=[1, 900000])
        run = page.send("run", nodes=["sim"])
        page.next("progress")
        disk = page.hello["disk"]
        self.assertEqual(page.ask("save", text=disk["text"], base=disk["stamp"])["type"], "saved")
        page.send("cancel")
        self.assertEqual(page.answer(run)["message"], "interrupted")

    def test_the_servers_run_outlasts_edits_and_pages_and_lists_its_files(self):
        nodes = hair_shot()
        page = self.open(nodes, "--out", "served", frames=[1, 900000])

        def ending():
            return page.first(lambda m: m["type"] == "run_state" and m["state"] != "running")

        page.send("start_run", nodes=["sim"])
        page.first(lambda message: message.get("done"))
        page.edit(graph_text(nodes, frames=[1, 3]))
        page.close()
        page = self.connect()
        self.assertEqual(page.next("run_state")["total"], 900000)
        self.assertIn("under way", page.ask("start_run")["message"])
        page.send("stop_run")
        self.assertEqual(ending()["state"], "cancelled")
        for _ in ("new files", "replaced files"):
            page.send("start_run")
            listed = ending()["files"]
            self.assertEqual(listed, sorted(map(str, (self.folder / "served").resolve().iterdir())))
        self.mane("run", "graph.json", "--out", "run", "--frames", "1:3")
        self.assertEqual(self.files_in("served"), self.files_in("run"))

    def test_bad_messages_are_answered(self):
        page = self.open(hair_shot())
        for text in [b"", b"[]", b"{", b'{"type": 1}', b'{"type": "what"}', b"[" * 100000]:
            page.send_frame(text)
            self.assertIn("type", page.next("failed")["message"])
        view = {"outputs": ["hair"], "frame": 1}
        wrong = {"outputs": [1], "frame": 1e9, "density": 0, "attributes": "P", "live": 1}
        for name, value in wrong.items():
            self.assertIn(name, page.ask("view", **{**view, name: value})["message"])
        self.assertIn("frames", page.ask("run", frames=[3, 1])["message"])
        self.assertIn("text", page.ask("save", base="1")["message"])
        self.assertIn('no node "hare"', page.view("hare")["message"])
        self.assertEqual(page.view("hair")["type"], "geometry")
