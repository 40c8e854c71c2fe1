"""The panels, drawn into a real layout. Blender has no window here, but can still make a pop-up."""

import types

import studio
from studio import BlenderTest, addon, bpy


def texts(items):
    for item in items:
        yield item.get("draw_string", "")
        yield from texts(item.get("items", ()))


class PanelTest(BlenderTest):
    def drawn(self, hair):
        """All the text of the panels that show."""
        bpy.context.view_layer.update()
        manager = bpy.context.window_manager
        preferences = types.SimpleNamespace(system=types.SimpleNamespace(ui_scale=1))
        region = types.SimpleNamespace(width=2000)
        context = types.SimpleNamespace(object=hair, region=region, preferences=preferences)
        with bpy.context.temp_override(window=manager.windows[0]):
            layout = manager.popmenu_begin__internal("").layout
            for panel in (each for each in addon.panels.CLASSES if each.poll(context)):
                stand_in = types.SimpleNamespace(layout=layout.column())
                stand_in.fill = types.MethodType(panel.fill, panel)
                if hasattr(panel, "draw_header"):
                    panel.draw_header(stand_in, context)
                panel.draw(stand_in, context)
            return "|".join(filter(None, texts(layout.introspect())))

    def test_each_setting_and_button_is_shown(self):
        hair = studio.simulated(studio.rigged_ball(), length_channel="front")
        shown = self.drawn(hair)
        labels = [each.info.label for each in addon.session.session_of(hair).recipe.settings]
        fields = ["Sphere", "short_fur", "front", "0.04 m", "Collision meshes", "Start Frame"]
        for text in (*labels, *fields, "Automatic", "Open in Viewer", "Reload", "Play Bake"):
            self.assertIn(text, shown)

    def test_errors_and_progress_are_shown(self):
        hair = studio.add_hair(studio.rigged_ball(), count=0)
        self.assertIn("give no hair", self.drawn(hair))
        hair.mane.source = "GRAPH_FILE"
        self.assertIn("choose a graph file", self.drawn(hair))
        addon.bake.progress[hair.session_uid] = 0.25
        self.addCleanup(addon.bake.progress.clear)
        self.assertIn("25%", self.drawn(hair))
