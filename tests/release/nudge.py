"""An operator that stands for a change in rounding."""

import mane
import numpy as np


class Nudge(mane.Operator):
    """Moves each coordinate by up to one unit in the last place."""

    value = mane.Input("*", "Anything; only its points change.")
    seed = mane.Int(0, "Chooses the directions.")

    def evaluate(self, call):
        if "P" not in self.value.point:
            return self.value
        points = self.value.P
        steps = np.random.default_rng(self.seed).integers(-1, 2, points.shape)
        return self.value.with_point(P=points + steps * np.spacing(points) * (points != 0))
