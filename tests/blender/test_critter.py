"""From the zip to a render, on the project's own animal."""

import numpy as np
import studio
from studio import BlenderTest, bpy


def engine_alone(scene):
    """The same shot, in which Mane reads and poses the file itself."""
    import mane  # Installing the add-on has brought it.

    shot = mane.Builder(units="m", up="z", fps=scene.render.fps, frames=(1, scene.frame_end))
    skin = shot.add("skin", "read_mesh", path=studio.CRITTER, timing="seconds", weld=False)
    still = shot.add("still", "hold", geometry=skin)
    fur = shot.add_preset("fur", "short_fur", skin=still, count=200, guide_strands=20, width=0.01)
    wired = {"hair": fur, "guides": mane.Link("fur.guides"), "skin": skin}
    shot.add_preset("shot", "simulate_and_follow", **wired, soften=False, check=False)
    return shot.build()


class CritterTest(BlenderTest):
    def test_simulated_fur_equals_the_engines_and_renders(self):
        critter = studio.critter()
        hair = studio.simulated(critter, width=0.01)
        graph = engine_alone(self.scene)
        for frame in (6, 1, 3):
            expected = graph.evaluate("shot", frame).P
            np.testing.assert_allclose(studio.points_at(hair, frame), expected, atol=1e-4)
        self.assertGreater(abs(graph.evaluate("shot/riding_hair", 3).P - expected).max(), 1e-3)

        critter.hide_render = True
        picture = self.folder / "fur.png"
        studio.set_up_render(picture, (48, 32), 4, (0, 0, 0.15), (1.5, 0, 0))
        self.scene.render.film_transparent = self.scene.render.use_motion_blur = True
        bpy.ops.render.render(write_still=True)
        self.assertGreater(studio.pixels(picture)[..., 3].sum(), 20)
