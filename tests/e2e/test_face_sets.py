"""Face sets, materials and joints by name, from each reader to `channel` and `color`."""

import pathlib

from command import node
from files import FileTest, gltf
from outside import needs_pxr, needs_usd_module, optional

UsdUtils = optional("pxr", ".UsdUtils")

HERE = pathlib.Path(__file__).parent
IMAGE = (HERE / "images" / "short.png").read_bytes()

# A row of four quads, along x.
POINTS = [(x, y, 0) for x in range(5) for y in (0, 1)]
FACES = [(2 * x, 2 * x + 2, 2 * x + 3, 2 * x + 1) for x in range(4)]

STAGE = f"""def Mesh "row" (prepend apiSchemas = ["MaterialBindingAPI"]) {{
    int[] faceVertexCounts = [4, 4, 4, 4]
    int[] faceVertexIndices = {[corner for face in FACES for corner in face]}
    point3f[] points = {POINTS}
    double3 xformOp:translate.timeSamples = {{1: (0, 0, 0), 3: (0, 0, 1)}}
    uniform token[] xformOpOrder = ["xformOp:translate"]
    rel material:binding = </looks/skin>
    def GeomSubset "middle" (prepend apiSchemas = ["MaterialBindingAPI"]) {{
        int[] indices = [1, 2]
        rel material:binding = </looks/scalp>
    }}
    def GeomSubset "end" {{
        int[] indices = [2, 3]
    }}
    def GeomSubset "pins" {{
        uniform token elementType = "point"
        int[] indices = [9]
    }}
}}
def Scope "looks" {{
    def Material "skin" {{
        color3f inputs:tint = (0.5, 0.25, 0)
        token outputs:surface.connect = </looks/skin/surface.outputs:surface>
        def Shader "surface" {{
            color3f inputs:diffuseColor.connect = </looks/skin.inputs:tint>
            token outputs:surface
        }}
    }}
    def Material "scalp" {{
        token outputs:surface.connect = </looks/scalp/surface.outputs:surface>
        def Shader "surface" {{
            color3f inputs:diffuseColor.connect = </looks/scalp/image.outputs:rgb>
            token outputs:surface
        }}
        def Shader "image" {{
            asset inputs:file = @./scalp.png@
            float3 outputs:rgb
        }}
    }}
}}"""


def named(mesh, prefix):
    return {k.removeprefix(prefix): v for k, v in mesh["face"].items() if k.startswith(prefix)}


def mask(source, names, of="row", **params):
    return node("channel", {"geometry": of}, name="mask", source=source, names=names, **params)


class FaceSets(FileTest):
    def obj(self, before_faces, name="row.obj", head=""):
        lines = [head, *(f"v {x} {y} {z}" for x, y, z in POINTS)]
        for before, face in zip(before_faces, FACES, strict=True):
            lines += [before, "f " + " ".join(str(corner + 1) for corner in face)]
        (self.folder / name).write_text("\n".join(lines) + "\n")
        return name

    def read(self, path, **params):
        scene = {"frames": [1, 3]}
        return self.play("mesh", path, scene, materials=True, face_sets=True, **params)

    def test_obj_has_objects_groups_and_materials(self):
        path = self.obj(
            [
                "o head\nusemtl Dark skin",
                "g scalp top # a note",
                "g top\nusemtl hair",
                "o neck\nusemtl Dark skin",
            ]
        )
        mesh = self.read(path)[0]
        expected = {"head": [1, 1, 1, 0], "neck": [0, 0, 0, 1], "top": [0, 1, 1, 0]}
        expected |= {"scalp": [0, 1, 0, 0], "scalp top": [0, 1, 0, 0]}
        self.assertEqual(named(mesh, "face_set:"), expected)
        self.assertEqual(
            named(mesh, "material:"), {"Dark skin": [1, 1, 0, 1], "hair": [0, 0, 1, 0]}
        )
        part = self.read(path, object="top")[0]
        self.assertEqual(named(part, "material:"), {"Dark skin": [1, 0], "hair": [0, 1]})
        self.assertFalse(self.play("mesh", path)[0].get("face"))

    def test_obj_takes_colours_from_its_libraries_and_follows_them(self):
        (self.folder / "my maps").mkdir()
        (self.folder / "my maps" / "a b.png").write_bytes(IMAGE)
        library = "newmtl a\r\n\tKd 0 0 0\r\n\tmap_Kd -bm 1 -clamp off my maps\\a b.png \r\n"
        library += "newmtl b\r\nKd .5\r\nmap_Kd gone.png"
        (self.folder / "my row.mtl").write_text(library, "utf-8-sig")
        self.obj(["usemtl a", "", "usemtl b", "usemtl c"], head="mtllib my row.mtl more.mtl")
        graph = self.save({"row": node("read_mesh", path="row.obj", materials=True)})

        def looks():
            return self.dump(graph, "row", "--cache", "cache")[0]

        first = looks()
        self.assertEqual((first["base_color:a"], first["base_color:b"]), ([[1, 1, 1]], [[0.5] * 3]))
        self.assertEqual(bytes(first["image:a"]), IMAGE)
        self.read("row.obj")
        self.assertIn("gone.png, which is missing", self.said)
        (self.folder / "more.mtl").write_text("newmtl c\nKd 1 0 0.25")
        self.assertEqual(looks()["base_color:c"], [[1, 0, 0.25]])
        (self.folder / "gone.png").write_bytes(IMAGE)
        self.assertEqual(bytes(looks()["image:b"]), IMAGE)
        (self.folder / "more.mtl").write_text("")
        self.assertNotIn("base_color:c", looks())
        (self.folder / "more.mtl").write_text("newmtl\xa0c")
        self.assertIn("line 1 is no MTL", self.mane("dump", graph, "row", status=1).stderr)
        (self.folder / "more.mtl").write_text("newmtl c\nKd 0,5 0,5 0,5")
        self.assertIn(
            "more.mtl: `Kd` of c must be", self.mane("dump", graph, "row", status=1).stderr
        )

    def test_alembic_as_blender_writes_it(self):
        for mesh in self.read(HERE / "face_sets.abc"):
            for prefix in "face_set:", "material:":
                self.assertEqual(named(mesh, prefix), {"skin": [1, 0, 0, 1], "scalp": [0, 1, 1, 0]})

    @needs_pxr
    @needs_usd_module
    def test_usd_has_subsets_and_bound_materials(self):
        (self.folder / "scalp.png").write_bytes(IMAGE)
        path = self.layer(STAGE)
        UsdUtils.CreateNewUsdzPackage(str(self.folder / path), str(self.folder / "in.usdz"))
        for mesh in self.read(path) + self.read("in.usdz"):
            self.assertEqual(
                named(mesh, "face_set:"), {"middle": [0, 1, 1, 0], "end": [0, 0, 1, 1]}
            )
            self.assertEqual(
                named(mesh, "material:"), {"skin": [1, 0, 0, 1], "scalp": [0, 1, 1, 0]}
            )
            self.assertEqual(mesh["base_color:skin"], [[0.5, 0.25, 0]])
            self.assertEqual(bytes(mesh["image:scalp"]), IMAGE)
        (self.folder / "scalp.png").unlink()
        self.read(path)
        self.assertIn("scalp.png of scalp is left out: it is missing", self.said)
        self.layer(STAGE.replace("[2, 3]", "[2, 4]"))
        refusal = self.mane(
            "dump",
            self.save({"row": node("read_mesh", path=path, face_sets=True)}),
            "row",
            status=1,
        )
        self.assertIn("`end` of /row lists face 4, but there are 4 faces", refusal.stderr)

    @needs_usd_module
    def test_usd_has_joints_in_the_order_of_the_mesh(self):
        still = 2 * ["((1,0,0,0), (0,1,0,0), (0,0,1,0), (0,0,0,1))"]
        path = self.layer(f"""def SkelRoot "rig" {{
            double3 xformOp:translate.timeSamples = {{1: (0, 0, 0), 3: (0, 0, 1)}}
            uniform token[] xformOpOrder = ["xformOp:translate"]
            def Skeleton "bones" {{
                uniform token[] joints = ["hip", "hip/paw"]
                uniform matrix4d[] bindTransforms = [{", ".join(still)}]
                uniform matrix4d[] restTransforms = [{", ".join(still)}]
            }}
            def Mesh "leg" (prepend apiSchemas = ["SkelBindingAPI"]) {{
                int[] faceVertexCounts = [3]
                int[] faceVertexIndices = [0, 1, 2]
                point3f[] points = {POINTS[:3]}
                rel skel:skeleton = </rig/bones>
                uniform token[] skel:joints = ["hip/paw", "hip"]
                int[] primvars:skel:jointIndices = [0, 1, 0, 1, 1, 0] (
                    elementSize = 2; interpolation = "vertex")
                float[] primvars:skel:jointWeights = [1, 0, 1, 3, 1, 0] (
                    elementSize = 2; interpolation = "vertex")
            }}
        }}""")
        for mesh in self.play("mesh", path, {"frames": [1, 3]}, joints=True):
            self.assertEqual(mesh["point"]["joint:paw"], [1, 0.25, 0])
            self.assertEqual(mesh["point"]["joint:hip"], [0, 0.75, 1])

    def test_names_survive_mesh_operators_and_reach_any_domain(self):
        path = self.obj(["g a", "g a b", "g b", "g c"])
        nodes = {
            "row": node("read_mesh", path=path, face_sets=True),
            "ball": node("primitive", shape="plane", segments=1),
            "part": node("select", {"geometry": "row"}, channel="face_set:c", max=0),
            "both": node("merge", {"geometry": ["part", "ball"]}),
            "moved": node("transform", {"geometry": "both"}, scale=[-1, 1, 1]),
            "fine": node("subdivide", {"geometry": "moved"}, levels=1),
            "faces": mask("face_sets", "b", "fine"),
            "points": mask("face_sets", "a, b", domain="point"),
            "far": node(
                "channel",
                {"geometry": "row"},
                name="far",
                source="surface_distance",
                from_channel="face_set:a",
                radius=4,
                domain="face",
            ),
            "roots": node("scatter", {"mesh": "faces"}, count=9),
            "wrong": mask("face_sets", "a, d"),
            "absent": mask("materials", "a"),
        }
        graph = self.save(nodes)
        self.assertEqual(self.dump(graph, "faces")[0]["face"]["mask"], [0] * 4 + [1] * 8 + [0] * 4)
        self.assertEqual(
            self.dump(graph, "points")[0]["point"]["mask"], [1] * 6 + [0.5] * 2 + [0] * 2
        )
        self.assert_close(self.dump(graph, "far")[0]["face"]["far"], [0, 0, 0.125, 0.375])
        self.assertNotIn("face_set:a", self.dump(graph, "roots")[0]["point"])
        self.assertIn(
            '"d" matches none of the face_sets: a, ',
            self.mane("dump", graph, "wrong", status=1).stderr,
        )
        self.assertIn("turn on `materials`", self.mane("dump", graph, "absent", status=1).stderr)

    def test_merged_materials_of_one_name_keep_their_colours(self):
        nodes = {}
        for name, red in ("a", 0.25), ("b", 0.5), ("c", 0.25):
            look = {"name": "fur", "pbrMetallicRoughness": {"baseColorFactor": [red, 0, 0, 1]}}
            path = self.lines(f"{name}.gltf", gltf([0], materials=[look]))
            nodes[f"{name}_file"] = node("read_mesh", path=path, materials=True)
            nodes[name] = node(
                "transform", {"geometry": f"{name}_file"}, translate=[0, 0, ord(name)]
            )
            nodes[f"{name}_roots"] = node("scatter", {"mesh": name}, count=1)
        nodes["meshes"] = node("merge", {"geometry": ["a", "b", "c"]})
        nodes["roots"] = node("merge", {"geometry": ["a_roots", "b_roots", "c_roots"]})
        for merged, domain in ("meshes", "face"), ("roots", "point"):
            red = node(
                "channel",
                {"geometry": merged},
                name="red",
                source="texture",
                component="red",
                domain=domain,
            )
            found = self.dump(self.save({**nodes, "red": red}), "red")[0][domain]
            self.assertEqual(found["red"], [0.25, 0.5, 0.25])
            self.assertEqual(
                (found["material:fur"], found["material:fur.2"]), ([1, 0, 1], [0, 1, 0])
            )

    def test_too_many_names_and_formats_without_them_are_refused(self):
        (self.folder / "many.obj").write_text(
            "v 0 0 0\n" + "".join(f"g n{i}\nf 1 1 1\n" for i in range(2100))
        )
        self.lines("a.gltf", gltf([0]))
        for path, cause in ("many.obj", "about 2000 face sets"), ("a.gltf", "use `materials`"):
            graph = self.save({"row": node("read_mesh", path=path, face_sets=True)})
            self.assertIn(cause, self.mane("dump", graph, "row", status=1).stderr)
