"""Whole shots: the example graphs as they are, and on real characters and grooms."""

import json
import struct

from command import ROOT, CommandTest
from outside import DATA, Usd, UsdGeom, needs_data, needs_pxr, numpy

GRAPHS = ROOT / "graphs"


def settings(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


def png_size(path):
    header = path.read_bytes()[:24]
    return struct.unpack(">II", header[16:]) if header.startswith(b"\x89PNG") else None


def dot(a, b):
    return (a * b).sum(axis=-1)


def norm(a):
    return numpy.sqrt(dot(a, a))


def corners_of(mesh):
    """The three corners of each triangle of a dumped mesh of triangles and convex faces."""
    offsets, vertices = mesh["offsets"], numpy.array(mesh["vertices"])
    spans = zip(offsets, offsets[1:], strict=False)
    fans = [(first, i - 1, i) for first, end in spans for i in range(first + 2, end)]
    return numpy.array(mesh["point"]["P"])[vertices[numpy.array(fans)]].swapaxes(0, 1)


def distance_to(corners, point):
    """By brute force: to the nearest edge, or to the plane of a triangle that the point is over."""
    a, b, c = corners - point
    normal = numpy.cross(b - a, c - a)
    over = norm(normal) > 0
    nearest = numpy.inf
    for start, edge in ((a, b - a), (b, c - b), (c, a - c)):
        share = numpy.clip(-dot(start, edge) / numpy.maximum(dot(edge, edge), 1e-30), 0, 1)
        nearest = min(nearest, norm(start + edge * share[:, None]).min())
        over &= dot(numpy.cross(start, edge), normal) >= 0
    return (abs(dot(a, normal))[over] / norm(normal)[over]).min(initial=nearest)


def winding_number(corners, point):
    """How many times the surface wraps the point; near 1 inside, even where it has holes."""
    a, b, c = (corner / norm(corner)[:, None] for corner in corners - point)
    angles = numpy.arctan2(dot(a, numpy.cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a))
    return angles.sum() / (2 * numpy.pi)


def sample(points, count):
    return numpy.random.default_rng(1).choice(points.reshape(-1, 3), count, replace=False)


def share_inside(corners, points, depth):
    inside = [p for p in points if winding_number(corners, p) > 0.5]
    return sum(distance_to(corners, p) > depth for p in inside) / len(points)


def lengths_of(strands):
    return norm(numpy.diff(strands, axis=1)).sum(axis=1)


class ShotTest(CommandTest):
    def run_shot(self, name, frames, *assignments):
        self.shot = [GRAPHS / name, *settings(*assignments)]
        small = settings("look.width=160", "look.height=120")
        self.mane("run", *self.shot, *small, "--frames", frames)

    def value_at(self, node, frame):
        return self.dump(self.shot[0], node, *self.shot[1:], "--frames", frame)[0]

    def strands_at(self, node, frame):
        curves = self.value_at(node, frame)
        return numpy.array(curves["point"]["P"]).reshape(len(curves["offsets"]) - 1, -1, 3)

    def read_usd(self, name, frames, strand_count, point_count, meters_per_unit):
        """The strands at each frame, once OpenUSD agrees with the counts."""
        stage = Usd.Stage.Open(str(self.folder / name))
        self.assertAlmostEqual(UsdGeom.GetStageMetersPerUnit(stage), meters_per_unit)
        (curves,) = (UsdGeom.BasisCurves(p) for p in stage.Traverse() if p.IsA(UsdGeom.BasisCurves))
        self.assertEqual(curves.GetPointsAttr().GetTimeSamples(), frames)
        poses = []
        for frame in frames:
            counts = numpy.array(curves.GetCurveVertexCountsAttr().Get(frame))
            self.assertEqual((len(counts), set(counts)), (strand_count, {point_count}))
            sizes = {"constant": 1, "vertex": curves.ComputeVertexDataSize(frame)}
            widths = curves.GetWidthsAttr().Get(frame)
            self.assertEqual(len(widths), sizes[curves.GetWidthsInterpolation()])
            points = numpy.array(curves.GetPointsAttr().Get(frame), dtype=float)
            poses.append(points.reshape(strand_count, point_count, 3))
        return poses

    def assert_lengths_kept(self, first, last, tolerance):
        self.assertLess(abs(lengths_of(last) / lengths_of(first) - 1).max(), tolerance)

    def assert_pictures_differ(self, first, last):
        self.assertEqual(png_size(self.folder / first), (160, 120))
        self.assertNotEqual((self.folder / first).read_bytes(), (self.folder / last).read_bytes())


class Examples(ShotTest):
    def test_every_graph_runs_without_outside_files(self):
        graphs = sorted(GRAPHS.glob("*.json"))
        self.assertGreaterEqual(len(graphs), 3)
        for graph in graphs:
            with self.subTest(graph.name):
                content = json.loads(graph.read_text())
                first = content.get("scene", {}).get("frames", [1])[0]
                nodes = content["nodes"].items()
                looks = [name for name, node in nodes if node.get("op") == "preview"]
                small = [f"{name}.{side}=64" for name in looks for side in ("width", "height")]
                out = self.folder / graph.stem
                options = ["--frames", f"{first}:{first + 1}", "--out", out, "--quiet"]
                done = self.mane("run", graph, *options, *settings("scene.density=0.02", *small))
                self.assertEqual(done.stderr, "")
                self.assertTrue(any(out.iterdir()))
                self.assertEqual({png_size(p) for p in out.rglob("*.png")} - {(64, 64)}, set())

    @needs_pxr
    def test_the_demo_swings_a_head_of_hair(self):
        self.run_shot("demo.json", "1:21:20", "scene.density=0.05", "quarter.share=1")
        first, last = self.read_usd("demo.usda", [1, 21], 2000, 24, 0.01)
        head = corners_of(self.value_at("turn", 21))
        self.assert_lengths_kept(first, last, 0.001)
        self.assertLess(max(distance_to(head, p) for p in sample(last[:, 0], 20)), 0.001)
        self.assertLess(share_inside(head, sample(last[:, 2:], 300), 0.1), 0.03)
        swing = norm(last - self.strands_at("hair/riding_hair", 21))[:, -1]
        self.assertGreater(numpy.median(swing), 2)
        self.assert_pictures_differ("demo.0001.png", "demo.0021.png")


@needs_pxr
class Characters(ShotTest):
    def test_the_hopping_critter(self):
        self.check_fur()

    @needs_data
    def test_a_running_fox(self):
        self.check_fur(f"character.path={DATA / 'gltf/Fox.glb'}", "character.animation=Run")

    def test_the_mannequin_turns_its_head(self):
        offsets = json.loads((GRAPHS / "assets/guides.json").read_text())["offsets"]
        self.check_groom(len(offsets) - 1, offsets[1])

    @needs_data
    def test_sintel_turns_her_head(self):
        groom = f"groom.path={DATA / 'groom/sintel_hair_16pt.tfx'}"
        self.check_groom(11_400, 16, groom, f"head.path={DATA / 'mesh/sintel_head.obj'}")

    def check_fur(self, *assignments):
        self.run_shot("fur_character.json", "1:14:13", "coat.length=6", *assignments)
        first, last = self.read_usd("fur.usda", [1, 14], 103_000, 6, 0.01)
        body = corners_of(self.value_at("shot.skin", 14))
        self.assertGreater(numpy.median(norm(last - first)[:, 0]), 2)
        self.assert_lengths_kept(first, last, 0.001)
        self.assertLess(max(distance_to(body, p) for p in sample(last[:, 0], 300)), 0.001)
        self.assertLess(share_inside(body, sample(last[:, 2:], 2000), 0.1), 0.001)

        guides = self.strands_at("shot.guides", 14)
        riding = self.strands_at("shot/riding_guides", 14)
        self.assertEqual(len(guides), 1000)
        self.assertGreater(numpy.median(norm(guides - riding)[:, -1]), 0.3)
        self.assertLess(share_inside(body, sample(guides[:, 2:], 2000), 0.1), 0.01)
        self.assert_pictures_differ("fur.0001.png", "fur.0014.png")

    def check_groom(self, strand_count, point_count, *assignments):
        self.run_shot("imported_groom.json", "1:5:4", *assignments)
        first, last = self.read_usd("groom.usda", [1, 5], strand_count, point_count, 1)
        rigid = self.strands_at("attached", 5)
        stretch = abs(lengths_of(last) / lengths_of(first) - 1)
        self.assertLess(numpy.percentile(stretch, 99), 0.001)
        self.assertLess(stretch.max(), 0.01)
        self.assertLess(norm(last - rigid)[:, 0].max(), 1e-6)
        self.assertGreater(numpy.median(norm(last - first)[:, 0]), 0.005)
        lag = norm(last - rigid)[:, -1] / lengths_of(first)
        self.assertGreater(numpy.percentile(lag, 90), 0.02)
        self.assertLess(numpy.median(lag), 0.3)
        skin = corners_of(self.value_at("turn", 5))
        self.assertLess(share_inside(skin, sample(last[:, 2:], 500), 0.001), 0.02)
        self.assert_pictures_differ("groom.0001.png", "groom.0005.png")
