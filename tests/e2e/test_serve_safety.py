"""Each rule that guards `mane serve`, tried on a server and on files of the test's own."""

import base64
import json
import pathlib
import re
import socket
import struct

from command import ROOT, hair_shot, node
from outside import needs_fbx_module, needs_usd_module
from serving import BINARY, Closed, ServerTest, graph_text

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
POINTS = struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)


def gltf_naming(uri):
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": len(POINTS)}],
            "buffers": [{"uri": uri, "byteLength": len(POINTS)}],
        }
    )


class Admission(ServerTest):
    def setUp(self):
        super().setUp()
        self.environment["MANE_VIEWER"] = str(self.folder)
        self.serve(self.save(hair_shot()))
        self.home = f"/?token={self.token}"

    def assert_refused(self, query=None, **headers):
        query = f"?token={self.token}" if query is None else query
        self.assertEqual(self.get(f"/{query}", **headers).status, 403)
        with self.assertRaises(Closed):
            self.connect(f"/socket{query}", **headers)

    def test_it_listens_on_the_loopback_address_alone(self):
        process = pathlib.Path(f"/proc/{self.server.pid}")
        own = {str(link.readlink()) for link in (process / "fd").iterdir()}
        rows = [
            line.split()
            for table in (process / "net").glob("tcp*")
            for line in table.read_text().splitlines()[1:]
        ]
        bound = [row[1] for row in rows if f"socket:[{row[9]}]" in own]
        self.assertEqual(bound, [f"0100007F:{self.address.port:04X}"])

    def test_the_token_is_needed_and_never_repeats(self):
        for token in ("", self.token[:-1], self.token + "0", "0" * 32, "a" * 3000):
            self.assert_refused(f"?token={token}")
        self.assert_refused("")
        first = self.token
        self.serve("graph.json")
        self.assertRegex(self.token, "^[0-9a-f]{32}$")
        self.assert_refused(f"?token={first}")

    def test_the_host_must_be_the_loopback(self):
        port = self.address.port
        for host in (f"other.test:{port}", "localhost.other.test", "localhost:1@other.test"):
            self.assert_refused(Host=host, Origin=f"http://{host}")
        self.connect(Host="localhost:9000", Origin="http://localhost:9000")

    def test_the_origin_must_be_the_page(self):
        own = self.address.netloc
        for origin in ("http://other.test", "null", f"https://{own}", f"http://{own}1", "h" * 999):
            self.assert_refused(Origin=origin)

    def test_there_is_one_page_and_it_runs_only_its_own_scripts(self):
        self.assertIn("--with-viewer", self.get(self.home).text)
        body = '<script type="module">let a = "<script>";</script><p>' + "x" * 900000
        (self.folder / "index.html").write_text(body)
        response = self.get(self.home)
        policy = dict(
            part.split(None, 1) for part in response.headers["Content-Security-Policy"].split(";")
        )
        nonce = re.fullmatch("'nonce-([0-9a-f]{32})'", policy["script-src"])[1]
        self.assertEqual(response.text, body.replace("<script", f'<script nonce="{nonce}"', 1))
        self.assertNotIn(nonce, self.get(self.home).text)
        self.assertEqual(policy["connect-src"], f"ws://{self.address.netloc}")
        self.assertEqual((policy["default-src"], policy["frame-ancestors"]), ("'none'", "'none'"))
        self.assertEqual(response.headers["Referrer-Policy"], "no-referrer")
        for path in ("/graph.json", "/index.html", "/../graph.json"):
            self.assertIn(self.get(f"{path}?token={self.token}").status, (403, 404))
        self.assertEqual(self.get(self.home, "POST").status, 403)

    def test_messages_are_bounded(self):
        limit = self.connect().hello["limits"]["message_bytes"]
        announced, pieces, binary = self.connect(), self.connect(), self.connect()
        announced.send_frame(b"{", size=limit + 1)
        pieces.send_frame(b" " * limit, final=False)
        pieces.send_frame(b" ", opcode=0)
        binary.send_frame(b"{}", opcode=BINARY)
        for page, code in ((announced, 1009), (pieces, 1009), (binary, 1003)):
            with self.assertRaises(Closed) as caught:
                page.receive()
            self.assertEqual(caught.exception.code, code)
        page = self.connect()
        page.send("edit", revision=0, text=graph_text({}), padding=" " * (limit - 200))
        self.assertEqual(page.next("graph")["problems"], [])
        self.assertIn("at most", page.ask("view", outputs=["x" * 70000], frame=1)["message"])

    def test_pages_and_waiting_requests_are_bounded(self):
        pages = [self.connect() for _ in range(16)]
        with self.assertRaises(Closed):
            self.connect()
        for _ in range(300):
            last = pages[0].send("digest", output="sim", frame=900000)
        self.assertIn("too many", pages[0].answer(last)["message"])

    def test_a_port_that_is_taken_is_an_error(self):
        done = self.mane("serve", "graph.json", "--port", self.address.port, status=1)
        self.assertIn(f"cannot listen on 127.0.0.1:{self.address.port}", done.stderr)


class Connections(ServerTest):
    def dense_shot(self):
        nodes = hair_shot()
        nodes["roots"]["params"]["count"] = 20000
        nodes["hair"]["params"]["point_count"] = 50
        return nodes

    def test_a_dropped_connection_ends_its_work_and_keeps_its_edits(self):
        nodes = self.dense_shot()
        page = self.open(nodes)
        nodes["head"]["note"] = "unsaved"
        page.edit(graph_text(nodes))
        page.send("view", outputs=["hair"], frame=1)
        page.read(1000)
        page.send("digest", output="sim", frame=900000)
        page.send_frame(b"{", size=50)
        page.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        page.close()
        again = self.connect()
        self.assertEqual(again.hello["draft"], graph_text(nodes))
        self.assertEqual(again.view("head")["type"], "geometry")

    def test_a_slow_page_gets_no_backlog_and_holds_up_nobody(self):
        slow = self.open(self.dense_shot())
        brisk = self.connect()
        for frame in range(1, 21):
            last = slow.send("view", outputs=["hair"], frame=frame)
            self.assertEqual(brisk.view("head", frame=frame)["type"], "geometry")
        self.assertEqual(slow.answer(last)["frame"], 20)
        self.assertLessEqual(sum(message["type"] == "geometry" for message in slow.unread), 3)

    def test_a_page_that_reads_nothing_is_dropped(self):
        deaf = self.open({})
        editor = self.connect()
        for size in range(8):
            editor.send("edit", revision=0, text="!" * (8_000_000 + size))
        editor.edit(graph_text({}))
        with self.assertRaises((Closed, ConnectionResetError)):
            while True:
                deaf.receive()


class Confinement(ServerTest):
    """The graph is in shot/, and library/ is beside that."""

    def setUp(self):
        super().setUp()
        self.shot, self.library = self.folder / "shot", self.folder / "library"
        for folder in (self.shot, self.library, self.folder / "shot2"):
            folder.mkdir()
            for name in ("a.obj", "b.obj", "seq.0001.obj", "seq.0002.obj", "seq.x.obj"):
                (folder / name).write_text(TRIANGLE)
            (folder / "points.bin").write_bytes(POINTS)

    def open_shot(self, nodes, *arguments):
        self.serve(self.save(nodes, "shot/graph.json"), *arguments)
        self.page = self.connect()

    def reading(self, path, frame=1):
        """Why the page may not view that file, or None."""
        graph = self.page.edit(graph_text({"in": node("read_mesh", path=str(path))}))
        problems = [problem["message"] for problem in graph["problems"]]
        return problems[0] if problems else self.page.view("in", frame=frame).get("message")

    def writing(self, path, op="check_shot"):
        nodes = hair_shot()
        sink = {"check_shot": {"hair": "hair"}, "write": {"geometry": "hair"}}[op]
        graph = self.page.edit(graph_text({**nodes, "out": node(op, sink, path=str(path))}))
        problems = [problem["message"] for problem in graph["problems"]]
        return problems[0] if problems else self.page.ask("run", nodes=["out"]).get("message")

    def test_reading_stays_in_the_folder(self):
        (self.shot / "link.obj").symlink_to(self.library / "a.obj")
        (self.shot / "door").symlink_to(self.library)
        (self.shot / "seq.0003.obj").symlink_to(self.library / "a.obj")
        self.open_shot({})
        for path in ("a.obj", "../shot/a.obj", self.shot / "a.obj", "seq.####.obj"):
            self.assertIsNone(self.reading(path), path)
        outside = ["../library/a.obj", "../shot2/a.obj", "../library/seq.####.obj", "link.obj"]
        outside += [self.library / "a.obj", "door/a.obj", "door/../library/a.obj"]
        outside += ["none/../../library/a.obj", "../library/absent.obj"]
        for path in outside:
            self.assertIn("may not read", self.reading(path) or "", path)
        self.assertIn("may not read", self.reading("seq.####.obj", frame=3))

    def test_the_inputs_that_the_graph_came_with_may_be_read_and_no_others(self):
        (self.library / "model.gltf").write_text(gltf_naming("points.bin"))
        came_with = ["../library/a.obj", "../library/seq.####.obj", "../library/model.gltf"]
        self.open_shot({path: node("read_mesh", path=path) for path in came_with})
        for path in came_with:
            self.assertIsNone(self.reading(path, frame=2), path)
        for path in ("../library/b.obj", "../library/seq.x.obj"):
            self.assertIn("may not read", self.reading(path))

    def test_files_named_inside_files_are_confined(self):
        self.open_shot({})
        embedded = "data:application/octet-stream;base64," + base64.b64encode(POINTS).decode()
        uris = ["points.bin", embedded, "../library/points.bin", "%2e%2e%2flibrary/points.bin"]
        for index, uri in enumerate(uris):
            (self.shot / f"{index}.gltf").write_text(gltf_naming(uri))
            self.assertEqual("may not read" in (self.reading(f"{index}.gltf") or ""), index >= 2)
        text = graph_text({"in": node("read_mesh", path="2.gltf")})
        failed = self.page.ask("save", text=text, base=self.page.hello["disk"]["stamp"])
        self.assertIn("not saved", failed["message"])

    @needs_fbx_module
    def test_the_fbx_module_may_be_loaded(self):
        (self.shot / "strip.fbx").write_bytes((ROOT / "tests/fbx/strip.fbx").read_bytes())
        self.open_shot({})
        self.assertIsNone(self.reading("strip.fbx"))

    @needs_usd_module
    def test_usd_layers_are_confined(self):
        mesh = 'def Mesh "m" {\npoint3f[] points = [(0,0,0),(1,0,0),(0,1,0)]\n'
        mesh += "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0,1,2]\n}"
        self.open_shot({})
        for folder in (self.shot, self.library):
            (folder / "part.usda").write_text(f"#usda 1.0\n{mesh}\n")
            layered = f"#usda 1.0\n(subLayers = [@../{folder.name}/part.usda@])\n"
            (self.shot / f"of_{folder.name}.usda").write_text(layered)
        self.assertIsNone(self.reading("of_shot.usda"))
        self.assertIn("may not read", self.reading("of_library.usda"))

    def test_writing_stays_in_the_output_folder(self):
        out = self.folder / "out"
        out.mkdir()
        (out / "door").symlink_to(self.library)
        (out / "hair.0001.obj").symlink_to(self.library / "a.obj")
        (out / "dangling.obj").symlink_to(self.library / "new.obj")
        self.open_shot({"in": node("read_mesh", path=str(self.library / "a.obj"))}, "--out", out)
        before = self.files_in("library")
        self.assertIsNone(self.writing("deep/er/hair.obj", "write"))
        self.assertTrue((out / "deep/er/hair.obj").exists())
        outside = ["../library/new.obj", self.library / "a.obj", "door/new.obj", "dangling.obj"]
        for path in (*outside, "hair.####.obj", "new/../../library/new.obj"):
            self.assertIn("may not write", self.writing(path, "write") or "", path)
        self.assertEqual(self.files_in("library"), before)

    def test_only_the_graphs_own_outputs_are_written_over(self):
        self.open_shot(
            {"p": node("primitive"), "w": node("write", {"geometry": "p"}, path="b.obj")}
        )
        for path in ("b.obj", "new.obj", "new.obj"):
            self.assertIsNone(self.writing(path, "write"))
        for path in ("a.obj", "seq.####.obj"):
            self.assertIn("the file exists", self.writing(path, "write") or "", path)
        self.assertEqual((self.shot / "seq.0001.obj").read_text(), TRIANGLE)

    def test_no_code_is_written_and_not_the_graph(self):
        (self.shot / "hooks.txt").write_text("")
        self.open_shot({"e": node("echo", source="hooks.txt")})
        self.assertIsNone(self.writing("table.csv"))
        self.assertTrue((self.shot / "table.csv").exists())
        for path in ("op.py", "op.so", ".profile", ".git/config", "graph.json", "hooks.txt"):
            self.assertIn("may not write", self.writing(path) or "", path)

    def test_only_the_scripts_that_the_graph_came_with_may_run(self):
        self.open_shot({"e": node("echo", source="hooks.py")})
        nodes = {"old": node("echo", source="hooks.py"), "new": node("echo", source="other.py")}
        (problem,) = self.page.edit(graph_text(nodes))["problems"]
        self.assertEqual(problem["node"], "new")
        self.assertIn("may not run", problem["message"])

    def test_the_environment_stays_unknown(self):
        self.environment.update(STEM="a", PRIVATE="a-made-up-value")
        self.open_shot({"in": node("read_mesh", path="${STEM}.obj")})
        self.assertIsNone(self.reading("./${STEM}.obj"))
        of_set, of_unset = self.reading("${STEM}${PRIVATE}.obj"), self.reading("${UNSET}.obj")
        self.assertIn("may not use", of_set)
        self.assertEqual(of_set.replace("PRIVATE", "UNSET"), of_unset)

    def test_saving_gains_no_trust_but_the_users_editor_does(self):
        self.open_shot({}, "--set", "e.source=null")
        stamp = self.page.hello["disk"]["stamp"]
        for wanted in (node("read_mesh", path="../library/a.obj"), node("echo", source="a.py")):
            failed = self.page.ask("save", text=graph_text({"e": wanted}), base=stamp)
            self.assertIn("not saved", failed["message"])
        self.assertEqual((self.shot / "graph.json").read_text(), graph_text({}))
        self.open_shot({})
        self.save({"in": node("read_mesh", path="../library/a.obj")}, "shot/graph.json")
        self.page.next("disk")
        self.assertIsNone(self.reading("../library/a.obj"))

    def test_an_output_outside_can_be_saved_but_not_written(self):
        path = self.library / "new.obj"
        self.open_shot(
            {"p": node("primitive"), "w": node("write", {"geometry": "p"}, path=str(path))}
        )
        disk = self.page.hello["disk"]
        self.assertEqual(
            self.page.ask("save", text=disk["text"], base=disk["stamp"])["type"], "saved"
        )
        self.assertEqual(self.page.ask("run")["type"], "failed")
        self.assertFalse(path.exists())
