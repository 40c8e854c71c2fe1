"""Builds the engine's value from one that a host made of NumPy arrays."""

import contextlib
import ctypes
import math
from collections.abc import Iterator

import numpy as np

from mane import _abi
from mane._library import checked, library
from mane._views import EngineValue
from mane.engine import Handle
from mane.value import Array, Value


@contextlib.contextmanager
def engine_value(engine: Handle, value: Value) -> Iterator[int]:
    """Yields a mane_value. One of this engine's own results is not copied."""
    if isinstance(value, EngineValue) and value.hold.store is engine:
        yield value.address
        return
    address = checked(library().mane_value_create, engine.address, _abi.encode(value.type))
    try:
        for domain, arrays in value.domains.items():
            for name, array in arrays.items():
                _add(address, domain, name, np.ascontiguousarray(array))
        for name, target in value.references.items():
            with engine_value(engine, target) as referred:
                checked(library().mane_value_refer, address, _abi.encode(name), referred)
        yield address
    finally:
        library().mane_value_release(address)


def _add(value: int, domain: str, name: str, array: Array) -> None:
    if array.dtype not in _abi.SCALARS:
        known = ", ".join(map(str, _abi.SCALARS))
        raise TypeError(f'array "{name}" holds {array.dtype}, which is none of {known}')
    shape = (_abi.SCALARS.index(array.dtype), math.prod(array.shape[1:]), len(array))
    data = checked(library().mane_value_add, value, _abi.encode(domain), _abi.encode(name), *shape)
    ctypes.memmove(data, array.ctypes.data, array.nbytes)
