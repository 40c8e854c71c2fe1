"""Scripted behaviours for moov_physics.

A script never touches the solver. It sets controls, which are plain arrays that the solver reads
once a frame: see operators/simulate/moov_physics/script.h.
"""

from collections.abc import Mapping

import numpy as np
import numpy.typing as npt

from mane._members import Declared
from mane.call import Call
from mane.params import advice_for
from mane.scene import Scene
from mane.value import Array, Value

MATERIALS = (
    "gravity",
    "mass",
    "stretching_stiffness",
    "bending_stiffness",
    "drag",
    "attract_to_initial_shape",
    "wetness",
    "cohesion_stiffness",
)
_FORCES = ("acceleration", "air_velocity")
_SPRINGS = ("spring_points", "spring_length", "spring_stiffness")


class Simulation:
    """What a script sees and steers. All is in scene units and seconds.

    `points` are indices into the hair's points, or a mask over them; None stands for all. Other
    arguments take one value for all those points, or one for each.
    """

    def __init__(self, call: Call, hair: Value, controls: Mapping[str, Array]) -> None:
        self.scene: Scene = call.scene
        self.frame = call.frame
        """The frame that the step reaches, in `before_frame` too."""
        self.seconds = call.seconds
        self.dt = 1 / call.scene.fps
        self.hair = hair
        """The simulated hair as it stands, with point `velocity` and `strain`."""
        self._call = call
        self._controls = dict(controls)

    @property
    def groom(self) -> Value:
        """The node's `hair` input at this frame."""
        return self._call.links("hair")[0]

    @property
    def inputs(self) -> list[Value]:
        """What is wired to the node's `script_inputs`, at this frame."""
        return self._call.links("script_inputs")

    @property
    def gravity(self) -> Array:
        return np.array(self._call.ask("param_numbers", "gravity")[:3])

    def note(self, message: str) -> None:
        self._call.note(message)

    def warn(self, message: str) -> None:
        self._call.warn(message)

    def add_force(self, acceleration: npt.ArrayLike, points: npt.ArrayLike | None = None) -> None:
        """Accelerates points whatever their mass: for the next step, or from `setup` for good."""
        self._add("acceleration", acceleration, points)

    def add_wind(self, air_velocity: npt.ArrayLike, points: npt.ArrayLike | None = None) -> None:
        """Moves the air, which drags across strands. It lasts as a force does."""
        self._add("air_velocity", air_velocity, points)

    def pin(
        self,
        points: npt.ArrayLike | None,
        to: npt.ArrayLike | None = None,
        strength: npt.ArrayLike = 1,
    ) -> None:
        """Holds points until `unpin`: at `to` by the end of the next step, or else on the groom.

        Below strength 1 they are only drawn there, as by `pin_channel`.
        """
        chosen = self._indices(points)
        pins, targets = self._editable("pin", (), 0), self._editable("target", (3,), np.nan)
        pins[chosen] = _numbers("strength", strength, chosen.shape, least=0, most=1)
        targets[chosen] = np.nan if to is None else _numbers("to", to, (len(chosen), 3))

    def unpin(self, points: npt.ArrayLike | None = None) -> None:
        """Takes back `pin`. The node's own roots and `pin_channel` still hold."""
        self.pin(points, strength=0)

    def add_springs(
        self,
        a: npt.ArrayLike,
        b: npt.ArrayLike,
        length: npt.ArrayLike | None = None,
        stiffness: npt.ArrayLike = 1,
    ) -> None:
        """Keeps each point of `a` at a distance from its partner in `b`, until `remove_springs`.

        The default length is their distance now. At stiffness 1, a point's weight stretches a
        spring by 0.1 mm.
        """
        ends = np.stack(np.broadcast_arrays(self._indices(a), self._indices(b)), axis=1)
        if (ends[:, 0] == ends[:, 1]).any():
            raise ValueError("a spring joins a point to itself")
        if length is None:
            length = np.linalg.norm(self.hair.P[ends[:, 0]] - self.hair.P[ends[:, 1]], axis=1)
        added = (
            ends.astype(np.int32),
            _numbers("length", length, (len(ends),), least=0),
            _numbers("stiffness", stiffness, (len(ends),), least=0, most=1e9),
        )
        for name, more in zip(_SPRINGS, added, strict=True):
            self._controls[name] = np.concatenate([self._controls.get(name, more[:0]), more])

    @property
    def springs(self) -> Array:
        """The two points of each spring, in the order in which they were added."""
        return self._controls.get("spring_points", np.empty((0, 2), np.int32))

    def remove_springs(self, which: npt.ArrayLike | None = None) -> None:
        """`which` are indices into `springs`, or a mask over them; None stands for all."""
        doomed = _select(which, len(self.springs), "springs")
        for name in self._controls.keys() & _SPRINGS:
            self._controls[name] = np.delete(self._controls[name], doomed, axis=0)

    def node_material(self, name: str) -> float:
        """The node's own value of a material at this frame. That of `gravity`, a factor, is 1."""
        _check_material(name)
        return 1.0 if name == "gravity" else float(self._call.ask("param_numbers", name)[0])

    def set_material(self, **materials: npt.ArrayLike | None) -> None:
        """Replaces the node's values from now on, each with one number or one for each point.

        The node's ramps and maps still multiply them. None goes back to the node's value.
        """
        for name, values in materials.items():
            _check_material(name)
            self._controls.pop(name, None)
            if values is not None:
                least = {"gravity": -1e9, "mass": 1e-6}.get(name, 0)
                most = 1 if name in ("drag", "wetness") else 1e9
                numbers = _numbers(name, values, (len(self.hair.P),), least=least, most=most)
                self._controls[name] = numbers.copy()

    def _indices(self, points: npt.ArrayLike | None) -> Array:
        return _select(points, len(self.hair.P), "points")

    def _editable(self, name: str, components: tuple[int, ...], fill: float) -> Array:
        """Copy on write: a control shared with an earlier frame or another control is read-only."""
        if name not in self._controls:
            self._controls[name] = np.full((len(self.hair.P), *components), fill, np.float32)
        elif not self._controls[name].flags.writeable:
            self._controls[name] = self._controls[name].copy()
        return self._controls[name]

    def _add(self, name: str, vectors: npt.ArrayLike, points: npt.ArrayLike | None) -> None:
        total = self._editable(name, (3,), 0)
        if points is None:
            total += _numbers(name, vectors, total.shape)
        else:
            chosen = self._indices(points)
            np.add.at(total, chosen, _numbers(name, vectors, (len(chosen), 3)))


class Script(Declared):
    """Declare parameters as class attributes, which `script_params` sets, and read them on `self`.

    Any other attribute set on `self` is the script's state, and is checkpointed with the solver's.
    Nothing else lasts: the file is run anew for each hook.
    """

    def setup(self, sim: Simulation) -> None:
        """At the start frame, with the hair at rest on the groom."""

    def before_frame(self, sim: Simulation) -> None:
        """Before each step."""

    def after_frame(self, sim: Simulation) -> None:
        """After each step."""


def after_setup(controls: Mapping[str, Array]) -> dict[str, Array]:
    """The forces of `setup` are the steady ones, to which each step's are added."""
    steady = {f"steady_{name}": controls[name] for name in _FORCES if name in controls}
    return {**controls, **steady}


def after_step(controls: Mapping[str, Array]) -> dict[str, Array]:
    """Resets forces to the steady ones, and makes the pins' targets the next step's start."""
    left = {name: array for name, array in controls.items() if name not in _FORCES}
    for name in _FORCES:
        if f"steady_{name}" in controls:
            left[name] = controls[f"steady_{name}"]
    if "target" in controls:
        left["target_before"] = controls["target"]
    return left


def _check_material(name: str) -> None:
    if name not in MATERIALS:
        raise ValueError(f'unknown material "{name}"; {advice_for(name, MATERIALS)}')


def _select(given: npt.ArrayLike | None, count: int, what: str) -> Array:
    if given is None:
        return np.arange(count)
    chosen = np.atleast_1d(given)
    if chosen.dtype == bool and chosen.shape == (count,):
        return np.flatnonzero(chosen)
    if chosen.ndim != 1 or (chosen.size and chosen.dtype.kind not in "iu"):
        raise TypeError(f"{what} are chosen by a list of indices, or by a mask of {count} booleans")
    if chosen.size and not 0 <= chosen.min() <= chosen.max() < count:
        raise IndexError(f"an index is outside the {count} {what}")
    return chosen.astype(np.intp)


def _numbers(
    name: str,
    given: npt.ArrayLike,
    shape: tuple[int, ...],
    least: float = -1e30,
    most: float = 1e30,
) -> Array:
    numbers = np.asarray(given, np.float32)
    if numbers.shape not in (shape, shape[1:]):
        raise ValueError(f"{name} has the shape {numbers.shape}, not {shape[1:]} or {shape}")
    wrong = ~((numbers >= np.float32(least)) & (numbers <= np.float32(most)))
    if wrong.any():
        raise ValueError(f"{name} must be from {least:g} to {most:g}, not {numbers[wrong][0]}")
    return np.broadcast_to(numbers, shape)
