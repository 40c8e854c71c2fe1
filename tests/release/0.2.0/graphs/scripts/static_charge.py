"""Charged hair: strands repel each other and stand on end, until the charge leaks away."""

import math

import mane
import numpy as np

# The field comes from this many points, so the cost grows with the hair and not with its square.
SOURCE_COUNT = 192


class StaticCharge(mane.Script):
    strength = mane.Float(3, "The push at full charge and 10 cm from all hair, in weights.", min=0)
    charge_until = mane.Float(1e6, "The last frame at which charge flows in.", unit="frames")
    charge_time = mane.Float(0.5, "In which the charge rises to 63%.", min=1e-3, unit="s")
    leak_time = mane.Float(1, "In which it then falls to 37%.", min=1e-3, unit="s")
    softening = mane.Float(3, "Nearer hair pushes no harder.", min=1e-6, unit="cm", cm_power=1)
    seed = mane.Int(0, "Chooses the points that the field comes from.", min=0)

    def setup(self, sim: mane.Simulation) -> None:
        self.charge = 0.0
        order = np.random.default_rng(self.seed).permutation(len(sim.hair.P))
        self.sources = order[:SOURCE_COUNT]

    def before_frame(self, sim: mane.Simulation) -> None:
        P = sim.hair.P
        field = np.zeros_like(P)
        for source in P[self.sources]:
            away = P - source
            field += away * (np.square(away).sum(axis=1, keepdims=True) + self.softening**2) ** -1.5
        cm = sim.scene.units_per_cm
        weight_at_10_cm = 981 * cm * (10 * cm) ** 2 / max(len(self.sources), 1)
        sim.add_force(self.strength * self.charge**2 * weight_at_10_cm * field)

    def after_frame(self, sim: mane.Simulation) -> None:
        if sim.frame <= self.charge_until:
            self.charge = 1 - (1 - self.charge) * math.exp(-sim.dt / self.charge_time)
        else:
            self.charge *= math.exp(-sim.dt / self.leak_time)
