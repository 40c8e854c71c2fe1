"""Keeps each groom in step with the timeline, with edits and with renders."""

import threading
from collections.abc import Iterable, Iterator
from typing import Any

import bpy

from . import sampler, settings
from .session import session_of, sessions

POLL_SECONDS = 1.0

# Held during an update or a bake. Sampling runs these handlers again, and a render has a thread.
busy = threading.Lock()
_rendering = threading.Event()


def _grooms_among(objects: Iterable[Any], seen: set[Any]) -> Iterator[Any]:
    """Those in instanced collections too, which is how a character is linked into a shot."""
    for each in objects:
        if each.type == "CURVES" and each.mane.enabled:
            yield each
        elif each.instance_collection and each.instance_collection not in seen:
            seen.add(each.instance_collection)
            yield from _grooms_among(each.instance_collection.all_objects, seen)


def _grooms_of(scene: Any, for_render: bool) -> list[Any]:
    """Those that may be seen."""
    found = list(_grooms_among(scene.objects, set()))
    if for_render:  # A render animates its own copy of the flag.
        found = [x for x in found if not x.hide_render or "hide_render" in settings.animated(x)]
    else:
        found = [each for each in found if not each.hide_viewport]
    behind = _grooms_of(scene.background_set, for_render) if scene.background_set else []
    return list(dict.fromkeys(found + behind))


def update_scene(scene: Any, for_render: bool = False) -> None:
    if sampler.is_sampler(scene) or (_rendering.is_set() and not for_render):
        return
    if not busy.acquire(blocking=False):
        return
    try:
        # A render changes the curves from its own thread, so nothing may draw them meanwhile.
        if not (for_render or scene.render.use_lock_interface) and _grooms_of(scene, True):
            scene.render.use_lock_interface = True
        for hair in _grooms_of(scene, for_render):
            session_of(hair).update(hair, scene, for_render)
    finally:
        busy.release()


def _on_change(scene: Any, evaluation: Any = None) -> None:
    """Renderers call this at each sub-frame of motion blur too."""
    update_scene(scene, for_render=bool(evaluation and evaluation.mode == "RENDER"))


def _on_replaced_data(*_: object) -> None:
    """After loading or undoing. The engine's cache stays, so what is unchanged is only sampled."""
    sessions.clear()
    _rendering.clear()


def _on_save(*_: object) -> None:
    sampler.remove_unused()
    present = {each.session_uid for each in bpy.data.objects if each.users}
    for deleted in sessions.keys() - present:
        del sessions[deleted]


def _on_render_start(*_: object) -> None:
    _rendering.set()


def _on_render_end(*_: object) -> None:
    _rendering.clear()


def _poll() -> float:
    """Notices a file that was saved, and returns to the viewport's density after a render."""
    for window in bpy.context.window_manager.windows:
        update_scene(window.scene)
    return POLL_SECONDS


HANDLERS = {
    "frame_change_post": _on_change,
    "depsgraph_update_post": _on_change,
    "load_post": _on_replaced_data,
    "undo_post": _on_replaced_data,
    "redo_post": _on_replaced_data,
    "save_pre": _on_save,
    "render_init": _on_render_start,
    "render_complete": _on_render_end,
    "render_cancel": _on_render_end,
}


def install() -> None:
    for event, handler in HANDLERS.items():
        getattr(bpy.app.handlers, event).append(bpy.app.handlers.persistent(handler))
    bpy.app.timers.register(_poll, persistent=True)


def remove() -> None:
    for event, handler in HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
    if bpy.app.timers.is_registered(_poll):
        bpy.app.timers.unregister(_poll)
    sessions.clear()
