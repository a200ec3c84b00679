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


@kernel
def depth_test(
    corners: np.ndarray, faces: np.ndarray, nearness: np.ndarray, seen: np.ndarray
) -> None:
    """Give each pixel to the nearest triangle that covers it."""
    height, width = seen.shape
    spans = np.empty((height, 3), np.uint32)
    for index in range(len(corners)):
        triangle, face = corners[index], faces[index]
        slopes = nearness_slopes(triangle)
        for span in range(scan_triangle(triangle, width, height, spans)):
            y, left, right = spans[span, 0], spans[span, 1], spans[span, 2]
            for x in range(left, right):
                keep_if_nearer(x, y, nearness_at(slopes, x, y), face, nearness, seen)


@kernel
def keep_if_nearer(
    x: int,
    y: int,
    here: float,
    face: int,
    nearness: np.ndarray,
    seen: np.ndarray,
) -> bool:
    """Give a pixel to `face` if its 1/depth, `here`, beats the buffer's. A tie changes nothing."""
    nearer = here > nearness[y, x]
    if nearer:
        nearness[y, x] = here
        seen[y, x] = face
    return nearer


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
    """`fill`, for triangles from anywhere, which have to be checked.

    A `step` above 0 imitates a buffer of few bits, by rounding 1/depth up to whole steps.
    """
    triangles, size, step = triangles.checked(), valid.frame_size(size), valid.number(step, "step")
    if step < 0:
        raise ValueError(f"step must be above 0, or 0 for no rounding, not {step}")
    return counting_zbuffer.fill(triangles, size, step) if step else fill(triangles, size)
