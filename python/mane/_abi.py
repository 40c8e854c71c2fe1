"""The structs of mane/base.h. The engine's may be longer: releases only append fields."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_int32,
    c_size_t,
    c_uint32,
    c_void_p,
)

import numpy as np

# In the order of mane_scalar and of mane_kind.
SCALARS = [np.dtype(name) for name in ("float32", "int32", "float64", "int64", "uint8")]
KINDS = ["bool", "int", "float", "vec3", "string", "path", "enum", "ramp", "channel", "json"]

PORT_OPTIONAL, PORT_LIST = 1 << 0, 1 << 1
PARAM_REQUIRED, PARAM_UNIFORM, PARAM_Y_UP, PARAM_CONSTANT = 1 << 0, 1 << 2, 1 << 3, 1 << 5
PARAM_MAPPED, PARAM_RAMPED = 1 << 9, 1 << 10


def encode(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} has a zero byte")
    return text.encode(errors="surrogateescape")


def decode(text: bytes | None) -> str:
    return (text or b"").decode(errors="surrogateescape")


class Array(Structure):
    _fields_ = [
        ("data", c_void_p),
        ("count", c_size_t),
        ("components", c_uint32),
        ("scalar", c_int),
    ]


class Attribute(Structure):
    _fields_ = [("domain", c_char_p), ("name", c_char_p), ("array", c_void_p)]


class Scene(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("fps", c_double),
        ("first_frame", c_double),
        ("rest_frame", c_double),
        ("density", c_double),
        ("units_per_cm", c_double),
        ("units", c_char_p),
        ("up", c_int),
    ]


class Port(Structure):
    _fields_ = [
        ("name", c_char_p),
        ("label", c_char_p),
        ("type", c_char_p),
        ("help", c_char_p),
        ("passes", c_char_p),
        ("flags", c_uint32),
        ("stages", c_uint32),
    ]


class Param(Structure):
    _fields_ = [
        ("name", c_char_p),
        ("kind", c_int),
        ("default_json", c_char_p),
        ("help", c_char_p),
        ("label", c_char_p),
        ("group", c_char_p),
        ("min", c_double),
        ("max", c_double),
        ("unit", c_char_p),
        ("cm_power", c_int32),
        ("choices", c_char_p),
        ("flags", c_uint32),
        ("stages", c_uint32),
    ]


StageFunction = CFUNCTYPE(c_bool, c_void_p)


class Operator(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("port_size", c_size_t),
        ("param_size", c_size_t),
        ("name", c_char_p),
        ("version", c_uint32),
        ("label", c_char_p),
        ("help", c_char_p),
        ("inputs", POINTER(Port)),
        ("input_count", c_size_t),
        ("outputs", POINTER(Port)),
        ("output_count", c_size_t),
        ("params", POINTER(Param)),
        ("param_count", c_size_t),
        ("user_data", c_void_p),
        ("declare", StageFunction),
        ("bind", StageFunction),
        ("step", StageFunction),
        ("evaluate", StageFunction),
    ]
