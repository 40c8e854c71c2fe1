#!/usr/bin/env python3
"""Writes the small models that the example graphs read, beside this file."""

import json
import math
import struct
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

import critter
import figure
import mannequin
import yeti
import yeti_rig
from sculpt import Mesh, Vec

FOLDER = Path(__file__).parent
HEAD_HEIGHT = 154.5


def in_metres(p: Vec) -> list[float]:
    """From the mannequin's own space to that of a figure standing at the origin."""
    return [round(value / 100, 4) + 0.0 for value in (p.x, p.y + HEAD_HEIGHT, p.z)]


def offsets_of(sizes: list[int]) -> list[int]:
    offsets = [0]
    for size in sizes:
        offsets.append(offsets[-1] + size)
    return offsets


def write_json(name: str, value: object) -> None:
    (FOLDER / name).write_text(json.dumps(value, separators=(",", ":")) + "\n")


def write_head() -> None:
    mesh = mannequin.bust_mesh()
    write_json(
        "head.json",
        {
            "type": "mesh",
            "offsets": offsets_of([len(face) for face in mesh.faces]),
            "vertices": [index for face in mesh.faces for index in face],
            "point": {
                "P": [in_metres(p) for p in mesh.points],
                "scalp": [round(mannequin.scalp(p), 2) for p in mesh.points],
            },
        },
    )


def write_guides() -> None:
    guides = mannequin.hairstyle(ray_count=700, point_count=20, end_height=-24)
    write_json(
        "guides.json",
        {
            "type": "curves",
            "offsets": offsets_of([len(guide) for guide in guides]),
            "point": {"P": [in_metres(p) for guide in guides for p in guide]},
            "curve": {"part": [mannequin.side_of(guide[0]) for guide in guides]},
        },
    )


def write_ponytail() -> None:
    lines = mannequin.ponytail(line_count=7, point_count=20)
    write_json(
        "ponytail.json",
        {
            "type": "curves",
            "offsets": offsets_of([len(line) for line in lines]),
            "point": {"P": [in_metres(p) for line in lines for p in line]},
        },
    )


class GlbBuffer:
    """The binary part of a GLB file, with one view and one accessor for each array."""

    def __init__(self) -> None:
        self.data = b""
        self.views: list[object] = []
        self.accessors: list[dict[str, object]] = []

    def add(self, rows: Sequence[Sequence[float]], code: str = "f") -> int:
        width = len(rows[0])
        packed = b"".join(struct.pack(f"<{width}{code}", *row) for row in rows)
        columns = list(zip(*struct.iter_unpack(f"<{width}{code}", packed), strict=True))
        self.accessors.append(
            {
                "bufferView": len(self.views),
                "componentType": {"f": 5126, "H": 5123, "B": 5121}[code],
                "count": len(rows),
                "type": {1: "SCALAR", 16: "MAT4"}.get(width, f"VEC{width}"),
                "min": [min(column) for column in columns],
                "max": [max(column) for column in columns],
            }
        )
        self.views.append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(packed)})
        self.data += packed + bytes(-len(packed) % 4)
        return len(self.views) - 1

    def add_shares(self, rows: Sequence[Sequence[float]]) -> int:
        """Four numbers from 0 to 1 in a row, as a byte each."""
        index = self.add([[round(255 * value) for value in row] for row in rows], "B")
        self.accessors[index]["normalized"] = True
        return index

    def file(self, content: dict[str, object]) -> bytes:
        layout = {"bufferViews": self.views, "accessors": self.accessors}
        text = json.dumps(content | layout | {"buffers": [{"byteLength": len(self.data)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.data), b"BIN") + self.data
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def hop_animation(buffer: GlbBuffer) -> dict[str, object]:
    shares = [i / 36 for i in range(37)]
    times = buffer.add([[critter.HOP_SECONDS * share] for share in shares])
    poses = [critter.pose(share) for share in shares]
    tracks = {
        "translation": [[p.x / 100, p.y / 100, p.z / 100] for p, _, _ in poses],
        "rotation": [[math.sin(pitch / 2), 0, 0, math.cos(pitch / 2)] for _, pitch, _ in poses],
        "scale": [[s.x, s.y, s.z] for _, _, s in poses],
    }
    return {
        "name": "Hop",
        "samplers": [{"input": times, "output": buffer.add(rows)} for rows in tracks.values()],
        "channels": [
            {"sampler": i, "target": {"node": 0, "path": path}} for i, path in enumerate(tracks)
        ],
    }


def add_primitive(buffer: GlbBuffer, mesh: Mesh, **attributes: int) -> dict[str, object]:
    corners = [[f[i]] for f in mesh.faces for k in range(2, len(f)) for i in (0, k - 1, k)]
    points = buffer.add([[p.x / 100, p.y / 100, p.z / 100] for p in mesh.points])
    return {"attributes": {"POSITION": points, **attributes}, "indices": buffer.add(corners, "H")}


def write_critter() -> None:
    buffer = GlbBuffer()
    primitive = add_primitive(buffer, critter.body_mesh())
    content: dict[str, object] = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "critter", "mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "animations": [hop_animation(buffer)],
    }
    (FOLDER / "critter.glb").write_bytes(buffer.file(content))


def swing_animation(buffer: GlbBuffer) -> dict[str, object]:
    shares = [i / 48 for i in range(49)]
    times = buffer.add([[figure.SWING_SECONDS * share] for share in shares])
    halves = [figure.arm_angle(share) / 2 for share in shares]
    turns = [[[0, 0, side * math.sin(a), math.cos(a)] for a in halves] for side in (-1, 1)]
    return {
        "name": "Swing",
        "samplers": [{"input": times, "output": buffer.add(rows)} for rows in turns],
        "channels": [{"sampler": i, "target": {"node": 2 + i, "path": "rotation"}} for i in (0, 1)],
    }


def write_figure() -> None:
    mesh = figure.body_mesh()
    buffer = GlbBuffer()
    joints = buffer.add([[0, 1 if p.x > 0 else 2, 0, 0] for p in mesh.points], "H")
    weights = buffer.add([[1 - w, w, 0, 0] for w in map(figure.arm_weight, mesh.points)])
    primitive = add_primitive(buffer, mesh, JOINTS_0=joints, WEIGHTS_0=weights)
    x, y = figure.SHOULDER.x / 100, figure.SHOULDER.y / 100
    places: list[list[float]] = [[0, 0, 0], [x, y, 0], [-x, y, 0]]
    unbind = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -p[0], -p[1], 0, 1] for p in places]
    content: dict[str, object] = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [
            {"name": "figure", "mesh": 0, "skin": 0},
            {"name": "trunk", "children": [2, 3]},
            {"name": "left_arm", "translation": places[1]},
            {"name": "right_arm", "translation": places[2]},
        ],
        "meshes": [{"primitives": [primitive]}],
        "skins": [{"joints": [1, 2, 3], "inverseBindMatrices": buffer.add(unbind)}],
        "animations": [swing_animation(buffer)],
    }
    (FOLDER / "figure.glb").write_bytes(buffer.file(content))


def romp_animation(buffer: GlbBuffer) -> dict[str, object]:
    frames = range(1, yeti_rig.LAST_FRAME + 1)
    times = buffer.add([[(frame - 1) / 24] for frame in frames])
    poses = [yeti_rig.pose(frame) for frame in frames]
    tracks = {(0, "translation"): [astuple(hips * 0.01) for hips, _ in poses]}
    for node, name in enumerate(yeti_rig.JOINTS):
        tracks[node, "rotation"] = [(*astuple(t[name].axis), t[name].w) for _, t in poses]
    return {
        "name": "Romp",
        "samplers": [{"input": times, "output": buffer.add(rows)} for rows in tracks.values()],
        "channels": [
            {"sampler": i, "target": {"node": node, "path": path}}
            for i, (node, path) in enumerate(tracks)
        ],
    }


def skinned_primitive(
    buffer: GlbBuffer, mesh: Mesh, weights: list[dict[int, float]], colors: list[Vec], **maps: int
) -> dict[str, object]:
    padded = [[*each.items(), (0, 0), (0, 0), (0, 0)][:4] for each in weights]
    return add_primitive(
        buffer,
        mesh,
        JOINTS_0=buffer.add([[joint for joint, _ in row] for row in padded], "B"),
        WEIGHTS_0=buffer.add_shares([[weight for _, weight in row] for row in padded]),
        COLOR_0=buffer.add_shares([[*astuple(color), 1] for color in colors]),
        **maps,
    )


def joint_nodes() -> list[dict[str, object]]:
    nodes: list[dict[str, object]] = []
    joints = yeti_rig.JOINTS
    for name, joint in joints.items():
        offset = joint.place - joints[joint.parent].place if joint.parent else joint.place
        children = [i for i, other in enumerate(joints.values()) if other.parent == name]
        nodes.append({"name": name, "translation": astuple(offset * 0.01)})
        if children:
            nodes[-1]["children"] = children
    return nodes


def write_yeti() -> None:
    buffer = GlbBuffer()
    body = yeti.body_mesh()
    trim, trim_colors = yeti.trim_mesh()
    maps = {
        name: buffer.add([[round(painted(p), 2)] for p in body.points])
        for name, painted in (("_MANE", yeti.mane), ("_FUR", yeti.fur))
    }
    on_head = [{list(yeti_rig.JOINTS).index("head"): 1.0}] * len(trim.points)
    colors = [yeti.skin_color(p) for p in body.points]
    primitives = [
        skinned_primitive(buffer, body, yeti_rig.weights(body), colors, **maps),
        skinned_primitive(buffer, trim, on_head, trim_colors),
    ]
    places = [joint.place * -0.01 for joint in yeti_rig.JOINTS.values()]
    unbind = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, *astuple(p), 1] for p in places]
    count = len(places)
    objects = [{"name": name, "mesh": i, "skin": 0} for i, name in enumerate(("body", "trim"))]
    content: dict[str, object] = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0, count, count + 1]}],
        "nodes": [*joint_nodes(), *objects],
        "meshes": [{"primitives": [primitive]} for primitive in primitives],
        "skins": [{"joints": list(range(count)), "inverseBindMatrices": buffer.add(unbind)}],
        "animations": [romp_animation(buffer)],
    }
    (FOLDER / "yeti.glb").write_bytes(buffer.file(content))


if __name__ == "__main__":
    write_head()
    write_guides()
    write_ponytail()
    write_critter()
    write_figure()
    write_yeti()
