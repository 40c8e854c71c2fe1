"""soft_collider beside Blender's cloth, on MakeHuman's body, on two threads.

check_shot counts the crossings that each leaves. Neither side's time includes the first frame.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

import makehuman

HERE = Path(__file__).resolve().parent
DATA = Path(os.environ.get("MANE_TEST_DATA", HERE.parents[2] / "shared/data"))
RUNS = 3


class Shot:
    def __init__(self, mane: str, folder: Path) -> None:
        self.mane = mane
        self.folder = folder

    def run(self, node: str, cache: str = "body.pc2", levels: int = 0, last: int = 0) -> None:
        source = {"path": "body.json", "point_cache": cache}
        finer = {"levels": levels, "smooth": False}
        nodes = {
            "read": {"op": "read_mesh", "params": source},
            "body": {"op": "subdivide", "inputs": {"geometry": "read"}, "params": finer},
            "soft": {"op": "soft_collider", "inputs": {"mesh": "body" if levels else "read"}},
        }
        for name in "read", "soft":
            table = {"path": "found.csv", "summary": True}
            nodes[f"check_{name}"] = {"op": "check_shot", "inputs": {"mesh": name}, "params": table}
        if not levels:
            del nodes["body"]
        del nodes["check_read" if node == "check_soft" else "check_soft"]
        graph = {"mane": 1, "scene": {"frames": [1, last or makehuman.FRAMES]}, "nodes": nodes}
        (self.folder / "shot.json").write_text(json.dumps(graph))
        options = ["--node", node, "--threads", "2", "--report", "report.json"]
        command = [self.mane, "run", "shot.json", *options]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode not in (0, 3):
            raise SystemExit(done.stderr)

    def seconds_until(self, last: int, levels: int) -> float:
        times = []
        for _ in range(1 if levels else RUNS):
            self.run("soft", levels=levels, last=last)
            nodes = json.loads((self.folder / "report.json").read_text())["nodes"]
            times.append(float(nodes["soft"]["seconds"]))
        return min(times)

    def frame_seconds(self, last: int, levels: int = 0) -> float:
        return (self.seconds_until(last, levels) - self.seconds_until(1, levels)) / (last - 1)

    def most_crossings(self, node: str, cache: str = "body.pc2") -> int:
        self.run(f"check_{node}", cache)
        rows = (self.folder / "found.csv").read_text().splitlines()[1:]
        return max((int(row.split(",")[-1]) for row in rows), default=0)


def run_blender(folder: Path) -> float:
    """Writes cloth.pc2, and returns the seconds of a frame."""
    script = [str(HERE.parent / "common/in_blender.py"), "2", str(HERE / "cloth.py"), str(folder)]
    printed = subprocess.check_output([os.environ["MANE_BPY_PYTHON"], "-B", *script], text=True)
    report = next(line for line in printed.splitlines() if line.startswith("{"))
    return float(json.loads(report)["frame"]["wall_s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mane")
    parser.add_argument("--alone", action="store_true", help="leaves Blender out")
    arguments = parser.parse_args()
    source = DATA / "mesh/makehuman_base.obj"
    if not source.exists():
        print("SKIPPED: set MANE_TEST_DATA to the folder that holds mesh/makehuman_base.obj")
        return
    with tempfile.TemporaryDirectory() as name:
        shot = Shot(arguments.mane, Path(name))
        makehuman.write_shot(source, shot.folder)
        ours = shot.frame_seconds(makehuman.MOVING_FRAMES)
        print(f"The animation: up to {shot.most_crossings('read')} pairs of triangles cross")
        print(f"Mane: {1e3 * ours:.1f} ms a frame, up to {shot.most_crossings('soft')} pairs left")
        print(f"  before the first contact: {1e3 * shot.frame_seconds(7):.1f} ms")
        finer = shot.frame_seconds(makehuman.MOVING_FRAMES, levels=1)
        print(f"  with six times the triangles: {finer / ours:.1f} times as long")
        if not arguments.alone and not os.environ.get("MANE_BPY_PYTHON"):
            print("MANE_BPY_PYTHON names no Python with bpy, so there is no peer to compare with.")
        elif not arguments.alone:
            peer = run_blender(shot.folder)
            left = shot.most_crossings("read", "cloth.pc2")
            print(f"Blender: {1e3 * peer:.0f} ms, up to {left} pairs left; {peer / ours:.0f}x")


main()
