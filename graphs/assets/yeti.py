"""A yeti with horns and a grin, and the maps for its hair. In centimetres, facing +Z.

Shapes give the left half. Those of the head are in a space of its own: see `on_head`.
"""

import math

from sculpt import (
    Mesh,
    Vec,
    carve,
    ellipsoid,
    join,
    limb,
    mix,
    normal_at,
    smoothstep,
    tube,
    wrap,
)

HEAD, HEAD_SCALE = Vec(0, 180, 12), 1.2
SHOULDER, ELBOW, WRIST = Vec(43, 139, -2), Vec(71, 109, -5), Vec(88, 78, 10)
HIP, KNEE, ANKLE = Vec(19, 68, 0), Vec(26, 40, 7), Vec(28, 12, -2)
PALM = Vec(92, 67, 14)
EYE, EYE_RADIUS = Vec(6.1, 1.9, 12.2), 3.7
HORN_BASE = Vec(12, 12, 3)


def on_head(point: Vec) -> Vec:
    return (Vec(abs(point.x), point.y, point.z) - HEAD) * (1 / HEAD_SCALE)


def torso(p: Vec) -> float:
    d = ellipsoid(p, Vec(0, 76, -1), Vec(30, 22, 24))
    d = join(d, ellipsoid(p, Vec(0, 95, 6), Vec(34, 31, 31)), 6)  # belly
    d = join(d, ellipsoid(p, Vec(0, 128, -2), Vec(37, 26, 27)), 8)  # chest
    d = join(d, ellipsoid(p, Vec(16, 130, 13), Vec(18, 14, 14)), 4)  # breast
    d = join(d, limb(p, Vec(0, 146, -6), Vec(30, 141, -4), 15, 12), 6)  # yoke
    return join(d, limb(p, Vec(0, 148, -2), Vec(0, 172, 6), 14, 13), 6)  # neck


def hand(p: Vec) -> float:
    d = ellipsoid(p, PALM, Vec(6.5, 10.5, 11))
    for fan in (-1, 0, 1):
        base = PALM + Vec(1.5, -6 + fan, 1 + 7.5 * fan)
        knuckle = base + Vec(0.5, -9, 1.5 + 3.6 * fan)
        tip = knuckle + Vec(-6, -6, 0.5 + 1.4 * fan)
        d = join(d, min(limb(p, base, knuckle, 3.9, 3.7), limb(p, knuckle, tip, 3.7, 3.2)), 2)
    return join(d, limb(p, PALM + Vec(-3, 4, 6), PALM + Vec(-10, -1, 16), 4.8, 3.4), 3)  # thumb


def arm(p: Vec) -> float:
    d = join(limb(p, SHOULDER, ELBOW, 14.5, 11), ellipsoid(p, SHOULDER, Vec(17, 16, 16)), 4)
    bulge = mix(ELBOW, WRIST, 0.4)
    d = join(d, min(limb(p, ELBOW, bulge, 10, 12.5), limb(p, bulge, WRIST, 12.5, 8)), 4)
    return join(d, hand(p), 4) if p.y < 90 and p.x > 50 else d


def foot(p: Vec) -> float:
    d = ellipsoid(p, Vec(30, 5, 6), Vec(12, 8.5, 20))
    for fan in (-1, 0, 1):
        toe = Vec(32.5 + 8.6 * fan, 4, 24 - 2 * abs(fan) - fan)
        d = join(d, ellipsoid(p, toe, Vec(4.3, 4.8, 6.5)), 1.5)
    return carve(d, p.y, 2)


def leg(p: Vec) -> float:
    d = join(limb(p, HIP, KNEE, 16.5, 13), limb(p, KNEE, ANKLE, 12.5, 10), 2)
    return join(d, foot(p), 5) if p.y < 30 else d


def grin(p: Vec) -> float:
    bowed = Vec(p.x, p.y - 0.036 * p.x * p.x, p.z + 0.045 * p.x * p.x)
    return ellipsoid(bowed, Vec(0, -10.4, 19), Vec(11, 2.7, 7))


def skull(p: Vec) -> float:
    d = ellipsoid(p, Vec(0, 3.5, -1), Vec(16, 16, 17))
    return join(d, ellipsoid(p, Vec(0, -8, 5), Vec(15.5, 11.5, 14.5)), 4)


def head(point: Vec) -> float:
    d = skull(point)
    if point.z < 2 or d > 8:
        return d
    p = Vec(math.hypot(point.x, 0.4), point.y, point.z)
    d = join(d, ellipsoid(p, Vec(0, -14.2, 12), Vec(9.5, 4.6, 8.6)), 2)  # jaw
    d = join(d, ellipsoid(p, Vec(9.6, -3.4, 11.6), Vec(4.8, 3.6, 4.4)), 1.6)  # cheek
    d = carve(d, ellipsoid(p, Vec(6.2, 2, 15.4), Vec(4, 3.4, 4.2)), 1.6)  # eye socket
    d = join(d, limb(p, Vec(2.6, 6.2, 14.8), Vec(10, 7.2, 11.8), 2.3, 2), 2)  # brow
    d = join(d, limb(p, Vec(0, 3, 14.6), Vec(0, -1.6, 17.6), 1.7, 2.4), 1.5)  # bridge
    d = join(d, nose(p), 1)
    d = carve(d, ellipsoid(p, Vec(2.6, -4.4, 20.4), Vec(1.3, 1, 1.7)), 0.8)  # nostril
    return carve(d, grin(p), 1.2)


def nose(p: Vec) -> float:
    wing = ellipsoid(p, Vec(3.4, -3.4, 18), Vec(2.4, 2, 2.4))
    return join(ellipsoid(p, Vec(0, -2.5, 18.8), Vec(3.6, 2.6, 3)), wing, 1)


def body(point: Vec) -> float:
    p = Vec(abs(point.x), point.y, point.z)
    d = torso(p) if p.y > 35 else leg(p)
    if 35 < p.y < 110:
        d = join(d, leg(p), 5)
    if p.x > 12 and p.y > 25:
        d = join(d, arm(p), 5)
    return join(d, head(on_head(p)) * HEAD_SCALE, 4) if p.y > 135 else d


def body_mesh() -> Mesh:
    """Wrapped in a space that magnifies the face, which so gets the smallest quads."""
    face = HEAD + Vec(0, -4, 18)

    def scale(q: Vec) -> float:
        reach = q.length() + 1e-9
        return 1 - 36 * math.tanh(0.74 * reach / 36) / reach

    def magnified(q: Vec) -> float:
        return body(face + q * scale(q)) / scale(q)

    mesh = wrap(magnified, Vec(-129.2, -222, -100), Vec(130, 74, 36), 3.4)
    points = [face + q * scale(q) for q in mesh.points]
    return Mesh([p - normal_at(body, p) * body(p) for p in points], mesh.faces)


def bare_face(point: Vec) -> float:
    """Negative within the outline of the face, which dips to a peak between the brows."""
    p = on_head(point)
    eyes = ellipsoid(p, Vec(5.6, 3.2, 14), Vec(8.4, 8, 11))
    return join(eyes, ellipsoid(p, Vec(0, -8, 16), Vec(15, 9.6, 12.5)), 2)


def mane(point: Vec) -> float:
    """1 where long hair grows: round the face, and down the nape."""
    lowest = 160 - 14 * smoothstep(4, -14, point.z) + 10 * smoothstep(16, 28, abs(point.x))
    off_horn = smoothstep(4, 5.5, (on_head(point) - HORN_BASE).length())
    off_face = smoothstep(0.8, 2.2, bare_face(point))
    chin = smoothstep(2, 0.5, head(on_head(point))) if point.y > 150 else 0
    return max(smoothstep(lowest - 2, lowest + 2, point.y), chin) * off_face * off_horn


def fur(point: Vec) -> float:
    """The length of the fur, about 1 on the trunk, and 0 on bare skin."""
    p = Vec(abs(point.x), point.y, point.z)
    if p.y > 150 and head(on_head(p)) < 2:
        return smoothstep(-0.6, 3.5, bare_face(p)) * 0.7
    if p.x > 55 and p.y < 125:
        along = (p - ELBOW).dot((WRIST - ELBOW).unit())
        return (1 + 0.6 * smoothstep(-8, 14, along)) * smoothstep(40, 31, along)
    belly = smoothstep(8, -6, ellipsoid(p, Vec(0, 100, 34), Vec(25, 32, 22)))
    shoulders = smoothstep(120, 145, p.y)
    return (1 - 0.5 * belly + 0.3 * shoulders) * smoothstep(9, 19, p.y)


def skin_color(point: Vec) -> Vec:
    """Linear. Under the hair it is near the colour of the roots."""
    p = on_head(point)
    color = Vec(0.1, 0.19, 0.32)
    fingers = smoothstep(14, 26, (Vec(abs(point.x), point.y, point.z) - WRIST).length())
    color = mix(color, Vec(0.035, 0.065, 0.14), fingers * (abs(point.x) > 65))
    if p.y > -22 and p.z > 4:
        muzzle = smoothstep(3, -3, ellipsoid(p, Vec(0, -9, 18), Vec(11, 8, 8)))
        color = mix(color, Vec(0.2, 0.32, 0.45), muzzle)
        color = mix(color, Vec(0.04, 0.07, 0.16), smoothstep(6, 3.8, (p - EYE).length()))
        color = mix(color, Vec(0.03, 0.05, 0.12), smoothstep(0.9, 0, nose(p)))
        inside = smoothstep(0.5, 0.1, grin(p)) * smoothstep(-0.2, -1.2, skull(p))
        color = mix(color, Vec(0.06, 0.006, 0.012), inside)
    color = mix(color, Vec(0.5, 0.5, 0.52), smoothstep(0.1, 0.5, fur(point)))
    return mix(color, Vec(0.12, 0.025, 0.008), smoothstep(0.5, 1, mane(point)))


Part = tuple[Mesh, list[Vec]]
"""A mesh in the head's space, and the colours of its points."""

IVORY = Vec(0.8, 0.72, 0.55)


def banded(spine: list[Vec], radii: list[float], colors: list[Vec], sides: int) -> Part:
    """A tube with a colour for each ring."""
    rings = [color for color in colors for _ in range(sides)]
    return tube(spine, radii, sides), [*rings, colors[0], colors[-1]]


def ball(axis: Vec, radius: float, bands: dict[int, Vec]) -> Part:
    """Round the eye's centre, with a ring of some colour at each angle from `axis`."""
    angles = [math.radians(degrees) for degrees in bands]
    heights = [1, *map(math.cos, angles), math.cos(angles[-1]) - 0.01]
    spine = [EYE + axis.unit() * (radius * height) for height in heights]
    return banded(spine, [radius * math.sin(a) for a in angles], list(bands.values()), 20)


def eye() -> list[Part]:
    black, white, lid = Vec(0.004, 0.004, 0.004), Vec(0.85, 0.83, 0.78), Vec(0.07, 0.13, 0.25)
    iris = {17: Vec(0.75, 0.33, 0.03), 26: Vec(0.45, 0.13, 0.01), 30: Vec(0.03, 0.01, 0.004)}
    bands = {7: black, 15: black, **iris, 32: white, 48: white, 70: white, 100: white}
    lids = {20: lid, 40: lid, 60: lid, 74: lid, 80: black}
    return [
        ball(Vec(0.02, 0.02, 1), EYE_RADIUS, bands),
        ball(Vec(-0.04, 1, -0.3), EYE_RADIUS + 0.3, lids),
        ball(Vec(0.2, 0.14, 1), EYE_RADIUS + 0.05, {3: Vec(1, 1, 1), 6: Vec(1, 1, 1)}),
    ]


def spike(points: tuple[Vec, Vec, Vec, Vec], radius: float, ring_count: int) -> Part:
    """An ivory cone along a Bézier curve."""
    a, b, c, d = points
    shares = [i / (ring_count + 1) for i in range(ring_count + 2)]
    spine = [
        mix(mix(mix(a, b, t), mix(b, c, t), t), mix(mix(b, c, t), mix(c, d, t), t), t)
        for t in shares
    ]
    radii = [radius * (1 - t * t) ** 0.8 for t in shares[1:-1]]
    return banded(spine, radii, [IVORY] * ring_count, 12)


def horn() -> Part:
    curve = (HORN_BASE - Vec(4, 3, 0), Vec(27, 17, 2), Vec(36, 25, 6), Vec(24, 38, 9))
    mesh, _ = spike(curve, 4.8, 36)
    for ring in range(0, 30, 3):  # grooves
        points = mesh.points[12 * ring : 12 * ring + 12]
        middle = sum(points, Vec(0, 0, 0)) * (1 / 12)
        mesh.points[12 * ring : 12 * ring + 12] = [mix(p, middle, 0.13) for p in points]
    dark = Vec(0.035, 0.03, 0.04)
    return mesh, [mix(dark, IVORY * 0.7, smoothstep(14, 42, p.y)) for p in mesh.points]


def teeth() -> list[Part]:
    tusk = (Vec(6, -13.5, 15.5), Vec(6.4, -11, 18), Vec(7, -8.5, 19.6), Vec(7.6, -5.2, 19))
    parts = [spike(tusk, 1.7, 8)]
    for x in (1.15, 3.4, 5.6, 7.6):
        top = Vec(x, -6.6 + 0.03 * x * x, 17.4 - 0.052 * x * x)
        spine = [top + Vec(0, -drop, 0) for drop in (0, 0.4, 1.8, 2.8, 3.1, 3.2)]
        parts.append(banded(spine, [1, 1.2, 1.15, 0.8], [IVORY] * 4, 8))
    return parts


def trim_mesh() -> Part:
    """Eyes, horns and teeth, on both sides and in the body's space."""
    whole, colors = Mesh([], []), []
    for mesh, part_colors in (*eye(), horn(), *teeth()):
        for side in (1, -1):
            whole.faces += [[len(whole.points) + i for i in face[::side]] for face in mesh.faces]
            whole.points += [HEAD + Vec(side * p.x, p.y, p.z) * HEAD_SCALE for p in mesh.points]
            colors += part_colors
    return whole, colors
