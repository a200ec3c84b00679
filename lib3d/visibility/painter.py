"""The painter's algorithm: draw everything, farthest first, and let near cover far."""

import numpy as np

from lib3d.compiling import compiled, kernel
from lib3d.geometry.screen import ScreenTriangles
from lib3d.raster.frame import Stats, Visible, blank_buffers
from lib3d.raster.triangles import scan_triangle


def fill(triangles: ScreenTriangles, size: tuple[int, int]) -> Visible:
    """Draw triangles that are sorted from far to near."""
    seen, writes = blank_buffers(size)
    byte_writes = compiled(paint)(triangles.corners, triangles.faces, seen, writes)
    return Visible(seen, writes, Stats(len(triangles), int(writes.sum()), 0, int(byte_writes)))


@kernel
def paint(corners: np.ndarray, faces: np.ndarray, seen: np.ndarray, writes: np.ndarray) -> int:
    """Write every pixel of every triangle, and count the bytes that the spans touch."""
    height, width = seen.shape
    spans = np.empty((height, 3), np.uint32)
    byte_writes = 0
    for triangle in range(len(corners)):
        face = faces[triangle]
        for span in range(scan_triangle(corners[triangle], width, height, spans)):
            y, left, right = spans[span, 0], spans[span, 1], spans[span, 2]
            for x in range(left, right):
                seen[y, x] = face
                writes[y, x] += 1
            byte_writes += int((right + 7) // 8 - left // 8)
    return byte_writes
