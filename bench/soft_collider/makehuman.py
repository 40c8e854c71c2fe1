"""MakeHuman's base mesh, skinned here: it presses its arms in, bends its knees deep, and holds."""

import json
from pathlib import Path
from typing import Any

import numpy as np

MOVING_FRAMES = 20
FRAMES = 24
PC2_HEADER = np.dtype("S12,<i4,<i4,<f4,<f4,<i4")


def read(path: Path) -> tuple[Any, Any, dict[str, Any]]:
    """The body's points in cm, its triangles, and the middle of each joint's marker."""
    points: list[list[float]] = []
    groups: dict[str, list[list[int]]] = {}
    faces: list[list[int]] = []
    for kind, *words in (line.split() for line in path.read_text().splitlines() if line.strip()):
        if kind == "v":
            points.append([10 * float(word) for word in words])
        elif kind == "g":
            faces = groups.setdefault(words[0], [])
        elif kind == "f":
            faces.append([int(word.split("/")[0]) - 1 for word in words])
    P = np.array(points)
    quads = np.array(groups["body"])
    joints = {name[6:]: P[np.unique(f)].mean(0) for name, f in groups.items() if "joint" in name}
    return P[: quads.max() + 1], quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), joints


def ease(low: float, high: float, value: Any) -> Any:
    t = np.clip((value - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def turned(P: Any, weights: Any, pivot: Any, axis: int, degrees: float) -> Any:
    """Linear blend skinning, for one joint."""
    u, v = (axis + 1) % 3, (axis + 2) % 3
    z = (P[:, u] - pivot[u] + 1j * (P[:, v] - pivot[v])) * (np.exp(1j * np.radians(degrees)) - 1)
    moved = P.copy()
    moved[:, u] += weights * z.real
    moved[:, v] += weights * z.imag
    return moved


def pose(rest: Any, joints: dict[str, Any], share: float) -> Any:
    P = rest
    for name, side in ("l", 1), ("r", -1):
        shoulder, knee = joints[f"{name}-shoulder"], joints[f"{name}-knee"]
        x, below = side * rest[:, 0], shoulder[1] - rest[:, 1]
        beyond_flank = x - abs(shoulder[0]) - 0.12 * np.maximum(below - 12, 0)
        width = np.interp(below, [0, 14], [5, 1.5])
        arm = ease(-1, 1, beyond_flank / width) * (below < 60)
        P = turned(P, arm, shoulder, 2, -side * 44 * share)
        P = turned(P, ease(-5, 5, knee[1] - rest[:, 1]) * (x > 0), knee, 0, 135 * share)
    return P


def write_cache(path: Path, poses: Any) -> None:
    header = np.array([(b"POINTCACHE2", 1, poses.shape[1], 1, 1, len(poses))], PC2_HEADER)
    path.write_bytes(header.tobytes() + poses.astype("<f4").tobytes())


def read_cache(path: Path) -> Any:
    points = np.fromfile(path, PC2_HEADER, 1)[0][2]
    return np.fromfile(path, "<f4", offset=PC2_HEADER.itemsize).reshape(-1, points, 3)


def write_shot(source: Path, folder: Path) -> None:
    """Writes body.json and body.pc2."""
    rest, triangles, joints = read(source)
    shares = ease(0, MOVING_FRAMES - 1, np.arange(FRAMES))
    poses = np.array([pose(rest, joints, share) for share in shares], np.float32)
    mesh = {
        "type": "mesh",
        "offsets": list(range(0, triangles.size + 1, 3)),
        "vertices": triangles.ravel().tolist(),
        "point": {"P": poses[0].tolist()},
    }
    (folder / "body.json").write_text(json.dumps(mesh))
    write_cache(folder / "body.pc2", poses)
