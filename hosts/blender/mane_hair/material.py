"""The material that new hair starts with."""

from typing import Any

import bpy

from .hair import COLOR, UV

BROWN = (0.17, 0.06, 0.02, 1)


def _upstream_image(socket: Any) -> Any:
    for link in socket.links:
        node = link.from_node
        found = node.image if node.type == "TEX_IMAGE" else None
        if image := found or next(filter(None, map(_upstream_image, node.inputs)), None):
            return image
    return None


def _skin_image(character: Any) -> Any:
    skin = character.active_material if character else None
    nodes = skin.node_tree.nodes if skin and skin.node_tree else ()
    shader = next((node for node in nodes if node.type == "BSDF_PRINCIPLED"), None)
    return _upstream_image(shader.inputs["Base Color"]) if shader else None


def create(character: Any) -> Any:
    """It shows the graph's `color`, or else the character's texture at the root, or else brown."""
    material = bpy.data.materials.new("Mane hair")
    material.use_nodes = True
    material.diffuse_color = BROWN
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    nodes.clear()

    def add(kind: str, column: int, row: int, **settings: object) -> Any:
        node = nodes.new(f"ShaderNode{kind}")
        node.location = (300 * column, -300 * row)
        for name, value in settings.items():
            setattr(node, name, value)
        return node

    own = add("Attribute", -3, 0, attribute_name=COLOR)
    # An attribute that is absent reads as black.
    present = add("Math", -2, 0, operation="GREATER_THAN")
    present.inputs[1].default_value = 0
    link(own.outputs["Color"], present.inputs[0])
    mix = add("MixRGB", -1, 0)
    mix.inputs[1].default_value = BROWN
    link(present.outputs[0], mix.inputs[0])
    link(own.outputs["Color"], mix.inputs[2])
    if image := _skin_image(character):
        texture = add("TexImage", -2, 1, image=image)
        link(add("Attribute", -3, 1, attribute_name=UV).outputs["Vector"], texture.inputs[0])
        link(texture.outputs["Color"], mix.inputs[1])
    shader = add("BsdfHairPrincipled", 0, 0, parametrization="COLOR")
    shader.inputs["Roughness"].default_value = 0.4
    link(mix.outputs[0], shader.inputs["Color"])
    link(shader.outputs[0], add("OutputMaterial", 1, 0).inputs["Surface"])
    return material
