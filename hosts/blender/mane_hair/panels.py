"""The Mane panel, among the data properties of hair curves."""

import textwrap
from typing import Any

import bpy

from . import bake, settings
from .recipe import Recipe, Setting
from .session import session_of

CHARACTER_PIXELS = 7.5


def draw_add_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator("mane.add_hair", icon="CURVES_DATA")


def _draw_message(layout: Any, context: Any, message: str, icon: str) -> None:
    width = context.region.width / (CHARACTER_PIXELS * context.preferences.system.ui_scale) - 10
    lines = [
        part for line in message.splitlines() for part in textwrap.wrap(line, max(20, int(width)))
    ]
    column = layout.box().column(align=True)
    column.alert = icon == "ERROR"
    for index, line in enumerate(lines):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)


def _draw_inputs(layout: Any, groom: Any, recipe: Recipe) -> None:
    for name, port in recipe.ports.items():
        if name != recipe.character_port and name in groom.inputs:
            field = "collection" if port.list else "object"
            layout.prop(groom.inputs[name], field, text=port.label)


def _draw_setting(layout: Any, hair: Any, setting: Setting) -> None:
    row, label, character = layout.row(align=True), setting.info.label, hair.mane.character
    if setting.key not in hair:
        row = row.split(factor=0.4)
        row.alignment = "RIGHT"
        row.label(text=label)
        row.operator("mane.toggle_setting", text="Automatic").key = setting.key
        return
    path = settings.data_path(setting)
    if setting.info.type == "channel" and character:
        row.prop_search(
            hair, path, character, "vertex_groups", text=label, results_are_suggestions=True
        )
    else:
        row.column().prop(hair, path, text=label)
    if settings.is_automatic(setting):
        row.operator("mane.toggle_setting", text="", icon="X").key = setting.key


class GroomPanel(bpy.types.Panel):
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "data"

    @classmethod
    def poll(cls, context: Any) -> bool:
        hair = context.object
        return bool(hair and hair.type == "CURVES" and (hair.mane.enabled or hair.mane.character))

    def draw(self, context: Any) -> None:
        self.layout.use_property_split = True
        self.layout.enabled = context.object.mane.enabled
        self.fill(self.layout, context, context.object)


class MANE_PT_groom(GroomPanel):
    bl_label = "Mane"

    def draw_header(self, context: Any) -> None:
        self.layout.prop(context.object.mane, "enabled", text="")

    def fill(self, layout: Any, context: Any, hair: Any) -> None:
        groom, session = hair.mane, session_of(hair)
        if session.error:
            _draw_message(layout, context, session.error, "ERROR")
        elif session.recipe and not len(hair.data.curves):
            _draw_message(layout, context, "This character and these settings give no hair", "INFO")
        for warning in session.warnings[-3:]:
            _draw_message(layout, context, warning, "INFO")
        choices = layout.column()
        choices.enabled = not groom.play_bake
        choices.prop(groom, "character")
        choices.prop(groom, "source")
        choices.prop(groom, "preset" if groom.source == "PRESET" else "path")
        choices.prop(groom, "output" if groom.source == "GRAPH_FILE" else "simulate")
        choices.prop(groom, "frame_start")
        if groom.source != "PRESET":
            choices.prop(groom, "bone_weights")
        if session.recipe:
            _draw_inputs(choices, groom, session.recipe)
        densities = layout.column(align=True)
        densities.prop(groom, "viewport_density", text="Density Viewport")
        densities.prop(groom, "render_density")
        buttons = layout.row()
        buttons.operator("mane.open_viewer", icon="URL")
        buttons.operator("mane.reload", icon="FILE_REFRESH")


class SettingsPanel(GroomPanel):
    bl_parent_id = "MANE_PT_groom"

    @classmethod
    def shown(cls, hair: Any) -> list[Setting]:
        recipe = session_of(hair).recipe
        return [each for each in recipe.settings if each.node in cls.NODES] if recipe else []

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and bool(cls.shown(context.object))

    def fill(self, layout: Any, _context: Any, hair: Any) -> None:
        for setting in self.shown(hair):
            _draw_setting(layout, hair, setting)


class MANE_PT_settings(SettingsPanel):
    bl_label = "Settings"
    NODES = ("groom", "interface")


class MANE_PT_simulation(SettingsPanel):
    bl_label = "Simulation"
    NODES = ("simulation",)


class MANE_PT_bake(GroomPanel):
    bl_label = "Bake"
    bl_parent_id = "MANE_PT_groom"

    def fill(self, layout: Any, _context: Any, hair: Any) -> None:
        for name in ("bake_path", "bake_samples", "play_bake"):
            layout.prop(hair.mane, name)
        done = bake.progress.get(hair.session_uid)
        if done is None:
            layout.operator("mane.bake")
        else:
            layout.progress(factor=done, text=f"{done:.0%}; Esc cancels")


CLASSES = (MANE_PT_groom, MANE_PT_settings, MANE_PT_simulation, MANE_PT_bake)
