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

    def cross(self, other: Vec) -> Vec:
        return Vec(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )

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


def mix(a: Vec, b: Vec, share: float) -> Vec:
    return a + (b - a) * share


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


def tube(spine: Sequence[Vec], radii: Sequence[float], sides: int) -> Mesh:
    """A closed mesh round a line, with a ring and a radius at each point but the two ends."""
    rings = []
    across = Vec(0.36, 0.48, 0.8)
    turns = [2 * math.pi * i / sides for i in range(sides)]
    for i, radius in enumerate(radii, 1):
        back = (spine[i - 1] - spine[i + 1]).unit()
        across = (across - back * across.dot(back)).unit()
        other = back.cross(across)
        rings.append(
            [spine[i] + (across * math.cos(t) + other * math.sin(t)) * radius for t in turns]
        )
    return loft(spine[0], rings, spine[-1])


def nodes_inside(shape: Shape, low: Vec, high: Vec, cell: float) -> set[tuple[int, ...]]:
    """Of a grid in the box. Far from the surface, one look settles several."""
    counts = [int(size / cell) + 1 for size in astuple(high - low)]
    inside: set[tuple[int, ...]] = set()
    for i, j in itertools.product(range(counts[0]), range(counts[1])):
        k = 0
        while k < counts[2]:
            distance = shape(low + Vec(i, j, k) * cell)
            alike = 1 + int(0.5 * abs(distance) / cell)
            if distance < 0:
                inside.update((i, j, k + more) for more in range(alike))
            k += alike
    return inside


def bridge_diagonals(inside: set[tuple[int, ...]]) -> None:
    """Adds a node beside two that touch only across a square, where four faces would meet."""
    waiting = sorted(inside)
    for node in waiting:
        for axis, u, v in itertools.product(range(3), (1, -1), (1, -1)):
            first, second = stepped(node, axis, u), stepped(node, (axis + 1) % 3, v)
            if stepped(second, axis, u) in inside and inside.isdisjoint((first, second)):
                inside.add(first)
                waiting.append(first)


def stepped(node: tuple[int, ...], axis: int, way: int) -> tuple[int, ...]:
    return (*node[:axis], node[axis] + way, *node[axis + 1 :])


def wrap(shape: Shape, low: Vec, high: Vec, cell: float) -> Mesh:
    """A closed mesh of quads round any shape within the box: a surface net."""
    inside = nodes_inside(shape, low, high, cell)
    bridge_diagonals(inside)
    cells: dict[tuple[int, ...], int] = {}
    faces = []
    for node, axis, way in itertools.product(sorted(inside), range(3), (1, -1)):
        if stepped(node, axis, way) in inside:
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
