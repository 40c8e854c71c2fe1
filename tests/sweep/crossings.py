"""Finds strands that pass through each other, in exact arithmetic.

Between two poses, points move on straight lines. Two segments meet when the volume that their ends
span is zero and the lines' nearest points lie within both. They do not while one lies wholly
beside the other's line, which settles those that are parallel. All of these are polynomials in
time. A span of time is clear when their Bernstein coefficients rule a meeting out, and is halved
otherwise.
"""

import math

import numpy as np

# A pair that is still in doubt over so short a time counts as crossing.
HALVINGS = 48


def times(p, q):
    """The product of polynomials, whose coefficients are those of t^k (1 - t)^(n - k)."""
    product = [0] * (len(p) + len(q) - 1)
    for i, a in enumerate(p):
        for j, b in enumerate(q):
            product[i + j] = product[i + j] + a * b
    return product


def minus(p, q):
    return [a - b for a, b in zip(p, q, strict=True)]


def cross(u, v):
    return [minus(times(u[k - 2], v[k - 1]), times(u[k - 1], v[k - 2])) for k in range(3)]


def dot(u, v):
    return [sum(terms) for terms in zip(*map(times, u, v), strict=True)]


def edge_vectors(ends):
    """`ends` is by end (a0, a1, b0, b1), axis and pose."""
    return [list(map(minus, ends[to], ends[start])) for start, to in ((0, 1), (2, 3), (0, 2))]


def halves(p):
    """The polynomial on each half of the time, times a positive number."""
    degree = len(p) - 1

    def first_half(q):
        return [
            sum(q[i] * math.comb(degree - i, k - i) << (degree - k) for i in range(k + 1))
            for k in range(degree + 1)
        ]

    return first_half(p), first_half(p[::-1])[::-1]


def may_meet(polynomials, halvings):
    volume, near_side, far_side, *margins = polynomials
    if min(volume) > 0 or max(volume) < 0 or min(near_side + far_side) > 0:
        return False
    if any(max(margin) < 0 for margin in margins):
        return False
    return halvings == 0 or any(
        may_meet(half, halvings - 1) for half in zip(*map(halves, polynomials), strict=True)
    )


def segments_meet(ends):
    """`ends` is an array by end, axis and pose. Segments on one line stay in doubt."""
    whole = [[[int(math.ldexp(x, 200)) for x in axis] for axis in end] for end in ends.tolist()]
    a, b, offset = edge_vectors(whole)
    normal = cross(a, b)
    area = dot(normal, normal)
    aside = cross(offset, a)
    near_side = dot(aside, aside)
    along = [dot(cross(offset, b), normal), dot(aside, normal)]
    sides = [near_side, minus(near_side, along[1])]
    margins = along + [minus(area, part) for part in along]
    return may_meet([dot(offset, normal), *sides, *margins], HALVINGS)


def crossings(before, after):
    """The pairs of (strand, segment) that meet, in arrays by strand, point and axis."""
    poses = np.stack([before, after], axis=-1).astype(np.float64)
    per_strand = poses.shape[1] - 1
    ends = np.stack([poses[:, :-1], poses[:, 1:]], axis=2).reshape(-1, 2, 3, 2)
    low, high = ends.min(axis=1), ends.max(axis=1)
    strand = np.arange(len(ends)) // per_strand
    near = strand[:, None] < strand
    for axis in range(3):
        reaches = (low[:, None, axis, 0] <= high[:, axis, 0]) | (
            low[:, None, axis, 1] <= high[:, axis, 1]
        )
        near &= reaches & reaches.T
    first, second = np.nonzero(near)
    pairs = np.concatenate([ends[first], ends[second]], axis=1)

    # Doubles settle the pairs whose volume is far from zero.
    a, b, offset = edge_vectors(np.moveaxis(pairs, 0, -1))
    volume = np.array(dot(offset, cross(a, b)))
    rounding = 1e-12 * np.abs([a, b, offset]).max(axis=(0, 1, 2)) ** 3
    doubtful = ~((volume > rounding).all(axis=0) | (volume < -rounding).all(axis=0))
    return [
        (divmod(int(first[k]), per_strand), divmod(int(second[k]), per_strand))
        for k in np.nonzero(doubtful)[0]
        if segments_meet(pairs[k])
    ]
