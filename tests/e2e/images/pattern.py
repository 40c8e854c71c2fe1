"""The picture that the files of this folder hold, in many encodings."""

import numpy as np

WIDTH, HEIGHT = 19, 34  # more than one tile or block of rows, and no whole number of them

_y, _x = np.mgrid[:HEIGHT, :WIDTH]
BYTES = np.stack([7 * _x + 3 * _y, 240 - 2 * _x - 5 * _y, 20 + 9 * _x, 90 + 4 * _y], axis=-1)
RGBA = BYTES / 255
RGB, GREY, ALPHA = RGBA[..., :3], RGBA[..., :1], RGBA[..., 3:]
WIDE = RGB * 40 - 10  # beyond 0 and 1
FINE = (BYTES[..., :3] * 251 + 3) / 65535  # needs 16 bits
INDICES = (_x + 2 * _y) % 16
PALETTE = np.stack([np.arange(16) * 17, 255 - np.arange(16) * 9, np.arange(16) ** 2], axis=-1)
