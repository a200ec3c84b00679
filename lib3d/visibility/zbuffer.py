"""The z-buffer: each pixel remembers how near its face is, so any order of drawing works."""

import functools

import numpy as np

from lib3d import valid
from lib3d.compiling import compiled, kernel
from lib3d.geometry.screen import ScreenTriangles
from lib3d.raster import bands
from lib3d.raster.frame import Visible
from lib3d.raster.nearness import nearness_at, nearness_slopes
from lib3d.raster.triangles import scan_triangle
from lib3d.visibility import counting_zbuffer, quick_zbuffer

keep_if_nearer = counting_zbuffer.keep_if_nearer  # Lesson 09 steps through it, inside `draw`.


@kernel
def depth_test(
    corners: np.ndarray, faces: np.ndarray, nearness: np.ndarray, seen: np.ndarray
) -> None:
    """Give each pixel to the nearest triangle that covers it. A tie changes nothing."""
    height, width = seen.shape
    spans = np.empty((height, 3), np.uint32)
    for index in range(len(corners)):
        triangle, face = corners[index], faces[index]
        slopes = nearness_slopes(triangle)
        for span in range(scan_triangle(triangle, width, height, spans)):
            y, left, right = spans[span, 0], spans[span, 1], spans[span, 2]
            for x in range(left, right):
                here = nearness_at(slopes, x, y)
                if here > nearness[y, x]:
                    nearness[y, x], seen[y, x] = here, face


def fill(triangles: ScreenTriangles, size: tuple[int, int]) -> Visible:
    """Draw triangles in whatever order they come. The work is counted only if somebody asks."""
    width, height = size
    seen, nearness = np.full((height, width), -1, np.int32), np.zeros((height, width))
    compiled(depth_test)(triangles.corners, triangles.faces, nearness, seen)
    counted = functools.cache(lambda: counting_zbuffer.fill(triangles, size))
    return Visible(seen, lambda: counted().writes, lambda: counted().stats, nearness=nearness)


def fill_soonest(triangles: ScreenTriangles, size: tuple[int, int]) -> Visible:
    """The same result. A frame that is large enough to share among the cores goes to the twin."""
    is_large = size[0] * size[1] >= bands.LEAST_SHARED
    return (quick_zbuffer.fill if is_large else fill)(triangles, size)


def draw(triangles: ScreenTriangles, size: tuple[int, int], step: float = 0) -> Visible:
    """For the lessons: draw triangles from anywhere, which have to be checked, and count the work.

    A `step` above 0 imitates a buffer of few bits, by rounding 1/depth up to whole steps.
    """
    triangles, size, step = triangles.checked(), valid.frame_size(size), valid.number(step, "step")
    if step < 0:
        raise ValueError(f"step must be above 0, or 0 for no rounding, not {step}")
    return counting_zbuffer.fill(triangles, size, step)
