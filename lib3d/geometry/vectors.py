"""Arithmetic on one (x, y, z) at a time. Compiled code keeps such tuples in registers."""

from typing import Any

import numpy as np

from lib3d.compiling import kernel

Vector = tuple[float, float, float]
Triple = tuple[Vector, Vector, Vector]

# Colours are worked out in float32, twice as many at once. A plain 1.0 would widen them to float64.
ZERO: Any = np.float32(0)
ONE: Any = np.float32(1)


def as_triple(rows: np.ndarray) -> Triple:
    """A 3×3 array, in the plain numbers that compiled code keeps in registers."""
    a, b, c = map(tuple, rows.tolist())
    return a, b, c


@kernel
def row(table: np.ndarray, index: int) -> Vector:
    """One row of a table with three columns."""
    return table[index, 0], table[index, 1], table[index, 2]


@kernel
def column(table: np.ndarray, index: int) -> Vector:
    """One column of a table with three rows."""
    return table[0, index], table[1, index], table[2, index]


@kernel
def narrowed(a: Vector) -> Any:
    """`a` in float32."""
    return np.float32(a[0]), np.float32(a[1]), np.float32(a[2])


@kernel
def face_corners(vertices: np.ndarray, faces: np.ndarray, face: int) -> Triple:
    a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
    return row(vertices, a), row(vertices, b), row(vertices, c)


@kernel
def plus(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@kernel
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def times(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@kernel
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def unit(a: Vector) -> Vector:
    """`a` with length 1, or zero if it has no length."""
    length = np.sqrt(dot(a, a))
    return times(a, ONE / length) if length > 0 else a


@kernel
def blend(weights: Vector, a: Vector, b: Vector, c: Vector) -> Vector:
    """So much of `a`, so much of `b` and so much of `c`."""
    return plus(plus(times(a, weights[0]), times(b, weights[1])), times(c, weights[2]))
