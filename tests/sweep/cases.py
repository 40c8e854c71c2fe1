"""What a seed draws. A case is named FAMILY:SEED, and is the same on every machine."""

import dataclasses
import random

CHOICES = {
    "points": (4, 6, 10, 16, 24, 40, 64, 128, 255),
    "curl": (0.0, 0.0, 0.3, 1.0),  # The helix's radius in cm.
    "thickness": (0.0, 0.01, 0.1, 0.4, 2.0, 8.0),  # In cm; 0 is a sheet.
    "speed": (0.5, 1.0, 4.0, 20.0, 100.0, 300.0),  # In cm a frame.
    "radius": (0.0, 0.02, 0.1, 0.5),  # `particle_radius` in cm.
    "units": ("cm", "m", "mm", "in"),
    "fps": (24, 24, 12, 30, 60),
}
SOLVERS = {"direct": {"direct_rod_solve": True, "substep_count": 10}, "iterative": {}}


@dataclasses.dataclass(frozen=True)
class Case:
    family: str
    seed: int
    solver: str
    points: int
    curl: float
    thickness: float
    speed: float
    radius: float
    units: str
    fps: int

    @property
    def name(self):
        return f"{self.family}:{self.seed}"

    @property
    def strands(self):
        return 32 if self.points <= 10 else 16 if self.points <= 40 else 8

    def __str__(self):
        drawn = " ".join(f"{key}={getattr(self, key)}" for key in CHOICES)
        return f"{self.name} {self.solver} {drawn}"


def draw(family, seed):
    """Seeds alternate between the solvers, and each solver meets every choice before any twice."""
    turn, solver = divmod(seed, len(SOLVERS))
    drawn = {}
    for key, choices in CHOICES.items():
        deal, place = divmod(turn, len(choices))
        chance = random.Random(f"{family} {key} {solver} {deal}")
        drawn[key] = sorted(choices, key=lambda _, chance=chance: chance.random())[place]
    return Case(family, seed, list(SOLVERS)[solver], **drawn)
