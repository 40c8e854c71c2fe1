"""Poses of glTF files, against the specification's formulas written out in NumPy."""

import base64
import json
import struct

from command import CommandTest, node
from files import gltf
from outside import CRITTER, DATA, needs_data, needs_numpy, numpy

TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def sample(times, values, mode, path, seconds):
    keys = values.reshape(len(times), 3 if mode == "CUBICSPLINE" else 1, -1)
    held = keys[:, keys.shape[1] // 2]
    k = max(numpy.searchsorted(times, numpy.float32(seconds), "right") - 1, 0)
    if mode == "STEP" or k == len(times) - 1 or seconds <= times[0]:
        return held[k]
    span = times[k + 1] - times[k]
    t, a, b = (seconds - times[k]) / span, held[k], held[k + 1]
    if mode == "CUBICSPLINE":
        ends = (2 * t**3 - 3 * t**2 + 1) * a + (3 * t**2 - 2 * t**3) * b
        return ends + span * ((t**3 - 2 * t**2 + t) * keys[k, 2] + (t**3 - t**2) * keys[k + 1, 0])
    angle = numpy.arccos(min(abs(a @ b), 1)) if path == "rotation" else 0
    if angle < 1e-6:
        return a + t * (b - a)
    return numpy.sin(angle * (1 - t)) * a + numpy.sin(angle * t) * numpy.copysign(1, a @ b) * b


def local_matrix(item):
    if "matrix" in item:
        return numpy.reshape(item["matrix"], (4, 4)).T
    rotation = numpy.array(item.get("rotation", [0, 0, 0, 1]))
    x, y, z, w = rotation / numpy.linalg.norm(rotation)
    cross = numpy.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = numpy.eye(4)
    matrix[:3, :3] = (numpy.eye(3) + 2 * w * cross + 2 * cross @ cross) * item.get("scale", 1)
    matrix[:3, 3] = item.get("translation", 0)
    return matrix


class Model:
    def __init__(self, path):
        data = path.read_bytes()
        if path.suffix == ".glb":
            (size,) = struct.unpack_from("<I", data, 12)
            self.json, self.buffer = json.loads(data[20 : 20 + size]), data[28 + size :]
            return
        self.json = json.loads(data)
        uri = self.json["buffers"][0]["uri"]
        embedded = uri.startswith("data:")
        self.buffer = (
            base64.b64decode(uri.split(",")[1]) if embedded else (path.parent / uri).read_bytes()
        )

    def view(self, where, count, width, component):
        view = self.json["bufferViews"][where["bufferView"]]
        kind = numpy.dtype(TYPES[component])
        start = view.get("byteOffset", 0) + where.get("byteOffset", 0)
        strides = (view.get("byteStride", width * kind.itemsize), kind.itemsize)
        array = numpy.ndarray((count, width), kind, self.buffer, start, strides)
        return array.astype(float if component == 5126 else int)

    def accessor(self, index):
        item = self.json["accessors"][index]
        shape = WIDTHS[item["type"]], item["componentType"]
        array = self.view(item, item["count"], *shape)
        if sparse := item.get("sparse"):
            indices = sparse["indices"]
            places = self.view(indices, sparse["count"], 1, indices["componentType"])
            array[places[:, 0]] = self.view(sparse["values"], sparse["count"], *shape)
        return array

    def posed_nodes(self, clip, seconds):
        nodes = [dict(item) for item in self.json["nodes"]]
        for channel in clip["channels"]:
            sampler, target = clip["samplers"][channel["sampler"]], channel["target"]
            times, values = self.accessor(sampler["input"])[:, 0], self.accessor(sampler["output"])
            mode = sampler.get("interpolation", "LINEAR")
            nodes[target["node"]][target["path"]] = sample(
                times, values, mode, target["path"], seconds
            )
        return nodes

    def corners(self, clip, seconds):
        """The position of each corner of each triangle."""
        nodes = self.posed_nodes(clip, seconds)
        parents = {child: i for i, item in enumerate(nodes) for child in item.get("children", [])}

        def world(index):
            above = world(parents[index]) if index in parents else numpy.eye(4)
            return above @ local_matrix(nodes[index])

        for index, item in enumerate(nodes):
            for part in self.json["meshes"][item["mesh"]]["primitives"] if "mesh" in item else []:
                arrays = {name: self.accessor(i) for name, i in part["attributes"].items()}
                points = arrays["POSITION"]
                for i, weight in enumerate(item.get("weights", [])):
                    points = points + weight * self.accessor(part["targets"][i]["POSITION"])
                matrices = world(index)
                if "skin" in item:
                    skin = self.json["skins"][item["skin"]]
                    binds = self.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
                    joints = numpy.array([world(j) for j in skin["joints"]]) @ binds.swapaxes(1, 2)
                    weighted = arrays["WEIGHTS_0"][..., None, None] * joints[arrays["JOINTS_0"]]
                    matrices = weighted.sum(1)
                points = numpy.c_[points, numpy.ones(len(points))][..., None]
                order = self.accessor(part["indices"])[:, 0] if "indices" in part else slice(None)
                for instance in self.instances(item):
                    yield (matrices @ local_matrix(instance) @ points)[order, :3, 0]

    def instances(self, item):
        extension = item.get("extensions", {}).get("EXT_mesh_gpu_instancing", {"attributes": {}})
        arrays = {name.lower(): self.accessor(i) for name, i in extension["attributes"].items()}
        rows = zip(*arrays.values(), strict=True)
        return [dict(zip(arrays, row, strict=True)) for row in rows] or [{}]


@needs_numpy
class PoseTest(CommandTest):
    def check(self, path):
        model = Model(path)
        for number, clip in enumerate(model.json.get("animations", [{"channels": []}])):
            choice = {"animation": str(number)} if clip["channels"] else {}
            graph = self.save({"file": node("read_mesh", path=str(path), **choice)}, units="m")
            lines = self.dump(graph, "file", "--frames", "1:56:7.75")
            self.assertEqual(len(lines), 8)
            keys = [model.accessor(each["input"]).min() for each in clip.get("samplers", [])]
            for line in lines:
                seconds = min(keys, default=0) + (line["frame"] - 1) / 24
                expected = numpy.vstack(list(model.corners(clip, seconds)))
                found = numpy.array(line["point"]["P"])[line["vertices"]]
                error = abs(found - expected).max() / max(abs(expected).max(), 1)
                self.assertLess(error, 1e-5, (number, line["frame"]))

    def test_node_animation(self):
        self.check(CRITTER)

    def test_instances(self):
        document = gltf([0, 1, 2], extensionsRequired=["EXT_mesh_gpu_instancing"])
        buffer = document["buffers"][0]
        data = base64.b64decode(buffer["uri"].split(",")[1])
        random = numpy.random.default_rng(1)
        kinds = {"TRANSLATION": "VEC3", "ROTATION": "VEC4", "SCALE": "VEC3", "_AGE": "SCALAR"}
        attributes = {}
        for name, kind in kinds.items():
            numbers = random.uniform(0.2, 2, (5, WIDTHS[kind])).astype("<f4")
            attributes[name] = index = len(document["accessors"])
            view = {"buffer": 0, "byteOffset": len(data), "byteLength": numbers.nbytes}
            document["bufferViews"].append(view)
            accessor = {"bufferView": index, "componentType": 5126, "type": kind, "count": 5}
            document["accessors"].append(accessor)
            data += numbers.tobytes()
        buffer.update(byteLength=len(data), uri=f"data:;base64,{base64.b64encode(data).decode()}")
        path = self.folder / "herd.gltf"
        for chosen in {"ROTATION": attributes["ROTATION"]}, attributes:
            extensions = {"EXT_mesh_gpu_instancing": {"attributes": chosen}}
            document["nodes"][0].update(scale=[1, 2, 3], extensions=extensions)
            path.write_text(json.dumps(document))
            self.check(path)
        ages = self.dump("graph.json", "file", "--frames=1")[0]["point"]["_AGE"]
        numpy.testing.assert_allclose(ages, numbers.repeat(3), 1e-6)
        document["accessors"][-1]["count"] = 4
        path.write_text(json.dumps(document))
        said = self.mane("dump", "graph.json", "file", status=1).stderr
        self.assertIn("5 of TRANSLATION but 4 of _AGE", said)

    @needs_data
    def test_skins(self):
        self.check(DATA / "gltf/Fox.glb")
        self.check(DATA / "gltf/CesiumMan.glb")

    @needs_data
    def test_interpolation_modes(self):
        self.check(DATA / "gltf/InterpolationTest.gltf")

    @needs_data
    def test_morph_targets(self):
        self.check(DATA / "gltf/AnimatedMorphCube.gltf")

    @needs_data
    def test_sparse_and_interleaved_accessors(self):
        self.check(DATA / "gltf/SimpleSparseAccessor.gltf")
        self.check(DATA / "gltf/BoxInterleaved.glb")
