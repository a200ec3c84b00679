"""The z-buffer: each pixel remembers how near its face is, so any order of drawing works.

This is lesson 09's, to read and to step through. `render` runs the one in depth_buffer.py.
"""

import numpy as np

from lib3d import valid
from lib3d.compiling import compiled, kernel
from lib3d.geometry.screen import ScreenTriangles
from lib3d.raster.frame import Stats, Visible, blank_buffers
from lib3d.raster.nearness import nearness_at, nearness_slopes
from lib3d.raster.triangles import scan_triangle


def draw(triangles: ScreenTriangles, size: tuple[int, int], step: float = 0) -> Visible:
    """Draw triangles from anywhere, and count the work.

    A `step` above 0 imitates a buffer of few bits, by rounding 1/depth up to whole steps.
    """
    triangles, size, step = triangles.checked(), valid.frame_size(size), valid.number(step, "step")
    if step < 0:
        raise ValueError(f"step must be above 0, or 0 for no rounding, not {step}")
    seen, writes = blank_buffers(size)
    nearness = np.zeros(seen.shape)
    tried = compiled(depth_test)(triangles.corners, triangles.faces, nearness, seen, writes, step)
    written = int(writes.sum())
    stats = Stats(len(triangles), written, int(tried) - written)
    return Visible(seen, writes, stats, nearness=nearness)


@kernel
def depth_test(
    corners: np.ndarray,
    faces: np.ndarray,
    nearness: np.ndarray,
    seen: np.ndarray,
    writes: np.ndarray,
    step: float,
) -> int:
    """Give each pixel to the nearest triangle that covers it. Count the pixels tried."""
    height, width = seen.shape
    spans = np.empty((height, 3), np.uint32)
    tried = 0
    for index in range(len(corners)):
        triangle, face = corners[index], faces[index]
        slopes = nearness_slopes(triangle)
        for span in range(scan_triangle(triangle, width, height, spans)):
            y, left, right = spans[span, 0], spans[span, 1], spans[span, 2]
            tried += int(right - left)
            for x in range(left, right):
                here = nearness_at(slopes, x, y)
                if step:  # Imitate a buffer of few bits.
                    here = np.ceil(here / step) * step
                if keep_if_nearer(x, y, here, face, nearness, seen):
                    writes[y, x] += 1
    return tried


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
