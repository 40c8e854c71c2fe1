"""A third party's operator in Python, with a binding and a state."""

import mane
import numpy as np
from _sway_shape import bend


class Sway(mane.Operator):
    """Bends strands further at each frame."""

    hair = mane.Input("curves", "The strands to bend.")
    rate = mane.Float(0.5, "How far a tip moves in a frame.", min=0, unit="cm", cm_power=1)

    def bind(self, call: mane.Call) -> None:
        self.weight = bend(self.hair.u)

    def start(self, call: mane.Call) -> None:
        self.reach = 0.0

    def step(self, call: mane.Call) -> None:
        self.reach += self.rate * call.scene.density

    def evaluate(self, call: mane.Call) -> mane.Value:
        return self.hair.with_point(P=self.hair.P + np.outer(self.reach * self.weight, [1, 0, 0]))
