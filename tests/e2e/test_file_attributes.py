"""What files say besides their points survives reading and writing."""

import math
import struct

from command import ROOT, node
from files import FileTest, gltf, strands

# Exported by Blender 4.5, with frames 1001 to 1003 at 25 fps: the Catmull-Rom `hair`, which moves
# along x; a copy that is `hidden` from renders; and the closed Bézier `ring`.
BLENDER_HAIR = ROOT / "tests/operators/formats/blender_hair.abc"
BLENDER_SCENE = {"fps": 25, "frames": [1001, 1003], "units": "m"}


class AttributeTest(FileTest):
    def test_blenders_hair_is_as_blender_evaluates_it(self):
        hair = self.play("curves", BLENDER_HAIR, BLENDER_SCENE, object="hair")[2]["point"]
        shown = [(0, 0, 0), (-0.25, 0, 1.75), (0, 0, 4), (1.75, -0.25, 6.25), (4, 0, 8)]
        shown += [(6.25, 2, 8.25), (8, 4, 8)]
        self.assert_close(hair["P"], [(x + 2, z, -y) for x, y, z in shown])
        self.assert_close(hair["width"], [0.8, 0.7125, 0.6, 0.5, 0.4, 0.2875, 0.2])
        ring = self.play("curves", BLENDER_HAIR, BLENDER_SCENE, object="ring")[0]["point"]
        self.assert_close(ring["width"][::3], [2, 3, 4, 5, 6, 4, 2])

    def test_a_hidden_alembic_object_loads_only_by_name(self):
        for pattern, count in ("", 2), ("*", 2), ("hidden", 1), ("hair, hid*", 2):
            value = self.play("curves", BLENDER_HAIR, BLENDER_SCENE, object=pattern)[0]
            self.assertEqual(len(value["curve"]["id"]), count, pattern)

    def test_a_grooms_own_attributes_win(self):
        line = strands(
            [0],
            point={"width": [1.0, 1.0], "groom_width": [0.5, 0.25]},
            curve={"surface_uv_coordinate": [[0.25, 0.75]]},
        )
        (value,) = self.play("curves", self.copy("curves", self.lines("a.json", line), "a.abc"))
        self.assertEqual(value["point"]["width"], [0.5, 0.25])
        self.assertEqual(value["curve"]["root_uv"], [[0.25, 0.75]])

    def test_a_texture_transform_moves_the_uvs(self):
        transform = {"offset": [0.5, 0.25], "rotation": math.pi / 2, "scale": [2, 3]}
        for uv_set, expected in (
            (0, [[0.5, 0.75], [0.5, 2.75], [3.5, 0.75]]),
            (1, [[0, 1], [1, 1], [0, 0]]),
        ):
            texture = {"texCoord": uv_set, "extensions": {"KHR_texture_transform": transform}}
            path = self.lines("a.gltf", gltf([0, 1], materials=[{"normalTexture": texture}]))
            self.assert_close(self.play("mesh", path)[0]["corner"]["uv"], expected)

    def test_an_obj_with_colours_on_one_object(self):
        (self.folder / "a.obj").write_text(
            "o a\nv 0 0 0\nv 1 0 0\nl 1 2\no b\nv 0 0 1 1 0 0\nv 1 0 1 0 1 0\nl 3 4\n"
        )
        both, plain = (self.play("curves", "a.obj", object=name)[0] for name in ("", "a"))
        self.assertEqual(both["point"]["color"], [[0, 0, 0], [0, 0, 0], [1, 0, 0], [0, 1, 0]])
        self.assertNotIn("color", plain["point"])

    def test_an_obj_that_is_cut_off_in_its_last_statement_is_refused(self):
        start = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvn 0 0 1\nf 1 2 3\n"
        graph = self.save({"file": node("read_mesh", path="a.obj")})
        whole = "f 1/1/1 2/1/1 3/1/1"
        cut = [whole[:size] for size in range(1, len(whole))]
        for end in *cut, "f 1 2 3 \\", "l 1", "vn 0 0", "v 0 0", "vt":
            (self.folder / "a.obj").write_text(start + end)
            self.assertIn("line 7", self.mane("dump", graph, "file", status=1).stderr, end)
        dangling = ["f 1 2 3/", "f 1 2 3//", "f 1/1 2/1 3/1/", "f 1// 2// 3/", "l 1 2/", "vn 0 0 -"]
        dangling += ["f 1//1 2//1 3//-", "vn 0 0 1e", "f 1 2 3 \\"]
        for end in "v 0 0 0 1 0", *dangling, *(end + "\r\n" for end in dangling):
            (self.folder / "a.obj").write_text(start + end)
            self.assertIn("line 7", self.mane("dump", graph, "file", status=1).stderr, end)
        for end in (
            whole,
            "f 1// 2// 3//",
            "f 1/1/ 2/1/ 3/1/",
            "usemtl e",
            "f 1 2 3 # a\\b",
            "# note",
            "g",
            "  ",
        ):
            (self.folder / "a.obj").write_text(start + end)
            self.mane("dump", graph, "file")

    def test_an_obj_of_segments_reads_back_as_strands(self):
        line = {"type": "curves", "offsets": [0, 3], "point": {"P": [[0, y, 0] for y in range(3)]}}
        path = self.copy("curves", self.lines("a.json", line), "a.obj", obj_lines="segments")
        self.assertTrue((self.folder / path).read_text().endswith("\nl 1 2\nl 2 3\n"))
        self.assertEqual(self.play("curves", path)[0]["offsets"], [0, 3])

    def test_the_thickness_of_tressfx_and_the_default_colour_of_hair(self):
        header = struct.pack("<f7I", 4, 2, 2, 32, 0, 0, 96, 0)
        (self.folder / "a.tfx").write_bytes(header + struct.pack("<18f", *range(16), 0.5, 0.25))
        self.assertEqual(self.play("curves", "a.tfx")[0]["point"]["width"], [0.5, 0.5, 0.25, 0.25])
        header = struct.pack("<4s4I5f88x", b"HAIR", 1, 2, 2, 1, 0.5, 0, 1, 0.5, 0)
        (self.folder / "a.hair").write_bytes(header + struct.pack("<6f", *range(6)))
        self.assertEqual(self.play("curves", "a.hair")[0]["point"]["color"], [[1, 0.5, 0]] * 2)

    def test_the_unreal_preset_warns_of_strands_that_the_importer_would_trim(self):
        for count in 1, 2, 255, 256:
            points = [[0, y, 0] for y in range(count)]
            line = {"type": "curves", "offsets": [0, count], "point": {"P": points}}
            self.copy("curves", self.lines("a.json", line), "a.abc", preset="unreal")
            self.assertEqual("Unreal takes 2 to 255" in self.said, count in (1, 256))

    def test_the_unreal_preset_warns_of_a_group_that_the_importer_would_trim(self):
        nodes = {
            "ball": node("primitive"),
            "roots": node("scatter", {"mesh": "ball"}, count=65794),
            "hair": node("grow", {"roots": "roots"}, point_count=255),
            "split": node("channel", {"geometry": "hair"}, name="groom_group_id", source="random"),
        }
        for source in "hair", "split":
            out = node(
                "write", {"geometry": source}, path="a.abc", preset="unreal", velocities="none"
            )
            said = self.mane("run", self.save({**nodes, "out": out}, frames=[1, 1])).stderr
            self.assertEqual("has 65794 strands of 16777470 points" in said, source == "hair", said)
            self.assertEqual("warning" in said, source == "hair")

    def test_a_width_for_each_strand_reaches_its_points(self):
        path = self.lines("a.json", strands([0, 1], curve={"width": [0.25, 0.5]}))
        self.assert_close(
            self.play("curves", path, units="m")[0]["point"]["width"], [25, 25, 50, 50]
        )

    def test_each_gltf_uv_set_loads_with_its_own_transform(self):
        texture = {"texCoord": 1, "extensions": {"KHR_texture_transform": {"scale": [4, 1]}}}
        document = gltf([0], materials=[{"pbrMetallicRoughness": {"baseColorTexture": texture}}])
        document["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_1"] = 1
        corners = self.play("mesh", self.lines("a.gltf", document))[0]["corner"]
        self.assertEqual(corners, {"uv": [[0, 1], [1, 1], [0, 0]], "uv1": [[0, 1], [4, 1], [0, 0]]})
