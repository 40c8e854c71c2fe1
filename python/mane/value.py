"""What flows along a graph's links, as NumPy arrays."""

from __future__ import annotations

import types
from collections.abc import Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

WHOLE = ""


class Value:
    """A type's name, named arrays on named domains, and references to other values.

    An array has the shape (count,) or (count, components). Those from the engine are read-only
    views of its memory, and keep that memory alive. The `with_` methods return a new value that
    shares all that it does not replace.
    """

    def __init__(
        self,
        type: str,
        domains: Mapping[str, Mapping[str, Array]] | None = None,
        references: Mapping[str, Value] | None = None,
    ) -> None:
        """The arrays are taken as they are: float32, int32, float64, int64 or uint8."""
        self.type = type
        self.domains: Mapping[str, Mapping[str, Array]] = types.MappingProxyType(
            {name: types.MappingProxyType(dict(arrays)) for name, arrays in (domains or {}).items()}
        )
        self.references: Mapping[str, Value] = types.MappingProxyType(dict(references or {}))

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle or a deep copy has arrays of its own, and needs no engine."""
        domains = {name: dict(arrays) for name, arrays in self.domains.items()}
        return Value, (self.type, domains, dict(self.references))

    @staticmethod
    def curves(offsets: npt.ArrayLike, P: npt.ArrayLike) -> Value:
        """Strand s has the points P[offsets[s]:offsets[s + 1]], root first."""
        return Value("curves").with_arrays(WHOLE, offsets=offsets).with_point(P=_points(P))

    @staticmethod
    def mesh(offsets: npt.ArrayLike, vertices: npt.ArrayLike, P: npt.ArrayLike) -> Value:
        """Face f has the points vertices[offsets[f]:offsets[f + 1]]."""
        corners = _convert("vertices", vertices, np.dtype(np.int32)).reshape(-1)
        faces = Value("mesh").with_arrays(WHOLE, offsets=offsets, vertices=corners)
        return faces.with_point(P=_points(P))

    def with_arrays(self, domain: str, /, **arrays: npt.ArrayLike | None) -> Value:
        """Adds or replaces arrays; None removes one.

        A replacement takes the scalar type of the old array. A new array becomes float32, int32
        or, from booleans and bytes, uint8.
        """
        changed = dict(self.domains.get(domain, {}))
        for name, array in arrays.items():
            old = changed.pop(name, None)
            if array is not None:
                changed[name] = _convert(name, array, None if old is None else old.dtype)
        return Value(self.type, {**self.domains, domain: changed}, self.references)

    def with_point(self, /, **arrays: npt.ArrayLike | None) -> Value:
        return self.with_arrays("point", **arrays)

    def with_curve(self, /, **arrays: npt.ArrayLike | None) -> Value:
        return self.with_arrays("curve", **arrays)

    def with_references(self, /, **references: Value | None) -> Value:
        merged = dict([*self.references.items(), *references.items()])
        return Value(self.type, self.domains, {name: to for name, to in merged.items() if to})

    @property
    def whole(self) -> Mapping[str, Array]:
        """The arrays that describe the value as a whole, such as `offsets`."""
        return self.domains.get(WHOLE, {})

    @property
    def point(self) -> Mapping[str, Array]:
        return self.domains.get("point", {})

    @property
    def curve(self) -> Mapping[str, Array]:
        return self.domains.get("curve", {})

    @property
    def face(self) -> Mapping[str, Array]:
        return self.domains.get("face", {})

    @property
    def corner(self) -> Mapping[str, Array]:
        return self.domains.get("corner", {})

    @property
    def P(self) -> Array:
        return self.point["P"]

    @property
    def offsets(self) -> Array:
        return self.whole["offsets"]

    @property
    def roots(self) -> Array:
        """Of curves: the index of the first point of each strand that has any."""
        return np.compress(np.diff(self.offsets) > 0, self.offsets[:-1])

    @property
    def tips(self) -> Array:
        """Of curves: the index of the last point of each strand that has any."""
        return np.compress(np.diff(self.offsets) > 0, self.offsets[1:] - 1)

    @property
    def strand_of_point(self) -> Array:
        """Of curves: the index of each point's strand."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    @property
    def arc_length(self) -> Array:
        """Of curves: the length from each point's root to it."""
        steps = np.linalg.norm(np.diff(self.P, axis=0, prepend=self.P[:1]), axis=1)
        steps[self.roots] = 0
        total = np.cumsum(steps, dtype=np.float64)
        return np.asarray(total - total[self.offsets[self.strand_of_point]])

    @property
    def u(self) -> Array:
        """Of curves: the share of its strand's length from the root to each point."""
        arc = self.arc_length
        length = arc[self.offsets[self.strand_of_point + 1] - 1]
        return np.asarray(arc / np.where(length > 0, length, 1))

    def channel(self, name: str) -> Array:
        """A point or curve attribute, for each point. The empty name gives ones."""
        if not name:
            return np.ones(len(self.P), np.float32)
        if name in self.point:
            return self.point[name]
        if name in self.curve:
            return np.take(self.curve[name], self.strand_of_point, axis=0)
        present = ", ".join([*self.point, *self.curve])
        raise LookupError(f'the {self.type} value has no attribute "{name}"; it has {present}')

    def __repr__(self) -> str:
        parts = [
            f"{domain or 'whole'}: "
            + ", ".join(f"{name}{list(array.shape)}" for name, array in arrays.items())
            for domain, arrays in self.domains.items()
        ]
        parts += [f"{name} -> {value.type}" for name, value in self.references.items()]
        return f"<mane.Value {'; '.join([self.type, *parts])}>"


def _points(P: npt.ArrayLike) -> Array:
    points = np.asarray(P, np.float32)
    if points.size and points.shape[-1:] != (3,):
        raise ValueError(f"P has the shape {points.shape}; points have three coordinates")
    return points.reshape(-1, 3)


def _convert(name: str, given: npt.ArrayLike, dtype: np.dtype[Any] | None) -> Array:
    array = np.asarray(given)
    if array.dtype.kind not in "biuf":
        raise TypeError(f'array "{name}" holds {array.dtype}, not numbers')
    if dtype is None:
        small = array.dtype in (np.dtype(bool), np.dtype(np.uint8))
        dtype = np.dtype("uint8" if small else "float32" if array.dtype.kind == "f" else "int32")
    if array.dtype == dtype:
        return array
    converted = array.astype(dtype)
    if dtype.kind != "f" and not np.array_equal(converted, array):
        raise ValueError(f'array "{name}" has numbers that {dtype} cannot hold')
    return converted
