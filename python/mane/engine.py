"""The engine: plugins, worker threads and the cache."""

import collections
import contextlib
import ctypes
import dataclasses
import enum
import functools
import itertools
import json
import logging
import math
import os
import queue
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from mane import _abi, _library, errors
from mane._library import checked, library
from mane._views import Store, ValueFunctions

Result = TypeVar("Result")
FilePath = str | os.PathLike[str]


class Level(enum.IntEnum):
    NOTE = 0
    WARNING = 1
    CHECK_FAILED = 2


@dataclasses.dataclass(frozen=True)
class ParamInfo:
    """What a host needs to show a parameter. The default is in cm to the power `cm_power`, and for
    y up if `y_up`. The range is in the scene's units."""

    type: str
    default: Any
    label: str
    help: str
    min: float
    max: float
    cm_power: int
    y_up: bool
    required: bool
    choices: tuple[str, ...]


@dataclasses.dataclass(frozen=True)
class PortInfo:
    type: str
    label: str
    help: str
    optional: bool
    list: bool


@dataclasses.dataclass(frozen=True)
class OperatorInfo:
    """Ports come with their types, and parameters with their defaults, None where they lack one."""

    name: str
    version: int
    help: str
    inputs: Mapping[str, str]
    outputs: Mapping[str, str]
    params: Mapping[str, Any]
    input_info: Mapping[str, PortInfo] = dataclasses.field(default_factory=dict, repr=False)
    param_info: Mapping[str, ParamInfo] = dataclasses.field(default_factory=dict, repr=False)
    can_simulate: bool = False


def log_message(level: Level, message: str) -> None:
    logging.getLogger("mane").log(logging.INFO if level == Level.NOTE else logging.WARNING, message)


class Engine:
    """Graphs on one engine share its cache. Threads may share it too, and then take turns.

    Sizes are in bytes, and 0 stands for the default. Notes and warnings go to `on_message`, on the
    calling thread; by default they go to the logger "mane".
    """

    def __init__(
        self,
        *,
        threads: int = 0,
        memory: int = 0,
        plugins: Sequence[FilePath] = (),
        cache: FilePath | None = None,
        cache_size: int = 0,
        on_message: Callable[[Level, str], None] = log_message,
    ) -> None:
        if min(threads, memory, cache_size) < 0:
            raise errors.GraphError("threads, memory and cache_size cannot be negative")
        paths = [plugins] if isinstance(plugins, str | os.PathLike) else plugins
        options = _library.EngineOptions(
            struct_size=ctypes.sizeof(_library.EngineOptions),
            threads=threads,
            memory_bytes=memory,
            plugin_paths=_library.strings(paths),
            plugin_path_count=len(paths),
            cache_folder=None if cache is None else _abi.encode(os.fspath(cache)),
            cache_folder_bytes=cache_size,
        )
        self.handle = Handle(options)
        self._on_message = on_message
        self.deliver_messages()

    @property
    def version(self) -> str:
        return _abi.decode(library().mane_version())

    @property
    def cache_bytes(self) -> int:
        """What the memory cache holds."""
        with self.turn() as engine:
            return int(library().mane_engine_cache_bytes(engine))

    @functools.cached_property
    def operators(self) -> Mapping[str, OperatorInfo]:
        """The latest version of each."""
        found = map(
            describe_operator, items_of(library().mane_engine_operator, self.handle.address)
        )
        return {info.name: info for info in found}

    def cancel(self) -> None:
        """From another thread: makes the evaluation that is under way raise `Cancelled`."""
        library().mane_engine_cancel(self.handle.address, True)

    @contextlib.contextmanager
    def turn(self) -> Iterator[int]:
        """Locks the engine for this thread, and yields the mane_engine."""
        handle = self.handle
        if handle.user == threading.get_ident():
            raise errors.GraphError("a callback cannot use the engine that is calling it")
        with handle.lock:
            handle.user = threading.get_ident()
            try:
                destroy_graphs(handle.abandoned_graphs)
                yield handle.address
            finally:
                handle.user = None

    def deliver_messages(self) -> None:
        while not self.handle.events.empty():
            self._deliver(self.handle.events.get())

    def wait_for(self, work: Callable[[], Result]) -> Result:
        """Runs a long call on a thread of its own, so that this one can take Ctrl-C.

        This thread also runs the callbacks, where an exception can cancel the call and propagate.
        """
        events = self.handle.events
        results: list[Result] = []
        failures: list[Exception] = []
        ended = threading.Event()

        def attempt() -> None:
            try:
                results.append(work())
            except Exception as error:
                failures.append(error)
            finally:
                events.put(None)
                ended.set()

        with self.turn() as engine:
            library().mane_engine_cancel(engine, False)
            threading.Thread(target=attempt, name="mane").start()
            try:
                while (event := events.get()) is not None:
                    self._deliver(event)
            except BaseException:
                self.cancel()
                _wait_despite_interrupts(ended)
                while not events.empty():
                    events.get()
                raise
        if failures:
            raise failures.pop()
        return results[0]

    def _deliver(self, event: "Event") -> None:
        if isinstance(event, tuple):
            self._on_message(*event)
        elif event:
            event()


# A message, a callback to run, or the end of a call.
Event = tuple[Level, str] | Callable[[], object] | None


class Handle(Store):
    """The mane_engine itself. It lasts as long as its Engine, any graph, or any view of a value."""

    def __init__(self, options: _library.EngineOptions) -> None:
        api = library()
        super().__init__(
            ValueFunctions(
                api.mane_value_type,
                api.mane_value_attribute,
                api.mane_value_referred,
                api.mane_value_reference_name,
                api.mane_value_retain,
                api.mane_value_release,
            )
        )
        self.lock = threading.Lock()
        self.user: int | None = None
        events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self.events = events
        # The garbage collector may free a graph while another thread holds the lock.
        self.abandoned_graphs: collections.deque[int] = collections.deque()
        self._on_message = _library.MessageFunction(
            lambda _, level, message: events.put((Level(level), _abi.decode(message)))
        )
        options.on_message = self._on_message
        self.address: int = checked(api.mane_engine_create, options)
        weakref.finalize(self, _destroy, self.address, self.abandoned_graphs).atexit = False

    def abandon_graph(self, address: int) -> None:
        self.abandoned_graphs.append(address)


def destroy_graphs(graphs: collections.deque[int]) -> None:
    while graphs:
        library().mane_graph_destroy(graphs.pop())


def _destroy(engine: int, graphs: collections.deque[int]) -> None:
    destroy_graphs(graphs)
    library().mane_engine_destroy(engine)


def _wait_despite_interrupts(ended: threading.Event) -> None:
    while not ended.is_set():
        with contextlib.suppress(KeyboardInterrupt):
            ended.wait()


@functools.cache
def default_engine() -> Engine:
    return Engine()


def items_of(function: Any, owner: object) -> Iterator[Any]:
    """Steps through a list whose function gives NULL past the last item."""
    pointers = (function(owner, index) for index in itertools.count())
    return (pointer.contents for pointer in itertools.takewhile(bool, pointers))


def describe_operator(op: _abi.Operator) -> OperatorInfo:
    def ports(function: Any) -> dict[str, str]:
        return {
            _abi.decode(port.name): _abi.decode(port.type) or "*" for port in items_of(function, op)
        }

    params = {
        _abi.decode(param.name): _describe_param(param)
        for param in items_of(library().mane_operator_param, op)
    }
    return OperatorInfo(
        name=_abi.decode(op.name),
        version=op.version,
        help=_abi.decode(op.help),
        inputs=ports(library().mane_operator_input),
        outputs=ports(library().mane_operator_output),
        params={name: param.default for name, param in params.items()},
        input_info={
            _abi.decode(port.name): _describe_port(port)
            for port in items_of(library().mane_operator_input, op)
        },
        param_info=params,
        can_simulate=bool(op.step),
    )


def _describe_port(port: _abi.Port) -> PortInfo:
    return PortInfo(
        type=_abi.decode(port.type),
        label=_abi.decode(port.label),
        help=_abi.decode(port.help),
        optional=bool(port.flags & _abi.PORT_OPTIONAL),
        list=bool(port.flags & _abi.PORT_LIST),
    )


def _describe_param(param: _abi.Param) -> ParamInfo:
    bounded = param.min != 0 or param.max != 0
    return ParamInfo(
        type=_abi.KINDS[param.kind],
        default=json.loads(param.default_json or "null"),
        label=_abi.decode(param.label),
        help=_abi.decode(param.help),
        min=param.min if bounded else -math.inf,
        max=param.max if bounded else math.inf,
        cm_power=param.cm_power,
        y_up=bool(param.flags & _abi.PARAM_Y_UP),
        required=bool(param.flags & _abi.PARAM_REQUIRED),
        choices=tuple(_abi.decode(param.choices).split("|")) if param.choices else (),
    )
