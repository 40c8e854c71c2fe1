"""Tips stick to the mesh in `script_inputs` and ride it, until it leaves their strands' reach."""

import mane
import numpy as np


def triangles_of(mesh: mane.Value) -> mane.Array:
    """The points of each triangle, in fans."""
    vertices, offsets = mesh.whole["vertices"], mesh.offsets
    first = np.repeat(offsets[:-1], np.diff(offsets))
    corner = np.flatnonzero(np.arange(len(vertices)) - first >= 2)
    return np.stack([vertices[first[corner]], vertices[corner - 1], vertices[corner]], axis=1)


def nearest_on(corners: mane.Array, place: mane.Array) -> tuple[int, mane.Array]:
    """The nearest triangle, and the weights of its corners at the nearest point."""
    edges = np.roll(corners, -1, axis=1) - corners
    away = place - corners
    along = (away * edges).sum(axis=2) / (np.square(edges).sum(axis=2) + 1e-30)
    along = along.clip(0, 1)[:, :, None]
    on_edges = (1 - along) * np.eye(3) + along * np.roll(np.eye(3), -1, axis=0)

    normals = np.cross(edges[:, 0], edges[:, 1])[:, None]
    areas = np.roll((np.cross(edges, away) * normals).sum(axis=2), -1, axis=1)
    within = (areas > 0).all(axis=1, keepdims=True)
    on_face = np.where(within, areas / (areas.sum(axis=1, keepdims=True) + 1e-30), on_edges[:, 0])

    candidates = np.concatenate([on_edges, on_face[:, None]], axis=1)
    triangle, which = divmod(int(np.square(candidates @ away).sum(axis=2).argmin()), 4)
    return triangle, candidates[triangle, which]


class AttachTips(mane.Script):
    distance = mane.Float(5, "Tips this near the mesh stick to it.", min=0, unit="cm", cm_power=1)
    ease = mane.Float(0.25, "How long they take to reach it.", min=1e-3, unit="s")
    reach = mane.Float(1, "A tip lets go this far from its root, in lengths of its strand.", min=0)

    def setup(self, sim: mane.Simulation) -> None:
        if [value.type for value in sim.inputs] != ["mesh"]:
            raise ValueError("wire one mesh to script_inputs")
        hair, mesh = sim.hair, sim.inputs[0]
        triangles = triangles_of(mesh)
        corners = mesh.P[triangles].astype(float)
        self.tips = hair.tips if len(triangles) else hair.tips[:0]
        found = [nearest_on(corners, place) for place in hair.P[self.tips]]
        self.corners = triangles[[triangle for triangle, _ in found]]
        self.weights = np.reshape([weights for _, weights in found], (-1, 3, 1))
        self.gaps = hair.P[self.tips] - self.anchors(mesh)
        self.lengths = hair.arc_length[self.tips]
        self.stuck = np.linalg.norm(self.gaps, axis=1) <= self.distance
        self.began = sim.seconds
        sim.note(f"{self.stuck.sum()} of {len(hair.tips)} tips stick to the mesh")

    def before_frame(self, sim: mane.Simulation) -> None:
        left = max(1 - (sim.seconds - self.began) / self.ease, 0)
        targets = self.anchors(sim.inputs[0]) + left * self.gaps
        roots = sim.groom.P[sim.groom.roots[: len(self.tips)]]
        self.stuck &= np.linalg.norm(targets - roots, axis=1) <= self.reach * self.lengths
        sim.unpin(self.tips[~self.stuck])
        sim.pin(self.tips[self.stuck], to=targets[self.stuck])

    def anchors(self, mesh: mane.Value) -> mane.Array:
        return np.asarray((mesh.P[self.corners] * self.weights).sum(axis=1))
