"""Opens a groom in Mane's viewer. That is another process, so its inputs go to it as bakes."""

import atexit
import itertools
import json
import os
import pathlib
import subprocess
import tempfile
from typing import Any

import bpy
import mane

from .session import Session, Shot, sessions

PROGRAM = pathlib.Path(mane.__file__).parent / "_prefix/bin/mane"

_servers: dict[int, subprocess.Popen[str]] = {}


def _bake_inputs(session: Session, folder: pathlib.Path) -> dict[str, object]:
    feed = session.feed
    paths: dict[str, object] = {}
    for node in feed.graph.nodes.values():
        if frames := feed.provided.get(node.input_name or ""):
            path = folder / f"{len(paths)}.bake"
            feed.graph.bake(node.name, path, frames=sorted(frames))
            paths[f"{node.name}.path"] = str(path)
    return paths


def _save_graph(hair: Any, text: str, scratch: pathlib.Path) -> pathlib.Path:
    """Under a name that holds nothing else, since the viewer may have saved edits to the last."""
    folder = pathlib.Path(bpy.data.filepath).parent if bpy.data.is_saved else scratch
    name = bpy.path.clean_name(hair.name)
    paths = (folder / f"{name}.{number}.json" for number in itertools.count(1))
    path = next(each for each in paths if not each.exists() or each.read_bytes() == text.encode())
    path.write_text(text)
    return path


def _arguments(hair: Any, scene: Any, scratch: pathlib.Path) -> list[str]:
    session = Session()
    shot = Shot(session, hair, scene, hair.mane.viewport_density)
    sessions.pop(hair.session_uid, None)  # This one may have taken its notice of an edit.
    first, last = shot.recipe.choices.frames
    for _ in shot.gather(range(first, last + 1)):
        pass
    recipe, overrides = shot.recipe, _bake_inputs(session, scratch)
    source, folders = pathlib.Path(recipe.choices.source), [scratch]
    if recipe.choices.kind == "GRAPH_FILE":
        graph = source
        overrides |= recipe.overrides(session.values)
    else:
        graph = _save_graph(hair, recipe.text(session.counts, session.values), scratch)
        folders += [source.parent] if source.is_absolute() else []
    arguments = [str(graph), "--port", "0"]
    for folder in folders:
        arguments += ["--browse", str(folder)]
    for target, value in overrides.items():
        arguments += ["--set", f"{target}={json.dumps(value)}"]
    return arguments + ([] if recipe.choices.allow_scripts else ["--no-scripts"])


def serve(hair: Any, scene: Any) -> str:
    """Starts a server, in place of this groom's last, and returns its address."""
    scratch = pathlib.Path(tempfile.mkdtemp(prefix="mane-", dir=bpy.app.tempdir))
    arguments = _arguments(hair, scene, scratch)
    _close(hair.session_uid)
    if not os.access(PROGRAM, os.X_OK):  # Blender unpacks a zip without permissions.
        PROGRAM.chmod(0o755)
    log = scratch / "viewer.log"
    with log.open("w") as messages:
        server = subprocess.Popen(
            [str(PROGRAM), "serve", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=messages,
            text=True,
        )
    _servers[hair.session_uid] = server
    assert server.stdout
    if address := server.stdout.readline().strip():
        return address
    _close(hair.session_uid)
    raise mane.Error(f"the viewer did not start: {log.read_text().strip()}")


def _close(uid: int) -> None:
    """The server keeps edits that were not saved in a file beside the graph."""
    if server := _servers.pop(uid, None):
        server.terminate()
        server.communicate()


@atexit.register
def close_all() -> None:
    for uid in list(_servers):
        _close(uid)
