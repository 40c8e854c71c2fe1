"""The operators that style and reuse hair give one result in any units, axes and shot."""

import json

import mane
import numpy as np
from common import PythonTest
from mane import Link
from shapes import norm

POINT_COUNTS = 0, 1, 2, 3, 5, 16, 17, 70, 300
POSE = {"rotate": [40, 130, -25], "translate": [7, -20, 3]}
TO_Z_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])

HAIR, SKIN, REST = Link("hair"), Link("skin"), Link("rest")
ON_SKIN = {"geometry": HAIR, "mesh": SKIN, "rest_mesh": REST}
# Other lengths and directions than `radius` are left at their defaults, which Mane must convert.
CASES = [
    ("cut", {"hair": HAIR}),
    ("cut", {"hair": HAIR, "mode": "length"}),
    ("cut", {"hair": HAIR, "mode": "plane", "lengthen": 1}),
    ("cut", {"hair": HAIR, "mode": "mesh", "mesh": Link("large")}),
    ("smooth", {"hair": HAIR}),
    ("smooth", {"hair": HAIR, "radius": 6}),
    ("bend", {"hair": HAIR, "lift": 20, "rotate": 30, "turn_under": 80, "angle_random": 0.5}),
    ("gather", {"hair": HAIR}),
    ("gather", {"hair": HAIR, "shape": "bun"}),
    ("gather", {"hair": HAIR, "curve": Link("lines")}),
    ("braid", {"hair": HAIR}),
    ("braid", {"hair": HAIR, "locks": 5, "curve": Link("lines")}),
    ("pick_guides", {"hair": HAIR, "count": 9}),
    ("pick_guides", {"hair": HAIR, "count": 9, "mode": "average"}),
    ("mirror", ON_SKIN),
    ("transfer", {**ON_SKIN, "source": Link("large")}),
    ("color", {"hair": HAIR, "source": "melanin", "variation": 0.5, "tip_color": 1}),
]


def egg():
    """A head, as points and quads. It is irregular, so that no two ways round it are as short."""
    down, around = np.meshgrid(np.linspace(0, np.pi, 17), np.arange(24) * np.pi / 12, indexing="ij")
    level = np.sin(down).round(12)
    P = np.stack([8 * level * np.sin(around), 10 * np.cos(down), 9 * level * np.cos(around)], -1)
    P = P + P[..., [1, 2, 0]] * [0.11, 0.07, 0.05]
    at = np.arange(17 * 24).reshape(17, 24)
    beside = np.roll(at, -1, 1)
    return P.reshape(-1, 3), np.stack([at[:-1], at[1:], beside[1:], beside[:-1]], -1).reshape(-1, 4)


def wavy_strands(points, quads, count):
    random = np.random.default_rng(4)
    strands = []
    for i in range(count):
        root = random.dirichlet([2, 2, 2]) @ points[quads[random.integers(24, len(quads) - 24), :3]]
        u = np.linspace(0, 1, POINT_COUNTS[i % len(POINT_COUNTS)])[:, None]
        lean = np.cross(root, random.normal(size=3)) * 0.3
        strands.append(
            root * (1 + 0.8 * u) + lean * u * u + np.sin(7 * u) * np.cross(root, lean) / 99
        )
    return strands


class Sweep(PythonTest):
    def results(self, frame=1, units="cm", up="y", count=90, posed=False):
        """The points of each case, in cm with y up, and carried back to the rest pose."""
        cm = {"cm": 1, "m": 0.01, "mm": 10}[units]
        space = cm * (TO_Z_UP if up == "z" else np.eye(3))
        points, quads = egg()
        builder = mane.Builder(units=units, up=up, frames=(1, 3))
        for name, P in ("rest", points), ("large", points * [1.3, 1.2, 1.25]):
            faces = {
                "offsets": list(range(0, quads.size + 1, 4)),
                "vertices": quads.ravel().tolist(),
            }
            mesh = {"type": "mesh", **faces, "point": {"P": (P @ space).tolist()}}
            (self.folder / f"{name}.json").write_text(json.dumps(mesh))
            builder.add(name, "read_mesh", path=self.folder / f"{name}.json")
        motion = {name: mane.keys({-2: [0, 0, 0], 3: to}) for name, to in POSE.items() if posed}
        builder.add("skin", "transform", geometry=REST, **motion)
        t = np.linspace(0, 1, 9)[:, None]
        lines = [[0.3, 2, -10] + t * [x, -9, -9] + t * t * [0, -15, 4] for x in (-3, 0, 4)]
        for name, strands in ("hair", wavy_strands(points, quads, count)), ("lines", lines):
            read = self.strands(builder, *(P @ space for P in strands), name=f"{name}_file")
            builder.add(name, "attach", hair=read, mesh=SKIN, rest_mesh=REST, auto_reverse=False)
        for i, (op, keywords) in enumerate(CASES):
            radius = {"radius": keywords["radius"] * cm} if "radius" in keywords else {}
            builder.add(f"case{i}", op, **keywords | radius)
        graph = builder.build(engine=self.engine())

        def placed(node):
            P = graph.evaluate(node, frame).P
            return np.column_stack([P, np.ones(len(P))])

        back = np.linalg.lstsq(placed("skin"), points, rcond=None)[0]
        return [placed(f"case{i}") @ back for i in range(len(CASES))]

    def assert_alike(self, **changes):
        for case, plain, changed in zip(
            CASES, self.results(), self.results(**changes), strict=True
        ):
            with self.subTest(case=case, **changes):
                self.assertEqual(plain.shape, changed.shape)
                self.assertGreater(len(plain), 18)
                self.assertLess(norm(plain - changed).max(), 0.02)

    def test_units(self):
        self.assert_alike(units="m")
        self.assert_alike(units="mm")

    def test_z_up(self):
        self.assert_alike(up="z")

    def test_a_shot_that_starts_in_another_pose_and_moves(self):
        self.assert_alike(posed=True, frame=2.5)

    def test_no_strands_and_strands_of_no_points_or_one(self):
        for count in 0, 1, 2:
            for (op, _), P in zip(CASES, self.results(count=count, posed=True), strict=True):
                with self.subTest(op, count=count):
                    self.assertLessEqual(len(P), 2 * (count // 2))
                    self.assertTrue((abs(norm(P) - 9) < 2).all(), "the root stays on the skin")
