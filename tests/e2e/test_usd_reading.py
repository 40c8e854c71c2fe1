"""The optional OpenUSD module reads stages as OpenUSD composes them."""

import math
import subprocess

from command import BUILD, ROOT, CommandTest, node
from outside import DATA, needs_data, needs_usd_module

TRIANGLE = """
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 2, 0)]
"""
ARCH = "int[] curveVertexCounts = [4]\npoint3f[] points = [(0,0,0), (0,8,0), (8,8,0), (8,0,0)]\n"


@needs_usd_module
class ReadingTest(CommandTest):
    def layer(self, text, settings="", name="in.usda"):
        (self.folder / name).write_text(f"#usda 1.0\n(\n{settings}\n)\n{text}\n")

    def read(self, kind, frame=1, path="in.usda", **params):
        graph = self.save({"file": node(f"read_{kind}", path=str(path), **params)})
        return self.dump(graph, "file", "--frames", frame)[0]

    def assert_near(self, found, expected):
        self.assertLess(math.dist(found, expected), 1e-4, found)

    def test_lines_that_end_in_cr_alone_are_named_as_the_cause(self):
        text = f'#usda 1.0\ndef Mesh "skin" {{{TRIANGLE}}}\n'
        self.layer(f'def Mesh "own" {{{TRIANGLE}}}', "subLayers = [@cr.usda@]")
        bare = text.replace("\n", "\r")
        for path, content in (
            ("cr.usda", bare),
            ("cr.usda", bare.replace("\r", "\n", 1)),
            ("in.usda", bare),
        ):
            (self.folder / "cr.usda").write_text(content)
            graph = self.save({"file": node("read_mesh", path=path)})
            said = self.mane("dump", graph, "file", status=1).stderr
            self.assertIn("cr.usda: lines end in a carriage return", said)
        (self.folder / "cr.usda").write_text(text.replace("\n", "\r\n"))
        self.assertEqual(self.read("mesh")["offsets"], [0, 3, 6])

    def test_references_instances_units_and_time(self):
        self.layer(
            f'def Xform "asset" {{\ndef Mesh "skin" {{{TRIANGLE}}}\n'
            f'def Mesh "stand_in" {{{TRIANGLE}uniform token purpose = "proxy"\n}}\n}}',
            name="asset.usda",
        )
        self.layer(
            """def "actor" (instanceable = true\nreferences = @asset.usda@</asset>) {
                double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 48: (0, 0, 4)}
                uniform token[] xformOpOrder = ["xformOp:translate"]
            }""",
            'upAxis = "Z"\nmetersPerUnit = 1\ntimeCodesPerSecond = 48\n'
            "startTimeCode = 0\nendTimeCode = 48",
        )
        self.assert_near(self.read("mesh", 12)["point"]["P"][2], (0, 200, -200))
        self.assert_near(self.read("mesh", 30, loop=True)["point"]["P"][0], (0, 100, 0))
        self.assert_near(self.read("mesh", 12, units="cm", up="y")["point"]["P"][2], (0, 2, 2))
        self.assertEqual(self.read("mesh")["offsets"], [0, 3])
        self.assertEqual(self.read("mesh", object="actor")["offsets"], [0, 3])
        self.assertEqual(self.read("mesh", object="actor, stand_in")["offsets"], [0, 3, 6])
        graph = self.save({"file": node("read_mesh", path="in.usda", object="nose")})
        self.assertIn("/actor/skin", self.mane("dump", graph, "file", status=1).stderr)
        (self.folder / "asset.usda").unlink()
        self.assertIn("asset.usda", self.mane("dump", graph, "file", status=1).stderr)

    def test_primvars_and_winding(self):
        self.layer(f"""def Mesh "m" {{{TRIANGLE}
            uniform token orientation = "leftHanded"
            texCoord2f[] primvars:UVMap = [(0, 0.5), (1, 1)] (interpolation = "vertex")
            int[] primvars:UVMap:indices = [1, 1, 0]
            half[] primvars:mask = [0, 0.5, 1] (interpolation = "vertex")
            int primvars:tag = 7
            string primvars:note = "skipped"
        }}""")
        mesh = self.read("mesh")
        self.assertEqual(mesh["vertices"], [2, 1, 0])
        self.assertEqual(mesh["corner"]["uv"], [[0, 0.5], [1, 1], [1, 1]])
        self.assertEqual((mesh["point"]["mask"], mesh["point"]["tag"]), ([0, 0.5, 1], [7] * 3))

    def test_a_skeleton_and_a_blend_shape(self):
        identity = "((1,0,0,0), (0,1,0,0), (0,0,1,0), (0,%d,0,1))"
        pose = f"[{identity % 0}, {identity % 1}]"
        self.layer(f"""def SkelRoot "rig" (prepend apiSchemas = ["SkelBindingAPI"]) {{
            rel skel:skeleton = </rig/bones>
            rel skel:animationSource = </rig/clip>
            def Skeleton "bones" {{
                uniform token[] joints = ["hip", "hip/knee"]
                uniform matrix4d[] bindTransforms = {pose}
                uniform matrix4d[] restTransforms = {pose}
            }}
            def SkelAnimation "clip" {{
                uniform token[] joints = ["hip/knee"]
                quatf[] rotations.timeSamples = {{1: [(1,0,0,0)], 5: [(0.70710678,0,0,0.70710678)]}}
                float3[] translations = [(0, 1, 0)]
                half3[] scales = [(1, 1, 1)]
                uniform token[] blendShapes = ["swell"]
                float[] blendShapeWeights.timeSamples = {{1: [0], 5: [0.5]}}
            }}
            def Mesh "leg" (prepend apiSchemas = ["SkelBindingAPI"]) {{{TRIANGLE}
                int[] primvars:skel:jointIndices = [0, 0, 1] (interpolation = "vertex")
                float[] primvars:skel:jointWeights = [1, 1, 3] (interpolation = "vertex")
                uniform token[] skel:blendShapes = ["swell"]
                rel skel:blendShapeTargets = </rig/leg/swell>
                def BlendShape "swell" {{
                    uniform vector3f[] offsets = [(0, 0, 6)]
                    uniform int[] pointIndices = [1]
                }}
            }}
        }}""")
        points = self.read("mesh", 5)["point"]["P"]
        self.assert_near(points[1], (1, 0, 3))
        self.assert_near(points[2], (-1, 1, 0))
        self.assert_near(self.read("mesh", 5, animation="none")["point"]["P"][2], (0, 2, 0))

    def curve(self, text, kind="BasisCurves"):
        self.layer(f'def {kind} "c" {{\n{text}\n}}')
        return self.read("curves")["point"]

    def test_every_basis(self):
        bezier = self.curve(ARCH + 'float[] widths = [3, 1] (interpolation = "varying")')
        self.assert_near(bezier["P"][3], (4, 6, 0))
        self.assertEqual(bezier["width"][::3], [3, 2, 1])
        form = 'uniform token wrap = "pinned"\nuniform token basis = '
        bspline = self.curve(ARCH + form + '"bspline"')["P"]
        self.assertEqual((bspline[0], bspline[-1]), ([0, 0, 0], [8, 0, 0]))
        self.assert_near(bspline[2], (8 / 6, 40 / 6, 0))
        self.assert_near(self.curve(ARCH + form + '"catmullRom"')["P"][3], (4, 9, 0))
        bspline = self.curve(ARCH + 'uniform token basis = "bspline"')["P"]
        self.assert_near(bspline[0] + bspline[-1], (8 / 6, 40 / 6, 0, 40 / 6, 40 / 6, 0))
        through = self.curve(ARCH + 'uniform token basis = "catmullRom"')["P"]
        self.assertEqual(through[::3], [[0, 8, 0], [4, 9, 0], [8, 8, 0]])
        ring = self.curve(ARCH + 'uniform token type = "linear"\nuniform token wrap = "periodic"')
        self.assertEqual(ring["P"][3:], [[8, 0, 0], [0, 0, 0]])
        hermite = "int[] curveVertexCounts = [2]\npoint3f[] points = [(0,0,1), (8,0,1)]\n"
        hermite += "vector3f[] tangents = [(0,24,0), (0,-24,0)]\nfloat[] widths = [3, 1]"
        hermite = self.curve(hermite, "HermiteCurves")
        self.assert_near(hermite["P"][3] + hermite["width"][3:4], (4, 6, 1, 2))

    def test_a_rational_nurbs_arc_is_a_circle(self):
        arc = """int[] curveVertexCounts = [3]
            point3f[] points = [(1,0,0), (1,1,0), (0,1,0)]
            int[] order = [3]
            double[] knots = [0, 0, 0, 2, 2, 2]
            double[] pointWeights = [1, 0.70710678, 1]"""
        points = self.curve(arc, "NurbsCurves")["P"]
        self.assert_near([math.hypot(*point) for point in points], [1] * 5)

    def test_what_is_written_reads_back(self):
        nodes = {
            "ball": node("primitive", segments=6),
            "moved": node(
                "transform", {"geometry": "ball"}, rotate={"keys": [[1, [0] * 3], [3, [9] * 3]]}
            ),
            "roots": node("scatter", {"mesh": "moved"}, count=9),
            "hair": node("grow", {"roots": "roots"}),
        }
        for extension in "usda", "USDC", "usdz", "usd":
            nodes["out"] = node(
                "write", {"geometry": "hair"}, path=f"é b.{extension}", velocities="none"
            )
            self.mane("run", self.save(nodes, frames=[1, 3]))
            (expected,) = self.dump("graph.json", "hair", "--frames", 2)
            self.assertEqual(self.read("curves", 2, f"é b.{extension}"), expected)

    def test_a_broken_layer_is_named(self):
        self.layer('def Mesh "m" {\nint[] faceVertexCounts = [')
        graph = self.save({"file": node("read_mesh", path="in.usda")})
        self.assertIn("in.usda", self.mane("dump", graph, "file", status=1).stderr)

    def test_it_loads_after_a_plugin_that_uses_the_systems_cpp_runtime(self):
        source = ROOT / "plugins/examples/ceiling.c"
        command = ["cc", "-shared", "-fPIC", f"-I{BUILD}/include", source, "-o", "ceiling.so"]
        subprocess.run([*command, "-Wl,--no-as-needed", "-lstdc++"], cwd=self.folder, check=True)
        self.environment["MANE_PLUGIN_PATH"] = str(self.folder)
        self.layer(f'def Mesh "m" {{{TRIANGLE}}}')
        self.assertEqual(self.read("mesh")["offsets"], [0, 3])

    def test_a_package_in_upper_case_is_refused_with_the_cause(self):
        (self.folder / "in.USDZ").write_bytes(b"PK")
        graph = self.save({"file": node("read_mesh", path="in.USDZ")})
        self.assertIn("lower-case .usdz", self.mane("dump", graph, "file", status=1).stderr)

    @needs_data
    def test_pixar_files(self):
        self.assertEqual(
            len(self.read("curves", path=DATA / "usd/BasisCurves2.usda")["offsets"]), 452
        )
        counts = {"BasisCurves2": 3739, "basisCurves": 70, "pinnedCurves": 11, "bunnyCurves": 52}
        for name, count in counts.items():
            controls = self.read("curves", path=DATA / f"usd/{name}.usda", subdivisions=0)
            smooth = self.read("curves", path=DATA / f"usd/{name}.usda")
            self.assertEqual(len(controls["point"]["P"]), count)
            for a, b in zip(controls["offsets"][:-1], smooth["offsets"][:-1], strict=True):
                self.assert_near(smooth["point"]["P"][b], controls["point"]["P"][a])
