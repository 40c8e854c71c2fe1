"""Hair under water: it barely sinks, moves slowly, and drifts with a current and a swell."""

import math

import mane
import numpy as np


class Underwater(mane.Script):
    density = mane.Float(1.03, "Of the hair, relative to water; below 1 it floats.", min=0.1)
    drag = mane.Float(0.35, "The share of its speed in the water lost in 1/24 s.", min=0, max=0.99)
    current = mane.Vec3((0, 0, 0), "The water's steady velocity.", unit="cm/s", cm_power=1)
    swell = mane.Float(12, "The speed at which the water circles.", min=0, unit="cm/s", cm_power=1)
    period = mane.Float(3, "Of the swell.", min=0.1, unit="s")
    wavelength = mane.Float(45, "Of the swell.", min=1e-6, unit="cm", cm_power=1)

    def setup(self, sim: mane.Simulation) -> None:
        sim.set_material(gravity=1 - 1 / self.density, drag=self.drag)

    def before_frame(self, sim: mane.Simulation) -> None:
        # The solver's drag pulls towards rest, and is stable however strong. With this force the
        # two add up to a pull towards the water's velocity.
        rate = -24 * math.log(1 - self.drag)
        sim.add_force(rate * self.water_velocity(sim))

    def water_velocity(self, sim: mane.Simulation) -> mane.Array:
        """Each component varies along the other two axes only, so the water does not compress."""
        phase = 2 * math.pi * (sim.hair.P / self.wavelength - sim.seconds / self.period)
        eddies = np.sin(np.roll(phase, 1, axis=1)) + np.cos(np.roll(phase, 2, axis=1))
        return np.asarray(self.current + self.swell / 2 * eddies)
