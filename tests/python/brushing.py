"""What the tests of `sculpt` and `paint` share: a ball to work on, and measures of strands."""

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

    def assert_told(self, words):
        self.assertIn(words, "\n".join(self.messages))
        self.messages.clear()
