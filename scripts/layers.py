#!/usr/bin/env python3
"""Usage: scripts/layers.py BUILD_FOLDER

Fails when code looks up or sideways in its layers, or when source files call each other in a
circle. Calls are read from the object files, so a shared header cannot hide one.
"""

import graphlib
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# A folder may use those on lower levels, and not the others on its own.
LAYERS = {
    "core/src": ["util", "value param", "plugin", "graph store", "eval", "api"],
    "operators/library": [
        "math",
        "simd",
        "values",
        "images spatial surface strands",
        "motion collide",
    ],
}
WITHOUT_CIRCLES = [*LAYERS, "base", "cli"]

Uses = dict[Path, set[Path]]


def includes(top: Path) -> Uses:
    uses: Uses = {}
    for file in top.rglob("*.[ch]"):
        names = re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE)
        places = (folder / name for name in names for folder in (top, file.parent))
        uses[file] = {place.resolve() for place in places if place.is_file()}
    return uses


def symbols(build: Path, top: Path) -> Iterator[tuple[Path, str, bool]]:
    """Each global symbol of each compiled file, and whether the file defines it."""
    for unit in json.loads((build / "compile_commands.json").read_text()):
        file = Path(unit["file"])
        if file.is_relative_to(top):
            compiled = unit["command"].split(" -o ")[1].split()[0]
            listing = subprocess.check_output(["nm", "-gP", compiled], cwd=build, text=True)
            for line in listing.splitlines():
                name, kind = line.split()[:2]
                yield file, name, kind != "U"


def calls(build: Path, top: Path) -> Uses:
    listed = list(symbols(build, top))
    homes = {name: file for file, name, defined in listed if defined}
    uses: Uses = {}
    for file, name, defined in listed:
        if not defined and name in homes:
            uses.setdefault(file, set()).add(homes[name])
    return uses


def breaches(top: Path, layers: list[str], uses: Uses) -> Iterator[str]:
    levels = {folder: level for level, names in enumerate(layers) for folder in names.split()}
    for file, used in sorted(uses.items()):
        own = file.relative_to(top).parts[0]
        if own not in levels:
            yield f"{file}: is in no layer"
            continue
        for other in sorted(used):
            theirs = other.relative_to(top).parts[0]
            if theirs != own and levels.get(theirs, 0) >= levels[own]:
                yield f"{file}: uses {other.relative_to(top)}, which is not in a lower layer"


def circles(uses: Uses) -> Iterator[str]:
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as circle:
        yield "a circle: " + " <- ".join(str(file.relative_to(ROOT)) for file in circle.args[1])


def main(build: Path) -> int:
    faults: list[str] = []
    for name in WITHOUT_CIRCLES:
        top = ROOT / name
        for uses in includes(top), calls(build, top):
            faults += circles(uses)
            if name in LAYERS:
                faults += breaches(top, LAYERS[name], uses)
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
