"""What the Blender peers share. They are started by blender_run() in bench.h."""

import json
import statistics
import time
from collections.abc import Callable, Iterable
from typing import Any

import bpy
import numpy as np

Timing = tuple[float, float]  # Wall seconds, and CPU seconds of all threads.


def empty_scene() -> Any:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    return bpy.context.scene


def timed(work: Callable[[], object]) -> Timing:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def time_frames(scene: Any, first: int, count: int) -> Timing:
    """Step through `count` frames and return the mean time of one."""
    wall, cpu = timed(lambda: [scene.frame_set(first + i) for i in range(count)])
    return wall / count, cpu / count


def summary(samples: list[Timing]) -> dict[str, float]:
    """The medians, as blender_timing() reads them."""
    return {
        "wall_s": statistics.median(wall for wall, _ in samples),
        "cpu_s": statistics.median(cpu for _, cpu in samples),
    }


def peak_rss_mb() -> float:
    """Not getrusage(), whose figure starts at that of the program which launched Blender."""
    with open("/proc/self/status", encoding="ascii") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def evaluated(obj: Any) -> Any:
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


def coords(items: Any) -> Any:
    """The positions of a collection of vertices or keys, as an (n, 3) array."""
    out = np.empty(len(items) * 3, np.float32)
    items.foreach_get("co", out)
    return out.reshape(-1, 3)


def animate_shape(obj: Any, offset: Callable[[Any], Any], shares: Iterable[float]) -> None:
    """Deform `obj` by a shape key that has these values, from frame 1 on."""
    obj.shape_key_add(name="Basis")
    key = obj.shape_key_add(name="Motion")
    rest = coords(key.data)
    key.data.foreach_set("co", (rest + offset(rest)).astype(np.float32).ravel())
    key.slider_min = -1
    for frame, share in enumerate(shares, 1):
        key.value = share
        key.keyframe_insert("value", frame=frame)


def report(**results: object) -> None:
    """Print the line that blender_run() returns."""
    line = {"blender": bpy.app.version_string, "peak_rss_mb": peak_rss_mb(), **results}
    print(json.dumps(line), flush=True)
