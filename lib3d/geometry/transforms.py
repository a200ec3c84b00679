"""Rotations and 4×4 matrices, on left-handed axes: x right, y up, z into the screen.

A matrix multiplies a column (x, y, z, 1), so in `second @ first` the right-hand one acts first.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled, kernel


def rotation(yaw: float = 0, pitch: float = 0, roll: float = 0) -> np.ndarray:
    """The 3×3 matrix that turns right by `yaw`, then up by `pitch`, then clockwise by `roll`.

    Angles are in degrees. The columns are the turned x, y and z axes: right, up and forward.
    """
    cos, sin = _cos_sin(yaw, "yaw")
    turn = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
    cos, sin = _cos_sin(pitch, "pitch")
    tilt = np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]])
    cos, sin = _cos_sin(roll, "roll")
    lean = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    return turn @ tilt @ lean


def _cos_sin(degrees: float, name: str) -> tuple[float, float]:
    radians = math.radians(valid.number(degrees, name))
    return math.cos(radians), math.sin(radians)


def translation(x: float = 0, y: float = 0, z: float = 0) -> np.ndarray:
    """The 4×4 matrix that moves points along each axis."""
    matrix = np.eye(4)
    if isinstance(x, np.ndarray | list | tuple):
        raise ValueError("translation takes three numbers: for a point, write translation(*point)")
    matrix[:3, 3] = valid.vector((x, y, z), "the move")
    return matrix


def scaling(x: float = 1, y: float = 1, z: float = 1) -> np.ndarray:
    """The 4×4 matrix that stretches each axis from the origin."""
    return np.diag([*valid.vector((x, y, z), "the stretch"), 1])


def turning(yaw: float = 0, pitch: float = 0, roll: float = 0) -> np.ndarray:
    """`rotation` as a 4×4 matrix."""
    matrix = np.eye(4)
    matrix[:3, :3] = rotation(yaw, pitch, roll)
    return matrix


def view_matrix(
    position: ArrayLike = (0, 0, 0), yaw: float = 0, pitch: float = 0, roll: float = 0
) -> np.ndarray:
    """From the world to the space of a Camera with these settings. Its eye is at z = -sz there."""
    return turning(yaw, pitch, roll).T @ translation(*-valid.vector(position, "position"))


def projection_matrix(sx: float = 256, sy: float = 256, sz: float = 256) -> np.ndarray:
    """From camera space to (vx, vy, 1/depth), once divided by w, which is the depth z + sz."""
    sx, sy, sz = valid.vector((sx, sy, sz), "sx, sy and sz")
    return np.array([[sx, 0, 0, 0], [0, sy, 0, 0], [0, 0, 0, 1], [0, 0, 1, sz]])


def screen_matrix(size: tuple[int, int] = (320, 200)) -> np.ndarray:
    """From (vx, vy) to pixels from the top left of a frame of `size`."""
    width, height = valid.frame_size(size)
    return translation(width / 2, height / 2) @ scaling(y=-1)


def transform(matrix: ArrayLike, points: ArrayLike) -> np.ndarray:
    """(x, y, z) points through a 4×4 matrix, and divided by their w. Nothing is clipped."""
    matrix, points = valid.numbers(matrix, "matrix"), valid.points(points, "points")
    if matrix.shape != (4, 4):
        raise ValueError(f"matrix must have 4 rows of 4 numbers, not shape {matrix.shape}")
    results = np.empty((points.size // 3, 4))
    compiled(multiply)(matrix, points.reshape(-1, 3), results)
    if (results[:, 3] == 0).any():
        raise ValueError("a point comes out with w = 0, level with the eye: move it, or clip first")
    return (results[:, :3] / results[:, 3:]).reshape(points.shape)


@kernel
def multiply(
    matrix: np.ndarray,
    points: np.ndarray,
    results: np.ndarray,
) -> None:
    """Put `matrix` times each point in `results`, as (x, y, z, w)."""
    for n in range(len(points)):
        point = (points[n, 0], points[n, 1], points[n, 2], 1.0)
        for row in range(4):
            total = 0.0
            for column in range(4):
                total += matrix[row, column] * point[column]
            results[n, row] = total


def yaw_and_pitch(direction: np.ndarray) -> tuple[float, float]:
    """The turn, in degrees, that makes a camera look in a direction."""
    x, y, z = direction
    return math.degrees(math.atan2(x, z)), math.degrees(math.atan2(y, math.hypot(x, z)))
