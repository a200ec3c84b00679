"""Tables of what some faces are like at their corners, for the stages to blend.

A table has a row for each quantity, such as x, y and z. It has three columns for each face, or
only one if the quantity is the same all over a face.
"""

import numpy as np

from lib3d.compiling import kernel
from lib3d.geometry.vectors import (
    Triple,
    Vector,
    blend,
    cross,
    dot,
    face_corners,
    minus,
    plus,
    row,
    times,
    unit,
)


@kernel
def corner_table(values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The table of the `chosen` faces, from a mesh's `values`, shape (F, 3 or 1, K)."""
    _, corners, quantities = values.shape
    table = np.empty((quantities, corners * len(chosen)))
    for corner in range(corners):
        for quantity in range(quantities):
            for slot in range(len(chosen)):
                table[quantity, corners * slot + corner] = values[chosen[slot], corner, quantity]
    return table


@kernel
def face_normal(corners: Triple, eye: Vector) -> tuple[Vector, bool]:
    """Straight out of a face's front, and whether `eye` is behind it."""
    normal = unit(cross(minus(corners[1], corners[0]), minus(corners[2], corners[0])))
    return normal, dot(normal, minus(eye, corners[0])) < 0


@kernel
def face_centers(
    vertices: np.ndarray, faces: np.ndarray, chosen: np.ndarray, eye: Vector, has_two_sides: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The tables of the `chosen` faces' middles and normals, on the eye's side if they have two."""
    points, normals = np.empty((3, len(chosen))), np.empty((3, len(chosen)), np.float32)
    for n in range(len(chosen)):
        corners = face_corners(vertices, faces, chosen[n])
        normal, is_back = face_normal(corners, eye)
        side = -1.0 if is_back and has_two_sides else 1.0
        points[0, n], points[1, n], points[2, n] = blend((1 / 3, 1 / 3, 1 / 3), *corners)
        normals[0, n], normals[1, n], normals[2, n] = times(normal, side)
    return points, normals


@kernel
def face_vertices(
    vertices: np.ndarray, faces: np.ndarray, smooth: np.ndarray, chosen: np.ndarray, eye: Vector
) -> tuple[np.ndarray, np.ndarray]:
    """The tables of the `chosen` faces' corners, and of the normals there on the eye's side.

    `smooth` has the mesh's own normals, three rows for each face, or else no rows.
    """
    points, normals = np.empty((3, 3 * len(chosen))), np.empty((3, 3 * len(chosen)), np.float32)
    for slot in range(len(chosen)):
        face = chosen[slot]
        corners = face_corners(vertices, faces, face)
        flat, is_back = face_normal(corners, eye)
        found = flat, flat, flat
        if len(smooth):
            a, b, c = row(smooth, 3 * face), row(smooth, 3 * face + 1), row(smooth, 3 * face + 2)
            if min(dot(a, a), dot(b, b), dot(c, c)) > 0:
                found = unit(a), unit(b), unit(c)
                # A face that a file has wound the wrong way has its normals on its back already.
                is_back = is_back and dot(plus(plus(a, b), c), flat) > 0
        side = -1.0 if is_back else 1.0
        for corner in range(3):
            n = 3 * slot + corner
            points[0, n], points[1, n], points[2, n] = corners[corner]
            normals[0, n], normals[1, n], normals[2, n] = times(found[corner], side)
    return points, normals
