"""What runs behind one hair object. It keeps none of Blender's data, which an undo replaces."""

import contextlib
import functools
import os
import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import bpy
import mane

from . import hair as hair_curves
from . import sampler, settings, sources
from .feed import Feed, Wiring
from .recipe import Choices, Recipe, input_names
from .space import Space

_messages: list[str] = []

# Places that the user has not written: the add-on's own graphs, and the shipped presets.
_OWN_PLACE = re.compile(
    r"^(Blender|graph|.*/lib/mane/presets/\w+\.json)(:\d+| \(--set\))?: ", re.MULTILINE
)


@functools.cache
def engine() -> mane.Engine:
    def keep(level: mane.Level, message: str) -> None:
        if level != mane.Level.NOTE:
            _messages.append(_OWN_PLACE.sub("", message))

    return mane.Engine(on_message=keep)


def _choices(groom: Any, scene: Any, play_bake: bool) -> Choices:
    kind = "BAKE_FILE" if play_bake else groom.source
    source = {"PRESET": groom.preset, "BAKE_FILE": groom.bake_path}.get(kind, groom.path)
    if not source:
        raise mane.GraphError(f"choose a {kind.lower().replace('_', ' ')}")
    modified = 0
    if kind != "PRESET":
        source = settings.absolute_path(groom.id_data, source)
        modified = os.stat(source).st_mtime_ns
    return Choices(
        kind=kind,
        source=source,
        modified=modified,
        simulate=groom.simulate,
        output=groom.output,
        fps=scene.render.fps / scene.render.fps_base,
        # Not the scene's first frame, which a farm changes for each part of a shot.
        frames=(groom.frame_start, max(groom.frame_start, scene.frame_end)),
        allow_scripts=bpy.context.preferences.filepaths.use_scripts_auto_execute,
    )


def _objects_at(groom: Any, recipe: Recipe, name: str) -> list[Any]:
    port = recipe.ports[name]
    if name not in groom.inputs:
        groom.inputs.add().name = name
    slot = groom.inputs[name]
    chosen = groom.character if name == recipe.character_port else slot.object
    if port.list and name != recipe.character_port:
        members = slot.collection.all_objects if slot.collection else ()
        fitting = (each for each in members if each.type == port.type.upper())
        return sorted(
            (each for each in fitting if not each.mane.enabled), key=lambda x: str(x.name)
        )
    if chosen and chosen.type != port.type.upper():
        raise mane.GraphError(f'"{port.label}" takes {port.type}, which "{chosen.name}" is not')
    if chosen and chosen.mane.enabled:
        raise mane.GraphError(f'"{port.label}" cannot take "{chosen.name}", which Mane makes')
    if chosen and sampler.is_deleted(chosen):
        raise mane.GraphError(f'"{chosen.name}" was deleted, or is in no collection')
    return [chosen] if chosen else []


class Request(NamedTuple):
    frame: float
    values: dict[str, object]
    feed: Feed


class Session:
    def __init__(self) -> None:
        self.recipe: Recipe | None = None
        self.error = ""
        self.warnings: list[str] = []
        self.counts: dict[str, int] = {}
        self.values: dict[str, object] = {}  # as the graph has them
        self._feed: Feed | None = None
        self._request: Request | None = None
        self._shown: mane.Value | None = None

    @property
    def feed(self) -> Feed:
        assert self._feed
        return self._feed

    @contextlib.contextmanager
    def reporting(self, hair: Any) -> Iterator[None]:
        """Keeps any failure for the panel. The hair goes, so that none is rendered out of date."""
        try:
            yield
        except Exception as failure:
            expected = isinstance(failure, mane.Error | OSError)
            message = _OWN_PLACE.sub("", str(failure)) if expected else repr(failure)
            if message != self.error:
                print(f"Mane: {hair.name}: {message}", file=sys.stderr)
                if not expected:
                    traceback.print_exc()
            self.error, self._shown = message, None
            hair_curves.clear(hair)
        for warning in _messages:
            if warning not in self.warnings:
                print(f"Mane: {hair.name}: warning: {warning}", file=sys.stderr)
                self.warnings.append(warning)
        _messages.clear()

    def update(self, hair: Any, scene: Any, for_render: bool) -> None:
        """Makes the object show the scene's frame. It does nothing if it does so already."""
        groom = hair.mane
        density = groom.render_density if for_render else groom.viewport_density
        with self.reporting(hair):
            earlier, self._request = self._request, None
            shot = Shot(self, hair, scene, density, groom.play_bake)
            self._request = Request(scene.frame_float, shot.values, self.feed)
            if self._request != earlier:
                if earlier and earlier.frame == scene.frame_float and not for_render:
                    # This is an edit, perhaps of what a driver reads or of a warning's cause.
                    self.feed.forget_settings()
                    self.warnings.clear()
                hair_curves.make_single_user(hair)
                for _ in shot.gather([scene.frame_float]):
                    pass
                strands = self.feed.graph.evaluate(shot.recipe.output, scene.frame_float)
                hair_curves.show(hair, strands, self._shown, shot.space)
                self.error, self._shown = "", strands
                _name_surface(hair)

    def choose(self, choices: Choices) -> Recipe:
        if not self.recipe or self.recipe.choices != choices:
            self.recipe = self._feed = None
            self.recipe = Recipe(choices, engine())
        return self.recipe

    def connect(
        self, counts: dict[str, int], values: dict[str, object], wiring: Wiring, edited: bool
    ) -> None:
        """Loads the graph, or drops its samples, if need be."""
        assert self.recipe
        if not self._feed or counts != self.counts:
            self._feed = None
            self.warnings.clear()
            self._feed = Feed(self.recipe.load(counts, values), wiring)
            self.counts, self.values = counts, dict(values)
        elif edited or wiring != self._feed.wiring:
            self._feed.withdraw()
            self._feed = Feed(self._feed.graph, wiring)

    def apply(self, values: dict[str, object]) -> None:
        for target in sorted(self.values.keys() | values.keys()):
            if self.values.get(target) != values.get(target):
                self.feed.graph.set(target, values.get(target))
                self.values[target] = values.get(target)


class Shot:
    """A session with Blender's data as it is now, valid until the user next has control."""

    def __init__(
        self, session: Session, hair: Any, scene: Any, density: float, play_bake: bool = False
    ) -> None:
        groom = hair.mane
        self._session, self._hair = session, hair
        self.recipe = recipe = session.choose(_choices(groom, scene, play_bake))
        self.space = space_of(recipe, scene)
        self.values = self._read_settings()
        if play_bake:
            self.values["hair.share"] = min(1, density / groom.baked_density)
        else:
            self.values["scene.density"] = density
        counts = self._find_objects()
        wiring = self._wire()
        keyed = [settings.data_path(each) for each in wiring.keyed]
        self._sampler = sampler.Sampler(hair, scene, self._objects.values(), keyed)
        session.connect(counts, self.values, wiring, self._sampler.sources_were_edited())

    def gather(self, frames: Sequence[float]) -> Iterator[float]:
        """Gives the graph all that it needs for these frames, yielding the share that is done."""
        feed = self._session.feed
        held = {each.target: self._session.values.get(each.target) for each in feed.wiring.keyed}
        self._session.apply(self.values | held)
        needs = feed.needs(self.recipe.output, frames)
        yield from feed.sample(needs, self._sampler, self._hair, self._objects)
        self._session.apply(self.values | feed.keyframes(needs))

    def _read_settings(self) -> dict[str, object]:
        for setting in self.recipe.settings:
            if setting.key not in self._hair and not settings.is_automatic(setting):
                settings.create(self._hair, setting, self.space)
        read = {
            setting.target: settings.read(self._hair, setting, self.space)
            for setting in self.recipe.settings
        }
        return {target: value for target, value in read.items() if value is not None}

    def _find_objects(self) -> dict[str, int]:
        found = {
            name: _objects_at(self._hair.mane, self.recipe, name) for name in self.recipe.ports
        }
        self._objects: dict[str, Any] = {}
        for name, objects in found.items():
            port = self.recipe.ports[name]
            if not objects and not port.optional:
                wanted = "a character" if name == self.recipe.character_port else f'"{port.label}"'
                raise mane.GraphError(f"choose {wanted}")
            self._objects.update(zip(input_names(name, len(objects)), objects, strict=True))
        return {name: len(objects) for name, objects in found.items()}

    def _wire(self) -> Wiring:
        animated = settings.animated(self._hair)
        given = [each for each in self.recipe.settings if each.target in self.values]
        return Wiring(
            objects={name: source.session_uid for name, source in self._objects.items()},
            keyed=tuple(each for each in given if settings.data_path(each) in animated),
            drivers=animated,
            channels=frozenset(
                str(self.values[each.target]) for each in given if each.info.type == "channel"
            ),
            joints=self._hair.mane.bone_weights,
            space=self.space,
        )


def space_of(recipe: Recipe, scene: Any) -> Space:
    units = scene.unit_settings
    # Blender keeps the scale as a single float, and greys it out when there is no unit system.
    metres = 1.0 if units.system == "NONE" else float(f"{units.scale_length:.7g}")
    return Space(100 * metres, recipe.units_per_cm, recipe.up)


def _name_surface(hair: Any) -> None:
    """Says which mesh and map the surface UVs are on."""
    character, curves = hair.mane.character, hair.data
    uv_map = sources.render_uv_map(character.data) if character else None
    surface = (character, uv_map.name if uv_map else "")
    if (curves.surface, curves.surface_uv_map) != surface:
        curves.surface, curves.surface_uv_map = surface


sessions: dict[int, Session] = {}


def session_of(hair: Any) -> Session:
    return sessions.setdefault(hair.session_uid, Session())
