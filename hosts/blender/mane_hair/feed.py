"""Provides a graph with Blender's objects and keyed settings, at the frames that it reads."""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from typing import Any

import mane

from . import settings, sources
from .recipe import Setting
from .sampler import Sampler
from .space import Space


@dataclasses.dataclass(frozen=True)
class Wiring:
    """What is sampled. While this stays equal and nothing is edited, the samples hold."""

    objects: dict[str, int]  # the `session_uid` for each input name
    keyed: tuple[Setting, ...]
    drivers: dict[str, str]
    channels: frozenset[str]
    joints: bool
    space: Space


class Feed:
    """Every frame that is read gets a sample of its own, so no result depends on earlier ones."""

    def __init__(self, graph: mane.Graph, wiring: Wiring) -> None:
        self.graph, self.wiring = graph, wiring
        self.provided: dict[str, set[float]] = {name: set() for name in wiring.objects}
        self._values: dict[float, dict[str, Any]] = {}
        self._weights: dict[tuple[str, int], dict[str, mane.Array]] = {}
        self._simulates = any(node.operator.can_simulate for node in graph.nodes.values())

    def withdraw(self) -> None:
        for name in self.provided:
            self.graph.withdraw(name)

    def forget_settings(self) -> None:
        self._values.clear()

    def needs(self, output: str, frames: Sequence[float]) -> dict[float, list[str]]:
        """The inputs to sample by frame, the rest frame first. Settings are read at all of them."""
        scene = self.graph.scene
        needs: dict[float, list[str]] = {scene.rest_frame: []}
        for name, frame in self.graph.forecast_inputs(output, frames):
            needs.setdefault(frame, []).extend([name] if name in self.provided else [])
        steps = range(int(scene.first_frame), math.ceil(max(frames)) + 1) if self._simulates else ()
        for frame in (*frames, *steps):
            needs.setdefault(frame, [])
        return needs

    def sample(
        self, needs: dict[float, list[str]], sampler: Sampler, hair: Any, objects: dict[str, Any]
    ) -> Iterator[float]:
        """Yields the share that is done after each frame."""
        for done, (frame, names) in enumerate(needs.items(), 1):
            missing = [name for name in names if frame not in self.provided[name]]
            if not missing and (frame in self._values or not self.wiring.keyed):
                continue
            evaluation = sampler.go_to(frame)
            for name in missing:
                value = self._read(name, objects[name].evaluated_get(evaluation))
                self.graph.provide(name, value, frame)
                self.provided[name].add(frame)
            self._values[frame] = {
                each.target: settings.read(hair.evaluated_get(evaluation), each, self.wiring.space)
                for each in self.wiring.keyed
            }
            yield done / len(needs)

    def keyframes(self, needs: dict[float, list[str]]) -> dict[str, object]:
        return {
            each.target: {"keys": [[at, self._values[at][each.target]] for at in sorted(needs)]}
            for each in self.wiring.keyed
        }

    def _read(self, name: str, evaluated: Any) -> mane.Value:
        if evaluated.original.hide_viewport:
            raise mane.GraphError(
                f'Blender does not animate "{evaluated.name}", which is disabled in viewports; '
                "hide it with the eye instead"
            )
        if evaluated.type == "CURVES":
            return sources.read_curves(evaluated, self.wiring.space)
        wiring = self.wiring
        with sources.mesh_of(evaluated) as mesh:
            # Python reads weights one by one, so they are read once, at the rest frame.
            key = (name, len(mesh.vertices))
            if key not in self._weights:
                weights = sources.read_weights(evaluated, mesh, wiring.channels, wiring.joints)
                self._weights[key] = weights
            return sources.read_mesh(evaluated, mesh, wiring.space, self._weights[key])
