"""Animated bodies, and measures of them that share nothing with the operators."""

import os
import pathlib
import subprocess

import numpy as np
import shapes

ROOT = pathlib.Path(__file__).resolve().parents[2]
DATA = pathlib.Path(os.environ.get("MANE_TEST_DATA", ROOT.parent / "shared/data"))
COUNTER = pathlib.Path(os.environ["MANE"]).parents[1] / "tests/count_crossings"

# The file, the clip and its length in frames. All but the first are test data.
CHARACTERS = {
    "figure": (ROOT / "graphs/assets/figure.glb", "Swing", 48),
    "fox_survey": (DATA / "gltf/Fox.glb", "Survey", 83),
    "fox_walk": (DATA / "gltf/Fox.glb", "Walk", 36),
    "fox_run": (DATA / "gltf/Fox.glb", "Run", 56),
    "cesium_man": (DATA / "gltf/CesiumMan.glb", "0", 49),
}


def add_character(builder, name, size=100, **params):
    """Adds `body`, and `soft`, which resolves it. Returns the last frame."""
    path, clip, frames = CHARACTERS[name]
    played = builder.add("played", "read_mesh", path=path, animation=clip, loop=True)
    bound = builder.add("bound", "read_mesh", path=path, animation="none")
    body = builder.add("body", "fit", geometry=played, size=size)
    rest = builder.add("rest", "fit", geometry=bound, reference=played, size=size)
    builder.add("soft", "soft_collider", mesh=body, rest_mesh=rest, **params)
    return frames


def triangles_of(mesh):
    return shapes.triangles_of(mesh.offsets, mesh.whole["vertices"])


def count_crossings(triangles, poses):
    """For each pose, the pairs of triangles that cross."""
    counts = np.array([len(triangles), len(poses[0]), len(poses)], np.int32)
    data = (counts, np.asarray(triangles, np.int32), np.asarray(poses, np.float32))
    printed = subprocess.check_output([COUNTER], input=b"".join(part.tobytes() for part in data))
    return np.array(printed.split(), int)


def play(graph, node, frames):
    return np.array([graph.evaluate(node, frame).P for frame in frames])


def count_inside(points, triangles):
    """How many of the points have a winding number over a half, about the triangles (n, 3, xyz).

    It counts the signed crossings of a ray along x, which is exact for a closed mesh.
    """
    points = points.astype(float)
    points = points[np.argsort(points[:, 1])]
    winding = np.zeros(len(points), int)
    for corners in triangles.astype(float):
        first, end = np.searchsorted(points[:, 1], [corners[:, 1].min(), corners[:, 1].max()])
        z = points[first:end, 2]
        near = first + np.flatnonzero((z >= corners[:, 2].min()) & (z <= corners[:, 2].max()))
        arms = corners[:, None] - points[near]
        after = np.roll(arms, -1, 0)
        areas = arms[..., 1] * after[..., 2] - arms[..., 2] * after[..., 1]
        side = (areas > 0).all(0).astype(int) - (areas < 0).all(0)
        ahead = (np.roll(areas, -1, 0) * arms[..., 0]).sum(0) * side > 0
        winding[near] += side * ahead
    return np.count_nonzero(winding)
