"""Which pixels a triangle covers: those whose centres it holds, by the top-left rule.

Tables of spans are unsigned. Compiled code tests every signed index, in case it counts from the
end as -1 does, and that keeps it from doing several pixels at once.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled, kernel

Point = tuple[float, float]


@kernel
def first_pixel(edge: float, limit: int) -> int:
    """The first pixel whose centre is at or past `edge`, held between 0 and `limit`."""
    return math.ceil(min(max(edge - 0.5, 0.0), limit))


@kernel
def edge_x(start: Point, end: Point, y: float) -> float:
    """Where the edge from `start` down to `end` is at height `y`."""
    # Dividing last keeps the answer exact when the edge runs through a pixel's centre.
    return start[0] + (y - start[1]) * (end[0] - start[0]) / (end[1] - start[1])


@kernel
def sort_corners(corners: np.ndarray) -> tuple[Point, Point, Point]:
    """The (x, y) of three corners, from the top of the screen down."""
    top = corners[0, 0], corners[0, 1]
    middle = corners[1, 0], corners[1, 1]
    bottom = corners[2, 0], corners[2, 1]
    if middle[1] < top[1]:
        top, middle = middle, top
    if bottom[1] < middle[1]:
        middle, bottom = bottom, middle
    if middle[1] < top[1]:
        top, middle = middle, top
    return top, middle, bottom


@kernel
def scan_triangle(
    corners: np.ndarray, width: int, height: int, spans: np.ndarray, from_row: int = 0
) -> int:
    """Write a (y, left, right) in `spans` for each row that has pixels, and count them."""
    top, middle, bottom = sort_corners(corners)
    first, stop = first_pixel(top[1], height), first_pixel(bottom[1], height)
    count = 0
    for y in range(max(first, from_row), stop):
        center = y + 0.5
        start, end = (top, middle) if center < middle[1] else (middle, bottom)
        long_x = edge_x(top, bottom, center)
        short_x = edge_x(start, end, center)
        left = first_pixel(min(long_x, short_x), width)
        right = first_pixel(max(long_x, short_x), width)
        if left < right:
            spans[count, 0], spans[count, 1], spans[count, 2] = y, left, right
            count += 1
    return count


def triangle_spans(corners: ArrayLike, size: tuple[int, int] = (320, 200)) -> list[list[int]]:
    """The (y, left, right) spans of a triangle in a frame of `size`. `right` is not included."""
    width, height = valid.frame_size(size)
    points = valid.numbers(corners, "corners")
    if points.shape not in ((3, 2), (3, 3)):
        raise ValueError(f"corners must be three (x, y) points, not shape {points.shape}")
    spans = np.empty((height, 3), np.uint32)
    return spans[: compiled(scan_triangle)(points, width, height, spans, 0)].tolist()
