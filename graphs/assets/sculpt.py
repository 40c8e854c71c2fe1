"""Modelling with signed distances: blend round shapes, then wrap a mesh around them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass


@dataclass(slots=True)
class Vec:
    x: float
    y: float
    z: float

    def __add__(self, other: Vec) -> Vec:
        return Vec(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: Vec) -> Vec:
        return Vec(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, scale: float) -> Vec:
        return Vec(self.x * scale, self.y * scale, self.z * scale)

    def dot(self, other: Vec) -> float:
        return self.x * other.x + self.y * other.y + self.z * other.z

    def length(self) -> float:
        return math.sqrt(self.dot(self))

    def unit(self) -> Vec:
        return self * (1 / self.length())


Shape = Callable[[Vec], float]
"""About the distance from a point to a surface; negative inside."""


@dataclass
class Mesh:
    points: list[Vec]
    faces: list[list[int]]


def smoothstep(low: float, high: float, value: float) -> float:
    t = min(max((value - low) / (high - low), 0.0), 1.0)
    return t * t * (3 - 2 * t)


def piecewise(knots: Sequence[tuple[float, float]], value: float) -> float:
    """Eases from knot to knot, and holds beyond the ends."""
    result = knots[0][1]
    for (x0, y0), (x1, y1) in zip(knots, knots[1:], strict=False):
        result += (y1 - y0) * smoothstep(x0, x1, value)
    return result


def ellipsoid(p: Vec, center: Vec, radii: Vec) -> float:
    d = p - center
    scaled = Vec(d.x / radii.x, d.y / radii.y, d.z / radii.z)
    slope = Vec(scaled.x / radii.x, scaled.y / radii.y, scaled.z / radii.z).length()
    size = scaled.length()
    return size * (size - 1) / slope if slope > 0 else -radii.x


def limb(p: Vec, start: Vec, end: Vec, start_radius: float, end_radius: float) -> float:
    span = end - start
    t = min(max((p - start).dot(span) / span.dot(span), 0.0), 1.0)
    return (p - start - span * t).length() - (start_radius + (end_radius - start_radius) * t)


def join(a: float, b: float, fillet: float) -> float:
    overlap = max(fillet - abs(a - b), 0.0) / fillet
    return min(a, b) - overlap * overlap * fillet / 4


def carve(a: float, b: float, fillet: float) -> float:
    return -join(-a, b, fillet)


def normal_at(shape: Shape, p: Vec) -> Vec:
    steps = (Vec(0.05, 0, 0), Vec(0, 0.05, 0), Vec(0, 0, 0.05))
    return Vec(*(shape(p + step) - shape(p - step) for step in steps)).unit()


def exit_point(shape: Shape, inside: Vec, direction: Vec) -> Vec:
    """Where a ray from within the shape first leaves it."""
    low, high = 0.0, 0.0
    while (depth := shape(inside + direction * high)) < 0:
        low, high = high, high + max(-0.5 * depth, 0.2)
    for _ in range(14):
        middle = (low + high) / 2
        low, high = (middle, high) if shape(inside + direction * middle) < 0 else (low, middle)
    return inside + direction * low


def loft(top: Vec, rings: Sequence[Sequence[Vec]], bottom: Vec) -> Mesh:
    """A closed mesh through rings that turn from +Z towards +X, listed from the top down."""
    count = len(rings[0])
    points = [p for ring in rings for p in ring] + [top, bottom]
    last_ring = (len(rings) - 1) * count
    faces = []
    for i in range(count):
        j = (i + 1) % count
        faces.append([len(points) - 2, i, j])
        faces += [[r + i, r + count + i, r + count + j, r + j] for r in range(0, last_ring, count)]
        faces.append([len(points) - 1, last_ring + j, last_ring + i])
    return Mesh(points, faces)


def wrap(shape: Shape, low: Vec, high: Vec, cell: float) -> Mesh:
    """A closed mesh of quads round any shape within the box: a surface net."""
    counts = [int(size / cell) + 1 for size in astuple(high - low)]
    nodes = itertools.product(*map(range, counts))
    inside = {node for node in nodes if shape(low + Vec(*node) * cell) < 0}
    cells: dict[tuple[int, ...], int] = {}
    faces = []
    for node, axis, way in itertools.product(sorted(inside), range(3), (1, -1)):
        if tuple(n + way * (k == axis) for k, n in enumerate(node)) in inside:
            continue
        face = []
        for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))[::way]:
            steps = {axis: way > 0, (axis + 1) % 3: u, (axis + 2) % 3: v}
            corner = tuple(n + steps[k] for k, n in enumerate(node))
            face.append(cells.setdefault(corner, len(cells)))
        faces.append(face)
    points = [low + (Vec(*corner) - Vec(0.5, 0.5, 0.5)) * cell for corner in cells]
    for _ in range(4):
        points = [p - normal_at(shape, p) * shape(p) for p in evened(points, faces)]
    return Mesh(points, faces)


def evened(points: Sequence[Vec], faces: Sequence[Sequence[int]]) -> list[Vec]:
    """Each point at the mean of its neighbours."""
    neighbours: list[list[Vec]] = [[] for _ in points]
    for face in faces:
        for k, index in enumerate(face):
            neighbours[index].append(points[face[k - 1]])
    return [sum(around, Vec(0, 0, 0)) * (1 / len(around)) for around in neighbours]
