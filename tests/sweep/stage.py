"""Builds a case's graph from a description in cm and seconds, and notes what must hold in it."""

import json
import math
import zlib

import mane
import numpy as np
import shapes
from cases import SOLVERS
from shapes import Track

UNIT_IN_CM = {"cm": 1.0, "m": 100.0, "mm": 0.1, "in": 2.54}
ROUND_SEGMENTS = 24
# A faceted ball holds a true one of this share of its radius.
INSCRIBED = math.cos(math.pi / ROUND_SEGMENTS) ** 2


class Stage:
    def __init__(self, case, folder):
        self.case = case
        self.folder = folder
        self.chance = np.random.RandomState(zlib.crc32(case.name.encode()))
        self.unit = UNIT_IN_CM[case.units]
        self.builder = mane.Builder(fps=case.fps, units=case.units)
        self.add = self.builder.add
        self.settings = {**SOLVERS[case.solver], "particle_radius": self.cm(case.radius)}
        self.guides = None
        self.colliders = []
        self.base_mesh = None
        self.last_frame = 1

        self.shapes = []  # What the hair stays out of.
        self.skin = None  # The node of a mesh that it stays out of, where no shape fits.
        self.clear_from = 1  # The frame from which it does.
        self.busy_from = 1  # The frame from which sub-frames are measured.
        self.may_let_go = False
        self.jumps = False  # The input does, between two sub-frames.
        self.driver_speed = None  # Of the fastest collider in cm/s, where only those move the hair.
        self.measures = []  # Those that only this scene can take.

    def cm(self, lengths):
        return (np.asarray(lengths, float) / self.unit).tolist()

    def frames(self, seconds):
        return math.ceil(seconds * self.case.fps)

    def run_for(self, seconds, after=1):
        self.last_frame = after + self.frames(seconds)

    def spread(self, *extent):
        """An offset for each strand, within a box of that half extent."""
        return self.chance.uniform(-1, 1, (self.case.strands, 3)) * extent

    def row(self, width):
        """A root for each strand, evenly along z."""
        return np.outer(np.linspace(-width / 2, width / 2, self.case.strands), [0, 0, 1])

    def grow(self, roots, directions, length, curls=True):
        """Strands wound by the case's curl, with at least eight points to a turn."""
        directions = directions / shapes.norm(directions)[:, None]
        side = np.cross(directions, [0.3, 0.1, 1])
        side /= shapes.norm(side)[:, None]
        u = np.linspace(0, 1, self.case.points)
        turns = min((self.case.points - 1) / 8, length / 3)
        phase = 2 * np.pi * (turns * u + self.chance.uniform(size=(len(roots), 1)))[..., None]
        helix = np.cos(phase) * side[:, None] + np.sin(phase) * np.cross(directions, side)[:, None]
        radius = curls * self.case.curl * np.minimum(4 * u, 1)[:, None]
        self.strands(roots[:, None] + length * u[:, None] * directions[:, None] + radius * helix)

    def strands(self, P, **attributes):
        path = self.folder / "strands.json"
        offsets = list(range(0, P.size // 3 + 1, P.shape[1]))
        point = {"P": self.cm(P.reshape(-1, 3)), **attributes}
        path.write_text(json.dumps({"type": "curves", "offsets": offsets, "point": point}))
        self.guides = self.add("strands", "read_curves", path=path)

    def approach(self, start, end, first_frame=1):
        """A track at the case's speed, which starts further back so as to last whole frames."""
        way = np.subtract(end, start, dtype=float)
        frames = math.ceil(shapes.norm(way) / self.case.speed)
        start = end - way / shapes.norm(way) * frames * self.case.speed
        self.driver_speed = self.case.speed * self.case.fps
        return Track([(first_frame, start), (first_frame + frames, end)])

    def go_on(self, track, way):
        """Extends a track, no faster than the case's speed."""
        frame, position = track.keys[-1]
        frames = math.ceil(np.linalg.norm(way) / self.case.speed)
        track.keys.append((frame + frames, np.add(position, way)))

    def keys(self, track, interpolation="linear"):
        keys = [[frame, self.cm(position)] for frame, position in track.keys]
        return {"keys": keys, "interpolation": interpolation} if keys[1:] else keys[0][1]

    def collider(self, track, shape, size, segments, center=(0, 0, 0), rotate=(0, 0, 0)):
        name = f"collider{len(self.colliders)}"
        form = {"size": self.cm(size), "center": self.cm(center), "segments": segments}
        mesh = self.add(f"{name}_shape", "primitive", shape=shape, **form)
        self.colliders.append(
            self.add(name, "transform", geometry=mesh, rotate=rotate, translate=self.keys(track))
        )

    def plate(self, track, tilt=0):
        """Of the case's thickness, with its top on the track, and tilted about z."""
        thickness = self.case.thickness
        shape = "box" if thickness else "plane"
        self.collider(track, shape, (160, thickness, 160), 3, (0, -thickness / 2, 0), (0, 0, tilt))
        angle = math.radians(tilt)
        self.shapes.append(shapes.Wall(track, np.array([-math.sin(angle), math.cos(angle), 0])))

    def bar(self, track):
        """Of the case's thickness; as a sheet, it is a ribbon."""
        thickness = self.case.thickness
        if thickness:
            self.collider(track, "cylinder", (thickness, 160, thickness), 12, rotate=(90, 0, 0))
        else:
            self.collider(track, "plane", (1, 0, 160), 1, rotate=(0, 0, 60))
        self.shapes.append(shapes.Bar(track, thickness / 2 * math.cos(math.pi / 12)))
        self.settings["collide_segments"] = True

    def ball(self, track, radius):
        self.collider(track, "sphere", [2 * radius] * 3, ROUND_SEGMENTS)
        self.shapes.append(shapes.Ball(track, radius * INSCRIBED))

    def head(self, track=None, crown=1.0, **motion):
        """A ball with hair on top, as far down as `crown` says."""
        radius = 9
        track = track or Track.still((0, 0, 0))
        normals = self.spread(crown, 0, crown) + [0, 0.7, 0]
        normals /= shapes.norm(normals)[:, None]
        start = track.at(1)
        self.grow(start + radius * normals, normals + self.spread(0.2, 0, 0.2), 25)
        size = self.cm(2 * radius)
        mesh = self.add("skull", "primitive", size=size, segments=ROUND_SEGMENTS)
        motion.setdefault("translate", self.keys(track))
        mesh = self.add("head", "transform", geometry=mesh, **motion)
        self.guides = self.add("worn", "attach", hair=self.guides, mesh=mesh, auto_reverse=False)
        self.base_mesh = mesh
        self.shapes.append(shapes.Ball(track, radius * INSCRIBED))

    def finish(self):
        """Adds `sim`, and `adopted`: the same strands, each following itself."""
        self.builder.scene["frames"] = [1, self.last_frame]
        self.settings.setdefault("collide_with_base_mesh", self.base_mesh is not None)
        guides = self.guides
        sim = self.add(
            "sim", "moov_physics", hair=guides, collision_meshes=self.colliders, **self.settings
        )
        follow = {"guides": sim, "rest_guides": guides, "guide_count": 1, "distance": self.cm(0.01)}
        follow.update(collision_meshes=self.colliders, collide_with_base_mesh=bool(self.base_mesh))
        self.add("adopted", "adopt_guides", hair=guides, **follow)

    def add_player(self, path):
        """Adds `baked`, which plays a bake of `sim` among the same colliders."""
        meshes = {"collision_meshes": self.colliders}
        if self.base_mesh:
            meshes.update(base_mesh=self.base_mesh, collide_with_base_mesh=True)
        self.add("baked", "animation_cache", path=path, **meshes)
