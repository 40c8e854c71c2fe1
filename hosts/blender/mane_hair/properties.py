"""What a .blend file keeps of a groom, as `object.mane`. Its settings are in settings.py."""

import functools
from typing import Any

import bpy
import mane
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from .session import engine, session_of

SOURCES = [
    ("PRESET", "Preset", "One of the presets that come with Mane"),
    (
        "PRESET_FILE",
        "Preset File",
        "A graph file with an interface, whose first output is the hair",
    ),
    ("GRAPH_FILE", "Graph File", "A whole graph, whose input nodes take Blender's objects"),
]
NO_KEYS: set[str] = set()
FILE = {"subtype": "FILE_PATH", "options": {"PATH_SUPPORTS_BLEND_RELATIVE"}}


@functools.cache
def grooming_presets() -> list[str]:
    """The shipped presets that make hair, and do not take it."""
    names = mane.shipped_presets(engine=engine())
    described = {name: mane.describe_preset(name, engine=engine()) for name in names}
    return [name for name in names if "hair" not in described[name].inputs]


def list_presets(_owner: Any, _context: Any, _typed: str) -> list[str]:
    return grooming_presets()


def _list_outputs(groom: Any, _context: Any, _typed: str) -> list[str]:
    recipe = session_of(groom.id_data).recipe
    return recipe.outputs if recipe else []


def _is_mesh(_owner: Any, candidate: Any) -> bool:
    return bool(candidate.type == "MESH")


def _is_source(_owner: Any, candidate: Any) -> bool:
    return candidate.type in ("MESH", "CURVES") and not candidate.mane.enabled


def _retag(owner: Any, _context: Any) -> None:
    """So that the handlers run, after a script's assignment too."""
    owner.id_data.update_tag()


def _property(kind: Any, name: str, description: str, **details: Any) -> Any:
    details.setdefault("options", NO_KEYS)
    return kind(name=name, description=description, update=_retag, **details)


def _pointer(name: str, description: str, **details: Any) -> Any:
    return _property(PointerProperty, name, description, **details)


def _density(name: str, description: str, default: float) -> Any:
    return _property(FloatProperty, name, description, default=default, min=0.001, soft_max=1)


class Input(bpy.types.PropertyGroup):
    """Its name is the port's. A port that takes a list has the collection."""

    object: _pointer("Object", "A mesh or hair curves", type=bpy.types.Object, poll=_is_source)
    collection: _pointer("Collection", "Each object that fits", type=bpy.types.Collection)


class Groom(bpy.types.PropertyGroup):
    enabled: _property(BoolProperty, "Mane", "Mane replaces these curves at each frame")
    character: _pointer("Character", "What the hair grows on", type=bpy.types.Object, poll=_is_mesh)
    source: _property(EnumProperty, "Source", "What makes the hair", items=SOURCES)
    preset: _property(
        StringProperty, "Preset", "The kind of hair", default="short_fur", search=list_presets
    )
    path: _property(StringProperty, "File", "The preset or graph", **FILE)
    output: _property(
        StringProperty, "Output", "The node to show, or else the last", search=_list_outputs
    )
    simulate: _property(BoolProperty, "Simulate", "Simulate guides, which the hair follows")
    bone_weights: _property(BoolProperty, "Bone Weights", "Give the graph the weights of each bone")
    frame_start: _property(
        IntProperty, "Start Frame", "The groom is made, and a simulation starts, here", default=1
    )
    inputs: CollectionProperty(type=Input)
    viewport_density: _density("Viewport", "The share of the strands in the viewport", 0.1)
    render_density: _density("Render", "The share of the strands in renders and bakes", 1)
    play_bake: _property(BoolProperty, "Play Bake", "Play the file in place of the groom")
    bake_path: _property(StringProperty, "File", "By default, beside the .blend file", **FILE)
    bake_samples: _property(
        IntProperty, "Samples", "For each frame; more suit fast motion", default=1, min=1, max=16
    )
    baked_density: FloatProperty(default=1, min=0.001, options={"HIDDEN"})


CLASSES = (Input, Groom)
