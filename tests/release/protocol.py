"""The facts of `mane serve`, from a conversation that has every message and member in it."""

import json

import serving
from command import node

NODES = {
    "ball": node("primitive", segments=4),
    "roots": node("scatter", {"mesh": "ball"}, count=8),
    "hair": node("grow", {"roots": "roots"}),
    "sim": node("moov_physics", {"hair": "hair"}),
    "read": node("read_curves", path="strand.json"),
    "out": node("write", {"geometry": "sim"}, path="hair.####.json"),
}
TEXT = serving.graph_text(NODES, frames=[1, 2])
STRAND = '{"type": "curves", "offsets": [0, 2], "point": {"P": [[0, 0, 0], [0, %d, 0]]}}'
VIEW_OPTIONS = {"density": 0.5, "max_points": 1000, "attributes": ["id"], "live": True}
HAND = {"from": [0, 9, 0], "to": [1, 9, 0], "radius": 5}
PLANT = {"brush": "plant", "points": [[0, 5, 0]]}
PRESET = {
    "mane": 1,
    "interface": {"outputs": {"mesh": "ball"}},
    "nodes": {"ball": node("primitive", segments=4)},
}

# The type of each request, the members that it needs, and those that it may have.
REQUESTS = [
    ("edit", {"revision": 1}, {"text": TEXT}),
    ("view", {"outputs": ["sim"], "frame": 1}, VIEW_OPTIONS),
    ("digest", {"output": "sim", "frame": 1}, {}),
    ("run", {}, {"nodes": ["out"], "frames": [1, 2]}),
    ("save", {"text": TEXT, "base": None}, {}),
    ("view", {"outputs": ["sim"], "frame": 1, "live": True}, {"hand": HAND, "stroke_density": 1}),
    ("list", {"folder": "."}, {}),
    ("create_preset", {"name": "own.json", "text": json.dumps(PRESET)}, {}),
    ("presets", {}, {}),
]
BY_NAME = {"nodes", "types", "outputs", "preset_texts"}  # objects whose keys are names, not members
ELSEWHERE = {"operators", "data"}  # the operators have facts of their own; `data` is the client's
WORDS = {"state", "level", "scalar", "protocol"}  # members whose values are part of the protocol


def members(path, item):
    """Yields the path of every member, with its JSON type."""
    name = path.rpartition(".")[2]
    if name in WORDS:
        yield f"{path} {item}"
    elif item is not None:
        yield f"{path} {'number' if type(item) in (int, float) else type(item).__name__}"
    if isinstance(item, list) and name not in ELSEWHERE:
        for each in item:
            yield from members(f"{path}[]", each)
    elif isinstance(item, dict):
        for key, each in item.items():
            if key != "data":
                yield from members(f"{path}.{'*' if name in BY_NAME else key}", each)


class Conversation(serving.ServerTest):
    def __init__(self):
        super().__init__()
        self.heard, self.facts = [], {}

    def hear(self, page, kind):
        self.heard.append(page.next(kind))
        return self.heard[-1]

    def ask(self, page, kind, **given):
        if kind == "edit":
            page.send(kind, **given)
            answer = page.first(lambda message: message["type"] in ("graph", "failed"))
        else:
            answer = page.ask(kind, **given)
        self.heard.append(answer)
        if answer["type"] == "geometry" or "node" in answer:
            self.hear(page, "status")
        return answer

    def make_requests(self, page):
        stamp = page.hello["disk"]["stamp"]
        for kind, needed, optional in REQUESTS:
            needed = {name: stamp if given is None else given for name, given in needed.items()}
            for given in [{**needed, **optional}] + [needed] * bool(optional):
                answer = self.ask(page, kind, **given)
                self.facts[f"answer to {kind}({', '.join(given)})"] = answer["type"]
            # A member that the server has ceased to read would be ignored, whatever it held.
            for name in {**needed, **optional}:
                answer = self.ask(page, kind, **{**needed, name: {}})
                self.facts[f"request {kind} reads {name}"] = name in answer.get("message", "")
        cancel = page.send("cancel")
        self.ask(page, "digest", output="sim", frame=1)
        self.facts["request cancel"] = all(each.get("id") != cancel for each in page.unread)
        self.hear(page, "progress")

    def provoke_news(self, page):
        for live in False, True, True:
            self.ask(page, "view", outputs=["sim"], frame=2, live=live)
        other = self.connect()
        broken = {**NODES, "lost": node("grow"), "absent": node("read_curves", path="absent.json")}
        self.ask(page, "edit", revision=2, text=serving.graph_text(broken))
        self.hear(other, "draft")
        self.heard.append(self.connect().hello)
        self.ask(page, "view", outputs=["absent"], frame=1)
        self.ask(page, "view", outputs=["read"], frame=1)
        (self.folder / "strand.json").write_text(STRAND % 10)
        self.hear(page, "reload")
        (self.folder / "graph.json").write_text(TEXT + "\n")
        self.hear(page, "disk")
        (self.folder / "plugins/new.so").write_text("")
        self.heard.append(page.first(lambda each: each["type"] == "reload" and "types" in each))

    def run_on_the_server(self, page):
        page.send("start_run", nodes=["out"], frames=[1, 2])
        self.heard.append(page.first(lambda each: each.get("state") == "complete"))
        self.heard.append(self.connect().hello)
        page.send("stop_run")
        self.heard.append(page.first(lambda each: each.get("state") == "none"))

    def edit_by_hand(self, page):
        nodes = {
            **NODES,
            "s": node("sculpt", {"mesh": "ball"}),
            "own": {"preset": "own.json"},
            "wind": node("wind"),
        }
        page.send("edit", revision=3, text=serving.graph_text(nodes), base=TEXT, conflicts=[])
        self.hear(page, "kept")
        self.heard.append(page.first(lambda m: m["type"] == "graph" and m["revision"] == 3))
        self.heard.append(self.connect().hello)
        self.ask(page, "view", outputs=["hair", "wind"], frame=1, attributes=["width"])
        for stroke in {**PLANT, "unfinished": True}, PLANT:
            self.ask(page, "stroke", node="s", frame=1, path="s.sculpt", stroke=stroke)
            self.facts["answer to drop_stroke"] = self.ask(page, "drop_stroke")["type"]

    def hold(self):
        (self.folder / "plugins").mkdir()
        (self.folder / "strand.json").write_text(STRAND % 1)
        (self.folder / "index.html").write_text("<html></html>")
        self.environment.update(MANE_VIEWER=str(self.folder), MANE_PLUGIN_PATH="plugins")
        page = self.open(NODES, "--set", "hair.length=5", frames=[1, 2])
        self.heard.append(page.hello)
        self.hear(page, "message")
        self.facts["route /?token"] = self.get(f"/?token={self.token}").status
        self.facts["route /socket?token"] = page.hello["type"]
        self.make_requests(page)
        self.run_on_the_server(page)
        self.edit_by_hand(page)
        self.ask(page, "edit", revision=4, text=TEXT)
        self.provoke_news(page)


def facts():
    talk = Conversation()
    talk.setUp()
    try:
        talk.hold()
    except TimeoutError as error:
        last = json.dumps(talk.heard[-1:], default=str)[:200]
        raise AssertionError(f"a message of the protocol never came, after {last}") from error
    finally:
        ended_cleanly = talk.doCleanups()
    assert ended_cleanly, "`mane serve` did not end cleanly"
    found = {each for message in talk.heard for each in members(message["type"], message)}
    return {**talk.facts, **{f"message {each}": True for each in found}}
