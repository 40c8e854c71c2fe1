"""The add-on's buttons."""

import time
from typing import Any

import bpy
import mane
from bpy.props import StringProperty

from . import bake, handlers, material, properties, settings, viewer
from . import hair as hair_curves
from .session import session_of, sessions, space_of

STEP_SECONDS = 0.05


class AddHair(bpy.types.Operator):
    """Grow hair or fur on the active mesh"""

    bl_idname = "mane.add_hair"
    bl_label = "Mane Hair"
    bl_options = {"REGISTER", "UNDO"}

    preset: StringProperty(name="Preset", default="short_fur", search=properties.list_presets)

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Select a mesh, in Object Mode")
        return bool(context.object and context.object.type == "MESH" and context.mode == "OBJECT")

    def execute(self, context: Any) -> set[str]:
        character = context.object
        hair = hair_curves.create(f"{character.name} hair")
        hair.data.materials.append(material.create(character))
        hair.mane.character, hair.mane.preset, hair.mane.enabled = character, self.preset, True
        hair.mane.frame_start = context.scene.frame_start
        context.collection.objects.link(hair)
        for selected in context.selected_objects:
            selected.select_set(False)
        hair.select_set(True)
        context.view_layer.objects.active = hair
        handlers.update_scene(context.scene)
        return {"FINISHED"}


class GroomOperator(bpy.types.Operator):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.object and context.object.mane.enabled and not handlers.busy.locked())

    def fail(self, failure: Exception) -> set[str]:
        self.report({"ERROR"}, f"Mane: {failure}")
        return {"CANCELLED"}


class Reload(GroomOperator):
    """Read the graph, its files and Blender's objects again"""

    bl_idname = "mane.reload"
    bl_label = "Reload"

    def execute(self, context: Any) -> set[str]:
        sessions.pop(context.object.session_uid, None)
        handlers.update_scene(context.scene)
        return {"FINISHED"}


class ToggleSetting(GroomOperator):
    """Give this setting a value of your own, or leave it to the graph again"""

    bl_idname = "mane.toggle_setting"
    bl_label = "Set or Leave Automatic"
    bl_options = {"UNDO", "INTERNAL"}

    key: StringProperty()

    def execute(self, context: Any) -> set[str]:
        hair = context.object
        recipe = session_of(hair).recipe
        setting = next((x for x in recipe.settings if x.key == self.key), None) if recipe else None
        if not recipe or not setting:
            return self.fail(LookupError(f'there is no setting "{self.key}"'))
        if self.key in hair:
            del hair[self.key]
        else:
            settings.create(hair, setting, space_of(recipe, context.scene))
        handlers.update_scene(context.scene)
        return {"FINISHED"}


class Bake(GroomOperator):
    """Write the scene's frames at the render density to a file, and play that. Esc cancels"""

    bl_idname = "mane.bake"
    bl_label = "Bake"
    bl_options = {"UNDO"}

    def execute(self, context: Any) -> set[str]:
        try:
            for _ in bake.steps(context.object, context.scene):
                pass
        except (mane.Error, OSError) as failure:
            return self.fail(failure)
        return {"FINISHED"}

    def invoke(self, context: Any, _event: Any) -> set[str]:
        self._steps = bake.steps(context.object, context.scene)
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        """It takes every event, so that nothing is edited during the bake."""
        result = {"RUNNING_MODAL"}
        if event.type == "ESC":
            result = {"CANCELLED"}
        elif event.type == "TIMER":
            result = self._advance()
        if "RUNNING_MODAL" not in result:
            self.cancel(context)
        for area in context.screen.areas:
            area.tag_redraw()
        return result

    def _advance(self) -> set[str]:
        until = time.monotonic() + STEP_SECONDS
        try:
            for _ in self._steps:
                if time.monotonic() > until:
                    return {"RUNNING_MODAL"}
        except Exception as failure:
            return self.fail(failure)
        return {"FINISHED"}

    def cancel(self, context: Any) -> None:
        self._steps.close()
        context.window_manager.event_timer_remove(self._timer)


class OpenViewer(GroomOperator):
    """Show the graph in Mane's viewer, in a browser, with this shot as its inputs"""

    bl_idname = "mane.open_viewer"
    bl_label = "Open in Viewer"

    def execute(self, context: Any) -> set[str]:
        try:
            with handlers.busy:
                address = viewer.serve(context.object, context.scene)
        except (mane.Error, OSError) as failure:
            return self.fail(failure)
        bpy.ops.wm.url_open(url=address)
        return {"FINISHED"}


CLASSES = (AddHair, Reload, ToggleSetting, Bake, OpenViewer)
