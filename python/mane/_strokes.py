"""Writes the file that a stroke has made: see docs/brush-files.md."""

import os
import pathlib
import shutil

from mane import errors
from mane.value import Value


def text_of(answer: Value, name: str) -> str:
    return os.fsdecode(answer.whole[name].tobytes().rstrip(b"\0"))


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
    try:
        if text_of(answer, "named_revision") and path.exists():
            earlier = path.read_bytes()
            folder = path.with_name(f".{path.name}.revisions")
            _replace(folder / f"{earlier[-16:-8].hex()}.saved", earlier)
        _replace(path.resolve(), answer.whole["file"].tobytes())
    except OSError as error:
        raise errors.Error(f"cannot write {path}: {error.strerror}") from error
