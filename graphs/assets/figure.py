"""A stout, standing figure that swings its arms into its sides. In centimetres, facing +Z."""

import math

from sculpt import Mesh, Vec, ellipsoid, join, limb, smoothstep, wrap

SHOULDER = Vec(13, 70, 0)
WRIST = Vec(40, 53, 2)
SWING_SECONDS = 2.0


def trunk(p: Vec) -> float:
    d = ellipsoid(p, Vec(0, 45, 1), Vec(17, 18, 14))
    d = join(d, ellipsoid(p, Vec(0, 63, 0), Vec(14, 14, 11)), 5)  # chest
    d = join(d, ellipsoid(p, Vec(0, 87, 1), Vec(10, 10, 10)), 4)  # head
    d = join(d, limb(p, Vec(0, 85, 8), Vec(0, 84, 12), 4, 3), 2)  # snout
    d = join(d, ellipsoid(p, Vec(7.5, 95, 0), Vec(4, 4, 3.2)), 3.5)  # ear
    d = join(d, limb(p, Vec(9, 32, 0), Vec(11, 6, 0), 7, 5), 3)  # leg
    return join(d, limb(p, Vec(11, 4, 0), Vec(12, 4, 7), 4, 4), 2)  # foot


def arm(p: Vec) -> float:
    hand = ellipsoid(p, Vec(43.5, 50.8, 2.3), Vec(5, 4.6, 4.6))
    return join(limb(p, SHOULDER, WRIST, 5.8, 4), hand, 2)


def body(point: Vec) -> float:
    p = Vec(abs(point.x), point.y, point.z)
    return join(trunk(p), arm(p), 3)


def body_mesh() -> Mesh:
    return wrap(body, Vec(-52.5, -3, -17), Vec(53, 104, 20), 2.1)


def arm_weight(point: Vec) -> float:
    p = Vec(abs(point.x), point.y, point.z)
    return smoothstep(-7, 9, trunk(p) - arm(p))


def arm_angle(share: float) -> float:
    """In radians, downwards from the bind pose, this share of the way through a swing."""
    return math.radians(10 + 36 * math.sin(math.pi * share) ** 2)
