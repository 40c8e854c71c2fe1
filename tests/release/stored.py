"""What a release stored: its bakes, a cache folder, and a stage for the Hydra procedural.

Each graph in probes/bakes has a node `baked`, and a node `played` that plays its bake.
probes/bakes.json lists the overrides and the changed files that must make each bake stale.
"""

import json
import shutil

import numpy as np
from releases import BUILD, read_json, run, run_mane, working_copy, write_table

FRAMES = ["--frames", "1:3", "--frames", "2.5"]
CACHED_GRAPH = "bakes/simulation.json"
PRINT_CURVES = BUILD / "tests/print_curves"


def digests(probes, graph, node, *options):
    """The lines of `mane dump --digest`, and the warnings."""
    done = run_mane(probes, "dump", graph, node, "--digest", "--quiet", *FRAMES, *options)
    return done.stdout.splitlines(), done.stderr


def write_stage(probes):
    """Beside it go the points that it has to give at frame 3."""
    run_mane(probes, "run", "stage/graph.json", "--out", "stage")
    hair = json.loads(run_mane(probes, "dump", "stage/graph.json", "hair", "--frames", 3).stdout)
    write_table(probes / "stage/points.json", {"P": hair["point"]["P"]})


def stage_error(probes):
    """How far the procedural's points are from those."""
    plugin = str(BUILD / "lib/mane/hydra")
    done = run(PRINT_CURVES, probes / "stage/shot.usda", "index", 3, PXR_PLUGINPATH_NAME=plugin)
    points = json.loads(done.stdout)["/hair/groom/curves"]["points"]
    return np.abs(np.array(points) - read_json(probes / "stage/points.json")["P"]).max()


def record(release):
    write_stage(release / "probes")
    played = {}
    with working_copy(release) as probes:
        for name in read_json(probes / "bakes.json"):
            graph, bake = f"bakes/{name}.json", f"bakes/{name}.bake"
            run_mane(probes, "bake", graph, "baked", bake, *FRAMES)
            shutil.copy(probes / bake, release / "probes" / bake)
            played[name], _ = digests(probes, graph, "played")
        digests(probes, CACHED_GRAPH, "baked", "--cache", release / "cache")
    write_table(release / "played.json", played)
