"""The `expression` operator, against NumPy."""

import json

import mane
import numpy as np
from common import PythonTest, groom

RANDOM = np.random.default_rng(5)
A, B = RANDOM.uniform(-4, 4, (2, 300)).astype(np.float32).astype(float)
A[:8], B[:8] = [0, 0, 1, -1, 2.5, -2.5, -2, 0.5], [0, 1, 1, 0, 2, -3, 3, 0.5]
P = RANDOM.uniform(-3, 3, (300, 3)).astype(np.float32).astype(float)
T = np.clip((A + 1) / 3, 0, 1)
LENGTH = np.linalg.norm(P, axis=1)

CASES = {
    "a + b * 2 - -a / 4": A + B * 2 + A / 4,
    "(a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b)": (
        (A < B) + 2 * (A <= B) + 4 * (A == B) + 8 * (A != B)
    ),
    "(a > b) + 2 * (a >= b)": (A > B) + 2 * (A >= B),
    "(a && b) + 2 * (a || b) + 4 * !a": (
        np.logical_and(A, B) + 2 * np.logical_or(A, B) + 4 * (A == 0)
    ),
    "a > 0 ? sqrt(a) : log(1 - a)": np.where(A > 0, np.sqrt(abs(A)), np.log(1 + abs(A))),
    "a % 1.5": A % 1.5,
    "abs(a) + 10 * sign(b)": abs(A) + 10 * np.sign(B),
    "[floor(a), ceil(a), trunc(a)]": np.c_[np.floor(A), np.ceil(A), np.trunc(A)],
    "round(a)": np.sign(A) * np.floor(abs(A) + 0.5),
    "[exp(a * 20), log(exp(b * 20)), 1]": np.c_[np.exp(A * 20), B * 20, A**0],
    "[sin(a * 256), cos(a * 256), tan(a / 3)]": np.c_[
        np.sin(A * 256), np.cos(A * 256), np.tan(A / 3)
    ],
    "[asin(a / 4), acos(a / 4), atan(a)]": np.c_[np.arcsin(A / 4), np.arccos(A / 4), np.arctan(A)],
    "[atan2(a, b), deg(a), rad(a)]": np.c_[np.arctan2(A, B), np.degrees(A), np.radians(A)],
    "[pow(a, 3), pow(5 + a, -2), pow(abs(a), 0.7)]": np.c_[A**3, (5 + A) ** -2, abs(A) ** 0.7],
    "pow(a, floor(abs(b)))": A ** np.floor(abs(B)),
    "[min(a, b), max(a, b), clamp(a, -1, 2)]": np.c_[np.fmin(A, B), np.fmax(A, B), A.clip(-1, 2)],
    "[mix(1, b, a), fit(a, -4, 4, 1, 2), 0]": np.c_[1 - A + A * B, 1.5 + A / 8, 0 * A],
    "[linearstep(a, -1, 2), smoothstep(a, -1, 2), linearstep(a, 1, 1)]": np.c_[
        T, T * T * (3 - 2 * T), A >= 1
    ],
    "[length(P), dist(P, 1), dot(P, [1, a, 0])]": np.c_[
        LENGTH, np.linalg.norm(P - 1, axis=1), P[:, 0] + A * P[:, 1]
    ],
    "v = cross(P, [0, 1, 2]); v * 2 + norm(P)": 2 * np.cross(P, [0, 1, 2]) + P / LENGTH[:, None],
    "P.y + P[index % 3]": P[:, 1] + P[np.arange(300), np.arange(300) % 3],
}


class Expression(PythonTest):
    def cloud(self, **params):
        """Strands of 0 to 24 points, with the attributes `a` and `b`."""
        offsets = np.cumsum([0, *range(25)]).tolist()
        point = {"P": P.tolist(), "a": A.tolist(), "b": B.tolist()}
        hair = {"type": "curves", "offsets": offsets, "point": point}
        (self.folder / "cloud.json").write_text(json.dumps(hair))
        builder = mane.Builder()
        hair = builder.add("hair", "read_curves", path=str(self.folder / "cloud.json"))
        builder.add("out", "expression", geometry=hair, **{"name": "x", **params})
        return builder.build()

    def test_every_operation(self):
        graph = self.cloud(expr="0")
        for text, expected in CASES.items():
            with self.subTest(text):
                graph.set("out.expr", text)
                got = graph.evaluate("out", 1).point["x"]
                np.testing.assert_allclose(got, expected, rtol=1e-5, atol=5e-6)

    def test_random_numbers_and_noise_are_those_of_parameters(self):
        def text(seed):
            return f"[rand({seed}), rand(2, 5, {seed} / 4), noise([{seed}, 2, 3])] + vnoise({seed})"

        got = self.cloud(expr=text("(index - 3)"), domain="point").evaluate("out", 1).point["x"]
        constant = self.cloud(expr="0", domain="point")
        for index in range(8):
            constant.set("out.expr", text(index - 3))
            np.testing.assert_allclose(
                constant.evaluate("out", 1).point["x"][0], got[index], atol=1e-6
            )

    def test_strands_and_points_see_each_other(self):
        hair = self.cloud(expr="[id, u, strand_length]").evaluate("out", 1)
        counts = np.diff(hair.offsets)
        strands = np.split(hair.P, hair.offsets[1:-1])
        along = [
            np.r_[0, np.linalg.norm(np.diff(s, axis=0), axis=1)].cumsum()[: len(s)] for s in strands
        ]
        lengths = np.repeat([a.max(initial=0) for a in along], counts)
        expected = np.c_[
            np.repeat(hair.curve["id"], counts),
            np.concatenate(along) / np.fmax(lengths, 1e-9),
            lengths,
        ]
        np.testing.assert_allclose(hair.point["x"], expected, atol=1e-4)

        ends = self.cloud(expr="P + tip - 2 * root", domain="curve").evaluate("out", 1).curve["x"]
        np.testing.assert_allclose(
            ends, [s[-1] - s[0] if len(s) else [0, 0, 0] for s in strands], atol=1e-5
        )

    def test_faces_and_corners(self):
        builder = mane.Builder()
        ball = builder.add("ball", "primitive", segments=6)
        faces = builder.add(
            "faces",
            "expression",
            geometry=ball,
            name="n",
            expr="index / 2",
            domain="face",
            integer=True,
        )
        builder.add(
            "out",
            "expression",
            geometry=faces,
            name="x",
            expr="[n + uv.x, P.y, 9]",
            domain="corner",
            components=2,
        )
        mesh = builder.build().evaluate("out", 1)
        numbers = (np.arange(len(mesh.offsets) - 1) + 1) // 2
        np.testing.assert_array_equal(mesh.face["n"], numbers)
        expected = np.c_[
            np.repeat(numbers, np.diff(mesh.offsets)) + mesh.corner["uv"][:, 0],
            mesh.P[mesh.whole["vertices"], 1],
        ]
        np.testing.assert_allclose(mesh.corner["x"], expected, atol=1e-5)

    def test_it_sticks_to_moving_hair_unless_told_otherwise(self):
        builder = mane.Builder()
        groom(builder)
        lift = mane.keys({1: [0, 0, 0], 3: [0, 4, 0]})
        moving = builder.add("moving", "transform", geometry=mane.Link("hair"), translate=lift)
        builder.add("out", "expression", geometry=moving, name="x", expr="root.y + N.y")
        graph = builder.build()
        first, later = (graph.evaluate("out", frame).curve["x"] for frame in (1, 3))
        self.assertTrue(np.shares_memory(first, later))
        graph.set("out.expr", "root.y + N.y + frame + 24 * time")
        np.testing.assert_allclose(graph.evaluate("out", 3).curve["x"], first + 5, atol=1e-5)
        graph.set("out.pose", "animated")
        np.testing.assert_allclose(graph.evaluate("out", 3).curve["x"], first + 9, atol=1e-5)

    def test_errors_name_their_cause(self):
        for params, message in (
            ({"expr": "1 + widht"}, 'column 5: unknown name "widht".*"width"'),
            ({"expr": "1 / a"}, "infinite at point 0"),
            ({"expr": "pow(a, 0.5)"}, "not a number at point 3"),
            ({"expr": "root_frame"}, "more than three components"),
            ({"expr": "1", "domain": "face"}, 'no domain "face"'),
            ({"expr": "a", "name": "P"}, '"P" must hold 3 floats'),
        ):
            with self.subTest(message), self.assertRaisesRegex(mane.Error, message):
                self.cloud(**params).evaluate("out", 1)
