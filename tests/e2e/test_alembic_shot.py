"""Guides and a character come in as Alembic; dense hair goes out as Alembic and USD."""

import math

from command import CommandTest, node
from outside import CRITTER, DATA, Usd, UsdGeom, needs_data, needs_pxr, numpy

STRANDS, POINTS, LAST_FRAME = 1500, 8, 6


@needs_pxr
class AlembicShotTest(CommandTest):
    def test_the_critter_hops(self):
        nodes = {
            "body": node("read_mesh", path=str(CRITTER)),
            "roots": node("scatter", {"mesh": "body"}, count=200, seed=1),
            "guides": node("grow", {"roots": "roots"}, length=5),
        }
        for name, frames in ("body", f"1:{LAST_FRAME}"), ("guides", "1"):
            nodes["file"] = node("write", {"geometry": name}, path=f"{name}.abc")
            self.mane("run", self.save(nodes, frames=[1, LAST_FRAME]), "--frames", frames)
        self.check_shot("body.abc", "guides.abc")

    @needs_data
    def test_sintel_shakes_her_head(self):
        self.check_shot(DATA / "abc/sintel_bust_turn.abc", DATA / "abc/sintel_guides.abc")

    def check_shot(self, character, guides):
        nodes = {
            "bust": node("read_mesh", path=str(character)),
            "file": node("read_curves", path=str(guides)),
            "coarse": node("detail", {"hair": "file"}, point_count=POINTS),
            "guides": node("attach", {"hair": "coarse", "mesh": "bust"}),
            "sim": node(
                "moov_physics", {"hair": "guides"}, direct_rod_solve=True, substep_count=10
            ),
            "roots": node("scatter", {"mesh": "bust"}, count=STRANDS),
            "grown": node("grow", {"roots": "roots"}, point_count=POINTS),
            "combed": node("comb", {"hair": "grown", "guides": "guides"}),
            "dense": node(
                "adopt_guides", {"hair": "combed", "guides": "sim", "rest_guides": "guides"}
            ),
            "hair": node("clumping", {"hair": "dense"}, clump_radius=3),
            "abc": node("write", {"geometry": "hair"}, path="hair.abc"),
            "usd": node("write", {"geometry": "hair"}, path="hair.usda"),
        }
        self.mane("run", self.save(nodes, frames=[1, LAST_FRAME]))
        graph = self.save({"hair": node("read_curves", path="hair.abc")}, "back.json")
        first, last = self.dump(graph, "hair", "--frames", f"1:{LAST_FRAME}:{LAST_FRAME - 1}")
        (expected,) = self.dump("graph.json", "hair", "--frames", LAST_FRAME)
        for domain in "point", "curve":
            self.assertEqual(last[domain], last[domain] | expected[domain])
        self.assertGreater(max(map(math.dist, first["point"]["P"], last["point"]["P"])), 1)

        stage = Usd.Stage.Open(str(self.folder / "hair.usda"))
        curves = UsdGeom.BasisCurves(stage.GetDefaultPrim())
        self.assertEqual(list(curves.GetCurveVertexCountsAttr().Get()), [POINTS] * STRANDS)
        for attribute, name in (
            (curves.GetPointsAttr(), "P"),
            (curves.GetVelocitiesAttr(), "velocity"),
        ):
            numpy.testing.assert_array_equal(
                attribute.Get(LAST_FRAME), numpy.float32(last["point"][name])
            )
