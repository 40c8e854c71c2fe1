"""The yeti's skeleton, its skin weights, and its clip: a crouch, a leap, and a shake."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass

import yeti
from sculpt import Mesh, Vec, limb, piecewise

LAST_FRAME = 48
SIDES = {"left": 1, "right": -1}


@dataclass
class Turn:
    """A unit quaternion."""

    axis: Vec
    w: float

    def __mul__(self, other: Turn) -> Turn:
        axis = other.axis * self.w + self.axis * other.w + self.axis.cross(other.axis)
        return Turn(axis, self.w * other.w - self.axis.dot(other.axis))

    def inverse(self) -> Turn:
        return Turn(self.axis * -1, self.w)

    def of(self, v: Vec) -> Vec:
        return (self * Turn(v, 0) * self.inverse()).axis


def about(axis: Vec, degrees: float) -> Turn:
    half = math.radians(degrees) / 2
    return Turn(axis.unit() * math.sin(half), math.cos(half))


def turned(nod: float = 0, twist: float = 0, lean: float = 0) -> Turn:
    return about(Vec(0, 1, 0), twist) * about(Vec(1, 0, 0), nod) * about(Vec(0, 0, 1), lean)


def between(start: Vec, end: Vec) -> Turn:
    middle = (start.unit() + end.unit()).unit()
    return Turn(start.unit().cross(middle), start.unit().dot(middle))


@dataclass
class Joint:
    parent: str | None
    place: Vec
    end: Vec
    radius: float
    """Of the flesh round its bone."""


def limb_joints(name: str, side: int) -> dict[str, Joint]:
    chains = {
        "chest": [
            ("arm", yeti.SHOULDER, yeti.ELBOW, 13),
            ("forearm", yeti.ELBOW, yeti.WRIST, 10),
            ("hand", yeti.WRIST, yeti.PALM + Vec(1, -15, 2), 10),
        ],
        "hips": [
            ("thigh", yeti.HIP, yeti.KNEE, 13),
            ("shin", yeti.KNEE, yeti.ANKLE, 10),
            ("foot", yeti.ANKLE, Vec(32, 3, 20), 10),
        ],
    }
    joints = {}
    for parent, chain in chains.items():
        for part, start, end, radius in chain:
            ends = [Vec(side * p.x, p.y, p.z) for p in (start, end)]
            joints[f"{name}_{part}"] = Joint(parent, ends[0], ends[1], radius)
            parent = f"{name}_{part}"
    return joints


JOINTS = {
    "hips": Joint(None, Vec(0, 78, 0), Vec(0, 84, 0), 27),
    "belly": Joint("hips", Vec(0, 96, 0), Vec(0, 104, 2), 33),
    "chest": Joint("belly", Vec(0, 120, 0), Vec(0, 134, -2), 33),
    "head": Joint("chest", Vec(0, 162, 4), Vec(0, 180, 14), 20),
    **limb_joints("left", 1),
    **limb_joints("right", -1),
}


def weights(mesh: Mesh) -> list[dict[int, float]]:
    """Each point starts on its nearest bone, and then shares with its neighbours."""
    neighbours: list[list[int]] = [[i] for i in range(len(mesh.points))]
    for face in mesh.faces:
        for k, index in enumerate(face):
            neighbours[index].append(face[k - 1])
    shares = [{nearest_bone(p): 1.0} for p in mesh.points]
    for _ in range(16):
        shares = [mean_of([shares[i] for i in around]) for around in neighbours]
    return [in_bytes(each) for each in shares]


def nearest_bone(p: Vec) -> int:
    distances = [limb(p, j.place, j.end, j.radius, j.radius) for j in JOINTS.values()]
    if p.y > 150 and yeti.head(yeti.on_head(p)) < 1:
        return list(JOINTS).index("head")
    return distances.index(min(distances))


def mean_of(rows: list[dict[int, float]]) -> dict[int, float]:
    total: dict[int, float] = {}
    for row in rows:
        for joint, share in row.items():
            total[joint] = total.get(joint, 0) + share / len(rows)
    return total


def in_bytes(shares: dict[int, float]) -> dict[int, float]:
    """The four heaviest, in 255ths that add up to 1."""
    steps = Counter({joint: int(255 * share) for joint, share in shares.items()}).most_common(4)
    heaviest, rest = steps[0][0], {joint: step / 255 for joint, step in steps[1:] if step}
    return {heaviest: 1 - sum(rest.values()), **rest}


# Frames and values, in centimetres and degrees. Frame 1 is the bind pose.
KEYS: dict[str, list[tuple[float, float]]] = {
    "rise": [(1, 0), (9, -15), (14, 0), (23, 0), (27, -13), (35, -4), (41, -8), (48, -3)],
    "sway": [(1, 0), (9, -3), (19, 0), (30, 5), (39, -5), (48, 0)],
    "nod": [(1, 0), (9, 15), (17, -9), (28, 13), (37, 0), (48, 3)],
    "twist": [(1, 0), (9, -18), (20, 14), (30, -18), (39, 18), (48, 4)],
    "lean": [(1, 0), (10, 4), (20, -6), (31, 7), (40, -6), (48, 0)],
    "head_nod": [(1, 0), (10, 2), (18, -4), (29, 0), (38, -6), (48, -3)],
    "head_twist": [(1, 0), (11, -10), (21, 8), (32, -16), (41, 16), (48, 0)],
    "left_lift": [(1, 0), (9, -39), (20, 36), (30, -38), (39, 2), (48, -34)],
    "right_lift": [(1, 0), (9, -39), (21, 30), (30, -6), (39, -39), (48, -34)],
    "left_swing": [(1, 0), (9, 4), (19, -16), (29, 2), (38, 16), (48, 4)],
    "right_swing": [(1, 0), (9, 4), (20, -10), (30, 16), (39, 2), (48, 4)],
    "left_bend": [(1, 0), (8, 74), (20, 44), (29, 72), (39, 24), (47, 66)],
    "right_bend": [(1, 0), (8, 74), (21, 36), (30, 24), (38, 72), (48, 66)],
}


def leap(frame: float) -> float:
    """The height of the feet."""
    return 24 * math.sin(math.pi * min(max((frame - 11) / 15, 0), 1)) ** 2


def leg_turns(name: str, hips: Vec, facing: Turn, height: float) -> dict[str, Turn]:
    """Bends the knee so that the foot stays level over its place."""
    thigh, shin = JOINTS[f"{name}_thigh"], JOINTS[f"{name}_shin"]
    upper, lower = thigh.end - thigh.place, shin.end - shin.place
    reach = shin.end + Vec(0, height, 0) - hips - facing.of(thigh.place - JOINTS["hips"].place)
    way, span = reach.unit(), reach.length()
    along = (upper.dot(upper) - lower.dot(lower) + span * span) / (2 * span)
    straight = (upper + lower).unit()
    forward = between(straight, way).of(upper - straight * upper.dot(straight)).unit()
    knee = way * along + forward * math.sqrt(max(upper.dot(upper) - along * along, 0))
    above, below = between(upper, knee), between(lower, reach - knee)
    return {
        f"{name}_thigh": facing.inverse() * above,
        f"{name}_shin": above.inverse() * below,
        f"{name}_foot": below.inverse(),
    }


def pose(frame: float) -> tuple[Vec, dict[str, Turn]]:
    """The place of the hips, and each joint's turn within its parent."""
    at = {name: piecewise(keys, frame) for name, keys in KEYS.items()}
    hips = JOINTS["hips"].place + Vec(at["sway"], at["rise"] + leap(frame), 0.4 * at["rise"])
    third = turned(at["nod"] / 3, at["twist"] / 3, at["lean"] / 3)
    turns = {"hips": third, "belly": third, "chest": third}
    turns["head"] = turned(at["head_nod"] - at["nod"] / 2, at["head_twist"], at["lean"])
    for name, side in SIDES.items():
        turns[f"{name}_arm"] = turned(nod=at[f"{name}_swing"], lean=side * at[f"{name}_lift"])
        turns[f"{name}_forearm"] = about(Vec(-0.8, -0.6 * side, 0), at[f"{name}_bend"])
        turns[f"{name}_hand"] = about(Vec(-0.8, -0.6 * side, 0), at[f"{name}_bend"] / 5)
        turns |= leg_turns(name, hips, third, 1.25 * leap(frame))
    return hips, turns
