"""An operator that takes as long as a test wants, and cannot be interrupted."""

import pathlib
import time

import mane


class Stall(mane.Operator):
    """Waits for a file."""

    hair = mane.Input("curves", "The strands to hand on.")
    folder = mane.String("", "Where it says that it has begun, and learns that it may end.")

    def evaluate(self, call: mane.Call) -> mane.Value:
        signs = pathlib.Path(self.folder)
        (signs / "began").touch()
        while signs.exists() and not (signs / "may end").exists():
            time.sleep(0.01)
        return self.hair
