"""Geometry for the measures. Points are arrays of (time, strand, point, xyz), in cm."""

import dataclasses

import numpy as np


def norm(vectors):
    return np.sqrt(dot(vectors, vectors))


def dot(a, b):
    return np.einsum("...i,...i->...", a, b)


def distance_to_segments(a, b):
    """From the origin to each segment from a to b."""
    along = b - a
    share = np.clip(-dot(a, along) / np.maximum(dot(along, along), 1e-30), 0, 1)
    return norm(a + share[..., None] * along)


@dataclasses.dataclass
class Track:
    """A position that moves on straight lines between keys at whole frames."""

    keys: list

    @staticmethod
    def still(position):
        return Track([(1, position)])

    def at(self, frames):
        times, positions = zip(*self.keys, strict=True)
        axes = np.array(positions, float).T
        return np.stack([np.interp(frames, times, axis) for axis in axes], -1)

    def relative(self, P, frames):
        return P - self.at(frames)[:, None, None]


@dataclasses.dataclass
class Wall:
    """All that lies behind a plane: a plate too wide for any strand to go round."""

    track: Track
    normal: np.ndarray

    def depth(self, P, frames):
        return -dot(self.track.relative(P, frames), self.normal)


@dataclasses.dataclass
class Ball:
    track: Track
    radius: float

    def depth(self, P, frames):
        return self.radius - norm(self.track.relative(P, frames))


@dataclasses.dataclass
class Box:
    track: Track
    size: tuple

    def depth(self, P, frames):
        return (np.divide(self.size, 2) - np.abs(self.track.relative(P, frames))).min(-1)


@dataclasses.dataclass
class Ring:
    """A torus about the y axis."""

    track: Track
    radius: float
    tube: float

    def depth(self, P, frames):
        x, y, z = np.moveaxis(self.track.relative(P, frames), -1, 0)
        return self.tube - np.hypot(np.hypot(x, z) - self.radius, y)


@dataclasses.dataclass
class Bar:
    """A cylinder along z, too long for any strand to go round its ends."""

    track: Track
    radius: float

    def depth(self, P, frames):
        """Of the span that ends at each point."""
        flat = self.track.relative(P, frames)[..., :2]
        before = np.concatenate([flat[:, :, :1], flat[:, :, :-1]], 2)
        return self.radius - distance_to_segments(before, flat)

    def crossings(self, P, frames):
        """Which strands passed through the axis in each step between frames.

        The angle that a strand spans about the axis changes only as its ends move, unless it
        crosses. A tip that came near enough to have gone round gets the benefit of the doubt.
        """
        flat = self.track.relative(P, frames)[..., :2]
        z = flat[..., 0] + 1j * flat[..., 1]
        spanned = np.angle(z[:, :, 1:] * z[:, :, :-1].conj()).sum(-1)
        turned = np.angle(z[1:] * z[:-1].conj())
        jump = np.diff(spanned, axis=0) - (turned[..., -1] - turned[..., 0])
        clearance = distance_to_segments(flat[:-1, :, -1], flat[1:, :, -1])
        return (np.abs(jump) > np.pi) & (clearance > norm(np.diff(P[:, :, -1], axis=0)))


def triangles_of(offsets, corners):
    """A fan for each face, as rows of three point indices."""
    faces = zip(offsets[:-1].tolist(), offsets[1:].tolist(), strict=True)
    return corners[[(a, i, i + 1) for a, end in faces for i in range(a + 1, end - 1)]]


def winding_numbers(points, triangles):
    """The solid angle that the triangles (n, 3, xyz) fill from each point, in whole spheres."""
    a, b, c = (triangles[None, :, i] - points[:, None] for i in range(3))
    la, lb, lc = norm(a), norm(b), norm(c)
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    below = la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb
    return np.arctan2(dot(a, normals), below).sum(-1) / (2 * np.pi)


def distance_to_triangles(point, triangles):
    corners = triangles - point
    following = np.roll(corners, -1, 1)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    over = (dot(np.cross(corners, following), normals[:, None]) > 0).all(-1)
    heights = np.abs(dot(corners[over, 0], normals[over])) / norm(normals[over])
    return min(distance_to_segments(corners, following).min(), heights.min(initial=np.inf))


def depth_in_mesh(points, triangles):
    """How far each point is from the surface if it is inside, and else 0."""
    depths = np.zeros(len(points))
    for i in np.flatnonzero(winding_numbers(points, triangles) > 0.75):
        depths[i] = distance_to_triangles(points[i], triangles)
    return depths
