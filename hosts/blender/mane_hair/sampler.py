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
READER = "mane_settings"
SHARED = (
    "fps",
    "fps_base",
    "frame_map_old",
    "frame_map_new",
    "use_simplify",
    "simplify_subdivision",
)


def is_sampler(scene: Any) -> bool:
    return OWNER in scene


def is_deleted(source: Any) -> bool:
    """Blender only unlinks an object that a groom or its hidden scene refers to."""
    own = [scene.collection for scene in bpy.data.scenes if is_sampler(scene)]
    return not source.library and all(each in own for each in source.users_collection)


def remove_unused() -> None:
    """Those of deleted hair, which they would keep in the file."""
    for scene in [scene for scene in bpy.data.scenes if is_sampler(scene)]:
        owner = scene[OWNER]
        if not owner or owner.library or is_deleted(owner):
            bpy.data.scenes.remove(scene)


def _scene_for(hair: Any) -> Any:
    for scene in bpy.data.scenes:
        if scene.get(OWNER) == hair and not scene.library:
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

    def __init__(self, hair: Any, shot: Any, sources: Iterable[Any], keyed: list[str]) -> None:
        """`keyed` has the data paths of the hair's animated settings."""
        self._hair = hair
        self._scene = _scene_for(hair)
        for name in SHARED:
            _assign(self._scene.render, name, getattr(shot.render, name))
        for name in ("frame_start", "frame_end"):
            _assign(self._scene, name, getattr(shot, name))
        linked, wanted = self._scene.collection.objects, set(sources)
        present = set(linked)
        for source in present - wanted:
            linked.unlink(source)
        for source in wanted - present:
            linked.link(source)
        self._depend_on(keyed)

    def _depend_on(self, paths: list[str]) -> None:
        """A driver that reads them makes Blender animate them, even if the hair is hidden."""
        animation = self._scene.animation_data
        drivers = animation.drivers if animation else ()
        if [each.targets[0].data_path for x in drivers for each in x.driver.variables] == paths:
            return
        self._scene.animation_data_clear()
        self._scene[READER] = 0.0
        driver = self._scene.driver_add(f'["{READER}"]').driver
        driver.type = "SUM"
        for path in paths:
            target = driver.variables.new().targets[0]
            target.id, target.data_path = self._hair, path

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
