"""One invocation of an operator's stage."""

import ctypes
import os
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from mane import _abi, _host
from mane._views import Block, Hold, Store
from mane.scene import Scene, read_scene
from mane.value import Array, Value


class Stopped(BaseException):
    """The engine has failed the call, and knows why."""


class Call:
    """What a stage can ask of the engine. It is void once the stage has returned."""

    def __init__(self, address: int, store: Store, bridge: _host.Bridge) -> None:
        native = _host.Call.from_address(address)
        self.scene: Scene = read_scene(native.scene.contents)
        self.store = store
        self.host: _host.Host = native.host.contents
        self.lent: weakref.WeakValueDictionary[int, Block] = weakref.WeakValueDictionary()
        self._address: int | None = address
        self._bridge = bridge
        self._inputs: dict[tuple[str, int], list[Value]] = {}
        self._pinned: list[Hold] = []

    @property
    def frame(self) -> float:
        """In `evaluate`, this takes `need_time` or a `step`."""
        return float(self.ask("frame"))

    @property
    def seconds(self) -> float:
        """Since the scene's first frame."""
        return self.scene.seconds_at(self.frame)

    @property
    def stopped(self) -> bool:
        """Whether the user has cancelled. A long loop looks now and then, and returns."""
        return bool(self.host.stopped(self.address))

    def note(self, message: str) -> None:
        self._bridge.report(self.address, 0, _abi.encode(message))

    def warn(self, message: str) -> None:
        self._bridge.report(self.address, 1, _abi.encode(message))

    def need_time(self) -> None:
        """In `declare`: the result differs from frame to frame even where the inputs do not."""
        self.ask("need_time")

    def need_file(self, path: str | os.PathLike[str]) -> None:
        """In `declare`: the result depends on a file besides those that parameters name."""
        self.ask("need_file", os.fspath(path))

    def need_input(self, port: str, frames: Sequence[float]) -> None:
        """In `declare`: `evaluate` gets that input at these frames; see `sample`."""
        self.ask("need_input", port, (ctypes.c_double * len(frames))(*frames), len(frames))

    def need_start(self, frame: float) -> None:
        """In `declare`: the simulation starts at this frame instead of the scene's first."""
        self.ask("need_start", frame)

    def before(self, port: str, link: int = 0) -> Value:
        """In `step`: an input as it was a frame earlier."""
        return self.links(port, 1)[link]

    def sample(self, port: str, sample: int, link: int = 0) -> Value:
        """An input at `frames[sample]` of `need_input`."""
        return self.links(port, sample)[link]

    def amounts(self, name: str, port: str, domain: str = "point") -> Array:
        """An `Amount` at each "point" or each "curve" of the first input, which is `port`."""
        geometry = self.ask("input", port, 0, 0)
        table = geometry and self.host.interface_of(geometry, _host.Amounts.NAME, 1)
        if not table:
            raise TypeError(f'the amount "{name}" needs a mesh, roots or curves at "{port}"')
        read = _host.Amounts.from_address(table).read
        values = read(self.address, geometry, _abi.encode(name), _abi.encode(domain))
        if self.stopped:
            raise Stopped
        value = self.links(port)[0]
        count = len(value.P) if domain == "point" else len(value.offsets) - 1
        return np.array(np.ctypeslib.as_array(values, (count,)))

    def empty(self, shape: int | Sequence[int], dtype: npt.DTypeLike = np.float32) -> Array:
        """An array in the engine's memory, to fill. It becomes part of a result without a copy."""
        lengths = (shape,) if isinstance(shape, int | np.integer) else tuple(shape)
        block = self.allocate("an array", lengths, np.dtype(dtype))
        self.lent[block.address] = block
        return block.view().reshape(lengths)

    # The rest serves this package.

    @property
    def address(self) -> int:
        if self._address is None:
            raise RuntimeError("parameters and inputs cannot be read after their call has returned")
        return self._address

    def ask(self, function: str, *arguments: object) -> Any:
        """Calls a function of the host's table, and raises if that failed the call."""
        encoded = (_abi.encode(one) if isinstance(one, str) else one for one in arguments)
        result = getattr(self.host, function)(self.address, *encoded)
        if self.stopped:
            raise Stopped
        return result

    def links(self, port: str, sample: int = 0) -> list[Value]:
        if (port, sample) not in self._inputs:
            count = self.ask("input_count", port)
            found = (self.ask("input", port, link, sample) for link in range(count))
            self._inputs[port, sample] = [self.store.read(address) for address in found]
        return list(self._inputs[port, sample])

    def allocate(self, what: str, shape: Sequence[int], dtype: np.dtype[Any]) -> Block:
        if dtype not in _abi.SCALARS:
            raise TypeError(f"{what} holds {dtype}, not one of {', '.join(map(str, _abi.SCALARS))}")
        if len(shape) not in (1, 2) or min(shape) < 0 or max(shape[1:], default=1) >= 1 << 32:
            raise ValueError(f"{what} has the shape {shape}, not (count,) or (count, components)")
        holder = self.ask("create", "record", None)
        components = shape[1] if len(shape) == 2 else 1
        self.ask("add", holder, "", "array", _abi.SCALARS.index(dtype), components, shape[0])
        return Block(Hold(self.store, holder), self.host.get(holder, b"", b"array"), writable=True)

    def pin(self, hold: Hold) -> None:
        self._pinned.append(hold)

    def close(self) -> None:
        self._address = None
        self._pinned.clear()
        self._inputs.clear()
