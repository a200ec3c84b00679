"""The z-buffer with what the lessons measure added to it: counts of its work, and rounding.

zbuffer.py has the plain loop, and a test holds the two together.
"""

import numpy as np

from lib3d.compiling import compiled, kernel
from lib3d.geometry.screen import ScreenTriangles
from lib3d.raster.frame import Stats, Visible, blank_buffers
from lib3d.raster.nearness import nearness_at, nearness_slopes
from lib3d.raster.triangles import scan_triangle


def fill(triangles: ScreenTriangles, size: tuple[int, int], step: float = 0.0) -> Visible:
    """Draw and count. A `step` above 0 rounds 1/depth up to whole steps."""
    seen, writes = blank_buffers(size)
    nearness = np.zeros(seen.shape)
    tried = compiled(count_tests)(triangles.corners, triangles.faces, step, nearness, seen, writes)
    written = int(writes.sum())
    stats = Stats(len(triangles), written, int(tried) - written)
    return Visible(seen, writes, stats, nearness=nearness)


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


@kernel
def count_tests(
    corners: np.ndarray,
    faces: np.ndarray,
    step: float,
    nearness: np.ndarray,
    seen: np.ndarray,
    writes: np.ndarray,
) -> int:
    """Note each write in `writes`, and count the pixels that were tried."""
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
                if step:
                    here = np.ceil(here / step) * step
                if keep_if_nearer(x, y, here, face, nearness, seen):
                    writes[y, x] += 1
    return tried
