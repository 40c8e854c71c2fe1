"""Writes graphs from Python."""

import dataclasses
import os
import pathlib
from collections.abc import Mapping
from typing import Any, Literal

from mane import errors
from mane._json import to_json
from mane.engine import Engine, FilePath
from mane.graph import Graph


@dataclasses.dataclass(frozen=True)
class Link:
    """A node's first output, or a named one."""

    name: str

    def port(self, port: str) -> "Link":
        return Link(f"{self.name}.{port}")


def keys(
    values: Mapping[Any, object], interpolation: Literal["linear", "smooth", "step"] = "linear"
) -> dict[str, object]:
    """An animated parameter, from its values by frame."""
    return {"keys": sorted(values.items()), "interpolation": interpolation}


def expr(text: str) -> dict[str, object]:
    """A parameter that is computed, such as expr("$size * 2")."""
    return {"expr": text}


class Builder:
    """A graph file in the making. The keywords are the scene's settings, such as frames=(1, 48).

    `interface` is written as it stands, and makes the file a preset or gives it shared settings.
    """

    def __init__(self, **scene: object) -> None:
        self.scene = scene
        self.interface: dict[str, object] = {}
        self.nodes: dict[str, dict[str, object]] = {}

    def add(self, name: str, op: str, /, **arguments: object) -> Link:
        """Adds a node. Links and lists of links are its inputs, and the rest its parameters."""
        return self._add(name, {"op": op}, arguments)

    def add_preset(
        self,
        name: str,
        preset: FilePath,
        overrides: Mapping[str, object] | None = None,
        /,
        **arguments: object,
    ) -> Link:
        """Adds an instance of a preset. `overrides` maps "node.param" inside it to a value."""
        members = {"preset": os.fspath(preset), "overrides": dict(overrides or {})}
        return self._add(name, members, arguments)

    def _add(self, name: str, own: Mapping[str, object], arguments: Mapping[str, object]) -> Link:
        if name in self.nodes:
            raise errors.GraphError(f'there is a node "{name}" already')
        inputs: dict[str, object] = {}
        params: dict[str, object] = {}
        for key, given in arguments.items():
            if isinstance(given, Link):
                inputs[key] = given.name
            elif isinstance(given, list | tuple) and all(isinstance(one, Link) for one in given):
                if given:
                    inputs[key] = [link.name for link in given]
            elif given is not None:
                params[key] = given
        members: dict[str, object] = {**own, "inputs": inputs, "params": params}
        self.nodes[name] = {key: member for key, member in members.items() if member}
        return Link(name)

    def text(self) -> str:
        """The graph as JSON, a line for each node."""
        nodes = ",\n".join(f"    {to_json(name)}: {to_json(n)}" for name, n in self.nodes.items())
        scene = to_json(self.scene)
        interface = f'  "interface": {to_json(self.interface)},\n' if self.interface else ""
        return (
            f'{{\n  "mane": 1,\n  "scene": {scene},\n{interface}  "nodes": {{\n{nodes}\n  }}\n}}\n'
        )

    def save(self, path: FilePath) -> None:
        pathlib.Path(path).write_text(self.text(), encoding="utf-8")

    def build(self, *, engine: Engine | None = None, out: FilePath | None = None) -> Graph:
        """Validates and loads the graph. Its input paths start at the current folder."""
        return Graph("graph", text=self.text(), engine=engine, out=out)
