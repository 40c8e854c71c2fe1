"""Finds libmane, and declares the structs and functions of mane/mane.h."""

import ctypes
import functools
import os
import pathlib
from collections.abc import Sequence
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any

from mane import _abi, errors

SONAME = "libmane.so.1"

MessageFunction = CFUNCTYPE(None, c_void_p, c_int, c_char_p)
InputFunction = CFUNCTYPE(None, c_void_p, c_char_p, c_double)
ProgressFunction = CFUNCTYPE(None, c_void_p, c_size_t, c_size_t)


class Error(Structure):
    _fields_ = [("status", c_int), ("message", c_char_p)]


class EngineOptions(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("threads", c_uint32),
        ("memory_bytes", c_size_t),
        ("plugin_paths", POINTER(c_char_p)),
        ("plugin_path_count", c_size_t),
        ("on_message", MessageFunction),
        ("user", c_void_p),
        ("cache_folder", c_char_p),
        ("cache_folder_bytes", c_uint64),
    ]


class GraphOptions(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("overrides", POINTER(c_char_p)),
        ("override_count", c_size_t),
        ("output_folder", c_char_p),
        ("no_scripts", c_bool),
        ("tolerant", c_bool),
        ("guard", c_void_p),
        ("user", c_void_p),
        ("replaced", POINTER(c_char_p)),
        ("replaced_count", c_size_t),
        ("replacement_bake", c_char_p),
    ]


class RunOptions(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("nodes", POINTER(c_char_p)),
        ("node_count", c_size_t),
        ("frames", POINTER(c_double)),
        ("frame_count", c_size_t),
        ("on_progress", ProgressFunction),
        ("user", c_void_p),
    ]


class NodeStats(Structure):
    _fields_ = [
        ("computed", c_uint64),
        ("bound", c_uint64),
        ("cached", c_uint64),
        ("seconds", c_double),
    ]


class NodeInfo(Structure):
    _fields_ = [
        ("index", c_size_t),
        ("name", c_char_p),
        ("note", c_char_p),
        ("op", POINTER(_abi.Operator)),
        ("bypass", c_bool),
        ("stats", POINTER(NodeStats)),
        ("writes_sequence", c_bool),
        ("usable", c_bool),
        ("preset", c_char_p),
    ]


class Digest(Structure):
    _fields_ = [("hex", ctypes.c_char * 33)]


_engine = _graph = _value = c_void_p
_error, _operator = POINTER(Error), POINTER(_abi.Operator)

# Each function's result, then its arguments.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "error_clear": (None, _error),
    "engine_create": (_engine, POINTER(EngineOptions), _error),
    "engine_destroy": (None, _engine),
    "engine_cancel": (None, _engine, c_bool),
    "engine_cache_bytes": (c_size_t, _engine),
    "engine_plugin_path": (c_char_p, _engine, c_size_t),
    "engine_operator": (_operator, _engine, c_size_t),
    "operator_input": (POINTER(_abi.Port), _operator, c_size_t),
    "operator_output": (POINTER(_abi.Port), _operator, c_size_t),
    "operator_param": (POINTER(_abi.Param), _operator, c_size_t),
    "graph_load": (_graph, _engine, c_char_p, POINTER(GraphOptions), _error),
    "graph_parse": (_graph, _engine, c_char_p, c_size_t, c_char_p, POINTER(GraphOptions), _error),
    "graph_destroy": (None, _graph),
    "graph_set": (c_int, _graph, c_char_p, _error),
    "graph_reload_presets": (c_int, _graph, _error),
    "graph_refresh": (None, _graph),
    "graph_scene": (POINTER(_abi.Scene), _graph),
    "graph_last_frame": (c_double, _graph),
    "graph_node": (POINTER(NodeInfo), _graph, c_size_t),
    "graph_evaluate": (_value, _graph, c_char_p, c_double, _error),
    "graph_run": (c_int, _graph, POINTER(RunOptions), _error),
    "graph_bake": (c_int, _graph, c_char_p, c_char_p, POINTER(RunOptions), _error),
    "graph_provide": (c_int, _graph, c_char_p, c_double, _value, _error),
    "graph_withdraw": (None, _graph, c_char_p),
    "graph_forecast_inputs": (
        c_int,
        _graph,
        c_char_p,
        POINTER(c_double),
        c_size_t,
        InputFunction,
        c_void_p,
        _error,
    ),
    "node_input_name": (c_char_p, POINTER(NodeInfo)),
    "node_output_type": (c_char_p, POINTER(NodeInfo), c_size_t),
    "graph_edit": (_value, _graph, c_char_p, c_double, c_char_p, _error),
    "graph_end_edit": (None, _graph),
    "live_create": (c_void_p, _engine),
    "live_destroy": (None, c_void_p),
    "live_step": (
        c_int,
        c_void_p,
        _graph,
        c_double,
        POINTER(c_char_p),
        c_size_t,
        POINTER(_value),
        _error,
    ),
    "value_create": (_value, _engine, c_char_p, _error),
    "value_add": (c_void_p, _value, c_char_p, c_char_p, c_int, c_uint32, c_size_t, _error),
    "value_refer": (c_int, _value, c_char_p, _value, _error),
    "value_retain": (None, _value),
    "value_release": (None, _value),
    "value_type": (c_char_p, _value),
    "value_attribute": (POINTER(_abi.Attribute), _value, c_size_t),
    "value_referred": (_value, _value, c_char_p),
    "value_reference_name": (c_char_p, _value, c_size_t),
    "value_digest": (Digest, _value),
}


def _find() -> str:
    """A wheel has the library inside the package, and an installation has the package below it."""
    package = pathlib.Path(__file__).resolve().parent
    places = (folder / SONAME for folder in (package / "_prefix/lib", *package.parents[2:3]))
    return os.environ.get("MANE_LIBRARY") or str(next(filter(os.path.exists, places), SONAME))


@functools.cache
def library() -> ctypes.CDLL:
    """Its functions release the GIL, which operators on other threads need."""
    try:
        loaded = ctypes.CDLL(_find())
    except OSError as error:
        raise errors.Error(f"cannot load the engine ({error}); set MANE_LIBRARY to it") from None
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(loaded, f"mane_{name}")
        function.restype, function.argtypes = result, arguments
    return loaded


def checked(function: Any, *arguments: object) -> Any:
    """Calls a function whose last argument is a mane_error, and raises that."""
    error = Error()
    result = function(*arguments, error)
    status, message = error.status, _abi.decode(error.message).rstrip("\n")
    library().mane_error_clear(error)
    if status:
        raise errors.error_for(status, message)
    return result


def strings(items: Sequence[str | os.PathLike[str]]) -> "ctypes.Array[c_char_p]":
    return (c_char_p * len(items))(*(_abi.encode(os.fspath(item)) for item in items))
