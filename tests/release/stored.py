"""What a release stored: its bakes and a cache folder.

Each graph in probes/bakes has a node `baked`, and a node `played` that plays its bake.
probes/bakes.json lists the overrides and the changed files that must make each bake stale.
"""

import shutil

from releases import read_json, run_mane, working_copy, write_table

FRAMES = ["--frames", "1:3", "--frames", "2.5"]
CACHED_GRAPH = "bakes/simulation.json"


def digests(probes, graph, node, *options):
    """The lines of `mane dump --digest`, and the warnings."""
    done = run_mane(probes, "dump", graph, node, "--digest", "--quiet", *FRAMES, *options)
    return done.stdout.splitlines(), done.stderr


def record(release):
    played = {}
    with working_copy(release) as probes:
        for name in read_json(probes / "bakes.json"):
            graph, bake = f"bakes/{name}.json", f"bakes/{name}.bake"
            run_mane(probes, "bake", graph, "baked", bake, *FRAMES)
            shutil.copy(probes / bake, release / "probes" / bake)
            played[name], _ = digests(probes, graph, "played")
        digests(probes, CACHED_GRAPH, "baked", "--cache", release / "cache")
    write_table(release / "played.json", played)
