"""Turns what the user has chosen into a graph, with the inputs and settings that it offers."""

import dataclasses
import json
import pathlib
from collections.abc import Mapping
from typing import Any

import mane

SIMULATION = "simulate_and_follow"
# The add-on wires or sets these itself. The check is a sink, which only `mane run` would run.
NOT_OFFERED = ("hair", "guides", "check")
SKINS = {"skin", "rest_skin"}
HOST_TYPES = ("mesh", "curves")


@dataclasses.dataclass(frozen=True)
class Choices:
    """All that a graph is loaded again for."""

    kind: str  # the groom's `source`, or "BAKE_FILE"
    source: str  # a file, or the name of a shipped preset
    modified: int
    simulate: bool
    output: str
    fps: float
    frames: tuple[int, int]
    allow_scripts: bool


@dataclasses.dataclass(frozen=True)
class Setting:
    group: str
    node: str
    name: str
    info: mane.ParamInfo

    @property
    def key(self) -> str:
        """Of its custom property."""
        return f"{self.group}.{self.name}"

    @property
    def target(self) -> str:
        return f"{self.node}.{self.name}"


def input_names(port: str, count: int) -> list[str]:
    """Of the objects that feed a port: `skin`, or `colliders`, `colliders_2` and so on."""
    return [port if index == 0 else f"{port}_{index + 1}" for index in range(count)]


class Recipe:
    """`ports` are fed by Blender's objects, the first mesh among them by the character."""

    def __init__(self, choices: Choices, engine: mane.Engine) -> None:
        self.choices, self.engine = choices, engine
        self.ports: dict[str, mane.PortInfo] = {}
        self.settings: list[Setting] = []
        self.outputs: list[str] = []
        self.output = "hair"
        # As Blender has them, so that hair is handed over as it is.
        self.units, self.units_per_cm, self.up = "m", 0.01, "z"
        self._presets: dict[str, tuple[str, mane.OperatorInfo]] = {}
        if choices.kind == "GRAPH_FILE":
            self._read_graph()
        elif choices.kind != "BAKE_FILE":
            self._read_presets()

    @property
    def character_port(self) -> str | None:
        meshes = [name for name, port in self.ports.items() if port.type == "mesh"]
        return min(meshes, key=lambda name: name != "skin", default=None)

    @property
    def timing(self) -> dict[str, Any]:
        return {"fps": self.choices.fps, "frames": list(self.choices.frames)}

    def load(self, counts: Mapping[str, int], values: Mapping[str, object]) -> mane.Graph:
        """`counts` has the number of objects at each port, and `values` settings by target."""
        options: dict[str, Any] = {
            "engine": self.engine,
            "no_scripts": not self.choices.allow_scripts,
        }
        if self.choices.kind == "GRAPH_FILE":
            return mane.Graph(self.choices.source, overrides=self.overrides(values), **options)
        return mane.Graph("Blender", text=self.text(counts, values), **options)

    def overrides(self, values: Mapping[str, object]) -> dict[str, object]:
        return {**{f"scene.{name}": value for name, value in self.timing.items()}, **values}

    def text(self, counts: Mapping[str, int], values: Mapping[str, object]) -> str:
        """The graph that wraps a preset or plays a bake."""
        nodes = self._player() if self.choices.kind == "BAKE_FILE" else self._instances(counts)
        scene = {"units": self.units, "up": self.up, **self.timing}
        for target, value in values.items():
            node, name = target.split(".")
            (scene if node == "scene" else nodes[node]["params"])[name] = value
        return json.dumps({"mane": 1, "scene": scene, "nodes": nodes}, indent=1)

    def _describe(self, preset: str) -> mane.OperatorInfo:
        return mane.describe_preset(preset, engine=self.engine, units=self.units, up=self.up)

    def _read_presets(self) -> None:
        groom = self._describe(self.choices.source)
        self.output = "groom"
        self._offer("groom", self.choices.source, groom, ())
        if self.choices.simulate:
            if "guides" not in groom.outputs or "skin" not in groom.inputs:
                raise mane.GraphError('to simulate, a preset needs a "skin" and must give "guides"')
            self.output = "simulation"
            self._offer("simulation", SIMULATION, self._describe(SIMULATION), NOT_OFFERED)

    def _offer(
        self, node: str, preset: str, about: mane.OperatorInfo, left_out: tuple[str, ...]
    ) -> None:
        self._presets[node] = (preset, about)
        for name, port in about.input_info.items():
            kinds = [kind for kind in HOST_TYPES if kind in port.type.split("|")]
            if kinds and name not in left_out:
                self.ports.setdefault(name, dataclasses.replace(port, type=kinds[0]))
        group = pathlib.Path(preset).stem[:24] if node == "groom" else node
        self.settings += [
            Setting(group, node, name, info)
            for name, info in about.param_info.items()
            if name not in left_out
        ]

    def _read_graph(self) -> None:
        graph = mane.Graph(
            self.choices.source, engine=self.engine, no_scripts=not self.choices.allow_scripts
        )
        scene = graph.scene
        self.units, self.units_per_cm, self.up = scene.units, scene.units_per_cm, scene.up
        for node in graph.nodes.values():
            kind = next(iter(node.output_types.values()), "")
            if node.input_name is not None and kind in HOST_TYPES:
                self.ports[node.input_name] = mane.PortInfo(kind, node.input_name, "", True, False)
            elif kind == "curves" and "/" not in node.name:
                self.outputs.append(node.name)
        if not (self.choices.output or self.outputs):
            raise mane.GraphError(f"{self.choices.source}: no node gives curves")
        self.output = self.choices.output or self.outputs[-1]
        try:
            shared = self._describe(self.choices.source).param_info
        except mane.GraphError:  # The file is sound, so it has no interface.
            shared = {}
        group = pathlib.Path(self.choices.source).stem[:24]
        self.settings = [Setting(group, "interface", name, info) for name, info in shared.items()]

    def _instances(self, counts: Mapping[str, int]) -> dict[str, Any]:
        nodes: dict[str, Any] = {}
        links: dict[str, str | list[str]] = {}
        for name, port in self.ports.items():
            names = input_names(name, counts[name])
            for each in names:
                nodes[f"in_{each}"] = {"op": "input", "params": {"name": each, "type": port.type}}
            if names:
                links[name] = [f"in_{each}" for each in names] if port.list else f"in_{name}"
        for node, (preset, about) in self._presets.items():
            wired = {name: link for name, link in links.items() if name in about.inputs}
            nodes[node] = {"preset": preset, "inputs": wired, "params": {}}
        if "simulation" in nodes:
            nodes["simulation"]["inputs"].update(hair="groom", guides="groom.guides")
            nodes["simulation"]["params"]["check"] = False
        if "simulation" in nodes and "skin" in links and set(nodes["groom"]["inputs"]) <= SKINS:
            # The simulation carries the hair along, so it is groomed once, not on every frame.
            nodes["still"] = {"op": "hold", "inputs": {"geometry": links["skin"]}}
            nodes["groom"]["inputs"]["skin"] = "still"
        return nodes

    def _player(self) -> dict[str, Any]:
        played = {"path": self.choices.source, "collide_with_base_mesh": False}
        return {
            "bake": {"op": "animation_cache", "params": played},
            "hair": {"op": "select", "inputs": {"geometry": "bake"}, "params": {}},
        }
