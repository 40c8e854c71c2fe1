"""Geometry files in the encodings that Windows saves them in."""

import json

from command import CommandTest, node

NAME = "têt🦊"
POINTS = [[0, 0, 0], [1.5, 2, 3]]
CURVES = {"type": "curves", "offsets": [0, 2], "point": {"P": POINTS, NAME: [4, 5]}}
FORMS = [(mark, f"utf-{form}") for mark in ("", "\ufeff") for form in ("8", "16-le", "16-be")]


class Encodings(CommandTest):
    def graph_reading(self, name, contents, **params):
        (self.folder / name).write_bytes(contents)
        return self.save({"read": node("read_curves", path=name, **params)})

    def points(self, name, contents, **params):
        return self.dump(self.graph_reading(name, contents, **params), "read")[0]["point"]

    def test_names_and_numbers_survive(self):
        obj = f"#{'毛' * 50000}\r\no {NAME}\r\nv 0 0 0\r\nv 1.5 2 3\r\nl 1 2\r\n"
        for mark, encoding in FORMS:
            with self.subTest(mark=mark, encoding=encoding):
                saved = (mark + obj).encode(encoding)
                self.assertEqual(self.points("a.obj", saved, object=NAME)["P"], POINTS)
                for escaped in (False, True):
                    saved = (mark + json.dumps(CURVES, ensure_ascii=escaped)).encode(encoding)
                    self.assertEqual(self.points("a.json", saved)[NAME], [4, 5])

    def test_what_is_no_character_is_passed_over(self):
        text = "# \ud83e.\nv 0 0 0\nv 1.5 2 3\nl 1 2\n"
        for encoding in ("utf-16-le", "utf-16-be"):
            saved = text.encode(encoding, "surrogatepass") + b"\x1a"
            self.assertEqual(self.points("a.obj", saved)["P"], POINTS)

    def test_errors_name_the_line(self):
        for mark, encoding in FORMS:
            for name, text in (("a.obj", "# é\r\n\r\nv 0 x 0"), ("a.json", "// é\r\n{\r\nx")):
                with self.subTest(mark=mark, encoding=encoding, name=name):
                    graph = self.graph_reading(name, (mark + text).encode(encoding))
                    self.assertIn("line 3", self.mane("dump", graph, "read", status=1).stderr)
