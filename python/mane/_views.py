"""Shows the engine's values as NumPy views, which are safe for as long as anyone keeps them.

A view's base is a Block, which has a Hold, which retains the engine's value. The Store knows the
holds on one engine's values. A program that made its engine keeps it until the last hold is gone.
A plugin cannot keep its engine alive, so its store is closed on unloading. A value that is still
held then is leaked, which keeps its arrays valid.
"""

import dataclasses
import threading
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from mane import _abi
from mane.value import Array, Value


@dataclasses.dataclass(frozen=True)
class ValueFunctions:
    """These are the same in mane.h and in the table that a plugin gets."""

    type_of: Callable[[int], bytes]
    attribute: Callable[[int, int], Any]
    referred: Callable[[int, bytes], int]
    reference_name: Callable[[int, int], bytes | None]
    retain: Callable[[int], None]
    release: Callable[[int], None]


class Store:
    def __init__(self, functions: ValueFunctions) -> None:
        self.functions = functions
        self.holds: weakref.WeakSet[Hold] = weakref.WeakSet()
        self._open = True
        self._lock = threading.RLock()

    def read(self, address: int) -> "EngineValue":
        return EngineValue(address, Hold(self, address))

    def release(self, address: int) -> None:
        with self._lock:
            if self._open:
                self.functions.release(address)

    def close(self) -> None:
        with self._lock:
            self._open = False


class Hold:
    def __init__(self, store: Store, address: int) -> None:
        self.store = store
        store.functions.retain(address)
        store.holds.add(self)
        # Unlike __del__, this keeps the store alive when the hold is collected in a cycle.
        weakref.finalize(self, store.release, address).atexit = False


class Block:
    """An engine array, as the base object of NumPy views."""

    def __init__(self, hold: Hold, address: int, writable: bool = False) -> None:
        array = _abi.Array.from_address(address)
        self.hold, self.address, self.writable = hold, address, writable
        self.data: int = array.data
        self.dtype = _abi.SCALARS[array.scalar]
        self.shape = (array.count,) if array.components == 1 else (array.count, array.components)

    @property
    def __array_interface__(self) -> dict[str, object]:
        data = (self.data, not self.writable)
        return {"version": 3, "data": data, "shape": self.shape, "typestr": self.dtype.str}

    def view(self) -> Array:
        return np.asarray(self)


def block_of(array: Array) -> Block | None:
    """The engine array that this views in full and in the same layout, if there is one."""
    base: object = array
    while isinstance(base, np.ndarray):
        base = base.base
    if not isinstance(base, Block) or not array.flags.c_contiguous:
        return None
    same = (array.ctypes.data, array.shape, array.dtype) == (base.data, base.shape, base.dtype)
    return base if same else None


class EngineValue(Value):
    """A value whose arrays are views of an engine value."""

    def __init__(self, address: int, hold: Hold) -> None:
        self.address, self.hold = address, hold
        functions = hold.store.functions
        domains: dict[str, dict[str, Array]] = {}
        count = 0
        while found := functions.attribute(address, count):
            attribute = found.contents
            arrays = domains.setdefault(_abi.decode(attribute.domain), {})
            arrays[_abi.decode(attribute.name)] = Block(hold, attribute.array).view()
            count += 1
        references: dict[str, Value] = {}
        while (name := functions.reference_name(address, len(references))) is not None:
            references[_abi.decode(name)] = EngineValue(functions.referred(address, name), hold)
        super().__init__(_abi.decode(functions.type_of(address)), domains, references)
