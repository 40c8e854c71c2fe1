"""Runs a stage's graph, and keeps what the measures read."""

import dataclasses

import mane
import numpy as np
import shapes

FRAMES_IN_QUARTERS = 12


@dataclasses.dataclass
class Take:
    """One output at some frames, as (time, strand, point, xyz) in cm."""

    frames: np.ndarray
    P: np.ndarray
    given: np.ndarray  # The simulation's input.
    released: np.ndarray  # (time, strand): letting go at the frame, or at one next to it.


class Shot:
    def __init__(self, stage):
        self.stage = stage
        self.messages = []
        engine = mane.Engine(threads=1, on_message=lambda _, text: self.messages.append(text))
        self.graph = stage.builder.build(engine=engine)
        self._given = {}
        self._triangles = None

        frames = np.arange(1.0, stage.last_frame + 1)
        values = [self.graph.evaluate("sim", frame) for frame in frames]
        none = np.zeros(len(values[0].offsets) - 1)
        self.released = np.array([value.curve.get("released", none) for value in values]) > 0
        self.whole = self._take(frames, values)
        self.said = list(self.messages)

        last = min(stage.busy_from + FRAMES_IN_QUARTERS, stage.last_frame)
        quarters = np.arange(stage.busy_from, last + 0.1, 0.25)
        self.quarters = self._record(self.graph, "sim", quarters)
        self.adopted = self._record(self.graph, "adopted", quarters)
        path = stage.folder / "sim.bake"
        self.graph.bake("sim", path, frames=quarters[::4])
        stage.add_player(path)
        self.baked = self._record(stage.builder.build(engine=engine), "baked", quarters)

    def skin_at(self, frame):
        """Its triangles, as (triangle, corner, xyz) in cm."""
        mesh = self.graph.evaluate(self.stage.skin, frame)
        if self._triangles is None:
            self._triangles = shapes.triangles_of(mesh.offsets, mesh.whole["vertices"])
        return mesh.P[self._triangles] * self.stage.unit

    def _record(self, graph, output, frames):
        return self._take(frames, [graph.evaluate(output, frame) for frame in frames])

    def _take(self, frames, values):
        # Only a skin can change the input's lengths.
        given = [self._given_at(frame if self.stage.skin else 1) for frame in frames]
        before, after = (np.asarray(f(frames), int) - 1 for f in (np.floor, np.ceil))
        released = self.released[before] | self.released[after]
        return Take(frames, np.array([self._points(v) for v in values]), np.array(given), released)

    def _given_at(self, frame):
        if frame not in self._given:
            self._given[frame] = self._points(self.graph.evaluate(self.stage.guides.name, frame))
        return self._given[frame]

    def _points(self, value):
        return value.P.reshape(-1, self.stage.case.points, 3).astype(float) * self.stage.unit
