"""Sutherland and Hodgman's clipper: a walk round a polygon's edges, one boundary at a time.

A corner is a row of numbers: its place, then any attributes, such as a colour. A boundary
(a, b, c, d) keeps the places where a*x + b*y + c*z + d >= 0. On a flat screen it is (a, b, d).
"""

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled, kernel
from lib3d.geometry.camera import Camera


@kernel
def clip_once(
    corners: np.ndarray,
    column: int,
    limit: float,
    kept: np.ndarray,
) -> int:
    """Put the part of a polygon whose `column` is at least `limit` in `kept`; count its corners."""
    sides, numbers = corners.shape
    count = 0
    for start in range(sides):
        end = start + 1 if start + 1 < sides else 0
        inside = corners[start, column] >= limit
        if inside:
            for n in range(numbers):
                kept[count, n] = corners[start, n]
            count += 1
        if inside != (corners[end, column] >= limit):
            # From the inside end, so neighbors agree.
            a, b = (start, end) if inside else (end, start)
            span = corners[a, column] - corners[b, column]
            t = (corners[a, column] - limit) / span
            for n in range(numbers):
                step = corners[b, n] - corners[a, n]
                kept[count, n] = corners[a, n] + t * step
            kept[count, column] = limit  # Exactly.
            count += 1
    return count


@kernel
def clip_near(corners: np.ndarray, near: float, kept: np.ndarray) -> int:
    """Put the part of a triangle with depth >= `near` in `kept`; count its 0, 3 or 4 corners."""
    return clip_once(corners, 2, near, kept)


@kernel
def clip_in_turn(polygon: np.ndarray, boundaries: np.ndarray) -> np.ndarray:
    """What every boundary keeps of `polygon`, whose last column is spare, to hold distances."""
    spare = polygon.shape[1] - 1
    for boundary in boundaries:
        for corner in polygon:
            corner[spare] = boundary[-1]
            for axis in range(len(boundary) - 1):
                corner[spare] += boundary[axis] * corner[axis]
        kept = np.empty((2 * len(polygon), spare + 1))  # An edge adds at most two corners.
        polygon = kept[: clip_once(polygon, spare, 0.0, kept)]
    return polygon


def clip_polygon(corners: ArrayLike, boundaries: ArrayLike) -> np.ndarray:
    """The corners, in order, of the part of a polygon that is inside all of `boundaries`.

    There are none if nothing is left. A convex polygon stays convex, so a fan can fill it.
    """
    polygon, planes = valid.numbers(corners, "corners"), valid.numbers(boundaries, "boundaries")
    if polygon.ndim != 2:
        raise ValueError(f"corners must be rows of numbers, one each, not shape {polygon.shape}")
    if planes.ndim != 2 or not 2 <= planes.shape[1] <= polygon.shape[1] + 1:
        raise ValueError(
            "boundaries must be a list of rows like (a, b, c, d), with at most one number more "
            f"than a corner's {polygon.shape[1]}, not shape {planes.shape}"
        )
    padded = np.zeros((len(polygon), polygon.shape[1] + 1))
    padded[:, :-1] = polygon
    return compiled(clip_in_turn)(padded, planes)[:, :-1]


def view_boundaries(camera: Camera, size: tuple[int, int] = (320, 200)) -> np.ndarray:
    """The near, left, right, top and bottom of the view, for points from `camera.from_eye`."""
    valid.instance(camera, Camera, "camera")
    width, height = valid.frame_size(size)
    near = (0, 0, 1, -camera.near)
    left, right = (camera.sx, 0, width / 2, 0), (-camera.sx, 0, width / 2, 0)
    top, bottom = (0, -camera.sy, height / 2, 0), (0, camera.sy, height / 2, 0)
    return np.array([near, left, right, top, bottom], float)
