"""Writes parameters as JSON, taking NumPy's arrays and numbers and pathlib's paths too."""

import json
import os

import numpy as np


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a graph cannot hold {value!r}")


def to_json(value: object) -> str:
    return json.dumps(value, default=_plain, allow_nan=False, ensure_ascii=False)
