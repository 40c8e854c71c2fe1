"""What a preset takes and gives, for a host that has yet to wire it."""

import ctypes
import json
import os
import pathlib

from mane import _abi, _library
from mane._library import checked, library
from mane.engine import Engine, FilePath, OperatorInfo, default_engine, describe_operator
from mane.graph import Graph


def shipped_presets(*, engine: Engine | None = None) -> list[str]:
    """The bare names that a graph can use."""
    own_plugins = library().mane_engine_plugin_path((engine or default_engine()).handle.address, 0)
    files = pathlib.Path(_abi.decode(own_plugins), "presets").glob("*.json")
    return sorted(file.stem for file in files)


def describe_preset(
    preset: FilePath, *, engine: Engine | None = None, units: str = "cm", up: str = "y"
) -> OperatorInfo:
    """The interface of a file or a shipped preset, as a scene with those units and axis sees it."""
    engine = engine or default_engine()
    nodes = {"preset": {"preset": os.fspath(preset)}}
    text = json.dumps({"mane": 1, "scene": {"units": units, "up": up}, "nodes": nodes})
    options = _library.GraphOptions(struct_size=ctypes.sizeof(_library.GraphOptions), tolerant=True)
    with engine.turn() as host:
        data = text.encode()
        graph = checked(library().mane_graph_parse, host, data, len(data), None, options)
        try:
            node = library().mane_graph_node(graph, 0)
            if node and node.contents.op:
                return describe_operator(node.contents.op.contents)
        finally:
            library().mane_graph_destroy(graph)
    # A strict load raises the reason.
    return Graph("graph", text=text, engine=engine).nodes["preset"].operator
