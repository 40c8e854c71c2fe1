"""The families of scenes. Each sets a stage, in cm, for whatever its case has drawn."""

import functools
import os
import pathlib

import measures
import numpy as np
import shapes
from shapes import Track

ROOT = pathlib.Path(__file__).resolve().parents[2]
DATA = pathlib.Path(os.environ.get("MANE_TEST_DATA", ROOT.parent / "shared/data")).resolve()
DOWN = np.array([0, -1, 0])
# By then the default drag has slowed a free swing to a five-thousandth.
SECONDS_TO_SETTLE = 14


def settle(stage):
    stage.run_for(SECONDS_TO_SETTLE)
    stage.measures.append(measures.rest)


def floor(stage):
    stage.grow(stage.row(12), stage.spread(0, 0.05, 0.3) + [1, 0, 0], 30)
    stage.plate(Track.still((0, -6, 0)))
    stage.driver_speed = 0
    settle(stage)


def head(stage):
    stage.head()
    stage.driver_speed = 0
    settle(stage)


def mannequin(stage):
    """Long hair on an uneven head, neck and shoulders."""
    assets = ROOT / "graphs/assets"
    body = stage.add("body", "read_mesh", path=assets / "head.json", units="m")
    style = stage.add("style", "read_curves", path=assets / "guides.json", units="m")
    styled = stage.add("styled", "attach", hair=style, mesh=body)
    case = stage.case
    roots = stage.add(
        "roots", "scatter", mesh=body, count=case.strands, seed=case.seed, density_channel="scalp"
    )
    stems = stage.add("stems", "grow", roots=roots, point_count=case.points)
    shape = {"maintain_length": False, "follow_surface": False}
    combed = stage.add("combed", "comb", hair=stems, guides=styled, **shape)
    stage.guides = stage.add("clear", "resolve_collisions", hair=curled(stage, combed, 30))
    wear(stage, body)
    settle(stage)


def crease(stage):
    stage.grow(stage.spread(2, 1, 2), stage.spread(0.1, 0.05, 0) + [0, 0, 1], 30)
    for tilt in stage.chance.uniform(25, 55, 2) * [1, -1]:
        stage.plate(Track.still((0, -12, 0)), tilt)
    stage.driver_speed = 0
    settle(stage)


def hair_contact(stage):
    """A lock that falls into a pile."""
    stage.grow(stage.row(0.3 * stage.case.strands), stage.spread(0, 0.1, 0.1) + [1, 0, 0], 25)
    stage.plate(Track.still((0, -6, 0)))
    stage.settings["collide_with_hair"] = True
    settle(stage)


def wet(stage):
    stage.head(crown=0.4)
    stage.settings.update(
        use_wetness=True,
        use_cohesion=True,
        collide_with_hair=stage.case.seed % 4 < 2,
        cohesion_capture_distance=stage.cm(0.6),
        cohesion_break_distance=stage.cm(2),
    )
    settle(stage)


def steady(stage):
    """A head that gathers speed for a second, and holds it. It ends at the origin."""
    step = min(stage.case.speed, 20)
    settle(stage)
    steps = step * np.minimum(np.arange(stage.last_frame) / stage.case.fps, 1)
    x = np.cumsum(steps) - steps.sum()
    frames = [*range(1, stage.case.fps + 2), stage.last_frame]
    stage.head(Track([(frame, (x[frame - 1], 0, 0)) for frame in frames]))


def swing(stage):
    """Straight pendulums hang still beside a ball, until gravity tilts."""
    stage.grow(stage.row(12), np.tile(DOWN, (stage.case.strands, 1)), 30, curls=False)
    stage.ball(Track.still((-12, -20, 0)), 8)
    stage.busy_from = stage.frames(2)
    tilt = np.radians(10)
    tilted = (981 * np.sin(tilt), -981 * np.cos(tilt), 0)
    gravity = Track([(1, (0, -981, 0)), (stage.busy_from, tilted)])
    stage.settings.update(root_vertex_count=1, gravity=stage.keys(gravity, "step"))
    stage.run_for(2, after=stage.busy_from)
    stage.measures.append(functools.partial(measures.swing, tilt=tilt))


def plate(stage):
    """It lifts hanging hair, and stops short of the points that are held."""
    stage.grow(stage.spread(5, 0, 5), DOWN + stage.spread(0.4, 0, 0.4), 30)
    track = stage.approach((0, -32, 0), (0, -4 - 30 / (stage.case.points - 1), 0))
    stage.plate(track)
    stage.busy_from = max(1, track.keys[-1][0] - 10)
    stage.run_for(1, after=track.keys[-1][0])


def bar(stage):
    """It stops with the hair draped over it, or combs right through."""
    through = stage.case.seed % 4 >= 2
    stage.grow(stage.row(12) + stage.spread(2, 0, 0), DOWN + stage.spread(0.02, 0, 0.02), 45)
    depth = -8 - 45 / (stage.case.points - 1)
    track = stage.approach((-9, depth, 0), (55 if through else 10, depth, 0))
    stage.bar(track)
    stage.may_let_go = through and stage.case.speed >= 20  # A struck strand can wrap round it.
    stage.run_for(0.5, after=track.keys[-1][0])


def ring(stage):
    """A rough ring round a lock leaves sideways."""
    tube = np.clip(stage.case.thickness / 2, 0.005, 1)
    stage.grow(stage.spread(0.7, 0, 0.7), DOWN + stage.spread(0.01, 0, 0.01), 40)
    track = Track([(3, (0, -18, 0))])
    stage.go_on(track, (55, 0, 0))
    stage.collider(track, "torus", (8 + 2 * tube, 2 * tube, 8 + 2 * tube), 24)
    stage.shapes.append(shapes.Ring(track, 4, 0.9 * tube - 0.04))
    stage.settings.update(collide_segments=True, friction_coefficient=1)
    stage.driver_speed = stage.case.speed * stage.case.fps
    stage.may_let_go = True
    stage.run_for(1, after=track.keys[-1][0])


def hook(stage):
    """A bar leaves through loops that are pinned at both ends, which can only let go."""
    angle = np.linspace(0, np.pi, stage.case.points)
    curl = stage.case.curl * np.sin(angle) * np.sin(angle * ((stage.case.points - 1) // 4))
    loop = np.stack([-9 * np.cos(angle), -15 * np.sin(angle), curl], -1)
    pins = np.tile(angle == np.pi, stage.case.strands).astype(float).tolist()
    stage.strands(stage.row(20)[:, None] + loop, pin=pins)
    track = stage.approach((0, -4, 0), (0, -40, 0))
    stage.bar(track)
    stage.settings.update(pin_channel="pin", root_vertex_count=1)
    stage.may_let_go = True
    stage.busy_from = max(1, int(12 / stage.case.speed))
    stage.run_for(1, after=track.keys[-1][0])


def pinch(stage):
    """Two blocks close on the hair until they overlap, pull down, and part."""
    stage.grow(stage.row(8), DOWN + stage.spread(0.03, 0, 0.03), 30)
    size = (8, 10, 30)
    for side in (-1, 1):
        track = stage.approach((9 * side, -20, 0), (3.5 * side, -20, 0))
        stage.go_on(track, (0, -8, 0))
        stage.go_on(track, (12 * side, 0, 0))
        stage.collider(track, "box", size, 2)
        stage.shapes.append(shapes.Box(track, size))
    stage.may_let_go = True
    stage.busy_from = track.keys[1][0] - 1
    stage.run_for(1.5, after=track.keys[-1][0])
    stage.clear_from = stage.last_frame


def whip(stage):
    """A head that turns to and fro, by up to 100 degrees a frame."""
    frames = int(np.interp(stage.case.speed, (0.5, 4, 100), (8, 4, 2)))
    turns = stage.chance.uniform(0.5, 1, (4, 3)) * [30, 100, 20] * [[1], [-1], [1], [-1]]
    stage.busy_from = stage.frames(0.3)
    poses = [[0, 0, 0], *turns.tolist(), [0, 0, 0]]
    keys = [[stage.busy_from + frames * i, pose] for i, pose in enumerate(poses)]
    stage.head(rotate={"keys": keys})
    stage.run_for(0.5, after=keys[-1][0])


def tangle(stage):
    """The same with strands that collide with each other."""
    whip(stage)
    stage.settings.update(collide_with_hair=True, prevent_crossing=stage.case.seed % 4 >= 2)


def gale(stage):
    stage.head()
    speed = stage.cm(stage.chance.uniform(1000, 4000))
    stage.settings["forces"] = [stage.add("wind", "wind", speed=speed, turbulence=0.6)]
    stage.run_for(2)


def inside(stage):
    """Weightless hair whose ends start up to 3 cm deep in a ball."""
    stage.grow(stage.spread(0, 0.5, 2), stage.spread(0, 0.02, 0.05) + [1, 0, 0], 25)
    stage.ball(Track.still((23, -5.5, 0)), 8)
    stage.settings["gravity"] = [0, 0, 0]
    stage.may_let_go = True
    stage.run_for(2)
    stage.clear_from = stage.last_frame
    stage.measures.append(measures.leaving)


def cut(stage, marked=True):
    """A head that jumps five metres, and turns round."""
    stage.busy_from = stage.frames(0.5)
    track = Track([(1, (0, 0, 0)), (stage.busy_from + 2, (400, 0, 300))])
    rotate = {"keys": [[1, [0, 0, 0]], [stage.busy_from + 2, [0, 150, 0]]], "interpolation": "step"}
    stage.head(track, translate=stage.keys(track, "step"), rotate=rotate)
    stage.shapes.clear()
    stage.run_for(0.5, after=stage.busy_from)
    if marked:
        stage.settings["teleport_distance"] = stage.cm(100)
    stage.may_let_go = not marked
    stage.jumps = True
    stage.measures.append(measures.cut if marked else measures.jump_warning)


def wear(stage, body):
    stage.skin = body.name
    stage.base_mesh = body
    stage.may_let_go = True
    stage.run_for(1.2)


def curled(stage, hair, length):
    wavelength = stage.cm(max(3, 8 * length / (stage.case.points - 1)))
    radius = stage.cm(stage.case.curl / 2)
    return stage.add("curled", "curl", hair=hair, radius=radius, wavelength=wavelength)


def fur(stage, path, clip=None):
    """The settings of graphs/fur_character.json, on the lower half, where legs pinch."""
    case = stage.case
    mesh = stage.add("character", "read_mesh", path=path, animation=clip, loop=True)
    body = stage.add("body", "fit", geometry=mesh, size=stage.cm(100))
    low = [[0, 1], [0.5, 1], [0.7, 0.1]]
    skin = stage.add("skin", "channel", geometry=body, name="low", source="gradient", remap=low)
    count = 2 * case.strands
    roots = stage.add(
        "roots", "scatter", mesh=skin, count=count, seed=case.seed, density_channel="low"
    )
    stems = stage.add("stems", "grow", roots=roots, length=stage.cm(6), point_count=case.points)
    combed = stage.add("combed", "comb", hair=stems, direction=[0, -0.4, -1], lift=25, bend=0.6)
    stage.guides = curled(stage, combed, 6)
    stage.settings.update(bending_stiffness=0.3, drag=0.15, preserve_groom=1)
    wear(stage, body)


def sintel(stage, path):
    """A share of her own guides, as she shakes her head."""
    bust = stage.add("body", "read_mesh", path=path)
    groom = stage.add("groom", "read_curves", path=path.with_name("sintel_guides.abc"))
    share = stage.case.strands / 200
    some = stage.add("some", "select", geometry=groom, share=share, seed=stage.case.seed)
    fine = stage.add("fine", "detail", hair=some, point_count=stage.case.points)
    stage.guides = stage.add("worn", "attach", hair=curled(stage, fine, 10), mesh=bust)
    wear(stage, bust)


CHARACTERS = {
    "critter": (fur, ROOT / "graphs/assets/critter.glb", {}),
    "fox_survey": (fur, DATA / "gltf/Fox.glb", {"clip": "Survey"}),
    "fox_walk": (fur, DATA / "gltf/Fox.glb", {"clip": "Walk"}),
    "fox_run": (fur, DATA / "gltf/Fox.glb", {"clip": "Run"}),
    "cesium_man": (fur, DATA / "gltf/CesiumMan.glb", {}),
    "sintel": (sintel, DATA / "abc/sintel_bust_turn.abc", {}),
}
MISSING = [name for name, (_, path, _) in CHARACTERS.items() if not path.exists()]
STILL = (floor, head, mannequin, crease, hair_contact, wet, steady)
MOVING = (swing, plate, bar, ring, hook, pinch, whip, tangle, gale, inside, cut)
FAMILIES = {
    **{scene.__name__: scene for scene in STILL + MOVING},
    "unmarked_cut": functools.partial(cut, marked=False),
    **{
        name: functools.partial(scene, path=path, **options)
        for name, (scene, path, options) in CHARACTERS.items()
        if name not in MISSING
    },
}
