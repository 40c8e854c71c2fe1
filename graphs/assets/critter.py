"""A small, round animal that hops on the spot. In centimetres, with Y up, facing +Z."""

import math

from sculpt import Mesh, Vec, ellipsoid, exit_point, join, limb, loft

HOP_SECONDS = 0.75
MIDDLE = Vec(0, 12, 2)


def body(point: Vec) -> float:
    p = Vec(abs(point.x), point.y, point.z)
    d = ellipsoid(p, Vec(0, 11, -2), Vec(10, 9.5, 13.5))
    d = join(d, ellipsoid(p, Vec(0, 16, 11), Vec(6.5, 6.5, 7)), 3)  # head
    d = join(d, limb(p, Vec(0, 15, 14), Vec(0, 14, 19), 3.5, 1.8), 2)  # snout
    d = join(d, limb(p, Vec(3.5, 20, 9), Vec(6, 26, 12), 2.6, 1.4), 1.5)  # ear
    d = join(d, limb(p, Vec(0, 12, -13), Vec(0, 14, -20), 3.5, 3), 2)  # tail
    d = join(d, limb(p, Vec(4, 6, 6), Vec(6, 2, 9), 3, 2), 2)  # fore paw
    return join(d, limb(p, Vec(6, 6, -6), Vec(8, 2, -8), 4, 2), 2)  # hind paw


def body_mesh() -> Mesh:
    rings = []
    for pitch in map(math.radians, range(85, -90, -5)):
        turns = [2 * math.pi * i / 56 for i in range(56)]
        level = math.cos(pitch)
        rays = [Vec(level * math.sin(t), math.sin(pitch), level * math.cos(t)) for t in turns]
        rings.append([exit_point(body, MIDDLE, ray) for ray in rays])
    top, bottom = (exit_point(body, MIDDLE, Vec(0, y, 0)) for y in (1, -1))
    return loft(top, rings, bottom)


def pose(share: float) -> tuple[Vec, float, Vec]:
    """The place, the pitch in radians and the scale, this share of the way through a hop."""
    height = 7 * math.sin(math.pi * share) ** 2
    stretch = 1 + 0.06 * math.sin(math.pi * share) ** 2
    pitch = -0.3 * math.sin(2 * math.pi * share) * math.sin(math.pi * share)
    return Vec(0, height, 0), pitch, Vec(stretch**-0.5, stretch**-0.5, stretch)
