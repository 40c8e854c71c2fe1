"""Usage: brush_seeds.py FOLDER

Writes files of `sculpt` and `paint` by docs/brush-files.md, and a stroke of each brush.
The targets add the files' checksums.
"""

import json
import pathlib
import struct
import sys

IDENTITY = [float(i % 5 == 0) for i in range(16)]


def write(name, magic, setting, records, pool):
    head = struct.pack("<8sIIQII16fd", magic, 1, setting, 0, len(records), len(pool), *IDENTITY, 0)
    numbers = struct.pack(f"<{len(pool)}f", *pool)
    pathlib.Path(sys.argv[1], name).write_bytes(head + b"".join(records) + numbers)


def strand(number, flags, first, count):
    root = struct.pack("<i2f3i7f", 0, 0.3, 0.3, 0, 1, 2, 0, 5, 0, 0, 0, 0, 1)
    return root + struct.pack("<iIifII", number, flags, 0, 20, first, count)


planted, edited = [0, 0, 0, 0, 2, 0], [0, 0.6, 0, 0.8] * 2
write("seed.sculpt", b"MANESCPT", 10, [strand(9, 1, 0, 6), strand(1, 0, 6, 8)], planted + edited)
patch = struct.pack("<4i9fiI", 0, 0, 1, 2, 0, 5, 0, 0, 0, 5, 5, 0, 0, 1, 0)
write("amount.paint", b"MANEPANT", 0, [patch], [0.5, 1] * 3)
write("color.paint", b"MANEPANT", 1, [patch], [0.5, 0.2, 0, 1] * 3)

BRUSHES = "plant draw comb grab lengthen cut smooth puff pinch part delete select freeze"
stroke = {"points": [[0, 5, 0], [4, 4, 1, 0.5]], "radius": 8, "strength": 0.8, "mirror": "x"}
stroke |= {"eye": [0, 90, 0], "projected": True, "front_only": True, "spacing": 3, "length": 5}
for brush in [*BRUSHES.split(), "paint", "erase", "fill"]:
    pathlib.Path(sys.argv[1], f"{brush}.stroke").write_text(json.dumps({"brush": brush, **stroke}))
