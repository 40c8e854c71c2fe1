"""FBX and .tfxmesh in read_mesh. The files of tests/fbx say what they hold."""

import json
import math

from command import ROOT, node
from files import FileTest
from outside import HAS_FBX_MODULE, needs_fbx_module

FILES = ROOT / "tests/fbx"
STRIP = (FILES / "strip.fbx").read_text()
IMAGE = (ROOT / "tests/e2e/images/short.png").read_bytes()
FLAT = [[x, y, 0] for y in range(3) for x in range(2)]
FRAME = 46186158000 // 24  # in FBX's ticks
HIP = '"Model::rig:hip", "LimbNode" {'
VISIBILITY = 'P: "Visibility", "Visibility", "", "A",0'


def bent(degrees):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    middle, top = [(1 + cos) / 2, 1 + sin / 2, 0], [cos - sin, 1 + sin + cos, 0]
    return [*FLAT[:3], middle, [-sin, 1 + cos, 0], top]


def setting(name, old, new):
    kind = '"double", "Number"' if name == "UnitScaleFactor" else '"int", "Integer"'
    return f'"{name}", {kind}, "",{old}', f'"{name}", {kind}, "",{new}'


def vector(name, numbers):
    return f'P: "{name}", "Vector3D", "Vector", "",{numbers}\n'


def keyed(first, last):
    span = f'"",0\n\t\t\tP: "LocalStop", "KTime", "Time", "",{4 * FRAME}'
    moved = f'"",{first}\nP: "LocalStop", "KTime", "Time", "",{last}'
    return (span, moved), (f"a: 0,{4 * FRAME}", f"a: {first},{last}")


class Reading(FileTest):
    def refusal(self, path, **params):
        graph = self.save({"file": node("read_mesh", path=str(path), **params)})
        return self.mane("dump", graph, "file", status=1).stderr


@needs_fbx_module
class Fbx(Reading):
    def strip(self, *changes):
        text = STRIP
        for old, new in changes:
            self.assertIn(old, text)
            text = text.replace(old, new)
        (self.folder / "strip.fbx").write_text(text)
        return "strip.fbx"

    def points(self, path, frames=(1, 5), scene=None, **params):
        meshes = self.play("mesh", path, {"frames": frames, **(scene or {})}, **params)
        return [mesh["point"]["P"] for mesh in meshes]

    def test_the_poses_of_a_blender_export_are_blenders_own(self):
        for take, poses in json.loads((FILES / "arm.json").read_text()).items():
            scene = {"units": "m", "up": "z"}
            found = self.points(FILES / "arm.fbx", (1, 9), scene, animation=take)
            self.assertEqual(self.said, "")
            for frame, expected in poses.items():
                self.assert_close(found[int(frame) - 1], expected, 1e-4)

    def test_the_first_take_that_moves_plays_and_then_holds_or_loops(self):
        angles = [0, 22.5, 45, 67.5, 90, 90]
        self.assert_close(self.points(self.strip(), (1, 6)), list(map(bent, angles)))
        self.assertIn("has frames 0 to 4 at 24 fps", self.said)
        self.assert_close(self.points("strip.fbx", (1, 6), loop=True)[5], bent(22.5))
        self.assert_close(self.points("strip.fbx", (1, 2), {"fps": 96})[1], bent(22.5 / 4))
        self.assert_close(self.points("strip.fbx", time_offset=1.5)[2], bent(22.5 / 2))

    def test_takes_keyed_on_a_shots_frames_play_on_them(self):
        for first in 1, 1001:
            path = self.strip(*keyed(first * FRAME, (first + 4) * FRAME))
            found = self.points(path, (first, first + 4))
            self.assert_close(found, [bent(22.5 * i) for i in range(5)])
            self.assertEqual(self.said, "")

    def test_a_frame_meets_the_stepped_key_that_was_set_on_it(self):
        stepped = ("KeyAttrFlags: *1 { a: 4 }", "KeyAttrFlags: *1 { a: 2 }")
        for last in range(1, 8):
            path = self.strip(stepped, (f"a: 0,{4 * FRAME}", f"a: 0,{last * FRAME}"))
            found = self.points(path, (1, 8), animation="swell")
            self.assertEqual([pose[0][2] for pose in found], [0] * last + [4] * (8 - last))

    def test_blend_shapes_pass_through_their_in_betweens(self):
        found = self.points(self.strip(), animation="swell")
        self.assert_close([pose[0][2] for pose in found], [0, 1.5, 3, 3.5, 4])

    def test_takes_are_chosen_by_name_or_number_and_play_together(self):
        both = self.points(self.strip(), animation="bend, 2")[2]
        self.assert_close(both, [[0, 0, 3], *bent(45)[1:]])
        self.assertIn("Take 001, bend, swell, none", self.refusal("strip.fbx", animation="run"))

    def test_dual_quaternions_keep_the_width_of_a_joint(self):
        path = self.strip(('"Linear"', '"DualQuaternion"'))
        self.assert_close(self.points(path)[4][3], [0.5**0.5, 1 + 0.5**0.5, 0])

    def test_the_bind_pose_is_not_the_pose_that_was_saved(self):
        self.assert_close(self.points(self.strip(), (3, 3), animation="none"), [FLAT])
        pad = self.points("strip.fbx", (3, 3), animation="none", object="pad")
        self.assert_close(pad, [[[0, 3, 0], [1, 3, 0], [0, 4, 0]]])
        mesh = self.play("mesh", "strip.fbx", {"frames": [1, 3]}, bind_pose_attribute="bind")[2]
        self.assert_close(mesh["point"]["bind"], FLAT)

    def test_pivots_and_geometric_transforms_place_a_mesh(self):
        placed = vector("RotationPivot", "0,2,0") + vector("Lcl Rotation", "0,0,90")
        path = self.strip((VISIBILITY, placed + vector("GeometricTranslation", "0,0,5")))
        pad = self.points(path, object="/rig:hip/rig:knee/pad")[0]
        self.assert_close(pad, [[0, 3, 5], [0, 4, 5], [-1, 3, 5]])

    def test_hidden_meshes_load_only_by_name(self):
        self.assertEqual(len(self.points(self.strip())[0]), 6)
        self.assertEqual(len(self.points("strip.fbx", object="leg, pad")[0]), 9)
        self.assertEqual(len(self.points(self.strip((VISIBILITY, "")))[0]), 9)
        hidden_hip = (HIP, HIP + "\nProperties70: {\n" + VISIBILITY + "\n}")
        self.assertEqual(len(self.points(self.strip((VISIBILITY, ""), hidden_hip))[0]), 6)
        self.assertIn("/leg, /rig:hip/rig:knee/pad", self.refusal("strip.fbx", object="arm"))

    def test_units_and_axes(self):
        z_up = setting("UpAxis", 1, 2), setting("FrontAxis", 2, 1), setting("FrontAxisSign", 1, -1)
        turned = setting("FrontAxisSign", 1, -1), setting("CoordAxisSign", 1, -1)
        x_up = setting("UpAxis", 1, 0), setting("CoordAxis", 0, 1), setting("CoordAxisSign", 1, -1)
        for changes, params, expected in [
            ([setting("UnitScaleFactor", 1, 2.54)], {}, [2.54, 5.08, 0]),
            ([setting("UnitScaleFactor", 1, 2.54)], {"units": "mm"}, [0.1, 0.2, 0]),
            (z_up, {}, [1, 0, -2]),
            (z_up, {"up": "y"}, [1, 2, 0]),
            (turned, {}, [-1, 2, 0]),
            (x_up, {}, [-2, 1, 0]),
        ]:
            with self.subTest(changes=changes, params=params):
                self.assert_close(self.points(self.strip(*changes), **params)[0][5], expected)

    def test_faces_keep_their_side_under_a_mirrored_skeleton(self):
        mirror = (HIP, HIP + "\nProperties70: {\n" + vector("Lcl Scaling", "-1,1,1") + "}")
        for changes in [], [mirror]:
            mesh = self.play("mesh", self.strip(*changes), {"frames": [1, 1]})[0]
            a, b, c = (mesh["point"]["P"][i] for i in mesh["vertices"][:3])
            self.assertGreater((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]), 0)

    def test_uvs_joints_materials_and_sets_are_on_every_frame(self):
        (self.folder / "maps").mkdir()
        (self.folder / "maps/wool.png").write_bytes(IMAGE)
        wanted = {"joints": True, "materials": True, "face_sets": True}
        for mesh in self.play("mesh", self.strip(), {"frames": [1, 3]}, **wanted):
            self.assertEqual(mesh["offsets"], [0, 4, 8])  # without the loose edge between them
            self.assertEqual(mesh["corner"]["uv"][4:], [[0, 0.5], [1, 0.5], [1, 1], [0, 1]])
            self.assertEqual(mesh["point"]["joint:rig:knee"], [0, 0, 0.5, 0.5, 1, 1])
            faces = {"material:skin": [1, 0], "material:sock": [0, 1], "face_set:top": [0, 1]}
            self.assertEqual(mesh["face"], faces)
            self.assertEqual(mesh["base_color:skin"], [[0.5, 0.25, 0]])
            self.assertEqual(bytes(mesh["image:sock"]), IMAGE)

    def test_textures_are_embedded_or_near_or_reported(self):
        mesh = self.play("mesh", FILES / "arm.fbx", {"frames": [1, 1]}, materials=True)[0]
        self.assertEqual(bytes(mesh["image:skin"]), IMAGE)
        self.points(self.strip(), materials=True)
        self.assertIn("maps/wool.png, which is missing", self.said)
        for place in "wool.png", "strip.fbm/wool.png":
            (self.folder / place).parent.mkdir(exist_ok=True)
            (self.folder / place).write_bytes(IMAGE)
            mesh = self.play("mesh", "strip.fbx", {"frames": [1, 1]}, materials=True)[0]
            self.assertEqual(bytes(mesh["image:sock"]), IMAGE)
            (self.folder / place).unlink()

    def test_text_loads_in_any_encoding_and_with_any_line_ends(self):
        for encoding, newline in ("utf-8-sig", "\r"), ("utf-16", "\r\n"):
            (self.folder / "saved.FBX").write_text(STRIP, encoding=encoding, newline=newline)
            self.assert_close(self.points("saved.FBX")[2], bent(45))

    def test_faults_are_named(self):
        self.assertIn("damaged", self.refusal(self.strip(("5,-5", "9,-5"))))
        few_uvs = self.strip(("UV: *12 { a: 0,0,1,0,", "UV: *8 { a: "))
        self.assertIn("a value that it does not hold", self.refusal(few_uvs))
        self.points(self.strip(("Material: 21", "Material: 20")))
        self.assertIn("may be misread", self.said)
        unlinked = ('C: "OO",1,10', ""), ('C: "OO",2,13', "")
        self.assertIn("no polygon mesh", self.refusal(self.strip(*unlinked)))
        cut = STRIP[STRIP.index('\tC: "OO",30,1') :]
        self.assertIn("cut off", self.refusal(self.strip((cut, ""))))
        (self.folder / "page.fbx").write_text("<html><body>Not found</body></html>")
        self.assertIn("no FBX file", self.refusal("page.fbx"))


class WithoutTheModule(Reading):
    def test_the_error_says_how_to_get_it(self):
        if HAS_FBX_MODULE:
            self.skipTest("built with the FBX module")
        self.assertIn("scripts/build --with-fbx", self.refusal(FILES / "strip.fbx"))


TFXMESH = """# a collision mesh
numOfBones 2
0 root
1 left ear
numOfVertices 3
0 0 0 0 0 0 1 0 0 0 0 1 0 0 0
1 1.5 0 0 0 0 1 1 0 0 0 0.6 0.2 0 0
2 0 2e-1 0 0 0 1 1 0 0 0 1 0 0 0
numOfTriangles 1
# number, corners
0 2 0 1
"""


class TressFxMesh(Reading):
    def test_points_triangles_and_joints(self):
        for encoding, newline in ("utf-8", "\n"), ("utf-8-sig", "\r"), ("utf-16", "\r\n"):
            (self.folder / "a.tfxmesh").write_text(TFXMESH, encoding=encoding, newline=newline)
            mesh = self.play("mesh", "a.tfxmesh", {"frames": [1, 1]}, joints=True, units="dm")[0]
            self.assert_close(mesh["point"]["P"], [[0, 0, 0], [15, 0, 0], [0, 2, 0]])
            self.assert_close(mesh["point"]["joint:left ear"], [0, 0.75, 1])
            self.assertEqual((mesh["offsets"], mesh["vertices"]), ([0, 3], [2, 0, 1]))

    def test_faults_are_named(self):
        for old, new, message in [
            ("0 2 0 1", "0 3 0 1", "line 11: expected a vertex below 3"),
            ("1 1.5", "2 1.5", "line 7: expected vertex 1"),
            ("1.5", "1,5", "line 7: expected a number"),
            ("Triangles 1", "Triangles 2", "cut off"),
            ("Triangles 1", "Triangles 0", "expected the end of the file"),
            ("Vertices 3", "Vertices 300000000", "too short"),
        ]:
            (self.folder / "a.tfxmesh").write_text(TFXMESH.replace(old, new))
            self.assertIn(message, self.refusal("a.tfxmesh"))
