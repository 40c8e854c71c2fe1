"""A loaded graph: its parameters, its values at any frame, its runs and its bakes."""

import ctypes
import dataclasses
import functools
import math
import os
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NoReturn

from mane import _abi, _library, _strokes, errors
from mane._json import to_json
from mane._library import checked, library
from mane._provide import engine_value
from mane._views import EngineValue
from mane.engine import Engine, FilePath, OperatorInfo, default_engine, describe_operator, items_of
from mane.scene import Scene, read_scene
from mane.value import Value

# Gets how many frames are done, and how many there are.
Progress = Callable[[int, int], object]


@dataclasses.dataclass(frozen=True)
class Node:
    """A node, with its counts so far of results computed, bindings computed and cache hits.

    An instance of a preset has its file in `preset`, and the nodes inside it do its work. An
    `input` node has the name that it asks for in `input_name`.
    """

    name: str
    operator: OperatorInfo = dataclasses.field(repr=False)
    bypass: bool
    computed: int
    bound: int
    cached: int
    seconds: float
    preset: str | None = None
    input_name: str | None = None
    output_types: Mapping[str, str] = dataclasses.field(default_factory=dict, repr=False)


class Graph:
    """The graph in the file `path`, or in `text`, whose input paths then start beside `path`.

    `overrides` maps "node.param" or "scene.setting" to a value, or lists texts as --set takes
    them. Output paths start at `out`. `frames` are what `run` and `bake` output unless told
    otherwise. With `no_scripts`, a graph that names a script is refused. Without an `engine` of its
    own, the graph shares a default one. The outputs in `replaced` are not computed: they are
    provided under those names, or played from `replacement_bake`.
    """

    def __init__(
        self,
        path: FilePath,
        *,
        text: str | None = None,
        engine: Engine | None = None,
        overrides: Mapping[str, object] | Sequence[str] = (),
        out: FilePath | None = None,
        frames: Iterable[float] | None = None,
        no_scripts: bool = False,
        replaced: Sequence[str] = (),
        replacement_bake: FilePath = "",
    ) -> None:
        self.path = os.fspath(path)
        self.engine = engine or default_engine()
        self._frames = None if frames is None else list(frames)
        if isinstance(overrides, Mapping):
            overrides = [f"{target}={to_json(value)}" for target, value in overrides.items()]
        replaced = [replaced] if isinstance(replaced, str) else replaced
        options = _library.GraphOptions(
            struct_size=ctypes.sizeof(_library.GraphOptions),
            overrides=_library.strings(overrides),
            override_count=len(overrides),
            output_folder=None if out is None else _abi.encode(os.fspath(out)),
            no_scripts=no_scripts,
            replaced=_library.strings(replaced),
            replaced_count=len(replaced),
            replacement_bake=_abi.encode(os.fspath(replacement_bake)),
        )
        name = _abi.encode(self.path)
        with self.engine.turn() as host:
            if text is None:
                self.address: int = checked(library().mane_graph_load, host, name, options)
            else:
                data = text.encode()
                parse = library().mane_graph_parse
                self.address = checked(parse, host, data, len(data), name, options)
        weakref.finalize(self, self.engine.handle.abandon_graph, self.address).atexit = False
        self.engine.deliver_messages()

    @property
    def scene(self) -> Scene:
        with self.engine.turn():
            return read_scene(library().mane_graph_scene(self.address).contents)

    @property
    def frames(self) -> list[float]:
        """Those given when it was loaded, or else the scene's."""
        if self._frames is not None:
            return list(self._frames)
        first = self.scene.first_frame
        with self.engine.turn():
            last = library().mane_graph_last_frame(self.address)
        return [first + step for step in range(math.floor(last - first + 1e-9) + 1)]

    @property
    def nodes(self) -> dict[str, Node]:
        with self.engine.turn():
            found = map(_describe_node, items_of(library().mane_graph_node, self.address))
            return {node.name: node for node in found}

    def set(self, target: str, value: object) -> None:
        """Sets "node.param", "node.bypass" or "scene.setting"; None restores the default.

        A value that is refused leaves the graph as it was. What it does not affect stays cached.
        """
        override = _abi.encode(f"{target}={to_json(value)}")
        with self.engine.turn():
            checked(library().mane_graph_set, self.address, override)

    def refresh(self) -> None:
        """Looks again at the files that the graph reads, scripts and presets among them."""
        with self.engine.turn():
            library().mane_graph_refresh(self.address)
            checked(library().mane_graph_reload_presets, self.address)

    def provide(self, name: str, value: Value, frame: float | None = None) -> None:
        """Sets what the `input` nodes of that name give at a frame; by default the rest frame.

        They interpolate between provided frames, and hold beyond them. The arrays are copied.
        """
        frame = self.scene.rest_frame if frame is None else frame
        with self.engine.turn(), engine_value(self.engine.handle, value) as address:
            checked(library().mane_graph_provide, self.address, _abi.encode(name), frame, address)

    def withdraw(self, name: str) -> None:
        """Drops all the frames that were provided under that name."""
        with self.engine.turn():
            library().mane_graph_withdraw(self.address, _abi.encode(name))

    def forecast_inputs(self, output: str, frames: Iterable[float]) -> list[tuple[str, float]]:
        """Each name and frame that an output reads to give these frames, by rising frame."""
        needed: list[tuple[str, float]] = []
        found = _library.InputFunction(lambda _, name, at: needed.append((_abi.decode(name), at)))
        wanted = list(frames)
        listed = (ctypes.c_double * len(wanted))(*wanted)
        with self.engine.turn() as engine:
            library().mane_engine_cancel(engine, False)
            forecast = library().mane_graph_forecast_inputs
            checked(forecast, self.address, _abi.encode(output), listed, len(wanted), found, None)
        return needed

    def evaluate(self, output: str, frame: float | None = None) -> Value:
        """The value of "node" or "node.port" at any frame, whole or not; by default the first."""
        return self._evaluate(output, frame)

    def digest(self, output: str, frame: float | None = None) -> str:
        """The hash of that value, as `mane dump --digest` prints it."""
        value = self._evaluate(output, frame)
        return _abi.decode(library().mane_value_digest(value.address).hex)

    def run(
        self,
        nodes: Sequence[str] = (),
        *,
        frames: Iterable[float] | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Evaluates the nodes over the frames; by default, every sink."""
        options = self._run_options([nodes] if isinstance(nodes, str) else nodes, frames, progress)
        self.engine.wait_for(
            functools.partial(checked, library().mane_graph_run, self.address, options)
        )

    def bake(
        self,
        output: str,
        path: FilePath,
        *,
        frames: Iterable[float] | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Writes an output's frames to a file that animation_cache plays."""
        options = self._run_options((), frames, progress)
        arguments = (self.address, _abi.encode(output), _abi.encode(os.fspath(path)), options)
        self.engine.wait_for(functools.partial(checked, library().mane_graph_bake, *arguments))

    def stroke(
        self,
        node: str,
        brush: str,
        points: Iterable[Iterable[float]] = (),
        *,
        frame: float | None = None,
        **settings: object,
    ) -> str:
        """Brushes a `sculpt` or `paint` node as it is at `frame`, and rewrites its file.

        Returns the new revision. A node that names a revision gets that one, as by `set`.
        """
        places = _strokes.places_of(points)
        settings.update(brush=brush, points=places, continued=False, unfinished=False)
        at_frame = float(self.scene.first_frame if frame is None else frame)
        text = _abi.encode(to_json(settings))

        def work() -> EngineValue:
            edit = library().mane_graph_edit
            try:
                address = checked(edit, self.address, _abi.encode(node), at_frame, text)
                return self.engine.handle.read(address)
            finally:
                library().mane_graph_end_edit(self.address)

        answer = self.engine.wait_for(work)
        _strokes.write(node, answer)
        revision = _strokes.text_of(answer, "revision")
        if _strokes.text_of(answer, "named_revision"):
            self.set(f"{node}.revision", revision)
        self.refresh()
        return revision

    def __reduce__(self) -> NoReturn:
        """A copy would go on using the engine's graph after this one has freed it."""
        raise TypeError("a mane.Graph cannot be copied or pickled; load it again")

    def __repr__(self) -> str:
        return f"<mane.Graph {self.path}: {', '.join(self.nodes)}>"

    def _evaluate(self, output: str, frame: float | None) -> EngineValue:
        if frame is None:
            frame = self._frames[0] if self._frames else self.scene.first_frame
        arguments = (self.address, _abi.encode(output), float(frame))

        def work() -> EngineValue:
            address = checked(library().mane_graph_evaluate, *arguments)
            try:
                return self.engine.handle.read(address)
            finally:
                library().mane_value_release(address)

        return self.engine.wait_for(work)

    def _run_options(
        self, nodes: Sequence[str], frames: Iterable[float] | None, progress: Progress | None
    ) -> _library.RunOptions:
        options = _library.RunOptions(
            struct_size=ctypes.sizeof(_library.RunOptions),
            nodes=_library.strings(nodes),
            node_count=len(nodes),
        )
        chosen = self._frames if frames is None else list(frames)
        if chosen == []:
            raise errors.GraphError("the list of frames is empty")
        if chosen:
            options.frames = (ctypes.c_double * len(chosen))(*chosen)
            options.frame_count = len(chosen)
        if progress:
            events, tell = self.engine.handle.events, progress
            options.on_progress = _library.ProgressFunction(
                lambda _, done, total: events.put(functools.partial(tell, done, total))
            )
        return options


# `mane.load(path)` reads better than the constructor does.
load = Graph


def _describe_node(info: _library.NodeInfo) -> Node:
    stats = info.stats.contents
    operator = describe_operator(info.op.contents)
    input_name = library().mane_node_input_name(info)
    return Node(
        name=_abi.decode(info.name),
        operator=operator,
        bypass=info.bypass,
        computed=stats.computed,
        bound=stats.bound,
        cached=stats.cached,
        seconds=stats.seconds,
        preset=_abi.decode(info.preset) if info.preset else None,
        input_name=None if input_name is None else _abi.decode(input_name),
        output_types={
            port: _abi.decode(library().mane_node_output_type(info, index))
            for index, port in enumerate(operator.outputs)
        },
    )
