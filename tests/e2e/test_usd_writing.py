"""OpenUSD reads what `write` writes: as text, and with the module as binary too."""

import json
import resource
import unittest

from command import CommandTest, node
from outside import HAS_USD_MODULE, Usd, UsdGeom, needs_pxr, needs_usd_module, numpy

HOLD_THEN_MOVE = {"keys": [[3, [0, 0, 0]], [5, [4, 0, 0]]]}


@needs_pxr
class TextTest(CommandTest):
    extension = "usda"

    def write(self, source, scene=None, stem="out", **params):
        nodes = {
            "ball": node("primitive", segments=6),
            "moved": node("transform", {"geometry": "ball"}, translate=HOLD_THEN_MOVE),
            "roots": node("scatter", {"mesh": "moved"}, count=40),
            "hair": node("grow", {"roots": "roots"}, point_count=5, width=0.5),
            "file": node("read_curves", path="in.json"),
            "out": node("write", {"geometry": source}, path=f"{stem}.{self.extension}", **params),
        }
        self.mane("run", self.save(nodes, frames=[1, 6], **(scene or {})))
        self.stage = Usd.Stage.Open(
            str(self.folder / f"{stem}.{self.extension}").replace("####", "0002")
        )
        return self.stage.GetDefaultPrim()

    def test_moving_curves(self):
        curves = UsdGeom.BasisCurves(self.write("hair", {"fps": 30, "units": "in", "up": "z"}))
        self.assertEqual(UsdGeom.GetStageMetersPerUnit(self.stage), 0.0254)
        self.assertEqual(UsdGeom.GetStageUpAxis(self.stage), "Z")
        self.assertEqual(self.stage.GetTimeCodesPerSecond(), 30)
        self.assertEqual((self.stage.GetStartTimeCode(), self.stage.GetEndTimeCode()), (1, 6))
        self.assertEqual(curves.GetTypeAttr().Get(), "linear")
        self.assertEqual(list(curves.GetCurveVertexCountsAttr().Get()), [5] * 40)
        self.assertEqual(list(curves.GetWidthsAttr().Get()), [0.5] * 200)
        self.assertEqual(curves.GetWidthsInterpolation(), "vertex")
        for attribute in curves.GetPointsAttr(), curves.GetVelocitiesAttr(), curves.GetExtentAttr():
            self.assertEqual(attribute.GetTimeSamples(), [1, 2, 3, 4, 5, 6])
        for line in self.dump("graph.json", "hair"):
            points = curves.GetPointsAttr().Get(line["frame"])
            numpy.testing.assert_array_equal(points, numpy.float32(line["point"]["P"]))
            extent = UsdGeom.Boundable.ComputeExtentFromPlugins(curves, line["frame"])
            numpy.testing.assert_allclose(curves.GetExtentAttr().Get(line["frame"]), extent, 1e-6)
        numpy.testing.assert_allclose(
            curves.GetVelocitiesAttr().Get(4), [[60, 0, 0]] * 200, atol=1e-3
        )
        blurred = curves.ComputePointsAtTime(4.5, 4)
        numpy.testing.assert_allclose(
            blurred, numpy.array(curves.GetPointsAttr().Get(4)) + (1, 0, 0), atol=1e-4
        )
        ids = UsdGeom.PrimvarsAPI(curves).GetPrimvar("id")
        self.assertEqual(
            (list(ids.Get()), ids.GetInterpolation()), (line["curve"]["id"], "uniform")
        )

    def test_cubic_curves_have_a_width_at_each_control_point(self):
        for basis, token, repeats in ("catmull_rom", "catmullRom", 1), ("bspline", "bspline", 2):
            curves = UsdGeom.BasisCurves(self.write("hair", stem=basis, basis=basis))
            form = curves.GetTypeAttr(), curves.GetBasisAttr(), curves.GetWrapAttr()
            self.assertEqual([each.Get() for each in form], ["cubic", token, "nonperiodic"])
            self.assertEqual(curves.GetWidthsInterpolation(), "vertex")
            self.assertEqual(len(curves.GetWidthsAttr().Get()), curves.ComputeVertexDataSize(2))
            (line,) = self.dump("graph.json", "hair", "--frames", 4)
            strands = numpy.float32(line["point"]["P"]).reshape(40, 5, 3)
            controls = numpy.pad(strands, [(0, 0), (repeats, repeats), (0, 0)], "edge")
            numpy.testing.assert_array_equal(curves.GetPointsAttr().Get(4), controls.reshape(-1, 3))

    def test_a_still_mesh_has_no_samples(self):
        mesh = UsdGeom.Mesh(self.write("ball", name='2 "balls"\n{'))
        (line,) = self.dump("graph.json", "ball", "--frames", "1")
        self.assertEqual(mesh.GetPath(), "/_2__balls___")
        self.assertEqual(list(mesh.GetFaceVertexIndicesAttr().Get()), line["vertices"])
        self.assertEqual(
            list(mesh.GetFaceVertexCountsAttr().Get()), list(numpy.diff(line["offsets"]))
        )
        self.assertEqual(len(mesh.GetPointsAttr().Get()), len(line["point"]["P"]))
        self.assertEqual(mesh.GetPointsAttr().GetNumTimeSamples(), 0)
        self.assertFalse(mesh.GetVelocitiesAttr().HasAuthoredValue())
        uv = UsdGeom.PrimvarsAPI(mesh).GetPrimvar("st")
        self.assertEqual(uv.GetInterpolation(), "faceVarying")
        numpy.testing.assert_array_equal(uv.Get(), numpy.float32(line["corner"]["uv"]))

    def test_roots_in_a_sequence_with_a_shutter(self):
        points = UsdGeom.Points(self.write("roots", stem="out.####", shutter_samples=3))
        self.assertEqual(points.GetPointsAttr().GetTimeSamples(), [1.75, 2, 2.25])
        self.assertEqual(len(points.GetPointsAttr().Get(2)), 40)

    def test_odd_attributes_and_changing_strands(self):
        odd = {"a b": [1.5], "a_b": [[1, 2, 3, 4, 5]], "big": [2**40], "fine": [[1 / 3, 1e-300]]}
        lines = [
            {"type": "curves", "offsets": [0], "point": {"P": []}},
            {
                "type": "curves",
                "offsets": [0, 2],
                "point": {"P": [[0, 0, 0], [1e-7, 1e30, -2]]},
                "curve": odd,
            },
        ]
        (self.folder / "in.json").write_text("\n".join(map(json.dumps, lines)))
        curves = UsdGeom.BasisCurves(self.write("file"))
        self.assertEqual(
            [list(curves.GetCurveVertexCountsAttr().Get(f)) for f in (1, 2)], [[], [2]]
        )
        numpy.testing.assert_array_equal(
            curves.GetPointsAttr().Get(6)[1], numpy.float32([1e-7, 1e30, -2])
        )
        primvar = UsdGeom.PrimvarsAPI(curves).GetPrimvar
        self.assertEqual([list(primvar("a_b").Get(f)) for f in (1, 2)], [[], [1.5]])
        self.assertEqual(primvar("a_b_2").GetElementSize(), 5)
        self.assertEqual(list(primvar("a_b_2").Get(2)), [1, 2, 3, 4, 5])
        self.assertEqual(list(primvar("big").Get(2)), [2**40])
        self.assertEqual(tuple(primvar("fine").Get(2)[0]), (1 / 3, 1e-300))

    def test_a_rerun_gives_the_same_bytes_and_no_litter(self):
        self.write("hair")
        self.mane("run", "graph.json", "--out", "again", "--threads", 7)
        (again,) = (self.folder / "again").iterdir()
        self.assertEqual(again.read_bytes(), (self.folder / again.name).read_bytes())

    def test_a_disk_that_fills_at_the_last_moment_leaves_no_file(self):
        self.write("hair")
        name = f"out.{self.extension}"
        room = (self.folder / name).stat().st_size - 10

        def fill_the_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        done = self.mane("run", "graph.json", "--out=full", status=1, preexec_fn=fill_the_disk)
        self.assertIn(f"cannot write full/{name}", done.stderr)
        self.assertEqual(list((self.folder / "full").iterdir()), [])


@needs_usd_module
class CrateTest(TextTest):
    extension = "usdc"


@needs_usd_module
class PackageTest(TextTest):
    extension = "usdz"


@unittest.skipIf(HAS_USD_MODULE, "built with the OpenUSD module")
class WithoutModuleTest(CommandTest):
    def test_the_error_says_how_to_get_it(self):
        (self.folder / "in.usda").write_text("#usda 1.0\n")
        nodes = {
            "ball": node("primitive"),
            "file": node("read_mesh", path="in.usda"),
            "out": node("write", {"geometry": "ball"}, path="out.usdc"),
        }
        for name in "file", "out":
            done = self.mane("run", self.save(nodes), "--node", name, status=1)
            self.assertIn("scripts/build --with-usd", done.stderr)
