"""Blender's units and axes, and a graph's."""

import dataclasses
from typing import Any

import mane
import numpy as np

Z_UP_TO_Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


@dataclasses.dataclass(frozen=True)
class Space:
    cm_per_blender_unit: float
    units_per_cm: float
    up: str

    @property
    def scale(self) -> float:
        """The graph's units in one of Blender's."""
        return self.cm_per_blender_unit * self.units_per_cm

    @property
    def to_graph(self) -> mane.Array:
        """A 4 by 4 matrix, from Blender's world."""
        matrix = np.identity(4)
        matrix[:3, :3] = self.scale * (Z_UP_TO_Y_UP if self.up == "y" else np.identity(3))
        return matrix

    @property
    def to_blender(self) -> mane.Array:
        return np.linalg.inv(self.to_graph)

    def place(self, points: mane.Array, matrix_world: Any) -> mane.Array:
        """An object's points, in the graph's scene."""
        matrix = self.to_graph @ np.array(matrix_world)
        return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3], np.float32)
