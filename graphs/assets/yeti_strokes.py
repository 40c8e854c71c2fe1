#!/usr/bin/env python3
"""Sculpts the guides of the yeti's mane with Mane's brushes, into yeti_mane.sculpt.

It needs the package `mane`. As an artist would, it draws key strands, fills in, and trims.
"""

import math
from dataclasses import astuple
from pathlib import Path

import mane
import yeti
from sculpt import Vec, exit_point, join, normal_at, piecewise, smoothstep

FOLDER = Path(__file__).parent
KEY_COUNT = 300


def under_the_mane(point: Vec) -> float:
    p = Vec(abs(point.x), point.y, point.z)
    shoulders = join(yeti.torso(p), yeti.arm(p), 5)
    return join(shoulders, yeti.skull(yeti.on_head(p)) * yeti.HEAD_SCALE, 8)


def key_strand(root: Vec) -> list[Vec]:
    """Springs away from the face, and falls before or behind the shoulder, in its own layer."""
    p = yeti.on_head(root)
    around = math.degrees(math.atan2(p.x, p.y + 3))  # 0 at the crown, and 180 under the chin
    front = smoothstep(-4, 8, p.z)
    length = 70 + front * piecewise([(25, -12), (75, -16), (125, -28), (175, -26)], around)
    swept = front * piecewise([(20, 1.5), (70, 0.7), (105, -0.15), (170, -0.35)], around)
    layer = 6 + 8 * smoothstep(-20, 14, p.y)
    heading = (normal_at(under_the_mane, root) + Vec(0, 0, -0.3 * swept)).unit()
    path = [root]
    for gone in range(int(length - 14 * smoothstep(-8, -24, p.y) * (1 - front))):
        fall = Vec(0, -0.35 - 0.65 * smoothstep(4, 24, gone), -swept * smoothstep(36, 14, gone))
        over_shoulder = smoothstep(168, 158, path[-1].y) * smoothstep(14, 24, path[-1].x)
        fall += (
            Vec(0.15, -0.5, 1.3 if path[-1].z > 1 else -1.3) * over_shoulder * (path[-1].y > 140)
        )
        if around > 140 and p.z > 0:  # the beard comes to a point
            fall.x = -0.025 * path[-1].x
        step = path[-1] + (heading + fall * 0.13).unit()
        gap = under_the_mane(step) - layer * (1 - math.exp(-gone / 7))
        if gap < 0:
            step -= normal_at(under_the_mane, step) * (0.5 * gap)
        heading = (step - path[-1]).unit()
        path.append(path[-1] + heading)
    return path


def key_roots() -> list[Vec]:
    """Of the left half, in a sunflower spiral."""
    roots = []
    for i in range(KEY_COUNT):
        height = 1 - 2 * (i + 0.5) / KEY_COUNT
        turn = i * math.pi * (3 - math.sqrt(5))
        level = math.sqrt(1 - height * height)
        ray = Vec(level * math.sin(turn), height, level * math.cos(turn))
        if ray.x > 0.02:
            roots.append(exit_point(yeti.body, yeti.HEAD + Vec(0, -12, -2), ray))
    return roots


def main() -> None:
    file = FOLDER / "yeti_mane.sculpt"
    file.unlink(missing_ok=True)
    graph = mane.load(FOLDER.parent / "yeti.json")
    roots = [root for root in key_roots() if yeti.mane(root) > 0.3]
    for root in roots:
        graph.stroke("style", "draw", [astuple(p) for p in key_strand(root)], mirror="x")
    for root in roots:
        place = [astuple(root)]
        graph.stroke("style", "plant", place, radius=9, spacing=4, within="_MANE", mirror="x")
    quiff = [astuple(yeti.HEAD + Vec(x, 19, 12)) for x in (-6, 6)]
    graph.stroke("style", "puff", quiff, radius=14, strength=0.5)


if __name__ == "__main__":
    main()
