"""Starts `mane serve`, and talks to it as a page would: RFC 6455, written out so that a test can
also break its rules."""

import array
import base64
import hashlib
import http.client
import itertools
import json
import os
import signal
import socket
import struct
import subprocess
import urllib.parse

from command import CommandTest

PATIENCE = 60
TEXT, BINARY, CLOSE = 1, 2, 8
CODES = {"f32": "f", "i32": "i", "f64": "d", "i64": "q", "u8": "B"}


class Closed(Exception):
    """The server has hung up, or refused the socket. `code` is the status that it gave."""

    def __init__(self, code=None):
        super().__init__(code)
        self.code = code


class Page:
    def __init__(self, port, path, headers):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = self.socket.makefile("rb")
        self.ids = itertools.count(1)
        self.unread = []
        key = base64.b64encode(os.urandom(16))
        headers = {
            "Upgrade": "websocket",
            "Connection": "Upgrade",
            "Sec-WebSocket-Version": "13",
            "Sec-WebSocket-Key": key.decode(),
            **headers,
        }
        lines = [f"GET {path} HTTP/1.1", *(f"{k}: {v}" for k, v in headers.items()), "", ""]
        self.socket.sendall("\r\n".join(lines).encode())
        status = self.stream.readline().split()
        if status[1:2] != [b"101"]:
            self.close()
            raise Closed(int(status[1]) if status else None)
        proof = hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest()
        answer = http.client.parse_headers(self.stream)
        assert answer["Sec-WebSocket-Accept"] == base64.b64encode(proof).decode()

    def close(self):
        self.stream.close()
        self.socket.close()

    def send_frame(self, payload, opcode=TEXT, final=True, size=None):
        """The mask is zero, which leaves the payload as it is."""
        size = len(payload) if size is None else size
        if size < 126:
            length = bytes([128 | size])
        else:
            length = (
                struct.pack(">BH", 254, size) if size < 65536 else struct.pack(">BQ", 255, size)
            )
        self.socket.sendall(bytes([final << 7 | opcode]) + length + bytes(4) + payload)

    def send(self, kind, **members):
        members.setdefault("id", next(self.ids))
        self.send_frame(json.dumps({"type": kind, **members}).encode())
        return members["id"]

    def read(self, size):
        data = self.stream.read(size)
        if len(data) < size:
            raise Closed
        return data

    def receive(self):
        pieces, kind, final = [], None, False
        while not final:
            first, size = self.read(2)
            if size >= 126:
                size = int.from_bytes(self.read(2 if size == 126 else 8), "big")
            pieces.append(self.read(size))
            kind, final = kind or first & 15, first >> 7
            if first & 15 == CLOSE:
                raise Closed(int.from_bytes(pieces[-1][:2], "big"))
        data = b"".join(pieces)
        return decode_geometry(data) if kind == BINARY else json.loads(data.decode())

    def first(self, is_wanted):
        """The first such message. Those that it passes over stay in `unread`."""
        for index in itertools.count():
            if index == len(self.unread):
                self.unread.append(self.receive())
            if is_wanted(self.unread[index]):
                return self.unread.pop(index)

    def next(self, kind):
        return self.first(lambda message: message["type"] == kind)

    def answer(self, number):
        return self.first(lambda m: m.get("id") == number and m["type"] != "progress")

    def ask(self, kind, **members):
        return self.answer(self.send(kind, **members))

    def edit(self, text):
        revision = next(self.ids)
        self.send("edit", revision=revision, text=text)
        return self.first(lambda m: m["type"] == "graph" and m["revision"] == revision)

    def view(self, *outputs, frame=1, **members):
        """The answer, with the `status` that follows it."""
        answer = self.ask("view", outputs=outputs, frame=frame, **members)
        return {**answer, "status": self.next("status")}


def decode_geometry(data):
    """Gives each value a `data` of its arrays' numbers by name."""
    (length,) = struct.unpack_from("<I", data)
    header = json.loads(data[4 : 4 + length])
    start = (4 + length + 7) // 8 * 8
    for value in header["values"]:
        value["data"] = {}
        for each in value["arrays"]:
            if not each.get("same"):
                assert each["offset"] % 8 == 0
                numbers = value["data"][each["name"]] = array.array(CODES[each["scalar"]])
                size = each["count"] * each["components"] * numbers.itemsize
                numbers.frombytes(data[start + each["offset"] : start + each["offset"] + size])
                assert len(numbers) == each["count"] * each["components"]
    return header


def graph_text(nodes, **scene):
    return json.dumps({"mane": 1, "scene": scene, "nodes": nodes}, indent=1)


class ServerTest(CommandTest):
    def serve(self, *arguments):
        """Each server must also end cleanly, which under the sanitizers means with no leak."""
        log = (self.folder / "server.log").open("w+")
        self.server = subprocess.Popen(
            [self.program, "serve", *map(str, arguments)],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.addCleanup(self.stop, self.server, log)
        self.address = urllib.parse.urlsplit(self.server.stdout.readline().strip())
        self.assertEqual(self.address.hostname, "127.0.0.1")
        self.token = self.address.query.removeprefix("token=")

    def stop(self, server, log):
        with log, server:
            server.send_signal(signal.SIGINT)
            try:
                server.wait(PATIENCE)
            finally:
                server.kill()
            log.seek(0)
            self.assertEqual(server.returncode, 130, log.read())

    def connect(self, path=None, **headers):
        own = {"Host": self.address.netloc, "Origin": f"http://{self.address.netloc}"}
        page = Page(self.address.port, path or f"/socket?token={self.token}", {**own, **headers})
        self.addCleanup(page.close)
        page.hello = page.next("hello")
        return page

    def open(self, nodes, *arguments, **scene):
        self.serve(self.save(nodes, **scene), *arguments)
        return self.connect()

    def get(self, path, method="GET", **headers):
        link = http.client.HTTPConnection("127.0.0.1", self.address.port, timeout=PATIENCE)
        self.addCleanup(link.close)
        link.request(method, path, headers=headers)
        response = link.getresponse()
        response.text = response.read().decode()
        return response
