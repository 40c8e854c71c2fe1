"""The structs of mane/plugin.h, operators/python/interpreter.h and core/src/plugin/code_files.h.

A PYFUNCTYPE holds the GIL during the call, which avoids contention on each small call. That is safe
where the engine waits for nothing that Python may hold. `report` reaches the host's callback and
`need_file` reads a file, so they are CFUNCTYPEs, which release it.
"""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    PYFUNCTYPE,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_float,
    c_int,
    c_size_t,
    c_uint32,
    c_void_p,
)

from mane import _abi

_call = _value = _array = _unused = c_void_p


class Ramp(Structure):
    _fields_ = [("points", POINTER(c_float)), ("count", c_size_t)]


class Host(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("set_failure", _unused),
        ("report", _unused),
        ("stopped", PYFUNCTYPE(c_bool, _call)),
        ("scratch", _unused),
        ("parallel_for", _unused),
        ("service", PYFUNCTYPE(c_void_p, _call, c_char_p, c_uint32)),
        ("frame", PYFUNCTYPE(c_double, _call)),
        ("param_is_set", _unused),
        ("param_numbers", PYFUNCTYPE(POINTER(c_double), _call, c_char_p)),
        ("param_text", PYFUNCTYPE(c_char_p, _call, c_char_p)),
        ("param_path_at", _unused),
        ("param_is_sequence", _unused),
        ("param_ramp", PYFUNCTYPE(Ramp, _call, c_char_p)),
        ("need_time", PYFUNCTYPE(None, _call)),
        ("need_file", CFUNCTYPE(None, _call, c_char_p)),
        ("need_input", PYFUNCTYPE(None, _call, c_char_p, POINTER(c_double), c_size_t)),
        ("need_start", PYFUNCTYPE(None, _call, c_double)),
        ("need_bytes", PYFUNCTYPE(None, _call, c_char_p, c_size_t)),
        ("input_count", PYFUNCTYPE(c_size_t, _call, c_char_p)),
        ("input", PYFUNCTYPE(_value, _call, c_char_p, c_size_t, c_size_t)),
        ("binding", PYFUNCTYPE(_value, _call)),
        ("state", PYFUNCTYPE(_value, _call)),
        ("next_state", PYFUNCTYPE(_value, _call, POINTER(c_double))),
        ("output", PYFUNCTYPE(c_bool, _call, c_char_p, _value)),
        ("keep", PYFUNCTYPE(c_bool, _call, _value)),
        ("type_of", PYFUNCTYPE(c_char_p, _value)),
        ("get", PYFUNCTYPE(_array, _value, c_char_p, c_char_p)),
        ("attribute", PYFUNCTYPE(POINTER(_abi.Attribute), _value, c_size_t)),
        ("referred", PYFUNCTYPE(_value, _value, c_char_p)),
        ("reference_name", PYFUNCTYPE(c_char_p, _value, c_size_t)),
        ("interface_of", PYFUNCTYPE(c_void_p, _value, c_char_p, c_uint32)),
        ("interpolate", CFUNCTYPE(_value, _call, _value, _value, c_double)),
        ("retain", PYFUNCTYPE(None, _value)),
        ("release", PYFUNCTYPE(None, _value)),
        ("was_checked", _unused),
        ("mark_checked", _unused),
        ("create", PYFUNCTYPE(_value, _call, c_char_p, _value)),
        ("add", PYFUNCTYPE(c_void_p, _call, _value, c_char_p, c_char_p, c_int, c_uint32, c_size_t)),
        ("share", PYFUNCTYPE(c_bool, _call, _value, c_char_p, c_char_p, _array)),
        ("refer", PYFUNCTYPE(c_bool, _call, _value, c_char_p, _value)),
    ]


class Call(Structure):
    _fields_ = [("struct_size", c_size_t), ("host", POINTER(Host)), ("scene", POINTER(_abi.Scene))]


class Amounts(Structure):
    NAME = b"mane.amounts"
    _fields_ = [("read", CFUNCTYPE(POINTER(c_float), _call, _value, c_char_p, c_char_p))]


class CodeFile(Structure):
    NAME = b"mane.private.code_file"
    _fields_ = [("path", c_char_p), ("bytes", c_char_p), ("size", c_size_t)]


class CodeFileService(Structure):
    NAME = b"mane.private.code_files"
    _fields_ = [("need", CFUNCTYPE(None, _call, c_char_p))]


class CodeFileInterface(Structure):
    _fields_ = [("name", c_char_p), ("revision", c_uint32), ("table", POINTER(CodeFile))]


class Registrar(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("add_operator", CFUNCTYPE(c_bool, c_void_p, POINTER(_abi.Operator))),
        ("add_type", _unused),
        ("add_service", CFUNCTYPE(c_bool, c_void_p, POINTER(CodeFileInterface))),
        ("add_loader", _unused),
        ("refuse", CFUNCTYPE(c_bool, c_void_p, c_char_p)),
    ]


class ScriptRequest(Structure):
    _fields_ = [
        ("path", c_char_p),
        ("params", c_char_p),
        ("hook", c_char_p),
        ("hair", _value),
        ("controls", _value),
    ]


LoadFunction = CFUNCTYPE(c_bool, c_void_p, c_void_p, c_char_p)
DeclareScriptFunction = CFUNCTYPE(c_bool, c_void_p, _call, c_char_p)
RunScriptFunction = CFUNCTYPE(_value, c_void_p, _call, c_void_p)
UnloadFunction = CFUNCTYPE(None, c_void_p)


class Bridge(Structure):
    _fields_ = [
        ("fail", PYFUNCTYPE(None, _call, c_char_p)),
        ("report", CFUNCTYPE(None, _call, c_int, c_char_p)),
        ("load", LoadFunction),
        ("declare_script", DeclareScriptFunction),
        ("run_script", RunScriptFunction),
        ("unload", UnloadFunction),
    ]
