"""Generated stages, read by Mane and by OpenUSD's own schemas."""

import json
import random

from command import node
from files import FileTest, strands
from outside import Usd, UsdGeom, needs_pxr, needs_usd_module, numpy, optional

Sdf = optional("pxr", ".Sdf")
UsdShade = optional("pxr", ".UsdShade")
UsdSkel = optional("pxr", ".UsdSkel")
UsdUtils = optional("pxr", ".UsdUtils")

CORNERS = [(0, 0, 0), (1, 0, 0), (0, 2, 0)]
FACE = "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, 2]\n"
TRIANGLE = f"{FACE}point3f[] points = {CORNERS}\n"
STRAND = """uniform token type = "linear"
int[] curveVertexCounts = [2]
point3f[] points = [(0, 0, 0), (0, 1, 0)]
"""
SKINNED = '(prepend apiSchemas = ["SkelBindingAPI"])'


def lift(y):
    return f"((1,0,0,0), (0,1,0,0), (0,0,1,0), (0,{y},0,1))"


def moved(op, value):
    return f'double3 xformOp:{op}{value}\nuniform token[] xformOpOrder = ["xformOp:{op}"]\n'


@needs_pxr
@needs_usd_module
class RulesTest(FileTest):
    def open(self, name="in.usda"):
        stage = Usd.Stage.Open(str(self.folder / name))
        stage.Reload()
        return stage

    def points(self, frame=1, **params):
        return self.play("mesh", "in.usda", {"frames": [frame, frame]}, **params)[0]["point"]["P"]

    def test_a_layer_found_by_search_is_in_the_cache_key(self):
        self.layer("", "subLayers = [@./sub/anim.usda@]", "shot/in.usda")
        self.layer("", "subLayers = [@skin.usda@]", "shot/sub/anim.usda")
        graph = self.save({"file": node("read_mesh", path="shot/in.usda")})
        for x in 1, 5:
            placed = moved("translate", f" = ({x}, 0, 0)")
            self.layer(f'def Mesh "m" {{\n{TRIANGLE}{placed}}}', name="shot/skin.usda")
            (value,) = self.dump(graph, "file", "--cache=cache")
            self.assertEqual(value["point"]["P"][0], [x, 0, 0])

    def rig(self, shapes, animated, weights):
        blends = "".join(
            f'def BlendShape "{name}" {{\nuniform vector3f[] offsets = {[(2**i, 0, 1)] * 3}\n}}\n'
            for i, name in enumerate(shapes)
        )
        self.layer(f"""def SkelRoot "rig" {SKINNED} {{
            {moved("translate", " = (0, 0, 7)")}
            rel skel:skeleton = </rig/bones>
            rel skel:animationSource = </rig/clip>
            def Skeleton "bones" {{
                uniform token[] joints = ["hip"]
                uniform matrix4d[] bindTransforms = [{lift(3)}]
                uniform matrix4d[] restTransforms = [{lift(3)}]
            }}
            def SkelAnimation "clip" {{
                uniform token[] blendShapes = {json.dumps(animated)}
                float[] blendShapeWeights.timeSamples = {{1: {weights}}}
            }}
            def Mesh "face" {SKINNED} {{
                {TRIANGLE}
                matrix4d primvars:skel:geomBindTransform = {lift(160)}
                int[] primvars:skel:jointIndices = [0, 0, 0] (interpolation = "vertex")
                float[] primvars:skel:jointWeights = [1, 1, 1] (interpolation = "vertex")
                uniform token[] skel:blendShapes = {json.dumps(shapes)}
                rel skel:blendShapeTargets = [{", ".join(f"</rig/face/{s}>" for s in shapes)}]
                {blends}
            }}
        }}""")

    def baked(self):
        stage = self.open()
        UsdSkel.BakeSkinning(stage.Traverse())
        mesh = UsdGeom.Mesh(stage.GetPrimAtPath("/rig/face"))
        world = mesh.ComputeLocalToWorldTransform(1)
        return [list(world.Transform(point)) for point in mesh.GetPointsAttr().Get(1)]

    def test_blend_shapes_and_the_bind_pose_match_baked_skinning(self):
        chance = random.Random(1)
        for _ in range(5):
            shapes, animated = (chance.sample("abcd", chance.randint(1, 4)) for _ in range(2))
            self.rig(shapes, animated, [chance.random() for _ in animated])
            self.assert_close(self.points(), self.baked())
        self.rig(["a"], ["a"], [0])
        self.assert_close(self.points(animation="none"), self.baked())

    def test_visibility_and_purpose(self):
        self.layer(f"""def Xform "hero" {{
            def Mesh "body" {{\n{TRIANGLE}}}
            def Mesh "hat" {{
                {TRIANGLE}token visibility.timeSamples = {{1: "inherited", 2: "invisible"}}
            }}
            def Scope "targets" {{
                token visibility = "invisible"
                def Mesh "smile" {{\n{TRIANGLE}}}
            }}
            def Scope "low" {{
                uniform token purpose = "proxy"
                def Mesh "body" {{\n{TRIANGLE}}}
            }}
        }}""")
        for pattern, counts in (
            ("", [2, 1]),
            ("/hero", [2, 1]),
            ("body", [1, 1]),
            ("hat, smile, low", [3, 3]),
        ):
            values = self.play("mesh", "in.usda", {"frames": [1, 2]}, object=pattern)
            self.assertEqual([len(value["offsets"]) - 1 for value in values], counts, pattern)

    def test_a_point_instancer(self):
        self.layer(f"""def PointInstancer "tufts" {{
            {moved("rotateXYZ", " = (10, 20, 30)")}
            rel prototypes = [</tufts/kinds/a>, </tufts/kinds/b>]
            int[] protoIndices = [0, 0, 1, 1]
            int64[] invisibleIds = [2]
            point3f[] positions.timeSamples = {{
                1: [(1,0,0), (2,0,0), (3,0,0), (4,0,0)], 3: [(1,5,0), (2,6,0), (3,7,0), (4,8,0)]
            }}
            float3[] scales = [(1,1,1), (2,3,4), (1,1,1), (2,2,2)]
            quath[] orientations = [(1,0,0,0), (0,1,0,0), (1,0,0,0), (0.5,0.5,0.5,0.5)]
            over Xform "kinds" {{
                {moved("translate", " = (99, 0, 0)")}
                def Mesh "a" {{\n{TRIANGLE}{moved("translate", " = (0, 0, 3)")}}}
                def Xform "b" {{\n{moved("scale", " = (1, 2, 3)")}def Mesh "m" {{\n{TRIANGLE}}}\n}}
            }}
        }}""")
        stage = self.open()
        instancer = UsdGeom.PointInstancer(stage.GetPrimAtPath("/tufts"))
        world = instancer.ComputeLocalToWorldTransform(2)
        matrices = instancer.ComputeInstanceTransformsAtTime(2, 2)
        expected = [list((each * world).Transform(p)) for each in matrices for p in CORNERS]
        values = self.play("mesh", "in.usda", {"frames": [1, 2]})
        self.assert_close(values[1]["point"]["P"], expected)
        self.assertEqual(len(expected), 9)

    def test_each_instance_gets_its_instancers_primvars(self):
        self.layer(f"""def PointInstancer "herd" {{
            rel prototypes = [</kinds/tufts>]
            int[] protoIndices = [0, 0]
            point3f[] positions = [(0,0,0), (0,0,9)]
            int[] primvars:animal = [4, 5] (interpolation = "varying")
            float primvars:wet = 9
            float primvars:age = 2
        }}
        over "kinds" {{
            float primvars:age = 9
            def PointInstancer "tufts" {{
                rel prototypes = [</kinds/a>, </kinds/b>]
                int[] protoIndices = [1, 0, 0, 0]
                int64[] invisibleIds = [1]
                point3f[] positions = [(0,0,0), (1,0,0), (2,0,0), (3,0,0)]
                float[] primvars:wet (interpolation = "vertex")
                float[] primvars:wet.timeSamples = {{1: [0, 0, 0, 0], 3: [2, 4, 6, 8]}}
                color3f[] primvars:displayColor = [(1,0,0), (0,1,0)] (interpolation = "vertex")
                int[] primvars:displayColor:indices = [0, 0, 1, 0]
                float[] primvars:short = [1, 2, 3] (interpolation = "vertex")
            }}
            def BasisCurves "a" {{\n{STRAND}}}
            def BasisCurves "b" {{\n{STRAND}float primvars:wet = 7\n}}
        }}""")
        hair = self.play("curves", "in.usda", {"frames": [2, 2]})[0]
        self.assertEqual([p[0] for p in hair["point"]["P"][::2]], [2, 3, 2, 3, 0, 0])
        self.assertEqual(hair["curve"]["wet"], [3, 4, 3, 4, 7, 7])
        self.assertEqual(hair["curve"]["animal"], [4, 4, 5, 5, 4, 5])
        self.assertEqual(hair["curve"]["age"], [2] * 6)
        self.assertEqual([color[1] for color in hair["curve"]["color"]], [1, 0, 1, 0, 0, 0])
        self.assertEqual(hair["curve"]["short"], [3, 0, 3, 0, 1, 1])
        self.assertIn("`short` of /kinds/tufts has values for its first 3 instances", self.said)

    def test_the_uv_set_that_the_material_reads(self):
        for other, on_subset, expected in ("UVMap", False, 1), ("map1", True, 1), ("st", False, 0):
            sets = f"""texCoord2f[] primvars:{other} = [(0, 0)]
                float2[] primvars:Skin = [(1, 0)]
                texCoord2f[] primvars:Bumps = [(2, 0)]"""
            self.layer(f'def Mesh "m" {{\n{TRIANGLE}{sets}\n}}')
            stage = self.open()
            material = UsdShade.Material.Define(stage, "/look")
            surface = UsdShade.Shader.Define(stage, "/look/surface")
            material.CreateSurfaceOutput().ConnectToSource(surface.ConnectableAPI(), "surface")
            kinds = Sdf.ValueTypeNames
            for use, name in ("clearcoat", "Bumps"), ("diffuseColor", "Skin"), ("normal", "Bumps"):
                texture = UsdShade.Shader.Define(stage, f"/look/{use}")
                reader = UsdShade.Shader.Define(stage, f"/look/{use}_uv")
                surface.CreateInput(use, kinds.Float3).ConnectToSource(
                    texture.ConnectableAPI(), "rgb"
                )
                texture.CreateInput("st", kinds.Float2).ConnectToSource(
                    reader.ConnectableAPI(), "result"
                )
                public = material.CreateInput(f"{use}_set", kinds.String)
                public.Set(name)
                reader.CreateInput("varname", kinds.String).ConnectToSource(public)
            bound = stage.GetPrimAtPath("/m")
            if on_subset:
                bound = UsdShade.MaterialBindingAPI(bound).CreateMaterialBindSubset("all", [0])
            UsdShade.MaterialBindingAPI.Apply(bound.GetPrim()).Bind(material)
            stage.Save()
            self.assertEqual(self.play("mesh", "in.usda")[0]["corner"]["uv"], [[expected, 0]] * 3)

    def test_inherited_primvars_and_joined_types(self):
        self.layer(f"""def Xform "groom" {{
            float[] primvars:widths = [0.5]
            int primvars:group = 2
            def BasisCurves "a" {{
                {STRAND}int primvars:id = 7
                float primvars:mask = 0.5
                float primvars:wet = 1
            }}
            def BasisCurves "b" {{
                {STRAND}double primvars:group = 2.5
                int primvars:mask = 3
                float[] primvars:wet = [0, 0.25] (interpolation = "vertex")
            }}
        }}""")
        (value,) = self.play("curves", "in.usda")
        self.assertEqual(value["point"]["width"], [0.5] * 4)
        self.assertEqual(value["point"]["wet"], [1, 1, 0, 0.25])
        curve = value["curve"]
        self.assertEqual([curve["group"], curve["mask"], curve["id"]], [[2, 2.5], [0.5, 3], [7, 8]])

    def test_the_main_uv_set(self):
        for names in (
            ("Lightmap", "UVMap"),
            ("Decal", "map1"),
            ("Lightmap", "Skin"),
            ("UVMap", "st"),
        ):
            sets = [f"texCoord2f[] primvars:{name} = [({i}, 0)]\n" for i, name in enumerate(names)]
            self.layer(f'def Mesh "m" {{\n{TRIANGLE}{"".join(sets)}}}')
            self.assertEqual(self.play("mesh", "in.usda")[0]["corner"]["uv"], [[1, 0]] * 3, names)

    def test_varying_data_is_linear_along_the_spans_of_every_basis(self):
        for basis in "bezier", "bspline", "catmullRom":
            for wrap in "nonperiodic", "periodic", "pinned":
                count = 6 if wrap == "periodic" else 7
                ends = {"periodic": 6, "nonperiodic": 5, "pinned": 7}[wrap]
                ends = count // 3 + count % 3 if basis == "bezier" else ends
                widths = [1 + i * i for i in range(ends)]
                self.layer(f"""def BasisCurves "c" {{
                    uniform token basis = "{basis}"
                    uniform token wrap = "{wrap}"
                    int[] curveVertexCounts = [{count}]
                    point3f[] points = {[(i, i % 3, 0) for i in range(count)]}
                    float[] widths = {widths} (interpolation = "varying")
                    float[] primvars:x = {list(range(count))} (interpolation = "vertex")
                }}""")
                point = self.play("curves", "in.usda")[0]["point"]
                widths += widths[:1] * (wrap == "periodic")
                along = numpy.linspace(0, len(widths) - 1, len(point["P"]))
                self.assert_close(point["width"], numpy.interp(along, range(len(widths)), widths))
                self.assert_close(point["x"], [p[0] for p in point["P"]])

    def test_velocities_include_the_motion_of_transforms(self):
        self.layer(f"""def Xform "head" {{
            {moved("translate", ".timeSamples = {1: (0, 0, 0), 3: (20, 0, 0)}")}
            def BasisCurves "c" {{\n{STRAND}vector3f[] velocities = [(0, 0, 0), (0, 0, 5)]\n}}
        }}""")
        for value in self.play("curves", "in.usda", {"frames": [1, 3]}):
            self.assert_close(value["point"]["velocity"], [[240, 0, 0], [240, 0, 5]])
        values = self.play("curves", "in.usda", {"frames": [1, 4]}, loop=True)
        self.assert_close([value["point"]["P"][0][0] for value in values], [0, 10, 0, 10])

    def test_points_follow_their_velocities_where_the_topology_changes(self):
        self.layer("""def BasisCurves "c" {
            uniform token type = "linear"
            int[] curveVertexCounts.timeSamples = {1: [2], 2: [3]}
            point3f[] points.timeSamples = {1: [(0,0,0), (0,1,0)], 2: [(1,0,0), (1,1,0), (1,2,0)]}
            vector3f[] velocities.timeSamples = {
                1: [(24,0,0), (24,0,0)], 2: [(24,0,0), (24,0,0), (24,0,0)]
            }
        }""")
        (value,) = self.play("curves", "in.usda", {"frames": [1, 1]}, time_offset=-0.25)
        self.assert_close(value["point"]["P"], [[0.25, 0, 0], [0.25, 1, 0]])

    def test_frames_stitch_into_clips_and_a_missing_one_is_named(self):
        lines = [strands([0], point={"width": [width] * 2}) for width in (1.0, 2.0, 3.0)]
        scene = {"frames": [1, 3]}
        self.copy("curves", self.lines("a.json", *lines), "h.####.usda", scene)
        clips = sorted(map(str, self.folder.glob("h.*.usda")))
        UsdUtils.StitchClips(Sdf.Layer.CreateNew(str(self.folder / "all.usda")), clips, "/hair")
        values = self.play("curves", "all.usda", scene)
        self.assertEqual([value["point"]["width"][0] for value in values], [1, 2, 3])
        (self.folder / "h.0002.usda").unlink()
        said = self.mane("dump", "reader.json", "file", status=1).stderr
        self.assertRegex(said, "error: .*missing clip: .*h.0002.usda")

    def test_names_are_kept_where_usd_allows_them_and_reported_where_not(self):
        chance = random.Random(2)
        names = {"".join(chr(chance.randrange(0xA1, 0x3200)) for _ in range(6)) for _ in range(200)}
        line = strands([0], curve={"größe": [1], "a b": [2], **{name: [3] for name in names}})
        for path in "out.usda", "out.usdc":
            self.copy("curves", self.lines("a.json", line), path, name="髪の毛")
            stage = self.open(path)
            written = UsdGeom.PrimvarsAPI(stage.GetPrimAtPath("/髪の毛")).GetAuthoredPrimvars()
            written = {primvar.GetPrimvarName() for primvar in written}
            self.assertLessEqual({"größe", "a_b"}, written)
            self.assertIn("`a b` is written as `a_b`", self.said)
            self.assertEqual([n for n in names - written if f"`{n}`" not in self.said], [])

    def test_a_crate_file_grows_in_step_with_its_frames(self):
        spin = {"keys": [[1, [0, 0, 0]], [999, [0, 359, 0]]], "interpolation": "linear"}
        nodes = {
            "ball": node("primitive", segments=6),
            "turn": node("transform", {"geometry": "ball"}, rotate=spin),
            "out": node("write", {"geometry": "turn"}, path="out.usdc"),
        }
        sizes = []
        for count in 50, 500:
            self.mane("run", self.save(nodes, frames=[1, count]))
            sizes.append((self.folder / "out.usdc").stat().st_size)
        self.assertLess(sizes[1], 11 * sizes[0])
