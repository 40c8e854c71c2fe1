"""Builds a Geometry Nodes modifier, one node a call."""

from pathlib import Path
from typing import Any

import bpy

ESSENTIALS = "assets/geometry_nodes/procedural_hair_node_assets.blend"


def essential(name: str) -> Any:
    """One of the hair node groups that come with Blender."""
    if name not in bpy.data.node_groups:
        library = Path(bpy.utils.system_resource("DATAFILES"), ESSENTIALS)
        with bpy.data.libraries.load(str(library)) as (_, wanted):
            wanted.node_groups = [name]
    return bpy.data.node_groups[name]


class NodeTree:
    def __init__(self, obj: Any) -> None:
        self.tree = bpy.data.node_groups.new(obj.name, "GeometryNodeTree")
        for side in "INPUT", "OUTPUT":
            self.tree.interface.new_socket(
                "Geometry", in_out=side, socket_type="NodeSocketGeometry"
            )
        self.input = self.add("NodeGroupInput")[0]
        self.obj = obj

    def add(self, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        """Returns the outputs. `inputs` holds values or outputs, by name or position."""
        node = self.tree.nodes.new(kind)
        for name, setting in settings.items():
            setattr(node, name, setting)
        for key, value in (inputs or {}).items():
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, node.inputs[key])
            else:
                node.inputs[key].default_value = value
        return node.outputs

    def group(self, name: str, inputs: dict[Any, Any]) -> Any:
        return self.add("GeometryNodeGroup", inputs, node_tree=essential(name))

    def attribute(self, name: str, kind: str) -> Any:
        return self.add("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)[0]

    def vector(self, operation: str, *operands: Any) -> Any:
        return self.add("ShaderNodeVectorMath", dict(enumerate(operands)), operation=operation)[0]

    def finish(self, geometry: Any) -> None:
        self.add("NodeGroupOutput", {0: geometry})
        self.obj.modifiers.new(self.tree.name, "NODES").node_group = self.tree
