"""Times the add-on as 100,000 hairs are played: computing a frame, and all else in its update."""

import importlib
import statistics
import time
from typing import Any
from unittest import mock

FRAMES = 16

studio = importlib.import_module("studio")
Graph = importlib.import_module("mane").Graph


def timed(owner: Any, name: str, seconds: list[float]) -> Any:
    function = getattr(owner, name)

    def wrapper(*arguments: object) -> Any:
        began = time.perf_counter()
        result = function(*arguments)
        seconds[-1] += time.perf_counter() - began
        return result

    return mock.patch.object(owner, name, wrapper)


def play(simulate: bool) -> None:
    scene = studio.empty_scene(FRAMES)
    hair = studio.add_hair(studio.critter(), count=100_000, guard_share=0.0, length=0.015)
    hair.mane.simulate = simulate
    computing: list[float] = []
    writing: list[float] = []
    whole: list[float] = []
    with (
        timed(Graph, "evaluate", computing),
        timed(studio.addon.hair, "show", writing),
        timed(studio.addon.session.Session, "update", whole),
    ):
        for frame in range(1, FRAMES + 1):
            for seconds in (computing, writing, whole):
                seconds.append(0)
            scene.frame_set(frame)
    assert len(hair.data.curves) == 100_000
    compute, write, update = (1000 * statistics.median(x) for x in (computing, writing, whole))
    print(
        f"{'simulated' if simulate else 'groomed'}: computing {compute:.1f} ms, handing over "
        f"{write:.1f} ms ({write / compute:.2f} times as long), sampling and the rest "
        f"{update - compute - write:.1f} ms"
    )


play(simulate=False)
play(simulate=True)
