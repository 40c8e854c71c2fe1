"""Writes a groom's frames to a file, in short steps so that Blender can draw and cancel."""

import concurrent.futures
import threading
from collections.abc import Generator
from typing import Any

import bpy
import mane

from . import handlers, sampler, settings
from .session import Session, Shot, engine, sessions

SAMPLING_SHARE = 0.2
WAIT_SECONDS = 0.02

# The share that is done, by the object's `session_uid`.
progress: dict[int, float] = {}


def _path(hair: Any) -> str:
    path = str(hair.mane.bake_path or f"//{bpy.path.clean_name(hair.name)}.bake")
    if path.startswith("//") and not bpy.data.is_saved:
        raise mane.GraphError("save the .blend file first, or choose where the bake goes")
    for other in bpy.data.objects:
        if other != hair and other.mane.play_bake and not sampler.is_deleted(other):
            played = settings.absolute_path(other, other.mane.bake_path)
            if played == settings.absolute_path(hair, path):
                raise mane.GraphError(f'"{other.name}" plays {path}; choose another file')
    return path


def _frames(scene: Any, samples: int) -> list[float]:
    """With a frame to spare at either end, for the shutter."""
    count = (scene.frame_end - scene.frame_start + 2) * samples + 1
    return [scene.frame_start - 1 + index / samples for index in range(count)]


def _write(
    graph: mane.Graph, output: str, path: str, frames: list[float]
) -> Generator[float, None, None]:
    done = [0.0]
    stopped = threading.Event()

    def note(count: int, total: int) -> None:
        done[0] = count / total
        if stopped.is_set():  # A cancellation may come before the engine has begun.
            engine().cancel()

    with concurrent.futures.ThreadPoolExecutor(1) as worker:
        job = worker.submit(graph.bake, output, path, frames=frames, progress=note)
        try:
            while concurrent.futures.wait([job], WAIT_SECONDS).not_done:
                yield done[0]
        except BaseException:
            stopped.set()
            engine().cancel()
            raise
        job.result()


def steps(hair: Any, scene: Any) -> Generator[None, None, None]:
    """Closing it cancels the bake, and leaves an earlier file as it was."""
    groom, uid, path = hair.mane, hair.session_uid, _path(hair)
    if not handlers.busy.acquire(blocking=False):
        raise mane.GraphError("another bake or a render is under way")
    try:
        session, frames = Session(), _frames(scene, groom.bake_samples)
        shot = Shot(session, hair, scene, groom.render_density)
        for share in shot.gather(frames):
            progress[uid] = SAMPLING_SHARE * share
            yield
        file = settings.absolute_path(hair, path)
        writing = _write(session.feed.graph, shot.recipe.output, file, frames)
        try:
            for share in writing:
                progress[uid] = SAMPLING_SHARE + (1 - SAMPLING_SHARE) * share
                yield
        finally:
            writing.close()
        groom.bake_path, groom.baked_density, groom.play_bake = path, groom.render_density, True
    finally:
        progress.pop(uid, None)
        sessions.pop(uid, None)  # The bake may have taken its notice of an edit.
        handlers.busy.release()
    handlers.update_scene(scene)
