#!/usr/bin/env python3
"""Renders the pictures of the grooming pages into docs/images: all, or those named.

Needs Pillow and a built Mane, and for real characters the data that the tests use.
"""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from PIL import Image, ImageDraw

FOLDER = Path(__file__).resolve().parent
ROOT = FOLDER.parent.parent
IMAGES = ROOT / "docs" / "images"
MANE = os.environ.get("MANE", str(ROOT / "build" / "bin" / "mane"))
MAXIMUM_COVERAGE: Final = 1  # A palette that keeps rare colours too.
DATA = Path(os.environ.get("MANE_TEST_DATA", ROOT.parent / "shared" / "data"))
TUTORIAL_STEPS = [("coat.guides", 1), ("coat", 1), ("dyed", 1), ("shot", 24)]

SMALL = ("look.width=560", "look.height=560")
FOX = (f"character.path={DATA}/gltf/Fox.glb", "look.width=800", "look.height=480")
SINTEL = (
    f"strands.path={DATA}/groom/sintel_hair_16pt.tfx",
    f"head.path={DATA}/mesh/sintel_head.obj",
    f"other.path={DATA}/mesh/makehuman_base.obj",
    *(f"{look}.{side}=480" for look in ("look", "other_look") for side in ("width", "height")),
)


@dataclass(frozen=True)
class Shot:
    graph: str
    frame: int = 1
    settings: tuple[str, ...] = ()
    node: str = "look"


# Each picture is some shots side by side.
EXAMPLES = {
    **{name: [Shot(name)] for name in ("parted", "curly", "wet_fur")},
    "bob": [Shot("bob", 1, SMALL), Shot("bob", 1, (*SMALL, "look.elevation=48"))],
    "tied_back": [Shot("tied_back", 33, SMALL)],
    "bun": [Shot("bun", 29, SMALL)],
    "braid": [Shot("braid", 20, SMALL)],
    "demo": [Shot("demo", 32)],
    "fur_character": [
        Shot("fur_character", 8, (*FOX, "character.animation=Run", "look.framing=each_frame"))
    ],
    "fox": [
        Shot("characters/fox", 8, (*FOX, "look.framing=each_frame", "look.zoom=1")),
        Shot("characters/fox_wet", 3, FOX),
    ],
    "sintel": [
        Shot("characters/sintel", 1, SINTEL),
        Shot("characters/sintel", 1, (*SINTEL, "shot.rotate=[5,-35,0]")),
        Shot("characters/sintel", 1, SINTEL, "other_look"),
    ],
}

FROM_ABOVE = "look.camera_position=[0,21,2] look.color_by=along look.legend=false"
LOOSE = "attraction=0.5"
FLAT = f"{LOOSE} flatness=0.9 {FROM_ABOVE}"
BY_CLUMP = "look.color_by=clump_id"
PARTED = "hair.part_plane=[1,0,0] centres.part_plane=[1,0,0]"
LONGER = "stems.length=7.5 stems.length_random=0.3 look.zoom=0.8"
CONFORMING = f"{LONGER} length_handling=conform_if_longer weight_channel=mask"


@dataclass(frozen=True)
class Row:
    """One parameter of a clumping node of clumping.json, at several values."""

    parameter: str
    values: str
    settings: str = ""  # Overrides. A bare name is the node's own, and `look` is its preview.
    node: str = "given"


SHEETS = {
    "weight": [
        Row("weight", "0 0.6 1"),
        Row("weight_curve", "[[0,1],[1,1]] [[0.5,0],[1,1]] [[0.6,1],[1,0]]"),
        Row("weight_channel", '"" mask'),
        Row("weight_random", "0 0.4 1"),
        Row("clump_weight_random", "0 0.5 1", "clump_radius=1.5", "chosen"),
    ],
    "membership": [
        Row("clump_radius", "0.5 1 2", BY_CLUMP, "chosen"),
        Row("seed", "0 1 2", f"clump_radius=2 {BY_CLUMP}", "chosen"),
        Row(
            "clump_selection",
            "always by_fibre_length within_radius",
            "stems.length_random=0.9 clump_radius=1.5",
        ),
        Row("fly_away", "0 0.05 0.3"),
        Row("obey_parting", "false true", f"{PARTED} look.color_by=part"),
        Row("within_clumps", "false true", f"clump_radius=1.4 {BY_CLUMP}", "nested"),
    ],
    "attraction": [
        Row("attraction", "-0.4 0.5 1"),
        Row("base_attraction", "0 0.5 1"),
        Row("tip_attraction", "0 0.6 1", "base_attraction=0.6"),
        Row("attraction_bias", "0.15 0.5 0.85"),
    ],
    "section": [
        Row("flatness", "0 0.6 1", f"{LOOSE} {FROM_ABOVE}"),
        Row("flatness_random", "0 0.5 1", FLAT),
        Row("enable_opposing_attraction", "false true", FROM_ABOVE),
        Row("opposing_attraction", "-0.5 0 0.7", f"enable_opposing_attraction=true {FROM_ABOVE}"),
        Row("rotation", "0 0.125 0.25", FLAT),
        Row("rotation_random", "0 0.5 1", f"{FLAT} rotation=0.25"),
        Row("twist", "0 0.5 1.5", f"{LOOSE} flatness=0.7"),
        Row("twist_random", "0 0.5 1", f"{LOOSE} flatness=0.7 twist=1"),
    ],
    "length": [
        Row("length_handling", "do_nothing conform_if_longer", LONGER),
        Row("obey_weight", "false true", CONFORMING),
        Row("maintain_length", "true false", "stems.length=4"),
    ],
}


def render(graph: Path, picture: str, options: list[str]) -> Image.Image:
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([MANE, "run", str(graph), "--quiet", "--out", out, *options], check=True)
        return Image.open(Path(out) / picture).convert("RGB")


def render_tile(row: Row, value: str) -> Image.Image:
    options = ["--node", f"look_{row.node}"]
    for setting in [*row.settings.split(), f"{row.parameter}={value}"]:
        if "." not in setting.partition("=")[0]:
            setting = f"{row.node}.{setting}"
        options += ["--set", setting.replace("look.", f"look_{row.node}.")]
    tile = render(FOLDER / "clumping.json", f"{row.node}.png", options)
    ImageDraw.Draw(tile).text((6, 4), f"{row.parameter} {value}", fill="white")
    return tile


def render_sheet(rows: list[Row]) -> Image.Image:
    tiles = [[render_tile(row, value) for value in row.values.split()] for row in rows]
    width, height = tiles[0][0].size
    size = (width * max(map(len, tiles)), height * len(tiles))
    sheet = Image.new("RGB", size, tiles[0][0].getpixel((0, 0)))
    for y, row_tiles in enumerate(tiles):
        for x, tile in enumerate(row_tiles):
            sheet.paste(tile, (x * width, y * height))
    return sheet


def render_tutorial() -> Image.Image:
    """The tutorial's steps side by side."""
    graph = json.loads((ROOT / "graphs" / "tutorial.json").read_text())
    look = graph["nodes"]["look"]
    look["params"].update(width=360, height=360, camera_position=[110, 80, 230])
    look["params"].update(camera_target=[0, 51, 0])
    graph["nodes"]["character"]["params"]["path"] = str(ROOT / "graphs/assets/figure.glb")
    strip = Image.new("RGB", (360 * len(TUTORIAL_STEPS), 360))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "step.json"
        for x, (node, frame) in enumerate(TUTORIAL_STEPS):
            look["inputs"]["geometry"][0] = node
            look["params"]["min_width"] = 1 if node == "coat.guides" else 0
            look["params"]["hair_color"] = [0.85, 0.8, 0.7]
            path.write_text(json.dumps(graph))
            tile = render(path, "tutorial.png", ["--node", "look", "--frames", str(frame)])
            ImageDraw.Draw(tile).text((6, 4), f"{node}, frame {frame}", fill="white")
            strip.paste(tile, (360 * x, 0))
    return strip


def render_shot(shot: Shot) -> Image.Image:
    options = ["--node", shot.node, "--frames", str(shot.frame)]
    for setting in (*shot.settings, f"{shot.node}.path=shot.png"):
        options += ["--set", setting]
    return render(ROOT / "graphs" / f"{shot.graph}.json", "shot.png", options)


def render_example(shots: list[Shot]) -> Image.Image:
    tiles = [render_shot(shot) for shot in shots]
    width, height = tiles[0].size
    strip = Image.new("RGB", (width * len(tiles), height))
    for x, tile in enumerate(tiles):
        strip.paste(tile, (x * width, 0))
    return strip


def main() -> None:
    for name in sys.argv[1:] or ["tutorial", *SHEETS, *EXAMPLES]:
        if name in SHEETS:
            sheet = render_sheet(SHEETS[name]).quantize(128, MAXIMUM_COVERAGE, kmeans=1)
            sheet.save(IMAGES / f"clumping_{name}.png", optimize=True)
        else:
            picture = render_tutorial() if name == "tutorial" else render_example(EXAMPLES[name])
            picture.save(IMAGES / f"{name}.jpg", quality=85, subsampling=0)


if __name__ == "__main__":
    main()
