"""Evaluates Blender's objects at any frame, while the user's scene stays at its own.

A simulation needs the character at frames that were never shown, and motion blur needs it ahead of
the renderer. So each groom has a hidden scene that holds only its sources. That scene's dependency
graph is never the active one, so it writes nothing back to the objects.
"""

import math
from collections.abc import Iterable
from typing import Any

import bpy

OWNER = "mane_hair"


def is_sampler(scene: Any) -> bool:
    return OWNER in scene


def remove_unused() -> None:
    """Those of deleted hair, which they would keep in the file."""
    for scene in [scene for scene in bpy.data.scenes if is_sampler(scene)]:
        owner = scene[OWNER]
        if not owner or all(map(is_sampler, owner.users_scene)):
            bpy.data.scenes.remove(scene)


def _scene_for(hair: Any) -> Any:
    for scene in bpy.data.scenes:
        if scene.get(OWNER) == hair:
            return scene
    scene = bpy.data.scenes.new(".Mane")
    scene[OWNER] = hair
    return scene


def _assign(owner: Any, name: str, value: object) -> None:
    """Even an equal value would count as an edit."""
    if getattr(owner, name) != value:
        setattr(owner, name, value)


class Sampler:
    """Valid until Blender next has control."""

    def __init__(self, hair: Any, shot: Any, sources: Iterable[Any]) -> None:
        self._hair = hair
        self._scene = _scene_for(hair)
        for name in ("fps", "fps_base", "use_simplify", "simplify_subdivision"):
            _assign(self._scene.render, name, getattr(shot.render, name))
        for name in ("frame_start", "frame_end"):
            _assign(self._scene, name, getattr(shot, name))
        linked, wanted = self._scene.collection.objects, set(sources)
        present = set(linked)
        for source in present - wanted:
            linked.unlink(source)
        for source in wanted - present:
            linked.link(source)

    def sources_were_edited(self) -> bool:
        """Since it was last asked, or moved to a frame."""
        graph = self._scene.view_layers[0].depsgraph
        if not graph:
            return True
        edits: list[bool] = []

        def note(scene: Any, updated: Any) -> None:
            if scene == self._scene:
                edits.extend(map(self._is_edit, updated.updates))

        bpy.app.handlers.depsgraph_update_post.append(note)
        try:
            graph.update()  # The view layer's `update` would make it the active one.
        finally:
            bpy.app.handlers.depsgraph_update_post.remove(note)
        return any(edits)

    def _is_edit(self, update: Any) -> bool:
        edited = update.id.original
        if isinstance(edited, bpy.types.Object):
            moved = update.is_updated_geometry or update.is_updated_transform
            return bool(moved and edited != self._hair)
        return isinstance(edited, bpy.types.Action)

    def go_to(self, frame: float) -> Any:
        """The dependency graph at that frame."""
        whole = math.floor(frame)
        self._scene.frame_set(whole, subframe=frame - whole)
        return self._scene.view_layers[0].depsgraph
