"""Keeps an object's attributes in a value, which the engine can cache, hash and store.

Arrays become the value's arrays, values its references, and the rest a JSON manifest of tagged
pairs. It is no pickle: a cache folder is shared, and reading it must run no code.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from mane import _abi
from mane.value import WHOLE, Array, Value

_CONTAINERS = {"list": list, "tuple": tuple}
_MOST_COMPONENTS = 1 << 16


def pack(attributes: Mapping[str, object]) -> Value:
    arrays: dict[str, Array] = {}
    values: dict[str, Value] = {}

    def store(array: Array) -> list[object]:
        components = array.shape[1] if array.ndim == 2 else array.ndim == 1
        fits = array.dtype in _abi.SCALARS and 0 < components <= _MOST_COMPONENTS
        name = str(len(arrays))
        arrays[name] = array if fits else np.frombuffer(array.tobytes(), np.uint8)
        return [name, array.dtype.str, array.shape]

    def encode(item: object, name: str) -> list[object]:
        if isinstance(item, np.ndarray | np.generic) and item.dtype.kind in "biufc":
            return ["array" if isinstance(item, np.ndarray) else "scalar", store(np.asarray(item))]
        if item is None or type(item) in (bool, int, float, str):
            return ["plain", item]
        if isinstance(item, list | tuple) and type(item) in _CONTAINERS.values():
            return [type(item).__name__, [encode(one, name) for one in item]]
        if type(item) is dict:
            return ["dict", [encode(pair, name) for pair in item.items()]]
        if isinstance(item, np.random.Generator):
            return ["generator", encode(item.bit_generator.state, name)]
        if isinstance(item, Value):
            values[str(len(values))] = item
            return ["value", str(len(values) - 1)]
        raise TypeError(
            f"self.{name} holds a {type(item).__name__}, which cannot be kept; use numbers, "
            "strings, numeric arrays, mane.Value, numpy.random.Generator, lists, tuples and dicts"
        )

    manifest = {name: encode(item, name) for name, item in attributes.items()}
    arrays["manifest"] = np.frombuffer(json.dumps(manifest).encode(), np.uint8)
    return Value("record", {WHOLE: arrays}, values)


def unpack(kept: Value, *, writable: bool) -> dict[str, Any]:
    """Arrays are copies when `writable`, and otherwise views."""

    def decode(tag: str, body: Any) -> Any:
        if tag in ("array", "scalar"):
            name, dtype, shape = body
            array = kept.whole[name].view(dtype).reshape(shape)
            return array[()] if tag == "scalar" else array.copy() if writable else array
        if tag in _CONTAINERS:
            return _CONTAINERS[tag](decode(*one) for one in body)
        if tag == "dict":
            return dict(decode(*pair) for pair in body)
        if tag == "generator":
            return _restore_generator(decode(*body))
        return kept.references[body] if tag == "value" else body

    manifest = json.loads(kept.whole["manifest"].tobytes())
    return {name: decode(*item) for name, item in manifest.items()}


def is_frozen(item: object) -> bool:
    """Whether an item that `unpack` gave with views is immutable, and so cannot have changed."""
    return not isinstance(item, list | tuple | dict | np.random.Generator)


def _restore_generator(state: dict[str, Any]) -> "np.random.Generator":
    kinds: dict[str, Any] = {
        kind.__name__: kind for kind in np.random.BitGenerator.__subclasses__()
    }
    bits = kinds[state["bit_generator"]](0)
    bits.state = state
    return np.random.Generator(bits)
