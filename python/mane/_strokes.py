"""Writes the file that a stroke has made: see docs/brush-files.md."""

import os
import pathlib
import shutil
from collections.abc import Iterable

import numpy as np

from mane import errors
from mane.value import Value


def text_of(answer: Value, name: str) -> str:
    return os.fsdecode(answer.whole[name].tobytes().rstrip(b"\0"))


def places_of(points: Iterable[Iterable[float]]) -> list[list[float]]:
    try:
        places = [np.asarray(tuple(at)) for at in points]
        if all(np.isfinite(at).all() for at in places):
            return [at.astype(float).tolist() for at in places]
    except TypeError:
        pass
    raise ValueError("the points of a stroke must be [x, y, z] each, of finite numbers")


def _replace(path: pathlib.Path, contents: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write(node: str, answer: Value) -> None:
    """A revision that a graph names is put aside first, so that the graph's file keeps working."""
    if not text_of(answer, "path"):
        raise errors.GraphError(f'node "{node}" needs a `path` to keep its strokes in')
    path = pathlib.Path(text_of(answer, "path"))
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise errors.Error(f"cannot write {path}: it is read-only")
    try:
        if text_of(answer, "named_revision") and path.exists():
            earlier = path.read_bytes()
            folder = path.with_name(f".{path.name}.revisions")
            _replace(folder / f"{earlier[-16:-8].hex()}.saved", earlier)
        _replace(path.resolve(), answer.whole["file"].tobytes())
    except OSError as error:
        raise errors.Error(f"cannot write {path}: {error.strerror}") from error
