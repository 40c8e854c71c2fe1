"""Each kind of bad graph gets its message and exit code 2, and odd but sound files load."""

import json

from command import CommandTest, node

CLOCK = {"op": "clock"}


def echo(**params):
    return {"e": node("echo", **params)}


def summed(link, **more):
    return {"t": CLOCK, "s": node("sum", {"in": link}), **more}


BAD_NODES = [
    ({"n": {"op": "clok"}}, 'node "n": unknown operator "clok"; did you mean "clock"?'),
    ({"n": {}}, 'needs "op"'),
    ({"n": 3}, "must be an object"),
    ({"": CLOCK}, "name cannot be empty"),
    ({"n": {"op": "clock", "parms": {}}}, 'unknown key "parms"; did you mean "params"?'),
    ({"n": {"op": "clock", "Op": "clock"}}, 'unknown key "Op"; did you mean "op"?'),
    ({"n": {"op": "clock", "position": [1]}}, '"position" must be [x, y]'),
    ({"n": {"op": "clock", "bypass": 1}}, '"bypass" must be true or false'),
    ({"n": {"op": "clock", "bypass": True}}, "cannot be bypassed"),
    ({"n": {"op": "versioned", "version": 3}}, "has no version 3; its latest is 2"),
    ({"n": {"op": "read_number"}}, 'needs the parameter "path"'),
    (echo(lenght=1), 'no parameter "lenght"; did you mean "length"?'),
    (echo(steps=2.5), '"steps" must be a whole number, not 2.5'),
    (echo(steps="2"), 'must be a whole number, not the string "2"'),
    (echo(steps=101), "out of range: 101 must be at most 100"),
    (echo(length=0), "out of range: 0 must be above 0"),
    (echo(flag=1), "must be true or false"),
    (echo(pull=1), "must be [x, y, z]"),
    (echo(pull=[1, 2]), "must be [x, y, z], not an array of 2"),
    (echo(rule="some_group"), 'did you mean "same_group"?'),
    (echo(label=5), "must be a string"),
    (echo(taper=[[2, 1]]), "must be from 0 to 1"),
    (echo(taper=[]), "must be a ramp"),
    (echo(source="${MANE_UNSET}/a"), "MANE_UNSET, which is not set"),
    (echo(rule={"keys": [[1, "any"]]}), "cannot be keyed"),
    (echo(per_area={"keys": [[1, 1]]}), "cannot be keyed"),
    (echo(steps={"keys": [[1, 1], [2, 0]]}), "0 must be at least 1"),
    (echo(steps={"keys": [[1, 1], [1, 2]]}), "two keys at frame 1"),
    (echo(steps={"keys": [1, 2]}), "entry 1 is no such pair"),
    (echo(steps={"key": []}), 'did you mean "keys"?'),
    (echo(steps={"keys": [[1, 1]], "interpolation": "smoth"}), 'did you mean "smooth"?'),
    ({"s": {"op": "sum"}}, 'needs a link to its input "in"'),
    ({"t": CLOCK, "s": node("sum", {"in": "t", "other": "t"})}, 'did you mean "others"?'),
    (summed("tt"), 'there is no node "tt"; did you mean "t"?'),
    (summed("t.ot"), 'has no output "ot"; did you mean "out"?'),
    (summed(["t"]), "takes one link, not a list"),
    (summed(7), "must be a link"),
    (summed("m", m={"op": "primitive"}), 'takes the type numbers, but "m.mesh" gives mesh'),
    (summed("w", w=node("log", {"in": "t"}, path="a")), "is a sink"),
    ({"t": CLOCK} | dict.fromkeys("ab", node("log", {"in": "t"}, path="p")), 'as node "a" does'),
    (summed("s"), "cycle: s -> s"),
    (
        summed("a", a=node("tag", {"in": "b"}), b=node("tag", {"in": "s"})),
        "cycle: s -> b -> a -> s",
    ),
    (
        summed("p.negated", p={**node("split", {"in": "t"}), "bypass": True}),
        'no input to pass on as "negated"',
    ),
]

BAD_SCENES = [
    ({"fsp": 24}, 'did you mean "fps"?'),
    ({"fps": 0}, '"fps" is out of range'),
    ({"frames": [5, 1]}, "ends at 1, before its start at 5"),
    ({"frames": 5}, "must be [first, last]"),
    ({"frames": [1, 1e12]}, '"frames" is out of range'),
    ({"units": "km"}, "must be one of cm|mm|m|in"),
    ({"up": "x"}, "must be one of y|z"),
    ({"density": -1}, '"density" is out of range'),
]

NODES = b'{"mane": 1, "nodes": %s}'
BAD_TEXTS = [
    (b"", "the text ends here"),
    (b"[]", "a graph is an object"),
    (b'{"nodes": {}}', 'needs "mane": 1'),
    (b'{"mane": 2, "nodes": {}}', "the format version that this Mane reads"),
    (b'{"mane": 1}', 'needs "nodes"'),
    (b'{"mane": 1, "nodes": {}, "sceen": {}}', 'did you mean "scene"?'),
    (b'{"mane": 1,\n"mane": 1, "nodes": {}}', 'graph.json:2: duplicate key "mane"'),
    (NODES % b"{}" + b"\n\n{}", "graph.json:3: expected the end of the text"),
    (NODES % b'{"a": {"op": "clock"}, "a": {"op": "clock"}}', 'duplicate node "a"'),
    (NODES % b'{"a": {"op": "echo", "params": {"size": 1, "size": 2}}}', "duplicate parameter"),
    (NODES % b'{"a": {"op": "echo", "params": {"size": 1e999}}}', "out of range"),
    (NODES % b'{"a": {"op": "echo", "params": {"size": NaN}}}', "expected a JSON value"),
    (NODES % b'{"a\\u0000b": {"op": "clock"}}', "cannot hold"),
    (NODES % b'{"\\ud800": {"op": "clock"}}', "half a character"),
    (NODES % b'{"C:\\hair": {"op": "clock"}}', "write a backslash as"),
    (NODES % b'{"caf\xe9": {"op": "clock"}}', "save it as UTF-8"),
    (NODES % b"{,}", "expected a key"),
    (NODES % b"{} /* open", "never closed"),
    (b"[" * 100000, "deeper than the limit of 64"),
    (b" " * (64 * 2**20 + 1), "limit of 64 MB"),
    (NODES % json.dumps({f"n{i}": CLOCK for i in range(100001)}).encode(), "limit of 100,000"),
]


class BadGraphs(CommandTest):
    def assert_refused(self, message):
        done = self.mane("check", "graph.json", status=2)
        self.assertIn(message, done.stderr)
        self.assertRegex(done.stderr, r"^mane: error: graph\.json:")

    def test_nodes(self):
        for nodes, message in BAD_NODES:
            with self.subTest(message):
                self.save(nodes)
                self.assert_refused(message)

    def test_scenes(self):
        for scene, message in BAD_SCENES:
            with self.subTest(message):
                self.save({}, **scene)
                self.assert_refused(message)

    def test_texts(self):
        for text, message in BAD_TEXTS:
            with self.subTest(message):
                (self.folder / "graph.json").write_bytes(text)
                self.assert_refused(message)

    def test_every_problem_is_listed_with_its_line_by_every_command(self):
        (self.folder / "graph.json").write_text(
            '{"mane": 1, /* two\r\nlines */ "nodes": {\r\n'
            '"a": {"op": "sum", "inputs": {"in": "nowhere"}},\r\n'
            '"b": {"op": "echo", "params": {"steps": 0,\r\n'
            '"flga": true}},\r\n'
            '"c": {"op": "ecko"}}}'
        )
        for command in (["check"], ["run"], ["graph"], ["dump", "a"]):
            lines = self.mane(command[0], "graph.json", *command[1:], status=2).stderr.splitlines()
            self.assertEqual(
                [line.split(": ")[2:4] for line in lines],
                [[f"graph.json:{n}", f'node "{name}"'] for n, name in enumerate("abbc", 3)],
            )

    def test_a_flood_of_problems_is_cut_short(self):
        self.save({f"n{i}": node("sum", {"in": f"x{i}"}) for i in range(5000)})
        self.assert_refused("and 4800 more problems")

    def test_text_that_does_not_decode_is_named_by_its_line(self):
        start = '// 🦊\r\n{"mane": 1,\r"nodes": {},\n"note": "'
        for encoding, bad in [
            ("utf-8", b"\xe9"),
            ("utf-8", b"\0"),
            ("utf-8", b"\xc0\xaf"),
            ("utf-8", b"\xed\xa0\x80"),
            ("utf-8", b"\xf4\x90\x80\x80"),
            ("utf-8", b"\xf8\x88\x80\x80\x80"),
            ("utf-16-le", b"\x00\xd8"),
            ("utf-16-be", b"\xdc\x00"),
        ]:
            for mark in ("", "\ufeff"):
                with self.subTest(encoding=encoding, bad=bad, mark=mark):
                    saved = (mark + start).encode(encoding) + bad + '"}'.encode(encoding)
                    (self.folder / "graph.json").write_bytes(saved)
                    self.assert_refused("graph.json:4: this is not UTF-8 or UTF-16 text")

    def test_files_as_people_save_them(self):
        text = (
            '// a groom\n{"mane": 1.0, "nodes": {"têt🦊": {"op": "constant", /* why */\n'
            '"params": {"count": 2.0, "value": 7,},},},} // end'
        )
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"):
            for line_end in ("\n", "\r\n", "\r"):
                with self.subTest(encoding=encoding, line_end=line_end):
                    saved = text.replace("\n", line_end).encode(encoding)
                    (self.folder / "graph.json").write_bytes(saved)
                    self.assertEqual(self.dump("graph.json", "têt🦊")[0]["x"], [7, 7])
