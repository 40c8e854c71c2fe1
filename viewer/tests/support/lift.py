"""An operator that the viewer has never heard of."""

import mane
import numpy as np


class Lift(mane.Operator):
    """Raises strands."""

    hair = mane.Input("curves", "The strands to raise.")
    height = mane.Float(2, "How far the strands rise.")
    profile = mane.Ramp([[0, 1], [1, 1]], "Multiplies the height from root to tip.")

    def evaluate(self, call: mane.Call) -> mane.Value:
        rise = self.height * self.profile(self.hair.u)
        return self.hair.with_point(P=self.hair.P + np.outer(rise, (0, 1, 0)))
