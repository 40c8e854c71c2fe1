"""Turns Python's values into the engine's.

An array that is a whole view of one of the engine's is shared, and any other is copied. An array
from `Call.empty` is shared only if nothing in Python can still write to it, or a cached result
could change. So there are two steps: `draft` records only addresses, and `build` makes the value
once the operator's own objects have been freed.
"""

import dataclasses

import numpy as np

from mane._views import EngineValue, block_of
from mane.call import Call
from mane.value import Array, Value


@dataclasses.dataclass
class Draft:
    type: str
    arrays: dict[tuple[str, str], int]
    references: dict[str, "Draft | int"]


def draft(call: Call, value: Value) -> Draft | int:
    """The memory that the draft points to stays valid until the call ends."""
    if not isinstance(value, Value):
        raise TypeError(f"a result must be a mane.Value, not {type(value).__name__}")
    if isinstance(value, EngineValue) and value.hold.store is call.store:
        call.pin(value.hold)
        return value.address
    arrays = {
        (domain, name): _array_address(call, name, array)
        for domain, named in value.domains.items()
        for name, array in named.items()
    }
    references = {name: draft(call, target) for name, target in value.references.items()}
    return Draft(value.type, arrays, references)


def build(call: Call, plan: Draft | int) -> int:
    if isinstance(plan, int):
        return plan
    value: int = call.ask("create", plan.type, None)
    for (domain, name), address in plan.arrays.items():
        writable = call.lent.get(address)
        shared = _copy(call, name, writable.view()) if writable else address
        call.ask("share", value, domain, name, shared)
    for name, target in plan.references.items():
        call.ask("refer", value, name, build(call, target))
    return value


def _array_address(call: Call, name: str, array: Array) -> int:
    block = block_of(array)
    if not block or block.hold.store is not call.store:
        return _copy(call, name, array)
    if block.writable and call.lent.get(block.address) is not block:
        return _copy(call, name, array)
    call.pin(block.hold)
    return block.address


def _copy(call: Call, name: str, array: Array) -> int:
    block = call.allocate(f'array "{name}"', array.shape, array.dtype)
    np.copyto(block.view().reshape(array.shape), array)
    return block.address
