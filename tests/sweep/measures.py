"""The promises, and how a shot is measured against them. A measure yields (promise, value)."""

import numpy as np
import shapes
from shapes import norm

# A promise is kept while its value is at most the limit.
LIMITS = {
    "runs": (0, "errors, resets and points that are not finite"),
    "length": (3, "% change of a strand's length, on frames"),
    "length_subframe": (3, "the same on quarter frames"),
    "length_baked": (3, "the same from a bake"),
    "length_adopted": (3, "the same through adopt_guides"),
    "segment": (10, "% change of the worst segment, on frames"),
    "rest": (0.1, "mm a frame, in the last half second"),
    "outside": (0.5, "mm inside or behind a collider, on frames"),
    "outside_subframe": (0.5, "the same on quarter frames"),
    "outside_baked": (0.5, "the same from a bake"),
    "outside_adopted": (0.5, "the same through adopt_guides"),
    "crossing": (0, "strands that passed through a bar without letting go"),
    "pop": (30, "cm/s of a strand that neither falling nor a collider explains"),
    "pop_subframe": (1, "mm by which a quarter frame's move exceeds a whole frame's"),
    "leaving": (45, "cm/s of the fastest point: three times the 15 at which points leave"),
    "swing": (25, "% by which a swing differs from what drag leaves of it"),
    "holds_on": (0, "strands that let go with no need"),
    "says_let_go": (0, "1 if the message and `released` disagree"),
    "cut": (3, "% of its length by which a strand is out of reach of both places"),
    "jump_warning": (0, "1 if no warning names teleport_distance"),
    "advises_once": (1, "messages that name direct_rod_solve"),
}
GRAVITY = 981
DRAG_RATE = -24 * np.log(1 - 0.05)
# Bounds the work of winding numbers: points times triangles, for one take.
PAIRS_FOR_A_SKIN = 600_000


def takes(shot):
    return {
        "": shot.whole,
        "_subframe": shot.quarters,
        "_baked": shot.baked,
        "_adopted": shot.adopted,
    }


def segment_lengths(P):
    return norm(np.diff(P, axis=-2))


def moves(P):
    return norm(np.diff(P, axis=0))


def soundness(shot):
    resets = sum("unstable" in text for text in shot.said)
    yield "runs", resets + sum((~np.isfinite(take.P)).sum() for take in takes(shot).values())
    if shot.stage.case.solver == "iterative":
        yield "advises_once", sum("direct_rod_solve" in text for text in shot.said)


def length(shot):
    for suffix, take in takes(shot).items():
        now, given = segment_lengths(take.P), segment_lengths(take.given)
        yield "length" + suffix, 100 * np.abs(now.sum(-1) / given.sum(-1) - 1).max()
        if take is shot.whole:
            yield "segment", 100 * np.abs(now / given - 1).max()


def depth_in_shapes(shot, take):
    depths = np.max([shape.depth(take.P, take.frames) for shape in shot.stage.shapes], 0)
    counted = ~take.released & (take.frames >= shot.stage.clear_from)[:, None]
    return depths[..., 2:][counted].max(initial=0)


def depth_in_skin(shot, take):
    """Of a sample of free points. Those of strands that the input itself buries are excused."""
    chance = np.random.RandomState(0)
    times = np.flatnonzero(take.frames > 1 + shot.stage.case.fps / 4)
    deepest = 0
    for time in chance.permutation(times)[:6]:
        triangles = shot.skin_at(take.frames[time])
        count = PAIRS_FOR_A_SKIN // 6 // len(triangles)
        strand = chance.randint(take.P.shape[1], size=count)
        point = chance.randint(2, take.P.shape[2], size=count)
        depths = shapes.depth_in_mesh(take.P[time, strand, point].astype(np.float32), triangles)
        for i in np.argsort(-depths):
            if depths[i] > deepest and not take.released[time, strand[i]]:
                given = take.given[time, strand[i], [1, point[i]]]
                if shapes.winding_numbers(given, triangles).max() < 0.5:
                    deepest = depths[i]
    return deepest


def outside(shot):
    stage = shot.stage
    if stage.skin or stage.shapes:
        depth = depth_in_skin if stage.skin else depth_in_shapes
        for suffix, take in takes(shot).items():
            if take.frames[-1] >= stage.clear_from:
                yield "outside" + suffix, 10 * depth(shot, take)
    for bar in stage.shapes:
        if isinstance(bar, shapes.Bar):
            excused = shot.released[1:] | shot.released[:-1]
            crossed = bar.crossings(shot.whole.P, shot.whole.frames) & ~excused
            yield "crossing", crossed.any(0).sum()


def pops(shot):
    """A strand has the energy of its fall, and of a lever or pulley that triples a push."""
    P = shot.whole.P
    if shot.stage.driver_speed is not None:
        speed = np.sqrt((moves(P) ** 2).mean(-1)) * shot.stage.case.fps
        height = P[..., 1].mean(-1)
        fallen = np.maximum.accumulate(np.maximum.accumulate(height) - height)[1:]
        explained = np.sqrt(2 * GRAVITY * fallen) + 3 * shot.stage.driver_speed
        yield "pop", max(0, (speed - explained).max())
    if shot.stage.jumps and "teleport_distance" not in shot.stage.settings:
        return
    whole = np.pad(moves(P).max(-1), ((1, 1), (0, 0)))
    nearby = np.max([whole[:-2], whole[1:-1], whole[2:]], 0)
    allowed = nearby[shot.quarters.frames[:-1].astype(int) - 1]
    yield "pop_subframe", 10 * max(0, (moves(shot.quarters.P).max(-1) - allowed).max())


def letting_go(shot):
    count = shot.released.any(0).sum()
    if not shot.stage.may_let_go:
        yield "holds_on", count
    yield "says_let_go", any("let go" in text for text in shot.said) != (count > 0)


def rest(shot):
    P = shot.whole.P[-shot.stage.frames(0.5) - 1 :]
    yield "rest", 10 * moves(P - P[:, :, :1]).max()


def swing(shot, tilt):
    """Drag shrinks a pendulum's swing as exp(-rate t / 2). This reads its second second."""
    take, stage = shot.whole, shot.stage
    centre = (take.P - take.P[:, :, :1]).mean((1, 2))
    angle = np.arctan2(centre[:, 0], -centre[:, 1])
    seconds = (take.frames - stage.busy_from) / stage.case.fps
    kept = np.abs(angle / tilt - 1) * np.exp(DRAG_RATE * seconds / 2)
    yield "swing", 100 * abs(kept[seconds >= 1].max() - 1)


def leaving(shot):
    yield "leaving", moves(shot.whole.P).max() * shot.stage.case.fps


def cut(shot):
    places = shot.whole.P[[0, -1], None, :, :1]
    lengths = segment_lengths(shot.whole.given[0]).sum(-1)
    for take in takes(shot).values():
        reach = norm(take.P - places).max(-1).min(0)
        yield "cut", 100 * max(0, (reach / lengths - 1).max())


def jump_warning(shot):
    yield "jump_warning", not any("teleport_distance" in text for text in shot.said)


def measure(shot):
    """The worst value of each promise that applies to the shot."""
    values = {}
    for one in (soundness, length, outside, pops, letting_go, *shot.stage.measures):
        for promise, value in one(shot):
            value = float(value) if np.isfinite(value) else np.inf
            values[promise] = max(value, values.get(promise, 0))
    return values


def broken(values):
    return [promise for promise, value in values.items() if value > LIMITS[promise][0]]
