"""Cubic curves repeat a strand's ends to reach them. This reads them from Alembic."""

import json

from command import CommandTest, node
from outside import needs_numpy, numpy

# The weights of four control points at the start of their span.
SPAN_START = {"catmull_rom": (0, 1, 0, 0), "bspline": (1 / 6, 4 / 6, 1 / 6, 0)}


@needs_numpy
class SplineTest(CommandTest):
    def write(self, source="hair", status=0, point_count=5, **params):
        turn = {"keys": [[1, [0, 0, 0]], [3, [0, 40, 0]]]}
        nodes = {
            "ball": node("primitive", segments=6),
            "turn": node("transform", {"geometry": "ball"}, rotate=turn),
            "roots": node("scatter", {"mesh": "turn"}, count=7),
            "stems": node("grow", {"roots": "roots"}, point_count=point_count),
            "bent": node("gravity", {"hair": "stems"}),
            "hair": node("width", {"hair": "bent"}, taper=0.8),
            "out": node("write", {"geometry": source}, **{"path": "out.abc", **params}),
            "controls": node("read_curves", path="out.abc", subdivisions=0),
            "smooth": node("read_curves", path="out.abc"),
        }
        return self.mane("run", self.save(nodes, frames=[1, 3]), status=status).stderr

    def strands(self, output, name="P"):
        (line,) = self.dump("graph.json", output, "--frames", 2)
        return numpy.array(numpy.split(numpy.array(line["point"][name]), line["offsets"][1:-1]))

    def test_the_spline_runs_from_root_to_tip(self):
        for basis, weights in SPAN_START.items():
            for point_count in 2, 5:
                self.write(basis=basis, point_count=point_count)
                for name in "P", "width":
                    own, controls = self.strands("hair", name), self.strands("controls", name)
                    for end, step in (0, 1), (-1, -1):
                        reached = numpy.einsum("k,sk...->s...", weights, controls[:, ::step][:, :4])
                        numpy.testing.assert_allclose(reached, own[:, end], atol=1e-5)
                ends = self.strands("smooth")[:, [0, -1]]
                numpy.testing.assert_allclose(ends, self.strands("hair")[:, [0, -1]], atol=1e-5)

    def test_each_control_point_has_its_velocity(self):
        self.write()
        linear = self.strands("controls", "velocity")
        self.write(basis="bspline")
        repeated = linear[:, [0, 0, 0, 1, 2, 3, 4, 4, 4]]
        numpy.testing.assert_allclose(self.strands("controls", "velocity"), repeated, atol=1e-4)

    def test_a_lone_point_makes_a_whole_span(self):
        points = [[1, 2, 3], [0, 0, 0], [0, 1, 0]]
        hair = {"type": "curves", "offsets": [0, 1, 3], "point": {"P": points}}
        (self.folder / "hair.json").write_text(json.dumps(hair))
        nodes = {
            "hair": node("read_curves", path="hair.json"),
            "out": node("write", {"geometry": "hair"}, path="out.abc", basis="catmull_rom"),
            "controls": node("read_curves", path="out.abc", subdivisions=0),
        }
        self.mane("run", self.save(nodes))
        (controls,) = self.dump("graph.json", "controls", "--frames", 1)
        self.assertEqual(controls["offsets"], [0, 4, 8])
        self.assertEqual(controls["point"]["P"][:4], [points[0]] * 4)

    def test_what_cannot_be_a_spline_is_refused(self):
        for params, cause in (
            ({"source": "ball"}, "only curves can be splines"),
            ({"path": "out.json"}, "only Alembic and USD hold splines"),
            ({"preset": "unreal"}, "Unreal reads polylines"),
        ):
            self.assertIn(cause, self.write(status=1, basis="bspline", **params))
