"""The settings of a graph that results may depend on."""

import dataclasses

import numpy as np

from mane import _abi
from mane.value import Array


@dataclasses.dataclass(frozen=True)
class Scene:
    fps: float
    first_frame: float
    rest_frame: float
    density: float
    units: str
    units_per_cm: float
    up: str

    @property
    def up_vector(self) -> Array:
        return np.array([axis == self.up for axis in "xyz"], float)

    def seconds_at(self, frame: float) -> float:
        return (frame - self.first_frame) / self.fps


def read_scene(scene: _abi.Scene) -> Scene:
    return Scene(
        fps=scene.fps,
        first_frame=scene.first_frame,
        rest_frame=scene.rest_frame,
        density=scene.density,
        units=_abi.decode(scene.units),
        units_per_cm=scene.units_per_cm,
        up="xyz"[scene.up],
    )
