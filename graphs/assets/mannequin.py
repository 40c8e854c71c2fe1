"""A mannequin's head and shoulders, and a hairstyle for it.

In centimetres about the middle of the head, with Y up and the face towards +Z.
"""

import math

from sculpt import (
    Mesh,
    Vec,
    carve,
    ellipsoid,
    exit_point,
    join,
    limb,
    loft,
    normal_at,
    piecewise,
    smoothstep,
)

BASE = -31.0
PARTING_X = 2.2


def plain_bust(point: Vec) -> float:
    """The large forms, without a face."""
    p = Vec(abs(point.x), point.y, point.z)
    head = ellipsoid(p, Vec(0, 2.6, -0.5), Vec(7.2, 8.2, 9.2))
    head = join(head, ellipsoid(p, Vec(0, -2.6, 3.0), Vec(5.7, 6.9, 5.6)), 1.5)
    head = join(head, limb(p, Vec(3.2, -5.0, 1.2), Vec(0.3, -8.3, 6.1), 1.6, 1.4), 2.2)
    body = limb(p, Vec(0, -4, -1.0), Vec(0, -17, -3.0), 3.9, 4.3)
    body = join(body, limb(p, Vec(3, -18.6, -4.2), Vec(14.0, -22.2, -3.6), 3.2, 4.0), 5.0)
    body = join(body, ellipsoid(p, Vec(0, -30, -2.2), Vec(16.5, 13.0, 9.4)), 3.5)
    return carve(join(head, body, 1.6), p.y - BASE, 3.0)


def bust(point: Vec) -> float:
    d = plain_bust(point)
    p = Vec(math.hypot(point.x, 0.12), point.y, point.z)
    if p.z < 3 or p.y < -12:
        return d
    d = join(d, ellipsoid(p, Vec(3.1, -2.7, 5.1), Vec(2.1, 2.2, 2.2)), 1.4)  # cheek
    d = carve(d, ellipsoid(p, Vec(3.1, 0.4, 9.0), Vec(2.1, 1.1, 1.5)), 1.5)  # eye socket
    d = join(d, ellipsoid(p, Vec(2.85, 0.15, 6.4), Vec(1.6, 0.95, 1.35)), 0.3)  # eyelid
    d = join(d, limb(p, Vec(0, 0.6, 8.05), Vec(0, -2.7, 9.55), 0.4, 0.68), 0.9)  # nose
    d = join(d, ellipsoid(p, Vec(0.75, -3.05, 8.6), Vec(0.6, 0.5, 0.7)), 0.4)  # nostril
    bow = Vec(p.x, p.y - 0.035 * p.x * p.x, p.z + 0.17 * p.x * p.x)
    upper_lip = ellipsoid(bow, Vec(0.3, -5.35, 8.45), Vec(1.8, 0.45, 0.62))
    lower_lip = ellipsoid(bow, Vec(0, -6.1, 8.2), Vec(1.7, 0.55, 0.7))
    return join(d, min(upper_lip, lower_lip), 0.35)


def ring(origin: Vec, pitch: float, front_pitch: float, count: int) -> list[Vec]:
    """Rays all round a point, closer together on the face and tilted by `front_pitch` there."""
    points = []
    for i in range(count):
        even = 2 * math.pi * i / count
        turn = even - 0.55 * math.sin(even)
        tilt = math.radians(pitch + (front_pitch - pitch) * (0.5 + 0.5 * math.cos(turn)))
        level = math.cos(tilt)
        direction = Vec(level * math.sin(turn), math.sin(tilt), level * math.cos(turn))
        points.append(exit_point(bust, origin, direction))
    return points


def bust_mesh() -> Mesh:
    count = 72
    middle = Vec(0, 2, 0)
    rings = [ring(middle, pitch, pitch, count) for pitch in range(84, 0, -6)]
    for i in range(52):  # the rays dip in front, to reach under the chin
        t = i / 52
        rings.append(ring(Vec(0, 2 - 8 * t, -t), -28 * t, -48 * t * t, count))
    for i in range(14):  # and rise again, to meet the shoulders from below
        t = i / 14
        rings.append(ring(Vec(0, -6 - 18 * t, -1 - 2 * t), -28 + 63 * t, -48 + 83 * t, count))
    rings += [ring(Vec(0, -24, -3), pitch, pitch, count) for pitch in (35, 30, 25, 20)]
    rings += [ring(Vec(0, -24, -3), pitch, pitch, count) for pitch in range(15, -46, -5)]
    return loft(exit_point(bust, middle, Vec(0, 1, 0)), rings, Vec(0, BASE, -3))


def scalp(p: Vec) -> float:
    """1 where hair grows, fading to 0 at the hairline."""
    around = math.degrees(math.atan2(abs(p.x), p.z))
    hairline = piecewise(
        [(0, 6.5), (32, 6.2), (62, 2.0), (88, 0.2), (125, -4.0), (170, -5.5)], around
    )
    return smoothstep(hairline - 0.3, hairline + 0.7, p.y)


def side_of(p: Vec) -> int:
    return int(p.x > PARTING_X)


def comb_direction(p: Vec, side: float) -> Vec:
    """Away from the parting on top, back from the face, and down either side of the shoulder."""
    on_top = smoothstep(2, 9, p.y) * smoothstep(-9, -2, p.z)
    on_face = smoothstep(1.5, 7, p.z) * smoothstep(-11, -5, p.y)
    behind = smoothstep(1, -6, p.z) * smoothstep(0, 8, p.y)
    past_shoulder = smoothstep(-5, -13, p.y) * smoothstep(-10, -5, p.z) * smoothstep(9, 5, p.z)
    back = 0.9 * on_face + 1.2 * behind + past_shoulder * (-0.45 if p.z > 1.2 else 0.8)
    return Vec(side * (2.0 * on_top + 1.2 * on_face - 0.12 * past_shoulder), -1, -back)


def guide(root: Vec, end_height: float, point_count: int) -> list[Vec]:
    """Combs one strand over the head. The higher its root, the further out its layer lies."""
    step = 0.25
    side = 2 * side_of(root) - 1
    layer = 0.6 + 1.9 * smoothstep(-5, 10, root.y)
    path = [root]
    heading = normal_at(plain_bust, root)
    while path[-1].y > end_height and len(path) < 240:
        heading = (heading + comb_direction(path[-1], side).unit() * 0.35).unit()
        p = path[-1] + heading * step
        lift = layer * (1 - math.exp(-len(path) * step / 3.0))
        gap = plain_bust(p) - lift
        if gap < 0 or p.y > 3:
            p -= normal_at(plain_bust, p) * (gap if gap < 0 else 0.3 * gap)
        heading = (p - path[-1]).unit()
        path.append(path[-1] + heading * step)
    places = [(len(path) - 1) * i / (point_count - 1) for i in range(point_count)]
    starts = [min(int(place), len(path) - 2) for place in places]
    return [
        path[i] + (path[i + 1] - path[i]) * (place - i)
        for i, place in zip(starts, places, strict=True)
    ]


def ponytail(line_count: int, point_count: int) -> list[list[Vec]]:
    """Centre lines that arch out from one tie, fall, and splay a little at different lengths."""
    lines = []
    for i in range(line_count):
        turn = 2 * math.pi * i / line_count
        step = (31 + 5 * math.sin(2 * turn + 1)) / (point_count - 1)
        line = [Vec(0, 5.6, -10.3)]
        for k in range(point_count - 1):
            gone = step * (k + 0.5)
            pitch = math.radians(-94 + 118 * max(1 - gone / 12, 0) ** 2)
            splay = Vec(math.cos(turn), 0, math.sin(turn)) * (0.03 * smoothstep(3, 12, gone))
            line.append(line[-1] + (Vec(0, math.sin(pitch), -math.cos(pitch)) + splay) * step)
        lines.append(line)
    return lines


def hairstyle(ray_count: int, point_count: int, end_height: float) -> list[list[Vec]]:
    """Guides from roots in a sunflower spiral, cut in layers: shorter on top and in front."""
    guides = []
    for i in range(ray_count):
        height = 1 - 2 * (i + 0.5) / ray_count
        turn = i * math.pi * (3 - math.sqrt(5))
        level = math.sqrt(1 - height * height)
        direction = Vec(level * math.sin(turn), height, level * math.cos(turn))
        root = exit_point(bust, Vec(0, 2, 0), direction)
        if scalp(root) > 0.05:
            shorter = 3 * smoothstep(0, 10, root.y) + 4 * smoothstep(-4, 7, root.z)
            guides.append(guide(root, end_height + shorter, point_count))
    return guides
