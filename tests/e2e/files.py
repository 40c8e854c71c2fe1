"""Small files for the tests of reading and writing."""

import base64
import json
import struct

from command import CommandTest, node


def strands(roots, **more):
    """A line of JSON: an upright strand of two points at each x."""
    points = [[x, y, 0] for x in roots for y in (0, 1)]
    offsets = list(range(0, len(points) + 1, 2))
    return {
        "type": "curves",
        "offsets": offsets,
        **more,
        "point": {"P": points, **more.get("point", {})},
    }


def triangle(x, **more):
    points = [[x, 0, 0], [9, 0, 0], [0, 9, 0]]
    return {
        "type": "mesh",
        "offsets": [0, 3],
        "vertices": [0, 1, 2],
        "point": {"P": points},
        **more,
    }


def gltf(seconds, mode="LINEAR", **more):
    """A triangle with UVs, which is 1 cm further along x at each key."""
    arrays = [
        ("VEC3", [0, 0, 0, 1, 0, 0, 0, 1, 0]),
        ("VEC2", [0, 0, 1, 0, 0, 1]),
        ("SCALAR", seconds),
        ("VEC3", [number for i in range(len(seconds)) for number in (i / 100, 0, 0)]),
    ]
    data, views, accessors = b"", [], []
    for i, (kind, numbers) in enumerate(arrays):
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": 4 * len(numbers)})
        count = len(numbers) // {"VEC3": 3, "VEC2": 2, "SCALAR": 1}[kind]
        accessors.append({"bufferView": i, "componentType": 5126, "type": kind, "count": count})
        data += struct.pack(f"<{len(numbers)}f", *numbers)
    uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    sampler = {"input": 2, "output": 3, "interpolation": mode}
    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}
    return {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [{}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data), "uri": uri}],
        "animations": [{"samplers": [sampler], "channels": [channel]}],
        **more,
    }


class FileTest(CommandTest):
    def lines(self, name, *values):
        (self.folder / name).write_text("\n".join(map(json.dumps, values)))
        return name

    def layer(self, text, settings="", name="in.usda"):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(f"#usda 1.0\n(\n{settings}\n)\n{text}\n")
        return name

    def play(self, kind, path, scene=None, **params):
        """The values of every frame. `said` is what came with them."""
        nodes = {"file": node(f"read_{kind}", path=str(path), **params)}
        done = self.mane("dump", self.save(nodes, "reader.json", **scene or {}), "file")
        self.said = done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def copy(self, kind, source, path, scene=None, **params):
        nodes = {
            "file": node(f"read_{kind}", path=source),
            "out": node("write", {"geometry": "file"}, path=path, **params),
        }
        self.said = self.mane("run", self.save(nodes, **scene or {}), "--quiet").stderr
        return path

    def assert_close(self, found, expected, within=1e-3):
        if isinstance(expected, (int, float)):
            self.assertAlmostEqual(found, expected, delta=within)
            return
        self.assertEqual(len(found), len(expected), found)
        for a, b in zip(found, expected, strict=True):
            self.assert_close(a, b, within)
