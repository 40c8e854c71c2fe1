"""Reads and plays a .glb file by the glTF specification, without Mane."""

import json
import struct
import zlib

import numpy as np

TYPES = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def decode_png(data):
    """Rows from the top, from 0 to 1. It knows only the filter that an atlas has."""
    data, packed, at = bytes(data), b"", 8
    height = struct.unpack_from(">I", data, 20)[0]
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8 : at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    rows = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, -1)
    assert (rows[:, 0] == 2).all()
    return np.cumsum(rows[:, 1:], axis=0, dtype=np.uint8).reshape(height, height, -1) / 255


def compose(node):
    x, y, z, w = node["rotation"]
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]], float)
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node["scale"]
    matrix[:3, 3] = node["translation"]
    return matrix


class Glb:
    def __init__(self, path):
        data = path.read_bytes()
        size = struct.unpack_from("<I", data, 12)[0]
        self.json = json.loads(data[20 : 20 + size])
        self.buffer = data[28 + size :]
        self.nodes = self.json["nodes"]
        self.parents = {c: i for i, node in enumerate(self.nodes) for c in node.get("children", [])}

    def array(self, index):
        accessor = self.json["accessors"][index]
        start = self.json["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        width = WIDTHS[accessor["type"]]
        start += accessor.get("byteOffset", 0)
        kind = TYPES[accessor["componentType"]]
        return np.frombuffer(self.buffer, kind, accessor["count"] * width, start).reshape(-1, width)

    def find(self, name):
        return [node.get("name") for node in self.nodes].index(name)

    def attributes(self, name):
        """Of a node's only primitive."""
        (primitive,) = self.json["meshes"][self.nodes[self.find(name)]["mesh"]]["primitives"]
        arrays = {**primitive["attributes"], "indices": primitive["indices"]}
        return {key: self.array(index) for key, index in arrays.items()}

    def world(self, index, seconds):
        """At the time of a key."""
        node = {"translation": 0, "rotation": [0, 0, 0, 1], "scale": 1, **self.nodes[index]}
        for clip in self.json.get("animations", []):
            for channel in clip["channels"]:
                if channel["target"]["node"] == index:
                    sampler = clip["samplers"][channel["sampler"]]
                    (key,) = np.flatnonzero(abs(self.array(sampler["input"]) - seconds) < 1e-5)
                    node[channel["target"]["path"]] = self.array(sampler["output"])[key]
        above = self.world(self.parents[index], seconds) if index in self.parents else np.eye(4)
        return above @ compose(node)

    def points(self, name, seconds):
        arrays = self.attributes(name)
        points = np.insert(arrays["POSITION"], 3, 1, axis=1)
        if "skin" not in self.nodes[self.find(name)]:
            return (points @ self.world(self.find(name), seconds).T)[:, :3]
        (skin,) = self.json["skins"]
        inverses = self.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        moves = np.array([self.world(joint, seconds) for joint in skin["joints"]]) @ inverses
        blends = np.einsum("pk,pkij->pij", arrays["WEIGHTS_0"], moves[arrays["JOINTS_0"]])
        return np.einsum("pij,pj->pi", blends, points)[:, :3]

    def joint_parents(self):
        """By name; None where the parent is no joint."""
        names = {joint: self.nodes[joint]["name"] for joint in self.json["skins"][0]["joints"]}
        return {name: names.get(self.parents.get(joint)) for joint, name in names.items()}
