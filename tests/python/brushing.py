"""What the tests of `sculpt` and `paint` share: a ball to work on, and measures of strands."""

import ctypes

import mane
import numpy as np
from common import PythonTest

RADIUS = 10
TURN = mane.keys({1: [0, 0, 0], 5: [0, 0, 90]})


def on_ball(x, y, z, height=0):
    way = np.array([x, y, z], float)
    return way / np.linalg.norm(way) * (RADIUS + height)


def turned(points):
    """As TURN has them at frame 5."""
    return np.asarray(points, float) @ np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])


def strands_of(hair):
    return hair.P.reshape(len(hair.offsets) - 1, -1, 3).astype(float)


def roots_of(hair):
    return hair.P[hair.roots]


def tips_of(hair):
    return hair.P[hair.tips]


def segments_of(hair):
    return np.linalg.norm(np.diff(strands_of(hair), axis=1), axis=2)


class Hash(ctypes.Structure):
    _fields_ = [("low", ctypes.c_uint64), ("high", ctypes.c_uint64)]


def sealed(contents):
    """With the checksum that docs/brush-files.md describes."""
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_128bits
    xxh3.restype = Hash
    checksum = xxh3(contents, ctypes.c_size_t(len(contents)))
    return contents + checksum.high.to_bytes(8, "big") + checksum.low.to_bytes(8, "big")


class BrushTest(PythonTest):
    def ball(self, **scene):
        """Adds `ball`, `fine`, which is bypassed, and `skin`, which turns."""
        self.builder = mane.Builder(frames=[1, 5], **scene)
        ball = self.builder.add("ball", "primitive", size=2 * RADIUS, segments=32)
        fine = self.builder.add("fine", "subdivide", geometry=ball)
        self.builder.nodes["fine"]["bypass"] = True
        return self.builder.add("skin", "transform", geometry=fine, rotate=TURN)

    def load(self, **options):
        path = self.folder / "graph.json"
        self.builder.save(path)
        self.graph = mane.load(path, engine=self.engine(**options))
        return self.graph

    def assert_survives_scrambling(self, path, output, stroke):
        """Files with a right checksum and wrong contents are refused, or work."""
        whole = path.read_bytes()
        self.assertEqual(sealed(whole[:-16]), whole)
        random = np.random.default_rng(2)
        extremes = [0, 1, 5, 2000, 0x7FFFFFFF, 0xFFFFFFFF, 0x7F7FFFFF, 0x51000000, 0x00800000]
        outcomes = set()
        for _ in range(150):
            words = np.frombuffer(whole[:-16], np.uint32).copy()
            words[random.integers(2, 100, 2)] = random.choice(extremes, 2)
            words[4] ^= random.integers(2)
            path.write_bytes(sealed(words.tobytes()))
            self.graph.refresh()
            try:
                self.graph.evaluate(output)
                stroke()
                outcomes.add("works")
            except mane.EvaluationError as error:
                self.assertIn(path.name, str(error))
                outcomes.add("later" if "later Mane" in str(error) else "refused")
        self.assertEqual(outcomes, {"works", "later", "refused"})

    def assert_told(self, words):
        self.assertIn(words, "\n".join(self.messages))
        self.messages.clear()
